"""Noticing, from its first bytes, that a corpus is not the tokenised text that BPE expects."""

import re
from collections import Counter
from enum import Enum
from itertools import islice

from bpelab.codes import SEPARATOR
from bpelab.corpus.restoring import looks_segmented

_SAMPLE_BYTES = 1 << 15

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


class CorpusKind(Enum):
    """What a corpus seems to be. Each value goes on from "the file" to make a warning."""

    JSON_LINES = "seems to be JSON Lines, so its keys and syntax are learned too; extract the text"
    JSON = "seems to be JSON, so its keys and syntax are learned too; extract the text"
    TMX = "seems to be a TMX translation memory, so its tags are learned too; extract the text"
    SGM = "seems to be SGML (.sgm), so its tags are learned too; extract the text"
    MARKUP = "seems to be XML or HTML, so its tags are learned too; extract the text"
    CSV = "seems to be CSV, so its delimiters and every column are learned too; extract the text"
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


def corpus_kind(head: bytes, separator: str = SEPARATOR) -> CorpusKind | None:
    """Guess the kind of a corpus that starts with these UTF-8 bytes; None is tokenised text."""
    head = head[:_SAMPLE_BYTES]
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
