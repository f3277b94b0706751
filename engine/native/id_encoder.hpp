// Turning documents into token ids. The definition is bpelab/kernels/python/id_encoder.py.
#pragma once

#include <memory>
#include <mutex>

#include "document_counter.hpp"
#include "id_words.hpp"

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

// The steps before a document is cut into words. IdRules in bpelab/kernels/id_rules.py says what each means.
struct FirstSteps {
    StringDetector raw_stops;
    std::optional<PieceNormalizer> normalizer;
    StringDetector normalized_stops;
    std::vector<WordCut> cuts;
};

// Encodes documents on one thread at a time. If it throws, it is spoiled.
class IdWorker {
public:
    IdWorker(const IdModel& model, const FirstSteps& steps, CurrentCache<IdCache>& caches)
        : model_(model), steps_(steps), normalizer_(steps.normalizer), words_(model, caches) {}

    void encode_words(const TextList& words, Dropout dropout);
    void encode_documents(const Documents& documents, const DocumentOptions& options);
    // These two take raw documents. They return false, with no result, if one is left to the caller.
    bool encode_raw(const TextList& documents, const DocumentOptions& options);
    bool encode_lines(Text block, const DocumentOptions& options);

    // The result lasts until the next call: all ids, and where each document's ids end.
    const Buffer<uint32_t>& ids() const { return words_.ids(); }
    const std::vector<uint64_t>& ends() const { return ends_; }

    void rest() { words_.end(); }
    // Whether a huge word or input has left it with more memory than is worth keeping.
    bool is_bloated() const { return words_.saw_huge_word() || ids().size() > kHugeOutput; }

private:
    static constexpr size_t kHugeOutput = size_t{1} << 24;

    void begin_input(Text input);
    void begin_document(const DocumentOptions& options);
    void end_document(const DocumentOptions& options);
    void seed_dropout(const DocumentOptions& options);
    bool add_raw_document(Text document, const DocumentOptions& options);
    template <class ForEachWord>
    void add_words(ForEachWord for_each_word);
    void add_text(Text text);

    const IdModel& model_;
    const FirstSteps& steps_;
    std::optional<PieceNormalizer> normalizer_;  // a copy, since it holds its output
    WordStream words_;
    Dropout dropout_;
    std::vector<uint64_t> ends_;
};

// A model, its cache and its idle workers. Any number of threads can use it at once.
class IdEncoder {
public:
    IdEncoder(const IdRules& rules, FirstSteps steps) : model_(rules), steps_(std::move(steps)) {}

    // Gives out an idle worker, or a new one if all are busy.
    std::unique_ptr<IdWorker> take_worker();
    void give_back(std::unique_ptr<IdWorker> worker);

private:
    const IdModel model_;
    const FirstSteps steps_;
    CurrentCache<IdCache> caches_;
    std::mutex mutex_;  // guards `idle_`
    std::vector<std::unique_ptr<IdWorker>> idle_;
};

// A line for each document, with spaces between its ids. Neither array need be aligned.
Buffer<char> format_ids(Text id_bytes, Text end_bytes);

// Writes the ids as little-endian numbers of `item_bytes` each, which is 1, 2 or 4. They need not be aligned.
void pack_ids(Text id_bytes, size_t item_bytes, char* out);

}  // namespace bpelab
