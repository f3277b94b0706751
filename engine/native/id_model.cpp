#include "id_model.hpp"

namespace bpelab {
namespace {

constexpr size_t kPadding = sizeof(Key);
constexpr size_t kLongestWord = size_t{1} << 30;  // bytes; places in its spelling must fit 32 bits

std::string byte_token_text(size_t byte) {
    constexpr Text kDigits = "0123456789ABCDEF";
    return {'<', '0', 'x', kDigits[byte / 16], kDigits[byte % 16], '>'};
}

// The text without as many first characters as `prefix` has, whichever they are.
Text without_prefix(Text text, Text prefix) {
    size_t at = 0;
    for (const char byte : prefix)
        if (starts_character(byte) && at < text.size()) read_character(text, at);
    return text.substr(at);
}

// The bytes that a token spells. Any other character in it gives a byte that no UTF-8 has.
Text unspelled(Text token, std::string& storage) {
    static constexpr auto kByteOfChar = [] {
        std::array<char, 0x200> bytes{};
        for (char& byte : bytes) byte = '\xFF';
        for (size_t byte = 0; byte < kCharOfByte.size(); ++byte) bytes[kCharOfByte[byte]] = static_cast<char>(byte);
        return bytes;
    }();
    if (storage.size() < token.size()) storage.resize(token.size());
    size_t size = 0;
    for (size_t at = 0; at < token.size();)
        storage[size++] = kByteOfChar[std::min<size_t>(read_character(token, at), kByteOfChar.size() - 1)];
    return {storage.data(), size};
}

}  // namespace

IdModel::IdModel(const IdRules& rules)
    : prefix_(rules.prefix),
      suffix_(rules.suffix),
      unknown_(rules.unknown),
      has_ranks_(rules.has_ranks),
      spells_bytes_(rules.spells_bytes),
      whole_word_first_(rules.whole_word_first),
      fuse_unknown_(rules.fuse_unknown),
      ids_(rules.ids),
      by_text_(rules.tokens.size()),
      text_filter_(rules.tokens.size()),
      merges_(rules.merges.size() / 2) {
    common_letters_.fill(kNone);
    for (uint32_t token = 0; token < rules.tokens.size(); ++token) {
        const Text text = rules.tokens[token];
        if (text.empty()) {
            empty_token_ = token;
            continue;
        }
        longest_token_ = std::max(longest_token_, text.size());
        by_text_.get(text, Join{rules.ids_are_ranks ? ids_[token] : kNone, token});
        text_filter_.add(Key::of(text).hash());
        size_t end = 0;
        const uint32_t code = read_character(text, end);
        if (end == text.size() && code < kCommonLetters) common_letters_[code] = token;
    }
    if (unknown_) unknown_token_ = token_of(*unknown_);
    for (size_t byte = 0; byte < byte_tokens_.size(); ++byte)
        byte_tokens_[byte] = rules.byte_fallback ? token_of(byte_token_text(byte)) : kNone;
    add_merges(rules.merges);
    add_ranks(rules);
    find_piece_ends(rules.tokens);
    find_seams(rules.tokens);
}

uint32_t IdModel::token_of(Text text) const {
    if (text.empty()) return empty_token_;
    const Join* found = by_text_.find(text);
    return found ? found->token : kNone;
}

uint32_t IdModel::required_token(Text text) const {
    const uint32_t token = token_of(text);
    if (token == kNone) throw std::invalid_argument("the rules name a token that has no id");
    return token;
}

void IdModel::add_merges(const TextList& merges) {
    std::string joined;
    for (size_t rank = 0; rank < merges.size() / 2; ++rank) {
        const Text left = merges[2 * rank], right = merges[2 * rank + 1];
        joined.assign(left).append(without_prefix(right, prefix_));
        merges_.set(required_token(left), required_token(right), {u32(rank), required_token(joined)});
    }
}

void IdModel::add_ranks(const IdRules& rules) {
    for (size_t place = 0; place < rules.ranked.size(); ++place) {
        const Text text = rules.ranked[place];
        if (text.empty()) continue;
        Join* const found = by_text_.find(text, rules.ranked.bytes_end());
        if (!found) throw std::invalid_argument("a ranked token has no id");
        found->rank = rules.ranks[place];
    }
    if (rules.unused.size() > 0) is_unused_.resize(ids_.size());
    for (size_t place = 0; place < rules.unused.size(); ++place)
        if (const uint32_t token = token_of(rules.unused[place]); token != kNone) is_unused_[token] = true;
}

// `piece_ends` in bpelab/kernels/python/id_encoder.py explains the conditions.
void IdModel::find_piece_ends(const TextList& tokens) {
    const bool treats_words_specially = spells_bytes_ || whole_word_first_ || !prefix_.empty() || !suffix_.empty();
    const bool could_be_unknown = token_of(kWordStart) == kNone || (unknown_ && unknown_->find(kWordStart) != Text::npos);
    has_pieces_ = !treats_words_specially && !could_be_unknown;
    if (!has_pieces_) return;
    for (size_t token = 0; token < tokens.size(); ++token) {
        const Text text = tokens[token];
        if (!text.empty() && !has_several_characters(text)) piece_ends_.set(character_before(text, text.size()), true);
    }
    for (size_t token = 0; token < tokens.size(); ++token) {
        const Text text = tokens[token];
        for (size_t at = text.find(kWordStart, 1); at != Text::npos; at = text.find(kWordStart, at + 1))
            piece_ends_.set(character_before(text, at), false);
    }
}

void IdModel::find_seams(const TextList& tokens) {
    if (!prefix_.empty() || !suffix_.empty()) return;
    seams_.emplace(tokens.size());
    std::string storage;
    for (size_t token = 0; token < tokens.size(); ++token)
        seams_->add_token(spells_bytes_ ? unspelled(tokens[token], storage) : tokens[token]);
    // With ranks, bytes take a symbol's place after merging, so they join nothing.
    const bool falls_back = has_ranks_ && std::count(byte_tokens_.begin(), byte_tokens_.end(), kNone) == 0;
    const auto is_firm_byte = [&](uint32_t code) { return is_firm_letter(code); };
    are_all_firm_ = falls_back || (spells_bytes_ && std::all_of(kCharOfByte.begin(), kCharOfByte.end(), is_firm_byte));
}

// With ranks, a symbol that spells the unknown token is unknown too.
bool IdModel::is_firm_letter(uint32_t code) const {
    char bytes[kPadding];
    const Text letter(bytes, static_cast<size_t>(write_character(bytes, code) - bytes));
    if (has_ranks_ && unknown_ && unknown_->find(letter) != Text::npos) return false;
    return (code < kCommonLetters ? common_letters_[code] : token_of(letter)) != kNone;
}

bool IdModel::is_firm(Text character) const {
    size_t at = 0;
    if (!spells_bytes_) return is_firm_letter(read_character(character, at));
    const auto is_firm_byte = [&](char byte) { return is_firm_letter(kCharOfByte[static_cast<unsigned char>(byte)]); };
    return std::all_of(character.begin(), character.end(), is_firm_byte);
}

size_t IdModel::next_seam(Text word, size_t start) const {
    if (!seams_) return word.size();
    const auto is_firm_at = [&](size_t at) { return is_firm(word.substr(at, character_bytes(word[at]))); };
    for (size_t edge; (edge = start + character_bytes(word[start])) < word.size(); start = edge)
        if (seams_->has(word, start, edge) && (are_all_firm_ || (is_firm_at(start) && is_firm_at(edge)))) return edge;
    return word.size();
}

std::optional<uint32_t> WordMerger::whole_id(Text word) {
    if (!model_.whole_word_first_ || word.size() > model_.longest_token_) return std::nullopt;
    spell(word);
    const uint32_t token = look_up(0, letter_count()).token;
    return token == kNone ? std::nullopt : std::optional(model_.ids_[token]);
}

const std::vector<uint32_t>& WordMerger::merge(Text word, Dropout& dropout) {
    spell(word);
    output_.clear();
    chain_.clear();
    if (model_.has_ranks_) merge_by_ranks(dropout);
    else merge_listed_pairs(dropout);
    for (uint32_t& token : output_) token = model_.ids_[token];
    return output_;
}

void WordMerger::spell(Text word) {
    if (word.size() > kLongestWord) throw UnknownText("the text holds a word of more than 1 GiB, the limit");
    spelled_.resize(2 * word.size() + kPadding);
    letters_.clear();
    char* end = spelled_.data();
    for (const char byte : word) {
        if (model_.spells_bytes_ || starts_character(byte)) letters_.push_back(u32(static_cast<size_t>(end - spelled_.data())));
        if (model_.spells_bytes_) end = write_character(end, kCharOfByte[static_cast<unsigned char>(byte)]);
        else *end++ = byte;
    }
    letters_.push_back(u32(static_cast<size_t>(end - spelled_.data())));
}

Text WordMerger::text_between(uint32_t start, uint32_t end) const {
    return {spelled_.data() + letters_[start], letters_[end] - letters_[start]};
}

// The token that these letters spell, and its rank.
Join WordMerger::look_up(uint32_t start, uint32_t end) const {
    const Text text = text_between(start, end);
    const Key key = Key::of(text, spelled_.size() - letters_[start]);
    if (!model_.text_filter_.may_hold(key.hash())) return {};
    const Join* found = model_.by_text_.find(key, text);
    return found ? *found : Join{};
}

uint32_t WordMerger::letter_token(uint32_t place) const {
    size_t at = letters_[place];
    const uint32_t code = read_character(spelled_, at);
    return code < IdModel::kCommonLetters ? model_.common_letters_[code] : look_up(place, place + 1).token;
}

// Outputs the tokens with which a model that lists its merges starts.
void WordMerger::add_letters(bool first_has_prefix, bool last_has_suffix) {
    for (uint32_t place = 0; place < letter_count(); ++place) {
        const Text prefix = place > 0 || first_has_prefix ? model_.prefix_ : Text();
        const Text suffix = place + 1 == letter_count() && last_has_suffix ? model_.suffix_ : Text();
        if (prefix.empty() && suffix.empty()) {
            add_symbol(text_between(place, place + 1), letter_token(place));
        } else {
            affixed_.assign(prefix).append(text_between(place, place + 1)).append(suffix);
            add_symbol(affixed_, model_.token_of(affixed_));
        }
    }
    add_waiting_unknown();
}

void WordMerger::merge_listed_pairs(Dropout& dropout) {
    add_letters(false, true);
    for (const uint32_t token : output_) chain_.push_back(token);
    const auto find = [&](uint32_t start, uint32_t middle, uint32_t) {
        return model_.merges_.find(chain_.token(start), chain_.token(middle));
    };
    chain_.merge(find, dropout);
    output_.clear();
    for (uint32_t start = 0; start < chain_.size(); start = chain_.end_of(start)) output_.push_back(chain_.token(start));
}

void WordMerger::merge_by_ranks(Dropout& dropout) {
    for (uint32_t place = 0; place < letter_count(); ++place) chain_.push_back(letter_token(place));
    chain_.merge([&](uint32_t start, uint32_t, uint32_t end) { return look_up(start, end); }, dropout);
    if (!model_.is_unused_.empty()) chain_.split_again([&](uint32_t token) { return model_.is_unused_[token]; });
    for (uint32_t start = 0; start < chain_.size(); start = chain_.end_of(start)) {
        const uint32_t token = chain_.token(start);
        add_symbol(text_between(start, chain_.end_of(start)), token == model_.unknown_token_ ? kNone : token);
    }
    add_waiting_unknown();
}

// Outputs a symbol's token. If it has none, bytes or the unknown token take its place, or it is dropped.
void WordMerger::add_symbol(Text text, uint32_t token) {
    if (token != kNone) {
        add_waiting_unknown();
        output_.push_back(token);
    } else if (has_byte_tokens(text)) {
        if (model_.has_ranks_) add_waiting_unknown();  // in `tokenizers`, it waits for the bytes too
        for (const char byte : text) output_.push_back(model_.byte_tokens_[static_cast<unsigned char>(byte)]);
    } else if (model_.unknown_) {
        if (model_.unknown_token_ == kNone)
            throw UnknownText("the unknown token " + *model_.unknown_ + " is not in the vocabulary");
        if (!model_.fuse_unknown_) add_waiting_unknown();
        is_unknown_waiting_ = true;
    } else if (model_.has_ranks_) {
        throw UnknownText("the text holds a byte that the tokenizer has no token for");
    }
}

bool WordMerger::has_byte_tokens(Text text) const {
    const auto has_token = [&](char byte) { return model_.byte_tokens_[static_cast<unsigned char>(byte)] != kNone; };
    return std::all_of(text.begin(), text.end(), has_token);
}

void WordMerger::add_waiting_unknown() {
    if (is_unknown_waiting_) output_.push_back(model_.unknown_token_);
    is_unknown_waiting_ = false;
}

}  // namespace bpelab
