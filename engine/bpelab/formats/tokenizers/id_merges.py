"""Models that write each merge as the ids of its two tokens: minbpe's and YouTokenToMe's."""

import sys
from collections.abc import Iterator
from itertools import islice

from bpelab.codes import Codes, Convention, Dialect, Pair
from bpelab.errors import BpeError
from bpelab.formats.rows import Row, fields, is_count, read_blocks, rows_of, unexpected
from bpelab.formats.tokenizers.ranked_tokens import MAX_TOKENS
from bpelab.io.stream import Stream
from bpelab.schemes import byte_level

_BYTES = 256  # minbpe's first tokens
_SURROGATES = range(0xD800, 0xE000)
# Each merge can double a token's length, so 40 lines could otherwise spell a terabyte.
_MAX_CHARACTERS = 16_000_000


class _MergeBuilder:
    """The merges so far, and the symbol that each id stands for."""

    def __init__(self, alphabet: dict[int, str], file: str) -> None:
        self.merges: list[Pair] = []
        self._symbols = alphabet
        self._file = file
        self._characters = 0

    def add(self, left: int, right: int, result: int, line: int) -> None:
        """Add the merge of two token ids, which makes the id `result`."""
        for part in (left, right):
            if part not in self._symbols:
                raise BpeError(f"no earlier line defines the token id {part}", self._file, line)
        pair = self._symbols[left], self._symbols[right]
        self._characters += len(pair[0]) + len(pair[1])
        if self._characters > _MAX_CHARACTERS:
            reason = f"the tokens pass {_MAX_CHARACTERS:,} characters in all, the limit for a model"
            raise BpeError(reason, self._file, line)
        self.merges.append(pair)
        self._symbols[result] = pair[0] + pair[1]


def _numbers(row: Row, size: int, expected: str, file: str) -> list[int]:
    """Return a row's `size` whole numbers, or raise an error that says what was `expected`."""
    parts = fields(row.text)
    if len(parts) != size or not all(map(is_count, parts)):
        raise unexpected(row, expected, file)
    return list(map(int, parts))


def _take(rows: Iterator[Row], size: int, what: str, file: str) -> Iterator[Row]:
    """Yield the next `size` rows, which must be there."""
    taken = 0
    for row in islice(rows, min(size, MAX_TOKENS)):
        taken += 1
        yield row
    if taken < size:
        raise BpeError(f"the model is cut off: it ends before {what}", file)


def parse_minbpe(stream: Stream) -> Codes:
    """Read a version line, a pattern, the number of special tokens, those, and the merges."""
    file = stream.name
    all_rows = rows_of(read_blocks(stream, max_lines=MAX_TOKENS))
    (version,) = _take(all_rows, 1, "its version", file)
    if version.text != "minbpe v1":
        raise unexpected(version, "'minbpe v1'", file)
    # The pattern's line is empty in a model that doesn't split its text.
    pattern_line = version.number + 1
    rows = (row for row in all_rows if row.number != pattern_line)
    (row,) = _take(rows, 1, "its special tokens", file)
    (specials,) = _numbers(row, 1, "the number of special tokens", file)
    for _ in _take(rows, specials, "its last special token", file):
        pass
    builder = _MergeBuilder(
        {byte: byte_level.from_bytes(bytes([byte])) for byte in range(_BYTES)}, file
    )
    for result, row in enumerate(rows, _BYTES):
        left, right = _numbers(row, 2, "two token ids", file)
        builder.add(left, right, result, row.number)
    dialect = Dialect(
        "bytes",
        skipped_steps=("pre-tokenizer", "special tokens"),
        refusal="minbpe's models open for inspection only",
    )
    return Codes(tuple(builder.merges), Convention.TEXTBOOK, format="minbpe", _dialect=dialect)


def parse_youtokentome(stream: Stream) -> Codes:
    """Read two sizes, each character's code point and id, and each merge's three ids."""
    file = stream.name
    rows = rows_of(read_blocks(stream, max_lines=MAX_TOKENS))
    (row,) = _take(rows, 1, "its sizes", file)
    characters, merges = _numbers(row, 2, "the numbers of characters and of merges", file)
    alphabet = {}
    for row in _take(rows, characters, "its last character", file):
        code_point, token = _numbers(row, 2, "a code point and its id", file)
        if code_point > sys.maxunicode or code_point in _SURROGATES:
            raise unexpected(row, "a code point and its id", file)
        alphabet[token] = chr(code_point)
    builder = _MergeBuilder(alphabet, file)
    for row in _take(rows, merges, "its last merge", file):
        left, right, result = _numbers(row, 3, "three token ids", file)
        builder.add(left, right, result, row.number)
    dialect = Dialect(
        "pieces",
        skipped_steps=("handling of whitespace and unknown characters",),
        refusal="YouTokenToMe's models open for inspection only",
    )
    return Codes(
        tuple(builder.merges), Convention.TEXTBOOK, format="YouTokenToMe", _dialect=dialect
    )
