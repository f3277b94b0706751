// From Python's strings to the texts that the kernels for tokenisers with ids take.
#pragma once

#include <optional>

#include "binding_support.hpp"
#include "piece_normalizer.hpp"
#include "word_cuts.hpp"

namespace bpelab {

// Owns what a function of Python's C API has made, or raises its error.
inline nb::object made(PyObject* object) {
    if (!object) throw nb::python_error();
    return nb::steal(object);
}

// Adds a string in UTF-8, without leaving a copy in the string as Python's own conversion does.
inline void add_text(TextList& list, nb::handle string) {
    PyObject* const object = string.ptr();
    if (!PyUnicode_Check(object)) throw nb::type_error("a string is needed");
    const Py_ssize_t length = PyUnicode_GetLength(object);
    const void* const data = PyUnicode_DATA(object);
    if (PyUnicode_IS_ASCII(object)) {
        list.bytes.append(static_cast<const char*>(data), static_cast<size_t>(length));
    } else {
        const unsigned kind = PyUnicode_KIND(object);  // the bytes that each character takes in the string
        const size_t start = list.bytes.size();
        list.bytes.resize(start + static_cast<size_t>(length) * std::min<size_t>(kind + 1u, 4));
        char* end = &list.bytes[start];
        for (Py_ssize_t at = 0; at < length; ++at) end = write_character(end, PyUnicode_READ(kind, data, at));
        list.bytes.resize(static_cast<size_t>(end - list.bytes.data()));
    }
    list.end_text();
}

// Bytes are added as they are, unchecked.
inline void add_text_or_bytes(TextList& list, nb::handle text) {
    if (!PyBytes_Check(text.ptr())) return add_text(list, text);
    list.bytes += Borrowed(text).text();
    list.end_text();
}

inline TextList text_list(nb::handle strings) {
    TextList list;
    for (nb::handle string : strings) add_text(list, string);
    return list;
}

inline std::string text_of(nb::handle string) {
    TextList list;
    add_text(list, string);
    return list.bytes;
}

inline std::vector<WordCut> word_cuts(nb::handle listed) {
    std::vector<WordCut> cuts;
    for (nb::handle cut : listed) cuts.emplace_back(text_of(nb::getattr(cut, "kind")), text_of(nb::getattr(cut, "argument")));
    return cuts;
}

inline std::optional<PieceNormalizer> piece_normalizer(nb::handle step) {
    if (step.is_none()) return std::nullopt;
    const auto flag = [&](const char* name) { return nb::cast<bool>(nb::getattr(step, name)); };
    const Borrowed map(nb::getattr(step, "character_map"));
    return PieceNormalizer(map.text(), {flag("add_dummy_prefix"), flag("remove_extra_whitespaces"),
                                        flag("escape_whitespaces"), flag("treat_whitespace_as_suffix")});
}

}  // namespace bpelab
