// Finding the runs of a text, 64 bytes at a time.
#pragma once

#include <algorithm>
#include <array>

#include "text.hpp"

#if defined(__SSE2__) && !defined(BPELAB_PORTABLE)
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(BPELAB_PORTABLE)
#include <arm_neon.h>
#endif

namespace bpelab {

// The bytes that part runs besides the space; a space fills an unused place.
struct Delimiters {
    char line_feed, carriage_return, tab;
};
constexpr Delimiters kSpaces{' ', ' ', ' '}, kLines{'\n', '\r', ' '}, kColumns{'\n', '\r', '\t'};

// One bit for each of 64 bytes.
struct Masks {
    uint64_t delimiters = 0, line_feeds = 0;
};

#if defined(__SSE2__) && !defined(BPELAB_PORTABLE)
inline Masks classify(const char* bytes, Delimiters set) {
    Masks masks;
    for (int i = 0; i < 64; i += 16) {
        const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
        const auto is = [&](char c) { return _mm_cmpeq_epi8(chunk, _mm_set1_epi8(c)); };
        const auto bits = [&](__m128i v) { return static_cast<uint64_t>(_mm_movemask_epi8(v)) << i; };
        const __m128i feeds = is(set.line_feed);
        masks.line_feeds |= bits(feeds);
        masks.delimiters |= bits(feeds | is(' ') | is(set.carriage_return) | is(set.tab));
    }
    return masks;
}
#elif defined(__aarch64__) && !defined(BPELAB_PORTABLE)
inline Masks classify(const char* bytes, Delimiters set) {
    const uint8x16_t place = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    Masks masks;
    for (int i = 0; i < 64; i += 16) {
        const uint8x16_t chunk = vld1q_u8(reinterpret_cast<const uint8_t*>(bytes + i));
        const auto is = [&](char c) { return vceqq_u8(chunk, vdupq_n_u8(static_cast<uint8_t>(c))); };
        const auto bits = [&](uint8x16_t v) {
            const uint8x16_t placed = v & place;
            const uint64_t low = vaddv_u8(vget_low_u8(placed)), high = vaddv_u8(vget_high_u8(placed));
            return (low | high << 8) << i;
        };
        const uint8x16_t feeds = is(set.line_feed);
        masks.line_feeds |= bits(feeds);
        masks.delimiters |= bits(feeds | is(' ') | is(set.carriage_return) | is(set.tab));
    }
    return masks;
}
#else
inline Masks classify(const char* bytes, Delimiters set) {
    Masks masks;
    for (int i = 0; i < 64; ++i) {
        const char c = bytes[i];
        const bool feed = c == set.line_feed;
        masks.line_feeds |= uint64_t{feed} << i;
        masks.delimiters |= uint64_t{feed || c == ' ' || c == set.carriage_return || c == set.tab} << i;
    }
    return masks;
}
#endif

// Baseline x86-64 has no instruction for this, and the builtin is then a library call.
inline size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

inline size_t count_line_feeds(Text text) {
    size_t count = 0, at = 0;
    for (; text.size() - at >= 64; at += 64) count += count_bits(classify(&text[at], kLines).line_feeds);
    return count + static_cast<size_t>(std::count(text.begin() + at, text.end(), '\n'));
}

constexpr size_t kBatchRuns = 128;  // the most runs in one batch

// Appends the places of the set bits. Eight at a time, overshooting: a loop that stops exactly
// is mispredicted each time.
inline void append_places(uint64_t bits, size_t base, uint32_t* out) {
    do {
        for (int i = 0; i < 8; ++i) {
            *out++ = u32(base) + static_cast<uint32_t>(__builtin_ctzll(bits | 1ull << 63));
            bits &= bits - 1;
        }
    } while (bits);
}

// Calls visit(edges, n) for batches of runs: run i is text[edges[2i], edges[2i + 1]).
// Returns the number of line feeds.
template <class Visit>
size_t scan_runs(Text text, Delimiters set, Visit visit) {
    if (text.size() >= kNone) throw BadText("block too large");
    std::array<uint32_t, 2 * kBatchRuns + 8> edges;
    size_t filled = 0, line_feeds = 0;
    uint64_t after_delimiter = 1;
    for (size_t base = 0; base <= text.size(); base += 64) {
        const bool last = text.size() - base < 64;
        char padded[64];
        if (last) {
            std::memset(padded, ' ', 64);
            text.copy(padded, 64, base);
        }
        const Masks masks = classify(last ? padded : text.data() + base, set);
        line_feeds += count_bits(masks.line_feeds);
        const uint64_t changes = masks.delimiters ^ (masks.delimiters << 1 | after_delimiter);
        after_delimiter = masks.delimiters >> 63;
        append_places(changes, base, edges.data() + filled);
        filled += count_bits(changes);
        if (last || filled > 2 * kBatchRuns - 64) {
            visit(edges.data(), filled / 2);
            if (filled % 2) edges[0] = edges[filled - 1];
            filled %= 2;
        }
    }
    return line_feeds;
}

}  // namespace bpelab
