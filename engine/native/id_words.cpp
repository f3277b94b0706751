#include "id_words.hpp"

namespace bpelab {
namespace {

IdSpan span_of(const std::vector<uint32_t>& ids) { return {ids.data(), ids.size()}; }

}  // namespace

// Outputs the ids of a batch's texts, and empties it. on_missing(text, key) outputs those that aren't cached.
template <class OnMissing>
void WordStream::output(Batch& batch, OnMissing on_missing) {
    constexpr size_t kInline = IdCache::Entry::kInline;
    const IdCache& cache = *cache_;
    Batch::Item* const end = batch.items.data() + std::exchange(batch.size, 0);
    for (Batch::Item* item = batch.items.data(); item != end; ++item) item->guess = cache.fetch_entry(item->slot);
    for (const Batch::Item* item = batch.items.data(); item != end; ++item) {
        const size_t size = ids_.size();
        ids_.resize(size + kInline * static_cast<size_t>(end - item));
        uint32_t* out = ids_.begin() + size;
        for (; item != end && item->guess->key == item->key && item->guess->is_inline(); ++item) {
            std::memcpy(out, item->guess->ids, kInline * sizeof *out);  // copying all spares a branch
            out += item->guess->count;
        }
        ids_.resize(static_cast<size_t>(out - ids_.begin()));
        if (item == end) return;
        if (const IdCache::Entry* found = cache.find(item->key, item->text)) add_ids(cache.ids_of(*found));
        else on_missing(item->text, item->key);
    }
}

void WordStream::flush() {
    output(words_, [this](Text word, Key key) { output_new_word(word, key); });
    if (cache_->is_full()) cache_ = caches_.get();
}

void WordStream::add_with_dropout(Text word, Dropout& dropout) {
    if (word.size() > kHugeWord) saw_huge_word_ = true;
    add_ids(span_of(merger_.merge(word, dropout)));
}

// A word that has parts is quickly put together again, so it is cached only when it has recurred.
void WordStream::output_new_word(Text word, Key key) {
    const size_t seam = model_.next_seam(word, 0);
    if (seam == word.size()) return output_seamless_word(word, key);
    const size_t start = ids_.size();
    output_parts(word, seam);
    if (word.size() <= kLongestRejoined && was_seen_lately(key))
        cache_->add(key, word, {ids_.begin() + start, ids_.size() - start});
}

// No token has a seam, so only such a word can be one.
void WordStream::output_seamless_word(Text word, Key key) {
    const std::optional<uint32_t> id = merger_.whole_id(word);
    if (!id) return output_merged(word, key);
    ids_.push_back(*id);
    cache_->add(key, word, {&*id, 1});
}

void WordStream::output_parts(Text word, size_t first_seam) {
    const auto on_missing = [this](Text part, Key key) { output_merged(part, key); };
    for (size_t start = 0, end = first_seam;; start = end, end = model_.next_seam(word, start)) {
        const Text part = word.substr(start, end - start);
        const bool is_full = parts_.add(part, IdCache::key_of(part, true, readable_end_), *cache_);
        if (is_full || end == word.size()) output(parts_, on_missing);
        if (end == word.size()) return;
    }
}

void WordStream::output_merged(Text text, Key key) {
    if (text.size() > kHugeWord) saw_huge_word_ = true;
    Dropout none;
    const IdSpan ids = span_of(merger_.merge(text, none));
    add_ids(ids);
    cache_->add(key, text, ids);
}

// It is wrong now and then, in either way.
bool WordStream::was_seen_lately(Key key) {
    const uint64_t hash = key.hash();
    const auto mark = static_cast<uint16_t>(hash >> 48);
    return std::exchange(recent_[hash % kRecentWords], mark) == mark;
}

}  // namespace bpelab
