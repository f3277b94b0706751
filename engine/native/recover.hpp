// Recovering merges from tokens in order of rank. The definition is bpelab/kernels/python/recover.py.
#pragma once

#include <map>

#include "join_table.hpp"
#include "text_list.hpp"

namespace bpelab {

// A part of a merge is a character, by its code point, or else kFirstToken plus a token's rank.
constexpr uint32_t kFirstToken = 0x110000;

struct RecoveredMerge {
    uint32_t left = kNone, right = kNone;  // kNone if no merge makes the token
};

// Inside a longer token, a token can only be made by the merge that makes it when it is alone. So
// the tokens are taken shortest first, and each needs only the merges that were found before it.
class MergeRecoverer {
public:
    explicit MergeRecoverer(const TextList& tokens) : tokens_(tokens), joins_(tokens.size()) {}

    // One for each distinct token of several characters, in the order in which they first appear.
    std::vector<RecoveredMerge> recover() {
        const std::vector<uint32_t> ranks = distinct_ranks();
        std::map<size_t, std::vector<uint32_t>> by_size;
        for (const uint32_t rank : ranks) by_size[tokens_[rank].size()].push_back(rank);
        std::vector<RecoveredMerge> by_rank(tokens_.size()), merges;
        for (const auto& same_size : by_size)
            for (const uint32_t rank : same_size.second) by_rank[rank] = find_merge(rank);
        for (const uint32_t rank : ranks) merges.push_back(by_rank[rank]);
        return merges;
    }

private:
    // A token that is listed twice has its last rank.
    std::vector<uint32_t> distinct_ranks() const {
        TextTable<uint32_t> table;
        for (uint32_t rank = 0; rank < tokens_.size(); ++rank)
            if (has_several_characters(tokens_[rank])) table.get(tokens_[rank], rank) = rank;
        std::vector<uint32_t> ranks;
        for (const auto& entry : table) ranks.push_back(entry.value);
        return ranks;
    }

    RecoveredMerge find_merge(uint32_t rank) {
        const Text token = tokens_[rank];
        chain_.clear();
        for (size_t at = 0; at < token.size();) chain_.push_back(read_character(token, at));
        const auto find = [&](uint32_t start, uint32_t middle, uint32_t) {
            return joins_.find(chain_.token(start), chain_.token(middle));
        };
        Dropout none;
        chain_.merge(find, none);
        const uint32_t middle = chain_.end_of(0);
        if (chain_.end_of(middle) != chain_.size()) return {};
        joins_.set(chain_.token(0), chain_.token(middle), {rank, kFirstToken + rank});
        return {chain_.token(0), chain_.token(middle)};
    }

    const TextList& tokens_;
    JoinTable joins_;  // the merges that have been found
    SymbolChain chain_;
};

}  // namespace bpelab
