#include "document_counter.hpp"

namespace bpelab {
namespace {

// The marks of bpelab/kernels/text_rules.py.
constexpr uint32_t kLineFeedMark = 0xFDD0, kSpaceMark = 0xFDD1, kLiteralMark = 0xFDD2;
constexpr size_t kMostGrowth = 3;  // of a word's bytes, when it is spelled

}  // namespace

StringDetector::StringDetector(const TextList& strings) {
    first_nodes_.fill(kNone);
    const auto new_node = [&] {
        ends_string_.push_back(false);
        return u32(ends_string_.size() - 1);
    };
    for (size_t index = 0; index < strings.size(); ++index) {
        const Text string = strings[index];
        if (string.empty()) continue;
        uint32_t& first = first_nodes_[static_cast<unsigned char>(string[0])];
        if (first == kNone) {
            first = new_node();
            first_bytes_ += string[0];
        }
        uint32_t node = first;
        for (const char letter : string.substr(1)) {
            const uint32_t byte = static_cast<unsigned char>(letter);
            if (children_.find(node, byte) == kNone) children_.insert(node, byte, new_node());
            node = children_.find(node, byte);
        }
        ends_string_[node] = true;
    }
}

bool StringDetector::finds(Text text) const {
    if (ends_string_.empty()) return false;
    const size_t earliest = first_bytes_.size() == 1 ? text.find(first_bytes_[0]) : 0;  // as is usual
    for (size_t start = earliest; start < text.size(); ++start) {
        uint32_t node = first_nodes_[static_cast<unsigned char>(text[start])];
        for (size_t at = start + 1; node != kNone; ++at) {
            if (ends_string_[node]) return true;
            node = at < text.size() ? children_.find(node, static_cast<unsigned char>(text[at])) : kNone;
        }
    }
    return false;
}

SpaceCut::SpaceCut(bool is_after, Text space, Text unless_beside) : is_after_(is_after), space_(space) {
    if (space.empty() || has_several_characters(space)) throw std::invalid_argument("a space is one character");
    for (size_t at = 0; at < unless_beside.size();) unless_beside_.set(read_character(unless_beside, at), true);
}

DocumentCounter::Indexes DocumentCounter::add_lines(Text block, uint64_t first_number) {
    waiting_count_ = 0;  // an error may have left some
    check_utf8(block);
    Indexes left;
    for (size_t start = 0, index = 0; start < block.size(); ++index) {
        const size_t line_feed = std::min(block.find('\n', start), block.size());
        size_t end = line_feed;
        if (line_feed < block.size()) {
            if (rules_.kept_end_bytes == 2) ++end;
            if (rules_.kept_end_bytes == 0 && start < end && block[end - 1] == '\r') --end;
        }
        const Text line = block.substr(start, end - start);
        if (!add_document(line, first_number + index, block.data() + block.size())) left.push_back(index);
        start = line_feed + 1;
    }
    count_waiting(block.data() + block.size());
    return left;
}

DocumentCounter::Indexes DocumentCounter::add_documents(const TextList& documents, uint64_t first_number) {
    waiting_count_ = 0;
    check_utf8(documents.bytes);
    Indexes left;
    for (size_t index = 0; index < documents.size(); ++index)
        if (!add_document(documents[index], first_number + index, documents.bytes_end())) left.push_back(index);
    count_waiting(documents.bytes_end());
    return left;
}

void DocumentCounter::add_prepared(const TextList& texts, const std::vector<uint64_t>& numbers,
                                   uint64_t skipped_words) {
    waiting_count_ = 0;
    check_utf8(texts.bytes);
    words_to_skip_ = skipped_words;
    for (size_t index = 0; index < texts.size(); ++index) {
        if (index == 0 || numbers[index] != next_.document) next_ = {numbers[index], 0};
        add_text(texts[index], texts.bytes_end());
    }
    count_waiting(texts.bytes_end());
}

// Returns false, and counts nothing, if the document is left to the caller.
bool DocumentCounter::add_document(Text document, uint64_t number, const char* readable_end) {
    if (document.size() > rules_.longest_document || rules_.raw_stops.finds(document)) return false;
    if (rules_.normalizer) {
        try {
            document = rules_.normalizer->apply(document);
        } catch (const BadText&) {
            return false;  // the caller's normalizer explains what is wrong with the map
        }
        readable_end = document.data() + document.size();
    }
    if (rules_.normalized_stops.finds(document)) return false;
    next_ = {number, 0};
    words_to_skip_ = 0;
    add_text(document, readable_end);
    if (rules_.normalizer) count_waiting(readable_end);  // the next document takes this one's place
    return true;
}

// The text must last until count_waiting is called.
void DocumentCounter::add_text(Text text, const char* readable_end) {
    const auto on_word = [&](Text word) {
        if (words_to_skip_ > 0) {
            --words_to_skip_;
            return;
        }
        waiting_[waiting_count_] = word;
        waiting_places_[waiting_count_] = next_;
        ++next_.word;
        if (++waiting_count_ == kBatchRuns) count_waiting(readable_end);
    };
    if (rules_.space_cut) {
        const auto on_part = [&](Text part) { rules_.space_cut->apply(part, on_word); };
        cut_words(rules_.cuts, 0, text, on_part);
    } else {
        cut_words(rules_.cuts, 0, text, on_word);
    }
}

void DocumentCounter::count_waiting(const char* readable_end) {
    const Place* place = waiting_places_.data();
    const auto count = [&](Text word, Tally* known) {
        if (known) {
            ++known->count;
            if (*place < known->first) known->first = *place;
        } else {
            add_word(word, {1, *place});
        }
        ++place;
    };
    const auto word_at = [this](size_t index) { return waiting_[index]; };
    table_.look_up_batch(std::exchange(waiting_count_, 0), word_at, readable_end, count);
}

void DocumentCounter::add_word(Text word, Tally tally) {
    if (word.size() > kMaxWordBytes / kMostGrowth) {
        std::string spelled;
        spell(word, spelled);
        if (spelled.size() > kMaxWordBytes) throw BadText("word too long");
    }
    Tally& known = table_.get(word, {0, tally.first});
    add_checked(known.count, tally.count);
    known.first = std::min(known.first, tally.first);
}

// Spells a word's bytes, or else escapes it.
void DocumentCounter::spell(Text word, std::string& spelled) const {
    spelled.resize(kMostGrowth * word.size());
    char* out = spelled.data();
    if (rules_.spells_bytes) {
        for (const char byte : word) out = write_character(out, kCharOfByte[static_cast<unsigned char>(byte)]);
    } else {
        for (size_t at = 0; at < word.size();) {
            const uint32_t code = read_character(word, at);
            if (code >= kLineFeedMark && code <= kLiteralMark) out = write_character(out, kLiteralMark);
            out = write_character(out, code == '\n' ? kLineFeedMark : code == ' ' ? kSpaceMark : code);
        }
    }
    spelled.resize(static_cast<size_t>(out - spelled.data()));
}

void DocumentCounter::absorb(const DocumentCounter& other) {
    for (const auto& entry : other.table_) {
        if (other.table_.end() - &entry > 16) table_.prefetch((&entry)[16].key);
        add_word(other.table_.text_of(entry), entry.value);
    }
}

OwnedWordList DocumentCounter::result() const {
    struct Placed {
        Place first;
        const TextTable<Tally>::Entry* entry;
    };
    std::vector<Placed> order;
    order.reserve(table_.size());
    for (const auto& entry : table_) order.push_back({entry.value.first, &entry});
    std::stable_sort(order.begin(), order.end(), [](const Placed& a, const Placed& b) { return a.first < b.first; });
    OwnedWordList list;
    std::string spelled;
    for (const Placed& placed : order) {
        spell(table_.text_of(*placed.entry), spelled);
        list.add(spelled, placed.entry->value.count);
    }
    return list;
}

}  // namespace bpelab
