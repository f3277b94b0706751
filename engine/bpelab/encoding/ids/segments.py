"""The first half of a pipeline's way: from a document to added tokens and normalised segments."""

from collections.abc import Iterator, Sequence

from bpelab.schemes.pipeline.added_tokens import AddedToken, TokenFinder
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.schemes.pipeline.step import Segment


def user_defined_pieces(pipeline: Pipeline) -> dict[str, AddedToken]:
    """SentencePiece's user-defined pieces, which it finds in the normalised text."""
    if not isinstance(pipeline.model, PieceModel):
        return {}
    return {
        piece.text: AddedToken(number, piece.text, special=False)
        for number, piece in enumerate(pipeline.model.pieces)
        if piece.kind == "user-defined"
    }


class DocumentDivider:
    """Cuts out a pipeline's added tokens, and normalises the text between them."""

    def __init__(self, pipeline: Pipeline, pieces: Sequence[AddedToken] = ()) -> None:
        """`pieces` are user-defined pieces beside those of the pipeline's model."""
        self._pipeline = pipeline
        # Of two tokens that are found by the same text, a special one or else the first wins.
        tokens = [token for token in reversed(pipeline.added_tokens) if token.matches_text]
        tokens.sort(key=lambda token: token.special)
        normalized = {pipeline.spelling_of(token): token for token in tokens if token.normalized}
        self.in_raw_text = TokenFinder({t.content: t for t in tokens if not t.normalized})
        normalized |= user_defined_pieces(pipeline) | {piece.content: piece for piece in pieces}
        self.in_normalized_text = TokenFinder(normalized)

    def divide(self, document: str, special: bool = True) -> Iterator[Segment | AddedToken]:
        """Yield the added tokens and the segments between them, in order."""
        for part in self.in_raw_text.divide(Segment(document, lead=1), special):
            if isinstance(part, AddedToken):
                yield part
            else:
                yield from self.in_normalized_text.divide(self._pipeline.normalize(part), special)


def pre_tokenize(segment: Segment, steps: Sequence[PreTokenizer]) -> list[Segment]:
    """Run these pre-tokenizers on a segment."""
    parts = [segment]
    for step in steps:
        parts = [smaller for part in parts for smaller in step.apply(part)]
    return parts
