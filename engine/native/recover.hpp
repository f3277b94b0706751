// Recovering merges from tokens in order of rank. The definition is bpelab/kernels/python/recover.py.
#pragma once

#include "hash_tables.hpp"
#include "symbol_chain.hpp"
#include "text_list.hpp"

namespace bpelab {

// One part of a merge. `token` is its place among the tokens; a single character need not have one.
struct MergePart {
    Text text;
    uint32_t token;
};

struct RecoveredMerges {
    std::vector<std::pair<MergePart, MergePart>> merges;
    size_t unmade = 0;  // tokens that no merge can make
};

class MergeRecoverer {
public:
    explicit MergeRecoverer(const TextList& tokens) : tokens_(tokens) {
        for (uint32_t rank = 0; rank < tokens.size(); ++rank) {
            if (tokens[rank].empty()) continue;
            const size_t known = ranks_.size();
            ranks_.get(tokens[rank], rank) = rank;  // a token that is listed twice has its last rank
            if (ranks_.size() > known) distinct_.push_back(tokens[rank]);
        }
    }

    RecoveredMerges recover() {
        RecoveredMerges found;
        for (const Text token : distinct_) {
            spell(token);
            if (chain_.size() < 2) continue;
            merge_all_but_last();
            const uint32_t middle = chain_.end_of(0);
            if (chain_.end_of(middle) == chain_.size()) found.merges.emplace_back(part_at(0), part_at(middle));
            else ++found.unmade;
        }
        return found;
    }

private:
    void spell(Text token) {
        chain_.clear();
        letters_.clear();
        for (const char& byte : token) {
            if (!starts_character(byte)) continue;
            letters_.push_back(&byte);
            chain_.push_back(kNone);
        }
        letters_.push_back(token.data() + token.size());
    }

    void merge_all_but_last() {
        const auto find = [&](uint32_t start, uint32_t, uint32_t end) {
            const uint32_t rank = end - start == chain_.size() ? kNone : rank_of(text_between(start, end));
            return Join{rank, rank};
        };
        Dropout none;
        chain_.merge(find, none);
    }

    MergePart part_at(uint32_t start) const {
        const Text text = text_between(start, chain_.end_of(start));
        return {text, chain_.token(start) == kNone ? rank_of(text) : chain_.token(start)};
    }
    Text text_between(uint32_t start, uint32_t end) const {
        return {letters_[start], static_cast<size_t>(letters_[end] - letters_[start])};
    }
    uint32_t rank_of(Text text) const {
        const uint32_t* rank = ranks_.find(text, tokens_.bytes_end());
        return rank ? *rank : kNone;
    }

    const TextList& tokens_;
    TextTable<uint32_t> ranks_;
    std::vector<Text> distinct_;
    SymbolChain chain_;
    std::vector<const char*> letters_;  // where each letter of the token starts, and where the last ends
};

}  // namespace bpelab
