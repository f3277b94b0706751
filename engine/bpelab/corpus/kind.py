"""Noticing, from its first bytes, that a corpus is not the tokenised text that BPE expects."""

import re
from collections import Counter
from enum import Enum
from itertools import islice

from bpelab.codes import SEPARATOR
from bpelab.corpus.restoring import looks_segmented
from bpelab.errors import BpeError
from bpelab.formats.merge_rows import is_header
from bpelab.formats.rows import fields
from bpelab.formats.sniff import TABLES, Kind, first_rows, sniff
from bpelab.formats.vocabularies.unit_guess import inner_units
from bpelab.io.stream import Stream

_SAMPLE_BYTES = 1 << 15

# A few short lines of text can look like a list by chance.
_LEAST_COUNT_ROWS = 3
_LEAST_MERGE_ROWS = 8  # if there is no header
_DISTINCT_SHARE = 0.9  # of a list's rows; text repeats its short lines
_TOKENIZER_KEY = rb'"(?:added_tokens|pre_tokenizer|merges)"\s*:'
_OTHER_VOCABULARIES = (Kind.JSON_IDS, Kind.YAML_IDS, Kind.SCORES, Kind.MINBPE_LISTING)

_JSON_OBJECT = r'\{\s*"[^"\n]*"\s*:'
_JSON_LINES = rf'(?:{_JSON_OBJECT}[^\n]*\}}|\["[^\n]*"\])[ \r]*(?:\n\s*[{{\[]|\s*\Z)'
_WMT_TAG = r"<(?:srcset|refset|tstset)\b|<doc [^>\n]*id=|<seg id="
_WMT_TAG_WITHIN = 2000  # characters of the start

_CSV_ROWS = 100  # that are looked at
_CSV_LEAST_ROWS = 3
_CSV_REGULAR_SHARE = 0.95

_CLOSING_MARK = r"(?:[,;!?،।](?=\s|\Z)|\.(?=[\r\n]|\Z))"
_AFTER_LETTER = r"(?<=[^\s!-@\[-`{-~])"  # not after a space, or ASCII's digits and punctuation
_MOSES_ESCAPE = r"&[a-z]+;(?=\s|\Z)"  # such as `&apos;`, which is a token
_LEAST_ATTACHED = 5
_ATTACHED_SHARE = 0.01  # of all words

_USE_FIELD = "--field picks the text"


class CorpusKind(Enum):
    """What a corpus seems to be. Each value goes on from "the file" to make a warning."""

    MERGE_TABLE = "seems to be a merge table, not text, so its lines are taken for words"
    WORKSPACE = "seems to be a saved workspace, not text, so its JSON is taken for words"
    VOCABULARY = "seems to be a vocabulary, not a corpus, so its units are taken for whole words"
    WORD_COUNTS = (
        "seems to be a list of words with their counts, but is read as text, so each word counts "
        "once; --dict-input reads such lists"
    )
    JSON_LINES = f"seems to be JSON Lines, so its keys and syntax are read too; {_USE_FIELD}"
    JSON = "seems to be JSON, so its keys and syntax are learned too; extract the text"
    TMX = f"seems to be a TMX translation memory, so its tags are read too; {_USE_FIELD}"
    SGM = f"seems to be SGML (.sgm), so its tags are read too; {_USE_FIELD}"
    MARKUP = "seems to be XML or HTML, so its tags are learned too; extract the text"
    CSV = f"seems to be CSV, so its delimiters and every column are read too; {_USE_FIELD}"
    SEGMENTED = (
        "seems to be segmented already, so its separators are learned as letters; "
        "`bpelab restore` undoes that"
    )
    UNTOKENISED = (
        "seems not to be tokenised: punctuation is attached to its words, "
        "so 'word,' and 'word' are learned as different words"
    )

    def warning(self, file: str) -> str:
        """Return the warning that `file` is of this kind."""
        return f"{file} {self.value}"


RECORD_KINDS = (CorpusKind.JSON_LINES, CorpusKind.TMX, CorpusKind.SGM, CorpusKind.CSV)
# Once a field is named, the user knows what the text is. It may well hold such syntax.
SYNTAX_KINDS = (*RECORD_KINDS, CorpusKind.JSON, CorpusKind.MARKUP)


def _syntax_of(text: str) -> CorpusKind | None:
    """Return the kind of markup or JSON that the text starts with, if any."""
    if re.match(_JSON_LINES, text):
        return CorpusKind.JSON_LINES
    if re.match(rf"(?:\[\s*)?{_JSON_OBJECT}", text):
        return CorpusKind.JSON
    if not text.startswith("<"):
        return None
    if re.search(r"<tmx[\s>]", text):
        return CorpusKind.TMX
    if re.search(_WMT_TAG, text[:_WMT_TAG_WITHIN], re.IGNORECASE):
        return CorpusKind.SGM
    if re.match(r"<(?:\?xml\s|!doctype\s|html[\s>])", text, re.IGNORECASE):
        return CorpusKind.MARKUP
    return None


def _is_csv(text: str, delimiter: str) -> bool:
    """Whether the rows have one number of fields. A comma in prose has a space after it."""
    import csv

    try:
        reader = csv.reader(text.splitlines(keepends=True), delimiter=delimiter)
        rows = list(islice(filter(None, reader), _CSV_ROWS))
    except csv.Error:
        return False
    widths = Counter(
        len(row)
        for row in rows
        if len(row) > 1 and not any(field.startswith(" ") for field in row[1:])
    )
    regular = max(widths.values(), default=0)
    # The sample may end in the middle of its last row.
    return regular >= _CSV_LEAST_ROWS and regular >= _CSV_REGULAR_SHARE * (len(rows) - 1)


def _is_untokenised(text: str) -> bool:
    """Whether punctuation ends words more often than it stands alone.

    A full stop counts only at a line's end, since tokenisers leave it on abbreviations.
    """
    marks = len(re.findall(_CLOSING_MARK, text))
    attached = len(re.findall(_AFTER_LETTER + _CLOSING_MARK, text))
    attached -= len(re.findall(_MOSES_ESCAPE, text))
    is_common = attached >= max(_LEAST_ATTACHED, _ATTACHED_SHARE * len(text.split()))
    return is_common and attached > marks - attached


def _kind_of_list(kind: Kind, rows: list[str], head: bytes, separator: str) -> CorpusKind | None:
    """Confirm what `sniff` took for a list of merges, counts or units. It may be short text."""
    if kind is Kind.MERGE_LIST and any(map(is_header, rows[:2])):
        return CorpusKind.MERGE_TABLE
    if kind in (Kind.MERGE_LIST, Kind.ID_PAIRS):
        is_list = len(rows) >= _LEAST_MERGE_ROWS and _are_distinct(rows)
        return CorpusKind.MERGE_TABLE if is_list else None
    if len(rows) < _LEAST_COUNT_ROWS or not _are_distinct([fields(row)[0] for row in rows]):
        return None
    if inner_units(head, separator).suggest_vocabulary:
        return CorpusKind.VOCABULARY
    return CorpusKind.WORD_COUNTS if kind is Kind.COUNTS else None


def _are_distinct(texts: list[str]) -> bool:
    return len(set(texts)) / len(texts) >= _DISTINCT_SHARE


def format_kind(head: bytes, separator: str) -> CorpusKind | None:
    """Return the kind of a file that starts so, if it is in one of the formats that bpelab reads.

    `head` may end in the middle of a line. If there are rows enough, that one is left out.
    """
    if head.count(b"\n") >= _LEAST_MERGE_ROWS:
        head = head[: head.rindex(b"\n") + 1]
    stream = Stream.of(head, "the file's head")
    try:
        kind = sniff(stream, separator)
    except BpeError:  # a binary file, which is refused when it is counted
        return None
    if kind in (Kind.MERGE_LIST, Kind.ID_PAIRS, Kind.COUNTS, Kind.UNITS):
        return _kind_of_list(kind, first_rows(stream), head, separator)
    if kind is Kind.JSON and not re.search(_TOKENIZER_KEY, head):
        return None
    if kind in TABLES:
        return CorpusKind.MERGE_TABLE
    if kind in _OTHER_VOCABULARIES:
        return CorpusKind.VOCABULARY
    return CorpusKind.WORKSPACE if kind is Kind.WORKSPACE else None


def corpus_kind(head: bytes, separator: str = SEPARATOR) -> CorpusKind | None:
    """Guess the kind of a corpus that starts with these UTF-8 bytes; None is tokenised text."""
    head = head[:_SAMPLE_BYTES]
    if kind := format_kind(head, separator):
        return kind
    text = head.decode(errors="ignore").removeprefix("\ufeff").lstrip()
    if syntax := _syntax_of(text):
        return syntax
    if any(delimiter in text and _is_csv(text, delimiter) for delimiter in ",;"):
        return CorpusKind.CSV
    if looks_segmented(head, separator):
        return CorpusKind.SEGMENTED
    if _is_untokenised(text):
        return CorpusKind.UNTOKENISED
    return None


def word_list_kind(head: bytes, separator: str) -> CorpusKind | None:
    """Guess the kind of a file that is read as a word-count list; None is such a list."""
    return CorpusKind.VOCABULARY if inner_units(head, separator).suggest_vocabulary else None
