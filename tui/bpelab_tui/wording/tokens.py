"""The tokens of a tokeniser with ids in words, the same in `explain` and on the screens."""

from bpelab.encoding.ids.explanation import ExplainedToken
from bpelab.kernels.python.ids import Symbol
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import plural, visible_token

_ORIGINS = {
    "letter": "a base token, which needs no merge",
    "lookup": "looked up as a whole word; merging would not make it",
    "byte": "a byte of a character that has no token",
    "unknown": "the unknown token, for text that has no token",
    "added": "an added token, found in the text as it stands",
}
_BOUNDARIES = {
    "start": "the text starts here",
    "added token": "an added token is set apart here",
    "merges": "no merge joins it to the token before",
}


def shown_text(text: str) -> str:
    r"""Text as it is safe on a terminal: a space is ␣, and part of a character is like \xe4."""
    return visible_token(text)


def shown_token(texts: TokenTexts, spelling: str) -> str:
    """The text of a token, or of a symbol on the way to one, as `shown_text` writes it."""
    return shown_text(texts.text(spelling))


def _merge_count(symbol: Symbol) -> int:
    count = 0
    waiting = [symbol]
    while waiting:
        if parts := waiting.pop().parts:
            count += 1
            waiting += parts
    return count


def origin_words(token: ExplainedToken) -> str:
    """How a token came about."""
    if token.origin == "merge":
        return f"made by {plural(_merge_count(token.symbol), 'merge')}"
    return _ORIGINS[token.origin]


def boundary_words(token: ExplainedToken) -> str:
    """Why a token starts where it does."""
    if isinstance(token.boundary, str):
        return _BOUNDARIES[token.boundary]
    return f"the pre-tokenizer ({token.boundary.name}) cuts here"
