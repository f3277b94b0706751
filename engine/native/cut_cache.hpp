// Where the words that were seen are cut, for all threads at once.
#pragma once

#include "shared_cache.hpp"

namespace bpelab {

using CutBits = uint64_t;  // a bit for each byte of a word, which is set if the word is cut before it

// A cache as shared_cache.hpp describes it. A slot holds an entry's number, and some bits of its hash.
class CutCache {
public:
    static constexpr size_t kLongestWord = 8 * sizeof(CutBits);
    static constexpr CutBits kUnknown = 1;  // no word is cut before its first byte

    // The first of a series of caches is small, as many users bring only a few lines.
    static std::shared_ptr<CutCache> first(size_t most_words) {
        most_words = std::min(most_words, kMostWords);
        return std::make_shared<CutCache>(std::min(most_words, kFirstWords), most_words);
    }
    // The cache to take this one's place is empty: the frequent words are back within a few lines.
    std::shared_ptr<CutCache> successor() const { return std::make_shared<CutCache>(later_words_, later_words_); }

    CutCache(size_t words, size_t later_words)
        : entries_(words + 1),
          long_texts_(kLongBytesPerWord * entries_.size()),
          slots_(slots_for(entries_.size())),
          later_words_(later_words) {}

    bool is_full() const { return is_full_.load(std::memory_order_relaxed); }

    // Sets found[i] to the cuts of word_at(i), or to kUnknown, for up to kBatchRuns words in memory that may
    // be read up to `readable_end`. All their slots, and then their entries, are fetched before one is used.
    template <class WordAt>
    void find_all(size_t count, WordAt word_at, const char* readable_end, CutBits* __restrict found) const {
        Key keys[kBatchRuns];
        uint32_t guesses[kBatchRuns];  // a slot, and then the number in it
        const Entry* const entries = entries_.begin();
        for (size_t i = 0; i < count; ++i) {
            const Text word = word_at(i);
            keys[i] = Key::of(word, static_cast<size_t>(readable_end - word.data()));
            guesses[i] = u32(slots_.home(keys[i].hash()));
            slots_.prefetch(guesses[i]);
        }
        for (size_t i = 0; i < count; ++i) {
            guesses[i] = slots_[guesses[i]] & kNumberBits;
            __builtin_prefetch(&entries[guesses[i]]);
        }
        for (size_t i = 0; i < count; ++i) {
            const Entry& guess = entries[guesses[i]];
            found[i] = __builtin_expect(guess.key == keys[i], 1) ? guess.cuts : find(keys[i], word_at(i));
        }
    }

    // Keeps the cuts of a word of up to kLongestWord bytes, if there is room. Two threads may add the same word,
    // which only wastes an entry.
    void add(Text word, CutBits cuts) {
        const Key key = Key::of(word);
        const uint32_t number = new_entry(key, word, cuts);
        if (number == 0) return;
        size_t slot = slots_.home(key.hash());
        while (!slots_.take(slot, tag_of(key) | number)) slot = slots_.next(slot);
    }

private:
    static constexpr uint32_t kNumberBits = (1 << 22) - 1;
    static constexpr size_t kFirstWords = 2000, kMostWords = kNumberBits;
    static constexpr size_t kLongBytesPerWord = 20;
    static constexpr int kLengthShift = 32;  // a long word's key holds its length here, and its place below

    struct Entry {
        Key key;
        CutBits cuts;
    };

    // At most three in four are ever taken.
    static size_t slots_for(size_t entries) {
        size_t slots = 16;
        while (3 * slots < 4 * entries) slots *= 2;
        return slots;
    }
    static uint32_t tag_of(Key key) { return u32(key.hash() >> 32) & ~kNumberBits; }

    bool is_for(const Entry& entry, Key key, Text word) const {
        if (!entry.key.is_long()) return entry.key == key;
        const size_t length = (entry.key.high & ~Key::kLong) >> kLengthShift;
        return entry.key.low == key.low && Text(&long_texts_[u32(entry.key.high)], length) == word;
    }

    [[gnu::noinline]] CutBits find(Key key, Text word) const {
        const uint32_t tag = tag_of(key);
        for (size_t slot = slots_.home(key.hash()); const uint32_t held = slots_[slot]; slot = slots_.next(slot)) {
            const Entry& entry = entries_[held & kNumberBits];
            if ((held & ~kNumberBits) == tag && is_for(entry, key, word)) return entry.cuts;
        }
        return kUnknown;
    }

    // Writes an entry that no slot names yet. Returns its number, or 0 if there is no room.
    uint32_t new_entry(Key key, Text word, CutBits cuts) {
        if (is_full()) return 0;
        const size_t number = next_number_.fetch_add(1, std::memory_order_relaxed);
        const size_t place = key.is_long() ? next_long_byte_.fetch_add(word.size(), std::memory_order_relaxed) : 0;
        if (number >= entries_.size() || (key.is_long() && place + word.size() > long_texts_.size())) {
            is_full_.store(true, std::memory_order_relaxed);
            return 0;
        }
        if (key.is_long()) {
            word.copy(&long_texts_[place], word.size());
            key.high |= uint64_t{word.size()} << kLengthShift | place;  // so it equals no key that is looked for
        }
        entries_[number] = {key, cuts};
        return u32(number);
    }

    Buffer<Entry> entries_;  // the first is a blank, to which free slots lead
    Buffer<char> long_texts_;
    SharedSlots slots_;
    const size_t later_words_;
    std::atomic<bool> is_full_{false};
    // Every new word changes these, so they have a cache line of their own.
    alignas(64) std::atomic<size_t> next_number_{1};
    std::atomic<size_t> next_long_byte_{0};
};

}  // namespace bpelab
