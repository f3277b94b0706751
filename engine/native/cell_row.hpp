// The row of cells in which the learner keeps all distinct words.
#pragma once

#include <vector>

#include "buffer.hpp"
#include "text.hpp"

namespace bpelab {

using SymbolId = uint32_t;
using Position = uint32_t;  // of a cell

constexpr SymbolId kNoSymbol = 0;

// One character of one distinct word. A symbol's first and last cells name it, which links both
// ways: its length leads to the next symbol, and the cell before it names the previous one. The
// cells between those two have kNoSymbol, as has the cell that stands between words.
template <class Number>
struct Cell {
    Number symbol;
    Number weight;  // an index into the distinct counts of words, which are few

    void set_symbol(SymbolId id) { symbol = static_cast<Number>(id); }
};

// Learning waits for memory more than for anything else. So cells take four bytes for as long as
// their numbers fit in that, and eight from then on.
class CellRow {
public:
    CellRow() { narrow_.push_back({kNoSymbol, 0}); }

    size_t size() const { return is_wide() ? wide_.size() : narrow_.size(); }
    SymbolId symbol_at(Position at) const { return is_wide() ? wide_[at].symbol : narrow_[at].symbol; }

    // Returns work(cells), given a pointer to the first cell. It lasts until the row next changes.
    template <class Work>
    auto visit(Work work) const {
        return is_wide() ? work(wide_.begin()) : work(narrow_.begin());
    }

    // Must be called with a symbol's id or a weight's index before a cell gets it.
    void make_room_for(size_t number) {
        if (number <= UINT16_MAX || is_wide()) return;
        for (const auto cell : narrow_) wide_.push_back({cell.symbol, cell.weight});
        narrow_ = {};
    }

    // Adds a word, and the empty cell after it.
    void append(const std::vector<SymbolId>& symbols, uint32_t weight) {
        if (is_wide()) append_to(wide_, symbols, weight);
        else append_to(narrow_, symbols, weight);
    }

private:
    bool is_wide() const { return wide_.size() > 0; }

    template <class Number>
    static void append_to(Buffer<Cell<Number>>& row, const std::vector<SymbolId>& symbols, uint32_t weight) {
        size_t at = row.size();
        row.resize(at + symbols.size() + 1);
        for (const SymbolId symbol : symbols) row[at++] = {static_cast<Number>(symbol), static_cast<Number>(weight)};
        row[at] = {kNoSymbol, 0};
    }

    Buffer<Cell<uint16_t>> narrow_;
    Buffer<Cell<uint32_t>> wide_;
};

}  // namespace bpelab
