// The part of the Python module bpelab.kernels._native that serves tokenisers with ids.
#include "binding_support.hpp"
#include "recover.hpp"

namespace bpelab {
namespace {

// Adds a string in UTF-8, without leaving a copy in the string as Python's own conversion does.
void add_text(TextList& list, nb::handle string) {
    PyObject* const object = string.ptr();
    if (!PyUnicode_Check(object)) throw nb::type_error("a string is needed");
    const Py_ssize_t length = PyUnicode_GetLength(object);
    const void* const data = PyUnicode_DATA(object);
    if (PyUnicode_IS_ASCII(object)) {
        list.bytes.append(static_cast<const char*>(data), static_cast<size_t>(length));
    } else {
        const auto kind = PyUnicode_KIND(object);
        for (Py_ssize_t at = 0; at < length; ++at) append_character(list.bytes, PyUnicode_READ(kind, data, at));
    }
    list.end_text();
}

TextList text_list(nb::handle strings) {
    TextList list;
    for (nb::handle string : strings) add_text(list, string);
    return list;
}

nb::tuple recover_merges(nb::handle token_sequence) {
    const nb::tuple tokens(token_sequence);
    const TextList texts = text_list(tokens);
    const RecoveredMerges found = without_gil([&] { return MergeRecoverer(texts).recover(); });
    const auto to_string = [&](const MergePart& part) -> nb::object {
        if (part.token != kNone) return tokens[part.token];
        const auto size = static_cast<Py_ssize_t>(part.text.size());
        return nb::steal(PyUnicode_DecodeUTF8(part.text.data(), size, "surrogatepass"));
    };
    nb::list merges;
    for (const auto& [left, right] : found.merges) merges.append(nb::make_tuple(to_string(left), to_string(right)));
    return nb::make_tuple(merges, found.unmade);
}

}  // namespace

void bind_ids(nb::module_& module) { module.def("recover_merges", &recover_merges); }

}  // namespace bpelab
