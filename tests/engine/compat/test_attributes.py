"""Code that reads or changes a `BPE`'s attributes, or overrides its methods, gets its way."""

import copy
import io
import pickle
import random
import re

import pytest
from subword_nmt import apply_bpe as reference

from bpelab import BpeError, Convention
from bpelab.compat import apply_bpe
from tests import generators
from tests.conftest import C
from tests.oracles import reference_vocabulary

pytestmark = [
    pytest.mark.usefixtures("each_kernel"),
    pytest.mark.filterwarnings("ignore::bpelab.BpeWarning"),
]

TABLES = ("bpe_codes", "bpe_codes_reverse", "vocab", "separator", "version", "cache")


def odd_case(seed, convention):
    """A text, codes for it, and a vocabulary that lacks some of its units."""
    rng = random.Random(seed)
    text = generators.text(rng, gaps=[" ", "  ", "\n"])
    _, codes = generators.odd_table(rng, text, convention)
    listed = reference_vocabulary(
        apply_bpe.BPE(io.StringIO(codes)).segment(text.replace("\n", " "))
    )
    return text, codes, {row.split(" ")[0] for row in listed.splitlines() if rng.random() < 0.6}


@pytest.mark.parametrize("seed", range(12))
def test_the_tables_and_encode_equal_the_references(seed):
    is_old = seed % 3 == 0
    text, codes, vocab = odd_case(seed, Convention.SEPARATE if is_old else Convention.ATTACHED)
    if is_old:  # the filter differs on purpose with 0.1 codes
        vocab = None
    results = []
    for module in (apply_bpe, reference):
        bpe = module.BPE(io.StringIO(codes), 20, "@@", vocab, ["ab", "[ce]+"])
        found = [list(bpe.bpe_codes.items()), list(bpe.bpe_codes_reverse.items()), bpe.version]
        found.append(bpe.glossaries_regex)
        tables = [getattr(bpe, name) for name in TABLES]
        random.seed(seed)
        for dropout in (0, 0.3):
            for word in text.split():
                found.append(bpe._isolate_glossaries(word))
                found.append(module.encode(word, *tables, bpe.glossaries_regex, dropout))
        results.append([*found, random.random()])
    assert results[0] == results[1]


@pytest.mark.parametrize("convention", Convention)
@pytest.mark.parametrize("seed", range(8))
def test_encode_and_the_kernel_agree(seed, convention):
    text, codes, vocab = odd_case(seed, convention)
    by_kernel, by_encode = (
        apply_bpe.BPE(io.StringIO(codes), vocab=vocab, glossaries=["ba"]) for _ in range(2)
    )
    by_encode.bpe_codes = dict(by_encode.bpe_codes)
    for line in [*text.splitlines(keepends=True), "", " \n"]:
        assert by_encode.process_line(line) == by_kernel.process_line(line)
    assert by_encode.cache and not by_kernel.cache


VOCAB = {"cat", "dog", "ca@@", "do@@"}
LINE = " cat dog cats\n"
UNCHANGED = " cat dog ca@@ t@@ s\n"
CHANGES = {
    "del bpe.bpe_codes['c', 'a']": " c@@ a@@ t dog c@@ a@@ t@@ s\n",
    "bpe.bpe_codes['t', 's</w>'] = 9": " cat dog ca@@ ts\n",
    "bpe.bpe_codes.update({('a', 't'): -1})": " cat dog c@@ at@@ s\n",
    "bpe.bpe_codes['a', 't'] = 0": UNCHANGED,  # a tie, which the leftmost pair wins
    "bpe.bpe_codes = {('o', 'g</w>'): 0}": " c@@ a@@ t d@@ og c@@ a@@ t@@ s\n",
    "bpe.bpe_codes_reverse.clear(); bpe.vocab = {'x'}": UNCHANGED,
    "bpe.version = (0, 1)": " ca@@ t do@@ g ca@@ t@@ s\n",
    "bpe.vocab.remove('dog')": " cat do@@ g ca@@ t@@ s\n",
    "bpe.vocab.remove('cat'); bpe.vocab.add('x')": " ca@@ t dog ca@@ t@@ s\n",
    "bpe.vocab -= {'cat', 'ca@@'}": " c@@ a@@ t dog c@@ a@@ t@@ s\n",
    "given.discard('dog')": " cat do@@ g ca@@ t@@ s\n",
    "bpe.separator = '+'": " cat dog c+ a+ t+ s\n",
    "bpe.glossaries_regex = re.compile('cats')": " cat dog cats\n",
    "bpe.glossaries.append('s')": " cat dog cat@@ s\n",
    "bpe.cache['cats'] = ('cat', 's')": " cat dog cat@@ s\n",
    "bpe.segment_tokens = lambda tokens, dropout: tokens[::-1]": " cats dog cat\n",
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_takes_effect_as_it_does_on_a_fresh_reference(change):
    for module in (reference, apply_bpe):
        given = set(VOCAB)
        bpe = module.BPE(io.StringIO(C), vocab=given)
        if module is apply_bpe:  # the reference would go on answering from its cache
            assert bpe.process_line(LINE) == UNCHANGED
        exec(change, {"bpe": bpe, "given": given, "re": re})
        assert bpe.process_line(LINE) == CHANGES[change]
    assert copy.copy(bpe).process_line(LINE) == CHANGES[change]
    if "lambda" not in change:
        assert pickle.loads(pickle.dumps(bpe)).process_line(LINE) == CHANGES[change]


def test_each_later_change_through_a_kept_reference_takes_effect_too():
    bpe = apply_bpe.BPE(io.StringIO(C))
    ranks = bpe.bpe_codes
    assert bpe.segment("cat") == "cat"
    del ranks["ca", "t</w>"]
    assert bpe.segment("cat") == "ca@@ t"
    ranks["a", "t</w>"] = -1
    assert bpe.segment("cat") == "c@@ at"
    twin = pickle.loads(pickle.dumps(bpe))
    twin.bpe_codes.clear()
    assert (twin.segment("cat"), bpe.segment("cat")) == ("c@@ a@@ t", "c@@ at")


def test_a_vocabulary_changed_in_two_places_is_an_error():
    given = set(VOCAB)
    bpe = apply_bpe.BPE(io.StringIO(C), vocab=given)
    bpe.vocab.add("x")
    given.remove("cat")
    with pytest.raises(BpeError, match="changed both"):
        bpe.segment("cat")


def test_the_attributes_print_and_pickle_as_plain_containers():
    bpe = apply_bpe.BPE(io.StringIO(C), vocab={"cat"})
    assert repr(bpe.vocab) == "{'cat'}"
    assert type(pickle.loads(pickle.dumps(bpe.bpe_codes))) is dict


def test_reading_the_attributes_and_emptying_the_cache_leave_the_work_to_the_kernel():
    bpe = apply_bpe.BPE(io.StringIO(C), vocab=VOCAB)
    assert [len(getattr(bpe, name)) for name in TABLES] == [4, 4, 4, 2, 2, 0]
    bpe.cache = {}
    bpe.vocab.add("x")
    assert bpe.process_line(LINE) == UNCHANGED
    assert not bpe.cache  # `encode` would have filled it


def test_codes_that_subword_nmt_has_no_form_for_give_no_table():
    bpe = apply_bpe.BPE(io.StringIO("v3;true;false;false;<w>;</w>\n<w> c\n<w>c a\n"))
    assert bpe.segment("cat") == "ca@@ t"
    with pytest.raises(BpeError, match="word-start marker"):
        bpe.bpe_codes.items()


@pytest.mark.parametrize("module", [apply_bpe, reference])
def test_a_line_goes_through_a_subclasss_methods(module):
    class Lowering(module.BPE):
        def segment_tokens(self, tokens, dropout=0):
            return super().segment_tokens([token.lower() for token in tokens], dropout)

    class Marking(module.BPE):
        def segment(self, sentence, dropout=0):
            return f"<s> {super().segment(sentence, dropout)}"

    class Hyphenating(module.BPE):
        def _isolate_glossaries(self, word):
            return word.split("-")

    class Shouting(module.BPE):
        def process_line(self, line, dropout=0):
            return self.segment(line, dropout).upper()

    for subclass, line, expected in [
        (Lowering, " CAT  Dogs\n", " cat do@@ g@@ s\n"),
        (Marking, " cats \r\n", " <s> ca@@ t@@ s \r\n"),
        (Hyphenating, "cat-dog\n", "cat@@ dog\n"),
        (Shouting, "cats\n", "CA@@ T@@ S"),
    ]:
        assert subclass(io.StringIO(C)).process_line(line) == expected


def test_a_pickle_of_the_references_state_loads():
    state = vars(reference.BPE(io.StringIO(C), vocab=VOCAB, glossaries=["s"]))
    bpe = apply_bpe.BPE.__new__(apply_bpe.BPE)
    bpe.__setstate__(state)
    assert bpe.process_line(LINE) == " cat dog cat@@ s\n"
