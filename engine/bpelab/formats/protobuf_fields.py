"""The fields of a protobuf message. SentencePiece's model needs too few to depend on protobuf."""

from collections.abc import Iterator

# The wire types, which say how a field's value is stored.
_WIRE_TYPES = 8  # a field's tag is its number times this, plus its wire type
_VARINT = 0
_LENGTH_AND_BYTES = 2
_FIXED_SIZES = {1: 8, 5: 4}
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
