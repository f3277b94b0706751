"""Reading a vocabulary: in any of bpelab's formats, but never against subword-nmt's reading."""

from bpelab.compat._files import counted_rows, stream_of
from bpelab.errors import BpeError, warn
from bpelab.formats.sniff import Kind, sniff
from bpelab.formats.vocabularies.vocabulary import parse_vocabulary
from bpelab.vocabulary import Vocabulary


def _with_highest_counts(rows: list[tuple[str, int]]) -> Vocabulary:
    """Make a vocabulary in which a unit that is listed twice passes if either line does."""
    return Vocabulary(dict(sorted(rows, key=lambda row: row[1])))


def parse_for_threshold(text: str, name: str, threshold: int | None) -> Vocabulary:
    """Read a vocabulary that `threshold` will be applied to.

    `said: 0` is a unit with its count, or YAML. Ids take no threshold, so one decides for counts.
    """
    stream = stream_of(text, name)
    try:
        kind = sniff(stream)
        if kind is Kind.YAML_IDS and threshold is not None and (rows := counted_rows(text)):
            warn(f"{name} looks like {kind.value}, but is read as units with their counts")
            return _with_highest_counts(rows)
        return parse_vocabulary(stream, kind)
    except BpeError:
        rows = counted_rows(text)
        if rows is None:
            raise
        return _with_highest_counts(rows)
