#include "encoder.hpp"

namespace bpelab {

constexpr uint32_t kShortestPart = ShortWord<16>::kMostLetters;
// MAX_DROPOUT_CHARACTERS in bpelab/kernels/rules.py, which says why there is a limit.
constexpr size_t kMaxDropoutCharacters = 10000;

static uint32_t first_code(Text symbol) {
    size_t at = 0;
    return next_char(symbol, at);
}

MergeTable::MergeTable(const std::vector<std::pair<Text, Text>>& merges, std::string end, bool separate)
    : end_(std::move(end)),
      separate_(separate),
      merge_count_(merges.size()),
      by_text_(merges.size() + merges.size() / 2),
      seams_(merges.size()) {
    std::vector<MergeIndex::Merge> numbered;
    numbered.reserve(merges.size());
    std::string result;
    for (const auto& [left, right] : merges) {
        const uint32_t left_id = intern(left), right_id = intern(right);
        result.assign(left).append(right);
        numbered.push_back({left_id, right_id, intern(result)});
        seams_.add(mix(last_code(left), first_code(right)));
    }
    merges_ = MergeIndex(std::move(numbered));
}

uint32_t MergeTable::intern(Text symbol) {
    if (symbol.empty()) throw BadText("empty symbol");
    const uint32_t fresh = u32(by_text_.size()), id = by_text_.get(symbol, fresh);
    if (id != fresh) return id;
    if (symbol == end_) end_symbol_ = id;
    size_t at = 0;
    const uint32_t code = next_char(symbol, at);
    const bool final = !end_.empty() && symbol.substr(at) == end_;
    if (final || at == symbol.size()) {
        const size_t slot = 2 * size_t{code} + final;
        if (slot >= by_code_.size()) by_code_.resize(slot + 1, kNone);
        by_code_[slot] = id;
    }
    return id;
}

void MergeTable::add_resplit(Text symbol, bool final, std::vector<uint32_t> before) {
    const uint32_t* id = by_text_.find(symbol);
    if (!id) return;
    is_resplit_.resize(2 * by_text_.size());
    resplits_.resize(2 * by_text_.size());
    is_resplit_[2 * size_t{*id} + final] = true;
    resplits_[2 * size_t{*id} + final] = std::move(before);
}

// Adds a word that is not empty to the words, and its letters to the letters.
Encoder::Word Encoder::spell(Text text) {
    const uint32_t first = words_.empty() ? 0 : words_.back().end;
    if (letters_.size() <= first + text.size()) letters_.resize(first + text.size() + 1);
    uint32_t end = first;
    for (size_t at = 0; at < text.size(); ++end) {
        const uint32_t offset = u32(at), code = next_char(text, at);
        letters_[end] = {table_.character(code, false), end + 1, code, offset};
    }
    Letter& last = letters_[end - 1];
    if (table_.separate_) letters_[end] = {table_.end_symbol_, end + 1, kNone, u32(text.size())};
    else if (!table_.end_.empty()) last.id = table_.character(last.code, true);
    return words_.emplace_back(Word{first, end, end + table_.separate_});
}

void Encoder::clear() {
    words_.clear();
    shortest_.clear();
    short_.clear();
    longer_.clear();
}

void Encoder::add(Text text) {
    const Word word = spell(text);
    if (word.characters_end - word.first < 2) return;
    if (word.end - word.first <= kShortestPart) add_part(word.first, word.end);
    else add_in_parts(word);
}

// Text whose ends no merge crosses is merged as it would be alone. So a long word is cut between characters that
// no merge joins, into parts of up to kShortestPart letters, or as short as they can be.
void Encoder::add_in_parts(Word word) {
    if (free_seams_.size() < word.end - word.first) free_seams_.resize(word.end - word.first);
    size_t seams = 0;
    for (uint32_t at = word.first + 1; at < word.characters_end; ++at) {
        free_seams_[seams] = at;
        seams += !table_.may_join(letters_[at - 1].code, letters_[at].code);
    }
    free_seams_[seams++] = word.end;
    uint32_t first = word.first;
    for (size_t seam = 0; seam < seams; ++seam) {
        const bool can_grow = seam + 1 < seams && free_seams_[seam + 1] - first <= kShortestPart;
        if (can_grow) continue;
        add_part(first, free_seams_[seam]);
        first = free_seams_[seam];
    }
}

void Encoder::add_part(uint32_t first, uint32_t end) {
    const uint32_t size = end - first;
    if (size > ShortWord<64>::kMostLetters || table_.merge_count_ >= ShortWord<64>::kRankLimit) merge_by_heap(first, end);
    else if (size > ShortWord<32>::kMostLetters) add_to(longer_, first, end);
    else if (size > kShortestPart) add_to(short_, first, end);
    else add_to(shortest_, first, end);
}

template <uint32_t kPlaces>
void Encoder::add_to(ShortWords<kPlaces>& waiting, uint32_t first, uint32_t end) {
    if (waiting.is_full()) finish(waiting);
    waiting.add(first, end - first, [&](uint32_t at) { return letters_[at].id; });
}

template <uint32_t kPlaces>
void Encoder::finish(ShortWords<kPlaces>& waiting) {
    waiting.finish(table_.merges_, [&](uint32_t id, uint32_t start, uint32_t end) {
        letters_[start].id = id;
        letters_[start].end = end;
    });
}

void Encoder::merge_all() {
    finish(shortest_);
    finish(short_);
    finish(longer_);
}

void Encoder::link(uint32_t first, uint32_t end) {
    nodes_.resize(end - first);
    for (uint32_t at = 0; at < nodes_.size(); ++at) {
        const uint32_t id = letters_[first + at].id;
        const uint32_t next_id = first + at + 1 < end ? letters_[first + at + 1].id : kNone;
        nodes_[at] = {id, at - 1, at + 1, table_.merges_.find(id, next_id)};  // the first's `previous` is kNone
    }
}

void Encoder::join(uint32_t at) {
    Node& node = nodes_[at];
    Node& gone = nodes_[node.next];
    gone.merge.rank = kNone;
    node.id = node.merge.result;
    node.next = gone.next;
    const bool is_last = node.next == nodes_.size();
    if (!is_last) nodes_[node.next].previous = at;
    node.merge = table_.merges_.find(node.id, is_last ? kNone : nodes_[node.next].id);
    if (node.previous != kNone) nodes_[node.previous].merge = table_.merges_.find(nodes_[node.previous].id, node.id);
}

void Encoder::keep_linked(uint32_t first) {
    for (uint32_t at = 0; at < nodes_.size(); at = nodes_[at].next) {
        letters_[first + at].id = nodes_[at].id;
        letters_[first + at].end = first + nodes_[at].next;
    }
}

void Encoder::merge_by_heap(uint32_t first, uint32_t end) {
    const auto offer = [&](uint32_t at) {
        if (at == kNone || nodes_[at].merge.rank == kNone) return;
        heap_.push_back(uint64_t{nodes_[at].merge.rank} << 32 | at);
        std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
    };
    link(first, end);
    for (uint32_t at = 0; at < nodes_.size(); ++at) offer(at);
    while (!heap_.empty()) {
        const uint32_t rank = u32(heap_.front() >> 32);
        round_.clear();
        while (!heap_.empty() && heap_.front() >> 32 == rank) {
            round_.push_back(u32(heap_.front()));
            std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
            heap_.pop_back();
        }
        for (const uint32_t at : round_) {
            if (nodes_[at].merge.rank != rank) continue;
            join(at);
            offer(at);
            offer(nodes_[at].previous);
        }
    }
    keep_linked(first);
}

// Each round draws once for every adjacent pair, merge or not: that is the reference's stream.
void Encoder::merge_with_dropout(Word word, double dropout, const Draw& draw) {
    const uint32_t characters = word.characters_end - word.first;
    if (characters < 2) return;
    if (characters > kMaxDropoutCharacters) throw BadText("word too long for dropout");
    link(word.first, word.end);
    do {
        uint32_t lowest = kNone;
        round_.clear();
        for (uint32_t at = 0; nodes_[at].next < nodes_.size(); at = nodes_[at].next) {
            const uint32_t rank = draw() > dropout ? nodes_[at].merge.rank : kNone;
            if (rank == kNone || rank > lowest) continue;
            if (std::exchange(lowest, rank) != rank) round_.clear();
            if (round_.empty() || round_.back() != nodes_[at].previous) round_.push_back(at);
        }
        for (const uint32_t at : round_) join(at);
    } while (!round_.empty());
    keep_linked(word.first);
}

void Encoder::append_cuts(size_t number, uint32_t base, Cuts& cuts) const {
    const Word word = words_[number];
    if (word.characters_end - word.first < 2) return;
    for (uint32_t at = word.first; at < word.characters_end; at = letters_[at].end) {  // so not a bare marker
        const Letter& symbol = letters_[at];
        if (at > word.first) cuts.push_back(base + symbol.offset);
        const size_t slot = 2 * size_t{symbol.id} + (symbol.end >= word.characters_end);
        if (slot >= table_.is_resplit_.size() || !table_.is_resplit_[slot]) continue;
        for (const uint32_t before : table_.resplits_[slot]) {
            if (before >= word.characters_end - at) throw std::out_of_range("a cut lies beyond its word");
            cuts.push_back(base + letters_[at + before].offset);
        }
    }
}

void Encoder::encode(Text text, uint32_t base, double dropout, const Draw& draw, Cuts& cuts) {
    if (text.empty()) return;
    clear();
    if (dropout > 0) {
        merge_with_dropout(spell(text), dropout, draw);
    } else {
        add(text);
        merge_all();
    }
    append_cuts(0, base, cuts);
}

}  // namespace bpelab
