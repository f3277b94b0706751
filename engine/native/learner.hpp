// The learn kernel; its definition is bpelab/kernels/python/learn.py.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hash_tables.hpp"
#include "neighbor_tally.hpp"
#include "pair_store.hpp"

namespace bpelab {

// Two neighbouring symbols, and how often they occur together.
struct CountedPair {
    std::string left, right;
    Count count;
};

// Where trainers differ in the choice of the next merge: see bpelab/kernels/learn_rules.py.
struct LearnRules {
    enum class Ties { greatest, least, lowest_ids, shortest };
    Ties ties = Ties::greatest;
    std::unordered_map<std::string, uint32_t> ids;
    std::function<bool(Text)> allows;
    bool is_segmented = false;
};

// The invariant that shapes everything here: a stretch of text whose ends no merge has crossed
// is segmented alike wherever it stands. So all occurrences of a symbol appear in one merge,
// and all occurrences of a pair appear with its younger symbol. After that its count only falls.
class Learner {
public:
    // Pairs born with a count under `floor` can never reach it, and are not kept.
    Learner(std::string end, Count floor, bool undoable, LearnRules rules);

    void add(WordList list);
    // `budget` bounds the positions visited, and so the time; at least one step is always made.
    std::vector<CountedPair> learn(size_t limit, Count min_frequency, size_t budget);
    std::vector<Count> replay(const std::vector<std::pair<Text, Text>>& merges, size_t budget);
    size_t undo(size_t limit, size_t budget);
    Count best_count();

    std::vector<CountedPair> top(size_t limit, Text containing);
    std::vector<uint32_t> holders(Text left, Text right);
    std::vector<std::string> symbols(size_t word) const;
    std::vector<std::string> alphabet() const;
    Count tokens() const { return tokens_; }
    bool asks_caller() const { return rules_.allows != nullptr; }

private:
    struct Candidate {
        Count count;  // as it was when pushed: never lower than the true count
        PairId pair;
    };
    // One occurrence of the present merge, between the symbols that it makes new pairs with.
    struct Join {
        Position at;
        SymbolId before, after;
    };
    enum class Side { before, after };
    // A stretch of positions_ that no pair needs any more.
    struct Room {
        uint32_t first, size;
    };
    enum class Verdict : uint8_t { unasked, allowed, refused };
    // Merge i made symbol alphabet_size_ + i, and the pairs from first_pair on.
    struct Step {
        PairId pair, first_pair;
        size_t first_change, first_position;
    };

    SymbolId new_symbol(std::string text, uint32_t length);
    SymbolId character(Text text, uint32_t code, bool final);
    void spell_characters(Text word);
    void spell_symbols(Text word);
    uint32_t weight_of(Count count);
    void count_pairs(Count count);
    void start();
    bool is_allowed(PairId pair);
    bool reads_back_wrong(SymbolId left, SymbolId right) const;
    PairId find_pair(Text left, Text right) const;
    PairId find_allowed_pair(Text left, Text right);
    CountedPair describe(PairId pair) const;

    uint64_t tie_key(const std::string& text) const;
    bool wins_tie(const Pair& a, const Pair& b) const;
    bool ranks_below(Candidate a, Candidate b) const;
    auto heap_order() const {
        return [this](Candidate a, Candidate b) { return ranks_below(a, b); };
    }
    void offer(PairId pair);
    bool refill_heap();
    PairId best();

    size_t merge(PairId pair);
    template <class Cell>
    void join_occurrences(Cell* cells, Pair pair, SymbolId joined);
    void change_count(SymbolId left, SymbolId right, Count change);
    void change_neighbors_counts(Pair pair, SymbolId joined, int sign);
    uint32_t new_list(uint32_t size, Room& room);
    void adopt_newborns(Side side, SymbolId joined, Room& room);
    void list_newborns();
    template <class Cell>
    void split_occurrences(Cell* cells, const Step& step, SymbolId joined);
    size_t undo_one();

    const std::string end_;
    const Count floor_;
    const bool undoable_;
    const LearnRules rules_;
    bool started_ = false;
    Count tokens_ = 0;

    CellRow cells_;
    Buffer<Position> word_starts_;
    std::vector<Count> weights_;
    std::unordered_map<Count, uint32_t> weight_index_;

    std::vector<std::string> texts_;
    std::vector<uint32_t> lengths_;  // in cells
    std::vector<uint64_t> tie_keys_;
    TextTable<SymbolId> by_text_;    // kNone once its merge is undone
    std::vector<SymbolId> by_code_;  // at 2 * code point + is final
    size_t alphabet_size_ = 0;

    PairStore pairs_;
    // A cell is listed once at the start and a merge lists two for one, so an index fits 32 bits.
    Buffer<Position> positions_;
    std::vector<Verdict> verdicts_;  // of rules_.allows, by pair

    // The heap holds every pair whose count is at least heap_floor_, and is refilled when empty.
    std::vector<Candidate> heap_;
    Count heap_floor_ = INT64_MAX;

    std::vector<Step> steps_;
    Buffer<Position> changes_;  // where each step joined two symbols, if it can be undone

    // Scratch for one word, and for one merge.
    std::vector<SymbolId> spelled_;
    Buffer<Join> joins_;
    NeighborTally before_, after_;
};

}  // namespace bpelab
