#include "segmenter.hpp"

namespace bpelab {

// Checks that the text is UTF-8, and counts its line feeds.
static size_t check_text(Text text) {
    size_t line_feeds = 0;
    for (size_t at = 0; at < text.size();) {
        const size_t end = std::min(at + 64, text.size());
        unsigned char high = 0, feeds = 0;
        for (size_t i = at; i < end; ++i) {
            high |= static_cast<unsigned char>(text[i]);
            feeds = static_cast<unsigned char>(feeds + (text[i] == '\n'));
        }
        line_feeds += feeds;
        if (high < 0x80) at = end;
        while (at < end) next_char(text, at);
    }
    return line_feeds;
}

Segmenter::Segmenter(std::shared_ptr<const MergeTable> table, std::string separator, Layout layout,
                     Isolate isolate, size_t cache_words)
    : table_(std::move(table)),
      separator_(std::move(separator)),
      layout_(layout),
      isolate_(std::move(isolate)),
      cache_words_(cache_words),
      encoder_(*table_) {}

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

void Segmenter::cut_run(Text run, double dropout, const Draw& draw) {
    cuts_.clear();
    saw_tab_ |= run.find('\t') != Text::npos;
    saw_separator_ |= !separator_.empty() && ends_with(run, separator_);
    if (layout_ == Layout::one_line) {
        if (run.size() > kMaxWordBytes) throw BadText("word too long");
        return cut_word(run, 0, dropout, draw);
    }
    for_each_word(run, [&](Text word) {
        cut_word(word, static_cast<uint32_t>(word.data() - run.data()), dropout, draw);
    });
}

// A full cache starts afresh: the frequent words are back within a few lines.
void Segmenter::remember(Text run) {
    if (run.size() > 8 * sizeof(CutBits)) return;
    if (cache_.size() >= cache_words_ || cache_.long_text_bytes() > 20 * cache_words_) cache_ = {};
    CutBits bits = 0;
    for (const uint32_t cut : cuts_) bits |= CutBits{1} << cut;
    cache_.get(run, bits);
}

// Spaces between two words of a line become one. At a line's ends they stay as they are.
bool Segmenter::collapses(Text before, Text gap) const {
    if (before.empty() || gap.find_first_not_of(' ') != Text::npos) return false;
    return layout_ == Layout::one_line || !ends_with_line_separator(before);
}

// Most words come out as they went in, so input is copied only up to each change.
Text Segmenter::segment(Text text, double dropout, const Draw& draw) {
    const std::string joint = separator_ + ' ';
    const char *copied = text.data(), *gap = text.data(), *const end = text.data() + text.size();
    const auto copy_to = [&](const char* to) {
        output_.append(copied, static_cast<size_t>(to - copied));
        copied = to;
    };
    const auto cut_at = [&](const char* at) {
        copy_to(at);
        output_.append(joint.data(), joint.size());
    };
    output_.resize(0);
    Delimiters set = layout_ == Layout::columns ? kColumns : kLines;
    if (layout_ == Layout::one_line) {
        set = kSpaces;
        text.remove_prefix(std::min(text.size(), text.find_first_not_of("\r\n ")));
        text.remove_suffix(text.size() - (text.find_last_not_of("\r\n ") + 1));
        gap = text.data();
    }
    line_feeds_ = cache_.look_up_runs(text, set, [&](Text run, const CutBits* known) {
        const size_t gap_size = static_cast<size_t>(run.data() - gap);
        if (gap_size > 1 && collapses({text.data(), static_cast<size_t>(gap - text.data())}, {gap, gap_size})) {
            copy_to(gap + 1);
            copied = run.data();
        }
        gap = run.data() + run.size();
        if (known && dropout == 0) {
            for (CutBits bits = *known; bits; bits &= bits - 1) cut_at(run.data() + __builtin_ctzll(bits));
            return;
        }
        cut_run(run, dropout, draw);
        for (const uint32_t cut : cuts_) cut_at(run.data() + cut);
        if (dropout == 0) remember(run);
    });
    copy_to(end);
    return {output_.begin(), output_.size()};
}

size_t restore(Text text, Text separator, Buffer<char>& output) {
    if (separator.empty()) throw std::logic_error("the separator is empty");
    const size_t line_feeds = check_text(text);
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
    return line_feeds;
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
