// Merging as tokenisers with ids do it: one pair at a time, lowest rank first, then leftmost.
// The definition is WordMerger._merged in bpelab/kernels/python/ids.py.
#pragma once

#include <algorithm>
#include <vector>

#include "join_queue.hpp"

namespace bpelab {

// What two neighbours would become. With no rank, they don't join.
struct Join {
    uint32_t rank = kNone, token = kNone;
};

// Says whether to pass over the next join. Its numbers are SplitMix64's.
class Dropout {
public:
    Dropout() = default;
    Dropout(double chance, uint64_t seed) : chance_(chance), state_(seed) {}

    bool is_on() const { return chance_ != 0; }
    bool skips() {
        state_ += 0x9E3779B97F4A7C15;
        uint64_t mixed = (state_ ^ state_ >> 30) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
        return static_cast<double>((mixed ^ mixed >> 31) >> 11) * 0x1p-53 < chance_;
    }

private:
    double chance_ = 0;
    uint64_t state_ = 0;
};

// The symbols of one word, as a linked list. A symbol is known by the place of its first letter.
// One that is joined to its left neighbour keeps its fields, so that the join can be undone.
class SymbolChain {
public:
    void clear() {
        symbols_.clear();
        history_.clear();
    }
    void push_back(uint32_t token) {
        const uint32_t place = size();
        symbols_.emplace_back() = {token, place - 1, place + 1, Join{}, true};
    }

    uint32_t size() const { return u32(symbols_.size()); }  // in letters
    uint32_t token(uint32_t start) const { return symbols_[start].token; }
    uint32_t end_of(uint32_t start) const { return symbols_[start].end; }
    bool is_last_symbol(uint32_t start) const { return symbols_[start].is_present && end_of(start) == size(); }

    // Calls visit(start, left token, right token) for each join that was made.
    template <class Visit>
    void for_each_join(Visit visit) const {
        for (const MadeJoin& made : history_) visit(made.start, made.left_token, token(made.middle));
    }

    // Joins pairs until none is left. find(start, middle, end) gives the Join of two neighbours.
    template <class Find>
    void merge(Find find, Dropout& dropout) {
        for (uint32_t start = 0; start < size(); ++start) update_join(start, find);
        if (size() <= kShortWord && !dropout.is_on()) merge_by_search(find);
        else merge_by_queue(find, dropout);
    }

    // Splits each merged symbol whose token is unwanted into its two parts, and those likewise.
    template <class IsUnwanted>
    void split_again(IsUnwanted is_unwanted) {
        for (auto made = history_.rbegin(); made != history_.rend(); ++made) {
            Symbol& left = symbols_[made->start];
            Symbol& right = symbols_[made->middle];
            const bool is_whole_symbol = left.is_present && left.end == right.end;
            if (!is_whole_symbol || !is_unwanted(left.token)) continue;
            left.token = made->left_token;
            left.end = made->middle;
            right.is_present = true;
        }
    }

private:
    static constexpr uint32_t kShortWord = 48;  // letters; up to here, a search is quicker than a queue

    struct Symbol {
        uint32_t token, previous, end;  // the first symbol's `previous` is kNone
        Join join;                      // with the next symbol
        bool is_present;
    };
    struct MadeJoin {
        uint32_t start, middle, left_token;
    };

    template <class Find>
    void update_join(uint32_t start, Find& find) {
        const uint32_t middle = end_of(start);
        symbols_[start].join = middle < size() ? find(start, middle, end_of(middle)) : Join{};
    }

    template <class Find>
    void join_at(uint32_t start, Find& find) {
        Symbol& left = symbols_[start];
        Symbol& right = symbols_[left.end];
        history_.push_back({start, left.end, left.token});
        left.token = left.join.token;
        left.end = right.end;
        right.is_present = false;
        right.join = Join{};
        if (left.end < size()) symbols_[left.end].previous = start;
        if (left.previous != kNone) update_join(left.previous, find);
        update_join(start, find);
    }

    template <class Find>
    void merge_by_search(Find& find) {
        for (;;) {
            uint64_t best = UINT64_MAX;
            for (uint32_t start = 0; start < size(); ++start)
                best = std::min(best, uint64_t{symbols_[start].join.rank} << 32 | start);
            if (best >> 32 == kNone) return;
            join_at(u32(best), find);
        }
    }

    // A pair that dropout has skipped gets a new chance after each join.
    template <class Find>
    void merge_by_queue(Find& find, Dropout& dropout) {
        queue_.clear();
        skipped_.clear();
        for (uint32_t start = 0; start < size(); ++start) offer(start);
        while (!queue_.is_empty()) {
            const JoinCandidate best = queue_.pop();
            if (is_outdated(best)) continue;
            if (dropout.is_on() && dropout.skips()) {
                skipped_.push_back(best);
                continue;
            }
            join_at(best.start, find);
            offer(symbols_[best.start].previous);
            offer(best.start);
            for (const JoinCandidate& candidate : skipped_) queue_.push(candidate);
            skipped_.clear();
        }
    }

    // Whether an earlier join took one of its symbols.
    bool is_outdated(const JoinCandidate& candidate) const {
        const Symbol& left = symbols_[candidate.start];
        return left.join.rank == kNone || end_of(left.end) != candidate.end;
    }
    void offer(uint32_t start) {
        if (start == kNone || symbols_[start].join.rank == kNone) return;
        queue_.push({symbols_[start].join.rank, start, end_of(end_of(start))});
    }

    std::vector<Symbol> symbols_;
    std::vector<MadeJoin> history_;
    JoinQueue queue_;
    std::vector<JoinCandidate> skipped_;
};

}  // namespace bpelab
