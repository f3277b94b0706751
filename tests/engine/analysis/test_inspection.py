import random

import pytest

from bpelab import BpeError, Codes, Convention, Segmenter, WordCounts
from bpelab.analysis import merge_search as search
from bpelab.analysis.comparison import changed_words, compare
from bpelab.analysis.health import check, unseen_characters
from bpelab.analysis.merge_search import MergeIndex
from bpelab.analysis.queries import Query
from bpelab.analysis.summary import summarise
from bpelab.analysis.usage import prune, usage_in
from bpelab.encoding.reachability import can_fire
from bpelab.encoding.trace import trace
from bpelab.tokenizer import Tokenizer
from tests import generators
from tests.oracles import reference_apply, tokens_of


def table(*merges, **settings):
    return Tokenizer.of(Codes(tuple(tuple(merge.split(" ")) for merge in merges), **settings))


def steps_of(word, codes):
    return trace(word, Tokenizer.of(codes)).steps


def findings(codes, usage=None):
    return [(f.kind, f.rank, f.is_fault) for f in check(codes, usage)]


@pytest.mark.parametrize(
    ("merges", "expected"),
    [
        (["a b", "ab c</w>"], []),
        (["a b", "a b"], [("repeated", 1, False)]),
        (["ab c", "a b"], [("out-of-order", 0, True)]),
        (["xy z"], [("never-fires", 0, False)]),
        (["b c", "a b", "ab c"], [("never-fires", 2, False)]),
        (["a</w> b"], [("never-fires", 0, False)]),
        (["a b", "b c", "ab c", "a bc"], [("never-fires", 3, False), ("same-result", 3, False)]),
        (["@ @"], [("separator", 0, False)]),
        (["a \u200b"], [("invisible", 0, False)]),
        (["Ã ©"], [("mis-decoded", 0, False)]),
    ],
)
def test_each_finding(merges, expected, each_kernel):
    assert findings(table(*merges)) == expected


def test_findings_on_a_corpus():
    codes, words = table("c a", "ca t</w>", "d o"), WordCounts.of({"cat": 3, "éé": 2})
    usage = usage_in(words, codes)
    assert (usage.fired, usage.kept) == ([3, 3, 0], [0, 3, 0])
    assert findings(codes, usage) == [("unused", 2, False), ("step-only", 0, False)]
    assert unseen_characters(codes, words) == [("é", 4)]


@pytest.mark.parametrize("convention", list(Convention))
@pytest.mark.parametrize("seed", range(8))
def test_a_merge_can_fire_exactly_if_some_word_uses_it(seed, convention):
    rng = random.Random(seed)
    text = generators.text(rng, "ab")
    codes, _ = generators.odd_table(rng, text, convention)
    results = ["".join(pair).removesuffix("</w>") for pair in codes.merges]
    words = [*tokens_of(text), *results, *(f"{result}z" for result in results)]
    fired = {step.rank for word in words for step in steps_of(word, codes)}
    assert can_fire(Tokenizer.of(codes)) == [rank in fired for rank in range(len(codes))]


@pytest.mark.parametrize("seed", range(15))
def test_pruning_keeps_the_segmentation_and_only_the_merges_that_fire(seed):
    rng = random.Random(seed)
    text = generators.text(rng)
    codes, file = generators.odd_table(
        rng, text, rng.choice([Convention.ATTACHED, Convention.SEPARATE])
    )
    pruned = prune(Tokenizer.of(codes), WordCounts.of(tokens_of(text[:60])))
    assert Segmenter(pruned).segment(text[:60]) == reference_apply(file, text[:60])
    assert set(pruned.merges) == {
        s.pair for word in tokens_of(text[:60]) for s in steps_of(word, codes)
    }


def test_a_comparison():
    a, b = table("a b", "c d", "e f", "g h"), table("a b", "x y", "e f", "c d")
    found = compare(a, b)
    assert (found.shared, found.only_a, found.only_b, found.diverges_at) == (3, [3], [1], 1)
    assert (found.moved, found.reordered) == ([(1, 3)], 1)
    assert (compare(a, a).diverges_at, compare(a, a.cut(2)).diverges_at) == (None, 2)
    changes = changed_words(a, b, WordCounts.of({"abz": 9, "ghz": 1, "xyz": 4}), 1)
    assert (changes.words, changes.occurrences) == (2, 5)
    assert changes.commonest == [("xyz", 4, "x@@ y@@ z", "xy@@ z")]


CODES = table("t h", "th e</w>", "1 9", "非 洲</w>", "th i", frequencies=(5, 9, 1, 2, 3))


def test_a_summary():
    summary = summarise(CODES)
    assert (summary.alphabet, summary.lengths) == (8, {2: 3, 3: 2})
    assert summary.scripts == [("Latin", 3), ("no letters", 1), ("Han", 1)]


@pytest.mark.parametrize(
    ("query", "ranks"),
    [
        (Query("th"), [0, 1, 4]),
        (Query("h e"), [1]),
        (Query("/^th.$"), [4]),
        (Query(final=True), [1, 3]),
        (Query(digits=True), [2]),
        (Query(script="Han"), [3]),
        (Query(min_length=3, final=False), [4]),
        (Query(finding="any"), [2]),
        (Query(order="frequency"), [1, 0, 4, 3, 2]),
        (Query("t", order="length"), [1, 4, 0]),
    ],
)
def test_finding_filtering_and_sorting(query, ranks):
    assert list(MergeIndex(CODES).find(query, {2})) == ranks


def test_a_merges_tree_and_its_users():
    index = MergeIndex(CODES)
    assert [node[:2] for node in index.tree(1)] == [
        ("the</w>", 1),
        ("th", 0),
        ("t", None),
        ("h", None),
        ("e</w>", None),
    ]
    assert index.builds_on(0) == [1, 4]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [("/(a|aa)+$", "too slow"), ("/(", "not a regular"), ("/(a{999}){999}", "repeats")],
)
def test_a_bad_or_slow_pattern_is_given_up(pattern, reason, monkeypatch):
    monkeypatch.setattr(search, "REGEX_SECONDS", 0.05)
    with pytest.raises(BpeError, match=reason):
        MergeIndex(table("a" * 80 + " b")).find(Query(pattern))
