"""`thresholds` and `sizes`: their arguments, and what they say besides the figures."""

import json
from pathlib import Path

import pytest

from bpelab.workbench.samples import sample_path
from bpelab_tui.wording.tuning import percent
from tests.conftest import C, put
from tests.oracles import reference_apply, reference_learn


@pytest.fixture(autouse=True)
def files():
    put("codes", C)
    put("en", "cat cat cat dog dog\n")
    put("de", "dog dog dog cats\n")
    put("dev", "cat dogs\n")
    put("vocab", "cat 3\ndog 2\n")
    put("vocab.de", "dog 3\nca@@ 1\nt@@ 1\ns 1\n")


def rows(cli, line):
    result = cli(*line.split(), "-c", "codes", "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def test_a_corpus_may_follow_an_option_that_takes_files(cli):
    for before, after in (
        ("--held-out dev en", "en --held-out dev"),
        ("--vocabulary vocab en", "en --vocabulary vocab"),
        ("--vocabulary vocab --held-out dev en", "en --vocabulary vocab --held-out dev"),
    ):
        assert rows(cli, f"thresholds {before}") == rows(cli, f"thresholds {after}")
    assert rows(cli, "thresholds en")[0]["threshold"] == 1


@pytest.mark.parametrize(
    ("repeated", "last"),
    [
        ("en --held-out de --held-out dev", "en --held-out dev"),
        ("--held-out de en --held-out dev", "en --held-out dev"),
        ("--vocabulary vocab.de --vocabulary vocab", "--vocabulary vocab"),
        ("en de --held-out dev --held-out de", "en de --held-out dev de"),
    ],
)
def test_a_repeated_flag_overrides_itself_unless_there_are_several_languages(cli, repeated, last):
    assert rows(cli, f"thresholds {repeated}") == rows(cli, f"thresholds {last}")


def test_vocabularies_stand_in_for_several_languages(cli):
    (row,) = rows(cli, "thresholds --vocabulary vocab vocab.de --at off")
    assert [row["types"], *(language["types"] for language in row["languages"])] == [5, 2, 4]


def test_dev_and_test_sets_go_round_the_languages(cli):
    (row,) = rows(cli, "sizes en de --held-out dev dev en de --at 4")
    assert [language["held_out_tokens"] for language in row["languages"]] == [4 + 5, 4 + 6]


@pytest.mark.parametrize(
    "line",
    [
        "sizes en de --held-out dev dev dev",
        "sizes en de --vocabulary vocab",
        "sizes en de --vocabulary-threshold 1/2/3",
        "thresholds en --unknown",
        "thresholds en --at never",
    ],
)
def test_files_or_thresholds_that_do_not_pair_up_are_refused(cli, line):
    assert cli(*line.split(), "-c", "codes").status == 2


def test_the_unknown_units_the_rising_rate_and_the_missing_dev_set_are_said(cli):
    result = cli(
        "thresholds", "-c", "codes", "en", "de", "--held-out", "dev", "--at", "off", 1, "--unknown"
    )
    words = " ".join(result.out.split())
    assert "the filter off: en do@@ 1 g@@ 1 s 1 de none shared do@@ 1 g@@ 1" in words
    assert "a threshold of 1 raises the unknown rate of en from 75.00% to 80.00%" in result.err
    assert "No dev set for de: expect worse figures on new text." in result.out


@pytest.mark.parametrize(("share", "text"), [(0, "0.00%"), (1e-6, "<0.01%"), (0.0124, "1.24%")])
def test_a_tiny_unknown_rate_does_not_show_as_none(share, text):
    assert percent(share) == text


@pytest.fixture
def story(cli):
    """A table of 300 merges, and vocabularies: of all of them, of 60, and of another text."""
    text = Path(sample_path("english")).read_text()
    put("story", text)
    put("codes", reference_learn(text, 300))
    put("half", text[: len(text) // 2])
    for name, corpus, merges in (
        ("all", "story", 300),
        ("60", "story", 60),
        ("other", "half", 300),
    ):
        cli("apply-bpe", "-c", "codes", "-m", merges, "-i", corpus, "-o", "segmented")
        cli("get-vocab", "-i", "segmented", "-o", name)
    return text


@pytest.mark.parametrize(
    ("given", "used", "warning"),
    [("60", "60", None), ("all", "60", "belongs to more"), ("other", "other", "used as it is")],
)
def test_a_cut_table_uses_the_given_vocabulary_or_says_that_it_does_not(
    cli, story, given, used, warning
):
    result = cli(*f"thresholds -c codes -m 60 story --vocabulary {given} --at 3 --json".split())
    cut = "".join(Path("codes").read_text().splitlines(keepends=True)[:61])
    tokens = reference_apply(cut, story, Path(used).read_text(), 3).split()
    (row,) = json.loads(result.out)
    assert (row["merges"], row["types"], row["tokens"]) == (60, len(set(tokens)), len(tokens))
    assert warning in result.err if warning else "vocabulary" not in result.err


def test_a_vocabulary_of_far_fewer_merges_is_noticed_without_its_corpus(cli, story):
    assert "from after merge 60" in cli("sizes", "-c", "codes", "--vocabulary", "60").err
    assert "warning" not in cli("sizes", "-c", "codes", "--vocabulary", "all").err


def test_the_length_warning_names_the_worst_language(cli, story):
    result = cli("thresholds", "-c", "codes", "story", "half", "--at", 8, "--json")
    off, filtered = (row["languages"] for row in rows(cli, "thresholds story half --at off 8"))
    worst = filtered[1]["tokens"] / off[1]["tokens"] - 1
    assert worst > filtered[0]["tokens"] / off[0]["tokens"] - 1 > 0.1
    assert f"makes half {worst:.0%} longer" in result.err


def test_a_size_out_of_reach_names_the_fewest_types(cli):
    fewest = min(row["types"] for row in rows(cli, "sizes en --at 0 1 2 3 4"))
    assert cli("sizes", "-c", "codes", "en", "--target-size", 1).refused(f"fewest are {fewest}")
