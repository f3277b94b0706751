import json

import pytest

from bpelab.corpus import line_blocks
from tests.conftest import C, put
from tests.tui.commands.test_convert_ids import BYTES, ranks, tokenizer_json


def tokens_by_kind(result):
    found = {}
    for finding in json.loads(result.out)["token_findings"]:
        found.setdefault(finding["kind"], []).append(finding["text"])
    return found


def without_byte_4():
    return tokenizer_json([*BYTES[:4], *BYTES[5:], "ab", "abc", "bc"], ["a b", "ab c", "b c"])


def test_merges_that_are_recovered_out_of_order_are_no_fault(cli):
    result = cli("check", ranks("abc", "ab", "xyz"), "--json")
    assert result.status == 0
    assert json.loads(result.out)["findings"] == []
    assert tokens_by_kind(result)["lookup-only"] == ["xyz"]
    assert "--pattern" in result.err and "left out" not in result.err


def test_a_pattern_shows_the_tokens_that_it_always_cuts(cli):
    result = cli("check", ranks("a!"), "--pattern", "gpt2", "--limit", "20")
    assert "  256  a!    the step Split cuts or changes it\n" in result.out
    assert result.out.endswith("no faults\n")


def test_an_added_token_with_another_id_than_it_states_is_a_fault(cli):
    source = tokenizer_json(BYTES, [], added_tokens=[{"id": 300, "content": "<end>"}])
    result = cli("check", source)
    assert result.status == 1
    assert "256  <end>  the file states 300" in result.out
    assert json.loads(cli("check", source, "--json").out)["faults"] == 1


def test_a_corpus_shows_unused_tokens_and_the_lines_that_change(cli):
    source, corpus = without_byte_4(), put("text", "abc\r\n\nx\x04y\nabc")
    result = cli("check", source, corpus, "--json")
    found = tokens_by_kind(result)
    assert (result.status, found["missing-byte"]) == (0, ["\x04"])
    assert found["step-only"] == ["a", "b", "c", "ab"]
    assert "bc" in found["unused"] and "x" not in found["unused"]
    example = {"file": "text", "line": 3, "character": 2, "text": "\x04y", "decoded": "y"}
    expected = {"documents": 4, "changed": 1, "examples": [example]}
    assert json.loads(result.out)["round_trip"] == expected
    assert "\x04" not in cli("check", source, corpus).out


def test_records_are_counted_in_each_file(cli):
    put("corpus/1.jsonl", '{"text": "a\\nb"}\n' * 3)
    put("corpus/2.jsonl", '{"text": "a"}\n{"text": "\\u0004"}\n')
    assert "corpus/2.jsonl, record 2, character 1" in cli("check", without_byte_4(), "corpus").out


def test_lines_that_are_read_in_parts_are_compared_whole(cli, monkeypatch):
    monkeypatch.setattr(line_blocks, "LONG_LINE_BYTES", 64)
    long = "abc é " * 50
    corpus = put("text", f"{long}\nx\n{long}\x04{long}\n\x04\n")
    trips = json.loads(cli("check", without_byte_4(), corpus, "--json").out)["round_trip"]
    assert [(each["line"], each["character"]) for each in trips["examples"]] == [(3, 301), (4, 1)]
    assert trips["documents"] == 4


def test_a_character_level_file_is_audited_and_keeps_its_ids_only_when_asked(cli):
    source = tokenizer_json(["b", "a", "ab", "ba"], ["a b"], pre_tokenizer=None, decoder=None)
    assert "token_findings" not in json.loads(cli("check", source, "--json").out)
    assert tokens_by_kind(cli("check", source, "--ids", "--json")) == {"unreachable": ["ba"]}
    converted = json.loads(cli("convert", source, "--ids", "--to", "huggingface").out)
    assert converted["model"]["vocab"] == {"b": 0, "a": 1, "ab": 2, "ba": 3}
    assert cli("check", put("codes", C), "--ids").refused("no token ids")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("llama3.tiktoken", {"lookup-only": 588}),
        ("smollm2.json", {"missing-byte": 8, "missing-non-utf8-byte": 13}),
    ],
)
def test_the_makers_own_files_pass(cli, real_tokenizers, name, counts):
    result = cli("check", real_tokenizers / name, "--json")
    found = tokens_by_kind(result)
    assert result.status == 0
    assert {kind: len(found[kind]) for kind in counts} == counts
