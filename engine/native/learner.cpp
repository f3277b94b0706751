#include "learner.hpp"

namespace bpelab {

constexpr size_t kLookAhead = 12;  // positions between a prefetch and its use

Learner::Learner(std::string end, Count floor, bool undoable, LearnRules rules)
    : end_(std::move(end)), floor_(floor), undoable_(undoable), rules_(std::move(rules)) {
    new_symbol("", 1);
    cells_.push_back({kBoundary, kNone, 0});
}

Learner::SymbolId Learner::new_symbol(std::string text, uint32_t length) {
    const SymbolId id = u32(texts_.size());
    if (!text.empty()) by_text_.get(text, id) = id;
    const auto given = rules_.ids.find(text);
    tie_ids_.push_back(given != rules_.ids.end() ? given->second : u32(rules_.ids.size() + steps_.size()));
    texts_.push_back(std::move(text));
    lengths_.push_back(length);
    newborn_by_left_.resize(texts_.size(), kNone);
    newborn_by_right_.resize(texts_.size(), kNone);
    return id;
}

Learner::SymbolId Learner::character(Text text, uint32_t code, bool final) {
    const size_t slot = 2 * size_t{code} + final;
    if (slot >= by_code_.size()) by_code_.resize(slot + 1, kBoundary);
    if (by_code_[slot] == kBoundary) by_code_[slot] = new_symbol(std::string(text) + (final ? end_ : ""), 1);
    return by_code_[slot];
}

void Learner::lay_characters(Text word, uint32_t weight) {
    for (size_t at = 0; at < word.size();) {
        const size_t from = at;
        const uint32_t code = next_char(word, at);
        const bool final = at == word.size() && !end_.empty();
        const SymbolId symbol = character(word.substr(from, at - from), code, final);
        character_pairs_.prefetch(cells_[cells_.size() - 1].symbol, symbol);
        cells_.push_back({symbol, kNone, weight});
    }
}

// Each symbol between spaces takes one cell, as a character otherwise does.
void Learner::lay_symbols(Text word, uint32_t weight) {
    for (size_t at = 0; at < word.size(); ++at) {
        const Text text = word.substr(at, word.find(' ', at) - at);
        at += text.size();
        if (text.empty()) continue;
        const SymbolId* known = by_text_.find(text);
        cells_.push_back({known ? *known : new_symbol(std::string(text), 1), kNone, weight});
    }
}

// Lays the words out and counts their pairs. Until start(), Pair::first counts occurrences.
void Learner::add(WordList list) {
    if (started_) throw std::logic_error("words must be added before the first merge");
    list.for_each([&](Text word, Count count) {
        if (cells_.size() + word.size() + 1 >= kNone / 3) throw std::overflow_error("too many distinct words");
        const auto [known, is_new] = weight_index_.try_emplace(count, u32(weights_.size()));
        if (is_new) weights_.push_back(count);
        const size_t first = cells_.size();
        word_starts_.push_back(u32(first));
        if (rules_.is_segmented) {
            lay_symbols(word, known->second);
        } else {
            lay_characters(word, known->second);
        }
        add_checked(tokens_, count, cells_.size() - first);
        for (size_t at = first; at + 1 < cells_.size(); ++at) {
            const SymbolId left = cells_[at].symbol, right = cells_[at + 1].symbol;
            PairId id = character_pairs_.find(left, right);
            if (id == kNone) {
                character_pairs_.insert(left, right, id = u32(pairs_.size()));
                pairs_.push_back({0, left, right, 0});
            }
            pairs_[id].count += count;
            ++pairs_[id].first;
            cells_[at].pair = id;
        }
        cells_.push_back({kBoundary, kNone, 0});
    });
    alphabet_size_ = texts_.size();
}

// Fills the character pairs' position lists, from the back so that each ends up ascending.
void Learner::start() {
    if (std::exchange(started_, true)) return;
    alphabet_size_ = texts_.size();
    uint32_t total = 0;
    for (Pair& pair : pairs_) pair.first = total += pair.first;
    positions_.resize(total);
    for (size_t at = cells_.size(); at-- > 0;)
        if (cells_[at].pair != kNone) positions_[--pairs_[cells_[at].pair].first] = u32(at);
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

size_t Learner::end_of(PairId pair) const {
    return pair + 1 < pairs_.size() ? pairs_[pair + 1].first : positions_.size();
}

Learner::PairId Learner::find_pair(Text left_text, Text right_text) const {
    const SymbolId *left = by_text_.find(left_text), *right = by_text_.find(right_text);
    if (!left || !right || *left == kNone || *right == kNone) return kNone;
    const SymbolId younger = std::max(*left, *right);
    if (younger < alphabet_size_) return character_pairs_.find(*left, *right);
    const size_t step = younger - alphabet_size_;
    const size_t end = step + 1 < steps_.size() ? steps_[step + 1].first_pair : pairs_.size();
    for (PairId id = steps_[step].first_pair; id < end; ++id)
        if (pairs_[id].left == *left && pairs_[id].right == *right) return id;
    return kNone;
}

Learner::PairId Learner::find_allowed_pair(Text left, Text right) {
    const PairId pair = find_pair(left, right);
    return pair != kNone && is_allowed(pair) ? pair : kNone;
}

CountedPair Learner::describe(PairId pair) const {
    return {texts_[pairs_[pair].left], texts_[pairs_[pair].right], pairs_[pair].count};
}

// ---- Choosing the next pair ----

bool Learner::wins_tie(const Pair& a, const Pair& b) const {
    using Ties = LearnRules::Ties;
    if (rules_.ties == Ties::shortest) {
        const uint32_t a_length = lengths_[a.left] + lengths_[a.right], b_length = lengths_[b.left] + lengths_[b.right];
        if (a_length != b_length) return a_length < b_length;
        if (a.left != b.left) return texts_[a.left] + texts_[a.right] < texts_[b.left] + texts_[b.right];
    }
    // The left symbols decide, unless they are the same.
    const SymbolId ours = a.left != b.left ? a.left : a.right, theirs = a.left != b.left ? b.left : b.right;
    if (rules_.ties == Ties::lowest_ids) return tie_ids_[ours] < tie_ids_[theirs];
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
        for (const Pair& pair : pairs_) highest = std::max(highest, Count{pair.count});
    } else if (heap_floor_ == 1) {
        return false;
    }
    heap_floor_ = std::max<Count>(1, highest / 4);
    for (PairId id = 0; id < pairs_.size(); ++id) offer(id);
    return true;
}

Learner::PairId Learner::best() {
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

// Replaces the pair, left to right, and retires the pairs on either side of each occurrence.
void Learner::join_occurrences(PairId pair, SymbolId joined) {
    const uint32_t left_length = lengths_[pairs_[pair].left], length = lengths_[joined];
    const auto retire = [&](Position at, Count weight) {
        const PairId old = std::exchange(cells_[at].pair, kNone);
        if (old != kNone) pairs_[old].count -= weight;
        return old;
    };
    joined_at_.clear();
    for (size_t i = pairs_[pair].first, end = end_of(pair); i < end; ++i) {
        if (i + kLookAhead < end) __builtin_prefetch(&cells_[positions_[i + kLookAhead]]);
        const Position at = positions_[i];
        if (cells_[at].pair != pair) continue;
        const Count weight = weights_[cells_[at].weight];
        const PairId before = retire(previous(at), weight), after = retire(at + left_length, weight);
        retire(at, weight);
        cells_[at].symbol = cells_[at + length - 1].symbol = joined;
        tokens_ -= weight;
        joined_at_.push_back(at);
        if (undoable_) changes_.push_back({at, before, after});
    }
}

void Learner::note_newborn(uint32_t& index, SymbolId left, SymbolId right, Position at) {
    if (index == kNone) {
        index = u32(newborns_.size());
        newborns_.push_back({0, left, right, 0, kNone, 0});
    }
    newborns_[index].count += weights_[cells_[at].weight];
    ++newborns_[index].occurrences;
    occurrences_.push_back({at, index});
}

// Counts the pairs around the new symbol, then gives those worth keeping an id and a list.
void Learner::adopt_newborns(SymbolId joined) {
    newborns_.clear();
    occurrences_.clear();
    for (const Position at : joined_at_) {
        const SymbolId left = cells_[at - 1].symbol, right = cells_[at + lengths_[joined]].symbol;
        if (left != kBoundary && left != joined) note_newborn(newborn_by_left_[left], left, joined, previous(at));
        if (right != kBoundary) note_newborn(newborn_by_right_[right], joined, right, at);
    }
    for (Newborn& born : newborns_) {
        newborn_by_left_[born.left] = newborn_by_right_[born.right] = kNone;
        if (born.count < floor_ || reads_back_wrong(born.left, born.right)) continue;
        born.id = u32(pairs_.size());
        born.next = u32(positions_.size());
        pairs_.push_back({born.count, born.left, born.right, born.next});
        positions_.resize(born.next + born.occurrences);
        offer(born.id);
    }
    for (const Occurrence& occurrence : occurrences_) {
        Newborn& born = newborns_[occurrence.newborn];
        if (born.id == kNone) continue;
        cells_[occurrence.position].pair = born.id;
        positions_[born.next++] = occurrence.position;
    }
}

// Returns the work done. A pair that occurs nowhere (kNone) still takes a step and a symbol id.
size_t Learner::merge(PairId pair) {
    steps_.push_back({pair, u32(pairs_.size()), changes_.size()});
    if (pair == kNone) {
        new_symbol("", 0);
        return 1;
    }
    const SymbolId left = pairs_[pair].left, right = pairs_[pair].right;
    const SymbolId joined = new_symbol(texts_[left] + texts_[right], lengths_[left] + lengths_[right]);
    const size_t work = end_of(pair) - pairs_[pair].first;
    join_occurrences(pair, joined);
    if (!undoable_) positions_.discard(pairs_[pair].first, end_of(pair));
    adopt_newborns(joined);
    return work;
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
    return pair == kNone ? 0 : Count{pairs_[pair].count};
}

std::vector<Count> Learner::replay(const std::vector<std::pair<Text, Text>>& merges, size_t budget) {
    start();
    std::vector<Count> counts;
    for (size_t work = 0; counts.size() < merges.size() && work <= budget;) {
        const auto& [left, right] = merges[counts.size()];
        const PairId pair = find_allowed_pair(left, right);
        counts.push_back(pair == kNone ? 0 : Count{pairs_[pair].count});
        work += merge(counts.back() > 0 ? pair : kNone);
    }
    return counts;
}

// ---- Undoing ----

size_t Learner::undo_one() {
    const Step step = steps_.back();
    const size_t work = changes_.size() - step.first_change;
    const auto revive = [&](Position at, PairId pair, Count weight) {
        cells_[at].pair = pair;
        if (pair != kNone) pairs_[pair].count += weight;
    };
    for (size_t i = changes_.size(); i-- > step.first_change;) {
        if (i >= kLookAhead) __builtin_prefetch(&cells_[changes_[i - kLookAhead].position]);
        const auto [at, before, after] = changes_[i];
        const SymbolId left = pairs_[step.pair].left, right = pairs_[step.pair].right;
        const Position middle = at + lengths_[left];
        const Count weight = weights_[cells_[at].weight];
        cells_[at].symbol = cells_[middle - 1].symbol = left;
        cells_[middle].symbol = cells_[middle + lengths_[right] - 1].symbol = right;
        revive(previous(at), before, weight);
        revive(at, step.pair, weight);
        revive(middle, after, weight);
        tokens_ += weight;
    }
    if (step.first_pair < pairs_.size()) positions_.resize(pairs_[step.first_pair].first);
    pairs_.resize(step.first_pair);
    verdicts_.resize(std::min(verdicts_.size(), pairs_.size()));
    changes_.resize(step.first_change);
    if (SymbolId* id = by_text_.find(texts_.back())) *id = kNone;
    texts_.pop_back();
    lengths_.pop_back();
    tie_ids_.pop_back();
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
    for (size_t i = pairs_[pair].first, end = end_of(pair); i < end; ++i) {
        if (cells_[positions_[i]].pair != pair) continue;
        after = std::upper_bound<const Position*>(after, word_starts_.end(), positions_[i]);
        words.push_back(static_cast<uint32_t>(after - word_starts_.begin() - 1));
    }
    return words;
}

std::vector<std::string> Learner::symbols(size_t word) const {
    if (word >= word_starts_.size()) throw std::out_of_range("no such word");
    std::vector<std::string> found;
    for (Position at = word_starts_[word]; cells_[at].symbol != kBoundary; at += lengths_[cells_[at].symbol])
        found.push_back(texts_[cells_[at].symbol]);
    return found;
}

std::vector<std::string> Learner::alphabet() const {
    std::vector<std::string> characters;
    for (SymbolId id = 1; id < alphabet_size_; ++id) characters.push_back(texts_[id]);
    return characters;
}

}  // namespace bpelab
