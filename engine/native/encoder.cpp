#include "encoder.hpp"

namespace bpelab {

// Up to here a scan for the lowest rank beats a heap; beyond, the heap keeps time at n log n.
constexpr size_t kScanLimit = 40;
// MAX_DROPOUT_CHARACTERS in bpelab/kernels/rules.py, which says why there is a limit.
constexpr size_t kMaxDropoutCharacters = 10000;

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

void MergeTable::add_merge(Text left, Text right) {
    const uint32_t left_id = intern(left), right_id = intern(right);
    if (ranks_.find(left_id, right_id) != kNone) return;  // a repeat: the first listing counts
    ranks_.insert(left_id, right_id, u32(results_.size()));
    results_.push_back(intern(std::string(left).append(right)));
}

void MergeTable::add_resplit(Text symbol, bool final, std::vector<uint32_t> before) {
    const uint32_t* id = by_text_.find(symbol);
    if (!id) return;
    resplits_.resize(2 * by_text_.size());
    resplits_[2 * size_t{*id} + final] = std::move(before);
}

void Encoder::spell(Text word) {
    symbols_.resize(word.size() + 1);
    offsets_.resize(word.size());
    const bool attached = !table_.end_.empty() && !table_.separate_;
    uint32_t size = 0;
    for (size_t at = 0; at < word.size(); ++size) {
        offsets_[size] = u32(at);
        const uint32_t code = next_char(word, at);
        symbols_[size] = {table_.character(code, attached && at == word.size()), kNone, size};
    }
    offsets_.resize(size);
    if (table_.separate_) symbols_[size] = {table_.end_symbol_, kNone, size};
    symbols_.resize(size + table_.separate_);
    for (size_t i = 0; i + 1 < symbols_.size(); ++i) symbols_[i].rank = rank_of(symbols_[i].id, symbols_[i + 1].id);
}

void Encoder::join(size_t at) {
    Symbol& symbol = symbols_[at];
    symbol.id = table_.results_[symbol.rank];
    symbols_.erase(symbols_.begin() + static_cast<ptrdiff_t>(at) + 1);
    symbol.rank = at + 1 < symbols_.size() ? rank_of(symbol.id, symbols_[at + 1].id) : kNone;
    if (at > 0) symbols_[at - 1].rank = rank_of(symbols_[at - 1].id, symbol.id);
}

void Encoder::merge_by_scanning() {
    for (;;) {
        uint64_t best = UINT64_MAX;  // rank and place in one number, so the scan has no branch
        for (size_t at = 0; at < symbols_.size(); ++at) best = std::min(best, uint64_t{symbols_[at].rank} << 32 | at);
        const uint32_t lowest = u32(best >> 32);
        if (lowest == kNone) return;
        join(u32(best));
        for (size_t at = u32(best) + 1; at < symbols_.size(); ++at)
            if (symbols_[at].rank == lowest) join(at);
    }
}

// All occurrences of a pair are joined before any pair that they create is looked at: in a
// table that is out of order, a new pair can outrank the one being merged.
void Encoder::merge_by_heap() {
    const uint32_t size = u32(symbols_.size());
    const auto push = [&](uint32_t at) {
        if (symbols_[at].rank == kNone) return;
        heap_.push_back(uint64_t{symbols_[at].rank} << 32 | at);
        std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
    };
    links_.resize(size);
    for (uint32_t at = 0; at < size; ++at) {
        links_[at] = {at - 1, at + 1};
        push(at);
    }
    while (!heap_.empty()) {
        const uint32_t rank = u32(heap_.front() >> 32);
        round_.clear();
        while (!heap_.empty() && heap_.front() >> 32 == rank) {
            round_.push_back(u32(heap_.front()));
            std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
            heap_.pop_back();
        }
        for (const uint32_t at : round_) {
            Symbol& symbol = symbols_[at];
            if (symbol.rank != rank) continue;
            const uint32_t previous = links_[at].previous, gone = links_[at].next, next = links_[gone].next;
            symbols_[gone].rank = kNone;
            symbol.id = table_.results_[rank];
            links_[at].next = next;
            symbol.rank = next < size ? rank_of(symbol.id, symbols_[next].id) : kNone;
            if (next < size) links_[next].previous = at;
            push(at);
            if (previous == kNone) continue;
            symbols_[previous].rank = rank_of(symbols_[previous].id, symbol.id);
            push(previous);
        }
    }
    size_t kept = 0;
    for (uint32_t at = 0; at < size; at = links_[at].next) symbols_[kept++] = symbols_[at];
    symbols_.resize(kept);
}

// Each round draws once for every adjacent pair, merge or not: that is the reference's stream.
void Encoder::merge_with_dropout(double dropout, const Draw& draw) {
    while (symbols_.size() > 1) {
        uint32_t lowest = kNone;
        for (uint32_t at = 0; at + 1 < symbols_.size(); ++at) {
            const uint32_t rank = draw() > dropout ? symbols_[at].rank : kNone;
            if (rank == kNone || rank > lowest) continue;
            if (std::exchange(lowest, rank) != rank) round_.clear();
            if (round_.empty() || round_.back() + 1 < at) round_.push_back(at);
        }
        if (lowest == kNone) return;
        for (size_t i = 0; i < round_.size(); ++i) join(round_[i] - i);
    }
}

void Encoder::encode(Text word, uint32_t base, double dropout, const Draw& draw, Cuts& cuts) {
    spell(word);
    const uint32_t characters = u32(offsets_.size());
    if (characters < 2) return;
    if (dropout > 0) {
        if (characters > kMaxDropoutCharacters) throw BadText("word too long for dropout");
        merge_with_dropout(dropout, draw);
    } else if (characters <= kScanLimit) {
        merge_by_scanning();
    } else {
        merge_by_heap();
    }
    if (symbols_.back().start == characters) symbols_.pop_back();  // a bare word-end marker
    for (const Symbol& symbol : symbols_) {
        if (symbol.start > 0) cuts.push_back(base + offsets_[symbol.start]);
        const size_t slot = 2 * size_t{symbol.id} + (&symbol == &symbols_.back());
        if (slot >= table_.resplits_.size()) continue;
        for (const uint32_t before : table_.resplits_[slot])
            cuts.push_back(base + offsets_.at(symbol.start + before));
    }
}

}  // namespace bpelab
