// The two open-addressing hash tables: by text, and by pair of symbols.
#pragma once

#include "buffer.hpp"
#include "scan.hpp"

namespace bpelab {

inline uint64_t mix(uint64_t a, uint64_t b) {
    const auto product = static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD1B54A32D192ED03);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t load64(const void* bytes) {
    uint64_t value;
    std::memcpy(&value, bytes, 8);
    return value;
}

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Key lays its bytes out little-endian");

// A text in 16 bytes. Up to 15 bytes stand inline, with the length in the last byte. A longer
// text leaves its hash in `low` and kLong in `high`, to which a table adds where it keeps it.
struct Key {
    static constexpr size_t kInline = 15;
    static constexpr uint64_t kLong = uint64_t{0xFF} << 56;
    uint64_t low, high;

    // `readable` bytes may be read from the text's start, which can be more than its size.
    static Key of(Text text, size_t readable) {
        if (text.size() > kInline) return of_long(text);
        static constexpr unsigned char ones[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                   255, 255, 255, 255, 255, 255, 255, 255};
        const char* bytes = text.data();
        char padded[16];
        if (readable < 16) {
            std::memset(padded, 0, 16);
            text.copy(padded, 16);
            bytes = padded;
        }
        const unsigned char* mask = ones + 16 - text.size();
        return {load64(bytes) & load64(mask),
                (load64(bytes + 8) & load64(mask + 8)) | uint64_t{text.size()} << 56};
    }
    static Key of(Text text) { return of(text, text.size()); }

    bool operator==(Key other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }
    bool is_long() const { return high >= kLong; }
    uint64_t hash() const { return mix(low, std::min(high, kLong)); }

private:
    static Key of_long(Text text) {
        uint64_t hash = text.size();
        const char* last = text.data() + text.size() - 16;
        for (const char* at = text.data(); at < last; at += 16)
            hash = mix(load64(at) ^ hash, load64(at + 8));
        return {mix(load64(last) ^ hash, load64(last + 8)), kLong};
    }
};

// A set of hashes that is small enough to stay in the processor's cache. It may hold some that weren't
// added. In front of a table that lacks most of what it is asked for, it turns nearly all of that away.
class HashFilter {
public:
    explicit HashFilter(size_t most_hashes) {
        size_t bytes = 16;
        while (bytes < most_hashes + most_hashes / 4 + 1) bytes *= 2;
        bytes_.resize(bytes);
    }

    void add(uint64_t hash) { byte_of(hash) |= bits_of(hash); }
    bool may_hold(uint64_t hash) const { return (byte_of(hash) & bits_of(hash)) == bits_of(hash); }

private:
    static uint8_t bits_of(uint64_t hash) { return static_cast<uint8_t>(1 << (hash >> 61) | 1 << (hash >> 58 & 7)); }
    uint8_t& byte_of(uint64_t hash) const { return bytes_[hash & (bytes_.size() - 1)]; }

    Buffer<uint8_t> bytes_;
};

// Maps non-empty texts to values. Entries lie in order of arrival, which in real text packs the
// frequent words together, in cache. A slot holds an entry's number; entry 0 is a blank that
// marks a free slot. At most half the slots are taken.
template <class Value>
class TextTable {
public:
    struct Entry {
        Key key;
        Value value;
    };

    TextTable() = default;
    // A table with room for this many texts, which is smaller and sooner filled than one that grows to it.
    explicit TextTable(size_t texts) {
        size_t slots = slots_.size();
        while (slots < 2 * texts) slots *= 2;
        slots_.resize(slots);
    }

    size_t size() const { return entries_.size() - 1; }
    const Entry* begin() const { return entries_.begin() + 1; }
    const Entry* end() const { return entries_.end(); }

    Value* find(Text text) const { return text.empty() ? nullptr : find(Key::of(text), text); }
    // The same, but quicker, for a non-empty text in memory that may be read up to `readable_end`.
    Value* find(Text text, const char* readable_end) const {
        return find(Key::of(text, static_cast<size_t>(readable_end - text.data())), text);
    }

    // The same, for a text whose key is at hand.
    Value* find(Key key, Text text) const {
        const uint32_t number = slot(key, text);
        return number ? &entries_[number].value : nullptr;
    }

    // The text's value, which is `initial` if the text is new.
    Value& get(Text text, Value initial) {
        Key key = Key::of(text);
        uint32_t& number = slot(key, text);
        if (number) return entries_[number].value;
        if (entries_.size() == kNone) throw std::overflow_error("too many distinct words");
        if (key.is_long()) {
            const uint64_t length = text.size();
            long_texts_.append(reinterpret_cast<const char*>(&length), 8);
            key.high |= long_texts_.size();  // never 0, so a stored long key equals no other
            long_texts_.append(text.data(), text.size());
        }
        entries_.push_back({key, initial});
        number = u32(size());
        if (2 * size() > slots_.size()) grow();
        return entries_[size()].value;
    }

    Text text_of(const Entry& entry) const {
        if (!entry.key.is_long()) return {reinterpret_cast<const char*>(&entry.key), entry.key.high >> 56};
        const char* stored = &long_texts_[entry.key.high & ~Key::kLong];
        return {stored, load64(stored - 8)};
    }

    void prefetch(Key key) const { __builtin_prefetch(&slots_[home(key)]); }

    // Calls visit(run, value or null) for each run of the text, in order, and returns the number
    // of line feeds.
    template <class Visit>
    size_t look_up_runs(Text text, Delimiters set, Visit visit) {
        return scan_runs(text, set, [&](const uint32_t* edges, size_t runs) {
            const auto run = [&](size_t i) {
                return Text(text.data() + edges[2 * i], edges[2 * i + 1] - edges[2 * i]);
            };
            look_up_batch(runs, run, text.data() + text.size(), visit);
        });
    }

    // The same for run(0), run(1) and so on, up to kBatchRuns of them, in memory that may be read up to
    // `readable_end`. The batch's slots, and then its entries, are fetched before the first is used.
    template <class Run, class Visit>
    void look_up_batch(size_t runs, Run run, const char* readable_end, Visit& visit) {
        Key keys[kBatchRuns];
        size_t guesses[kBatchRuns];
        for (size_t i = 0; i < runs; ++i) {
            keys[i] = Key::of(run(i), static_cast<size_t>(readable_end - run(i).data()));
            guesses[i] = home(keys[i]);
            __builtin_prefetch(&slots_[guesses[i]]);
        }
        for (size_t i = 0; i < runs; ++i) {
            guesses[i] = slots_[guesses[i]];
            __builtin_prefetch(&entries_[guesses[i]]);
        }
        for (size_t i = 0; i < runs; ++i) {  // a visit may change the table, so guesses are checked
            const bool is_right = guesses[i] < entries_.size() && entries_[guesses[i]].key == keys[i];
            visit(run(i), is_right ? &entries_[guesses[i]].value : find(keys[i], run(i)));
        }
    }

private:
    size_t home(Key key) const { return key.hash() & (slots_.size() - 1); }

    // The text's slot, or the free one where it belongs.
    uint32_t& slot(Key key, Text text) const {
        for (size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
            const Entry& entry = entries_[slots_[at]];
            if (slots_[at] == 0 || entry.key == key) return slots_[at];
            if (entry.key.low == key.low && entry.key.is_long() && text_of(entry) == text) return slots_[at];
        }
    }
    void grow() {
        slots_ = Buffer<uint32_t>(slots_.size() * (slots_.size() < (1 << 20) ? 4 : 2));
        for (uint32_t number = 1; number < entries_.size(); ++number) {
            if (number + 16 < entries_.size()) prefetch(entries_[number + 16].key);
            size_t at = home(entries_[number].key);
            while (slots_[at]) at = (at + 1) & (slots_.size() - 1);
            slots_[at] = number;
        }
    }

    Buffer<uint32_t> slots_{1024};
    Buffer<Entry> entries_{1};
    Buffer<char> long_texts_;  // each as an 8-byte length and its bytes
};

// Maps a pair of symbol ids to a number, or to kNone. A stored number is one too high, so that
// zeroed memory is an empty table.
class PairTable {
public:
    // At most one slot in `sparseness` is taken: a miss, the common case in encoding, needs room.
    explicit PairTable(size_t sparseness) : sparseness_(sparseness) {}

    uint32_t find(uint32_t left, uint32_t right) const { return slot(left, right).stored - 1; }

    void prefetch(uint32_t left, uint32_t right) const { __builtin_prefetch(&entries_[home(left, right)]); }

    // The pair must be new.
    void insert(uint32_t left, uint32_t right, uint32_t number) {
        if (sparseness_ * ++size_ > entries_.size()) {
            const Buffer<Entry> old = std::exchange(entries_, Buffer<Entry>(2 * entries_.size()));
            for (const Entry& entry : old)
                if (entry.stored) slot(entry.left, entry.right) = entry;
        }
        slot(left, right) = {left, right, number + 1};
    }

private:
    struct Entry {
        uint32_t left, right, stored;
    };

    size_t home(uint32_t left, uint32_t right) const {
        return ((uint64_t{left} << 32 | right) * 0x9E3779B97F4A7C15 >> 32) * entries_.size() >> 32;
    }
    Entry& slot(uint32_t left, uint32_t right) const {
        for (size_t at = home(left, right);; at = (at + 1) & (entries_.size() - 1)) {
            Entry& entry = entries_[at];
            if (!entry.stored || (entry.left == left && entry.right == right)) return entry;
        }
    }

    size_t sparseness_, size_ = 0;
    Buffer<Entry> entries_{256};
};

}  // namespace bpelab
