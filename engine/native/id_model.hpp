// Turning one word into token ids. The definition is WordMerger in bpelab/kernels/python/ids.py.
#pragma once

#include <array>
#include <optional>

#include "join_table.hpp"
#include "seams.hpp"
#include "word_cuts.hpp"

namespace bpelab {

// Text that the model can't encode. It becomes a BpeError.
struct UnknownText : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The fields of IdRules in bpelab/kernels/id_rules.py, which says what each means.
struct IdRules {
    TextList tokens;
    std::vector<uint32_t> ids;  // of the tokens
    TextList merges;            // each left part, and then its right part
    bool has_ranks = false;
    bool ids_are_ranks = false;  // `ranked` and `ranks` are then left empty
    TextList ranked;
    std::vector<uint32_t> ranks;  // of the ranked tokens
    TextList unused;
    std::string prefix, suffix;
    std::optional<std::string> unknown;
    bool spells_bytes = false, whole_word_first = false, fuse_unknown = false, byte_fallback = false;
};

// A model's tables. They never change, so threads share them. In them a *token* is a place in
// IdRules::tokens, or kNone, so the size of the ids doesn't matter.
class IdModel {
public:
    static constexpr Text kWordStart = "\xE2\x96\x81";  // U+2581, which stands for a space

    explicit IdModel(const IdRules& rules);

    // Calls on_piece(piece) for pieces of a word that give the same ids one by one as together.
    template <class OnPiece>
    void for_each_piece(Text word, OnPiece on_piece) const {
        size_t done = 0;
        for_each_place(word, kWordStart[0], [&](size_t at) {
            const bool is_word_start = at > 0 && word[at + 1] == kWordStart[1] && word[at + 2] == kWordStart[2];
            if (!is_word_start || !piece_ends_.has(character_before(word, at))) return;
            on_piece(Text(word.data() + done, at - done));
            done = at;
        });
        on_piece(word.substr(done));
    }
    bool has_pieces() const { return has_pieces_; }

    // The first place after `start` at which a word can be cut with no change to how it merges, or its end.
    size_t next_seam(Text word, size_t start) const;

private:
    friend class WordMerger;
    friend class WordFollower;
    static constexpr uint32_t kCommonLetters = 0x800;

    uint32_t token_of(Text text) const;
    uint32_t required_token(Text text) const;
    void add_merges(const TextList& merges);
    void add_ranks(const IdRules& rules);
    void find_piece_ends(const TextList& tokens);
    void find_seams(const TextList& tokens);
    bool is_firm_letter(uint32_t code) const;
    bool is_firm(Text character) const;

    std::string prefix_, suffix_;
    std::optional<std::string> unknown_;
    bool has_ranks_, spells_bytes_, whole_word_first_, fuse_unknown_;

    std::vector<uint32_t> ids_;  // by token
    TextTable<Join> by_text_;    // each token, with its rank if the model has ranks
    HashFilter text_filter_;     // in front of by_text_
    uint32_t empty_token_ = kNone, unknown_token_ = kNone;
    std::array<uint32_t, kCommonLetters> common_letters_;  // tokens, by code point
    std::array<uint32_t, 256> byte_tokens_;                // all kNone without byte fallback
    JoinTable merges_;
    std::vector<bool> is_unused_;  // by token; empty if none is

    bool has_pieces_ = false;
    CharacterSet piece_ends_;  // the characters that never join a kWordStart after them

    // A *firm* character is never dropped or unknown, so nothing but a merge reaches across it.
    std::optional<Seams> seams_;  // none if the ends of a word are special
    bool are_all_firm_ = false;
    size_t longest_token_ = 0;  // in bytes
};

// Runs a model on one word at a time, for one thread.
class WordMerger {
public:
    explicit WordMerger(const IdModel& model) : model_(model) {}

    // Both take a word in valid UTF-8, which is not empty.
    // Its id, if it is a token and the model looks for that first.
    std::optional<uint32_t> whole_id(Text word);
    // The ids that merging gives. They last until the next call.
    const std::vector<uint32_t>& merge(Text word, Dropout& dropout);

protected:
    void spell(Text word);
    Text text_between(uint32_t start, uint32_t end) const;
    Join look_up(uint32_t start, uint32_t end) const;
    uint32_t letter_token(uint32_t place) const;
    uint32_t letter_count() const { return u32(letters_.size() - 1); }

    void add_letters(bool first_has_prefix, bool last_has_suffix);
    void merge_listed_pairs(Dropout& dropout);
    void merge_by_ranks(Dropout& dropout);
    void add_symbol(Text text, uint32_t token);
    bool has_byte_tokens(Text text) const;
    void add_waiting_unknown();

    const IdModel& model_;
    std::string spelled_;            // the word as its tokens spell it, and then some padding
    std::vector<uint32_t> letters_;  // where in it each letter starts, and where the last ends
    std::string affixed_;            // one letter with its prefix and suffix
    SymbolChain chain_;
    bool is_unknown_waiting_ = false;
    std::vector<uint32_t> output_;  // tokens, and in the end their ids
};

}  // namespace bpelab
