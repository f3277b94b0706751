// Merging short words, or short parts of words, side by side.
#pragma once

#include "merge_index.hpp"

namespace bpelab {

// A word while it is merged. It asks about each new pair by calling ask(place, left id, right id), and must be
// told every answer before it chooses again.
//
// A symbol stays at the place of its first letter. Place 0, and the place after the last letter, hold blanks that
// never join, so that every symbol has two neighbours. A pair's *turn* is its rank and then its place, in one
// number: the pair with the earliest turn joins next.
template <uint32_t kPlaces>
class ShortWord {
    static constexpr uint32_t kPlaceBits = 6;
    static_assert(kPlaces <= 1 << kPlaceBits);

public:
    static constexpr uint32_t kMostLetters = kPlaces - 2;
    static constexpr uint32_t kRankLimit = UINT32_MAX >> kPlaceBits;

    // id_at(i) is the id of letter i, of which there is at least one.
    template <class IdAt, class Ask>
    void start(uint32_t letters, IdAt id_at, Ask ask) {
        letters_ = letters;
        present_ = ~uint64_t{0};
        chosen_ = 0;
        std::fill_n(turns_, kPlaces, kNever);
        ids_[0] = ids_[letters + 1] = kNone;
        ids_[1] = id_at(0);
        for (uint32_t at = 1; at < letters; ++at) {
            ids_[at + 1] = id_at(at);
            ask(at, ids_[at], ids_[at + 1]);
        }
    }

    void tell(uint32_t at, MergeIndex::Found found) {
        turns_[at] = found.rank << kPlaceBits | at;  // with no rank, that is kNever or later
        results_[at] = found.result;
    }

    // Finds the pair that joins next, and says whether there is one.
    bool choose() {
        uint32_t earliest = kNever;
        for (const uint32_t turn : turns_) earliest = std::min(earliest, turn);
        const bool outranks_last_join = earliest < chosen_;
        if (__builtin_expect(outranks_last_join, 0)) {  // that pair's other occurrences still come first
            const auto is_same_pair = [&](uint32_t turn) { return turn >> kPlaceBits == chosen_ >> kPlaceBits; };
            const uint32_t* const same = std::find_if(std::cbegin(turns_), std::cend(turns_), is_same_pair);
            if (same != std::cend(turns_)) earliest = *same;
        }
        chosen_ = earliest;
        return chosen_ != kNever;
    }

    template <class Ask>
    void join_chosen(Ask ask) {
        const uint32_t at = chosen_ % (1 << kPlaceBits), gone = after(at), previous = before(at);
        ids_[at] = results_[at];
        turns_[gone] = kNever;
        present_ &= ~(uint64_t{1} << gone);
        ask(previous, ids_[previous], ids_[at]);
        ask(at, ids_[at], ids_[after(gone)]);
    }

    // Calls visit(id, first letter, the letter after its last) for each symbol.
    template <class Visit>
    void for_each_symbol(Visit visit) const {
        for (uint32_t at = 1; at <= letters_; at = after(at)) visit(ids_[at], at - 1, after(at) - 1);
    }

private:
    static constexpr uint32_t kNever = kRankLimit << kPlaceBits;

    uint32_t after(uint32_t at) const { return at + 1 + static_cast<uint32_t>(__builtin_ctzll(present_ >> (at + 1))); }
    uint32_t before(uint32_t at) const { return at - 1 - static_cast<uint32_t>(__builtin_clzll(present_ << (64 - at))); }

    uint32_t ids_[kPlaces];
    uint32_t turns_[kPlaces], results_[kPlaces];  // of the pair that starts at each place
    uint64_t present_;                            // a bit for each place that holds a symbol or a blank
    uint32_t letters_, chosen_;
};

// Words that take one join each in turn. Their new pairs are looked up together, so that the waits for memory overlap.
template <uint32_t kPlaces>
class ShortWords {
public:
    bool is_full() const { return count_ == kMostWords; }
    void clear() { count_ = asked_ = 0; }

    // id_at(first), id_at(first + 1) and so on are the word's letters.
    template <class IdAt>
    void add(uint32_t first, uint32_t letters, IdAt id_at) {
        firsts_[count_] = first;
        Word& word = words_[count_++];
        word.start(letters, [&](uint32_t at) { return id_at(first + at); }, asking_for(word));
    }

    // Merges the words and forgets them. Calls visit(id, first letter, the letter after its last) for each symbol.
    template <class Visit>
    void finish(const MergeIndex& merges, Visit visit) {
        Word* active[kMostWords];
        for (size_t i = 0; i < count_; ++i) active[i] = &words_[i];
        for (size_t active_count = count_; active_count > 0;) {
            merges.find_all(pairs_, std::exchange(asked_, 0), [&](size_t i, MergeIndex::Found found) {
                askers_[i].word->tell(askers_[i].at, found);
            });
            size_t kept = 0;
            for (size_t i = 0; i < active_count; ++i) {
                Word* const word = active[kept] = active[i];
                kept += word->choose();
            }
            active_count = kept;
            for (size_t i = 0; i < active_count; ++i) active[i]->join_chosen(asking_for(*active[i]));
        }
        for (size_t i = 0; i < count_; ++i)
            words_[i].for_each_symbol(
                [&](uint32_t id, uint32_t start, uint32_t end) { visit(id, firsts_[i] + start, firsts_[i] + end); });
        clear();
    }

private:
    using Word = ShortWord<kPlaces>;
    static constexpr size_t kMostWords = MergeIndex::kMostPairs / kPlaces;

    struct Asker {
        Word* word;
        uint32_t at;
    };

    auto asking_for(Word& word) {
        return [this, &word](uint32_t at, uint32_t left, uint32_t right) {
            pairs_[asked_] = {left, right};
            askers_[asked_++] = {&word, at};
        };
    }

    Word words_[kMostWords];
    uint32_t firsts_[kMostWords];
    MergeIndex::Pair pairs_[MergeIndex::kMostPairs];
    Asker askers_[MergeIndex::kMostPairs];
    size_t count_ = 0, asked_ = 0;
};

}  // namespace bpelab
