// Turning documents into token ids. The definition is bpelab/kernels/python/id_encoder.py.
#pragma once

#include <memory>
#include <mutex>

#include "id_model.hpp"

namespace bpelab {

struct DocumentOptions {
    std::vector<uint32_t> before, after;  // the ids around each document
    double dropout;
    uint64_t seed;  // of the first document
};

// Documents whose parts are texts and ids. An entry of `parts` is an id, or one of two marks.
struct Documents {
    static constexpr uint32_t kNextText = kNone - 1, kEndOfDocument = kNone;
    TextList texts;
    std::vector<uint32_t> parts;
};

// The ids of several documents, and where each document's ids end.
struct EncodedIds {
    Buffer<uint32_t> ids;
    std::vector<uint64_t> ends;
};

// The ids of the words that were seen. When it is full, it starts afresh.
class IdCache {
public:
    // With its key, it fills half a cache line.
    struct WordIds {
        static constexpr size_t kInline = 3;
        uint32_t count;
        uint32_t ids[kInline];  // if there are more, the first says where they stand in `spilled_`
    };

    // Calls visit(word, its WordIds or null) for up to kBatchRuns words. A visit may add to the cache.
    template <class Visit>
    void look_up(const Text* words, size_t count, const char* readable_end, Visit visit) {
        table_.look_up_batch(count, [&](size_t i) { return words[i]; }, readable_end, visit);
    }
    void add(Text word, const std::vector<uint32_t>& ids);
    void copy_ids(const WordIds& found, Buffer<uint32_t>& output) const;

private:
    static constexpr size_t kMostWords = size_t{1} << 19;
    static constexpr size_t kMostOtherBytes = size_t{24} << 20;  // of long words and spilled ids
    static constexpr size_t kLongestWord = 256;

    TextTable<WordIds> table_;
    std::vector<uint32_t> spilled_;
};

// Encodes documents on one thread at a time, with a cache of its own. If it throws, it is spoiled.
class IdWorker {
public:
    IdWorker(const IdModel& model, const std::vector<WordCut>& cuts) : model_(model), cuts_(cuts), merger_(model) {}

    // Each result lasts until the next call.
    const EncodedIds& encode_words(const TextList& words, Dropout dropout);
    const EncodedIds& encode_documents(const Documents& documents, const DocumentOptions& options);
    const EncodedIds& encode_lines(Text block, const DocumentOptions& options);

    // Whether a huge word or input has left it with more memory than is worth keeping.
    bool is_bloated() const { return saw_huge_word_ || output_.ids.size() > kHugeOutput; }

private:
    static constexpr size_t kHugeWord = size_t{1} << 19, kHugeOutput = size_t{1} << 24;

    void begin_input(Text input);
    void begin_document(const DocumentOptions& options);
    void end_document(const DocumentOptions& options);
    void seed_dropout(const DocumentOptions& options);
    void add_text(Text text);
    void add_word(Text word);
    void encode_waiting_words();
    const std::vector<uint32_t>& merge_and_output(Text word);

    const IdModel& model_;
    const std::vector<WordCut>& cuts_;
    WordMerger merger_;
    IdCache cache_;
    Dropout dropout_;
    const char* input_end_ = nullptr;
    std::array<Text, kBatchRuns> waiting_;  // words are looked up in batches, so that their fetches overlap
    size_t waiting_count_ = 0;
    EncodedIds output_;
    bool saw_huge_word_ = false;
};

// A model and its idle workers. Any number of threads can use it at once.
class IdEncoder {
public:
    IdEncoder(const IdRules& rules, std::vector<WordCut> cuts) : model_(rules), cuts_(std::move(cuts)) {}

    // Gives out the worker that was used last, whose cache is warmest, or a new one if all are busy.
    std::unique_ptr<IdWorker> take_worker();
    void give_back(std::unique_ptr<IdWorker> worker);

private:
    const IdModel model_;
    const std::vector<WordCut> cuts_;
    std::mutex mutex_;  // guards `idle_`
    std::vector<std::unique_ptr<IdWorker>> idle_;
};

// A line for each document, with spaces between its ids. Neither array need be aligned.
Buffer<char> format_ids(Text id_bytes, Text end_bytes);

}  // namespace bpelab
