"""Lines of tokens between spaces, which `spm_encode` writes and translation toolkits read.

For text that has no piece, SentencePiece writes that text and not `<unk>`, so that decoding gives
it back. Here such a model is run with byte pieces added, and a run of those is that text.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from bpelab.encoding.ids.encoder import Encoded, Encoder
from bpelab.errors import BpeError, warn
from bpelab.formats.rows import excerpt
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import Piece, PieceModel
from bpelab.schemes.pipeline.piece_decoder import ForeignPiece

_DIVIDER = re.compile("[ \n\r]")
_OTHER_WHITESPACE = re.compile(r"[^\S \n\r]")


def with_unknown_bytes(pipeline: Pipeline) -> Pipeline:
    """Give a SentencePiece model the 256 byte pieces after its own, if it lacks them."""
    model = pipeline.model
    if not isinstance(model, PieceModel) or model.byte_fallback:
        return pipeline
    added = tuple(Piece(f"<0x{byte:02X}>", 0.0, "byte") for byte in range(256))
    if taken := [piece.text for piece in added if piece.text in pipeline.ids]:
        raise BpeError(
            f"the model has the piece {taken[0]} but no byte fallback, so its unknown text "
            "can't be written as pieces: use --to tokens"
        )
    return replace(pipeline, model=replace(model, pieces=model.pieces + added, byte_fallback=True))


class PieceWriter:
    """Spells out the ids that `with_unknown_bytes(pipeline)` gives. Threads can share one."""

    def __init__(self, pipeline: Pipeline) -> None:
        model = pipeline.model
        self._spellings = pipeline.spellings
        has_added_bytes = isinstance(model, PieceModel) and not model.byte_fallback
        self._first_byte = len(model.vocab) if has_added_bytes else pipeline.vocab_size
        self._has_warned = False

    def _pieces(self, ids: Sequence[int]) -> list[str]:
        first_byte = self._first_byte
        if max(ids, default=0) < first_byte:
            return list(map(self._spellings.__getitem__, ids))
        pieces: list[str] = []
        for is_unknown, run in groupby(ids, first_byte.__le__):
            if is_unknown:
                pieces.append(bytes(number - first_byte for number in run).decode())
            else:
                pieces += map(self._spellings.__getitem__, run)
        return pieces

    def lines(self, encoded: Encoded) -> Iterator[str]:
        """Yield each document's line, with its LF. Refuse one that couldn't be read back."""
        for start, end in pairwise([0, *encoded.ends]):
            pieces = self._pieces(encoded.ids[start:end])
            if _DIVIDER.search("".join(pieces)):
                piece = next(filter(_DIVIDER.search, pieces))
                raise BpeError(
                    f"the token {excerpt(piece)} holds a space or a line end, so a line of pieces "
                    "would be ambiguous: clean the text, or use --to tokens"
                )
            yield " ".join(pieces) + "\n"

    def warn_of_whitespace(self, lines: bytes) -> None:
        """Warn, once, if a piece of these lines holds whitespace at which other tools split."""
        if not self._has_warned and (found := _OTHER_WHITESPACE.search(lines.decode())):
            self._has_warned = True
            warn(
                f"some pieces hold whitespace, such as U+{ord(found[0]):04X}: `decode` reads them "
                "back, but fairseq and Sockeye split them there"
            )


class PieceReader:
    """Turns lines of pieces back into text."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._tokens = frozenset(encoder.pipeline.spellings.values())
        self._has_warned = False

    def text(self, line: str) -> str:
        """The text of one line, which may still have the CR of its CRLF."""
        pieces = list(filter(None, line.removesuffix("\r").split(" ")))
        if not self._tokens.issuperset(pieces):
            pieces = [piece if piece in self._tokens else self._foreign(piece) for piece in pieces]
        return self._encoder.decode_tokens(pieces)

    def _foreign(self, piece: str) -> str:
        """Keep what isn't a piece as it is, as SentencePiece does. Other tokenisers refuse it."""
        model = self._encoder.pipeline.model
        if not isinstance(model, PieceModel):
            raise BpeError(f"the tokenizer has no token {excerpt(piece)}")
        could_be_unknown_text = not model.byte_fallback and self._tokens.isdisjoint(piece)
        if not (could_be_unknown_text or self._has_warned):
            self._has_warned = True
            warn(f"the model lacks some pieces, such as {excerpt(piece)}: they are copied as text")
        return ForeignPiece(piece)
