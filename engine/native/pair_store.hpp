// The pairs that the learner keeps track of.
#pragma once

#include "cell_row.hpp"

namespace bpelab {

using PairId = uint32_t;

// Its positions are `size` of the learner's list, from `first` on. They ascend, and some may be stale.
struct Pair {
    Count count;
    SymbolId left, right;
    uint32_t first, size;
};

// Pairs, numbered in order of birth, and found by their symbols.
//
// A slot holds a pair's id plus one, or 0 if it is free. Pairs of the first few symbols, which are
// most of any text, have a slot each. The others are hashed, and take at most half of their slots.
// Slots are always filled in order of id, so no search passes the youngest pair's: it can just be freed.
class PairStore {
public:
    size_t size() const { return pairs_.size(); }
    Pair& operator[](PairId id) const { return pairs_[id]; }
    Pair* begin() const { return pairs_.begin(); }
    Pair* end() const { return pairs_.end(); }

    // Returns kNone for a pair that isn't kept.
    PairId find(SymbolId left, SymbolId right) const { return slot(left, right) - 1; }
    void prefetch(SymbolId left, SymbolId right) const { __builtin_prefetch(&hashed_[home(left, right)]); }

    // The pair must be new.
    PairId add(const Pair& pair) {
        if (2 * size() >= hashed_.size()) grow();
        pairs_.push_back(pair);
        slot(pair.left, pair.right) = u32(size());
        return u32(size() - 1);
    }

    // Forgets all pairs but the oldest `kept`.
    void truncate(size_t kept) {
        for (size_t id = size(); id-- > kept;) {
            if (id >= kLookAhead) prefetch(pairs_[id - kLookAhead].left, pairs_[id - kLookAhead].right);
            slot(pairs_[id].left, pairs_[id].right) = 0;
        }
        pairs_.resize(kept);
    }

private:
    static constexpr SymbolId kFewSymbols = 256;
    static constexpr size_t kLookAhead = 16;

    static bool is_direct(SymbolId left, SymbolId right) { return left < kFewSymbols && right < kFewSymbols; }

    size_t home(SymbolId left, SymbolId right) const {
        return (uint64_t{left} << 32 | right) * 0x9E3779B97F4A7C15 >> __builtin_clzll(hashed_.size() - 1);
    }
    size_t after(size_t at) const { return (at + 1) & (hashed_.size() - 1); }

    // The pair's slot, or the free one where it belongs.
    uint32_t& slot(SymbolId left, SymbolId right) const {
        if (is_direct(left, right)) return direct_[left * kFewSymbols + right];
        for (size_t at = home(left, right);; at = after(at)) {
            uint32_t& stored = hashed_[at];
            if (stored == 0 || (pairs_[stored - 1].left == left && pairs_[stored - 1].right == right)) return stored;
        }
    }

    void grow() {
        hashed_ = Buffer<uint32_t>(hashed_.size() * (hashed_.size() < (1 << 22) ? 4 : 2));
        for (PairId id = 0; id < size(); ++id) {
            if (id + kLookAhead < size()) prefetch(pairs_[id + kLookAhead].left, pairs_[id + kLookAhead].right);
            if (is_direct(pairs_[id].left, pairs_[id].right)) continue;
            size_t at = home(pairs_[id].left, pairs_[id].right);
            while (hashed_[at]) at = after(at);
            hashed_[at] = id + 1;
        }
    }

    Buffer<Pair> pairs_;
    Buffer<uint32_t> direct_{kFewSymbols * kFewSymbols};
    Buffer<uint32_t> hashed_{1024};
};

}  // namespace bpelab
