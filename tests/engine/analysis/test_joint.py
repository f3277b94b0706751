"""The figures of several languages, against subword-nmt's real output counted by brute force."""

import json
import math
import random
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from bpelab import Convention, Vocabulary, WordCounts, count_words, learn, write_codes
from bpelab.analysis import ranges, rules
from bpelab.analysis.curves import merges_curve, threshold_curve, useful_threshold
from bpelab.analysis.joint import JointTuner
from bpelab.analysis.tuner import Tuner
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.samples import sample_path
from tests import generators
from tests.conftest import put
from tests.oracles import reference_apply, reference_vocabulary, tokens_of


def joint_of(codes, texts, held_out=()):
    held_out = held_out or [None] * len(texts)
    return JointTuner(
        [
            Tuner(
                Tokenizer.of(codes),
                WordCounts.of(tokens_of(text)),
                None,
                WordCounts.of(tokens_of(dev)) if dev else None,
            )
            for text, dev in zip(texts, held_out, strict=True)
        ]
    )


@cache
def by_subword_nmt(file, text, dev, merges, threshold):
    """The units of a language's training and held-out output, filtered by its own vocabulary."""
    listed = None
    if threshold:
        listed = reference_vocabulary(reference_apply(file, text, merges=merges))
    return [
        tokens_of(reference_apply(file, source, listed, threshold, merges=merges))
        for source in (text, dev)
    ]


def expected_figures(training, held, text, dev):
    unknown = {unit: count for unit, count in held.items() if unit not in training}
    return {
        "types": len(training),
        "tokens": training.total(),
        "words": tokens_of(text).total(),
        "tokens_per_word": training.total() / tokens_of(text).total(),
        "held_out_tokens": held.total(),
        "held_out_tokens_per_word": held.total() / tokens_of(dev).total(),
        "unknown_tokens": sum(unknown.values()) / held.total(),
        "unknown_types": len(unknown) / len(held),
        "unknown_units": unknown,
    }


def expected_rows(file, texts, devs, merges, thresholds):
    """Each language's figures, and then the shared ones."""
    settings = zip(texts, devs, thresholds, strict=True)
    outputs = [by_subword_nmt(file, text, dev, merges, t) for text, dev, t in settings]
    rows = [
        expected_figures(*output, *pair) for output, *pair in zip(outputs, texts, devs, strict=True)
    ]
    together = [sum(column, Counter()) for column in zip(*outputs, strict=True)]
    return [*rows, expected_figures(*together, "\n".join(texts), "\n".join(devs))]


@pytest.mark.parametrize("seed", range(20))
def test_each_languages_figures_and_the_shared_ones_on_odd_tables(seed):
    rng = random.Random(seed)
    alphabet = rng.choice(generators.ALPHABETS)
    texts = [generators.text(rng, alphabet + own, size=50) for own in ("", "x", "y")]
    devs = [generators.text(rng, alphabet + "xz", size=20) for _ in texts]
    codes, file = generators.odd_table(rng, " ".join(texts))
    joint = joint_of(codes, texts, devs)
    for merges in (len(codes), rng.randrange(1, len(codes))):
        thresholds = tuple(rng.choice([None, 1, 3, 8, 9999]) for _ in texts)
        now = joint.figures(merges, thresholds)
        expected = expected_rows(file, texts, devs, merges, thresholds)
        for index, figures, row in zip(
            (0, 1, 2, None), [*now.languages, now.shared], expected, strict=True
        ):
            unknown = joint.unknown_units(merges, thresholds, index)
            assert {unit.printed: unit.count for unit in unknown} == row.pop("unknown_units")
            assert {name: getattr(figures, name) for name in row} == row


@pytest.mark.parametrize("convention", list(Convention))
@pytest.mark.parametrize("seed", range(25))
def test_a_size_is_met_by_the_best_of_all_merge_counts_and_of_all_thresholds(seed, convention):
    rng = random.Random(seed)
    alphabet = rng.choice(generators.ALPHABETS)
    texts = [generators.text(rng, alphabet + own, size=rng.choice([8, 50])) for own in ("", "x")]
    codes, _ = generators.odd_table(rng, " ".join(texts), convention)
    joint = joint_of(codes, texts)
    thresholds = rng.choice([None, 2, 5, 12, 40]), rng.choice([1, 3, 20, 150])
    types = [joint.figures(k, thresholds).shared.types for k in range(len(codes) + 1)]
    assert joint.types_by_merges(thresholds).tolist() == types
    merges = rng.randrange(len(codes) + 1)
    by_threshold = {
        t: joint.figures(merges, (t, t)).shared.types
        for t in range(1, joint.highest_count(merges) + 1)
    }
    for size in {0, *types, *by_threshold.values()}:
        fitting = [k for k, count in enumerate(types) if count <= size]
        assert joint.merges_for(size, thresholds) == max(fitting, default=None)
        fitting = [t for t, count in by_threshold.items() if count <= size]
        assert joint.threshold_for(size, merges) == min(fitting, default=None)


def test_a_given_vocabulary_counts_only_at_the_tables_full_size():
    words = WordCounts.of({"low": 9, "lot": 2})
    tuner = Tuner(Tokenizer.of(learn(words)), words, Vocabulary({"l@@": 5}))
    joint = JointTuner([tuner])
    assert joint.types_by_merges((2,)).tolist() == [4, 3, 3, 4]


@pytest.mark.parametrize("seed", range(10))
def test_ranges_behave_as_sets(seed):
    def numbers(spans):
        return {number for start, stop in spans for number in range(start, stop)}

    rng = random.Random(seed)
    spans = [[tuple(sorted(rng.sample(range(40), 2))) for _ in range(3)] for _ in range(2)]
    a, b = map(ranges.union, spans)
    assert numbers(a) == numbers(spans[0])
    assert numbers(ranges.intersection(a, b)) == numbers(a) & numbers(b)
    assert numbers(ranges.difference(a, b)) == numbers(a) - numbers(b)


def ntrex_job(shared, sizes):
    """Training and dev files for these languages, with so many training lines each."""
    for name, lines in sizes.items():
        rows = (shared / f"ntrex/{name}.txt").read_bytes().splitlines(keepends=True)
        put(f"train.{name}", b"".join(rows[:lines]))
        put(f"dev.{name}", b"".join(rows[-150:]))
    return [f"train.{name}" for name in sizes], [f"dev.{name}" for name in sizes]


def check_command(cli, trains, devs, command, flags, thresholds):
    inputs = ["-c", "codes", *trains, "--held-out", *devs, "--unknown", "--json"]
    (row,) = json.loads(cli(command, *inputs, *flags).out)
    texts = [[Path(name).read_bytes().decode() for name in names] for names in (trains, devs)]
    expected = expected_rows(Path("codes").read_bytes().decode(), *texts, row["merges"], thresholds)
    for figures, wanted in zip([*row["languages"], row], expected, strict=True):
        assert {name: figures[name] for name in wanted} == wanted
    assert [language["corpus"] for language in row["languages"]] == trains
    return row


def test_english_german_and_a_little_tamil_meet_a_shared_budget(shared, cli):
    trains, devs = ntrex_job(shared, {"eng": 1700, "deu": 1700, "tam": 300})
    write_codes(learn(count_words(trains), 12_000), "codes")
    flags = ["--target-size", 8000, "--vocabulary-threshold", "2/2/off"]
    assert check_command(cli, trains, devs, "sizes", flags, (2, 2, None))["types"] == 8000
    row = check_command(cli, trains, devs, "thresholds", ["--at", "off"], (None,) * 3)
    assert (row["filter_off"], row["threshold"]) == (True, None)


def test_all_twelve_languages(shared, cli):
    names = sorted(path.stem for path in (shared / "ntrex").glob("*.txt"))
    trains, devs = ntrex_job(shared, dict.fromkeys(names, 120))
    write_codes(learn(count_words(trains), 3000), "codes")
    check_command(cli, trains, devs, "thresholds", ["--at", 4, "-m", 2500], (4,) * 12)


def test_the_plain_reading_of_the_last_thousand_merges():
    words = count_words(sample_path("english"))
    text, dev = Path(sample_path("english")).read_text(), "the keepers translated a lighthouse"
    write_codes(codes := learn(words, 1020, min_frequency=1), "codes")
    file = Path("codes").read_text()
    last = joint_of(codes, [text], [dev]).last_merges(len(codes))
    earlier = max(len(codes) - 1000, 0)
    (_, before), (training, after) = (
        by_subword_nmt(file, text, dev, merges, None) for merges in (earlier, len(codes))
    )
    made = {"".join(pair) for pair in codes.merges[earlier:]}
    counts = [
        n
        for unit, n in training.items()
        if (unit[:-2] if unit.endswith("@@") else unit + "</w>") in made
    ]
    assert (last.tokens_before, last.tokens_after) == (before.total(), after.total())
    assert (last.units, last.rare_units) == (len(counts), sum(n < 100 for n in counts))
    assert last.is_held_out and last.rare_units > 0


def best_inside(settings, score):
    best = max(settings, key=score)
    return {settings[0]: "low edge", settings[-1]: "high edge"}.get(best, best)


@pytest.mark.parametrize("step", [20, 50, 400])
def test_the_published_rules_equal_their_formulas_on_all_languages_together(step, monkeypatch):
    monkeypatch.setattr(rules, "VOLT_STEP", step)
    first = {
        f"{word}{n % 7}{n % 11}": 9000 // (n + 3)
        for n in range(300)
        for word in ("low", "ab", "newest")
    }
    second = {"".join(random.Random(n).choices("abcdefgh", k=9)): 150 for n in range(700)}
    codes = learn(first | second, 2200)
    joint = JointTuner([Tuner(Tokenizer.of(codes), WordCounts.of(w)) for w in (first, second)])
    pooled = Tuner(Tokenizer.of(codes), WordCounts.of(first | second))
    outputs = [pooled.at(k).output(None) for k in range(2201)]
    sizes = [output[output > 0].tolist() for output in outputs]

    def entropy(k):
        letters = [len(pooled.graph.units[node][0]) for node in np.flatnonzero(outputs[k])]
        total = sum(sizes[k])
        return -sum(n / total * math.log(n / total) for n in sizes[k]) * len(letters) / sum(letters)

    def efficiency(k):
        total = sum(sizes[k])
        powers = sum((n / total) ** 2.5 for n in sizes[k])
        return math.log(powers) / (-1.5 * math.log(len(sizes[k])))

    frequent = [k for k, ns in enumerate(sizes) if sum(n >= 100 for n in ns) >= 0.95 * len(ns)]
    assert [rule.answer for rule in joint.merge_rules] == [
        "high edge" if 2200 in frequent else max(frequent, key=lambda k: len(sizes[k])),
        best_inside(range(2 * step, 2201, step), lambda k: entropy(k - step) - entropy(k)),
        best_inside(range(1, 2201), efficiency),
    ]


def test_a_rule_that_has_no_answer_says_why(cli):
    write_codes(learn(count_words(sample_path("english")), 30), "codes")
    lines = cli("sizes", "-c", "codes", sample_path("english")).out.splitlines()
    assert "Gowda & May (arXiv 2004.02334): no setting qualifies" in lines
    assert "VOLT (arXiv 2012.15671): no answer under 4,000 merges" in lines
    assert "Rényi (arXiv 2306.16842): no answer, as its best is at the end of the table" in lines


def test_a_threshold_curve_ends_where_the_text_has_grown_by_a_quarter():
    words = WordCounts.of(dict(count_words(sample_path("english"))))
    words = WordCounts.of({word: 40 * count for word, count in words})
    joint = JointTuner([Tuner(Tokenizer.of(learn(words, 300)), words)])
    off = joint.figures(300, (None,)).shared.tokens
    assert useful_threshold(joint, 300, None) == 200
    assert (
        joint.figures(300, (100,)).shared.tokens
        < 1.25 * off
        < joint.figures(300, (200,)).shared.tokens
    )
    assert useful_threshold(joint, 300, 201) == 500
    for curve, ends in (
        (threshold_curve(joint, 300, 200), [0, 200]),
        (merges_curve(joint, (3,)), [0, 300]),
    ):
        assert [curve.points[0][0], curve.points[-1][0]] == ends
