// Applying a merge table to one word.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hash_tables.hpp"
#include "short_word.hpp"

namespace bpelab {

using Cuts = std::vector<uint32_t>;  // the byte offsets at which a word is cut, ascending
using Draw = std::function<double()>;  // a random number from 0 to 1, for dropout

// A merge table by symbol id. It is read-only once built, so threads share one.
class MergeTable {
public:
    // `end` is the word-end marker: part of the last character, or with `separate` its own symbol.
    MergeTable(const std::vector<std::pair<Text, Text>>& merges, std::string end, bool separate);

    // The vocabulary filter's verdict on a symbol: the characters before which it is cut again.
    void add_resplit(Text symbol, bool final, std::vector<uint32_t> before);

private:
    friend class Encoder;

    uint32_t intern(Text symbol);
    uint32_t character(uint32_t code, bool final) const {
        const size_t slot = 2 * size_t{code} + final;
        return slot < by_code_.size() ? by_code_[slot] : kNone;
    }
    // False only if no merge has a left part that ends in one character and a right part that starts with the other.
    bool may_join(uint32_t left_code, uint32_t right_code) const { return seams_.may_hold(mix(left_code, right_code)); }

    const std::string end_;
    const bool separate_;
    const size_t merge_count_;
    uint32_t end_symbol_ = kNone;
    TextTable<uint32_t> by_text_;
    std::vector<uint32_t> by_code_;  // at 2 * code point + is final; kNone if no merge uses it
    MergeIndex merges_;
    HashFilter seams_;
    std::vector<bool> is_resplit_;                 // at 2 * symbol + is final
    std::vector<std::vector<uint32_t>> resplits_;  // likewise
};

// One thread's scratch space for encoding.
//
// A round joins all occurrences of the pair of lowest rank, from the left, before any pair that it makes is
// looked at: in a table that is out of order, a new pair can outrank the one being merged.
class Encoder {
public:
    explicit Encoder(const MergeTable& table) : table_(table) {}

    // Appends the word's cuts, each plus `base`. With a dropout, `draw` gives the random numbers.
    void encode(Text word, uint32_t base, double dropout, const Draw& draw, Cuts& cuts);

    // Several words are quicker: `clear`, `add` each, `merge_all`, and then ask for each one's cuts by its number.
    void clear();
    void add(Text word);
    void merge_all();
    void append_cuts(size_t number, uint32_t base, Cuts& cuts) const;

private:
    // A character or a separate word-end marker. Once merged, a symbol's first letter has its `id` and its `end`.
    struct Letter {
        uint32_t id, end;
        uint32_t code;
        uint32_t offset;  // in its word, in bytes
    };
    // Three indices of letters.
    struct Word {
        uint32_t first, characters_end, end;
    };
    struct Node {
        uint32_t id, previous, next;
        MergeIndex::Found merge;  // with the next
    };

    Word spell(Text word);
    void add_in_parts(Word word);
    void add_part(uint32_t first, uint32_t end);
    template <uint32_t kPlaces>
    void add_to(ShortWords<kPlaces>& waiting, uint32_t first, uint32_t end);
    template <uint32_t kPlaces>
    void finish(ShortWords<kPlaces>& waiting);
    void merge_by_heap(uint32_t first, uint32_t end);
    void merge_with_dropout(Word word, double dropout, const Draw& draw);
    void link(uint32_t first, uint32_t end);
    void join(uint32_t at);
    void keep_linked(uint32_t first);

    const MergeTable& table_;
    std::vector<Word> words_;
    std::vector<Letter> letters_;  // of those words; then leftovers
    ShortWords<16> shortest_;
    ShortWords<32> short_;
    ShortWords<64> longer_;       // beyond this, a heap keeps time at n log n
    std::vector<Node> nodes_;     // a linked list of symbols, each at the place of its first letter
    std::vector<uint64_t> heap_;  // rank << 32 | place, lowest on top
    std::vector<uint32_t> round_, free_seams_;
};

}  // namespace bpelab
