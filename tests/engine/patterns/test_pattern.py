"""Patterns, on examples worked by hand."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bpelab import BpeError
from bpelab.schemes.patterns import NAMED_PATTERNS, WHITESPACE, category, compile_pattern, matcher


@pytest.mark.parametrize(
    ("source", "text", "oniguruma", "tiktoken"),
    [
        (r"\d{1,3}+", "12345", ["12345"], ["123", "45"]),
        ("a{2}?b", "b aab", ["b", "aab"], ["aab"]),
        (r"\w$", "a\nb", ["a", "b"], ["b"]),
        (r"^\w", "a\nb", ["a", "b"], ["a"]),
        ("(?m)a.", "a\n", ["a\n"], []),
        ("a(?i)b|c", "C aC", ["aC"], ["C", "C"]),
        ("[[:alpha:]]+", "café", ["café"], ["caf"]),
        ("[a-c--b]", "b-", ["b", "-"], []),
        (r"\w+", "m²\u200dx", ["m²", "x"], ["m", "\u200dx"]),
        (r"\<a", "<a", ["<a"], ["a"]),
        (r"(?i)\p{Lu}", "aB", ["B"], ["a", "B"]),
        (r"[\p{L}&&[^\p{Han}]]+", "a中b", ["a", "b"], ["a", "b"]),
        (r"(.)\1", "éèè", ["èè"], ["èè"]),
        (r"""x|(["']).*?\1""", """'a"b'c""", ["""'a"b'"""], ["""'a"b'"""]),
        (r"\d+\.?\d*", "1.2.3", ["1.2", "3"], ["1.2", "3"]),
        (r"\s", "\x1c\x85\u180e", ["\x85"], ["\x85"]),
        ("(?x) a + # comment", "aa", ["aa"], ["aa"]),
    ],
)
def test_each_syntax_has_its_own_meaning(source, text, oniguruma, tiktoken):
    assert compile_pattern(source, "oniguruma").matches(text) == oniguruma
    assert compile_pattern(source, "tiktoken").matches(text) == tiktoken


def test_an_empty_match_counts_unless_another_match_ends_there():
    assert compile_pattern("a*", "oniguruma").spans("baab") == [(0, 0), (1, 3), (4, 4)]
    assert compile_pattern("|a", "tiktoken").spans("a") == [(0, 0), (1, 1)]


@pytest.mark.parametrize("source", ["a+b?a+", "a*b??a*", "(?:a+b?a*)+", "(?:a+(?:ba+)?)+"])
def test_a_shape_that_tiktoken_misreads_is_refused_in_its_syntax_alone(source):
    assert compile_pattern(source, "oniguruma").matches("aa") == ["aa"]
    with pytest.raises(BpeError, match=r"which tiktoken 0\.14 misreads"):
        compile_pattern(source, "tiktoken")


def test_only_tiktoken_searches_an_empty_text():
    assert compile_pattern("a*", "tiktoken").spans("") == [(0, 0)]
    assert compile_pattern("a*", "oniguruma").spans("") == []


def test_letters_are_those_of_unicode_16(each_kernel):
    since_16, since_17 = "\U00010d50", "\U000323b0"
    assert [category(since_16), category(since_17)] == ["Lu", "Cn"]
    text = f"a{since_16}{since_17}"
    assert compile_pattern(r"\p{L}+", "tiktoken").matches(text) == [text[:2]]
    assert compile_pattern(NAMED_PATTERNS["gpt2"], "tiktoken").matches(text) == [text[:2], since_17]


def test_whitespace_is_what_the_class_matches():
    text = "".join(map(chr, range(0x4000)))
    assert "".join(compile_pattern(r"\s", "tiktoken").matches(text)) == WHITESPACE
    assert len(WHITESPACE) == 25


@pytest.mark.parametrize("name", NAMED_PATTERNS)
def test_a_named_pattern_has_its_scanner(name):
    assert compile_pattern(NAMED_PATTERNS[name], "tiktoken").scanner == name
    in_json = compile_pattern(NAMED_PATTERNS[name], "oniguruma")
    assert in_json.scanner == (None if name == "cl100k" else name)


def test_the_spans_of_a_scanner_leave_out_its_gaps(each_kernel):
    clip = compile_pattern(NAMED_PATTERNS["clip"], "oniguruma")
    assert clip.spans(" é  é12\n") == [(1, 2), (4, 5), (5, 6), (6, 7)]


def test_a_lone_surrogate_is_a_symbol(each_kernel):
    gpt2 = compile_pattern(NAMED_PATTERNS["gpt2"], "tiktoken")
    assert gpt2.matches("a\ud800!") == ["a", "\ud800!"]


def test_a_pattern_can_be_pickled():
    pattern = compile_pattern(r"\d+", "tiktoken")
    assert pickle.loads(pickle.dumps(pattern)) == pattern != compile_pattern(r"\d+", "oniguruma")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("(a", "is not valid: a ( is not closed, at character 2"),
        ("a)", "a ) closes no group"),
        ("[a", "a [ is not closed"),
        ("[z-a]", "a range runs backwards"),
        ("*a", "* has nothing to repeat"),
        ("a\\", "it ends in a backslash"),
        (r"\p{Klingon}", "the unknown property Klingon"),
        (r"\X", r"can't be run exactly: it has the escape \X"),
        (r"\xe9", r"the escape \x"),
        (r"\x{110000}", "U+110000, which is no character"),
        ("(?~a)", "a group that starts '(?~'"),
        ("(?W)a", "the flags W"),
        ("(?i)ss", "ss with case ignored"),
        (r"(?i)[\p{L}]", "a class that ignores case and holds"),
        ("(?:ab){1}+", "a repetition straight after {1}"),
        ("(|a)*", "a repetition of something that may prefer to match nothing"),
        (r"(a\1)", "a reference to 1, which is not one character"),
        (r"(a*)\1", "a reference to 1"),
        (r"(.)+\1", "a reference to 1"),
        (r"a*(.)\1", "a reference to 1"),
        ("(?:(?:a{999}){999}){999}", "too many repetitions"),
        ("(" * 500, "groups nested too deeply"),
        ("[" * 5000, "nested too deeply"),
        ("\x1b\n(", r"the pattern `\x1b\n(` is not valid"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_its_cause(source, cause):
    with pytest.raises(BpeError, match=re.escape(cause)):
        compile_pattern(source, "oniguruma")


@pytest.mark.parametrize("source", ["(a|aa)+$", "(a|aa)+$|"])
def test_endless_backtracking_is_stopped(source, monkeypatch):
    monkeypatch.setattr(matcher, "_BASE_SECONDS", 0.1)
    with pytest.raises(BpeError, match=re.escape(f"`{source}` backtracks too much")):
        compile_pattern(source, "tiktoken").spans("a" * 100 + "!")


@pytest.mark.parametrize("source", [r"\w+", r"\w*"])
def test_the_time_of_other_threads_neither_stops_a_search_nor_changes_it(source, monkeypatch):
    monkeypatch.setattr(matcher, "_TURN_SECONDS", 1e-4)
    monkeypatch.setattr(matcher, "time", SimpleNamespace(thread_time=lambda: 0.0))
    text = "one  " * 5000
    expected = [(start, start + 3) for start in range(0, len(text), 5)]
    if source == r"\w*":
        empty = [*range(4, len(text), 5), len(text)]
        expected = sorted(expected + [(place, place) for place in empty])
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(compile_pattern(source, "tiktoken").spans, [text] * 4)) == [expected] * 4
        )
