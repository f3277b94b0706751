// What the files of bindings share.
#pragma once

#include <nanobind/nanobind.h>

#include "text.hpp"

namespace nb = nanobind;

namespace bpelab {

// The bytes of any buffer, held in place for as long as this lives.
class Borrowed {
public:
    explicit Borrowed(nb::handle object) {
        if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_SIMPLE) != 0) throw nb::python_error();
    }
    Borrowed(const Borrowed&) = delete;
    ~Borrowed() { PyBuffer_Release(&view_); }
    Text text() const { return {static_cast<const char*>(view_.buf), static_cast<size_t>(view_.len)}; }

private:
    Py_buffer view_;
};

template <class Work>
auto without_gil(Work work) {
    nb::gil_scoped_release released;
    return work();
}

inline nb::bytes to_bytes(Text text) { return nb::bytes(text.empty() ? "" : text.data(), text.size()); }

}  // namespace bpelab
