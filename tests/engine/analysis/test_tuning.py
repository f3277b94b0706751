"""Every figure, against subword-nmt's real output counted by brute force."""

import random
from collections import Counter

import pytest

from bpelab import (
    BpeError,
    Convention,
    Segmenter,
    Vocabulary,
    WordCounts,
    count_words,
    learn,
    read_codes,
)
from bpelab.analysis.joint import JointTuner
from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.tuner import Tuner
from bpelab.analysis.unit_lists import UnitList
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.samples import sample_path
from bpelab_tui.wording.tuning import misfit
from tests import generators
from tests.oracles import reference_apply, reference_vocabulary, tokens_of


def as_vocabulary(listed):
    return Vocabulary(
        {unit: int(n) for unit, n in (line.split(" ") for line in listed.split("\n")[:-1])}
    )


def brute_force(file, text, held_out, listed, merges, threshold):
    def apply(source):
        return reference_apply(
            file, source, listed if threshold else None, threshold, merges=merges
        )

    output, held, words = tokens_of(apply(text)), tokens_of(apply(held_out)), tokens_of(text)
    segmented = apply("\n".join(words)).split("\n")
    unknown = [count for unit, count in held.items() if unit not in output]
    return {
        "types": len(output),
        "tokens": output.total(),
        "tokens_per_word": output.total() / words.total(),
        "rare_units": sum(count < (threshold or 0) for count in output.values()),
        "whole_words": sum(words[word] for word in segmented) / words.total(),
        "unknown_tokens": sum(unknown) / held.total(),
        "unknown_types": len(unknown) / len(held),
        "held_out_tokens": held.total(),
        "held_out_tokens_per_word": held.total() / tokens_of(held_out).total(),
    }


@pytest.mark.parametrize("seed", range(40))
def test_every_figure_on_odd_tables_and_foreign_vocabularies(seed, each_kernel):
    rng = random.Random(seed)
    alphabet = rng.choice(generators.ALPHABETS)
    text, held_out = (
        generators.text(rng, alphabet, size=60),
        generators.text(rng, alphabet + "z", size=30),
    )
    codes, file = generators.odd_table(rng, text)
    given = generators.foreign_vocabulary(
        rng, reference_vocabulary(reference_apply(file, text))
    ) * (seed % 2)
    counts = [WordCounts.of(tokens_of(source)) for source in (text, held_out)]
    tuner = Tuner(
        Tokenizer.of(codes), counts[0], as_vocabulary(given) if given else None, counts[1]
    )
    for merges in {len(codes), *rng.sample(range(len(codes)), 2)}:
        own = reference_vocabulary(reference_apply(file, text, merges=merges))
        listed, curve = given if given and merges == len(codes) else own, tuner.at(merges)
        assert tuner.vocabulary_at(merges) == as_vocabulary(listed)
        assert JointTuner([tuner]).types_by_merges((None,))[merges] == len(as_vocabulary(own))
        steps = [1, *(n + 1 for n in as_vocabulary(listed).counts.values() if n < curve.highest)]
        for threshold in {
            None,
            1,
            curve.highest,
            curve.highest + 1,
            *rng.choices(steps, k=3),
        }:
            expected = brute_force(file, text, held_out, listed, merges, threshold)
            assert {name: getattr(curve.figures(threshold), name) for name in expected} == expected


@pytest.mark.parametrize("convention", list(Convention))
@pytest.mark.parametrize("seed", range(10))
def test_the_figures_equal_our_own_output_in_every_convention_even_from_a_vocabulary(
    seed, convention
):
    rng = random.Random(seed)
    text = generators.text(rng, rng.choice(["ab", "abcde"]))
    codes, _ = generators.odd_table(rng, text, convention)
    whole = Vocabulary(tokens_of(Segmenter(codes).segment(text)))
    tuners = (
        Tuner(Tokenizer.of(codes), WordCounts.of(tokens_of(text))),
        Tuner(Tokenizer.of(codes), None, whole),
    )
    for merges in range(0, len(codes) + 1, 2):
        own = Vocabulary(tokens_of(Segmenter(codes.cut(merges)).segment(text)))
        threshold = rng.choice(list(own.counts.values()))
        output = tokens_of(
            Segmenter(codes.cut(merges), vocabulary=own, threshold=threshold).segment(text)
        )
        for tuner in tuners:
            figures = tuner.figures(merges, threshold)
            assert (figures.types, figures.tokens, tuner.misfit) == (
                len(output),
                output.total(),
                None,
            )


def test_every_distinct_threshold_on_the_reference_corpus(shared):
    file, words = (shared / "snmt/bpe.ref").read_text(), count_words(shared / "snmt/corpus.en")
    listed = reference_vocabulary((shared / "snmt/corpus.bpe.ref.en").read_text())
    vocabulary, codes = as_vocabulary(listed), read_codes(shared / "snmt/bpe.ref")
    tuners = Tuner(Tokenizer.of(codes), words), Tuner(Tokenizer.of(codes), None, vocabulary)
    distinct = "\n".join(word for word, _ in words)
    for threshold in sorted({1, *(count + 1 for count in vocabulary.counts.values())}):
        output = Counter()
        lines = reference_apply(file, distinct, listed, threshold).split("\n")
        for line, (_, count) in zip(lines, words, strict=True):
            for unit in line.split(" "):
                output[unit] += count
        for figures in (tuner.figures(1000, threshold) for tuner in tuners):
            assert (figures.types, figures.tokens) == (len(output), output.total()), threshold
    assert [tuners[1].figures(1000, t).passing for t in (1, 10, 50, 1358, 1359)] == [
        1114,
        912,
        192,
        1,
        0,
    ]
    assert tuners[1].figures(300, 50).types == 364


@pytest.fixture(scope="module")
def english():
    words = count_words(sample_path("english"))
    return Tuner(Tokenizer.of(learn(words, 150)), words)


@pytest.mark.parametrize("size", [40, 80, 120, 170, 10_000])
def test_a_target_size_gets_the_setting_with_the_fewest_tokens_that_meets_it(english, size):
    curve = english.at(150)
    thresholds = [t for t in range(1, curve.highest + 1) if curve.figures(t).types <= size]
    assert JointTuner([english]).threshold_for(size, 150) == min(thresholds, default=None)
    for threshold in (None, 6):
        fitting = [k for k in range(151) if english.figures(k, threshold).types <= size]
        assert JointTuner([english]).merges_for(size, (threshold,)) == max(fitting, default=None)


def test_the_units_that_the_last_move_changed_come_first():
    words = count_words(sample_path("chinese"))
    curve = Tuner(Tokenizer.of(learn(words)), words).at(10_000)
    units = UnitList(curve, 5, "split", (curve, 4))
    rows = [units[at] for at in range(len(units))]
    changed = [row.is_changed for row in rows]
    assert changed == sorted(changed, reverse=True)
    assert all(row.is_changed for row in rows if row.count == 4) and not all(changed)
    (row,) = UnitList(curve, 5, "split", containing="非洲统一")
    assert (row.count, "".join(text for text, _ in row.becomes)) == (2, "非洲统一组织")
    assert row.becomes[-1] == ("组织", True)


def test_two_languages_overlap_in_the_types_that_both_output():
    codes = learn({"ab": 9})
    tuners = [
        Tuner(Tokenizer.of(codes), WordCounts.of(counts))
        for counts in ({"ab": 1, "c": 1}, {"ab": 1, "de": 1})
    ]
    figures = JointTuner(tuners).figures(1, (1, 1))
    assert (figures.common_types, figures.shared.types) == (1, 4)


def test_a_vocabulary_that_does_not_fit_is_reported(english):
    codes, foreign = english.codes, Vocabulary({"zebra": 5, "the": 9})
    assert "can't make 1 of its 2 units, such as zebra" in misfit(
        Tuner(Tokenizer.of(codes), None, foreign).misfit
    )
    assert "doesn't belong" in misfit(Tuner(Tokenizer.of(codes), english.words, foreign).misfit)
    assert Tuner(Tokenizer.of(codes), english.words, english.vocabulary_at(150)).misfit is None
    for vocabulary, reason in (
        (Vocabulary({}), "is empty"),
        (Vocabulary({"a": 0}, False), "has no counts"),
    ):
        assert reason in misfit(Tuner(Tokenizer.of(codes), english.words, vocabulary).misfit)
        with pytest.raises(BpeError, match=reason):
            Tuner(Tokenizer.of(codes), None, vocabulary)


def test_line_lengths_count_tokens_across_blocks():
    lengths = LineLengths()
    for block in (b"a b\r\n\n c@@ d ", b"e f\n", b"g\n" * 16, b"h i j"):
        lengths.write(block)
    assert (lengths.percentile(95), lengths.percentile(100), lengths.share_over(2)) == (3, 4, 0.1)
