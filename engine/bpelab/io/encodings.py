"""Saying what is wrong with bytes that aren't the text they should be."""

import re

from bpelab.errors import BpeError

_CONTROLS = bytes([*range(9), *range(14, 27), 127])
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a PNG image",
    b"\x7fELF": "a program",
}
# Each encoding, with characters that much of its text is made of.
_TYPICAL = {"shift_jis": "[ぁ-ヶ]", "euc_jp": "[ぁ-ヶ]", "euc_kr": "[가-힣]"}


def likely_encoding(data: bytes) -> str:
    """A guess for bytes that aren't UTF-8, to name in an error. Nothing is decoded by it."""
    runs = re.findall(rb"[\x80-\xff]+", data)
    for encoding, typical in _TYPICAL.items():
        wide = [char for char in data.decode(encoding, "replace") if not char.isascii()]
        share = len(re.findall(typical, "".join(wide))) / max(len(wide), 1)
        if len(wide) > 3 and share > (0.97 if encoding == "euc_kr" else 0.3):
            return encoding
    if 3 * len(runs) > 2 * sum(map(len, runs)):  # accents, mostly one at a time
        return "cp1252"
    return "cp1251" if 4 * sum(len(run) % 2 for run in runs) > len(runs) else "gb18030"


def bad_byte(error: UnicodeDecodeError, encoding: str, file: str, first_line: int) -> BpeError:
    """The error for bytes that start on `first_line` of a corpus."""
    data = bytes(error.object)
    before = data[: error.start].decode(encoding, "replace")
    column = len(before.rpartition("\n")[2].encode(encoding, "replace")) + 1
    reason = f"byte {column} (0x{data[error.start]:02X}) is not valid {encoding.upper()}"
    if encoding == "utf-8":
        sample = data[error.start - min(column - 1, 2000) : error.start + 4000]
        reason += f"; the file may be {likely_encoding(sample)}"
    return BpeError(reason, file, first_line + before.count("\n"))


def decode_utf8(data: bytes, file: str, first_line: int = 1, is_corpus: bool = False) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as cause:
        error = bad_byte(cause, "utf-8", file, first_line)
        guess = error.reason.rpartition(" ")[2]
        advice = f"try --encoding {guess}" if is_corpus else "save it as UTF-8"
        raise BpeError(f"{error.reason}: {advice}", file, error.line) from cause


def refuse_binary(head: bytes, file: str) -> None:
    """Refuse a file that starts with these bytes, if it is no text. A stray NUL is still text."""
    head = head[:8192]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    invalid = head.decode("utf-8", "replace")[:-1].count("\ufffd") > head.count("\ufffd".encode())
    for magic, kind in _CONTAINERS.items():
        if head.startswith(magic) and (controls or invalid):
            raise BpeError(f"this is {kind}, not text", file)
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise BpeError("this is a tar archive, not text: unpack it first", file)
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2, len(head) / 5) and min(even, odd) <= max(even, odd) / 20:
        guess = "utf-16-le" if odd > even else "utf-16-be"
        raise BpeError(f"this looks like UTF-16 with no byte-order mark ({guess})", file)
    if (controls > 2 and 4 * controls > len(head)) or (invalid and 50 * controls > len(head)):
        raise BpeError("this is a binary file, not text", file)
