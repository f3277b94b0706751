// Applying a merge table to one word.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hash_tables.hpp"

namespace bpelab {

using Cuts = std::vector<uint32_t>;  // the byte offsets at which a word is cut, ascending
using Draw = std::function<double()>;  // a random number from 0 to 1, for dropout

// A merge table by symbol id. It is read-only once built, so threads share one.
class MergeTable {
public:
    // `end` is the word-end marker: part of the last character, or with `separate` its own symbol.
    MergeTable(std::string end, bool separate) : end_(std::move(end)), separate_(separate) {}

    void add_merge(Text left, Text right);
    // The vocabulary filter's verdict on a symbol: the characters before which it is cut again.
    void add_resplit(Text symbol, bool final, std::vector<uint32_t> before);

private:
    friend class Encoder;

    uint32_t intern(Text symbol);
    uint32_t character(uint32_t code, bool final) const {
        const size_t slot = 2 * size_t{code} + final;
        return slot < by_code_.size() ? by_code_[slot] : kNone;
    }

    const std::string end_;
    const bool separate_;
    uint32_t end_symbol_ = kNone;
    TextTable<uint32_t> by_text_;
    std::vector<uint32_t> by_code_;  // at 2 * code point + is final; kNone if no merge uses it
    PairTable ranks_{4};
    std::vector<uint32_t> results_;                // by rank
    std::vector<std::vector<uint32_t>> resplits_;  // at 2 * symbol + is final
};

// One thread's scratch space for encoding.
class Encoder {
public:
    explicit Encoder(const MergeTable& table) : table_(table) {}

    // Appends the word's cuts, each plus `base`. With a dropout, `draw` gives the random numbers.
    void encode(Text word, uint32_t base, double dropout, const Draw& draw, Cuts& cuts);

private:
    struct Symbol {
        uint32_t id;
        uint32_t rank;   // of the pair that it starts; kNone if that isn't a merge
        uint32_t start;  // the index of its first character
    };
    struct Link {
        uint32_t previous, next;
    };

    void spell(Text word);
    uint32_t rank_of(uint32_t left, uint32_t right) const { return table_.ranks_.find(left, right); }
    void merge_by_scanning();
    void merge_by_heap();
    void merge_with_dropout(double dropout, const Draw& draw);
    void join(size_t at);

    const MergeTable& table_;
    std::vector<Symbol> symbols_;
    std::vector<uint32_t> offsets_;  // of each character, in bytes
    std::vector<Link> links_;
    std::vector<uint64_t> heap_;  // rank << 32 | index, lowest on top
    std::vector<uint32_t> round_;
};

}  // namespace bpelab
