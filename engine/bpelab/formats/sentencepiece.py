"""SentencePiece `.model`. Five protobuf fields are needed, too few to depend on protobuf for."""

import struct
from collections.abc import Iterator
from itertools import islice

from bpelab.codes import Codes, Convention, Dialect
from bpelab.errors import BpeError, warn
from bpelab.formats.ranked_tokens import LONGEST_TOKEN, MAX_TOKENS, recover_merges
from bpelab.io.stream import Stream

MAX_MODEL_BYTES = 32 << 20  # 260,000 pieces take 5 MB
_MOST_PIECE_FIELDS = 8

# The numbers of the fields, in the model, in a piece and in the trainer's spec.
_PIECES = 1
_TRAINER_SPEC = 2
_TEXT = 1
_SCORE = 2
_KIND = 3
_MODEL_TYPE = 3

_NORMAL_PIECE = 1
_UNIGRAM = 1
_BPE = 2
_OTHER_MODELS = {_UNIGRAM: "unigram", 3: "word", 4: "character"}

# Protobuf's wire types, which say how a field's value is stored.
_WIRE_TYPES = 8  # a field's tag is its number times this, plus its wire type
_VARINT = 0
_LENGTH_AND_BYTES = 2
_FIXED_SIZES = {1: 8, 5: 4}
_LONGEST_VARINT = 10  # bytes


class _Garbled(Exception):
    """The file is damaged. The argument is the byte at which it stops making sense."""


def _varint(data: bytes, at: int, end: int) -> tuple[int, int]:
    """Read a number, seven bits to a byte from the lowest; return it and the place after it."""
    value = 0
    for place in range(at, min(end, at + _LONGEST_VARINT)):
        value |= (data[place] & 0x7F) << 7 * (place - at)
        if data[place] < 0x80:  # the high bit says that more follows
            return value, place + 1
    raise _Garbled(at)


def _fields(data: bytes, within: slice) -> Iterator[tuple[int, int | slice]]:
    """Yield each field's number, and its integer or the place of its bytes."""
    at = within.start
    end = within.stop
    while at < end:
        tag, start = _varint(data, at, end)
        field, wire_type = divmod(tag, _WIRE_TYPES)
        if wire_type == _VARINT:
            value, at = _varint(data, start, end)
            yield field, value
            continue
        if wire_type == _LENGTH_AND_BYTES:
            size, start = _varint(data, start, end)
        elif wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            raise _Garbled(at)
        if start + size > end:
            raise _Garbled(at)
        at = start + size
        yield field, slice(start, at)


def _normal_piece(data: bytes, within: slice) -> tuple[float, str] | None:
    """Return a piece's score and text, or None for a special one such as `<unk>`."""
    piece = dict(islice(_fields(data, within), _MOST_PIECE_FIELDS))
    text = piece.get(_TEXT)
    score = piece.get(_SCORE)
    if piece.get(_KIND, _NORMAL_PIECE) != _NORMAL_PIECE:
        return None
    try:
        if isinstance(text, slice) and text.stop - text.start <= LONGEST_TOKEN:
            number = struct.unpack("<f", data[score])[0] if isinstance(score, slice) else 0.0
            return number, data[text].decode()
    except (struct.error, UnicodeDecodeError):
        pass
    raise _Garbled(within.start)


def parse(stream: Stream) -> Codes:
    """Read a BPE model's pieces, and recover the merge that makes each."""
    data = stream.read_all(MAX_MODEL_BYTES)
    file = stream.name
    pieces = []
    model_type = None
    try:
        for place, (number, value) in enumerate(_fields(data, slice(0, len(data)))):
            if place > MAX_TOKENS:
                raise BpeError(f"more than {MAX_TOKENS:,} pieces, the limit for a model", file)
            if number == _PIECES and isinstance(value, slice):
                pieces.append(_normal_piece(data, value))
            elif number == _TRAINER_SPEC and isinstance(value, slice):
                model_type = dict(_fields(data, value)).get(_MODEL_TYPE, _UNIGRAM)
        if not isinstance(model_type, int):
            raise _Garbled(len(data))
    except _Garbled as garbled:
        reason = f"the SentencePiece model is cut off or garbled at byte {garbled.args[0]:,}"
        raise BpeError(reason, file) from None
    if model_type != _BPE:
        kind = _OTHER_MODELS.get(model_type, "non-BPE")
        raise BpeError(f"this is a SentencePiece {kind} model, which has no merges", file)
    by_score = sorted(filter(None, pieces), key=lambda piece: -piece[0])
    merges, unmade = recover_merges([text for _, text in by_score], file)
    if unmade:
        warn(f"{file}: no merge makes {unmade:,} of its pieces, which are left out")
    return Codes(
        merges, Convention.TEXTBOOK, format="SentencePiece BPE", _dialect=Dialect("pieces")
    )
