// The kernels as the Python module bpelab.kernels._native. Long calls release the GIL.
// Its types are in bpelab/kernels/_native.pyi, and its contract in bpelab/kernels/protocols.py.
#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <random>

#include "binding_support.hpp"
#include "counter.hpp"
#include "learner.hpp"
#include "segmenter.hpp"

using namespace bpelab;

namespace {

template <class Work>
auto with_word_list(nb::handle words, nb::handle counts, Work work) {
    const Borrowed text(words), numbers(counts);
    const WordList list{text.text(), reinterpret_cast<const Count*>(numbers.text().data()),
                        numbers.text().size() / sizeof(Count)};
    return without_gil([&] { return work(list); });
}

Text utf8(nb::handle string) {
    Py_ssize_t size;
    const char* bytes = PyUnicode_AsUTF8AndSize(string.ptr(), &size);
    if (!bytes) throw nb::python_error();
    return {bytes, static_cast<size_t>(size)};
}

nb::str to_str(Text text) { return nb::str(text.empty() ? "" : text.data(), text.size()); }

nb::tuple to_python(const OwnedWordList& list) {
    const char* counts = reinterpret_cast<const char*>(list.counts.begin());
    return nb::make_tuple(to_bytes({list.words.begin(), list.words.size()}),
                          to_bytes({counts, list.counts.size() * sizeof(Count)}));
}

nb::list to_python(const std::vector<CountedPair>& pairs) {
    nb::list list;
    for (const CountedPair& pair : pairs) list.append(nb::make_tuple(pair.left, pair.right, pair.count));
    return list;
}

Isolate isolate_with(nb::object callback) {
    if (callback.is_none()) return nullptr;
    return [callback](Text word) {
        nb::gil_scoped_acquire held;
        std::vector<WordPart> parts;
        const nb::object found = callback(to_str(word));
        for (nb::handle part : found)
            parts.push_back({u32(utf8(nb::object(part[0])).size()), nb::cast<bool>(part[1])});
        return parts;
    };
}

// Python's stream if the caller has one, which needs the GIL; otherwise the thread's own.
Draw draw_with(nb::handle callback, double dropout) {
    if (dropout == 0) return nullptr;
    if (!callback.is_none()) return [callback] { return nb::cast<double>(callback()); };
    std::random_device device;
    return [state = uint64_t{device()} << 32 | device()]() mutable {
        state += 0xA0761D6478BD642F;
        return static_cast<double>((mix(state, state) >> 11) | 1) * 0x1p-53;
    };
}

Layout layout_named(Text name) {
    return name == "columns" ? Layout::columns : name == "line" ? Layout::one_line : Layout::lines;
}

void bind_counter(nb::module_& module) {
    nb::class_<Counter>(module, "Counter")
        .def(nb::init<bool>())
        .def("add",
             [](Counter& self, nb::handle block, uint64_t position) {
                 const Borrowed bytes(block);
                 return without_gil([&] { return self.add(bytes.text(), position); });
             })
        .def("add_counts",
             [](Counter& self, nb::handle words, nb::handle counts, uint64_t position) {
                 with_word_list(words, counts, [&](WordList list) { self.add_counts(list, position); });
             })
        .def("add_characters",
             [](Counter& self, nb::handle words, nb::handle counts) {
                 with_word_list(words, counts, [&](WordList list) { self.add_characters(list); });
             })
        .def("absorb", &Counter::absorb, nb::call_guard<nb::gil_scoped_release>())
        .def("result", [](const Counter& self) { return to_python(without_gil([&] { return self.result(); })); });
    module.def("rank_words", [](nb::handle words, nb::handle counts) {
        return to_python(with_word_list(words, counts, rank_words));
    });
}

LearnRules learn_rules(nb::handle given) {
    using Ties = LearnRules::Ties;
    LearnRules rules;
    if (given.is_none()) return rules;
    const std::string ties = nb::cast<std::string>(given.attr("ties"));
    if (ties == "least") rules.ties = Ties::least;
    if (ties == "lowest ids") rules.ties = Ties::lowest_ids;
    if (ties == "shortest") rules.ties = Ties::shortest;
    const nb::object tokens = given.attr("tokens");
    for (nb::handle token : tokens) rules.ids.emplace(utf8(token), u32(rules.ids.size()));
    rules.is_segmented = nb::cast<bool>(given.attr("is_segmented"));
    if (const nb::object allows = given.attr("allows"); !allows.is_none())
        rules.allows = [allows](Text text) { return static_cast<bool>(nb::bool_(allows(to_str(text)))); };
    return rules;
}

// A learner that calls back into Python keeps the GIL: taking it for each call could wait on every one.
template <class Work>
auto choosing(const Learner& learner, Work work) {
    return learner.asks_caller() ? work() : without_gil(work);
}

void bind_learner(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> released;
    nb::class_<Learner>(module, "Learner")
        .def(
            "__init__",
            [](Learner* self, std::string end, Count floor, bool undoable, nb::handle rules) {
                new (self) Learner(std::move(end), floor, undoable, learn_rules(rules));
            },
            nb::arg("end"), nb::arg("floor"), nb::arg("undoable"), nb::arg("rules") = nb::none())
        .def("add",
             [](Learner& self, nb::handle words, nb::handle counts) {
                 with_word_list(words, counts, [&](WordList list) { self.add(list); });
             })
        .def("learn",
             [](Learner& self, size_t limit, Count min_frequency, size_t budget) {
                 return to_python(choosing(self, [&] { return self.learn(limit, min_frequency, budget); }));
             })
        .def("best_count", [](Learner& self) { return choosing(self, [&] { return self.best_count(); }); })
        .def("replay",
             [](Learner& self, const std::vector<std::pair<Text, Text>>& merges, size_t budget) {
                 return choosing(self, [&] { return self.replay(merges, budget); });
             })
        .def("undo", &Learner::undo, released)
        .def("top",
             [](Learner& self, size_t limit, Text containing) {
                 return to_python(choosing(self, [&] { return self.top(limit, containing); }));
             })
        .def("holders",
             [](Learner& self, Text left, Text right) {
                 return choosing(self, [&] { return self.holders(left, right); });
             })
        .def("symbols", &Learner::symbols)
        .def("alphabet", &Learner::alphabet)
        .def_prop_ro("tokens", &Learner::tokens);
}

void construct_segmenter(Segmenter* self, const std::vector<std::pair<Text, Text>>& merges, std::string end,
                         bool separate, std::string separator, nb::dict resplits, Text layout, nb::object isolate,
                         size_t cache_words) {
    auto table = std::make_shared<MergeTable>(merges, std::move(end), separate);
    for (const auto& [key, before] : resplits) {
        const auto [symbol, final] = nb::cast<std::pair<Text, bool>>(key);
        table->add_resplit(symbol, final, nb::cast<std::vector<uint32_t>>(before));
    }
    new (self) Segmenter(table, std::move(separator), layout_named(layout), isolate_with(isolate),
                         Segmenter::new_caches(cache_words));
}

void bind_segmenter(nb::module_& module) {
    using nb::arg;
    nb::class_<Segmenter>(module, "Segmenter")
        .def("__init__", construct_segmenter, arg("merges"), arg("end"), arg("separate"), arg("separator"),
             arg("resplits"), arg("layout"), arg("isolate").none(), arg("cache_words"))
        .def("sibling", &Segmenter::sibling)
        .def("partner", &Segmenter::partner)
        .def(
            "segment_block",
            [](Segmenter& self, nb::handle block, double dropout, nb::handle random) {
                const Borrowed bytes(block);
                const Draw draw = draw_with(random, dropout);
                const auto work = [&] { return self.segment(bytes.text(), dropout, draw); };
                const Text output = random.is_none() ? without_gil(work) : work();
                return nb::make_tuple(to_bytes(output), self.line_feeds());
            },
            arg("block"), arg("dropout"), arg("draw").none())
        .def(
            "segment",
            [](Segmenter& self, nb::handle text, double dropout, nb::handle random) {
                return to_str(self.segment(utf8(text), dropout, draw_with(random, dropout)));
            },
            arg("text"), arg("dropout"), arg("draw").none())
        .def("tally",
             [](Segmenter& self, nb::handle words, nb::handle counts) {
                 nb::list units;
                 for (const UnitTally& unit :
                      with_word_list(words, counts, [&](WordList list) { return self.tally(list); }))
                     units.append(nb::make_tuple(unit.text, unit.final, unit.count, unit.as_whole_word));
                 return units;
             })
        .def_prop_ro("saw_tab", &Segmenter::saw_tab)
        .def_prop_ro("saw_separator", &Segmenter::saw_separator);
    module.def("restore_block", [](nb::handle block, Text separator) {
        const Borrowed bytes(block);
        thread_local Buffer<char> output;
        output.resize(0);
        const size_t line_feeds = without_gil([&] { return restore(bytes.text(), separator, output); });
        return nb::make_tuple(to_bytes({output.begin(), output.size()}), line_feeds);
    });
}

}  // namespace

namespace bpelab {
void bind_patterns(nb::module_& module);  // in pattern_bindings.cpp
void bind_ids(nb::module_& module);       // in id_bindings.cpp
void bind_documents(nb::module_& module);  // in document_bindings.cpp
}

NB_MODULE(_native, module) {
    bind_patterns(module);
    bind_ids(module);
    bind_documents(module);
    bind_counter(module);
    bind_learner(module);
    bind_segmenter(module);
}
