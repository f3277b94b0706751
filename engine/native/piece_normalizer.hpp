// SentencePiece's normalizer, for text without user-defined pieces. Its definition is
// `PieceNormalizer` in bpelab/schemes/pipeline/character_map.py.
#pragma once

#include <array>

#include "text_list.hpp"
#include "utf8_check.hpp"

namespace bpelab {

// Maps strings to their replacements: a double-array trie over UTF-8. It comes from a user's file,
// so every place in it is checked.
class CharacterMap {
public:
    struct Match {
        size_t end;        // of the longest key, or 0 if there is none
        uint32_t node;
    };

    // Empty data is a map without keys.
    explicit CharacterMap(Text data) {
        is_plain_.fill(true);
        if (data.empty()) return;
        uint32_t size = 0;
        if (data.size() >= sizeof size) std::memcpy(&size, data.data(), sizeof size);
        if (size == 0 || size % sizeof size || size > data.size() - sizeof size) throw BadText("garbled character map");
        units_.resize(size / sizeof size);
        std::memcpy(units_.data(), data.data() + sizeof size, size);
        replacements_ = data.substr(sizeof size + size);
        for (uint32_t byte = 0; byte < is_plain_.size(); ++byte) is_plain_[byte] = !begins_ascii_key(byte);
    }

    // Whether no key can begin at this place, as is quickly seen for most ASCII.
    bool is_plain(Text text, size_t at) const {
        const auto byte = static_cast<unsigned char>(text[at]);
        return byte < 0x80 && is_plain_[byte] && (at + 1 == text.size() || (text[at + 1] & 0x80) == 0);
    }

    // The first place from `start` to `limit` that is not plain. Without keys, every byte is.
    size_t plain_end(Text text, size_t start, size_t limit) const {
        if (units_.empty()) return limit;
        while (start < limit && is_plain(text, start)) ++start;
        return start;
    }

    Match longest_match(Text text, size_t start) const {
        Match longest{0, 0};
        if (units_.empty()) return longest;
        uint32_t node = offset(units_[0]);
        for (size_t at = start; at < text.size();) {
            const uint32_t byte = static_cast<unsigned char>(text[at++]);
            if (!has_child(node, byte)) break;
            const uint32_t unit = units_[node ^ byte];
            node ^= byte ^ offset(unit);
            if ((unit & kEndsKey) && (at == text.size() || starts_character(text[at]))) longest = {at, node};
        }
        return longest;
    }

    // Throws BadText if the map is garbled there.
    Text replacement(Match match) const {
        if (match.node >= units_.size()) throw BadText("garbled character map");
        const size_t start = units_[match.node] & kValueBits, end = replacements_.find('\0', start);
        if (end == Text::npos) throw BadText("garbled character map");
        const Text text(replacements_.data() + start, end - start);
        check_utf8(text);
        return text;
    }

private:
    static constexpr uint32_t kLabelBits = 0x800000FF, kEndsKey = 0x100, kValueBits = 0x7FFFFFFF;

    static uint32_t offset(uint32_t unit) { return (unit >> 10) << ((unit & 0x200) >> 6); }

    bool has_child(uint32_t node, uint32_t byte) const {
        return (node ^ byte) < units_.size() && (units_[node ^ byte] & kLabelBits) == byte;
    }

    // Whether the byte is a key, or begins one whose second byte is ASCII.
    bool begins_ascii_key(uint32_t byte) const {
        const uint32_t root = offset(units_[0]);
        if (!has_child(root, byte)) return false;
        const uint32_t unit = units_[root ^ byte];
        for (uint32_t next = 0; next < 0x80; ++next)
            if (has_child(root ^ byte ^ offset(unit), next)) return true;
        return (unit & kEndsKey) != 0;
    }

    std::vector<uint32_t> units_;
    std::string replacements_;
    std::array<bool, 0x80> is_plain_;
};

struct PieceOptions {
    bool add_dummy_prefix, remove_extra_whitespaces, escape_whitespaces, treat_whitespace_as_suffix;
};

class PieceNormalizer {
public:
    PieceNormalizer(Text character_map, PieceOptions options)
        : map_(character_map), options_(options), space_(options.escape_whitespaces ? "\xE2\x96\x81" : " ") {
        for (size_t byte = 0; byte < spellings_.size(); ++byte) spellings_[byte] = {{static_cast<char>(byte)}, 1};
        Spelling& space = spellings_[' '];
        space.size = static_cast<uint8_t>(space_.copy(space.bytes, sizeof space.bytes));
    }

    // Rewrites valid UTF-8. The result lasts until the next call.
    Text apply(Text text) {
        output_.clear();
        follows_space_ = is_all_spaces_ = true;
        if (options_.add_dummy_prefix && !options_.treat_whitespace_as_suffix) output_ += space_;
        for (size_t at = 0; at < text.size();) at = add_next(text, at);
        if (text.empty() || (options_.remove_extra_whitespaces && is_all_spaces_)) return {};
        while (options_.remove_extra_whitespaces && ends_with(output_, space_))
            output_.resize(output_.size() - space_.size());
        if (options_.add_dummy_prefix && options_.treat_whitespace_as_suffix) output_ += space_;
        return output_;
    }

private:
    struct Spelling {
        char bytes[3];
        uint8_t size;
    };
    static constexpr size_t kStretch = 256;  // bytes that are rewritten at a time

    // Adds some text in which no key begins, and returns where that ends. It has hardly a branch.
    size_t add_unmapped(Text text, size_t start) {
        const size_t end = map_.plain_end(text, start, std::min(start + kStretch, text.size()));
        char rewritten[kStretch * 3 + sizeof(Spelling)];
        char* out = rewritten;
        bool follows_space = follows_space_, is_all_spaces = is_all_spaces_;
        const bool drops_extra = options_.remove_extra_whitespaces;
        for (const char byte : text.substr(start, end - start)) {
            const Spelling& spelling = spellings_[static_cast<unsigned char>(byte)];
            const bool is_space = byte == ' ';
            std::memcpy(out, &spelling, sizeof spelling);
            out += spelling.size * !(is_space & follows_space & drops_extra);
            follows_space = is_space;
            is_all_spaces &= is_space;
        }
        follows_space_ = follows_space;
        is_all_spaces_ = is_all_spaces;
        output_.append(rewritten, static_cast<size_t>(out - rewritten));
        return end;
    }

    // Adds plain text, a key's replacement or one character, and returns where that ends.
    size_t add_next(Text text, size_t start) {
        size_t end = add_unmapped(text, start);
        if (end > start) return end;
        if (const CharacterMap::Match match = map_.longest_match(text, start); match.end) {
            add_part(map_.replacement(match));
            return match.end;
        }
        read_character(text, end);
        add_part(text.substr(start, end - start));
        return end;
    }

    // A part keeps the runs of spaces inside it.
    void add_part(Text part) {
        if (part != " ") is_all_spaces_ = false;
        while (options_.remove_extra_whitespaces && follows_space_ && !part.empty() && part[0] == ' ')
            part.remove_prefix(1);
        for (const char byte : part) {
            follows_space_ = byte == ' ';
            if (!follows_space_) output_.push_back(byte);
            else for (const char spelled : space_) output_.push_back(spelled);
        }
    }

    CharacterMap map_;
    PieceOptions options_;
    Text space_;
    std::array<Spelling, 256> spellings_;  // of each byte of plain text
    std::string output_;
    bool follows_space_ = true, is_all_spaces_ = true;
};

}  // namespace bpelab
