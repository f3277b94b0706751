"""A small compressed file can't make a reader take memory out of proportion."""

import base64
import gzip
import json
import tracemalloc

import pytest

from bpelab import BpeError, read_codes, read_vocabulary
from bpelab.formats.vocabularies.vocabulary import parse_word_counts
from bpelab.io.stream import Stream, open_stream
from bpelab.storage.workspace_file import read_workspace
from tests.conftest import C, put

MIB = 1 << 20


def bomb(start, piece, mebibytes, end=b""):
    """A gzip file of `start`, that many MiB of `piece` over and over, and `end`."""
    member = gzip.compress(piece * (MIB // len(piece)))
    return put("bomb", gzip.compress(start) + member * mebibytes + gzip.compress(end))


def read_word_counts(path):
    with open_stream(path) as stream:
        return dict(parse_word_counts(stream))


@pytest.fixture
def peak():
    """Gives the most MiB that Python has held since the test began."""
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1] / MIB
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("read", "start", "piece", "reason"),
    [
        (read_codes, b'{"a":[', b"[],", "2,000,000 lists and objects"),
        (read_codes, b'{"a":[', b"{},", "2,000,000 lists and objects"),
        (read_codes, b'{"a":[', b'"ab",', "6,000,000 values"),
        (read_codes, C.encode(), b"ab cd\n", "4,000,000 lines"),
        (read_codes, C.replace("\n", "\r").encode(), b"a b\r", "4,000,000 lines"),
        (read_codes, b"IQ== 0\nIg== 1\nIw== 2\nJA== 3\n", b"JQ== 4\n", "1,000,000 lines"),
        (read_codes, b"minbpe v1\n\n0\n", b"1 2\n", "1,000,000 lines"),
        (read_codes, b"\n\x0e\n\x05<unk>\x15\0\0\0\0\x18\x02", b"\n\0", "32 MiB"),
        (read_vocabulary, b"{", b'"a":1,', "6,000,000 values"),
        (read_vocabulary, b"cat 1\n" * 20_000, b"a ", "line 20001: the line is longer than 4 MiB"),
        (read_vocabulary, b"cat 1\n", b"\n", "expands to more than 128 MiB"),
        (read_word_counts, b"cat 1\n" * 20_000, b"a", "the line is longer than 4 MiB"),
    ],
    ids=range(12),
)
def test_a_bomb_is_refused_at_a_stated_limit_in_little_memory(peak, read, start, piece, reason):
    with pytest.raises(BpeError, match=reason):
        read(bomb(start, piece, 200))
    assert peak() < 60


def test_a_table_that_expands_past_the_limit_is_refused():
    with pytest.raises(BpeError, match="expands to more than 128 MiB"):
        read_codes(bomb(C.encode(), b"a" * 999 + b" b\n", 130))


def test_blank_lines_in_a_word_count_list_take_no_memory(peak):
    assert read_word_counts(bomb(b"cat 1\n", b"\n", 150, b"cat 2\n")) == {"cat": 3}
    assert peak() < 30


def test_an_error_after_many_blocks_names_its_line():
    with pytest.raises(BpeError, match=f"line {2 * MIB + 2}: .*'dog x'"):
        read_word_counts(bomb(b"cat 1\n", b"\n", 2, b"dog x\n"))


def test_a_compressed_workspace_is_held_to_the_limit_for_json(peak):
    content = b'{"format": "bpelab-workspace", "codes": [' + b"[]," * 2_000_001
    with pytest.raises(BpeError, match="the limit for JSON"):
        read_workspace(Stream.of(gzip.compress(content, 1), "saved"))
    assert peak() < 30


def test_merges_that_double_a_token_each_time_are_refused():
    doubling = "".join(f"{token} {token}\n" for token in range(255, 300))
    with pytest.raises(BpeError, match="16,000,000 characters"):
        read_codes(put("model", f"minbpe v1\n\n0\n{doubling}"))


def test_many_long_ranked_tokens_are_refused():
    tokens = [bytes([byte]) for byte in range(4)] + [b"%01000d" % n for n in range(300)]
    lines = (b"%b %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))
    with pytest.raises(BpeError, match="too many long tokens"):
        read_codes(put("ranks", b"".join(lines)))


def test_a_tokenizer_json_as_large_as_the_largest_real_ones_loads():
    merges = [[f"a{number}", "b"] for number in range(280_000)]
    vocab = {left + right: number for number, (left, right) in enumerate(merges)}
    text = json.dumps({"model": {"vocab": vocab, "merges": merges}}, indent=2)
    assert len(text) > 15_000_000
    assert len(read_codes(put("tokenizer.json", text))) == 280_000
