// Finding the places in a word that no merge can cross.
#pragma once

#include "hash_tables.hpp"
#include "text_list.hpp"

namespace bpelab {

// A merge across the edge between two characters makes a token that holds a *crossing*: the end of
// the one and the start of the other. Of bytes, a token can hold less than the whole character.
// A *seam* is an edge that has none of the tokens' crossings. This class misses a few, and invents none.
class Seams {
public:
    explicit Seams(size_t token_count) : crossings_(token_count) {}

    // Notes the crossings in a token's bytes, which need not be UTF-8.
    void add_token(Text token) {
        for (size_t edge = 1; edge < token.size(); ++edge) {
            if (!starts_character(token[edge])) continue;
            size_t left = 1;
            while (left < std::min(edge, kLongestCharacter) && !starts_character(token[edge - left])) ++left;
            const size_t right = std::min(character_bytes(token[edge]), token.size() - edge);
            const Shapes shape = shape_of(left, right);
            shapes_[index_of(token, edge)] |= shape;
            if (shape != kTwoBytes) crossings_.add(hash_of(token.substr(edge - left, left + right)));
        }
    }

    // Whether the edge between the characters at `start` and at `edge` of a word in UTF-8 is a seam.
    bool has(Text word, size_t start, size_t edge) const {
        const Shapes shapes = shapes_[index_of(word, edge)];
        if (shapes & kTwoBytes) return false;
        for (unsigned rest = shapes; rest != 0; rest &= rest - 1) {
            const auto bit = static_cast<size_t>(__builtin_ctz(rest));
            const size_t left = bit / kLongestCharacter + 1, right = bit % kLongestCharacter + 1;
            if (left > edge - start) break;
            if (crossings_.may_hold(hash_of(word.substr(edge - left, left + right)))) return false;
        }
        return true;
    }

private:
    // A crossing's *shape* is how many bytes it has on each side. A set of them has a bit for each.
    using Shapes = uint16_t;
    static constexpr size_t kLongestCharacter = 4;
    static constexpr Shapes kTwoBytes = 1;  // the bytes beside the edge are all of such a crossing

    static Shapes shape_of(size_t left, size_t right) {
        return static_cast<Shapes>(1 << ((left - 1) * kLongestCharacter + right - 1));
    }
    static size_t index_of(Text text, size_t edge) {
        return size_t{static_cast<unsigned char>(text[edge - 1])} << 8 | static_cast<unsigned char>(text[edge]);
    }
    static uint64_t hash_of(Text crossing) {
        uint64_t bytes = 0;
        for (const char byte : crossing) bytes = bytes << 8 | static_cast<unsigned char>(byte);
        return mix(bytes, 0);
    }

    std::vector<Shapes> shapes_ = std::vector<Shapes>(1 << 16);  // by the two bytes beside an edge
    HashFilter crossings_;                                       // of more than two bytes
};

}  // namespace bpelab
