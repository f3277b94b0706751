"""What release 0.1.0 pickled still loads, and its signatures and JSON keys still hold."""

import json
import pickle
from pathlib import Path

import pytest

from bpelab import BpeError, Codes, Convention, Segmenter, Snapshot, Vocabulary, WordCounts, learn
from tests.engine import surface

STORED = Path(__file__).with_name("stored") / "0.1.0"
RELEASED = json.loads((STORED / "surface.json").read_text())


@pytest.fixture(params=["as stored", "pickled again"])
def load(request, each_kernel):
    def load_pickle(name):
        value = pickle.loads((STORED / f"{name}.pickle").read_bytes())
        return value if request.param == "as stored" else pickle.loads(pickle.dumps(value))

    return load_pickle


def test_a_plain_segmenter(load):
    assert load("segmenter").segment("cats dog\tcat\n") == "ca@@ t@@ s do@@ g@@ \t@@ cat\n"


def test_a_segmenter_keeps_its_filter_glossaries_protected_tokens_and_columns(load):
    segmented = load("segmenter-options").segment("cat dogs\tdog42 [MASK]s")
    assert segmented == "ca+ t d+ o+ g+ s\tdog+ 42 [MASK]+ s"


def test_a_segmenter_keeps_its_word_start_marker_and_case_folding(load):
    assert load("segmenter-lua").segment("CAT scat") == "CA@@ T s@@ c@@ at"


def test_codes(load):
    codes = load("codes")
    assert codes == Codes((("c", "a"), ("ca", "t</w>")), Convention.ATTACHED)
    assert (codes.frequencies, codes.format) == ((3, 2), "fastBPE")
    assert Segmenter(codes.cut(1)).segment("cat") == "ca@@ t"


def test_a_vocabulary(load):
    vocabulary = load("vocabulary")
    assert vocabulary == Vocabulary({"dog": 5, "ca+": 3, "cat": 1})
    assert vocabulary.passing(3) == {"dog", "ca+"}


def test_word_counts(load):
    words = load("word-counts")
    assert isinstance(words, WordCounts)
    assert (list(words), words.total) == ([("cat", 3), ("dog", 2)], 5)
    assert learn(words, 2).merges == (("c", "a"), ("ca", "t</w>"))


def test_a_snapshot(load):
    snapshot = load("snapshot")
    assert isinstance(snapshot, Snapshot)
    assert snapshot.codes.merges == (("c", "a"), ("d", "o"))
    assert (snapshot.cursor, snapshot.frequencies, snapshot.chosen) == (2, (3, 2), {1})
    assert sorted(snapshot.alphabet) == ["a", "c", "d", "g</w>", "o", "t</w>"]
    assert snapshot.tokens == 10  # five words, of two symbols each
    assert (snapshot.playing, snapshot.loading, snapshot.stopped) == (False, None, None)


def test_an_error(load):
    error = load("error")
    assert isinstance(error, BpeError)
    assert (error.reason, error.file, error.line) == ("not a merge", "codes", 7)
    assert str(error) == "codes, line 7: not a merge"


def test_compats_bpe(load):
    bpe = load("compat-bpe")
    assert (bpe.vocab, bpe.glossaries, bpe.separator) == ({"cat", "ca+"}, ["[0-9]+"], "+")
    assert bpe.process_line("cat42 cats dog\n") == "cat+ 42 ca+ t+ s d+ o+ g\n"
    assert bpe.bpe_codes == {("c", "a"): 0, ("ca", "t</w>"): 1, ("d", "o"): 2}
    bpe.vocab.add("do+")
    assert bpe.segment("dog") == "do+ g"


def takes_every_call(released, current):
    """Whether `current` has all the parameters of `released`, and adds only optional ones."""
    if isinstance(released, str) or isinstance(current, str):
        return released == current
    if released["async"] != current["async"]:
        return False
    count = len(released["positional"])
    if current["positional"][:count] != released["positional"]:
        return False
    others = {*current["positional"][count:], *current["keyword"]}
    added = others - set(released["keyword"])
    is_optional = all("=" in parameter or parameter.startswith("*") for parameter in added)
    return is_optional and others.issuperset(released["keyword"])


@pytest.mark.parametrize(
    ("current", "verdict"),
    [
        (lambda a, b=1, *, c=2: None, True),
        (lambda a, b=1, new=0, *, newer=0, c=2: None, True),
        (lambda a, new=0, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=2, new: None, False),
        (lambda a, b=1, *, c=3: None, False),
        (lambda a, /, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1: None, False),
        (7, False),
    ],
)
def test_only_optional_additions_count_as_the_same_signature(current, verdict):
    released = surface.describe(lambda a, b=1, *, c=2: None)
    assert takes_every_call(released, surface.describe(current)) == verdict


def test_every_released_name_takes_the_calls_that_it_took():
    current = surface.signatures()
    broken = {
        name: (released, current.get(name))
        for name, released in RELEASED["signatures"].items()
        if not takes_every_call(released, current.get(name, "missing"))
    }
    assert broken == {}


@pytest.mark.parametrize("command", RELEASED["json"])
def test_every_released_json_key_remains(command):
    assert set(RELEASED["json"][command]) - set(surface.json_keys(command)) == set()
