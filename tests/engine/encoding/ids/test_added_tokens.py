"""Finding added tokens in text."""

from bpelab.schemes.pipeline.added_tokens import AddedToken, TokenFinder
from bpelab.schemes.pipeline.step import Segment


class CountedText(str):
    reads = 0

    def __getitem__(self, place):
        self.reads += 1
        return super().__getitem__(place)


def test_a_run_of_whitespace_is_swallowed_in_one_walk():
    tab = AddedToken(0, "\t", rstrip=True)
    text = CountedText("a" + "\t " * 500 + "b\t c")
    parts = list(TokenFinder({"\t": tab}).divide(Segment(text), special=True))
    assert parts == [Segment("a"), *[tab] * 500, Segment("b"), tab, Segment("c")]
    assert text.reads < 5 * len(text)


def test_a_token_that_strips_its_left_is_lost_in_swallowed_whitespace():
    line_end = AddedToken(0, "\n", lstrip=True, rstrip=True)
    parts = TokenFinder({"\n": line_end}).divide(Segment("a\n\n \nb\n"), special=True)
    assert list(parts) == [Segment("a"), line_end, Segment("b"), line_end]  # as in tokenizers
