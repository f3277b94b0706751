// Cutting text into words. The definition is `cut_words` in bpelab/kernels/python/id_encoder.py.
#pragma once

#include "patterns.hpp"
#include "text_list.hpp"

namespace bpelab {

// Bytes that are printable in Latin-1 stand for themselves. The others take U+0100 and up.
inline constexpr std::array<uint32_t, 256> kCharOfByte = [] {
    std::array<uint32_t, 256> codes{};
    uint32_t next_shifted = 0x100;
    for (uint32_t byte = 0; byte < 256; ++byte) {
        const bool is_printable = (byte >= 33 && byte < 127) || (byte >= 161 && byte != 173);
        codes[byte] = is_printable ? byte : next_shifted++;
    }
    return codes;
}();

class CharacterSet {
public:
    bool has(uint32_t code) const { return code < members_.size() && members_[code]; }
    void set(uint32_t code, bool is_member) {
        if (code >= members_.size()) members_.resize(code + 1);
        members_[code] = is_member;
    }

private:
    std::vector<uint8_t> members_;
};

// One way to cut: at the matches of a pattern, or before or around each of some characters.
class WordCut {
public:
    WordCut(Text kind, Text argument) {
        if (kind == "scan") {
            scanner_ = scanner_named(argument);
            return;
        }
        kind_ = kind == "around" ? Kind::kAround : Kind::kBefore;
        for (size_t at = 0; at < argument.size();) characters_.set(read_character(argument, at), true);
    }

    // Calls on_part(part) for each part of a text in valid UTF-8. No part is empty.
    template <class OnPart>
    void apply(Text text, OnPart&& on_part) const {
        if (kind_ == Kind::kScan) return scan_words(scanner_, text, on_part);
        size_t done = 0;
        const auto cut_at = [&](size_t place) {
            if (done < place) on_part(text.substr(done, place - done));
            done = place;
        };
        for (size_t at = 0; at < text.size();) {
            const size_t start = at;
            if (!characters_.has(read_character(text, at))) continue;
            cut_at(start);
            if (kind_ == Kind::kAround) cut_at(at);
        }
        cut_at(text.size());
    }

private:
    enum class Kind { kScan, kBefore, kAround };

    Kind kind_ = Kind::kScan;
    Scanner scanner_{};
    CharacterSet characters_;
};

// Calls on_word(word) for each word that the cuts from `first` on leave of a text.
template <class OnWord>
void cut_words(const std::vector<WordCut>& cuts, size_t first, Text text, OnWord& on_word) {
    if (text.empty()) return;
    if (first == cuts.size()) on_word(text);
    else if (first + 1 == cuts.size()) cuts[first].apply(text, on_word);
    else cuts[first].apply(text, [&](Text part) { cut_words(cuts, first + 1, part, on_word); });
}

}  // namespace bpelab
