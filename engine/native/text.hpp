// UTF-8, and the rules about what a word is.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace bpelab {

using Text = std::string_view;
using Count = int64_t;

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kMaxWordBytes = size_t{1} << 20;

// Invalid UTF-8 or an overlong word. The caller finds the place: it knows the file.
struct BadText : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

inline uint32_t u32(size_t value) { return static_cast<uint32_t>(value); }

inline bool ends_with(Text text, Text end) {
    return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// Decodes the character at `at` and moves past it.
inline uint32_t next_char(Text text, size_t& at) {
    const auto byte = [&](size_t i) -> uint32_t { return static_cast<unsigned char>(text[i]); };
    const uint32_t lead = byte(at);
    if (lead < 0x80) {
        ++at;
        return lead;
    }
    const size_t left = text.size() - at;
    const auto tail = [&](size_t i) { return byte(at + i) ^ 0x80; };  // under 0x40 when valid
    if (lead >= 0xE0 && lead < 0xF0) {
        if (left >= 3 && (tail(1) | tail(2)) < 0x40) {
            const uint32_t code = (lead & 0x0F) << 12 | tail(1) << 6 | tail(2);
            at += 3;
            if (code >= 0x800 && (code & 0xF800) != 0xD800) return code;
        }
    } else if (lead >= 0xC2 && lead < 0xE0) {
        if (left >= 2 && tail(1) < 0x40) {
            const uint32_t code = (lead & 0x1F) << 6 | tail(1);
            at += 2;
            return code;
        }
    } else if (lead >= 0xF0 && left >= 4 && (tail(1) | tail(2) | tail(3)) < 0x40) {
        const uint32_t code = (lead & 0x0F) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3);
        at += 4;
        if (code >= 0x10000 && code <= 0x10FFFF) return code;
    }
    throw BadText("invalid UTF-8");
}

// Whether this is one of the line separators other than CR and LF, such as a form feed or U+2028.
// Each ends its word, and stays in it as the last character.
inline bool is_line_separator(uint32_t code) {
    constexpr uint32_t controls = 1u << 0x0B | 1u << 0x0C | 1u << 0x1C | 1u << 0x1D | 1u << 0x1E;
    return code < 32 ? (controls >> code & 1) != 0 : code == 0x85 || (code | 1) == 0x2029;
}

// Decodes the last character of a text that is not empty.
inline uint32_t last_code(Text text) {
    size_t at = text.size() - 1;
    while (at > 0 && (text[at] & 0xC0) == 0x80) --at;
    return next_char(text, at);
}

inline bool ends_with_line_separator(Text word) { return is_line_separator(last_code(word)); }

// A run is what lies between delimiters: nearly always one word, but line separators can
// make it several. Checks the run and visits its words.
template <class Visit>
void for_each_word(Text run, Visit visit) {
    size_t start = 0;
    for (size_t at = 0; at < run.size();) {
        if (is_line_separator(next_char(run, at)) || at == run.size()) {
            if (at - start > kMaxWordBytes) throw BadText("word too long");
            visit(run.substr(start, at - start));
            start = at;
        }
    }
}

// Distinct words, each followed by LF, with one count each.
struct WordList {
    Text words;
    const Count* counts;
    size_t size;

    template <class Visit>
    void for_each(Visit visit) const {
        size_t start = 0;
        for (size_t i = 0; i < size; ++i) {
            const size_t end = words.find('\n', start);
            if (end == Text::npos || end == start) throw BadText("malformed word list");
            if (counts[i] < 0) throw BadText("negative count");
            visit(words.substr(start, end - start), counts[i]);
            start = end + 1;
        }
    }
};

inline void add_checked(Count& sum, Count weight, size_t times = 1) {
    Count product;
    if (__builtin_mul_overflow(weight, times, &product) || __builtin_add_overflow(sum, product, &sum))
        throw std::overflow_error("counts exceed 63 bits");
}

}  // namespace bpelab
