#include "recounter.hpp"

namespace bpelab {
namespace {

constexpr uint32_t kNever = Schedule::kNever;

// Adds up amounts by step and token. At most half of the slots are taken.
class ChangeTable {
public:
    // The amount waits a little, while its slot is fetched.
    void add(uint32_t step, uint32_t token, Count amount) {
        const uint64_t key = ~(uint64_t{step} << 32 | token);
        __builtin_prefetch(&entries_[home(key)]);
        enter(std::exchange(waiting_[added_++ % waiting_.size()], {key, amount}));
    }

    // Those that aren't 0, by step and then by token.
    std::vector<Change> sorted(const std::vector<uint32_t>& ids) {
        for (Entry& entry : waiting_) enter(std::exchange(entry, {}));
        std::vector<Entry> taken;
        std::copy_if(entries_.begin(), entries_.end(), std::back_inserter(taken), [](Entry e) { return e.amount != 0; });
        std::sort(taken.begin(), taken.end(), [](Entry a, Entry b) { return a.key > b.key; });
        std::vector<Change> changes;
        changes.reserve(taken.size());
        for (const Entry& entry : taken) changes.push_back({u32(~entry.key >> 32), ids[u32(~entry.key)], entry.amount});
        return changes;
    }

private:
    struct Entry {
        uint64_t key;  // 0 in a free slot
        Count amount;
    };

    void enter(Entry added) {
        if (!added.key) return;
        Entry& entry = slot(added.key);
        add_checked(entry.amount, added.amount);
        if (entry.key) return;
        entry.key = added.key;
        if (2 * ++size_ > entries_.size()) grow();
    }
    size_t home(uint64_t key) const { return mix(key, 0) & (entries_.size() - 1); }
    Entry& slot(uint64_t key) const {
        size_t at = home(key);
        while (entries_[at].key != key && entries_[at].key != 0) at = (at + 1) & (entries_.size() - 1);
        return entries_[at];
    }
    void grow() {
        const Buffer<Entry> old = std::exchange(entries_, Buffer<Entry>(4 * entries_.size()));
        for (const Entry& entry : old)
            if (entry.key) slot(entry.key) = entry;
    }

    Buffer<Entry> entries_{256};
    std::array<Entry, 16> waiting_{};
    size_t size_ = 0, added_ = 0;
};

// A word of a list with its escapes undone, as by `unescaped` in bpelab/kernels/text_rules.py.
// It also refuses invalid UTF-8.
Text unescaped(Text word, std::string& storage) {
    constexpr uint32_t kLineFeed = 0xFDD0, kSpace = 0xFDD1, kEscape = 0xFDD2;
    storage.clear();
    bool is_literal = false;
    for (size_t at = 0; at < word.size();) {
        const size_t start = at;
        const uint32_t code = next_char(word, at);
        const bool is_mark = !is_literal && code >= kLineFeed && code <= kEscape;
        is_literal = is_mark && code == kEscape;
        if (!is_mark) storage.append(word, start, at - start);
        else if (!is_literal) storage.push_back(code == kSpace ? ' ' : '\n');
    }
    return storage;
}

}  // namespace

// Follows one word at a time through the steps, for one thread.
//
// A row of symbols is what its text merges to exactly if each two neighbours are what their own text
// merges to. So when a symbol loses a token, only a window around it is merged again, which widens
// until the symbols at its two ends come out as they were. A long word therefore costs its length.
class WordFollower : WordMerger {
public:
    WordFollower(const IdModel& model, Schedule by_token) : WordMerger(model), schedule_(std::move(by_token)) {}

    void follow(Text word, Count count, ChangeTable& changes) {
        if (word.empty()) return;
        spell(word);
        uint32_t step = 0;
        if (const uint32_t whole = model_.whole_word_first_ ? look_up(0, letter_count()).token : kNone; whole != kNone) {
            step = schedule_.removed_at[whole];
            changes.add(0, whole, count);
            if (step == kNever) return;
            changes.add(step, whole, -count);
        }
        find_starting_tokens(false, true);
        if (starting_.empty()) return;
        places_.resize(starting_.size());
        due_.clear();
        const Window all{0, u32(starting_.size())};
        merge(all, step);
        keep(all, step);
        for (const uint32_t token : tokens_in(all)) changes.add(step, token, count);
        while (!due_.empty()) {
            std::pop_heap(due_.begin(), due_.end(), std::greater<>());
            const uint32_t due = u32(due_.back() >> 32), start = u32(due_.back());
            due_.pop_back();
            if (places_[start].due == due) repair(start, due, count, changes);
        }
    }

    // What a token's own letters come to at step 0, if it is not made itself.
    const std::vector<uint32_t>& parts(uint32_t token, Text text) {
        const Text prefix = model_.prefix_, suffix = model_.suffix_;
        const bool has_prefix = text.size() > prefix.size() && text.substr(0, prefix.size()) == prefix;
        if (has_prefix) text.remove_prefix(prefix.size());
        const bool has_suffix = text.size() > suffix.size() && ends_with(text, suffix);
        if (has_suffix) text.remove_suffix(suffix.size());
        output_.clear();
        if (!has_several_characters(text)) return output_;
        spell(text);
        find_starting_tokens(has_prefix, has_suffix);
        merge({0, u32(starting_.size())}, 0, token);
        split(0);
        output_.clear();
        for (uint32_t start = 0; start < chain_.size(); start = chain_.end_of(start)) output_.push_back(chain_.token(start));
        return output_;
    }

private:
    struct Window {
        uint32_t start, end;
    };
    // What two tokens join to, and the step from which they no longer do.
    struct KnownPair {
        uint32_t left = kNone, right = kNone;
        Join join;
        uint32_t removed_at = 0;
    };
    static constexpr size_t kRecentPairs = 1 << 15;  // so few stay in the processor's cache
    // A *symbol* is what merging left, and a *piece* is what splitting left of that. Each is described
    // at the place of its first letter.
    struct Place {
        uint32_t symbol_end, previous_symbol;
        uint32_t due;  // the step at which the symbol changes; kNever also where none starts
        uint32_t piece_end, piece_token;
    };

    void find_starting_tokens(bool first_has_prefix, bool last_has_suffix) {
        output_.clear();
        if (model_.has_ranks_)
            for (uint32_t place = 0; place < letter_count(); ++place) output_.push_back(letter_token(place));
        else add_letters(first_has_prefix, last_has_suffix);
        starting_.swap(output_);
    }

    // Merges a window's letters in the chain, with the tokens that are left at this step but `unmade`.
    void merge(Window window, uint32_t step, uint32_t unmade = kNone) {
        chain_.clear();
        for (uint32_t place = window.start; place < window.end; ++place) chain_.push_back(starting_[place]);
        const auto find = [&](uint32_t start, uint32_t middle, uint32_t end) {
            const uint32_t left = chain_.token(start), right = chain_.token(middle);
            KnownPair& pair = recent_[mix(left, right) % kRecentPairs];
            // With ranks, letters that have no token may still spell one.
            if (pair.left != left || pair.right != right || left == kNone || right == kNone) {
                const Join join = model_.has_ranks_ ? look_up(window.start + start, window.start + end)
                                                    : model_.merges_.find(left, right);
                pair = {left, right, join, join.rank == kNone ? 0 : schedule_.removed_at[join.token]};
            }
            return pair.removed_at > step && pair.join.token != unmade ? pair.join : Join{};
        };
        Dropout none;
        chain_.merge(find, none);
    }

    void split(uint32_t step) {
        chain_.split_again([&](uint32_t token) { return schedule_.split_at[token] <= step; });
    }

    // Makes the chain the word's symbols in this window.
    void keep(Window window, uint32_t step) {
        Place* const places = &places_[window.start];
        const auto note = [&](uint32_t place, uint32_t token, const std::vector<uint32_t>& steps) {
            if (token != kNone && steps[token] > step) places[place].due = std::min(places[place].due, steps[token]);
        };
        for (uint32_t place = 0; place < chain_.size(); ++place) places[place].due = kNever;
        chain_.for_each_join([&](uint32_t start, uint32_t left, uint32_t right) {
            note(start, left, schedule_.removed_at);
            note(start, right, schedule_.removed_at);
        });
        for (uint32_t start = 0; start < chain_.size(); start = chain_.end_of(start)) {
            const uint32_t end = window.start + chain_.end_of(start);
            note(start, chain_.token(start), schedule_.removed_at);
            places[start].symbol_end = end;
            if (end < places_.size()) places_[end].previous_symbol = window.start + start;
        }
        split(step);
        for (uint32_t start = 0; start < chain_.size(); start = chain_.end_of(start)) {
            note(start, chain_.token(start), schedule_.split_at);
            places[start].piece_end = window.start + chain_.end_of(start);
            places[start].piece_token = chain_.token(start);
        }
        for (uint32_t start = window.start; start < window.end; start = places_[start].symbol_end) set_due(start);
    }

    // Gathers at a symbol's start the first step that was noted at any of its places.
    void set_due(uint32_t start) {
        Place& first = places_[start];
        for (uint32_t place = start + 1; place < first.symbol_end; ++place)
            first.due = std::min(first.due, std::exchange(places_[place].due, kNever));
        if (first.due == kNever) return;
        due_.push_back(uint64_t{first.due} << 32 | start);
        std::push_heap(due_.begin(), due_.end(), std::greater<>());
    }

    std::vector<uint32_t>& tokens_in(Window window) {
        output_.clear();
        for (uint32_t start = window.start; start < window.end; start = places_[start].piece_end) {
            const uint32_t token = places_[start].piece_token;
            if (!model_.has_ranks_) output_.push_back(token);
            else add_symbol(text_between(start, places_[start].piece_end), token == model_.unknown_token_ ? kNone : token);
        }
        add_waiting_unknown();
        return output_;
    }

    // Merges the least window around the symbol at `start` whose ends stay as they are, and returns it.
    // Symbols further left are never due, since those of one step are repaired from left to right.
    Window merge_around(uint32_t start, uint32_t step) {
        const uint32_t size = u32(places_.size());
        Window window{start, places_[start].symbol_end};
        bool is_start_settled = false, is_end_settled = false;
        uint32_t last = start;
        for (uint32_t reach = 1; !is_start_settled || !is_end_settled; reach *= 2) {
            for (uint32_t taken = 0; !is_start_settled && taken < reach && window.start > 0; ++taken)
                window.start = places_[window.start].previous_symbol;
            for (uint32_t taken = 0; !is_end_settled && window.end < size && (taken < reach || places_[last].due <= step); ++taken)
                last = std::exchange(window.end, places_[window.end].symbol_end);
            merge(window, step);
            is_start_settled = window.start == 0 || window.start + chain_.end_of(0) == places_[window.start].symbol_end;
            is_end_settled = window.end == size || chain_.is_last_symbol(last - window.start);
        }
        return window;
    }

    void repair(uint32_t start, uint32_t step, Count count, ChangeTable& changes) {
        const Window window = merge_around(start, step);
        before_.swap(tokens_in(window));
        keep(window, step);
        const std::vector<uint32_t>& after = tokens_in(window);
        const auto [old_first, new_first] = std::mismatch(before_.cbegin(), before_.cend(), after.cbegin(), after.cend());
        const auto [old_end, new_end] = std::mismatch(before_.crbegin(), std::make_reverse_iterator(old_first),
                                                      after.crbegin(), std::make_reverse_iterator(new_first));
        std::for_each(old_first, old_end.base(), [&](uint32_t token) { changes.add(step, token, -count); });
        std::for_each(new_first, new_end.base(), [&](uint32_t token) { changes.add(step, token, count); });
    }

    Schedule schedule_;               // by token
    std::vector<uint32_t> starting_;  // the word's tokens before any merge
    std::vector<Place> places_;       // one for each of those
    std::vector<uint64_t> due_;       // a heap of steps, each with the start of a symbol; some are outdated
    std::vector<uint32_t> before_;
    std::vector<KnownPair> recent_{kRecentPairs};
};

Recounter::Recounter(const IdRules& rules) : model_(rules), tokens_(rules.tokens), ids_(rules.ids) {}

Schedule Recounter::by_token(const Schedule& by_id) const {
    Schedule schedule;
    for (const uint32_t id : ids_) {
        if (id >= by_id.removed_at.size() || id >= by_id.split_at.size()) throw std::invalid_argument("the schedule lacks an id");
        schedule.removed_at.push_back(by_id.removed_at[id]);
        schedule.split_at.push_back(by_id.split_at[id]);
    }
    return schedule;
}

std::vector<Change> Recounter::recount(WordList words, const Schedule& schedule) const {
    WordFollower follower(model_, by_token(schedule));
    ChangeTable changes;
    std::string storage;
    words.for_each([&](Text word, Count count) { follower.follow(unescaped(word, storage), count, changes); });
    return changes.sorted(ids_);
}

IdLists Recounter::parts(const std::vector<uint32_t>& ids, const Schedule& schedule) const {
    WordFollower follower(model_, by_token(schedule));
    std::vector<uint32_t> token_of_id(schedule.removed_at.size(), kNone);
    for (uint32_t token = 0; token < ids_.size(); ++token) token_of_id[ids_[token]] = token;
    IdLists lists;
    for (const uint32_t id : ids) {
        if (const uint32_t token = id < token_of_id.size() ? token_of_id[id] : kNone; token != kNone)
            for (const uint32_t part : follower.parts(token, tokens_[token]))
                lists.ids.push_back(part == kNone ? int64_t{-1} : ids_[part]);
        lists.ends.push_back(static_cast<int64_t>(lists.ids.size()));
    }
    return lists;
}

}  // namespace bpelab
