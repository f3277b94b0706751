"""Saying what is wrong with bytes that aren't the text they should be."""

import re

from bpelab.errors import BpeError

# The control characters that text lacks: all but tab to CR, and escape to the separators.
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B), 0x7F])
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a PNG image",
    b"\x7fELF": "a program",
}
_TAR_MAGIC_PLACE = slice(257, 263)
_TAR_MAGICS = (b"ustar\0", b"ustar ")
_ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_PARQUET_MAGIC = b"PAR1\x15"  # with the first byte of a header, since PAR1 can start a text
CONTAINER_BYTES = _TAR_MAGIC_PLACE.stop  # that `container_of` needs

_HEAD_BYTES = 8192  # by which a file is judged to be text
_STRAY_BYTES = 2  # so many NULs or control characters prove nothing
_BYTES_PER_NUL_IN_UTF16 = 5  # UTF-16 has fewer than this for each NUL
_UTF16_NUL_IMBALANCE = 20  # NULs on one side of the byte pairs, for each on the other
_BYTES_PER_CONTROL = 4  # binary data has fewer than this for each control character
_BYTES_PER_CONTROL_IF_INVALID = 50  # the same, for data that isn't UTF-8 either

_SAMPLE_BYTES_BEFORE = 2000  # a bad byte, by which the encoding is guessed
_SAMPLE_BYTES_AFTER = 4000
_LEAST_WIDE_CHARACTERS = 4
_LEAST_TELLING_CHARACTERS = 20
# An encoding, its typical characters, and the share of non-ASCII text that they must pass.
_TYPICAL_CHARACTERS = (
    ("shift_jis", "[ぁ-ヶ]", 0.3),
    ("euc_jp", "[ぁ-ヶ]", 0.3),
    ("euc_kr", "[가-힣]", 0.97),
)
# Code pages whose letters are all beyond ASCII: the script, and its ten commonest small letters.
_CODE_PAGES = {
    "cp1251": ("Cyrillic", "оеаинтсрвл"),
    "koi8_r": ("Cyrillic", "оеаинтсрвл"),
    "cp1256": ("Arabic", "اليمونرتبة"),
    "cp1255": ("Hebrew", "יוהלמארתבש"),
    "cp1253": ("Greek", "αοιετνσηυρ"),
    "cp874": ("Thai", "านรอกเงมยว"),
}
_ACCENT_RUN_BYTES = 1.5  # accents come mostly one at a time, so their runs are shorter on average
_ODD_RUN_SHARE = 1 / 4  # with two bytes to a character, fewer runs than this have an odd length


def _common_letters(data: bytes, code_page: str) -> int:
    """Count the letters that are common in the code page's script, if the data is read by it."""
    _, letters = _CODE_PAGES[code_page]
    return sum(map(data.count, letters.encode(code_page)))


def likely_encoding(data: bytes) -> str:
    """Guess the encoding of bytes that aren't UTF-8, to name in an error. It decodes nothing."""
    for encoding, typical, least_share in _TYPICAL_CHARACTERS:
        wide = "".join(char for char in data.decode(encoding, "replace") if not char.isascii())
        if len(wide) < _LEAST_WIDE_CHARACTERS:
            continue
        if len(re.findall(typical, wide)) / len(wide) > least_share:
            return encoding
    run_lengths = [len(run) for run in re.findall(rb"[\x80-\xff]+", data)]
    if sum(run_lengths) < _ACCENT_RUN_BYTES * len(run_lengths):
        return "cp1252"
    odd_runs = sum(length % 2 for length in run_lengths)
    if odd_runs <= _ODD_RUN_SHARE * len(run_lengths):
        return "gb18030"
    return max(_CODE_PAGES, key=lambda code_page: _common_letters(data, code_page))


def _follows_other_utf8(error: UnicodeDecodeError) -> bool:
    """Whether more of the text before a bad byte is UTF-8 beyond ASCII than chance would give."""
    before = bytes(error.object[: error.start]).decode()
    return len(before) - len(before.encode("ascii", "ignore")) >= _LEAST_TELLING_CHARACTERS


def bad_byte(
    error: UnicodeDecodeError, encoding: str, file: str, first_line: int, first_column: int = 1
) -> BpeError:
    """Make the error for a byte that failed to decode, in data that starts at this place."""
    data = bytes(error.object)
    before = data[: error.start].decode(encoding, "replace")
    column = len(before.rpartition("\n")[2].encode(encoding, "replace")) + 1
    in_line = column if "\n" in before else column + first_column - 1
    reason = f"byte {in_line} (0x{data[error.start]:02X}) is not valid {encoding.upper()}"
    if encoding == "utf-8" and _follows_other_utf8(error):
        reason += "; the text before it is UTF-8, so the file is damaged or mixes encodings"
    elif encoding == "utf-8":
        sample_start = error.start - min(column - 1, _SAMPLE_BYTES_BEFORE)
        sample = data[sample_start : error.start + _SAMPLE_BYTES_AFTER]
        guess = likely_encoding(sample)
        if guess in _CODE_PAGES:  # a wrong one would decode too, so the user must be able to tell
            script, _ = _CODE_PAGES[guess]
            guess = f"{script} text in {guess}"
        reason += f"; the file may be {guess}"
    return BpeError(reason, file, first_line + before.count("\n"))


def decode_utf8(
    data: bytes, file: str, first_line: int = 1, is_corpus: bool = False, first_column: int = 1
) -> str:
    """Decode UTF-8, or raise a BpeError that places the bad byte and says what to do."""
    try:
        return data.decode()
    except UnicodeDecodeError as cause:
        error = bad_byte(cause, "utf-8", file, first_line, first_column)
        if _follows_other_utf8(cause):
            raise error from cause
        guess = error.reason.rpartition(" ")[2]
        advice = f"try --encoding {guess}" if is_corpus else "save it as UTF-8"
        raise BpeError(f"{error.reason}: {advice}", file, error.line) from cause


def _unmarked_utf16(head: bytes) -> str | None:
    """Name the kind of UTF-16 that this seems to be, since every other byte tends to be NUL."""
    even_nuls = head[::2].count(0)
    odd_nuls = head[1::2].count(0)
    fewer, more = sorted((even_nuls, odd_nuls))
    are_common = more > _STRAY_BYTES and more * _BYTES_PER_NUL_IN_UTF16 > len(head)
    if not are_common or fewer * _UTF16_NUL_IMBALANCE > more:
        return None
    return "utf-16-le" if odd_nuls > even_nuls else "utf-16-be"


def _is_invalid_utf8(head: bytes) -> bool:
    """Whether the bytes have a fault, other than a last character that is cut off."""
    replacements = head.decode("utf-8", "replace")[:-1].count("\ufffd")
    return replacements > head.count("\ufffd".encode())


def container_of(head: bytes) -> str | None:
    """Return "zip", "tar" or "parquet" if a file that starts with these bytes is one."""
    if head.startswith(_ZIP_MAGICS):
        return "zip"
    if head[_TAR_MAGIC_PLACE] in _TAR_MAGICS and b"\0" in head[:CONTAINER_BYTES]:
        return "tar"
    return "parquet" if head.startswith(_PARQUET_MAGIC) else None


def refuse_binary(head: bytes, file: str) -> None:
    """Refuse a file that starts with these bytes, if it is not text. A stray NUL is still text."""
    head = head[:_HEAD_BYTES]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    is_invalid = _is_invalid_utf8(head)
    for magic, kind in _CONTAINERS.items():
        if head.startswith(magic) and (controls or is_invalid):
            raise BpeError(f"this is {kind}, not text", file)
    if head[_TAR_MAGIC_PLACE] in _TAR_MAGICS:
        raise BpeError("this is a tar archive, not text: unpack it first", file)
    if head.startswith(_PARQUET_MAGIC):
        raise BpeError("this is a Parquet file, not text", file)
    if encoding := _unmarked_utf16(head):
        raise BpeError(f"this looks like UTF-16 with no byte-order mark ({encoding})", file)
    has_many_controls = controls > _STRAY_BYTES and controls * _BYTES_PER_CONTROL > len(head)
    has_some_controls = controls * _BYTES_PER_CONTROL_IF_INVALID > len(head)
    if has_many_controls or (is_invalid and has_some_controls):
        raise BpeError("this is a binary file, not text", file)
