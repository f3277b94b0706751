// The scanners' part of the Python module bpelab.kernels._native.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <optional>

#include "patterns.hpp"

namespace nb = nanobind;

namespace bpelab {
namespace {

// A shorter text is scanned in less time than it takes to get the GIL back from another thread.
constexpr size_t kLongTextBytes = 4096;

std::vector<std::string_view> find_words(Scanner scanner, std::string_view text) {
    std::optional<nb::gil_scoped_release> released;
    if (text.size() >= kLongTextBytes) released.emplace();
    std::vector<std::string_view> words;
    words.reserve(text.size() / 4 + 1);
    scan_words(scanner, text, [&](std::string_view word) { words.push_back(word); });
    return words;
}

nb::list scan(std::string_view scanner, nb::str text) {
    // A copy, since a string keeps its own UTF-8 for as long as it lives.
    const auto utf8 = nb::steal<nb::bytes>(PyUnicode_AsUTF8String(text.ptr()));
    if (!utf8.is_valid()) throw nb::python_error();
    nb::list words;
    for (const std::string_view word : find_words(scanner_named(scanner), {utf8.c_str(), utf8.size()}))
        words.append(nb::str(word.data(), word.size()));
    return words;
}

}  // namespace

void bind_patterns(nb::module_& module) { module.def("scan_words", &scan); }

}  // namespace bpelab
