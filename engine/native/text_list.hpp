// Many texts in one piece of memory.
#pragma once

#include <string>
#include <vector>

#include "text.hpp"

namespace bpelab {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// Adds a character in UTF-8. A surrogate is written like any other.
inline void append_character(std::string& text, uint32_t code) {
    const auto put = [&](uint32_t byte) { text.push_back(static_cast<char>(byte)); };
    if (code < 0x80) return put(code);
    const int tails = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr uint32_t kLeadBits[] = {0, 0xC0, 0xE0, 0xF0};
    put(kLeadBits[tails] | code >> 6 * tails);
    for (int tail = tails - 1; tail >= 0; --tail) put(0x80 | (code >> 6 * tail & 0x3F));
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
