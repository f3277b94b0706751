#include "counter.hpp"

#include <vector>

#include "text_list.hpp"

namespace bpelab {
namespace {

struct Sortable {
    uint64_t key;
    const char* word;
};

// A stable radix sort, which skips the digits in which no two keys differ.
void sort_by_key(Buffer<Sortable>& items) {
    constexpr unsigned kDigitBits = 11, kDigits = 1 << kDigitBits;
    uint64_t differing = 0;
    for (const Sortable& item : items) differing |= item.key ^ items[0].key;
    Buffer<Sortable> spare(items.size());
    for (unsigned shift = 0; shift < 64; shift += kDigitBits) {
        const auto digit = [&](uint64_t key) { return key >> shift & (kDigits - 1); };
        if (digit(differing) == 0) continue;
        std::vector<size_t> next(kDigits + 1);
        for (const Sortable& item : items) ++next[digit(item.key) + 1];
        for (unsigned d = 0; d < kDigits; ++d) next[d + 1] += next[d];
        for (const Sortable& item : items) spare[next[digit(item.key)]++] = item;
        std::swap(items, spare);
    }
}

// Leaves words as they are.
struct PlainSpeller {
    size_t size(Text word) const { return word.size(); }
    char* write(Text word, char* out) const { return std::copy(word.begin(), word.end(), out); }
};

}  // namespace

void Counter::add_word(Text word, Tally tally) { tables_.own().get(word, {0, tally.first}).add(tally); }

// Only a run that the table lacks is decoded and checked: the others were when they were new.
size_t Counter::add(Text block, uint64_t position) {
    return tables_.own().look_up_runs(block, delimiters_, [&](Text run, Tally* known) {
        const auto place = [&](Text word) { return position + static_cast<uint64_t>(word.data() - block.data()); };
        if (known) {
            *known = {known->count + 1, std::min(known->first, place(run))};
        } else {
            for_each_word(run, [&](Text word) { add_word(word, {1, place(word)}); });
        }
    });
}

void Counter::add_counts(WordList list, uint64_t position) {
    list.for_each([&](Text word, Count count) { add_word(word, {count, position++}); });
}

void Counter::add_characters(WordList list) {
    constexpr Count kAbsent = -1;
    std::vector<Count> counts;  // by code point
    list.for_each([&](Text word, Count count) {
        for (size_t at = 0; at < word.size();) {
            const uint32_t code = next_char(word, at);
            if (code >= counts.size()) counts.resize(code + 1, kAbsent);
            if (counts[code] == kAbsent) counts[code] = 0;
            add_checked(counts[code], count);
        }
    });
    for (uint32_t code = 0; code < counts.size(); ++code) {
        if (counts[code] == kAbsent) continue;
        char bytes[4];
        add_word({bytes, static_cast<size_t>(write_character(bytes, code) - bytes)}, {counts[code], code});
    }
}

OwnedWordList Counter::result() const { return tables_.words(PlainSpeller{}); }

OwnedWordList rank_words(WordList list) {
    Buffer<Sortable> order;
    list.for_each([&](Text word, Count count) {
        order.push_back({~static_cast<uint64_t>(count), word.data()});
    });
    sort_by_key(order);
    OwnedWordList ranked;
    for (size_t i = 0; i < order.size(); ++i) {
        if (i + 16 < order.size()) __builtin_prefetch(order[i + 16].word);
        const Text rest = list.words.substr(static_cast<size_t>(order[i].word - list.words.data()));
        ranked.add(rest.substr(0, rest.find('\n')), static_cast<Count>(~order[i].key));
    }
    return ranked;
}

}  // namespace bpelab
