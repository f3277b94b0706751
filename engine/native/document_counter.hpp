// The count kernel for tokenisers with ids; its definition is bpelab/kernels/python/document_counter.py.
#pragma once

#include <optional>

#include "counter.hpp"
#include "piece_normalizer.hpp"
#include "word_cuts.hpp"

namespace bpelab {

// Says whether a text holds any of some non-empty strings. They are kept as a trie over bytes.
class StringDetector {
public:
    explicit StringDetector(const TextList& strings);
    bool finds(Text text) const;

private:
    std::array<uint32_t, 256> first_nodes_;  // by a string's first byte, or kNone
    std::string first_bytes_;                // those that have a node
    PairTable children_{4};                  // by a node and a byte
    std::vector<uint8_t> ends_string_;       // by node
};

// Cuts on one side of each `space`, except where one of some characters stands on that side.
class SpaceCut {
public:
    SpaceCut(bool is_after, Text space, Text unless_beside);

    // Calls on_part(part) for each part of a non-empty text in valid UTF-8.
    template <class OnPart>
    void apply(Text text, OnPart&& on_part) const {
        size_t done = 0;
        for_each_space(text, [&](size_t at) {
            const size_t place = is_after_ ? at + space_.size() : at;
            if (place == 0 || place == text.size() || is_prevented(text, place)) return;
            on_part(Text(text.data() + done, place - done));
            done = place;
        });
        on_part(text.substr(done));
    }

private:
    // Calls visit(place) for each space. Its first byte is sought in 64 at a time, since spaces are many.
    template <class Visit>
    void for_each_space(Text text, Visit visit) const {
        for (size_t base = 0; base < text.size(); base += 64) {
            for (uint64_t places = places_of_first_byte(text.substr(base)); places; places &= places - 1) {
                const size_t at = base + static_cast<size_t>(__builtin_ctzll(places));
                if (has_space_at(text, at)) visit(at);
            }
        }
    }
    uint64_t places_of_first_byte(Text text) const;

    // The first byte is known to match, so the character there is as long as a space.
    bool has_space_at(Text text, size_t at) const {
        for (size_t i = 1; i < space_.size(); ++i)
            if (text[at + i] != space_[i]) return false;
        return true;
    }
    bool is_prevented(Text text, size_t place) const {
        if (!can_be_prevented_) return false;
        return unless_beside_.has(is_after_ ? read_character(text, place) : character_before(text, place));
    }

    bool is_after_, can_be_prevented_;
    std::string space_;
    CharacterSet unless_beside_;
};

// The number of characters in valid UTF-8.
size_t count_characters(Text text);

struct TextRules {
    std::vector<WordCut> cuts;
    std::optional<SpaceCut> space_cut;
    std::optional<PieceNormalizer> normalizer;
    bool spells_bytes;
    size_t kept_end_bytes;  // of a CRLF: none, the CR, or both
    size_t longest_document;
    StringDetector raw_stops, normalized_stops;
};

// One thread's counts. Words are held as they stand in the text, and spelled only for the result.
class DocumentCounter {
public:
    using Indexes = std::vector<size_t>;

    explicit DocumentCounter(TextRules rules) : rules_(std::move(rules)) {}

    // Both return the documents that are left to the caller.
    Indexes add_lines(Text block, uint64_t first_number);
    Indexes add_documents(const TextList& documents, uint64_t first_number);
    // Each text has the number of its document.
    void add_prepared(const TextList& texts, const std::vector<uint64_t>& numbers, uint64_t skipped_words);
    void absorb(DocumentCounter& other) { tables_.absorb(other.tables_); }
    OwnedWordList result() const;  // in order of first occurrence

private:
    // One counter gets all of a document, in order. So its words can be numbered among all that it gets.
    struct Place {
        uint64_t document, word;
        bool operator<(Place other) const {
            return document != other.document ? document < other.document : word < other.word;
        }
    };
    using Tally = WordTally<Place>;

    void begin_call(Text input);
    bool add_document(Text document, uint64_t number);
    Text keep_normalized(Text text);
    void add_text(Text text, uint64_t document);
    void count_waiting();
    void add_word(Text word, Tally tally);

    TextRules rules_;
    WordTables<Place> tables_;
    uint64_t words_counted_ = 0;
    uint64_t words_to_skip_ = 0;

    // Words wait, so that many are fetched from the table at once. They point into the caller's text,
    // or into normalized_.
    std::array<Text, kBatchRuns> waiting_;
    std::array<uint64_t, kBatchRuns> waiting_documents_;
    size_t waiting_count_ = 0;
    const char* readable_end_ = nullptr;  // of the memory that they point into
    Buffer<char> normalized_;  // the documents whose words may be waiting, if there is a normalizer
    size_t normalized_size_ = 0;
};

}  // namespace bpelab
