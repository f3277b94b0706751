// The kinds of character that the well-known patterns tell apart, by Unicode 16.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bpelab {

// A set of kinds, one bit for each. Every character is of exactly one.
using Kinds = uint8_t;

namespace kind {
constexpr Kinds kUpper = 1;     // \p{Lu} and \p{Lt}
constexpr Kinds kLower = 2;     // \p{Ll}
constexpr Kinds kCaseless = 4;  // \p{Lm} and \p{Lo}
constexpr Kinds kMark = 8;      // \p{M}
constexpr Kinds kNumber = 16;   // \p{N}
constexpr Kinds kNewline = 32;  // CR and LF
constexpr Kinds kBlank = 64;    // the rest of \s
constexpr Kinds kOther = 128;

constexpr Kinds kLetter = kUpper | kLower | kCaseless;  // \p{L}
constexpr Kinds kSpace = kNewline | kBlank;             // \s
constexpr Kinds kSymbol = kMark | kOther;               // [^\s\p{L}\p{N}]
}  // namespace kind

// The kind of each code point, in pages of 256. Pages that are alike are stored once.
class KindTable {
public:
    // Returns the one table, which is built on first use.
    static const KindTable& shared();

    Kinds of_ascii(unsigned char byte) const { return ascii_[byte]; }
    // Takes any 21 bits, so that invalid UTF-8 can't lead outside the table.
    Kinds of(uint32_t code) const { return pages_[page_numbers_[code >> 8]][code & 0xFF]; }

private:
    using Page = std::array<Kinds, 256>;

    KindTable();

    Page ascii_;
    std::array<uint8_t, (1 << 21) / 256> page_numbers_;
    std::vector<Page> pages_;
};

}  // namespace bpelab
