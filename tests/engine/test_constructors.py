"""`Codes` and `Vocabulary` refuse bad values when they are made, before any kernel sees them."""

import numpy as np
import pytest

from bpelab import BpeError, Codes, Convention, Segmenter, Vocabulary
from bpelab.formats.vocabularies.vocabulary import render_vocabulary

PAIR = (("a", "b"),)


@pytest.mark.parametrize(
    ("arguments", "error", "reason"),
    [
        ([(("a", ""),)], BpeError, "symbol cannot be empty"),
        ([(("", "b"),)], BpeError, "symbol cannot be empty"),
        ([(("a", "\ud800"),)], BpeError, "lone surrogate U.D800"),
        ([(("a", b"b"),)], TypeError, "must be a string, not bytes"),
        ([("ab",)], TypeError, "pair of strings"),
        ([(("a", "b", "c"),)], TypeError, "pair of strings"),
        (["codes.txt"], TypeError, "pair of strings"),
        ([None], TypeError, "NoneType"),
        ([PAIR, "textbook"], TypeError, "bpelab.Convention"),
        ([PAIR, Convention.ATTACHED, (2, 1)], BpeError, "not 2 for 1"),
        ([PAIR, Convention.ATTACHED, (-1,)], BpeError, "cannot be negative"),
        ([PAIR, Convention.ATTACHED, (1.5,)], TypeError, "whole number, not float"),
    ],
)
def test_bad_codes_are_refused(arguments, error, reason):
    with pytest.raises(error, match=reason):
        Codes(*arguments)


@pytest.mark.parametrize(
    ("arguments", "error", "reason"),
    [
        ([{"": 1}], BpeError, "unit cannot be empty"),
        ([{"\udc80": 1}], BpeError, "lone surrogate"),
        ([{"a": -1}], BpeError, "cannot be negative"),
        ([{"a": "1"}], TypeError, "number, not str"),
        ([{1: 1}], TypeError, "must be a string, not int"),
        ([["a", "b"]], TypeError, "must map each unit"),
        ([{"a": 1}, "no"], TypeError, "True or False"),
    ],
)
def test_a_bad_vocabulary_is_refused(arguments, error, reason):
    with pytest.raises(error, match=reason):
        Vocabulary(*arguments)


def test_lists_and_numpy_integers_are_taken(each_kernel):
    codes = Codes([["a", "b"], ["ab", "c</w>"]], frequencies=np.array([3, 2]))
    assert codes == Codes((("a", "b"), ("ab", "c</w>")))
    vocabulary = Vocabulary({"ab@@": np.int64(2)})
    assert Segmenter(codes, vocabulary=vocabulary).segment("abc") == "ab@@ c"


def test_weighted_counts_and_none_for_no_counts_filter_as_released():
    codes = Codes([("a", "b"), ("ab", "c</w>")], frequencies=(3.0, 2.0))
    assert repr(codes.frequencies) == "(3, 2)"
    weighted = Vocabulary({"ab@@": 2.5, "abc": 1.5, "c": 3.0})
    assert Segmenter(codes, vocabulary=weighted, threshold=2).segment("abc") == "ab@@ c"
    uncounted = Vocabulary(dict.fromkeys(["ab@@", "c"]), has_counts=False)
    assert Segmenter(codes, vocabulary=uncounted).segment("abc") == "ab@@ c"


def test_only_whole_counts_are_written():
    assert render_vocabulary(Vocabulary({"c": 3.0})) == "c 3\n"
    with pytest.raises(BpeError, match=r"count 2\.5"):
        render_vocabulary(Vocabulary({"c": 2.5}))


def test_a_cut_table_keeps_all_but_its_last_merges():
    whole = Codes((*PAIR, ("c", "d")), Convention.TEXTBOOK, (3, 2), format="textbook")
    part = whole.cut(1)
    assert part == Codes(PAIR, Convention.TEXTBOOK)
    assert (part.frequencies, part.format) == ((3,), "textbook")
