"""How each token of a pipeline comes about, found by running the model on its own spelling.

That is enough, because text whose ends no merge crosses is merged as it would be alone.
"""

from collections.abc import Iterator
from enum import Enum
from itertools import product

from bpelab import kernels
from bpelab.kernels.id_rules import IdRules
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.characters import is_whole_text, unused_characters

BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))


class TokenKind(Enum):
    """How a token comes about. The values are words for people."""

    LETTER = "letter"
    BYTE = "byte"  # a letter of a byte-level model
    MERGED = "merged"
    LOOKUP_ONLY = "lookup-only"  # merging never makes it, but a whole word can be it
    UNREACHABLE = "unreachable"  # neither merging nor lookup gives it
    SPECIAL = "special"
    ADDED = "added"  # found in the text before merging, as a user-defined piece is too
    UNKNOWN = "unknown"
    BYTE_FALLBACK = "byte fallback"
    UNUSED_PIECE = "unused piece"  # SentencePiece makes it, and splits it again


def _made_alone(rules: IdRules, prefix: str, suffix: str) -> Iterator[tuple[str, int]]:
    """Yield each token with these markers that its own letters merge into, and their number."""
    tokens = [
        token
        for token in rules.ids
        if token.startswith(prefix) and token.endswith(suffix) and len(token) > len(prefix + suffix)
    ]
    words = [token[len(prefix) : len(token) - len(suffix)] for token in tokens]

    # All words go to the kernel at once, with a divider between them. A character that the model
    # drops goes before a word, so that its first letter gets the prefix too.
    divider, stranger = unused_characters("".join(rules.ids), 2)
    ids = {token: number for number, token in enumerate([divider + suffix, *rules.ids])}
    unknown = None
    if rules.ranks is not None:  # such a model drops nothing, and has no prefix
        unknown = stranger
        ids[unknown] = len(ids)
    merging_only = rules._replace(
        ids=ids, suffix=suffix, whole_word_first=False, unknown=unknown, byte_fallback=False
    )
    lead = stranger if prefix else ""
    batch = [part for word in words for part in (lead + word, divider)]
    output = kernels.active().IdEncoder(merging_only).encode_words(batch, 0.0, 0)

    start = 0
    for token, word in zip(tokens, words, strict=True):
        end = output.index(0, start)
        if end == start + 1 and output[start] == ids[token]:
            yield token, len(word)
        start = end + 1


def _made_from_stand_ins(rules: IdRules) -> set[str]:
    """The tokens that merges build on the unknown token or a byte token, which spell no letters."""
    made = {*BYTE_TOKENS} if rules.byte_fallback else set()
    if rules.unknown is not None:
        made.add(rules.unknown)
    stand_ins = frozenset(made)
    while made:
        size = len(made)
        for left, right in rules.merges or ():
            if left in made or right in made:
                made.add(left + right[len(rules.prefix) :])
        if len(made) == size:
            break
    return made - stand_ins


def _model_kinds(pipeline: Pipeline) -> dict[str, TokenKind]:
    """The kind of each token of the model, by its spelling."""
    rules = pipeline.model.rules()
    kinds = dict.fromkeys(_made_from_stand_ins(rules), TokenKind.MERGED)
    letter = TokenKind.BYTE if pipeline.is_byte_level else TokenKind.LETTER
    for prefix, suffix in product(sorted({"", rules.prefix}), sorted({"", rules.suffix})):
        for token, letters in _made_alone(rules, prefix, suffix):
            kinds[token] = letter if letters == 1 else TokenKind.MERGED
    if rules.byte_fallback:
        kinds |= dict.fromkeys(BYTE_TOKENS, TokenKind.BYTE_FALLBACK)
    if rules.unknown is not None:
        kinds[rules.unknown] = TokenKind.UNKNOWN
    if rules.whole_word_first:
        texts = TokenTexts(pipeline)
        for token in rules.ids.keys() - kinds.keys():
            if is_whole_text(texts.text(token)):  # no word holds part of a character
                kinds[token] = TokenKind.LOOKUP_ONLY
    return kinds


_KIND_OF_PIECE = {
    "control": TokenKind.SPECIAL,
    "user-defined": TokenKind.ADDED,
    "unused": TokenKind.UNUSED_PIECE,
}


def token_kinds(pipeline: Pipeline) -> dict[int, TokenKind]:
    """The kind of each id, in the order of the ids.

    Only the model is asked. `audit` also finds tokens that the steps before it never let through.
    """
    by_spelling = _model_kinds(pipeline)
    kinds: dict[int, TokenKind] = {}
    for token, number in pipeline.model.vocab.items():
        if kinds.get(number, TokenKind.UNREACHABLE) is TokenKind.UNREACHABLE:  # ids can clash
            kinds[number] = by_spelling.get(token, TokenKind.UNREACHABLE)
    if isinstance(pipeline.model, PieceModel):
        for number, piece in enumerate(pipeline.model.pieces):
            if piece.kind in _KIND_OF_PIECE and not (
                piece.kind == "unused" and len(piece.text) < 2
            ):
                kinds[number] = _KIND_OF_PIECE[piece.kind]
    for added in pipeline.added_tokens:
        kinds[added.id] = TokenKind.SPECIAL if added.special else TokenKind.ADDED
    return dict(sorted(kinds.items()))
