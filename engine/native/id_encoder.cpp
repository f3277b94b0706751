#include "id_encoder.hpp"

#include <charconv>

namespace bpelab {
namespace {

template <class Number>
Number number_at(Text bytes, size_t index) {
    Number number;
    std::memcpy(&number, bytes.data() + index * sizeof(Number), sizeof(Number));
    return number;
}

}  // namespace

void IdCache::add(Text word, const std::vector<uint32_t>& ids) {
    if (word.size() > kLongestWord) return;
    const size_t other_bytes = table_.long_text_bytes() + spilled_.size() * sizeof(uint32_t);
    if (table_.size() >= kMostWords || other_bytes >= kMostOtherBytes) *this = IdCache();
    WordIds stored{u32(ids.size()), {}};
    if (ids.size() <= WordIds::kInline) {
        std::copy(ids.begin(), ids.end(), stored.ids);
    } else {
        stored.ids[0] = u32(spilled_.size());
        spilled_.insert(spilled_.end(), ids.begin(), ids.end());
    }
    table_.get(word, stored);
}

inline void IdCache::copy_ids(const WordIds& found, Buffer<uint32_t>& output) const {
    if (found.count > WordIds::kInline) return output.append(&spilled_[found.ids[0]], found.count);
    // Copying all and taking back the rest spares a branch that can't be predicted.
    const size_t size = output.size() + found.count;
    output.append(found.ids, WordIds::kInline);
    output.resize(size);
}

const EncodedIds& IdWorker::encode_words(const TextList& words, Dropout dropout) {
    begin_input(words.bytes);
    dropout_ = dropout;
    for (size_t place = 0; place < words.size(); ++place)
        if (!words[place].empty()) add_word(words[place]);
    encode_waiting_words();
    return output_;
}

const EncodedIds& IdWorker::encode_documents(const Documents& documents, const DocumentOptions& options) {
    begin_input(documents.texts.bytes);
    size_t next_text = 0;
    for (auto part = documents.parts.begin(); part != documents.parts.end(); ++part) {
        begin_document(options);
        for (; *part != Documents::kEndOfDocument; ++part) {
            if (*part == Documents::kNextText) {
                add_text(documents.texts[next_text++]);
                continue;
            }
            encode_waiting_words();
            output_.ids.push_back(*part);
            seed_dropout(options);
        }
        end_document(options);
    }
    return output_;
}

const EncodedIds& IdWorker::encode_lines(Text block, const DocumentOptions& options) {
    begin_input(block);
    for (size_t start = 0; start < block.size();) {
        const size_t end = std::min(block.find('\n', start), block.size());
        const bool has_crlf = start < end && end < block.size() && block[end - 1] == '\r';
        begin_document(options);
        add_text(block.substr(start, (has_crlf ? end - 1 : end) - start));
        end_document(options);
        start = end + 1;
    }
    return output_;
}

void IdWorker::begin_input(Text input) {
    check_utf8(input);
    input_end_ = input.data() + input.size();
    output_.ids.resize(0);
    output_.ends.clear();
}

void IdWorker::begin_document(const DocumentOptions& options) {
    output_.ids.append(options.before.data(), options.before.size());
    seed_dropout(options);
}

void IdWorker::end_document(const DocumentOptions& options) {
    encode_waiting_words();
    output_.ids.append(options.after.data(), options.after.size());
    output_.ends.push_back(output_.ids.size());
}

// The numbers depend only on the document's seed, and on how many ids it has so far.
void IdWorker::seed_dropout(const DocumentOptions& options) {
    constexpr uint64_t kStride = 0xD1342543DE82EF95;
    const uint64_t document_seed = options.seed + output_.ends.size();
    const uint64_t place = output_.ids.size() - (output_.ends.empty() ? 0 : output_.ends.back());
    dropout_ = Dropout(options.dropout, ((document_seed << 20) + place) * kStride);
}

void IdWorker::add_text(Text text) {
    const auto on_word = [this](Text word) { add_word(word); };
    cut_words(cuts_, 0, text, on_word);
}

inline void IdWorker::add_word(Text word) {
    if (dropout_.is_on()) {
        merge_and_output(word);
        return;
    }
    model_.for_each_piece(word, [this](Text piece) {
        waiting_[waiting_count_++] = piece;
        if (waiting_count_ == waiting_.size()) encode_waiting_words();
    });
}

void IdWorker::encode_waiting_words() {
    cache_.look_up(waiting_.data(), waiting_count_, input_end_, [this](Text word, const IdCache::WordIds* found) {
        if (found) cache_.copy_ids(*found, output_.ids);
        else cache_.add(word, merge_and_output(word));
    });
    waiting_count_ = 0;
}

const std::vector<uint32_t>& IdWorker::merge_and_output(Text word) {
    if (word.size() > kHugeWord) saw_huge_word_ = true;
    const std::vector<uint32_t>& ids = merger_.encode(word, dropout_);
    output_.ids.append(ids.data(), ids.size());
    return ids;
}

std::unique_ptr<IdWorker> IdEncoder::take_worker() {
    const std::lock_guard<std::mutex> locked(mutex_);
    if (idle_.empty()) return std::make_unique<IdWorker>(model_, cuts_);
    std::unique_ptr<IdWorker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
}

void IdEncoder::give_back(std::unique_ptr<IdWorker> worker) {
    if (worker->is_bloated()) return;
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

}  // namespace bpelab
