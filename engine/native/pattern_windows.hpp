// Finding where the well-known patterns start their words in plain ASCII, 64 bytes at a time.
// What is not plain is left to the Matcher (patterns.hpp), as all is on a processor without SSE2.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__SSE2__) && !defined(BPELAB_PORTABLE)
#include <emmintrin.h>
#define BPELAB_WINDOWS 1
#endif

namespace bpelab {

// One bit for each byte of a window, the first byte's lowest.
using Bits = uint64_t;

// The kinds of 64 bytes, at the first of which a word starts.
struct ByteWindow {
    static constexpr std::ptrdiff_t kBytes = 64;
    Bits upper = 0, lower = 0, digit = 0, newline = 0, whitespace = 0, space = 0, apostrophe = 0, slash = 0, non_ascii = 0;

    Bits letter() const { return upper | lower; }
    Bits symbol() const { return ~(letter() | digit | whitespace); }
};

// Where words start in a window, if nothing is *doubtful*: a byte for which these rules are too simple.
struct WordStarts {
    Bits starts, doubtful;

    // The starts after the window's own that no doubtful byte, and no byte beyond the window, can move.
    // A start depends on what follows it only as far as the first byte that is not whitespace.
    Bits certain(const ByteWindow& window) const {
        const Bits before_doubt = (doubtful - 1) & ~doubtful;
        const Bits solid = (before_doubt & ~window.whitespace) | 1;
        return starts & ~Bits{0} >> __builtin_clzll(solid) & ~Bits{1};
    }
};

inline Bits after(Bits bits) { return bits << 1; }
inline Bits before(Bits bits) { return bits >> 1; }
inline Bits first_of_run(Bits bits) { return bits & ~after(bits); }
inline Bits last_of_run(Bits bits) { return bits & ~before(bits); }

// GPT-2: a run of one kind takes in a space before it.
inline WordStarts gpt2_starts(const ByteWindow& window) {
    const Bits runs = first_of_run(window.letter()) | first_of_run(window.digit) | first_of_run(window.symbol());
    return {(runs & ~after(window.space)) | first_of_run(window.whitespace) | last_of_run(window.whitespace),
            window.non_ascii | window.apostrophe};
}

// The later patterns: letters take in a blank or a lone symbol before them, and symbols take in a space before
// them and newlines after them. `is_cased` also cuts where lower case turns to upper.
inline WordStarts prefixed_starts(const ByteWindow& window, bool is_cased, bool has_single_digits) {
    const Bits blank = window.whitespace & ~window.newline, digit = window.digit;
    const Bits symbols = first_of_run(window.symbol()) & ~after(window.space);
    const Bits letters = first_of_run(window.letter()) & ~after(blank | symbols);
    const Bits capitals = is_cased ? window.upper & after(window.lower) : 0;
    const Bits numbers = has_single_digits ? digit : first_of_run(digit);
    const Bits spaces = first_of_run(blank) | last_of_run(blank) | (first_of_run(window.newline) & ~after(window.symbol()));
    const Bits fourth_digits = has_single_digits ? 0 : digit & digit << 1 & digit << 2 & digit << 3;
    const Bits odd_line_ends = (window.newline & after(blank)) | (window.slash & after(window.newline));
    return {symbols | letters | capitals | numbers | spaces, window.non_ascii | window.apostrophe | fourth_digits | odd_line_ends};
}

#ifdef BPELAB_WINDOWS
[[gnu::always_inline]] inline ByteWindow window_at(const char* bytes) {
    ByteWindow window;
    for (int i = 0; i < ByteWindow::kBytes; i += 16) {
        const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
        const auto bits = [&](__m128i v) { return static_cast<Bits>(_mm_movemask_epi8(v)) << i; };
        const auto is = [&](char c) { return _mm_cmpeq_epi8(chunk, _mm_set1_epi8(c)); };
        const auto is_between = [&](char below, char above) {
            return _mm_cmpgt_epi8(chunk, _mm_set1_epi8(below)) & _mm_cmplt_epi8(chunk, _mm_set1_epi8(above));
        };
        window.upper |= bits(is_between('A' - 1, 'Z' + 1));
        window.lower |= bits(is_between('a' - 1, 'z' + 1));
        window.digit |= bits(is_between('0' - 1, '9' + 1));
        window.newline |= bits(is('\n') | is('\r'));
        window.whitespace |= bits(is_between('\t' - 1, '\r' + 1) | is(' '));
        window.space |= bits(is(' '));
        window.apostrophe |= bits(is('\''));
        window.slash |= bits(is('/'));
        window.non_ascii |= bits(chunk);
    }
    return window;
}
#endif

}  // namespace bpelab
