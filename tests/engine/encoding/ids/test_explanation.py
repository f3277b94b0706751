"""An explanation names the step behind each boundary, and the merges behind each token."""

from bpelab.encoding.ids.explanation import Explainer, merge_states
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import Digits, WhitespaceSplit

VOCAB = {
    token: number for number, token in enumerate(["?", "a", "b", "1", "ab", "aa", "abab", "bbb"])
}
MERGES = (("a", "a"), ("a", "b"), ("ab", "ab"))
EXPLAINER = Explainer(
    Pipeline(
        MergeModel(VOCAB, MERGES, unk_token="?", ignore_merges=True),
        added_tokens=(AddedToken(8, "<s>"),),
        pre_tokenizers=(WhitespaceSplit(), Digits(individual_digits=True)),
    )
)


def test_each_boundary_is_put_down_to_the_first_step_that_cut_there():
    tokens = EXPLAINER.explain("aba1 bbb<s>z")
    assert [(token.spelling, token.origin, token.boundary, token.word) for token in tokens] == [
        ("ab", "merge", "start", 0),
        ("a", "letter", "merges", 0),
        ("1", "letter", Digits(individual_digits=True), 1),
        ("bbb", "lookup", WhitespaceSplit(), 2),
        ("<s>", "added", "added token", 3),
        ("?", "unknown", "added token", 4),
    ]


def test_a_token_that_merging_makes_too_shows_its_merges_in_their_order():
    (token,) = EXPLAINER.explain("abab")
    assert [(join and join.rank, state) for join, state in merge_states(token.symbol)] == [
        (None, ["a", "b", "a", "b"]),
        (1, ["ab", "a", "b"]),
        (1, ["ab", "ab"]),
        (2, ["abab"]),
    ]
