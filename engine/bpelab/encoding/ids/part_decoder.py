"""Decoding a long document in parts, so that its ids need not be held whole."""

from collections.abc import Sequence

from bpelab.encoding.ids.encoder import Encoder
from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.definition import Decoder
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder

_SEARCHED_IDS = 256  # at the end of those that were added, for an anchor


def _sees_only_neighbours(steps: Sequence[Decoder]) -> bool:
    """Whether no step looks past a token that is whole characters, except to trim the two ends."""
    is_joined = False  # whether a step has joined tokens, or treated the first or last specially
    for step in steps:
        if isinstance(step, PieceDecoder) and step.denormalizer:
            return False
        if is_joined and not isinstance(step, decoders.Fuse | decoders.Strip):
            return False
        if not isinstance(step, decoders.Replace | decoders.ByteFallback | decoders.Strip):
            is_joined = True
    return True


class PartDecoder:
    """Takes a document's ids some at a time, and gives as much of its text as is certain.

    The decoders treat the first and the last token specially. So parts overlap in one token, the
    *anchor*: with `a b | b c`, the text is that of `a b`, and then what `b c` has beyond `b`.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        steps = encoder.pipeline.decoders or ()
        self._can_cut = _sees_only_neighbours(steps)
        self._has_byte_tokens = any(
            isinstance(step, decoders.ByteFallback | PieceDecoder) for step in steps
        )
        self._held: list[int] = []
        self._given = 0  # characters of the held ids' text that were given already

    def add(self, ids: Sequence[int]) -> str:
        """Take the next ids, and return the text up to the last anchor among them."""
        start = len(self._held)
        self._held += ids
        if not self._can_cut:
            return ""
        usable = set(filter(self._is_anchor, set(ids[-_SEARCHED_IDS:])))
        places = reversed(range(start, len(self._held)))
        at = next((at for at in places if self._held[at] in usable), None) if usable else None
        if at is None:
            return ""
        text = self._encoder.decode(self._held[: at + 1])[self._given :]
        self._held = self._held[at:]
        self._given = len(self._encoder.decode(self._held[:1]))
        return text

    def end(self) -> str:
        """Return the rest of the text, and begin the next document."""
        text = self._encoder.decode(self._held)[self._given :]
        self._held = []
        self._given = 0
        return text

    def _is_anchor(self, number: int) -> bool:
        """Whether a token is whole characters, which start its text whatever follows it."""
        text = self._encoder.decode([number])
        may_be_byte = self._has_byte_tokens and len(text) == 1 and text.isascii()
        if not text or "\ufffd" in text or may_be_byte:
            return False
        return self._encoder.decode([number, number]).startswith(text)
