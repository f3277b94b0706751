// Finding the merge of two symbols in one step, with no branch for the processor to guess.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "text.hpp"

namespace bpelab {

// A perfect hash table of merges, which is built once, and is small enough for the processor's cache.
//
// The pairs fall into small buckets. Each bucket has a salt, found by trial, that sends all its pairs to slots
// that no other pair has. So a pair is in the one slot that its salt leads to, or nowhere. A slot holds a rank,
// and in its other bits some of the pair's hash, which turns most other pairs away without reading the merge.
class MergeIndex {
public:
    static constexpr size_t kMostPairs = 768;  // in one call of `find_all`

    struct Pair {
        uint32_t left, right;
    };
    struct Merge {
        uint32_t left, right, result;
    };
    struct Found {
        uint32_t rank;    // kNone if the pair is no merge
        uint32_t result;  // then it means nothing
    };

    // The merges come in order of rank. Of a pair that is listed twice, the first listing counts.
    explicit MergeIndex(std::vector<Merge> merges = {}) : merges_(std::move(merges)), blank_(u32(merges_.size())) {
        merges_.push_back({kNone, kNone, kNone});
        while (rank_bits_ < blank_) rank_bits_ = 2 * rank_bits_ + 1;
        size_t room = merges_.size() + merges_.size() / 4;
        while (!place_all(room)) room *= 2;
    }

    Found find(uint32_t left, uint32_t right) const {
        const uint64_t hash = hash_of(left, right);
        return checked({left, right}, likely_rank(hash, place_of(hash, salts_[bucket_of(hash)])));
    }

    // Calls visit(i, what is found) for each pair. All their slots, and then their merges, are fetched before use.
    template <class Visit>
    void find_all(const Pair* pairs, size_t count, Visit visit) const {
        uint32_t steps[kMostPairs];  // a place, and then a rank
        for (size_t i = 0; i < count; ++i) {
            const uint64_t hash = hash_of(pairs[i].left, pairs[i].right);
            steps[i] = u32(place_of(hash, salts_[bucket_of(hash)]));
            __builtin_prefetch(&slots_[steps[i]]);
        }
        for (size_t i = 0; i < count; ++i) {
            steps[i] = likely_rank(hash_of(pairs[i].left, pairs[i].right), steps[i]);
            __builtin_prefetch(&merges_[steps[i]]);
        }
        for (size_t i = 0; i < count; ++i) visit(i, checked(pairs[i], steps[i]));
    }

private:
    using Salt = uint16_t;

    // No two pairs have the same hash.
    static uint64_t hash_of(uint32_t left, uint32_t right) { return (uint64_t{left} << 32 | right) * 0x9E3779B97F4A7C15; }
    uint64_t hash_at(uint32_t rank) const { return hash_of(merges_[rank].left, merges_[rank].right); }
    static size_t scaled(uint64_t hash, size_t size) { return (hash >> 32) * size >> 32; }
    size_t bucket_of(uint64_t hash) const { return scaled(hash, bucket_count_); }
    size_t place_of(uint64_t hash, Salt salt) const {
        return scaled((hash ^ hash >> 29 ^ salt) * 0xA0761D6478BD642F, slot_count_);
    }
    uint32_t tag_of(uint64_t hash) const { return u32(hash >> 16) & ~rank_bits_; }

    // With the wrong tag, what is left of the slot is too high for a rank.
    uint32_t likely_rank(uint64_t hash, size_t place) const { return std::min(slots_[place] ^ tag_of(hash), blank_); }
    Found checked(Pair pair, uint32_t rank) const {
        const Merge& merge = merges_[rank];
        const bool is_absent = ((merge.left ^ pair.left) | (merge.right ^ pair.right) | (rank == blank_)) != 0;
        return {rank | -static_cast<uint32_t>(is_absent), merge.result};
    }

    // The fullest buckets go first, while there is most room. False if one finds no salt.
    bool place_all(size_t room) {
        slot_count_ = room;
        bucket_count_ = room / 3 + 1;
        slots_.assign(slot_count_, blank_);
        salts_.assign(bucket_count_, 0);
        // Each bucket is a linked list of ranks, the latest first.
        std::vector<uint32_t> latest(bucket_count_, kNone), earlier(blank_), sizes(bucket_count_, 0);
        for (uint32_t rank = 0; rank < blank_; ++rank) {
            const size_t bucket = bucket_of(hash_at(rank));
            uint32_t same = latest[bucket];
            while (same != kNone && hash_at(same) != hash_at(rank)) same = earlier[same];
            if (same != kNone) continue;
            earlier[rank] = std::exchange(latest[bucket], rank);
            ++sizes[bucket];
        }
        std::vector<uint32_t> ranks;
        for (uint32_t size = *std::max_element(sizes.begin(), sizes.end()); size > 0; --size) {
            for (size_t bucket = 0; bucket < bucket_count_; ++bucket) {
                if (sizes[bucket] != size) continue;
                ranks.clear();
                for (uint32_t rank = latest[bucket]; rank != kNone; rank = earlier[rank]) ranks.push_back(rank);
                while (!place(ranks, salts_[bucket]))
                    if (++salts_[bucket] == 0) return false;
            }
        }
        return true;
    }

    // Puts all of a bucket's merges into free slots, or none.
    bool place(const std::vector<uint32_t>& ranks, Salt salt) {
        for (size_t placed = 0; placed < ranks.size(); ++placed) {
            const uint64_t hash = hash_at(ranks[placed]);
            uint32_t& slot = slots_[place_of(hash, salt)];
            if (slot == blank_) {
                slot = tag_of(hash) | ranks[placed];
                continue;
            }
            while (placed > 0) slots_[place_of(hash_at(ranks[--placed]), salt)] = blank_;
            return false;
        }
        return true;
    }

    std::vector<Merge> merges_;  // by rank, and then a blank
    uint32_t blank_;             // its rank, which also marks a free slot
    uint32_t rank_bits_ = 0;
    size_t slot_count_ = 0, bucket_count_ = 0;
    std::vector<uint32_t> slots_;
    std::vector<Salt> salts_;
};

}  // namespace bpelab
