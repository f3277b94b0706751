#include "document_counter.hpp"

namespace bpelab {
namespace {

// The marks of bpelab/kernels/text_rules.py.
constexpr uint32_t kLineFeedMark = 0xFDD0, kSpaceMark = 0xFDD1, kLiteralMark = 0xFDD2;
constexpr size_t kNormalizedBytes = 16 << 10;
constexpr size_t kMostGrowth = 3;  // of a word's bytes, when it is spelled

// Spells a word's bytes, or else escapes it.
class WordSpeller {
public:
    explicit WordSpeller(bool spells_bytes) : spells_bytes_(spells_bytes) {}

    size_t size(Text word) const {
        size_t bytes = 0;
        spell(word, [&](uint32_t code) { bytes += size_t{1} + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000); });
        return bytes;
    }
    char* write(Text word, char* out) const {
        spell(word, [&](uint32_t code) { out = write_character(out, code); });
        return out;
    }

private:
    template <class OnCharacter>
    void spell(Text word, OnCharacter on_character) const {
        if (spells_bytes_) {
            for (const char byte : word) on_character(kCharOfByte[static_cast<unsigned char>(byte)]);
            return;
        }
        for (size_t at = 0; at < word.size();) {
            const uint32_t code = read_character(word, at);
            if (code >= kLineFeedMark && code <= kLiteralMark) on_character(kLiteralMark);
            on_character(code == '\n' ? kLineFeedMark : code == ' ' ? kSpaceMark : code);
        }
    }

    bool spells_bytes_;
};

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
    for (size_t start = 0; start < text.size(); ++start) {
        if (first_bytes_.size() == 1) {  // as is usual
            start = text.find(first_bytes_[0], start);
            if (start == Text::npos) return false;
        }
        uint32_t node = first_nodes_[static_cast<unsigned char>(text[start])];
        for (size_t at = start + 1; node != kNone; ++at) {
            if (ends_string_[node]) return true;
            node = at < text.size() ? children_.find(node, static_cast<unsigned char>(text[at])) : kNone;
        }
    }
    return false;
}

SpaceCut::SpaceCut(bool is_after, Text space, Text unless_beside)
    : is_after_(is_after), can_be_prevented_(!unless_beside.empty()), space_(space) {
    if (space.empty() || has_several_characters(space)) throw std::invalid_argument("a space is one character");
    for (size_t at = 0; at < unless_beside.size();) unless_beside_.set(read_character(unless_beside, at), true);
}

// One bit for each of the text's first 64 bytes.
uint64_t SpaceCut::places_of_first_byte(Text text) const {
    const Delimiters sought{space_[0], ' ', ' '};  // the mask of line feeds is that of any one byte
    if (text.size() >= 64) return classify(text.data(), sought).line_feeds;
    char padded[64] = {};
    text.copy(padded, 64);
    return classify(padded, sought).line_feeds & ((uint64_t{1} << text.size()) - 1);
}

size_t count_characters(Text text) {
    constexpr size_t kStretch = 240;  // its count fits in a byte, so the compiler adds many bytes at once
    size_t characters = 0;
    for (size_t start = 0; start < text.size(); start += kStretch) {
        uint8_t count = 0;
        for (const char byte : text.substr(start, kStretch))
            count = static_cast<uint8_t>(count + starts_character(byte));
        characters += count;
    }
    return characters;
}

void DocumentCounter::begin_call(Text input) {
    waiting_count_ = 0;  // an error may have left some
    readable_end_ = input.data() + input.size();
    check_utf8(input);
}

DocumentCounter::Indexes DocumentCounter::add_lines(Text block, uint64_t first_number) {
    begin_call(block);
    Indexes left;
    for (size_t start = 0, index = 0; start < block.size(); ++index) {
        const size_t line_feed = std::min(block.find('\n', start), block.size());
        size_t end = line_feed;
        if (line_feed < block.size()) {
            if (rules_.kept_end_bytes == 2) ++end;
            if (rules_.kept_end_bytes == 0 && start < end && block[end - 1] == '\r') --end;
        }
        const Text line = block.substr(start, end - start);
        if (!add_document(line, first_number + index)) left.push_back(index);
        start = line_feed + 1;
    }
    count_waiting();
    return left;
}

DocumentCounter::Indexes DocumentCounter::add_documents(const TextList& documents, uint64_t first_number) {
    begin_call(documents.bytes);
    Indexes left;
    for (size_t index = 0; index < documents.size(); ++index)
        if (!add_document(documents[index], first_number + index)) left.push_back(index);
    count_waiting();
    return left;
}

void DocumentCounter::add_prepared(const TextList& texts, const std::vector<uint64_t>& numbers,
                                   uint64_t skipped_words) {
    begin_call(texts.bytes);
    words_to_skip_ = skipped_words;
    for (size_t index = 0; index < texts.size(); ++index) add_text(texts[index], numbers[index]);
    count_waiting();
}

// Returns false, and counts nothing, if the document is left to the caller.
bool DocumentCounter::add_document(Text document, uint64_t number) {
    if (document.size() > rules_.longest_document || rules_.raw_stops.finds(document)) return false;
    if (rules_.normalizer) {
        Text normalized;
        try {
            normalized = rules_.normalizer->apply(document);
        } catch (const BadText&) {
            return false;  // the caller's normalizer explains what is wrong with the map
        }
        document = keep_normalized(normalized);
    }
    if (rules_.normalized_stops.finds(document)) return false;
    words_to_skip_ = 0;
    add_text(document, number);
    return true;
}

// Returns a copy that lasts until its words are counted, since the normalizer reuses its memory.
Text DocumentCounter::keep_normalized(Text text) {
    if (text.size() > normalized_.size() - normalized_size_) {
        count_waiting();
        normalized_.resize(std::max(text.size(), kNormalizedBytes));
        normalized_size_ = 0;
    }
    readable_end_ = normalized_.end();
    char* const copy = normalized_.begin() + normalized_size_;
    normalized_size_ += text.copy(copy, text.size());
    return {copy, text.size()};
}

// The text must last until count_waiting is called.
void DocumentCounter::add_text(Text text, uint64_t document) {
    const auto on_word = [&](Text word) {
        if (words_to_skip_ > 0) {
            --words_to_skip_;
            return;
        }
        waiting_[waiting_count_] = word;
        waiting_documents_[waiting_count_] = document;
        if (++waiting_count_ == kBatchRuns) count_waiting();
    };
    if (rules_.space_cut) {
        const auto on_part = [&](Text part) { rules_.space_cut->apply(part, on_word); };
        cut_words(rules_.cuts, 0, text, on_part);
    } else {
        cut_words(rules_.cuts, 0, text, on_word);
    }
}

void DocumentCounter::count_waiting() {
    const uint64_t* document = waiting_documents_.data();
    uint64_t number = words_counted_;
    words_counted_ += waiting_count_;
    const auto count = [&](Text word, Tally* known) {
        if (known) {
            ++known->count;
            if (*document < known->first.document) known->first = {*document, number};
        } else {
            add_word(word, {1, {*document, number}});
        }
        ++document;
        ++number;
    };
    const auto word_at = [this](size_t index) { return waiting_[index]; };
    tables_.own().look_up_batch(std::exchange(waiting_count_, 0), word_at, readable_end_, count);
}

void DocumentCounter::add_word(Text word, Tally tally) {
    if (word.size() > kMaxWordBytes / kMostGrowth && WordSpeller(rules_.spells_bytes).size(word) > kMaxWordBytes)
        throw BadText("word too long");
    tables_.own().get(word, {0, tally.first}).add(tally);
}

OwnedWordList DocumentCounter::result() const { return tables_.words(WordSpeller(rules_.spells_bytes)); }

}  // namespace bpelab
