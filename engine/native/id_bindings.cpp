// The part of the Python module bpelab.kernels._native that serves tokenisers with ids.
#include <nanobind/stl/vector.h>

#include "id_encoder.hpp"
#include "rank_file.hpp"
#include "recounter.hpp"
#include "recover.hpp"
#include "string_bindings.hpp"
#include "utf8_check.hpp"

namespace bpelab {
namespace {

constexpr uint32_t kMaxId = (uint32_t{1} << 31) - 1;
// A shorter input is encoded in less time than it takes to get the GIL back from another thread.
constexpr size_t kLongInputBytes = 2048;

nb::tuple recover_merges(nb::handle token_sequence) {
    const nb::tuple tokens(token_sequence);
    const TextList texts = text_list(tokens);
    const auto found = without_gil([&] { return MergeRecoverer(texts).recover(); });
    const auto to_string = [&](uint32_t part) -> nb::object {
        if (part >= kFirstToken) return tokens[part - kFirstToken];
        return nb::steal(PyUnicode_FromOrdinal(static_cast<int>(part)));
    };
    nb::list merges;
    for (const auto& [left, right] : found)
        if (left != kNone) merges.append(nb::make_tuple(to_string(left), to_string(right)));
    return nb::make_tuple(merges, found.size() - merges.size());
}

nb::object clean_ranks(nb::handle source, size_t longest_token) {
    const Borrowed data(source);
    nb::dict ranks;
    for (RankFileReader reader(data.text()); !reader.is_done();) {
        if (!reader.next() || reader.letters().size() > longest_token) return nb::none();
        const auto length = static_cast<Py_ssize_t>(reader.letters().size());
        const size_t earlier = ranks.size();
        ranks[made(PyUnicode_FromKindAndData(PyUnicode_2BYTE_KIND, reader.letters().data(), length))] = reader.rank();
        if (ranks.size() == earlier) return nb::none();
    }
    return ranks;
}

uint32_t id_of(nb::handle number) {
    uint32_t id = 0;
    if (!nb::try_cast(number, id) || id > kMaxId) throw nb::value_error("an id or a rank is out of range");
    return id;
}

std::vector<uint32_t> id_list(nb::handle numbers) {
    std::vector<uint32_t> ids;
    for (nb::handle number : numbers) ids.push_back(id_of(number));
    return ids;
}

IdRules id_rules(nb::handle source) {
    const auto field = [&](const char* name) { return nb::getattr(source, name); };
    IdRules rules;
    rules.tokens = text_list(field("ids"));
    rules.ids = id_list(field("ids").attr("values")());
    rules.has_ranks = !field("ranks").is_none();
    rules.ids_are_ranks = field("ranks").is(field("ids"));
    if (rules.has_ranks && !rules.ids_are_ranks) {
        rules.ranked = text_list(field("ranks"));
        rules.ranks = id_list(field("ranks").attr("values")());
    } else if (const nb::object merges = field("merges"); !rules.has_ranks && !merges.is_none()) {
        for (nb::handle pair : merges) {
            add_text(rules.merges, nb::object(pair[0]));
            add_text(rules.merges, nb::object(pair[1]));
        }
    }
    rules.unused = text_list(field("unused"));
    rules.prefix = text_of(field("prefix"));
    rules.suffix = text_of(field("suffix"));
    if (!field("unknown").is_none()) rules.unknown = text_of(field("unknown"));
    rules.spells_bytes = nb::cast<bool>(field("spells_bytes"));
    rules.whole_word_first = nb::cast<bool>(field("whole_word_first"));
    rules.fuse_unknown = nb::cast<bool>(field("fuse_unknown"));
    rules.byte_fallback = nb::cast<bool>(field("byte_fallback"));
    return rules;
}

void make_encoder(IdEncoder* self, nb::handle source) {
    const IdRules rules = id_rules(source);
    const auto field = [&](const char* name) { return nb::getattr(source, name); };
    FirstSteps steps{StringDetector(text_list(field("raw_stops"))), piece_normalizer(field("normalizer")),
                     StringDetector(text_list(field("normalized_stops"))), word_cuts(field("cuts"))};
    without_gil([&] { new (self) IdEncoder(rules, std::move(steps)); });
}

Documents documents_of(nb::handle source) {
    Documents documents;
    const auto add_part = [&](nb::handle part) {
        const bool is_text = PyUnicode_Check(part.ptr());
        if (is_text) add_text(documents.texts, part);
        documents.parts.push_back(is_text ? Documents::kNextText : id_of(part));
    };
    for (nb::handle document : source) {
        if (PyUnicode_Check(document.ptr())) add_part(document);
        else for (nb::handle part : document) add_part(part);
        documents.parts.push_back(Documents::kEndOfDocument);
    }
    return documents;
}

template <class Work>
auto without_gil_if_long(size_t input_bytes, Work work) {
    return input_bytes < kLongInputBytes ? work() : without_gil(work);
}

// Runs encode(worker) on a worker of the encoder. Returns convert(worker), or None if `encode` gave false.
template <class Encode>
nb::object with_worker(IdEncoder& encoder, size_t input_bytes, Encode encode, nb::object (&convert)(const IdWorker&)) {
    std::unique_ptr<IdWorker> worker = encoder.take_worker();
    const bool is_done = without_gil_if_long(input_bytes, [&] { return encode(*worker); });
    nb::object result = is_done ? convert(*worker) : nb::none();
    encoder.give_back(std::move(worker));
    return result;
}

nb::object as_buffers(const IdWorker& worker) {
    const Text ids(reinterpret_cast<const char*>(worker.ids().begin()), worker.ids().size() * sizeof(uint32_t));
    const Text ends(reinterpret_cast<const char*>(worker.ends().data()), worker.ends().size() * sizeof(uint64_t));
    return nb::make_tuple(to_bytes(ids), to_bytes(ends));
}

nb::object as_list(const IdWorker& worker) {
    nb::object list = made(PyList_New(static_cast<Py_ssize_t>(worker.ids().size())));
    Py_ssize_t place = 0;
    for (const uint32_t id : worker.ids())
        PyList_SET_ITEM(list.ptr(), place++, made(PyLong_FromUnsignedLong(id)).release().ptr());
    return list;
}

nb::object encode_words(IdEncoder& self, nb::handle source, double dropout, uint64_t seed) {
    const TextList words = text_list(source);
    const auto encode = [&](IdWorker& worker) {
        worker.encode_words(words, {dropout, seed});
        return true;
    };
    return with_worker(self, words.bytes.size(), encode, as_list);
}

nb::object encode_documents(IdEncoder& self, nb::handle source, nb::handle before, nb::handle after, double dropout,
                            uint64_t seed) {
    const Documents documents = documents_of(source);
    const DocumentOptions options{id_list(before), id_list(after), dropout, seed};
    const auto encode = [&](IdWorker& worker) {
        worker.encode_documents(documents, options);
        return true;
    };
    return with_worker(self, documents.texts.bytes.size(), encode, as_buffers);
}

nb::object encode_raw(IdEncoder& self, nb::handle source, nb::handle before, nb::handle after, double dropout,
                      uint64_t seed) {
    TextList documents;
    for (nb::handle document : source) add_text_or_bytes(documents, document);
    const DocumentOptions options{id_list(before), id_list(after), dropout, seed};
    const auto encode = [&](IdWorker& worker) { return worker.encode_raw(documents, options); };
    return with_worker(self, documents.bytes.size(), encode, as_buffers);
}

nb::object encode_one(IdEncoder& self, nb::handle source) {
    TextList document;
    add_text(document, source);
    const auto encode = [&](IdWorker& worker) { return worker.encode_raw(document, {}); };
    return with_worker(self, document.bytes.size(), encode, as_list);
}

nb::object encode_lines(IdEncoder& self, nb::handle source, nb::handle before, nb::handle after, double dropout,
                        uint64_t seed) {
    const Borrowed block(source);
    const DocumentOptions options{id_list(before), id_list(after), dropout, seed};
    const auto encode = [&](IdWorker& worker) { return worker.encode_lines(block.text(), options); };
    return with_worker(self, block.text().size(), encode, as_buffers);
}

nb::object packed_ids(nb::handle id_array, size_t item_bytes) {
    if (item_bytes != 1 && item_bytes != 2 && item_bytes != 4) throw nb::value_error("an item has 1, 2 or 4 bytes");
    const Borrowed ids(id_array);
    const size_t size = ids.text().size() / sizeof(uint32_t) * item_bytes;
    nb::object packed = made(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    pack_ids(ids.text(), item_bytes, PyBytes_AS_STRING(packed.ptr()));
    return packed;
}

nb::bytes format_id_lines(nb::handle id_array, nb::handle end_array) {
    const Borrowed ids(id_array), ends(end_array);
    const Buffer<char> text = without_gil_if_long(ids.text().size(), [&] { return format_ids(ids.text(), ends.text()); });
    return to_bytes({text.begin(), text.size()});
}

bool is_utf8(nb::handle source) {
    const Borrowed block(source);
    return without_gil_if_long(block.text().size(), [&] { return Utf8Check::accepts(block.text()); });
}

template <class Item>
std::vector<Item> items_of(nb::handle buffer) {
    const Borrowed bytes(buffer);
    std::vector<Item> items(bytes.text().size() / sizeof(Item));
    if (!items.empty()) std::memcpy(items.data(), bytes.text().data(), items.size() * sizeof(Item));
    return items;
}

template <class Item>
nb::bytes bytes_of(const std::vector<Item>& items) {
    return to_bytes({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)});
}

Schedule schedule_of(nb::handle source) {
    return {items_of<uint32_t>(nb::getattr(source, "removed_at")), items_of<uint32_t>(nb::getattr(source, "split_at"))};
}

void make_recounter(Recounter* self, nb::handle source) {
    const IdRules rules = id_rules(source);
    without_gil([&] { new (self) Recounter(rules); });
}

nb::bytes recount(const Recounter& self, nb::handle words, nb::handle count_array, nb::handle source) {
    const Borrowed text(words);
    const std::vector<Count> counts = items_of<Count>(count_array);
    const Schedule schedule = schedule_of(source);
    return bytes_of(without_gil([&] { return self.recount({text.text(), counts.data(), counts.size()}, schedule); }));
}

nb::tuple token_parts(const Recounter& self, nb::handle numbers, nb::handle source) {
    const std::vector<uint32_t> ids = id_list(numbers);
    const Schedule schedule = schedule_of(source);
    const IdLists parts = without_gil([&] { return self.parts(ids, schedule); });
    return nb::make_tuple(bytes_of(parts.ids), bytes_of(parts.ends));
}

void raise_as_bpe_error(const std::exception_ptr& thrown, void*) {
    try {
        std::rethrow_exception(thrown);
    } catch (const UnknownText& error) {
        const nb::object kind = nb::module_::import_("bpelab.errors").attr("BpeError");
        PyErr_SetString(kind.ptr(), error.what());
    }
}

}  // namespace

void bind_ids(nb::module_& module) {
    nb::register_exception_translator(&raise_as_bpe_error);
    module.def("recover_merges", &recover_merges);
    module.def("clean_ranks", &clean_ranks);
    module.def("format_ids", &format_id_lines);
    module.def("pack_ids", &packed_ids);
    module.def("count_line_feeds", [](nb::handle block) { return count_line_feeds(Borrowed(block).text()); });
    module.def("is_utf8", &is_utf8);
    nb::class_<Recounter>(module, "Recounter")
        .def("__init__", &make_recounter)
        .def("recount", &recount)
        .def("parts", &token_parts);
    nb::class_<IdEncoder>(module, "IdEncoder")
        .def("__init__", &make_encoder)
        .def("encode_words", &encode_words)
        .def("encode_documents", &encode_documents)
        .def("encode_raw", &encode_raw)
        .def("encode_one", &encode_one)
        .def("encode_lines", &encode_lines);
}

}  // namespace bpelab
