// Scanners: code that finds the matches of the well-known patterns, in linear time.
// The patterns themselves, which define them, are in bpelab/kernels/python/scan.py.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "characters.hpp"
#include "pattern_windows.hpp"

namespace bpelab {

enum class Scanner { kGpt2, kCl100k, kO200k, kLlama3, kQwen2, kTekken, kClip };

inline Scanner scanner_named(std::string_view name) {
    if (name == "gpt2") return Scanner::kGpt2;
    if (name == "cl100k") return Scanner::kCl100k;
    if (name == "o200k") return Scanner::kO200k;
    if (name == "llama3") return Scanner::kLlama3;
    if (name == "qwen2") return Scanner::kQwen2;
    if (name == "tekken") return Scanner::kTekken;
    if (name == "clip") return Scanner::kClip;
    throw std::invalid_argument("no scanner is named " + std::string(name));
}

// Matches patterns, and their parts, in one text. Each method takes the place where its match
// starts and returns the place where it ends, which is the same place if there is no match.
// Invalid UTF-8 gives words of no meaning, but is never read past its end.
class Matcher {
public:
    using Place = const char*;

    explicit Matcher(std::string_view text) : table_(KindTable::shared()), end_(text.data() + text.size()) {}

    // The word that starts at `at`, which is before the end. For CLIP, it must not be at a space.
    template <Scanner scanner>
    Place word(Place at) const {
        if constexpr (scanner == Scanner::kGpt2) return gpt2_word(at);
        else if constexpr (scanner == Scanner::kClip) return clip_word(at);
        else if constexpr (scanner == Scanner::kO200k || scanner == Scanner::kTekken) return cased_word<scanner>(at);
        else return llama_word<scanner>(at);
    }

    // [kinds]*
    Place run(Place at, Kinds kinds) const {
        for (Char next = read(at); next.kind & kinds; next = read(at)) at = next.end;
        return at;
    }

private:
    struct Char {
        Kinds kind;  // none at the end of the text
        Place end;
    };
    enum class Case { kLower, kAny };

    Place gpt2_word(Place at) const {
        const Char first = read(*at == ' ' ? at + 1 : at);
        if (first.kind & kind::kLetter) return letters(first.end);
        if (const Place end = contraction(at, Case::kLower); end != at) return end;
        if (first.kind & kind::kSymbol) return run(first.end, kind::kSymbol);
        if (first.kind & kind::kNumber) return run(first.end, kind::kNumber);
        return spaces_but_last(at, run(at, kind::kSpace));
    }

    Place clip_word(Place at) const {
        const Char first = read(at);
        if (first.kind & kind::kLetter) return letters(first.end);
        if (first.kind & kind::kNumber) return first.end;
        if (const Place end = contraction(at, Case::kLower); end != at) return end;
        return run(first.end, kind::kSymbol);
    }

    // Llama 3, Qwen 2 and cl100k, whose letters take in the character before them.
    template <Scanner scanner>
    Place llama_word(Place at) const {
        const Char first = read(at);
        if (first.kind & kind::kLetter) return letters(first.end);
        if (first.kind & kind::kNumber) return scanner == Scanner::kQwen2 ? first.end : two_numerals(first.end);
        if (const Place end = contraction(at, Case::kAny); end != at) return end;
        const Char second = read(first.end);
        if (second.kind & kind::kLetter && first.kind != kind::kNewline) return letters(second.end);
        if (first.kind & kind::kSymbol || (*at == ' ' && second.kind & kind::kSymbol))
            return run(run(first.end, kind::kSymbol), kind::kNewline);
        const Place end = run(first.end, kind::kSpace);
        if (scanner == Scanner::kCl100k && end == end_) return end;  // \s++$
        return lines_or_spaces(at, end);
    }

    // o200k and Tekken, which also cut where lower case turns to upper.
    template <Scanner scanner>
    Place cased_word(Place at) const {
        const Char first = read(at);
        if (first.kind & kind::kNumber) return scanner == Scanner::kTekken ? first.end : two_numerals(first.end);
        if (first.kind != kind::kNewline) {
            const Place end = prefixed_cased_letters(at, first);
            if (end != at) return scanner == Scanner::kO200k ? contraction(end, Case::kAny) : end;
        }
        if (first.kind & kind::kSymbol || (*at == ' ' && read(first.end).kind & kind::kSymbol)) {
            Place end = run(first.end, kind::kSymbol);
            while (end != end_ && (is_newline(*end) || *end == '/')) ++end;
            return end;
        }
        return lines_or_spaces(at, run(first.end, kind::kSpace));
    }

    // PREFIX? UPPER* LOWER+ | PREFIX? UPPER+ LOWER*, where `first` is no numeral or newline.
    // Caseless letters and marks are both UPPER and LOWER, and a mark can be the PREFIX too.
    Place prefixed_cased_letters(Place at, Char first) const {
        constexpr Kinds kBoth = kind::kCaseless | kind::kMark;
        const Place start = first.kind & kind::kLetter ? at : first.end;
        // Where the first alternative ends if UPPER* has to give characters back to LOWER+.
        Place after_both = first.kind == kind::kMark ? first.end : nullptr;
        Place end = start;
        Char next = read(end);
        for (; next.kind & (kind::kUpper | kBoth); next = read(end)) {
            end = next.end;
            if (next.kind & kBoth) after_both = end;
        }
        if (next.kind == kind::kLower) return run(ascii_letters(next.end, Case::kLower), kind::kLower | kBoth);
        if (after_both) return after_both;
        return end == start ? at : end;
    }

    // 's|'t|'re|'ve|'m|'ll|'d
    Place contraction(Place at, Case letter_case) const {
        if (at == end_ || *at != '\'') return at;
        const auto byte = [&](std::ptrdiff_t i) { return i < end_ - at ? static_cast<unsigned char>(at[i]) : 0; };
        const int fold = letter_case == Case::kAny ? 0x20 : 0;
        const int one = byte(1) | fold, two = byte(2) | fold;
        if (one == 's' || one == 't' || one == 'm' || one == 'd') return at + 2;
        if (((one == 'r' || one == 'v') && two == 'e') || (one == 'l' && two == 'l')) return at + 3;
        const bool long_s = byte(1) == 0xC5 && byte(2) == 0xBF;  // U+017F, which folds to s
        return long_s && letter_case == Case::kAny ? at + 3 : at;
    }

    // \p{N}{0,2}
    Place two_numerals(Place at) const {
        const Char first = read(at);
        if (first.kind != kind::kNumber) return at;
        const Char second = read(first.end);
        return second.kind == kind::kNumber ? second.end : first.end;
    }

    // \s*[\r\n]+|\s+(?!\S)|\s+, given the end of the run of spaces.
    Place lines_or_spaces(Place at, Place end) const {
        for (Place after = end; after != at; --after)
            if (is_newline(after[-1])) return after;
        return spaces_but_last(at, end);
    }

    // \s+(?!\S)|\s+, given the end of the run of spaces: the last of several is left for the next word.
    Place spaces_but_last(Place at, Place end) const {
        if (end == end_) return end;
        Place last = end - 1;
        while (last != at && (*last & 0xC0) == 0x80) --last;
        return last == at ? end : last;
    }

    // \p{L}*
    Place letters(Place at) const { return run(ascii_letters(at, Case::kAny), kind::kLetter); }

    // Skips ASCII letters eight at a time, which spares a mispredicted branch at each word's end.
    // It leaves the text's last few bytes to the caller.
    Place ascii_letters(Place at, Case letter_case) const {
        constexpr uint64_t kEach = 0x0101010101010101, kHighBits = kEach * 0x80;
        for (; end_ - at >= 8; at += 8) {
            uint64_t bytes;
            std::memcpy(&bytes, at, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
            bytes = __builtin_bswap64(bytes);
#endif
            const uint64_t folded = (letter_case == Case::kAny ? bytes | kEach * 0x20 : bytes) & ~kHighBits;
            // Each sum carries into its byte's high bit if the byte has reached that letter.
            const uint64_t from_a = folded + kEach * (0x80 - 'a');
            const uint64_t past_z = folded + kEach * (0x80 - 'z' - 1);
            const uint64_t others = (~from_a | past_z | bytes) & kHighBits;
            if (others) return at + __builtin_ctzll(others) / 8;
        }
        return at;
    }

    static bool is_newline(char byte) { return byte == '\n' || byte == '\r'; }

    [[gnu::always_inline]] Char read(Place at) const {
        if (at == end_) return {0, at};
        const auto lead = static_cast<unsigned char>(*at);
        if (lead < 0x80) return {table_.of_ascii(lead), at + 1};
        const auto tail = [at](int i) { return static_cast<uint32_t>(at[i] & 0x3F); };
        const std::ptrdiff_t left = end_ - at;
        if (lead < 0xE0 && left >= 2) return {table_.of((lead & 0x1Fu) << 6 | tail(1)), at + 2};
        if (lead < 0xF0 && left >= 3) return {table_.of((lead & 0x0Fu) << 12 | tail(1) << 6 | tail(2)), at + 3};
        if (left < 4) return {kind::kOther, end_};
        return {table_.of((lead & 0x07u) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3)), at + 4};
    }

    const KindTable& table_;
    const Place end_;
};

// Gives on_word the words from `at` on that a window shows for certain, and moves `at` past them.
// Returns how far the Matcher should go before another window is worth trying.
template <Scanner scanner, class OnWord>
const char* scan_window([[maybe_unused]] const char*& at, const char* end, [[maybe_unused]] OnWord& on_word) {
#ifdef BPELAB_WINDOWS
    if (scanner == Scanner::kClip || end - at < ByteWindow::kBytes) return end;
    constexpr bool kIsCased = scanner == Scanner::kO200k || scanner == Scanner::kTekken;
    constexpr bool kHasSingleDigits = scanner == Scanner::kQwen2 || scanner == Scanner::kTekken;
    const char* const start = at;
    const ByteWindow window = window_at(start);
    const WordStarts found = scanner == Scanner::kGpt2 ? gpt2_starts(window) : prefixed_starts(window, kIsCased, kHasSingleDigits);
    for (Bits rest = found.certain(window); rest != 0; rest &= rest - 1) {
        const char* const next = start + __builtin_ctzll(rest);
        on_word(std::string_view(at, static_cast<size_t>(next - at)));
        at = next;
    }
    if (window.non_ascii) return start + ByteWindow::kBytes - __builtin_clzll(window.non_ascii);
    return start + 1 + (found.doubtful ? __builtin_ctzll(found.doubtful) : 0);
#else
    return end;
#endif
}

template <Scanner scanner, class OnWord>
void scan_words_by(std::string_view valid_utf8, OnWord& on_word) {
    const Matcher matcher(valid_utf8);
    const char* const end = valid_utf8.data() + valid_utf8.size();
    for (const char* at = valid_utf8.data(); at != end;) {
        for (const char* const far_enough = scan_window<scanner>(at, end, on_word); at < far_enough;) {
            if constexpr (scanner == Scanner::kClip) at = matcher.run(at, kind::kSpace);
            if (at == end) return;
            const char* const word_end = matcher.word<scanner>(at);
            on_word(std::string_view(at, static_cast<size_t>(word_end - at)));
            at = word_end;
        }
    }
}

// Calls on_word(word) for each match, in order. No word is empty, and each is a view of the text.
// The words cover the text, except that CLIP's leave out its whitespace.
template <class OnWord>
void scan_words(Scanner scanner, std::string_view valid_utf8, OnWord&& on_word) {
    switch (scanner) {
        case Scanner::kGpt2: return scan_words_by<Scanner::kGpt2>(valid_utf8, on_word);
        case Scanner::kCl100k: return scan_words_by<Scanner::kCl100k>(valid_utf8, on_word);
        case Scanner::kO200k: return scan_words_by<Scanner::kO200k>(valid_utf8, on_word);
        case Scanner::kLlama3: return scan_words_by<Scanner::kLlama3>(valid_utf8, on_word);
        case Scanner::kQwen2: return scan_words_by<Scanner::kQwen2>(valid_utf8, on_word);
        case Scanner::kTekken: return scan_words_by<Scanner::kTekken>(valid_utf8, on_word);
        case Scanner::kClip: return scan_words_by<Scanner::kClip>(valid_utf8, on_word);
    }
}

}  // namespace bpelab
