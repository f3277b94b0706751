"""`bpelab.compat` beside the modules that it stands in for."""

import inspect
import io
import multiprocessing
import pickle
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from subword_nmt import apply_bpe, get_vocab, learn_bpe, learn_joint_bpe_and_vocab

from bpelab import BpeError, BpeWarning, Segmenter, compat, read_codes
from tests import generators
from tests.conftest import C, put
from tests.oracles import reference_apply, reference_vocabulary

pytestmark = [
    pytest.mark.usefixtures("each_kernel"),
    pytest.mark.filterwarnings("ignore::bpelab.BpeWarning"),
]

MODULES = [
    (compat.apply_bpe, apply_bpe),
    (compat.learn_bpe, learn_bpe),
    (compat.get_vocab, get_vocab),
    (compat.learn_joint_bpe_and_vocab, learn_joint_bpe_and_vocab),
]
METHODS = [name for name in vars(apply_bpe.BPE) if not name.startswith("_")]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (getattr(owner, name), getattr(reference, name))
        for owner, reference, names in [
            *((ours, theirs, ours.__all__) for ours, theirs in MODULES),
            (compat.apply_bpe.BPE, apply_bpe.BPE, [*METHODS, "_isolate_glossaries"]),
        ]
        for name in names
    ],
)
def test_the_signatures_are_the_references(ours, theirs):
    def shape(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert shape(ours) == shape(theirs)


@pytest.mark.parametrize("seed", range(20))
def test_segmenting_equals_the_reference_and_draws_the_same_numbers(seed):
    rng = random.Random(seed)
    text = generators.text(rng, gaps=[*generators.GAPS, "\u2028", "\t"])
    _, codes = generators.odd_table(rng, text)
    listed = reference_vocabulary(reference_apply(codes, text.replace("\u2028", " ")))
    options = rng.choice([-1, 9]), rng.choice(["@@", "+"])
    glossaries, results = rng.choice([None, ["ab", "[ce]+"]]), []
    if glossaries:  # the reference drops a CR that follows a glossary inside a line
        text = text.replace("\r", "")
    for module in (compat.apply_bpe, apply_bpe):
        kept = module.read_vocabulary(io.StringIO(listed), 2) if seed % 2 else None
        bpe = module.BPE(io.StringIO(codes), *options, kept, glossaries)
        lines = [*text.split("\n"), "", " \n", " a  b \r\n"]
        found = [kept, *map(bpe.process_line, lines), *map(bpe.segment, lines)]
        found += [bpe.segment_tokens(line.split(" ")) for line in lines]
        found.append(bpe.segment_tokens(["a a", "", "aa"]))
        random.seed(seed)
        results.append([*found, *(bpe.process_line(line, 0.2) for line in lines), random.random()])
    assert results[0] == results[1]


@pytest.mark.parametrize("seed", range(6))
def test_learning_and_counting_equal_the_reference(seed):
    text = generators.text(random.Random(seed), gaps=[" ", "  ", "\n", "\r\n"])
    results = []
    for learning, counting in ((compat.learn_bpe, compat.get_vocab), (learn_bpe, get_vocab)):
        codes, again, listed = io.StringIO(), io.StringIO(), io.StringIO()
        learning.learn_bpe(io.StringIO(text), codes, 40, total_symbols=seed % 2)
        counting.get_vocab(io.StringIO(text), listed)
        learning.learn_bpe(listed.getvalue().split("\n")[:-1], again, 30, is_dict=True)
        counts = learning.get_vocabulary(io.StringIO(text))
        results.append(
            (codes.getvalue(), listed.getvalue(), again.getvalue(), list(counts.items()))
        )
    assert results[0] == results[1]


def test_the_parsers_give_the_references_arguments_as_fairseq_uses_them():
    for ours, theirs in MODULES:
        flags = [
            {(*a.option_strings, a.dest, a.nargs): a.default for a in m.create_parser()._actions}
            for m in (ours, theirs)
        ]
        assert flags[0] == flags[1]
    given = compat.apply_bpe.create_parser().parse_args(
        ["--codes", put("codes", C), "--separator", "+"]
    )
    with given.codes:
        bpe = compat.apply_bpe.BPE(
            given.codes, given.merges, given.separator, None, given.glossaries
        )
    assert bpe.process_line("cats") == "ca+ t+ s"


def test_a_vocabulary_can_be_assigned_later_as_joeynmt_does():
    bpe = compat.apply_bpe.BPE(io.StringIO(C))
    bpe.vocab = {"dog", "ca@@"}
    assert bpe.process_line("cat dog") == "ca@@ t dog"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_segmenters_survive_pickling_forking_and_threads():
    bpe = compat.apply_bpe.BPE(io.StringIO(C), glossaries=["x+"])
    own = Segmenter(read_codes(put("codes", C)), protect=["xx"])
    for segment in (bpe.process_line, own.segment):
        assert pickle.loads(pickle.dumps(segment))("catxxdog cats") == "cat@@ xx@@ dog ca@@ t@@ s"
        context = multiprocessing.get_context("fork")
        answers = context.SimpleQueue()
        child = context.Process(target=lambda s=segment, a=answers: a.put(s("dogs")))
        child.start()
        child.join()
        assert (child.exitcode, answers.get()) == (0, "do@@ g@@ s")
        with ThreadPoolExecutor(4) as pool:
            lines = list(pool.map(segment, (f"catxx{n % 10} dog" for n in range(300))))
        assert lines == [f"cat@@ xx@@ {n % 10} dog" for n in range(300)]


@pytest.mark.parametrize("first", ['{"id":', "{}", "[" * 20, "#version:", "cat"])
def test_a_list_of_counts_is_read_as_one_whatever_it_begins_with(first):
    lines = [f"{first} 9\n", "dog 2\n", "ca@@ 5\n", "dog 4\n"]
    for threshold in (None, 3, 5):
        expected = apply_bpe.read_vocabulary(lines, threshold)
        assert compat.apply_bpe.read_vocabulary(lines, threshold) == expected
    expected = learn_bpe.get_vocabulary(lines, is_dict=True)
    assert compat.learn_bpe.get_vocabulary(lines, is_dict=True) == expected


def test_codes_as_a_vocabulary_and_an_empty_file_as_codes_are_refused():
    with pytest.raises(BpeError, match="merge table"):
        compat.apply_bpe.read_vocabulary(io.StringIO(C), None)
    with pytest.raises(BpeError, match="empty"):
        compat.apply_bpe.BPE(io.StringIO(""))


@pytest.mark.parametrize("seed", range(4))
def test_process_lines_writes_the_references_text(seed):
    rng = random.Random(seed)
    text = generators.text(rng, gaps=[" ", "  ", "\n", "\r\n", *generators.ENDERS])
    _, codes = generators.odd_table(rng, text)
    results = []
    for module in (compat.apply_bpe, apply_bpe):
        bpe, output = module.BPE(io.StringIO(codes)), io.StringIO()
        bpe.process_lines(put("text", text), output)
        random.seed(seed)
        bpe.process_lines("text", "dropped", 0.3)
        results.append((output.getvalue(), Path("dropped").read_bytes()))
        with pytest.raises(ValueError, match="num_workers"):
            bpe.process_lines("text", output, num_workers=0)
    assert results[0] == results[1]


def test_joint_learning_writes_the_references_files_where_their_handles_can_read_them():
    rng = random.Random(0)
    inputs = [put(name, generators.text(rng, "abcde", [" ", "\n"])) for name in ("en", "de")]
    results = []
    for module in (compat.learn_joint_bpe_and_vocab, learn_joint_bpe_and_vocab):
        with tempfile.NamedTemporaryFile(dir=".") as codes:
            outputs = ["-o", codes.name, "--write-vocabulary", "v.en", "v.de"]
            given = module.create_parser().parse_args(["-i", *inputs, "-s", "30", *outputs])
            module.learn_joint_bpe_and_vocab(given)
            results.append([codes.read(), Path("v.en").read_bytes(), Path("v.de").read_bytes()])
    assert results[0] == results[1]
    assert results[0][0].count(b"\n") == 31


@pytest.mark.parametrize("dropout", [0, 0.3])
@pytest.mark.parametrize("options", [{}, {"vocab": {"ca@@", "dog"}}, {"glossaries": ["og"]}])
def test_text_with_escaped_bytes_is_segmented_as_by_the_reference(options, dropout):
    line = b" cat  ca\x80dog \xff dog\r\n".decode(errors="surrogateescape")
    results = []
    for module in (compat.apply_bpe, apply_bpe):
        bpe = module.BPE(io.StringIO(C), **options)
        random.seed(1)
        found = [bpe.process_line(line, dropout), bpe.segment(line, dropout)]
        results.append([*found, bpe.segment_tokens(line.split(), dropout), random.random()])
    assert results[0] == results[1]


def test_a_line_feed_inside_a_line_is_counted_as_by_the_reference_but_ends_a_word_in_learning():
    lines = ["a b\nc d", "ab\nab ab\n"]
    assert compat.learn_bpe.get_vocabulary(lines) == learn_bpe.get_vocabulary(lines)
    codes = io.StringIO()
    compat.learn_bpe.learn_bpe(lines, codes, 5, min_frequency=3)
    assert codes.getvalue() == "#version: 0.2\na b</w>\n"


def test_with_a_threshold_counts_that_look_like_yaml_are_read_as_by_the_reference():
    text = "said: 0\nb: 1\n"
    with pytest.warns(BpeWarning, match="looks like a YAML vocabulary"):
        kept = compat.apply_bpe.read_vocabulary(io.StringIO(text), 1)
    assert kept == apply_bpe.read_vocabulary(io.StringIO(text), 1) == {"b:"}
    assert compat.apply_bpe.read_vocabulary(io.StringIO(text), None) == {"said", "b"}
