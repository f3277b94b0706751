// The learn kernel; its definition is bpelab/kernels/python/learn.py.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hash_tables.hpp"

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
    using SymbolId = uint32_t;
    using PairId = uint32_t;
    using Position = uint32_t;

    // One character of one distinct word; a cell of kBoundary stands between words. A symbol's
    // first and last cells name it, which links both ways: its length leads to the next symbol,
    // and the cell before it names the previous one. Only a first cell has a pair.
    struct Cell {
        SymbolId symbol;
        PairId pair;
        uint32_t weight;  // an index into weights_, which is small enough to stay in cache
    };
    static constexpr SymbolId kBoundary = 0;

    // Its positions are positions_[first, the next pair's first), ascending; some may be stale.
    // A cell is listed once at the start and a merge lists two for one, so `first` fits 32 bits.
    struct [[gnu::packed, gnu::aligned(4)]] Pair {
        Count count;
        SymbolId left, right;
        uint32_t first;
    };
    struct Candidate {
        Count count;  // as it was when pushed: never lower than the true count
        PairId pair;
    };
    // A pair that the current merge is creating.
    struct Newborn {
        Count count;
        SymbolId left, right;
        uint32_t occurrences;
        PairId id;
        uint32_t next;
    };
    struct Occurrence {
        Position position;
        uint32_t newborn;
    };
    // What one occurrence of a merge overwrote.
    struct Change {
        Position position;
        PairId before, after;
    };
    enum class Verdict : uint8_t { unasked, allowed, refused };
    // Merge i made symbol alphabet_size_ + i, and the pairs from first_pair on.
    struct Step {
        PairId pair, first_pair;
        size_t first_change;
    };

    SymbolId new_symbol(std::string text, uint32_t length);
    SymbolId character(Text text, uint32_t code, bool final);
    void lay_characters(Text word, uint32_t weight);
    void lay_symbols(Text word, uint32_t weight);
    void start();
    bool is_allowed(PairId pair);
    bool reads_back_wrong(SymbolId left, SymbolId right) const;
    PairId find_pair(Text left, Text right) const;
    PairId find_allowed_pair(Text left, Text right);
    size_t end_of(PairId pair) const;
    Position previous(Position at) const { return at - lengths_[cells_[at - 1].symbol]; }
    CountedPair describe(PairId pair) const;

    bool wins_tie(const Pair& a, const Pair& b) const;
    bool ranks_below(Candidate a, Candidate b) const;
    auto heap_order() const {
        return [this](Candidate a, Candidate b) { return ranks_below(a, b); };
    }
    void offer(PairId pair);
    bool refill_heap();
    PairId best();

    size_t merge(PairId pair);
    void join_occurrences(PairId pair, SymbolId joined);
    void note_newborn(uint32_t& index, SymbolId left, SymbolId right, Position at);
    void adopt_newborns(SymbolId joined);
    size_t undo_one();

    const std::string end_;
    const Count floor_;
    const bool undoable_;
    const LearnRules rules_;
    bool started_ = false;
    Count tokens_ = 0;

    Buffer<Cell> cells_;
    Buffer<Position> word_starts_;
    std::vector<Count> weights_;
    std::unordered_map<Count, uint32_t> weight_index_;

    std::vector<std::string> texts_;
    std::vector<uint32_t> lengths_;  // in cells
    std::vector<uint32_t> tie_ids_;  // for Ties::lowest_ids
    TextTable<SymbolId> by_text_;    // kNone once its merge is undone
    std::vector<SymbolId> by_code_;  // at 2 * code point + is final
    size_t alphabet_size_ = 0;

    Buffer<Pair> pairs_;
    Buffer<Position> positions_;
    PairTable character_pairs_{2};
    std::vector<Verdict> verdicts_;  // of rules_.allows, by pair

    // The heap holds every pair whose count is at least heap_floor_, and is refilled when empty.
    std::vector<Candidate> heap_;
    Count heap_floor_ = INT64_MAX;

    std::vector<Step> steps_;
    Buffer<Change> changes_;

    // Scratch for one merge. A new pair holds the new symbol, so the other one identifies it.
    std::vector<Position> joined_at_;
    std::vector<Newborn> newborns_;
    std::vector<Occurrence> occurrences_;
    std::vector<uint32_t> newborn_by_left_, newborn_by_right_;
};

}  // namespace bpelab
