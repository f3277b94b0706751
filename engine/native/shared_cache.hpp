// A cache of what is known about words, which all the threads of a job read and fill at once.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "hash_tables.hpp"

namespace bpelab {

// Maps non-empty texts to values, in a fixed amount of room and with no lock.
//
// Entries lie in order of arrival, which in real text packs the frequent words together. A slot holds
// an entry's number and some bits of its hash, or 0 while it is free. An entry is written in full
// before a slot names it, and neither ever changes, so a reader needs nothing but the slot's value.
template <class Value>
class SharedTable {
public:
    static constexpr size_t kMostWords = 3 << 20;  // an entry's number must fit into kNumberBits

    explicit SharedTable(size_t words)
        : entries_(std::min(words, kMostWords) + 1), long_texts_(kLongBytesPerWord * entries_.size()) {
        size_t slots = 16;
        while (3 * slots < 4 * entries_.size()) slots *= 2;
        slots_.resize(slots);
    }

    bool is_full() const { return is_full_.load(std::memory_order_relaxed); }

    // Sets found[i] to the value of text_at(i), or to `absent`, for up to kBatchRuns texts in memory that may
    // be read up to `readable_end`. All their slots, and then their entries, are fetched before one is used.
    template <class TextAt>
    void find_all(size_t count, TextAt text_at, const char* readable_end, Value absent, Value* found) const {
        Key keys[kBatchRuns];
        uint32_t guesses[kBatchRuns];
        const uint32_t* const slots = slots_.begin();
        const Entry* const entries = entries_.begin();
        const size_t last_slot = slots_.size() - 1;
        for (size_t i = 0; i < count; ++i) {
            const Text text = text_at(i);
            keys[i] = Key::of(text, static_cast<size_t>(readable_end - text.data()));
            guesses[i] = u32(keys[i].hash() & last_slot);
            __builtin_prefetch(&slots[guesses[i]]);
        }
        for (size_t i = 0; i < count; ++i) {
            guesses[i] = read(slots[guesses[i]]) & kNumberBits;
            __builtin_prefetch(&entries[guesses[i]]);
        }
        for (size_t i = 0; i < count; ++i) {
            const Entry& guess = entries[guesses[i]];
            found[i] = __builtin_expect(guess.key == keys[i], 1) ? guess.value : find(keys[i], text_at(i), absent);
        }
    }

    // Keeps the text's value, if there is room. Of two threads that bring one text, the first is heard.
    void add(Text text, Value value) {
        const Key key = Key::of(text);
        const uint32_t number = new_entry(key, text, value);
        if (number == 0) return;
        const uint64_t hash = key.hash();
        for (size_t at = hash;; ++at) {
            uint32_t* const slot = &slots_[at & (slots_.size() - 1)];
            uint32_t seen = read(*slot);
            if (seen == 0 && __atomic_compare_exchange_n(slot, &seen, tag_of(hash) | number, false, __ATOMIC_RELEASE,
                                                         __ATOMIC_ACQUIRE))
                return;
            if (names(seen, hash, key, text)) return;
        }
    }

private:
    static constexpr uint32_t kNumberBits = (1 << 22) - 1;
    static constexpr size_t kLongBytesPerWord = 20;
    static constexpr int kLengthShift = 32;  // a long text's key holds its length here, and its place below

    struct Entry {
        Key key;
        Value value;
    };

    static uint32_t read(const uint32_t& slot) { return __atomic_load_n(&slot, __ATOMIC_ACQUIRE); }
    static uint32_t tag_of(uint64_t hash) { return u32(hash >> 32) & ~kNumberBits; }

    // Whether a slot that is taken stands for this text.
    bool names(uint32_t slot, uint64_t hash, Key key, Text text) const {
        if ((slot & ~kNumberBits) != tag_of(hash)) return false;
        const Key stored = entries_[slot & kNumberBits].key;
        if (!stored.is_long()) return stored == key;
        const size_t length = (stored.high & ~Key::kLong) >> kLengthShift;
        return stored.low == key.low && Text(&long_texts_[u32(stored.high)], length) == text;
    }

    [[gnu::noinline]] Value find(Key key, Text text, Value absent) const {
        const uint64_t hash = key.hash();
        for (size_t at = hash;; ++at) {
            const uint32_t slot = read(slots_[at & (slots_.size() - 1)]);
            if (slot == 0) return absent;
            if (names(slot, hash, key, text)) return entries_[slot & kNumberBits].value;
        }
    }

    // Writes an entry that no slot names yet. Returns its number, or 0 if it isn't kept.
    uint32_t new_entry(Key key, Text text, Value value) {
        if (is_full() || text.size() > kMaxWordBytes) return 0;
        const size_t number = next_number_.fetch_add(1, std::memory_order_relaxed);
        const size_t place = key.is_long() ? next_long_byte_.fetch_add(text.size(), std::memory_order_relaxed) : 0;
        if (number >= entries_.size() || (key.is_long() && place + text.size() > long_texts_.size())) {
            is_full_.store(true, std::memory_order_relaxed);
            return 0;
        }
        if (key.is_long()) {
            text.copy(&long_texts_[place], text.size());
            key.high |= uint64_t{text.size()} << kLengthShift | place;  // so it equals no key that is looked for
        }
        entries_[number] = {key, value};
        return u32(number);
    }

    Buffer<Entry> entries_;  // the first is a blank, to which free slots lead
    Buffer<char> long_texts_;
    Buffer<uint32_t> slots_;  // at most three in four are ever taken
    std::atomic<bool> is_full_{false};
    // Apart from the rest, which every look-up reads, as every new word writes these.
    alignas(64) std::atomic<size_t> next_number_{1};
    std::atomic<size_t> next_long_byte_{0};
};

// One thread's hold on a cache. A copy of it, for another thread, shares the cache.
//
// The cache starts with a small table, as many users bring only a few lines. A table that is full gives way
// to an empty one of the whole size: the frequent words are back within a few lines.
template <class Value>
class SharedCache {
public:
    explicit SharedCache(size_t words)
        : words_(words),
          table_(std::make_shared<Table>(std::min(words, kFirstWords))),
          newest_(std::make_shared<Newest>()) {
        newest_->table = table_;
    }
    SharedCache(const SharedCache& other) : words_(other.words_), newest_(other.newest_) {
        const std::lock_guard<std::mutex> held(newest_->lock);
        table_ = newest_->table;
    }

    // The table to use now. It is valid until the next call.
    SharedTable<Value>& table() {
        if (!table_->is_full()) return *table_;
        const std::lock_guard<std::mutex> held(newest_->lock);
        if (newest_->table == table_) newest_->table = std::make_shared<Table>(words_);
        table_ = newest_->table;
        return *table_;
    }

private:
    using Table = SharedTable<Value>;
    static constexpr size_t kFirstWords = 2000;

    struct Newest {
        std::mutex lock;
        std::shared_ptr<Table> table;
    };

    size_t words_;
    std::shared_ptr<Table> table_;
    std::shared_ptr<Newest> newest_;
};

}  // namespace bpelab
