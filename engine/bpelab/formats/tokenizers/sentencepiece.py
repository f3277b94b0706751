"""SentencePiece's `.model`, if it is a BPE."""

import math
import re
import struct
from collections import Counter
from itertools import islice
from typing import NamedTuple

from bpelab.codes import Codes, Dialect
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.formats.tokenizers.piece_specs import read_spec
from bpelab.formats.tokenizers.protobuf_fields import Garbled, fields_of
from bpelab.formats.tokenizers.ranked_codes import ranked_codes
from bpelab.formats.tokenizers.ranked_tokens import LONGEST_TOKEN, MAX_TOKENS
from bpelab.io.stream import Stream
from bpelab.schemes.pipeline.character_map import PieceNormalizer, character_map
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import Piece, PieceKind, PieceModel
from bpelab.schemes.pipeline.piece_decoder import UNKNOWN_SURFACE, PieceDecoder

MAX_MODEL_BYTES = 32 << 20  # 260,000 pieces take 5 MB
_MOST_PIECE_FIELDS = 8

# The numbers of the fields: in the model,
_PIECES = 1
_TRAINER_SPEC = 2
_NORMALIZER_SPEC = 3
_DENORMALIZER_SPEC = 5
# in a piece,
_TEXT = 1
_SCORE = 2
_KIND = 3
# in the trainer's spec,
_MODEL_TYPE = 3
_WHITESPACE_AS_SUFFIX = 24
_BYTE_FALLBACK = 35
_UNKNOWN_SURFACE = 44
# and in a normalizer's.
_CHARACTER_MAP = 2
_ADD_DUMMY_PREFIX = 3
_REMOVE_EXTRA_WHITESPACES = 4
_ESCAPE_WHITESPACES = 5

_NORMAL_PIECE = 1
_PIECE_KINDS: dict[int, PieceKind] = {
    _NORMAL_PIECE: "normal",
    2: "unknown",
    3: "control",
    4: "user-defined",
    5: "unused",
    6: "byte",
}
# A short piece as SentencePiece stores it: the tags and sizes of the piece and of its text,
_USUAL_PIECE = re.compile(rb"\x0a[\x00-\x7f]\x0a[\x00-\x7f]")
# and after the text, the score and perhaps the kind, each behind its tag.
_USUAL_ENDING = re.compile(rb"\x15(....)(?:\x18([\x01-\x06]))?", re.DOTALL)
_UNIGRAM = 1
_BPE = 2
_OTHER_MODELS = {_UNIGRAM: "unigram", 3: "word", 4: "character"}

_Spec = dict[int, int | bytes]  # settings, by the number of their field


class _ModelFile(NamedTuple):
    pieces: tuple[Piece, ...]
    trainer: _Spec
    normalizer: _Spec
    denormalizer: _Spec


def _leading_pieces(data: bytes) -> tuple[list[Piece], int]:
    """Quickly read the first pieces, while they are stored as usual, and say where they end."""
    pieces: list[Piece] = []
    at = 0
    while len(pieces) < MAX_TOKENS and (head := _USUAL_PIECE.match(data, at)):
        end = at + 2 + data[at + 1]
        text_end = head.end() + data[at + 3]
        tail = _USUAL_ENDING.fullmatch(data, text_end, end)
        if not tail or end > len(data):
            break
        try:
            text = data[head.end() : text_end].decode()
        except UnicodeDecodeError:
            break
        kind = _PIECE_KINDS[tail[2][0]] if tail[2] else "normal"
        pieces.append(Piece(text, struct.unpack("<f", tail[1])[0], kind))
        at = end
    return pieces, at


def _piece(data: bytes, within: slice) -> Piece:
    fields = dict(islice(fields_of(data, within), _MOST_PIECE_FIELDS))
    text = fields.get(_TEXT)
    score = fields.get(_SCORE)
    kind = fields.get(_KIND, _NORMAL_PIECE)
    try:
        if isinstance(text, slice) and isinstance(kind, int):
            number = struct.unpack("<f", data[score])[0] if isinstance(score, slice) else 0.0
            if text.stop - text.start <= LONGEST_TOKEN:
                return Piece(data[text].decode(), number, _PIECE_KINDS[kind])
    except (struct.error, UnicodeDecodeError, KeyError):
        pass
    raise Garbled(within.start)


def _read(stream: Stream) -> _ModelFile:
    """Read the parts of a model. One that isn't a BPE is refused by its name."""
    data = stream.read_all(MAX_MODEL_BYTES)
    file = stream.name
    pieces, start = _leading_pieces(data)
    specs: dict[int, _Spec] = {}
    try:
        rest = fields_of(data, slice(start, len(data)))
        for place, (number, value) in enumerate(rest, len(pieces)):
            if place > MAX_TOKENS:
                raise BpeError(f"more than {MAX_TOKENS:,} pieces, the limit for a model", file)
            if number == _PIECES and isinstance(value, slice):
                pieces.append(_piece(data, value))
            elif number in (_TRAINER_SPEC, _NORMALIZER_SPEC, _DENORMALIZER_SPEC):
                if not isinstance(value, slice):
                    continue
                spec = specs.setdefault(number, {})
                for field, setting in fields_of(data, value):
                    spec[field] = data[setting] if isinstance(setting, slice) else setting
        if _TRAINER_SPEC not in specs:
            raise Garbled(len(data))
    except Garbled as garbled:
        reason = f"the SentencePiece model is cut off or garbled at byte {garbled.args[0]:,}"
        raise BpeError(reason, file) from None
    model_type = _number(specs[_TRAINER_SPEC], _MODEL_TYPE, _UNIGRAM)
    if model_type != _BPE:
        kind = _OTHER_MODELS.get(model_type, "non-BPE")
        raise BpeError(f"this is a SentencePiece {kind} model, which has no merges", file)
    return _ModelFile(
        tuple(pieces),
        specs[_TRAINER_SPEC],
        specs.get(_NORMALIZER_SPEC, {}),
        specs.get(_DENORMALIZER_SPEC, {}),
    )


def _number(spec: _Spec, field: int, default: int) -> int:
    value = spec.get(field)
    return value if isinstance(value, int) else default


def _flag(spec: _Spec, field: int, default: bool) -> bool:
    return bool(_number(spec, field, default))


def _bytes(spec: _Spec, field: int, default: bytes = b"") -> bytes:
    value = spec.get(field)
    return value if isinstance(value, bytes) else default


def _check(model: PieceModel) -> None:
    """Refuse a model that SentencePiece refuses too."""
    counts = Counter(piece.text for piece in model.pieces)
    if "" in counts:
        raise BpeError("one of its pieces is empty")
    if len(counts) < len(model.pieces):
        raise BpeError(f"the piece {excerpt(counts.most_common(1)[0][0])} is listed twice")
    if not all(math.isfinite(piece.score) for piece in model.pieces):
        raise BpeError("the score of one of its pieces is not a finite number")
    if (unknown := len(model.texts_of("unknown"))) != 1:
        raise BpeError(f"it has {unknown:,} pieces for unknown text, and needs exactly one")
    all_bytes = [f"<0x{byte:02X}>" for byte in range(256)]
    if sorted(model.texts_of("byte")) != (all_bytes if model.byte_fallback else []):
        raise BpeError("it must have all 256 byte pieces with byte_fallback, and none without")


def _normalizer(spec: _Spec, protected: list[str], as_suffix: bool) -> PieceNormalizer:
    data = _bytes(spec, _CHARACTER_MAP)
    if data:
        character_map(data)  # refuse a garbled one now
    return PieceNormalizer(
        data,
        tuple(protected),
        _flag(spec, _ADD_DUMMY_PREFIX, True),
        _flag(spec, _REMOVE_EXTRA_WHITESPACES, True),
        _flag(spec, _ESCAPE_WHITESPACES, True),
        as_suffix,
    )


def _pipeline(file: _ModelFile) -> Pipeline:
    spec = read_spec(file.trainer, file.normalizer)
    model = PieceModel(file.pieces, _flag(file.trainer, _BYTE_FALLBACK, False), spec)
    _check(model)
    as_suffix = _flag(file.trainer, _WHITESPACE_AS_SUFFIX, False)
    normalizer = _normalizer(file.normalizer, model.texts_of("user-defined"), as_suffix)
    has_denormalizer = bool(_bytes(file.denormalizer, _CHARACTER_MAP))
    surface = _bytes(file.trainer, _UNKNOWN_SURFACE, UNKNOWN_SURFACE.encode())
    decoder = PieceDecoder(
        tuple(model.texts_of("control")),
        model.texts_of("unknown")[0],
        surface.decode(errors="replace"),
        model.byte_fallback,
        normalizer.add_dummy_prefix,
        normalizer.remove_extra_whitespaces,
        _normalizer(file.denormalizer, [], as_suffix=False) if has_denormalizer else None,
    )
    return Pipeline(model, normalizers=(normalizer,), decoders=(decoder,))


def parse_pipeline(stream: Stream) -> Pipeline:
    """Read the whole tokeniser."""
    file = _read(stream)
    try:
        return _pipeline(file)
    except BpeError as error:
        raise BpeError(error.reason, stream.name) from None


def parse(stream: Stream) -> Codes:
    """Read a BPE model's pieces, and recover the merge that makes each."""
    file = _read(stream)
    try:
        dialect = Dialect("pieces", pipeline=_pipeline(file))
    except BpeError as error:
        dialect = Dialect("pieces", refusal=error.reason)
    normal = [piece for piece in file.pieces if piece.kind == "normal"]
    by_score = [piece.text for piece in sorted(normal, key=lambda piece: -piece.score)]
    return ranked_codes(by_score, "SentencePiece BPE", dialect, stream.name)
