"""The words for a token's text, origin and boundary."""

from bpelab.encoding.ids.explanation import Explainer
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab_tui.wording.tokens import boundary_words, origin_words, shown_text, shown_token

VOCAB = {"a": 0, "b": 1, "Ġ": 2, "Ġa": 3, "Ġab": 4}
PIPELINE = Pipeline(
    MergeModel(VOCAB, (("Ġ", "a"), ("Ġa", "b"))),
    added_tokens=(AddedToken(5, "<s>"),),
    pre_tokenizers=(ByteLevel(add_prefix_space=False),),
)


def test_spaces_controls_and_parts_of_characters_are_shown():
    texts = TokenTexts(PIPELINE)
    shown = [shown_token(texts, spelling) for spelling in ("Ġab", "Ċ", "ě[", "ä¸", "ä¸Ń")]
    assert shown == ["␣ab", "\\n", "\\x1b[", "\\xe4\\xb8", "中"]


def test_each_token_says_how_it_was_made_and_why_it_starts_there():
    tokens = Explainer(PIPELINE).explain("a abb<s>")
    assert [(origin_words(token), boundary_words(token)) for token in tokens] == [
        ("a base token, which needs no merge", "the text starts here"),
        ("made by 2 merges", "the pre-tokenizer (ByteLevel) cuts here"),
        ("a base token, which needs no merge", "no merge joins it to the token before"),
        ("an added token, found in the text as it stands", "an added token is set apart here"),
    ]


def test_no_two_texts_of_tokens_look_alike():
    texts = ["\n", "\\n", "\xa0", "\udca0", "\\xa0", " ", "␣", "\x04"]
    shown = [r"\n", r"\\n", r"\u00a0", r"\xa0", r"\\xa0", "␣", r"\u2423", r"\x04"]
    assert list(map(shown_text, texts)) == shown
