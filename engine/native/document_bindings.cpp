// The part of the Python module bpelab.kernels._native that counts the words of documents.
#include <nanobind/stl/vector.h>

#include "document_counter.hpp"
#include "string_bindings.hpp"

namespace bpelab {
namespace {

bool flag_of(nb::handle object, const char* name) { return nb::cast<bool>(nb::getattr(object, name)); }

std::optional<SpaceCut> space_cut_of(nb::handle cut) {
    if (cut.is_none()) return std::nullopt;
    const auto field = [&](const char* name) { return text_of(nb::getattr(cut, name)); };
    return SpaceCut(field("side") == "after", field("space"), field("unless_beside"));
}

void make_counter(DocumentCounter* self, nb::handle rules) {
    const auto field = [&](const char* name) { return nb::getattr(rules, name); };
    const nb::object longest = field("longest_document");
    new (self) DocumentCounter({word_cuts(field("cuts")), space_cut_of(field("space_cut")),
                                piece_normalizer(field("normalizer")), flag_of(rules, "spells_bytes"),
                                text_of(field("kept_end")).size(),
                                longest.is_none() ? SIZE_MAX : nb::cast<size_t>(longest),
                                StringDetector(text_list(field("raw_stops"))),
                                StringDetector(text_list(field("normalized_stops")))});
}

DocumentCounter::Indexes add_lines(DocumentCounter& self, nb::handle source, uint64_t first_number) {
    const Borrowed block(source);
    return without_gil([&] { return self.add_lines(block.text(), first_number); });
}

DocumentCounter::Indexes add_documents(DocumentCounter& self, nb::handle source, uint64_t first_number) {
    const TextList documents = text_list(source);
    return without_gil([&] { return self.add_documents(documents, first_number); });
}

void add_prepared(DocumentCounter& self, nb::handle source, const std::vector<uint64_t>& numbers,
                  uint64_t skipped_words) {
    const TextList texts = text_list(source);
    if (texts.size() != numbers.size()) throw nb::value_error("each text needs a number");
    without_gil([&] { self.add_prepared(texts, numbers, skipped_words); });
}

size_t characters_in(const DocumentCounter&, nb::handle source) {
    const Borrowed block(source);
    return without_gil([&] { return count_characters(block.text()); });
}

nb::tuple result(const DocumentCounter& self) {
    const OwnedWordList list = without_gil([&] { return self.result(); });
    const Text counts(reinterpret_cast<const char*>(list.counts.begin()), list.counts.size() * sizeof(Count));
    return nb::make_tuple(to_bytes({list.words.begin(), list.words.size()}), to_bytes(counts));
}

}  // namespace

void bind_documents(nb::module_& module) {
    nb::class_<DocumentCounter>(module, "DocumentCounter")
        .def("__init__", &make_counter)
        .def("add_lines", &add_lines)
        .def("add_documents", &add_documents)
        .def("add_prepared", &add_prepared)
        .def("characters_in", &characters_in)
        .def("absorb", &DocumentCounter::absorb, nb::call_guard<nb::gil_scoped_release>())
        .def("result", &result);
}

}  // namespace bpelab
