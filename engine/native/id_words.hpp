// Turning a stream of words into ids, by way of the cache.
#pragma once

#include "id_cache.hpp"
#include "id_model.hpp"

namespace bpelab {

// Collects the ids of words, for one thread. Words wait, so that many are fetched from the cache at once.
// One that the cache lacks is cut at its seams into *parts*, which recur even if words don't.
class WordStream {
public:
    WordStream(const IdModel& model, CurrentCache<IdCache>& caches) : model_(model), caches_(caches), merger_(model) {}

    void begin() {
        ids_.resize(0);
        cache_ = caches_.get();
    }
    // Lets go of the cache, which may be replaced before the next `begin`.
    void end() { cache_.reset(); }

    // Says where the next words lie. All of that text may be read, and no word may be waiting.
    void read_from(Text text) { readable_end_ = text.data() + text.size(); }
    // The word must last until `flush` is called.
    [[gnu::always_inline]] void add(Text word) {
        if (words_.add(word, IdCache::key_of(word, false, readable_end_), *cache_)) flush();
    }
    // Outputs the words that wait.
    void flush();

    // These two output at once, so no word may be waiting.
    void add_ids(IdSpan ids) { ids_.append(ids.ids, ids.size); }
    void add_with_dropout(Text word, Dropout& dropout);

    const Buffer<uint32_t>& ids() const { return ids_; }
    bool saw_huge_word() const { return saw_huge_word_; }

private:
    static constexpr size_t kHugeWord = size_t{1} << 19;
    static constexpr size_t kLongestRejoined = 32;  // bytes of a word that is cached though it has parts
    static constexpr size_t kRecentWords = size_t{1} << 16;

    // Texts whose slots in the cache are being fetched.
    struct Batch {
        struct Item {
            Key key;
            Text text;
            size_t slot;
            const IdCache::Entry* guess;  // the entry in that slot
        };
        std::array<Item, kBatchRuns> items;
        size_t size = 0;

        // Returns whether the batch is then full.
        bool add(Text text, Key key, const IdCache& cache) {
            Item& item = items[size];
            item.key = key;
            item.text = text;
            item.slot = cache.fetch_slot(key);
            return ++size == items.size();
        }
    };

    template <class OnMissing>
    void output(Batch& batch, OnMissing on_missing);
    void output_new_word(Text word, Key key);
    void output_seamless_word(Text word, Key key);
    void output_parts(Text word, size_t first_seam);
    void output_merged(Text text, Key key);
    bool was_seen_lately(Key key);

    const IdModel& model_;
    CurrentCache<IdCache>& caches_;
    std::shared_ptr<IdCache> cache_;
    WordMerger merger_;
    const char* readable_end_ = nullptr;
    Batch words_, parts_;
    std::vector<uint16_t> recent_ = std::vector<uint16_t>(kRecentWords);  // some bits of words' hashes, by others
    Buffer<uint32_t> ids_;
    bool saw_huge_word_ = false;
};

}  // namespace bpelab
