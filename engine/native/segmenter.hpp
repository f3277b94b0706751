// The segment kernel; its definition is bpelab/kernels/python/segment.py.
#pragma once

#include <memory>

#include "encoder.hpp"

namespace bpelab {

// A part of a word, as the glossaries divide it.
struct WordPart {
    uint32_t bytes;
    bool is_protected;
};
using Isolate = std::function<std::vector<WordPart>(Text)>;  // none if the word is left alone

// How text divides into words.
enum class Layout { lines, columns, one_line };

// How often a unit occurs: in all, and as a whole word. `final` says that it ends a word.
struct UnitTally {
    std::string text;
    bool final;
    Count count, as_whole_word;
};

// One thread's segmenter. Segmenting only ever inserts separators, so a word's whole result is
// the set of places where it is cut, and the cache keeps that as one bit for each byte.
class Segmenter {
public:
    Segmenter(std::shared_ptr<const MergeTable> table, std::string separator, Layout layout,
              Isolate isolate, size_t cache_words);
    Segmenter sibling(size_t cache_words) const { return {table_, separator_, layout_, isolate_, cache_words}; }

    // The result is valid until the next call.
    Text segment(Text text, double dropout, const Draw& draw);
    std::vector<UnitTally> tally(WordList list);

    size_t line_feeds() const { return line_feeds_; }  // in the latest text
    bool saw_tab() const { return saw_tab_; }
    bool saw_separator() const { return saw_separator_; }

private:
    using CutBits = uint64_t;

    void cut_word(Text word, uint32_t base, double dropout, const Draw& draw);
    void cut_run(Text run, double dropout, const Draw& draw);
    void remember(Text run);
    bool collapses(Text before, Text gap) const;

    std::shared_ptr<const MergeTable> table_;
    std::string separator_;
    Layout layout_;
    Isolate isolate_;
    size_t cache_words_;

    Encoder encoder_;
    TextTable<CutBits> cache_;
    Cuts cuts_;
    Buffer<char> output_;
    size_t line_feeds_ = 0;
    bool saw_tab_ = false, saw_separator_ = false;
};

// Undoes segmentation, into `output`. Returns the number of line feeds.
size_t restore(Text text, Text separator, Buffer<char>& output);

}  // namespace bpelab
