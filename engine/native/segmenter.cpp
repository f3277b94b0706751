#include "segmenter.hpp"

#include "utf8_check.hpp"

namespace bpelab {

Segmenter::Segmenter(std::shared_ptr<const MergeTable> table, std::string separator, Layout layout,
                     Isolate isolate, Caches caches)
    : table_(std::move(table)),
      separator_(std::move(separator)),
      layout_(layout),
      isolate_(std::move(isolate)),
      encoder_(*table_),
      caches_(std::move(caches)),
      cache_(caches_->get()) {}

void Segmenter::cut_word(Text word, uint32_t base, double dropout, const Draw& draw) {
    const std::vector<WordPart> parts = isolate_ ? isolate_(word) : std::vector<WordPart>();
    if (parts.empty()) return encoder_.encode(word, base, dropout, draw, cuts_);
    uint32_t at = 0;
    for (const WordPart& part : parts) {
        if (part.bytes == 0 || part.bytes > word.size() - at)
            throw std::logic_error("the parts must add up to the word");
        if (at > 0) cuts_.push_back(base + at);
        if (!part.is_protected) encoder_.encode(word.substr(at, part.bytes), base + at, dropout, draw, cuts_);
        at += part.bytes;
    }
}

// Notes what the user is to be warned of.
void Segmenter::look_at(Text run) {
    saw_tab_ |= run.find('\t') != Text::npos;
    saw_separator_ |= !separator_.empty() && ends_with(run, separator_);
}

bool Segmenter::is_one_word(Text run) const {
    if (layout_ == Layout::one_line) return true;
    size_t words = 0;
    for_each_word(run, [&](Text) { ++words; });
    return words == 1;
}

void Segmenter::cut_run(Text run, double dropout, const Draw& draw) {
    cuts_.clear();
    look_at(run);
    if (layout_ == Layout::one_line) {
        if (run.size() > kMaxWordBytes) throw BadText("word too long");
        return cut_word(run, 0, dropout, draw);
    }
    for_each_word(run, [&](Text word) {
        cut_word(word, static_cast<uint32_t>(word.data() - run.data()), dropout, draw);
    });
}

// Spaces between two words of a line become one. At a line's ends they stay as they are.
bool Segmenter::collapses(Text before, Text gap) const {
    if (before.empty() || gap.find_first_not_of(' ') != Text::npos) return false;
    return layout_ == Layout::one_line || !ends_with_line_separator(before);
}

// Run i is text[edges[2i], edges[2i + 1]). Most runs come out as they went in, and are passed over with no branch.
void Segmenter::find_changes(Text text, const uint32_t* edges, size_t runs, bool uses_cache) {
    const auto run_at = [&](size_t i) { return Text(text.data() + edges[2 * i], edges[2 * i + 1] - edges[2 * i]); };
    CutBits known[kBatchRuns];
    if (uses_cache) cache_->find_all(runs, run_at, text.data() + text.size(), known);
    else std::fill_n(known, runs, kUnknown);
    uint32_t changed[kBatchRuns];
    size_t count = 0;
    uint32_t gap_start = last_run_end_;
    for (size_t i = 0; i < runs; ++i) {
        changed[count] = u32(i);
        count += (known[i] != 0) | (edges[2 * i] - gap_start > 1);
        gap_start = edges[2 * i + 1];
    }
    for (size_t n = 0; n < count; ++n) {
        const size_t i = changed[n];
        changes_[change_count_++] = {known[i], i == 0 ? last_run_end_ : edges[2 * i - 1], edges[2 * i], edges[2 * i + 1]};
        unknown_count_ += known[i] == kUnknown;
    }
    last_run_end_ = gap_start;
}

// Cuts the new runs that are plain words, side by side. A word that is among them twice is cut once.
void Segmenter::cut_new_words(Text text) {
    encoder_.clear();
    new_words_.clear();
    repeats_.clear();
    for (size_t i = 0; i < change_count_; ++i) {
        Change& change = changes_[i];
        const Text run = change.run_in(text);
        if (change.cuts != kUnknown || run.size() > CutCache::kLongestWord) continue;
        uint8_t& recent = recent_words_[Key::of(run, text.size() - change.start).hash() % recent_words_.size()];
        if (recent < new_words_.size() && new_words_[recent]->run_in(text) == run) {
            repeats_.emplace_back(&change, new_words_[recent]);
            continue;
        }
        if (!is_one_word(run)) continue;
        look_at(run);
        recent = static_cast<uint8_t>(new_words_.size());
        new_words_.push_back(&change);
        encoder_.add(run);
    }
    encoder_.merge_all();
    for (size_t number = 0; number < new_words_.size(); ++number) {
        cuts_.clear();
        encoder_.append_cuts(number, 0, cuts_);
        new_words_[number]->cuts = remember(new_words_[number]->run_in(text));
    }
    for (const auto& [repeat, first] : repeats_) repeat->cuts = first->cuts;
}

// Puts the latest cuts into the cache as this run's, and returns them.
CutBits Segmenter::remember(Text run) {
    CutBits bits = 0;
    for (const uint32_t cut : cuts_) bits |= CutBits{1} << cut;
    cache_->add(run, bits);
    return bits;
}

void Segmenter::make_changes(Text text, Rewriter& output, double dropout, const Draw& draw) {
    if (dropout == 0 && !isolate_ && unknown_count_ > 1) cut_new_words(text);
    for (size_t i = 0; i < change_count_; ++i) {
        const auto [cuts, gap_start, start, end] = changes_[i];
        const Text gap = text.substr(gap_start, start - gap_start);
        if (gap.size() > 1 && collapses(text.substr(0, gap_start), gap)) output.leave_out(gap_start + 1, start);
        if (cuts != kUnknown) {
            for (CutBits bits = cuts; bits; bits &= bits - 1)
                output.cut_at(start + static_cast<size_t>(__builtin_ctzll(bits)));
            continue;
        }
        const Text run = text.substr(start, end - start);
        cut_run(run, dropout, draw);
        for (const uint32_t cut : cuts_) output.cut_at(start + cut);
        if (dropout == 0 && run.size() <= CutCache::kLongestWord) remember(run);
    }
    change_count_ = unknown_count_ = 0;
    if (cache_->is_full()) cache_ = caches_->get();
}

Text Segmenter::segment(Text text, double dropout, const Draw& draw) {
    Delimiters set = layout_ == Layout::columns ? kColumns : kLines;
    size_t start = 0, end = text.size();
    if (layout_ == Layout::one_line) {
        set = kSpaces;
        start = std::min(end, text.find_first_not_of("\r\n "));
        end = std::max(start, text.find_last_not_of("\r\n ") + 1);
    }
    const Text words = text.substr(start, end - start);
    Rewriter output(text, separator_, output_);
    output.pass_over(start);
    last_run_end_ = 0;
    change_count_ = unknown_count_ = 0;
    line_feeds_ = scan_runs(words, set, [&](const uint32_t* edges, size_t runs) {
        find_changes(words, edges, runs, dropout == 0);
        const bool has_room = change_count_ + kBatchRuns <= changes_.size();
        if (!has_room || unknown_count_ >= kEnoughNewWords) make_changes(words, output, dropout, draw);
    });
    make_changes(words, output, dropout, draw);
    return output.finish();
}

size_t restore(Text text, Text separator, Buffer<char>& output) {
    if (separator.empty()) throw std::logic_error("the separator is empty");
    check_utf8(text);
    size_t copied = 0;
    for (size_t at = text.find(separator); at != Text::npos; at = text.find(separator, at)) {
        const size_t after = at + separator.size();
        const char next = after < text.size() ? text[after] : '\n';
        if (next != ' ' && next != '\n' && next != '\r') {
            ++at;
            continue;
        }
        output.append(text.data() + copied, at - copied);
        at = copied = after + (next == ' ');
    }
    output.append(text.data() + copied, text.size() - copied);
    return count_line_feeds(text);
}

std::vector<UnitTally> Segmenter::tally(WordList list) {
    std::vector<UnitTally> units;
    TextTable<uint32_t> index[2];  // of inner units, and of final ones
    list.for_each([&](Text word, Count count) {
        cuts_.clear();
        cut_word(word, 0, 0, nullptr);
        cuts_.push_back(u32(word.size()));
        uint32_t from = 0;
        for (const uint32_t to : cuts_) {
            const Text text = word.substr(from, to - from);
            const bool final = to == word.size();
            const uint32_t at = index[final].get(text, u32(units.size()));
            if (at == units.size()) units.push_back({std::string(text), final, 0, 0});
            add_checked(units[at].count, count);
            if (cuts_.size() == 1) units[at].as_whole_word += count;
            from = to;
        }
    });
    return units;
}

}  // namespace bpelab
