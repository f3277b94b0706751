// The count kernel; its definition is bpelab/kernels/python/count.py.
#pragma once

#include "hash_tables.hpp"

namespace bpelab {

// The storage behind a WordList.
struct OwnedWordList {
    Buffer<char> words;
    Buffer<Count> counts;

    void add(Text word, Count count) {
        words.append(word.data(), word.size());
        words.push_back('\n');
        counts.push_back(count);
    }
};

// One thread's counts. `position` places a block within the whole input, so that counters
// that saw different blocks can still agree on which word came first.
class Counter {
public:
    explicit Counter(bool columns) : delimiters_(columns ? kColumns : kLines) {}

    size_t add(Text block, uint64_t position);  // returns the number of line feeds
    void add_counts(WordList list, uint64_t position);
    void absorb(const Counter& other);
    OwnedWordList result() const;  // in order of first occurrence

private:
    struct Tally {
        Count count;
        uint64_t first;
    };
    void add_word(Text word, Tally tally);

    Delimiters delimiters_;
    TextTable<Tally> table_;
};

// The same words by falling count; ties keep their order.
OwnedWordList rank_words(WordList list);

}  // namespace bpelab
