import random
from itertools import product

import pytest

from bpelab.analysis.audit import audit
from bpelab.analysis.blocked_tokens import is_always_cut, whole_characters
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS, compile_pattern
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, RankModel
from bpelab.schemes.pipeline.normalizers import NFC
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Digits
from tests.engine.analysis.test_token_kinds import numbered

BYTES = [from_bytes(bytes([byte])) for byte in range(256)]


def found(pipeline, kind, used=None):
    return [finding for finding in audit(pipeline, used) if finding.kind == kind]


def byte_level(merges, *steps, without="", **settings):
    letters = [letter for letter in BYTES if letter not in without]
    model = MergeModel(numbered([*letters, *map("".join, merges)]), tuple(merges))
    return Pipeline(model, pre_tokenizers=steps or (ByteLevel(False),), **settings)


def test_missing_bytes_are_told_apart_by_whether_text_can_hold_them():
    pipeline = byte_level([], without="Ąÿ")
    assert [(f.spelling, f.cause) for f in found(pipeline, "missing-byte")] == [("Ą", "dropped")]
    assert [f.spelling for f in found(pipeline, "missing-non-utf8-byte")] == ["ÿ"]
    assert not any(finding.is_fault for finding in audit(pipeline))
    ranks = Pipeline(RankModel(pipeline.model.vocab), pre_tokenizers=pipeline.pre_tokenizers)
    assert [finding.spelling for finding in audit(ranks) if finding.is_fault] == ["Ą"]


def test_a_hole_in_the_ids_makes_an_added_token_take_another_tokens_id():
    document = {
        "model": {"vocab": {"a": 0, "b": 3, "c": 4}, "merges": []},
        "added_tokens": [{"id": 5, "content": "<s>"}],
    }
    findings = audit(pipeline_of(document, "file"))
    assert [(f.kind, f.id, f.spelling, f.other_id, f.is_fault) for f in findings] == [
        ("id-clash", 3, "<s>", None, True),
        ("misnumbered", 3, "<s>", 5, True),
        ("skipped-ids", 1, None, 2, False),
    ]


def test_a_template_or_unknown_token_outside_the_vocabulary_is_a_fault():
    pipeline = Pipeline(MergeModel({"a": 0}, (), "<unk>"), template=Template((7,)))
    faults = [(f.id, f.spelling) for f in audit(pipeline) if f.is_fault]
    assert faults == [(None, "<unk>"), (7, None)]


def test_each_blocked_token_names_the_step_that_blocks_it():
    merges = [("a", "!"), ("1", "2"), ("Í", "¾"), ("x", "y"), ("'", "l"), ("Ã", "b"), ("¤", "c")]
    added = (AddedToken(300, "xy", normalized=True, special=False),)
    steps = Digits(True), ByteLevel(False)
    pipeline = byte_level(merges, *steps, normalizers=(NFC(),), added_tokens=added)
    causes = {finding.spelling: finding.cause for finding in found(pipeline, "blocked")}
    assert causes == {
        **dict.fromkeys([*BYTES[0xC0:0xC2], *BYTES[0xF5:], "Ãb"], "UTF-8"),
        "a!": "ByteLevel",
        "12": "Digits",
        "Í¾": "NFC",  # U+037E, which becomes a semicolon
        "xy": "added token",
    }


def test_nothing_is_claimed_that_a_later_step_or_a_dropped_byte_could_undo():
    spaced = byte_level([("Ġ", "1")], Digits(True), ByteLevel(add_prefix_space=True))
    assert "Ġ1" not in {finding.spelling for finding in found(spaced, "blocked")}
    dropping = byte_level([("a", "©")], without="Ã")  # "aé" gives this token
    assert "a©" not in {finding.spelling for finding in found(dropping, "blocked")}


def test_every_stretch_of_utf8_is_known_as_one():
    data = "a\x80\u07ff\u0800\ud7ff\uffff\U00010000\U0010ffffb".encode()
    for start, end in product(range(len(data)), repeat=2):
        assert whole_characters(data[start:end]) == data[start:end].decode(errors="ignore")
    for impossible in (b"\xe0\x80", b"\xed\xa0", b"\xf4\x90", b"a\x80", b"\x80" * 4, b"\xc3\xc3"):
        assert whole_characters(impossible) is None


@pytest.mark.parametrize("name", sorted(NAMED_PATTERNS.keys() - {"clip"}))
def test_no_part_of_a_word_is_said_to_be_always_cut(name):
    pattern = compile_pattern(NAMED_PATTERNS[name], "tiktoken")
    text = "".join(random.Random(name).choices("aA中\u0301'''srvelLſ1!/ \t\r\n", k=60_000))
    words = set(pattern.matches(text))
    parts = {word[a:b] for word in words for b in range(len(word) + 1) for a in range(b)}
    assert [part for part in parts if is_always_cut(pattern, part)] == []
    assert is_always_cut(pattern, "a b")


def test_a_token_that_a_used_one_is_made_from_is_a_step():
    merges = (("a", "b"), ("b", "c"), ("a", "bc"), ("ab", "c"))
    vocab = numbered(["a", "b", "c", "d", "ab", "bc", "abc"])
    pipeline = Pipeline(MergeModel(vocab, merges), (AddedToken(7, "<s>"),))
    used = {vocab["abc"], vocab["a"]}
    assert [f.spelling for f in found(pipeline, "step-only", used)] == ["b", "c", "ab"]
    assert [f.spelling for f in found(pipeline, "unused", used)] == ["d", "bc"]
