// The ids of the words that were seen, for all threads at once.
#pragma once

#include <vector>

#include "shared_cache.hpp"

namespace bpelab {

// Some ids that lie side by side.
struct IdSpan {
    const uint32_t* ids;
    size_t size;
};

// A cache as shared_cache.hpp describes it. A slot holds an entry's number; entry 0 is a blank, to which free
// slots lead. Two threads may add the same word, which only wastes an entry. At most half the slots are taken.
class IdCache {
public:
    static constexpr size_t kLongestWord = 256;  // bytes; a longer one is never added

    // It fills half a cache line. Ids that don't fit are *spilled*, and `ids[0]` says to where.
    // Those of a word with a long key always are, with the word's text after them.
    struct Entry {
        static constexpr size_t kInline = 3;
        Key key;
        uint32_t count;
        uint32_t ids[kInline];

        bool is_inline() const { return count <= kInline && !key.is_long(); }
    };

    // A word and a part of a word have different keys, since a model may look up only the word whole.
    static Key key_of(Text text, bool is_part, const char* readable_end) {
        Key key = Key::of(text, static_cast<size_t>(readable_end - text.data()));
        if (key.is_long()) key.high |= text.size() << 1 | uint64_t{is_part};
        else key.high |= uint64_t{is_part} << 60;
        return key;
    }

    explicit IdCache(size_t capacity = kLeastCapacity)
        : slots_(2 * capacity), entries_(capacity), spilled_(kSpilledPerEntry * capacity) {}

    // A look-up has three steps, so that a batch can wait for memory once at each.
    size_t fetch_slot(Key key) const {
        const size_t slot = slots_.home(key.hash());
        slots_.prefetch(slot);
        return slot;
    }
    const Entry* fetch_entry(size_t slot) const {
        const Entry* const entry = &entries_[slots_[slot]];
        __builtin_prefetch(entry);
        return entry;
    }
    // Returns null if the word is not there.
    const Entry* find(Key key, Text word) const {
        for (size_t slot = slots_.home(key.hash()); const uint32_t number = slots_[slot]; slot = slots_.next(slot)) {
            const Entry& entry = entries_[number];
            if (entry.key == key && (!key.is_long() || long_text_of(entry) == word)) return &entry;
        }
        return nullptr;
    }
    IdSpan ids_of(const Entry& entry) const {
        return {entry.is_inline() ? entry.ids : &spilled_[entry.ids[0]], entry.count};
    }

    // Does nothing if there is no room.
    void add(Key key, Text word, IdSpan ids) {
        if (word.size() > kLongestWord) return;
        Entry entry{key, u32(ids.size), {}};
        if (entry.is_inline()) std::copy_n(ids.ids, ids.size, entry.ids);
        else if (!spill(ids, key.is_long() ? word : Text(), entry)) return;
        const size_t number = entry_count_.fetch_add(1, std::memory_order_relaxed);
        if (number >= entries_.size()) return;
        entries_[number] = entry;
        for (size_t slot = slots_.home(key.hash()); !slots_.take(slot, u32(number));) slot = slots_.next(slot);
    }

    bool is_full() const {
        return entry_count_.load(std::memory_order_relaxed) >= entries_.size() ||
               spilled_count_.load(std::memory_order_relaxed) > spilled_.size();
    }

    // The cache to take this one's place: a larger one with the same words, or in the end an empty one.
    std::shared_ptr<IdCache> successor() const {
        if (entries_.size() >= kMostCapacity) return std::make_shared<IdCache>(kMostCapacity);
        auto larger = std::make_shared<IdCache>(std::min(entries_.size() * kGrowth, kMostCapacity));
        std::vector<uint8_t> is_whole(entries_.size());  // other threads may still be writing some
        for (size_t slot = 0; slot < slots_.size(); ++slot) is_whole[slots_[slot]] = true;
        for (size_t number = 1; number < entries_.size(); ++number) {
            if (number + kFetchedAhead < entries_.size() && is_whole[number + kFetchedAhead])
                larger->fetch_slot(entries_[number + kFetchedAhead].key);
            const Entry& entry = entries_[number];
            if (is_whole[number]) larger->add(entry.key, entry.key.is_long() ? long_text_of(entry) : Text(), ids_of(entry));
        }
        return larger;
    }

private:
    static constexpr size_t kLeastCapacity = 1 << 7, kMostCapacity = 1 << 20, kGrowth = 4;
    static constexpr size_t kSpilledPerEntry = 8, kFetchedAhead = 16;

    Text long_text_of(const Entry& entry) const {
        return {reinterpret_cast<const char*>(&spilled_[entry.ids[0] + entry.count]), (entry.key.high & ~Key::kLong) >> 1};
    }
    bool spill(IdSpan ids, Text text, Entry& entry) {
        const size_t size = ids.size + (text.size() + sizeof(uint32_t) - 1) / sizeof(uint32_t);
        const size_t start = spilled_count_.fetch_add(size, std::memory_order_relaxed);
        if (start + size > spilled_.size()) return false;
        uint32_t* const end = std::copy_n(ids.ids, ids.size, &spilled_[start]);
        std::copy(text.begin(), text.end(), reinterpret_cast<char*>(end));
        entry.ids[0] = u32(start);
        return true;
    }

    SharedSlots slots_;
    Buffer<Entry> entries_;
    Buffer<uint32_t> spilled_;
    // These two go on past the room that there is. They change often, so they have a cache line of their own.
    alignas(64) std::atomic<size_t> entry_count_{1};
    std::atomic<size_t> spilled_count_{0};
};

}  // namespace bpelab
