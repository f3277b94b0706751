"""`explain` on tokenisers with ids."""

import json
from base64 import b64encode

import pytest

from bpelab.kernels.python.ids import WordMerger
from tests.conftest import C, put
from tests.toy_tokenizers import BYTES, PIECES


@pytest.fixture(autouse=True)
def files():
    put("bytes.json", BYTES)
    put("pieces.json", PIECES)


def words(cli, *arguments, stdin=""):
    return json.loads(cli("explain", "--json", "-c", *arguments, stdin=stdin).out)


def test_the_pre_tokenizer_cuts_where_merges_would_not(cli):
    assert cli("explain", "-c", "bytes.json", "2024").out.splitlines() == [
        "2024",
        "  202 (id 261): the text starts here",
        "    2 0 2",
        "    20 2   merge 4: 2 0",
        "    202    merge 6: 20 2",
        "  4 (id 52): the pre-tokenizer (Split) cuts here",
        "    a base token, which needs no merge",
        "  = 202 4",
        "  ids: 261 52",
    ]


def test_json_has_the_keys_of_codes_and_more(cli):
    first, second = words(cli, "pieces.json", "cat", "éx")
    assert first == {
        "word": "cat",
        "start": ["▁", "c", "a", "t"],
        "steps": [
            {"rank": 1, "merge": ["▁", "c"], "symbols": ["▁c", "a", "t"]},
            {"rank": 2, "merge": ["a", "t"], "symbols": ["▁c", "at"]},
            {"rank": 3, "merge": ["▁c", "at"], "symbols": ["▁cat"]},
        ],
        "not_fired": [{"rank": 4, "merge": ["c", "a"], "lost_to": 1}],
        "units": [" cat"],
        "segmented": " cat",
        "approximate": False,
        "note": None,
        "ids": [10],
        "tokens": ["▁cat"],
        "origins": ["merge"],
        "boundaries": ["start"],
        "dropped": [],
    }
    assert (second["word"], second["ids"]) == ("éx", [4, 2, 3, 0])
    assert second["origins"] == ["letter", "byte", "byte", "unknown"]


def test_a_words_steps_are_in_the_order_in_which_they_fire(cli):
    (word,) = words(cli, "pieces.json", "caat")
    assert [step["symbols"] for step in word["steps"]] == [["▁c", "a", "a", "t"], ["▁c", "a", "at"]]
    (word,) = words(cli, "pieces.json", "tcaat")
    assert [step["rank"] for step in word["steps"]] == [2, 4]


def test_the_normalised_text_is_shown_if_it_differs(cli):
    assert "  normalised: ▁a▁cat\n" in cli("explain", "-c", "pieces.json", "a cat").out


def test_looked_up_and_added_tokens(cli):
    found = words(cli, "bytes.json", "dog</s>")
    assert [(word["ids"], word["origins"]) for word in found] == [
        ([262], ["lookup"]),
        ([264], ["added"]),
    ]
    found = words(cli, "bytes.json", "</s>", "--no-special")
    assert [number for word in found for number in word["ids"]] == list(b"</s>")


def test_a_word_gets_no_space_but_a_hint(cli):
    result = cli("explain", "-c", "bytes.json", "cat")
    assert result.out.endswith("  = c at\n  ids: 99 257\n") and result.err.endswith("is: ␣cat\n")
    assert cli("explain", "-c", "pieces.json", "cat").err == ""


def test_fewer_merges(cli):
    found = words(cli, "bytes.json", "-m", 2, stdin=" cat\r\n\ndog\n")
    assert [word["ids"] for word in found] == [[256, 257], list(b"dog")]


def test_a_letter_without_a_token_is_said_to_be_dropped(cli):
    document = json.loads(PIECES)
    document["model"]["unk_token"] = None
    put("lossy.json", json.dumps(document))
    assert "  dropped, for lack of a token: x\n" in cli("explain", "-c", "lossy.json", "cxat").out


def test_a_character_level_file_is_codes_unless_exact_is_asked_for(cli):
    put("codes", C)
    cli("convert", "codes", "--to", "huggingface", "-o", "chars.json")
    assert "ids" not in words(cli, "chars.json", "catx")[0]
    (word,) = words(cli, "chars.json", "--ids", "cax")
    assert (word["word"], word["tokens"]) == ("cax", ["ca", "<unk>"])
    assert words(cli, "chars.json", "--ids", "cat")[0]["units"] == ["cat"]
    assert cli("explain", "-c", "codes", "--ids", "cat").refused("no token ids")


def test_exact_reads_a_file_that_marks_the_inside_of_a_word(cli):
    vocab = {"a": 0, "##b": 1, "ab": 2}
    model = {"type": "BPE", "vocab": vocab, "merges": ["a ##b"], "continuing_subword_prefix": "##"}
    put("prefix.json", json.dumps({"model": model}))
    (word,) = words(cli, "prefix.json", "--ids", "abb")
    assert (word["ids"], word["units"], word["dropped"]) == ([2, 1], ["ab", "b"], [])
    assert word["steps"] == [{"rank": 1, "merge": ["a", "##b"], "symbols": ["ab", "##b"]}]


def test_nothing_reaches_the_terminal_as_an_escape(cli):
    for flags in ([], ["--json"]):
        assert "\x1b" not in cli("explain", "-c", "bytes.json", "\x1b[2J", *flags).out


def test_text_that_the_pattern_drops_is_shown(cli):
    put("ranks.tiktoken", "".join(f"{b64encode(bytes([n])).decode()} {n}\n" for n in range(256)))
    explain = ("explain", "-c", "ranks.tiktoken", "--pattern", "[a-z]+")
    assert "  dropped by the pattern: 1 é" in cli(*explain, "a 11 é b").out.splitlines()
    assert "dropped" not in cli(*explain, "a b").out


def test_a_word_that_is_too_long_is_refused(cli):
    assert cli("explain", "-c", "bytes.json", "a" * 2001).refused("too long")


@pytest.mark.parametrize("name", ["bytes.json", "pieces.json"])
def test_a_word_that_is_too_long_is_not_merged_first(cli, monkeypatch, name):
    monkeypatch.setattr(WordMerger, "symbols", lambda *_, **__: pytest.fail("it was merged"))
    assert cli("explain", "-c", name, "cat " + "a" * 2001).refused("too long")


def test_a_long_line_of_short_words_is_traced_without_a_pre_tokenizer(cli):
    assert [word["ids"] for word in words(cli, "pieces.json", *["cat"] * 600)] == [[10]] * 600
