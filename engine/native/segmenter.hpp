// The segment kernel; its definition is bpelab/kernels/python/segment.py.
#pragma once

#include <memory>

#include "cut_cache.hpp"
#include "encoder.hpp"
#include "rewriter.hpp"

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
    using Caches = std::shared_ptr<CurrentCache<CutCache>>;
    static Caches new_caches(size_t words) { return std::make_shared<CurrentCache<CutCache>>(CutCache::first(words)); }

    Segmenter(std::shared_ptr<const MergeTable> table, std::string separator, Layout layout,
              Isolate isolate, Caches caches);
    Segmenter sibling(size_t cache_words) const {
        return {table_, separator_, layout_, isolate_, new_caches(cache_words)};
    }
    Segmenter partner() const { return {table_, separator_, layout_, isolate_, caches_}; }

    // The result is valid until the next call.
    Text segment(Text text, double dropout, const Draw& draw);
    std::vector<UnitTally> tally(WordList list);

    size_t line_feeds() const { return line_feeds_; }  // in the latest text
    bool saw_tab() const { return saw_tab_; }
    bool saw_separator() const { return saw_separator_; }

private:
    static constexpr CutBits kUnknown = CutCache::kUnknown;
    static constexpr size_t kEnoughNewWords = 44;  // to be worth cutting side by side

    // A run that may come out differently: it is cut, or new, or the gap before it is wide.
    struct Change {
        CutBits cuts;
        uint32_t gap_start, start, end;
        Text run_in(Text text) const { return {text.data() + start, end - start}; }
    };

    void look_at(Text run);
    bool is_one_word(Text run) const;
    void cut_word(Text word, uint32_t base, double dropout, const Draw& draw);
    void cut_run(Text run, double dropout, const Draw& draw);
    void find_changes(Text text, const uint32_t* edges, size_t runs, bool uses_cache);
    void cut_new_words(Text text);
    CutBits remember(Text run);
    void make_changes(Text text, Rewriter& output, double dropout, const Draw& draw);
    bool collapses(Text before, Text gap) const;

    std::shared_ptr<const MergeTable> table_;
    std::string separator_;
    Layout layout_;
    Isolate isolate_;

    Encoder encoder_;
    Caches caches_;
    std::shared_ptr<CutCache> cache_;
    Cuts cuts_;
    Buffer<char> output_;
    std::array<Change, 8 * kBatchRuns> changes_;  // the first `change_count_` wait to be made
    size_t change_count_ = 0, unknown_count_ = 0;
    uint32_t last_run_end_ = 0;
    std::vector<Change*> new_words_;
    std::array<uint8_t, 512> recent_words_{};  // by a word's hash, where it may be among the new words
    std::vector<std::pair<Change*, const Change*>> repeats_;
    size_t line_feeds_ = 0;
    bool saw_tab_ = false, saw_separator_ = false;
};

// Undoes segmentation, into `output`. Returns the number of line feeds.
size_t restore(Text text, Text separator, Buffer<char>& output);

}  // namespace bpelab
