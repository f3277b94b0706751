// The hash table of the pairs that join.
#pragma once

#include "hash_tables.hpp"
#include "symbol_chain.hpp"

namespace bpelab {

// Maps a pair of symbols to its Join. Most pairs that are asked for have none, so it has a filter.
class JoinTable {
public:
    explicit JoinTable(size_t most_pairs = 0) : filter_(most_pairs) {
        size_t slots = 16;
        while (slots < most_pairs + most_pairs / 4 + 1) slots *= 2;
        entries_.resize(slots);
    }

    Join find(uint32_t left, uint32_t right) const {
        const uint64_t key = key_of(left, right), hash = hash_of(key);
        if (!filter_.may_hold(hash)) return {};
        const Entry& entry = slot(key, hash);
        return entry.key ? entry.join : Join{};
    }

    // Replaces any Join that the pair has.
    void set(uint32_t left, uint32_t right, Join join) {
        const uint64_t key = key_of(left, right), hash = hash_of(key);
        filter_.add(hash);
        slot(key, hash) = {key, join};
    }

private:
    struct Entry {
        uint64_t key;  // 0 in a free slot
        Join join;
    };

    static uint64_t key_of(uint32_t left, uint32_t right) { return ~(uint64_t{left} << 32 | right); }
    static uint64_t hash_of(uint64_t key) { return mix(key, 0); }
    size_t home(uint64_t hash) const { return hash & (entries_.size() - 1); }

    Entry& slot(uint64_t key, uint64_t hash) const {
        size_t at = home(hash);
        while (entries_[at].key != key && entries_[at].key != 0) at = (at + 1) & (entries_.size() - 1);
        return entries_[at];
    }

    Buffer<Entry> entries_;
    HashFilter filter_;
};

}  // namespace bpelab
