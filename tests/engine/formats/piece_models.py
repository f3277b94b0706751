"""SentencePiece model files, written field by field."""

import struct

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
BYTE_PIECES = [(f"<0x{byte:02X}>", 0, BYTE) for byte in range(256)]


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, value):
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def normalizer_spec(character_map=b"", dummy_prefix=True, remove_extra=True, escape=True):
    values = {2: character_map, 3: dummy_prefix, 4: remove_extra, 5: escape}
    return b"".join(_field(number, value) for number, value in values.items())


def _piece(text, score, kind):
    stored_score = b"" if score is None else _field(2, float(score))
    return _field(1, text) + stored_score + _field(3, kind)


def piece_model(pieces, normalizer=b"", denormalizer=b"", as_suffix=False, surface=None):
    """A BPE model of pieces that are each (text, score, kind)."""
    trainer = _field(3, 2) + _field(24, as_suffix) + _field(35, BYTE_PIECES[0] in pieces)
    if surface is not None:
        trainer += _field(44, surface)
    parts = [_field(1, _piece(*piece)) for piece in pieces]
    return b"".join([*parts, _field(2, trainer), _field(3, normalizer), _field(5, denormalizer)])
