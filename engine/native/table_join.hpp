// Making one word list of the tables in which several threads have counted.
#pragma once

#include <numeric>

#include "hash_tables.hpp"
#include "parallel.hpp"

namespace bpelab {

// The storage behind a WordList.
struct OwnedWordList {
    Buffer<char> words;
    Buffer<Count> counts;

    void add(Text word, Count count) {
        words.append(word.data(), word.size());
        words.push_back('\n');
        counts.push_back(count);
    }
};

// How often a word occurs, and where first. A `Place` is anything with `<`.
template <class Place>
struct WordTally {
    Count count;
    Place first;

    void add(WordTally other) {
        add_checked(count, other.count);
        first = std::min(first, other.first);
    }
};

// Joins tables on as many threads as there are tables, so that it takes no longer when more have counted.
// No table is changed, and no word is moved until it is written. Entries are dealt into bins twice,
// and each bin is a task: by hash, to add up those of one word; and by first place, to be sorted.
template <class Place>
class TableJoin {
public:
    using Table = TextTable<WordTally<Place>>;

    explicit TableJoin(std::vector<const Table*> tables) : tables_(std::move(tables)), totals_(tables_.size()) {
        for (const Table* table : tables_) entries_ += table->size();
        threads_ = std::min(tables_.size(), bin_count());
        run_in_parallel(tables_.size(), threads_, [&](size_t table) { copy_counts(table); });
        if (tables_.size() == 1) return;
        const size_t bins = bin_count();
        const Bins by_hash = deal(bins, [bins](const Entry& entry) { return (entry.key.hash() >> 32) * bins >> 32; });
        run_in_parallel(bins, threads_, [&](size_t bin) { add_up(gather(by_hash, bin)); });
    }

    // Returns the words in order of first occurrence. `speller` has size(word), and write(word, out),
    // which returns where it stopped.
    template <class Speller>
    OwnedWordList words(const Speller& speller) const {
        const std::vector<Refs> runs = sorted_runs();
        std::vector<size_t> bytes_before(runs.size() + 1), words_before(runs.size() + 1);
        run_in_parallel(runs.size(), threads_, [&](size_t run) {
            size_t bytes = 0;
            for (const Ref ref : runs[run]) bytes += speller.size(text_of(ref)) + 1;
            bytes_before[run + 1] = bytes;
            words_before[run + 1] = runs[run].size();
        });
        std::partial_sum(bytes_before.begin(), bytes_before.end(), bytes_before.begin());
        std::partial_sum(words_before.begin(), words_before.end(), words_before.begin());
        OwnedWordList list{Buffer<char>(bytes_before.back()), Buffer<Count>(words_before.back())};
        run_in_parallel(runs.size(), threads_, [&](size_t run) {
            char* out = list.words.begin() + bytes_before[run];
            Count* count = list.counts.begin() + words_before[run];
            for (const Ref ref : runs[run]) {
                out = speller.write(text_of(ref), out);
                *out++ = '\n';
                *count++ = total_of(ref);
            }
        });
        return list;
    }

private:
    using Entry = typename Table::Entry;
    struct Ref {
        uint32_t table, entry;
    };
    using Refs = std::vector<Ref>;
    // One table's entries, bin after bin.
    struct Hand {
        Buffer<uint32_t> entries;
        std::vector<uint32_t> starts;  // of each bin, and of one more
    };
    using Bins = std::vector<Hand>;  // by table

    static constexpr size_t kBinEntries = 8192;  // so few stay in the processor's cache
    static constexpr size_t kLookAhead = 16;
    static constexpr Count kGivenAway = -1;

    size_t bin_count() const { return entries_ / kBinEntries + 1; }
    const Entry& entry_of(Ref ref) const { return tables_[ref.table]->begin()[ref.entry]; }
    Text text_of(Ref ref) const { return tables_[ref.table]->text_of(entry_of(ref)); }
    Count& total_of(Ref ref) const { return totals_[ref.table][ref.entry]; }
    bool is_earlier(Ref a, Ref b) const { return entry_of(a).value.first < entry_of(b).value.first; }

    void copy_counts(size_t table) {
        totals_[table].resize(tables_[table]->size());
        Count* total = totals_[table].begin();
        for (const Entry& entry : *tables_[table]) *total++ = entry.value.count;
    }

    // Deals the entries that have kept their counts.
    template <class BinOf>
    Bins deal(size_t bins, BinOf bin_of) const {
        Bins hands(tables_.size());
        run_in_parallel(tables_.size(), threads_, [&](size_t table) {
            const auto for_each_kept = [&](auto visit) {
                for (Ref ref{u32(table), 0}; ref.entry < tables_[table]->size(); ++ref.entry)
                    if (total_of(ref) != kGivenAway) visit(ref.entry, bin_of(entry_of(ref)));
            };
            Hand& hand = hands[table];
            hand.starts.resize(bins + 1);
            for_each_kept([&](uint32_t, size_t bin) { ++hand.starts[bin + 1]; });
            std::partial_sum(hand.starts.begin(), hand.starts.end(), hand.starts.begin());
            hand.entries.resize(hand.starts.back());
            std::vector<uint32_t> next = hand.starts;
            for_each_kept([&](uint32_t entry, size_t bin) { hand.entries[next[bin]++] = entry; });
        });
        return hands;
    }

    static Refs gather(const Bins& hands, size_t bin) {
        Refs refs;
        for (uint32_t table = 0; table < hands.size(); ++table) {
            const Hand& hand = hands[table];
            for (size_t at = hand.starts[bin]; at < hand.starts[bin + 1]; ++at)
                refs.push_back({table, hand.entries[at]});
        }
        return refs;
    }

    // Of the entries of one word, the earliest gets all the counts.
    void add_up(const Refs& refs) const {
        size_t size = 4;
        while (size < 4 * refs.size()) size *= 2;
        Refs slots(size, {kNone, kNone});
        for (size_t i = 0; i < refs.size(); ++i) {
            if (i + kLookAhead < refs.size()) {
                __builtin_prefetch(&entry_of(refs[i + kLookAhead]));
                __builtin_prefetch(&total_of(refs[i + kLookAhead]));
            }
            Ref later = refs[i];
            Ref& earlier = slot_of(later, slots);
            if (earlier.table == kNone) {
                earlier = later;
                continue;
            }
            if (is_earlier(later, earlier)) std::swap(later, earlier);
            add_checked(total_of(earlier), std::exchange(total_of(later), kGivenAway));
        }
    }

    // The slot that has this entry's word, or the free one where it belongs.
    Ref& slot_of(Ref ref, Refs& slots) const {
        const Key key = entry_of(ref).key;
        for (size_t at = key.hash();; ++at) {
            Ref& slot = slots[at & (slots.size() - 1)];
            if (slot.table == kNone) return slot;
            if (entry_of(slot).key.low == key.low && text_of(slot) == text_of(ref)) return slot;
        }
    }

    // Places, ascending, between which about as many words occur first. They are judged from a sample.
    std::vector<Place> borders() const {
        constexpr size_t kSamplesPerBin = 16;
        std::vector<Place> sample, places;
        for (uint32_t table = 0; table < tables_.size(); ++table) {
            for (size_t entry = 0; entry < tables_[table]->size(); entry += kBinEntries / kSamplesPerBin) {
                const Ref ref{table, u32(entry)};
                if (total_of(ref) != kGivenAway) sample.push_back(entry_of(ref).value.first);
            }
        }
        std::sort(sample.begin(), sample.end());
        for (size_t at = kSamplesPerBin; at < sample.size(); at += kSamplesPerBin) places.push_back(sample[at]);
        return places;
    }

    // One entry for each word, in order of first occurrence, in runs.
    std::vector<Refs> sorted_runs() const {
        const std::vector<Place> places = borders();
        std::vector<Refs> runs(places.size() + 1);
        const Bins by_place = deal(runs.size(), [&](const Entry& entry) {
            const auto border = std::upper_bound(places.begin(), places.end(), entry.value.first);
            return static_cast<size_t>(border - places.begin());
        });
        const auto by_first = [this](Ref a, Ref b) { return is_earlier(a, b); };
        run_in_parallel(runs.size(), threads_, [&](size_t run) {
            Refs refs = gather(by_place, run);
            if (!std::is_sorted(refs.begin(), refs.end(), by_first))
                std::stable_sort(refs.begin(), refs.end(), by_first);
            runs[run] = std::move(refs);
        });
        return runs;
    }

    std::vector<const Table*> tables_;
    std::vector<Buffer<Count>> totals_;  // by table and entry: the word's count in all tables, or kGivenAway
    size_t entries_ = 0, threads_ = 1;
};

// The table in which one thread counts, and those that it has taken over from others.
template <class Place>
class WordTables {
public:
    using Table = typename TableJoin<Place>::Table;

    Table& own() { return own_; }

    // Leaves the other with no words.
    void absorb(WordTables& other) {
        for (Table& table : std::exchange(other.taken_, {})) taken_.push_back(std::move(table));
        taken_.push_back(std::exchange(other.own_, {}));
    }

    template <class Speller>
    OwnedWordList words(const Speller& speller) const {
        std::vector<const Table*> tables{&own_};
        for (const Table& table : taken_) tables.push_back(&table);
        return TableJoin<Place>(std::move(tables)).words(speller);
    }

private:
    Table own_;
    std::vector<Table> taken_;
};

}  // namespace bpelab
