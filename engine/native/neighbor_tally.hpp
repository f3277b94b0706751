// What stands on one side of the occurrences of a merge.
#pragma once

#include "cell_row.hpp"

namespace bpelab {

// How often each symbol stands there. All entries are zero but those of the symbols that are listed.
// kNoSymbol is tallied like any other, since a branch for it would be mispredicted at every other word.
class NeighborTally {
public:
    struct Entry {
        Count count;
        uint32_t occurrences;
        uint32_t next;  // where the next position goes in the list of the pair that is born, or kNone
    };

    void make_room_for(SymbolId symbol) {
        entries_.resize(symbol + size_t{1});
        listed_.resize(symbol + size_t{2});
    }

    void note(SymbolId symbol, Count weight) {
        Entry& entry = entries_[symbol];
        listed_[listed_size_] = symbol;
        listed_size_ += entry.occurrences == 0;
        ++entry.occurrences;
        entry.count += weight;
    }

    Entry& operator[](SymbolId symbol) { return entries_[symbol]; }
    const SymbolId* begin() const { return listed_.data(); }
    const SymbolId* end() const { return listed_.data() + listed_size_; }

    void clear() {
        for (const SymbolId symbol : *this) entries_[symbol] = {};
        listed_size_ = 0;
    }

private:
    std::vector<Entry> entries_;
    std::vector<SymbolId> listed_;
    size_t listed_size_ = 0;
};

}  // namespace bpelab
