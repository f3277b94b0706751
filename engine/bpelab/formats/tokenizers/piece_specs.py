"""The settings of training in SentencePiece's `.model`, by the numbers of their fields."""

import math
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from bpelab.formats.tokenizers.protobuf_fields import Value
from bpelab.schemes.pipeline.piece_spec import PieceConstraints, PieceSpec

Fields = Mapping[int, int | bytes]  # a message's settings, by the number of their field

_CONSTRAINT_FIELDS = {
    "max_sentencepiece_length": 20,
    "split_by_unicode_script": 21,
    "split_by_whitespace": 22,
    "split_by_number": 23,
    "treat_whitespace_as_suffix": 24,
    "split_digits": 25,
    "allow_whitespace_only_pieces": 26,
}
_OTHER_FIELDS = {
    "character_coverage": 10,
    "max_sentence_length": 18,
    "required_chars": 36,
    "bos_piece": 46,
    "eos_piece": 47,
    "pad_piece": 48,
}
_RULE_NAME = 1  # a field of the normalizer's spec
_FLOAT_BYTES = 4


def _setting(stored: int | bytes | None, default: Value) -> Value:
    """A field's value, or the default if the field is absent or of another type."""
    match default, stored:
        case bool(), int():
            return bool(stored)
        case int(), int(number):
            return number % (1 << 32)
        case str(), bytes(text):
            return text.decode(errors="replace")
        case float(), bytes(data) if len(data) == _FLOAT_BYTES:
            share: float = struct.unpack("<f", data)[0]
            return share if math.isfinite(share) else default
    return default


def _settings(fields: Fields, numbers: Mapping[str, int], defaults: Struct) -> dict[str, Any]:
    return {
        name: _setting(fields.get(number), getattr(defaults, name))
        for name, number in numbers.items()
    }


def read_spec(trainer: Fields, normalizer: Fields) -> PieceSpec:
    """Read the settings from a model's trainer spec and normalizer spec."""
    return PieceSpec(
        PieceConstraints(**_settings(trainer, _CONSTRAINT_FIELDS, PieceConstraints())),
        str(_setting(normalizer.get(_RULE_NAME), "")),
        **_settings(trainer, _OTHER_FIELDS, PieceSpec()),
    )


def trainer_fields(spec: PieceSpec) -> Iterator[tuple[int, Value]]:
    """Yield the fields of the trainer spec that hold these settings."""
    for name, number in _CONSTRAINT_FIELDS.items():
        yield number, getattr(spec.constraints, name)
    for name, number in _OTHER_FIELDS.items():
        yield number, getattr(spec, name)
