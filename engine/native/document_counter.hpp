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
        for (size_t at = 0; (at = text.find(space_, at)) != Text::npos; at += space_.size()) {
            const size_t place = is_after_ ? at + space_.size() : at;
            if (place == 0 || place == text.size()) continue;
            size_t next = place;
            if (unless_beside_.has(is_after_ ? read_character(text, next) : character_before(text, place))) continue;
            on_part(text.substr(done, place - done));
            done = place;
        }
        on_part(text.substr(done));
    }

private:
    bool is_after_;
    std::string space_;
    CharacterSet unless_beside_;
};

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
    void absorb(const DocumentCounter& other);
    OwnedWordList result() const;  // in order of first occurrence

private:
    struct Place {
        uint64_t document, word;
        bool operator<(Place other) const {
            return document != other.document ? document < other.document : word < other.word;
        }
    };
    struct Tally {
        Count count;
        Place first;
    };

    bool add_document(Text document, uint64_t number, const char* readable_end);
    void add_text(Text text, const char* readable_end);
    void count_waiting(const char* readable_end);
    void add_word(Text word, Tally tally);
    void spell(Text word, std::string& spelled) const;

    TextRules rules_;
    TextTable<Tally> table_;
    Place next_{};                // of the next word
    uint64_t words_to_skip_ = 0;

    // Words wait, so that many are fetched from the table at once. They point into the caller's text.
    std::array<Text, kBatchRuns> waiting_;
    std::array<Place, kBatchRuns> waiting_places_;
    size_t waiting_count_ = 0;
};

}  // namespace bpelab
