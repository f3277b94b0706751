"""The fields of a protobuf message. SentencePiece's model needs too few to depend on protobuf."""

import struct
from collections.abc import Iterable, Iterator

Value = int | float | str | bytes  # of a field

# The wire types, which say how a field's value is stored.
_WIRE_TYPES = 8  # a field's tag is its number times this, plus its wire type
_VARINT = 0
_LENGTH_AND_BYTES = 2
_FLOAT = 5
_FIXED_SIZES = {1: 8, _FLOAT: 4}
_LONGEST_VARINT = 10  # bytes
_MORE_FOLLOWS = 0x80


class Garbled(Exception):
    """The file is damaged. The argument is the byte at which it stops making sense."""


def _varint(data: bytes, at: int, end: int) -> tuple[int, int]:
    """Read a number, seven bits to a byte from the lowest; return it and the place after it."""
    if at < end and data[at] < _MORE_FOLLOWS:
        return data[at], at + 1
    value = 0
    for place in range(at, min(end, at + _LONGEST_VARINT)):
        value |= (data[place] & ~_MORE_FOLLOWS) << 7 * (place - at)
        if data[place] < _MORE_FOLLOWS:
            return value, place + 1
    raise Garbled(at)


def fields_of(data: bytes, within: slice) -> Iterator[tuple[int, int | slice]]:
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
            raise Garbled(at)
        if start + size > end:
            raise Garbled(at)
        at = start + size
        yield field, slice(start, at)


def stored_fields(data: bytes) -> Iterator[tuple[int, int | bytes, bytes]]:
    """Yield each field's number, its value, and all of its bytes, by which it can be copied."""
    start = 0
    for field, value in fields_of(data, slice(0, len(data))):
        if isinstance(value, slice):
            end = value.stop
        else:
            _, after_tag = _varint(data, start, len(data))
            _, end = _varint(data, after_tag, len(data))
        yield field, data[value] if isinstance(value, slice) else value, data[start:end]
        start = end


def _varint_bytes(number: int) -> bytes:
    """Write a number as `_varint` reads it. A negative one takes 64 bits."""
    number %= 1 << 64
    data = bytearray()
    while number >= _MORE_FOLLOWS:
        number, low_bits = divmod(number, _MORE_FOLLOWS)
        data.append(low_bits | _MORE_FOLLOWS)
    return bytes([*data, number])


def _stored(value: Value) -> tuple[int, bytes]:
    """A value's wire type and bytes."""
    if isinstance(value, int):
        return _VARINT, _varint_bytes(value)
    if isinstance(value, float):
        return _FLOAT, struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _LENGTH_AND_BYTES, _varint_bytes(len(data)) + data


def message(fields: Iterable[tuple[int, Value]]) -> bytes:
    """Write a message from each field's number and value."""
    parts = []
    for field, value in fields:
        wire_type, data = _stored(value)
        parts += [_varint_bytes(field * _WIRE_TYPES + wire_type), data]
    return b"".join(parts)
