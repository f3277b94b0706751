"""A new SentencePiece `.model`, which keeps every field of the original's that still holds."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from bpelab.encoding.ids.encoder import Encoder
from bpelab.errors import BpeError, warn
from bpelab.formats.conversion import to_sentencepiece
from bpelab.formats.saving.original import Original
from bpelab.formats.tokenizers.protobuf_fields import Garbled, message, stored_fields
from bpelab.formats.writers import sentencepiece
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import Piece, PieceModel
from bpelab.support.display import plural

# The numbers of the fields: in the model,
_PIECES = 1
_TRAINER_SPEC = 2
_SELF_TEST = 4
# in the trainer's spec,
_VOCAB_SIZE = 4
_LISTS_OF_SYMBOLS = (30, 31)  # control and user-defined
_DEFAULT_IDS = {40: 0, 41: 1, 42: 2}  # unknown, bos and eos
_ID_FIELDS = (*_DEFAULT_IDS, 43)  # and pad
# and in a sample of the self-test.
_INPUT = 1
_EXPECTED = 2

_NO_ID = -1


def _trainer_spec(old: bytes, pipeline: Pipeline, id_map: Mapping[int, int]) -> bytes:
    """The old spec with the new size and ids, and without the symbols that are gone."""
    stated = {field: value for field, value, _ in stored_fields(old) if isinstance(value, int)}
    changes = {_VOCAB_SIZE: pipeline.vocab_size}
    for field, number in (_DEFAULT_IDS | stated).items():
        is_set = number < 1 << 31  # -1 is stored in 64 bits
        if field in _ID_FIELDS and is_set and id_map.get(number) != number:
            changes[field] = id_map.get(number, _NO_ID)
    parts = []
    for field, value, stored in stored_fields(old):
        if field in changes:
            parts.append(message([(field, changes[field])]))
        elif field not in _LISTS_OF_SYMBOLS or _text(value) in pipeline.ids:
            parts.append(stored)
    return b"".join(parts) + message(item for item in changes.items() if item[0] not in stated)


def _text(value: int | bytes) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


def _self_test(old: bytes, pipeline: Pipeline) -> bytes:
    """The samples that still hold. SentencePiece refuses a model that fails one."""
    encoder = Encoder(replace(pipeline, template=Template()))

    def holds(sample: int | bytes) -> bool:
        fields = stored_fields(sample) if isinstance(sample, bytes) else ()
        texts = {field: _text(value) for field, value, _ in fields}
        pieces = [pipeline.spellings[number] for number in encoder.encode(texts.get(_INPUT, ""))]
        return " ".join(pieces) == texts.get(_EXPECTED)

    samples = list(stored_fields(old))
    kept = [stored for _, sample, stored in samples if holds(sample)]
    if dropped := len(samples) - len(kept):
        warn(f"left out {plural(dropped, 'sample')} of the self-test, which would now fail")
    return b"".join(kept)


def _stored_pieces(data: bytes, model: PieceModel) -> dict[Piece, bytes]:
    stored = (stored for field, _, stored in stored_fields(data) if field == _PIECES)
    return dict(zip(model.pieces, stored, strict=True))


def _other_fields(old: bytes, pipeline: Pipeline, id_map: Mapping[int, int]) -> Iterator[bytes]:
    for field, value, stored in stored_fields(old):
        if field == _TRAINER_SPEC and isinstance(value, bytes):
            yield message([(field, _trainer_spec(value, pipeline, id_map))])
        elif field == _SELF_TEST and isinstance(value, bytes):
            yield message([(field, _self_test(value, pipeline))])
        elif field != _PIECES:
            yield stored


def _settings(pipeline: Pipeline, model: PieceModel) -> tuple[object, ...]:
    """All that decides the ids, but for the pieces."""
    normalizers = [
        replace(step, protected=()) if isinstance(step, PieceNormalizer) else step
        for step in pipeline.normalizers
    ]
    return model.byte_fallback, *normalizers


def render(pipeline: Pipeline, original: Original | None, id_map: Mapping[int, int]) -> bytes:
    """The file."""
    model = pipeline.model
    if not isinstance(model, PieceModel):
        return to_sentencepiece.convert(pipeline)
    data = sentencepiece.render(pipeline)
    if original is None or not isinstance(old_model := original.pipeline.model, PieceModel):
        return data
    if _settings(original.pipeline, old_model) != _settings(pipeline, model):
        warn("the source treats text in another way, so its trainer's settings are left out")
        return data
    try:
        stored = _stored_pieces(data, model) | _stored_pieces(original.data, old_model)
        others = list(_other_fields(original.data, pipeline, id_map))
    except (Garbled, ValueError):
        raise BpeError("the SentencePiece model has a garbled field", original.name) from None
    return b"".join([*(stored[piece] for piece in model.pieces), *others])
