// Characters in UTF-8, and many texts in one piece of memory.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scan.hpp"

namespace bpelab {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// The size of the character that starts with this byte.
inline size_t character_bytes(char lead) {
    const auto byte = static_cast<unsigned char>(lead);
    return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

// Writes a character in UTF-8, and returns its end. A surrogate is written like any other.
inline char* write_character(char* out, uint32_t code) {
    constexpr uint32_t kLeadBits[] = {0, 0xC0, 0xE0, 0xF0};
    const int tails = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = static_cast<char>(kLeadBits[tails] | code >> 6 * tails);
    for (int tail = tails - 1; tail >= 0; --tail) *out++ = static_cast<char>(0x80 | (code >> 6 * tail & 0x3F));
    return out;
}

// Reads the character at `at` and moves past it. Unlike next_char, it trusts the text to be well formed.
inline uint32_t read_character(Text text, size_t& at) {
    const uint32_t lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) return lead;
    const int tails = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    uint32_t code = lead & 0x3Fu >> tails;
    for (int tail = 0; tail < tails; ++tail) code = code << 6 | (text[at++] & 0x3Fu);
    return code;
}

// The character that ends at `end`, which is not the start of the text.
inline uint32_t character_before(Text text, size_t end) {
    size_t at = end - 1;
    while (!starts_character(text[at])) --at;
    return read_character(text, at);
}

// Calls visit(place) for each place at which the text has this byte, in order.
template <class Visit>
void for_each_place(Text text, char byte, Visit visit) {
    size_t base = 0;
    for (; text.size() - base >= 64; base += 64)  // `classify` finds any byte that it is told is the line feed
        for (uint64_t bits = classify(&text[base], {byte, ' ', ' '}).line_feeds; bits != 0; bits &= bits - 1)
            visit(base + static_cast<size_t>(__builtin_ctzll(bits)));
    for (; base < text.size(); ++base)
        if (text[base] == byte) visit(base);
}

inline bool has_several_characters(Text text) {
    return !text.empty() && std::any_of(text.begin() + 1, text.end(), starts_character);
}

// Each text lies in `bytes`, from the end of the one before it to its own.
struct TextList {
    std::string bytes;
    std::vector<size_t> ends;

    size_t size() const { return ends.size(); }
    Text operator[](size_t index) const {
        const size_t start = index == 0 ? 0 : ends[index - 1];
        return {bytes.data() + start, ends[index] - start};
    }
    // Makes a text of what has been added to `bytes` since the last one.
    void end_text() { ends.push_back(bytes.size()); }
    const char* bytes_end() const { return bytes.data() + bytes.size(); }
};

}  // namespace bpelab
