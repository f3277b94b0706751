#include "id_encoder.hpp"

#include <charconv>

#include "utf8_check.hpp"

namespace bpelab {
namespace {

template <class Number>
Number number_at(Text bytes, size_t index) {
    Number number;
    std::memcpy(&number, bytes.data() + index * sizeof(Number), sizeof(Number));
    return number;
}

template <class Item>
void pack_as(Text id_bytes, char* out) {
    for (size_t place = 0; place < id_bytes.size() / sizeof(uint32_t); ++place) {
        const auto item = static_cast<Item>(number_at<uint32_t>(id_bytes, place));
        std::memcpy(out + place * sizeof item, &item, sizeof item);
    }
}

}  // namespace

// for_each_word(on_word) gives the words. What to do with each is settled once for all of them.
template <class ForEachWord>
void IdWorker::add_words(ForEachWord for_each_word) {
    const auto add = [this](Text word) { words_.add(word); };
    if (dropout_.is_on()) for_each_word([this](Text word) { words_.add_with_dropout(word, dropout_); });
    else if (model_.has_pieces()) for_each_word([&](Text word) { model_.for_each_piece(word, add); });
    else for_each_word(add);
}

void IdWorker::add_text(Text text) {
    add_words([&](auto on_word) { cut_words(steps_.cuts, 0, text, on_word); });
}

void IdWorker::encode_words(const TextList& words, Dropout dropout) {
    begin_input(words.bytes);
    dropout_ = dropout;
    add_words([&](auto on_word) {
        for (size_t place = 0; place < words.size(); ++place)
            if (!words[place].empty()) on_word(words[place]);
    });
    words_.flush();
}

void IdWorker::encode_documents(const Documents& documents, const DocumentOptions& options) {
    begin_input(documents.texts.bytes);
    size_t next_text = 0;
    for (auto part = documents.parts.begin(); part != documents.parts.end(); ++part) {
        begin_document(options);
        for (; *part != Documents::kEndOfDocument; ++part) {
            if (*part == Documents::kNextText) {
                add_text(documents.texts[next_text++]);
                continue;
            }
            words_.flush();
            words_.add_ids({&*part, 1});
            seed_dropout(options);
        }
        end_document(options);
    }
}

bool IdWorker::encode_raw(const TextList& documents, const DocumentOptions& options) {
    begin_input(documents.bytes);
    for (size_t place = 0; place < documents.size(); ++place)
        if (!add_raw_document(documents[place], options)) return false;
    return true;
}

bool IdWorker::encode_lines(Text block, const DocumentOptions& options) {
    begin_input(block);
    for (size_t start = 0; start < block.size();) {
        const size_t end = std::min(block.find('\n', start), block.size());
        const bool has_crlf = start < end && end < block.size() && block[end - 1] == '\r';
        if (!add_raw_document(block.substr(start, (has_crlf ? end - 1 : end) - start), options)) return false;
        start = end + 1;
    }
    return true;
}

void IdWorker::begin_input(Text input) {
    check_utf8(input);
    words_.begin();
    words_.read_from(input);
    ends_.clear();
}

bool IdWorker::add_raw_document(Text document, const DocumentOptions& options) {
    if (steps_.raw_stops.finds(document)) return false;
    if (normalizer_) {
        try {
            document = normalizer_->apply(document);
        } catch (const BadText&) {
            return false;  // the caller's normalizer explains what is wrong with the map
        }
        words_.read_from(document);
    }
    if (steps_.normalized_stops.finds(document)) return false;
    begin_document(options);
    add_text(document);
    end_document(options);
    return true;
}

void IdWorker::begin_document(const DocumentOptions& options) {
    words_.add_ids({options.before.data(), options.before.size()});
    seed_dropout(options);
}

void IdWorker::end_document(const DocumentOptions& options) {
    words_.flush();
    words_.add_ids({options.after.data(), options.after.size()});
    ends_.push_back(ids().size());
}

// The numbers depend only on the document's seed, and on how many ids it has so far.
void IdWorker::seed_dropout(const DocumentOptions& options) {
    constexpr uint64_t kStride = 0xD1342543DE82EF95;
    const uint64_t document_seed = options.seed + ends_.size();
    const uint64_t place = ids().size() - (ends_.empty() ? 0 : ends_.back());
    dropout_ = Dropout(options.dropout, ((document_seed << 20) + place) * kStride);
}

std::unique_ptr<IdWorker> IdEncoder::take_worker() {
    const std::lock_guard<std::mutex> locked(mutex_);
    if (idle_.empty()) return std::make_unique<IdWorker>(model_, steps_, caches_);
    std::unique_ptr<IdWorker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
}

void IdEncoder::give_back(std::unique_ptr<IdWorker> worker) {
    if (worker->is_bloated()) return;
    worker->rest();
    const std::lock_guard<std::mutex> locked(mutex_);
    idle_.push_back(std::move(worker));
}

Buffer<char> format_ids(Text id_bytes, Text end_bytes) {
    constexpr size_t kLongestId = 10;  // digits
    const size_t id_count = id_bytes.size() / sizeof(uint32_t), line_count = end_bytes.size() / sizeof(uint64_t);
    Buffer<char> text(id_count * (kLongestId + 1) + line_count);
    char* out = text.begin();
    size_t place = 0;
    for (size_t line = 0; line < line_count; ++line) {
        const uint64_t end = number_at<uint64_t>(end_bytes, line);
        if (end < place || end > id_count) throw std::invalid_argument("the ends don't fit the ids");
        for (; place < end; ++place) {
            out = std::to_chars(out, out + kLongestId, number_at<uint32_t>(id_bytes, place)).ptr;
            if (place + 1 < end) *out++ = ' ';
        }
        *out++ = '\n';
    }
    text.resize(static_cast<size_t>(out - text.begin()));
    return text;
}

void pack_ids(Text id_bytes, size_t item_bytes, char* out) {
    if (item_bytes == 1) pack_as<uint8_t>(id_bytes, out);
    else if (item_bytes == 2) pack_as<uint16_t>(id_bytes, out);
    else pack_as<uint32_t>(id_bytes, out);
}

}  // namespace bpelab
