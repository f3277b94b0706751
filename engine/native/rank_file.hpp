// Reading a file of tiktoken ranks. The definition is bpelab/kernels/python/rank_file.py.
#pragma once

#include <charconv>
#include <optional>

#include "word_cuts.hpp"

namespace bpelab {

// Reads the lines of a *clean* file, each of which is a token in base64, a space and a rank.
class RankFileReader {
public:
    explicit RankFileReader(Text data) : rest_(data) {}

    bool is_done() const { return rest_.empty(); }
    // Moves to the next line. Returns false if that is not clean, or if its rank doesn't rise.
    bool next() {
        const Text line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
        const size_t space = line.find(' ');
        return space != Text::npos && read_token(line.substr(0, space)) && read_rank(line.substr(space + 1));
    }

    const std::vector<uint16_t>& letters() const { return letters_; }  // the token, spelled by kCharOfByte
    uint32_t rank() const { return *rank_; }

private:
    static constexpr uint8_t kNoDigit = 0xFF;
    static constexpr size_t kLongestRank = 9;  // digits, so that it is always an id
    static constexpr std::array<uint8_t, 256> kValueOfDigit = [] {
        constexpr Text kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<uint8_t, 256> values{};
        for (uint8_t& value : values) value = kNoDigit;
        for (uint8_t value = 0; value < kDigits.size(); ++value) values[static_cast<size_t>(kDigits[value])] = value;
        return values;
    }();

    bool read_token(Text base64) {
        if (base64.empty() || base64.size() % 4 != 0) return false;
        base64.remove_suffix(ends_with(base64, "==") ? 2 : ends_with(base64, "=") ? 1 : 0);
        letters_.clear();
        uint32_t bits = 0, bit_count = 0;
        for (const char digit : base64) {
            const uint8_t value = kValueOfDigit[static_cast<unsigned char>(digit)];
            if (value == kNoDigit) return false;
            bits = bits << 6 | value;
            if ((bit_count += 6) < 8) continue;
            bit_count -= 8;
            letters_.push_back(static_cast<uint16_t>(kCharOfByte[bits >> bit_count & 0xFF]));
        }
        return true;
    }

    bool read_rank(Text digits) {
        if (digits.empty() || digits.size() > kLongestRank) return false;
        uint32_t rank = 0;
        const char* const end = digits.data() + digits.size();
        if (std::from_chars(digits.data(), end, rank).ptr != end || (rank_ && rank <= *rank_)) return false;
        rank_ = rank;
        return true;
    }

    Text rest_;
    std::vector<uint16_t> letters_;
    std::optional<uint32_t> rank_;
};

}  // namespace bpelab
