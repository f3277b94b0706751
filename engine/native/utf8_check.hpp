// Checking a long text for valid UTF-8, with no branch for each character. It agrees with next_char (text.hpp).
#pragma once

#include <array>

#include "text.hpp"

namespace bpelab {

// A machine that takes a byte at a time. A state is a multiple of 6, and says which six bits of the
// byte's row hold the next state. So a step is one shift.
class Utf8Check {
public:
    static bool accepts(Text text);

private:
    using Rows = std::array<uint64_t, 256>;
    // After four of the first bytes, only some second ones may follow.
    enum State : uint64_t {
        kRefused = 0, kBetween = 6, kOneMore = 12, kTwoMore = 18, kThreeMore = 24,
        kAfterE0 = 30, kAfterED = 36, kAfterF0 = 42, kAfterF4 = 48,
    };
    struct Step {
        State from;
        size_t first_byte, last_byte;
        State to;
    };
    static constexpr uint64_t kStateBits = 63;
    static constexpr size_t kStretch = 32;

    static constexpr Rows rows() {
        constexpr Step kSteps[] = {
            {kBetween, 0x00, 0x7F, kBetween},   {kBetween, 0xC2, 0xDF, kOneMore},   {kBetween, 0xE0, 0xE0, kAfterE0},
            {kBetween, 0xE1, 0xEC, kTwoMore},   {kBetween, 0xED, 0xED, kAfterED},   {kBetween, 0xEE, 0xEF, kTwoMore},
            {kBetween, 0xF0, 0xF0, kAfterF0},   {kBetween, 0xF1, 0xF3, kThreeMore}, {kBetween, 0xF4, 0xF4, kAfterF4},
            {kOneMore, 0x80, 0xBF, kBetween},   {kTwoMore, 0x80, 0xBF, kOneMore},   {kThreeMore, 0x80, 0xBF, kTwoMore},
            {kAfterE0, 0xA0, 0xBF, kOneMore},   {kAfterED, 0x80, 0x9F, kOneMore},   {kAfterF0, 0x90, 0xBF, kTwoMore},
            {kAfterF4, 0x80, 0x8F, kTwoMore},
        };
        Rows all{};
        for (const Step& step : kSteps)
            for (size_t byte = step.first_byte; byte <= step.last_byte; ++byte) all[byte] |= uint64_t{step.to} << step.from;
        return all;
    }

    static bool is_ascii_stretch(const char* bytes) {
        uint64_t eights[kStretch / 8], all = 0;
        std::memcpy(eights, bytes, kStretch);
        for (const uint64_t eight : eights) all |= eight;
        return (all & 0x8080808080808080) == 0;
    }
};

inline bool Utf8Check::accepts(Text text) {
    static constexpr Rows kRows = rows();
    uint64_t state = kBetween;
    const auto take = [&](Text bytes) {
        for (const char byte : bytes) state = kRows[static_cast<unsigned char>(byte)] >> (state & kStateBits);
        state &= kStateBits;
    };
    for (; text.size() >= kStretch; text.remove_prefix(kStretch))
        if (state != kBetween || !is_ascii_stretch(text.data())) take({text.data(), kStretch});
    take(text);
    return state == kBetween;
}

inline void check_utf8(Text text) {
    if (!Utf8Check::accepts(text)) throw BadText("invalid UTF-8");
}

}  // namespace bpelab
