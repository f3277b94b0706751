// Merging a short word, or a short part of a word, one join at a time.
#pragma once

#include "merge_index.hpp"

namespace bpelab {

// A word while it is merged. A step has hardly a branch, so the processor overlaps the steps of several words.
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
    template <class IdAt>
    void start(const MergeIndex& merges, uint32_t letters, IdAt id_at) {
        letters_ = letters;
        present_ = ~uint64_t{0};
        std::fill_n(turns_, kPlaces, kNever);
        ids_[0] = ids_[letters + 1] = kNone;
        ids_[1] = id_at(0);
        for (uint32_t at = 1; at < letters; ++at) {
            ids_[at + 1] = id_at(at);
            look_up(merges, at, at + 1);
        }
    }

    // Finds the pair that joins next, and says whether there is one.
    bool choose() {
        uint32_t even = kNever, odd = kNever;  // two searches, neither of which waits for the other
        for (uint32_t at = 0; at < kPlaces; at += 2) {
            even = std::min(even, turns_[at]);
            odd = std::min(odd, turns_[at + 1]);
        }
        chosen_ = std::min(even, odd);
        return chosen_ != kNever;
    }

    // Joins the chosen pair. Its other occurrences are chosen next, unless a pair that it has made outranks them.
    void join_chosen(const MergeIndex& merges) {
        const uint32_t at = chosen_ % (1 << kPlaceBits);
        const bool is_outranked = join(merges, at) < chosen_;
        if (__builtin_expect(!is_outranked, 1)) return;
        for (uint32_t later = at + 1; later < letters_; ++later)
            if (turns_[later] >> kPlaceBits == chosen_ >> kPlaceBits) join(merges, later);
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

    void look_up(const MergeIndex& merges, uint32_t at, uint32_t next) {
        const MergeIndex::Found found = merges.find(ids_[at], ids_[next]);
        turns_[at] = found.rank << kPlaceBits | at;  // with no rank, that is kNever or later
        results_[at] = found.result;
    }

    // Returns the earlier turn of the two pairs that the join makes.
    uint32_t join(const MergeIndex& merges, uint32_t at) {
        const uint32_t gone = after(at), previous = before(at);
        ids_[at] = results_[at];
        turns_[gone] = kNever;
        present_ &= ~(uint64_t{1} << gone);
        look_up(merges, previous, at);
        look_up(merges, at, after(gone));
        return std::min(turns_[previous], turns_[at]);
    }

    uint32_t ids_[kPlaces];
    uint32_t turns_[kPlaces], results_[kPlaces];  // of the pair that starts at each place
    uint64_t present_;                            // a bit for each place that holds a symbol or a blank
    uint32_t letters_, chosen_;
};

// Words that are merged side by side, so that each one's wait for memory is another's time to work.
template <uint32_t kPlaces>
class ShortWords {
public:
    bool is_full() const { return count_ == kMostWords; }

    // `first` is what the caller calls the word's first letter.
    template <class IdAt>
    void add(const MergeIndex& merges, uint32_t first, uint32_t letters, IdAt id_at) {
        firsts_[count_] = first;
        words_[count_++].start(merges, letters, [&](uint32_t at) { return id_at(first + at); });
    }

    void clear() { count_ = 0; }

    // Merges the words and forgets them. Calls visit(id, first letter, the letter after its last) for each symbol.
    template <class Visit>
    void finish(const MergeIndex& merges, Visit visit) {
        ShortWord<kPlaces>* active[kMostWords];
        for (size_t i = 0; i < count_; ++i) active[i] = &words_[i];
        for (size_t active_count = count_; active_count > 0;) {
            size_t kept = 0;
            for (size_t i = 0; i < active_count; ++i) {
                active[kept] = active[i];
                kept += active[kept]->choose();
            }
            active_count = kept;
            for (size_t i = 0; i < active_count; ++i) active[i]->join_chosen(merges);
        }
        for (size_t i = 0; i < count_; ++i)
            words_[i].for_each_symbol(
                [&](uint32_t id, uint32_t start, uint32_t end) { visit(id, firsts_[i] + start, firsts_[i] + end); });
        clear();
    }

private:
    static constexpr size_t kMostWords = 512 / kPlaces;

    ShortWord<kPlaces> words_[kMostWords];
    uint32_t firsts_[kMostWords];
    size_t count_ = 0;
};

}  // namespace bpelab
