// The count kernel; its definition is bpelab/kernels/python/count.py.
#pragma once

#include "table_join.hpp"

namespace bpelab {

// One thread's counts. `position` places a block within the whole input, so that counters
// that saw different blocks can still agree on which word came first.
class Counter {
public:
    explicit Counter(bool columns) : delimiters_(columns ? kColumns : kLines) {}

    size_t add(Text block, uint64_t position);  // returns the number of line feeds
    void add_counts(WordList list, uint64_t position);
    void add_characters(WordList list);
    void absorb(Counter& other) { tables_.absorb(other.tables_); }
    OwnedWordList result() const;  // in order of first occurrence

private:
    using Tally = WordTally<uint64_t>;

    void add_word(Text word, Tally tally);

    Delimiters delimiters_;
    WordTables<uint64_t> tables_;
};

// The same words by falling count; ties keep their order.
OwnedWordList rank_words(WordList list);

}  // namespace bpelab
