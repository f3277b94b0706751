"""The alphabet of byte-level tables, in which each byte is one printable character."""

_THEMSELVES = [*range(33, 127), *range(161, 173), *range(174, 256)]
_SHIFTED = [byte for byte in range(256) if byte not in _THEMSELVES]
_TO_CHAR = {byte: 0x100 + place for place, byte in enumerate(_SHIFTED)}
_TO_BYTE = {char: byte for byte, char in _TO_CHAR.items()}

CHARACTER_CLASS = "!-~\xa1-\xac\xae-\u0143"


def from_bytes(data: bytes) -> str:
    return data.decode("latin-1").translate(_TO_CHAR)


def to_bytes(symbol: str) -> bytes:
    return symbol.translate(_TO_BYTE).encode("latin-1", "backslashreplace")
