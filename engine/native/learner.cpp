#include "learner.hpp"

namespace bpelab {

namespace {

constexpr size_t kLookAhead = 32;  // positions between a prefetch and its use
constexpr size_t kBatchPositions = 256;

// Calls visit(position) for each of a pair's positions at which it still stands, and lets it change the cells.
// About half are stale, so they are first sifted out without a branch, which would be mispredicted.
template <class Cell, class Visit>
void for_each_standing(const Cell* cells, const Position* listed, Pair pair, uint32_t left_length, Visit visit) {
    for (size_t i = 0; i < std::min<size_t>(kLookAhead, pair.size); ++i) __builtin_prefetch(&cells[listed[i]]);
    for (size_t start = 0; start < pair.size; start += kBatchPositions) {
        Position standing[kBatchPositions];
        size_t found = 0;
        for (size_t i = start, end = std::min<size_t>(start + kBatchPositions, pair.size); i < end; ++i) {
            if (i + kLookAhead < pair.size) __builtin_prefetch(&cells[listed[i + kLookAhead]]);
            const Position at = standing[found] = listed[i];
            found += (cells[at].symbol == pair.left) & (cells[at + left_length].symbol == pair.right);
        }
        for (size_t i = 0; i < found; ++i)
            if (cells[standing[i]].symbol == pair.left) visit(standing[i]);  // in `a a a`, a visit takes the next
    }
}

}  // namespace

Learner::Learner(std::string end, Count floor, bool undoable, LearnRules rules)
    : end_(std::move(end)), floor_(floor), undoable_(undoable), rules_(std::move(rules)) {
    new_symbol("", 1);
}

SymbolId Learner::new_symbol(std::string text, uint32_t length) {
    const SymbolId id = u32(texts_.size());
    if (!text.empty()) by_text_.get(text, id) = id;
    tie_keys_.push_back(tie_key(text));
    texts_.push_back(std::move(text));
    lengths_.push_back(length);
    cells_.make_room_for(id);
    before_.make_room_for(id);
    after_.make_room_for(id);
    return id;
}

SymbolId Learner::character(Text text, uint32_t code, bool final) {
    const size_t slot = 2 * size_t{code} + final;
    if (slot >= by_code_.size()) by_code_.resize(slot + 1, kNoSymbol);
    if (by_code_[slot] == kNoSymbol) by_code_[slot] = new_symbol(std::string(text) + (final ? end_ : ""), 1);
    return by_code_[slot];
}

void Learner::spell_characters(Text word) {
    for (size_t at = 0; at < word.size();) {
        const size_t from = at;
        const uint32_t code = next_char(word, at);
        const bool final = at == word.size() && !end_.empty();
        spelled_.push_back(character({word.data() + from, at - from}, code, final));
    }
}

// Each symbol between spaces takes one cell, as a character otherwise does.
void Learner::spell_symbols(Text word) {
    for (size_t at = 0; at < word.size(); ++at) {
        const Text text = word.substr(at, word.find(' ', at) - at);
        at += text.size();
        if (text.empty()) continue;
        const SymbolId* known = by_text_.find(text);
        spelled_.push_back(known ? *known : new_symbol(std::string(text), 1));
    }
}

uint32_t Learner::weight_of(Count count) {
    const auto [known, is_new] = weight_index_.try_emplace(count, u32(weights_.size()));
    if (is_new) weights_.push_back(count);
    cells_.make_room_for(known->second);
    return known->second;
}

// Counts the pairs of the word that was just spelled.
void Learner::count_pairs(Count count) {
    for (size_t at = 1; at < spelled_.size(); ++at) {
        const SymbolId left = spelled_[at - 1], right = spelled_[at];
        PairId id = pairs_.find(left, right);
        if (id == kNone) id = pairs_.add({0, left, right, 0, 0});
        pairs_[id].count += count;
        ++pairs_[id].size;
    }
}

void Learner::add(WordList list) {
    if (started_) throw std::logic_error("words must be added before the first merge");
    list.for_each([&](Text word, Count count) {
        if (cells_.size() + word.size() + 1 >= kNone / 3) throw std::overflow_error("too many distinct words");
        spelled_.clear();
        if (rules_.is_segmented) {
            spell_symbols(word);
        } else {
            spell_characters(word);
        }
        add_checked(tokens_, count, spelled_.size());
        word_starts_.push_back(u32(cells_.size()));
        cells_.append(spelled_, weight_of(count));
        count_pairs(count);
    });
    alphabet_size_ = texts_.size();
}

// Fills the character pairs' position lists, from the back so that each ends up ascending.
void Learner::start() {
    if (std::exchange(started_, true)) return;
    alphabet_size_ = texts_.size();
    uint32_t total = 0;
    for (Pair& pair : pairs_) pair.first = total += pair.size;
    positions_.resize(total);
    cells_.visit([&](const auto* cells) {
        for (size_t at = cells_.size() - 1; at-- > 0;) {
            const PairId pair = pairs_.find(cells[at].symbol, cells[at + 1].symbol);
            if (pair != kNone) positions_[--pairs_[pair].first] = u32(at);
        }
    });
}

// Joining "</w" and ">" inside a word would make a symbol that a codes file shows as word-final.
bool Learner::reads_back_wrong(SymbolId left, SymbolId right) const {
    const Text end = end_, tail = texts_[right];
    return tail.size() < end.size() && ends_with(end, tail) &&
           ends_with(texts_[left], end.substr(0, end.size() - tail.size()));
}

bool Learner::is_allowed(PairId pair) {
    if (!rules_.is_segmented && !rules_.allows) return true;
    if (pair >= verdicts_.size()) verdicts_.resize(pairs_.size(), Verdict::unasked);
    if (verdicts_[pair] == Verdict::refused) return false;
    const std::string joined = texts_[pairs_[pair].left] + texts_[pairs_[pair].right];
    const SymbolId* existing = rules_.is_segmented ? by_text_.find(joined) : nullptr;
    if (existing && *existing != kNone) return false;
    if (verdicts_[pair] == Verdict::unasked)
        verdicts_[pair] = !rules_.allows || rules_.allows(joined) ? Verdict::allowed : Verdict::refused;
    return verdicts_[pair] == Verdict::allowed;
}

PairId Learner::find_pair(Text left_text, Text right_text) const {
    const SymbolId *left = by_text_.find(left_text), *right = by_text_.find(right_text);
    if (!left || !right || *left == kNone || *right == kNone) return kNone;
    return pairs_.find(*left, *right);
}

PairId Learner::find_allowed_pair(Text left, Text right) {
    const PairId pair = find_pair(left, right);
    return pair != kNone && is_allowed(pair) ? pair : kNone;
}

CountedPair Learner::describe(PairId pair) const {
    return {texts_[pairs_[pair].left], texts_[pairs_[pair].right], pairs_[pair].count};
}

// ---- Choosing the next pair ----

// Of two symbols whose keys differ, the one with the lower key wins a tie. Where texts decide,
// the key has their first bytes, which spares most comparisons of strings.
uint64_t Learner::tie_key(const std::string& text) const {
    if (rules_.ties == LearnRules::Ties::lowest_ids) {
        const auto given = rules_.ids.find(text);
        return given != rules_.ids.end() ? given->second : rules_.ids.size() + steps_.size();
    }
    uint64_t key = 0;
    for (size_t at = 0; at < sizeof key; ++at)
        key = key << 8 | (at < text.size() ? static_cast<unsigned char>(text[at]) : 0u);
    return rules_.ties == LearnRules::Ties::greatest ? ~key : key;
}

bool Learner::wins_tie(const Pair& a, const Pair& b) const {
    using Ties = LearnRules::Ties;
    if (rules_.ties == Ties::shortest) {
        const uint32_t a_length = lengths_[a.left] + lengths_[a.right], b_length = lengths_[b.left] + lengths_[b.right];
        if (a_length != b_length) return a_length < b_length;
        if (a.left != b.left) return texts_[a.left] + texts_[a.right] < texts_[b.left] + texts_[b.right];
    }
    // The left symbols decide, unless they are the same.
    const SymbolId ours = a.left != b.left ? a.left : a.right, theirs = a.left != b.left ? b.left : b.right;
    if (tie_keys_[ours] != tie_keys_[theirs] || rules_.ties == Ties::lowest_ids)
        return tie_keys_[ours] < tie_keys_[theirs];
    return rules_.ties == Ties::greatest ? texts_[ours] > texts_[theirs] : texts_[ours] < texts_[theirs];
}

bool Learner::ranks_below(Candidate a, Candidate b) const {
    return a.count != b.count ? a.count < b.count : wins_tie(pairs_[b.pair], pairs_[a.pair]);
}

void Learner::offer(PairId pair) {
    if (pairs_[pair].count < heap_floor_) return;
    heap_.push_back({pairs_[pair].count, pair});
    std::push_heap(heap_.begin(), heap_.end(), heap_order());
}

bool Learner::refill_heap() {
    Count highest = heap_floor_;
    if (heap_floor_ == INT64_MAX) {
        highest = 0;
        for (const Pair& pair : pairs_) highest = std::max(highest, pair.count);
    } else if (heap_floor_ == 1) {
        return false;
    }
    heap_floor_ = std::max<Count>(1, highest / 4);
    for (PairId id = 0; id < pairs_.size(); ++id) offer(id);
    return true;
}

PairId Learner::best() {
    while (!heap_.empty() || refill_heap()) {
        if (heap_.empty()) continue;
        const Candidate candidate = heap_.front();
        const bool is_right = candidate.count == pairs_[candidate.pair].count;
        if (is_right && is_allowed(candidate.pair)) return candidate.pair;
        std::pop_heap(heap_.begin(), heap_.end(), heap_order());
        heap_.pop_back();
        if (!is_right) offer(candidate.pair);
    }
    return kNone;
}

// ---- Merging ----

// Replaces the pair, left to right, and tallies the symbols on either side.
// In `a b a b`, the two new symbols make one pair. It is noted as the second one's.
template <class Cell>
void Learner::join_occurrences(Cell* cells, Pair pair, SymbolId joined) {
    const uint32_t left_length = lengths_[pair.left], length = lengths_[joined];
    Count total = 0;
    joins_.resize(0);
    for_each_standing(cells, &positions_[pair.first], pair, left_length, [&](Position at) {
        const Position end = at + length;
        const Count weight = weights_[cells[at].weight];
        const SymbolId before = cells[at - 1].symbol;
        SymbolId after = cells[end].symbol;
        if (after == pair.left && cells[end + left_length].symbol == pair.right) after = kNoSymbol;
        cells[at + left_length - 1].symbol = cells[at + left_length].symbol = kNoSymbol;
        cells[at].set_symbol(joined);
        cells[end - 1].set_symbol(joined);
        before_.note(before, weight);
        after_.note(after, weight);
        joins_.push_back({at, before, after});
        total += weight;
    });
    change_count(pair.left, pair.right, -total);
    tokens_ -= total;
}

void Learner::change_count(SymbolId left, SymbolId right, Count change) {
    const PairId pair = pairs_.find(left, right);
    if (pair != kNone) pairs_[pair].count += change;
}

// Takes the tallies from the pairs that a merge breaks, or gives them back.
// Between two new symbols, the broken pair had the first one's right part.
void Learner::change_neighbors_counts(Pair pair, SymbolId joined, int sign) {
    for (const SymbolId before : before_) pairs_.prefetch(before, pair.left);
    for (const SymbolId after : after_) pairs_.prefetch(pair.right, after);
    for (const SymbolId before : before_)
        change_count(before == joined ? pair.right : before, pair.left, sign * before_[before].count);
    for (const SymbolId after : after_) change_count(pair.right, after, sign * after_[after].count);
}

// Returns where a new list of positions starts: in the room if it fits, and otherwise at the end.
uint32_t Learner::new_list(uint32_t size, Room& room) {
    if (size <= room.size) {
        room.size -= size;
        return room.first + room.size;
    }
    positions_.resize(positions_.size() + size);
    return u32(positions_.size() - size);
}

// Gives an id and an empty list to each new pair on one side that is worth keeping.
void Learner::adopt_newborns(Side side, SymbolId joined, Room& room) {
    NeighborTally& tally = side == Side::before ? before_ : after_;
    for (const SymbolId neighbor : tally) {
        const SymbolId left = side == Side::before ? neighbor : joined;
        const SymbolId right = side == Side::before ? joined : neighbor;
        NeighborTally::Entry& born = tally[neighbor];
        born.next = kNone;
        if (born.count < floor_ || neighbor == kNoSymbol || reads_back_wrong(left, right)) continue;
        born.next = new_list(born.occurrences, room);
        offer(pairs_.add({born.count, left, right, born.next, born.occurrences}));
    }
}

// Fills the new pairs' lists.
void Learner::list_newborns() {
    for (const Join& join : joins_) {
        uint32_t& next_before = before_[join.before].next;
        if (next_before != kNone) positions_[next_before++] = join.at - lengths_[join.before];
        uint32_t& next_after = after_[join.after].next;
        if (next_after != kNone) positions_[next_after++] = join.at;
    }
}

// Returns the work done. A pair that occurs nowhere (kNone) still takes a step and a symbol id.
size_t Learner::merge(PairId id) {
    steps_.push_back({id, u32(pairs_.size()), changes_.size(), positions_.size()});
    if (id == kNone) {
        new_symbol("", 0);
        return 1;
    }
    const Pair pair = pairs_[id];
    const uint32_t length = lengths_[pair.left] + lengths_[pair.right];
    const SymbolId joined = new_symbol(texts_[pair.left] + texts_[pair.right], length);
    cells_.visit([&](auto* cells) { join_occurrences(cells, pair, joined); });
    change_neighbors_counts(pair, joined, -1);
    Room room{pair.first, 0};
    if (undoable_) {
        for (const Join& join : joins_) changes_.push_back(join.at);
    } else {
        room.size = std::exchange(pairs_[id].size, 0);
    }
    adopt_newborns(Side::before, joined, room);
    adopt_newborns(Side::after, joined, room);
    list_newborns();
    before_.clear();
    after_.clear();
    return pair.size;
}

std::vector<CountedPair> Learner::learn(size_t limit, Count min_frequency, size_t budget) {
    start();
    std::vector<CountedPair> learned;
    for (size_t work = 0; learned.size() < limit && work <= budget;) {
        const PairId pair = best();
        if (pair == kNone || pairs_[pair].count < min_frequency) break;
        learned.push_back(describe(pair));
        work += merge(pair);
    }
    return learned;
}

Count Learner::best_count() {
    start();
    const PairId pair = best();
    return pair == kNone ? 0 : pairs_[pair].count;
}

std::vector<Count> Learner::replay(const std::vector<std::pair<Text, Text>>& merges, size_t budget) {
    start();
    std::vector<Count> counts;
    for (size_t work = 0; counts.size() < merges.size() && work <= budget;) {
        const auto& [left, right] = merges[counts.size()];
        const PairId pair = find_allowed_pair(left, right);
        counts.push_back(pair == kNone ? 0 : pairs_[pair].count);
        work += merge(counts.back() > 0 ? pair : kNone);
    }
    return counts;
}

// ---- Undoing ----

// The reverse of join_occurrences, right to left. It leaves tallies of the same broken pairs.
template <class Cell>
void Learner::split_occurrences(Cell* cells, const Step& step, SymbolId joined) {
    Pair& pair = pairs_[step.pair];
    for (size_t i = changes_.size(); i-- > step.first_change;) {
        if (i >= kLookAhead) __builtin_prefetch(&cells[changes_[i - kLookAhead]]);
        const Position at = changes_[i], middle = at + lengths_[pair.left], end = at + lengths_[joined];
        const Count weight = weights_[cells[at].weight];
        const SymbolId before = cells[at - 1].symbol;
        before_.note(before == joined ? kNoSymbol : before, weight);
        after_.note(cells[end].symbol, weight);
        for (const Position cell : {at, middle - 1}) cells[cell].set_symbol(pair.left);
        for (const Position cell : {middle, end - 1}) cells[cell].set_symbol(pair.right);
        pair.count += weight;
        tokens_ += weight;
    }
}

size_t Learner::undo_one() {
    const Step step = steps_.back();
    const size_t work = changes_.size() - step.first_change;
    if (step.pair != kNone) {
        const SymbolId joined = u32(texts_.size() - 1);
        cells_.visit([&](auto* cells) { split_occurrences(cells, step, joined); });
        change_neighbors_counts(pairs_[step.pair], joined, +1);
        before_.clear();
        after_.clear();
    }
    positions_.resize(step.first_position);
    pairs_.truncate(step.first_pair);
    verdicts_.resize(std::min(verdicts_.size(), pairs_.size()));
    changes_.resize(step.first_change);
    if (SymbolId* id = by_text_.find(texts_.back())) *id = kNone;
    texts_.pop_back();
    lengths_.pop_back();
    tie_keys_.pop_back();
    steps_.pop_back();
    return work + 1;
}

size_t Learner::undo(size_t limit, size_t budget) {
    if (!undoable_) throw std::logic_error("this learner keeps no history");
    size_t undone = 0;
    for (size_t work = 0; undone < limit && !steps_.empty() && work <= budget; ++undone) work += undo_one();
    heap_.clear();
    heap_floor_ = INT64_MAX;
    return undone;
}

// ---- Queries ----

std::vector<CountedPair> Learner::top(size_t limit, Text containing) {
    const auto ranks_above = [this](Candidate a, Candidate b) { return ranks_below(b, a); };
    std::vector<Candidate> kept;  // a heap with the weakest on top
    std::string spelled;
    for (PairId id = 0; id < pairs_.size() && limit > 0; ++id) {
        const Candidate candidate{pairs_[id].count, id};
        if (candidate.count == 0 || (kept.size() == limit && !ranks_above(candidate, kept.front()))) continue;
        if (!containing.empty()) {
            spelled.assign(texts_[pairs_[id].left]);
            if (containing.find(' ') != Text::npos) spelled += ' ';
            if (spelled.append(texts_[pairs_[id].right]).find(containing) == Text::npos) continue;
        }
        if (!is_allowed(id)) continue;
        kept.push_back(candidate);
        std::push_heap(kept.begin(), kept.end(), ranks_above);
        if (kept.size() > limit) {
            std::pop_heap(kept.begin(), kept.end(), ranks_above);
            kept.pop_back();
        }
    }
    std::sort_heap(kept.begin(), kept.end(), ranks_above);
    std::vector<CountedPair> ranked;
    for (const Candidate candidate : kept) ranked.push_back(describe(candidate.pair));
    return ranked;
}

std::vector<uint32_t> Learner::holders(Text left, Text right) {
    start();
    std::vector<uint32_t> words;
    const PairId pair = find_allowed_pair(left, right);
    if (pair == kNone) return words;
    const Position* after = word_starts_.begin();
    const auto add_holder = [&](Position at) {
        after = std::upper_bound<const Position*>(after, word_starts_.end(), at);
        words.push_back(static_cast<uint32_t>(after - word_starts_.begin() - 1));
    };
    const Pair held = pairs_[pair];
    cells_.visit([&](const auto* cells) {
        for_each_standing(cells, &positions_[held.first], held, lengths_[held.left], add_holder);
    });
    return words;
}

std::vector<std::string> Learner::symbols(size_t word) const {
    if (word >= word_starts_.size()) throw std::out_of_range("no such word");
    std::vector<std::string> found;
    for (Position at = word_starts_[word]; cells_.symbol_at(at) != kNoSymbol; at += lengths_[cells_.symbol_at(at)])
        found.push_back(texts_[cells_.symbol_at(at)]);
    return found;
}

std::vector<std::string> Learner::alphabet() const {
    std::vector<std::string> characters;
    for (SymbolId id = 1; id < alphabet_size_; ++id) characters.push_back(texts_[id]);
    return characters;
}

}  // namespace bpelab
