"""Telling a file's kind from its first bytes."""

import re
from enum import Enum
from itertools import islice, pairwise

from bpelab.codes import END
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.rows import fields, is_count, numbered_rows, split_lines
from bpelab.io.encodings import refuse_binary
from bpelab.io.stream import Stream

HEAD_BYTES = 1 << 16
WORKSPACE_MARK = "bpelab-workspace"
_HEAD_ROWS = 1000
_BYTE_IDS = 256

_JSON_LINES = r"\s*\{[^\n]*\}\s*\n\{"
_JSON_ID = r'\s*+"(?:[^"\\]|\\.)*+"\s*+:\s*+\d++\s*+'
_NOT_YAML_ENTRIES = ("? ", "#", "---")  # a long key, a comment, the start of a document


class Kind(Enum):
    """What a file holds. Each value is the kind's name in a sentence."""

    EMPTY = "an empty file"
    TEXT = "running text"
    COUNTS = "a vocabulary or word-count list"
    UNITS = "a vocabulary with no counts"
    JSON_IDS = "a JSON vocabulary of ids"
    YAML_IDS = "a YAML vocabulary of ids"
    SCORES = "a SentencePiece vocabulary (pieces with scores; the merges are in the .model)"
    MINBPE_LISTING = "minbpe's listing of its tokens (the merges are in the .model)"
    ID_PAIRS = "a list of merges as pairs of token ids (without the tokens, it can't be read)"
    MERGE_LIST = "a merge table"
    JSON = "a tokenizer.json or other JSON"
    TIKTOKEN = "a .tiktoken table of byte-level tokens"
    SENTENCEPIECE = "a SentencePiece model"
    MINBPE = "a minbpe model"
    YOUTOKENTOME = "a YouTokenToMe model"
    WORKSPACE = "a saved workspace"


TABLES = (
    Kind.MERGE_LIST,
    Kind.JSON,
    Kind.TIKTOKEN,
    Kind.SENTENCEPIECE,
    Kind.MINBPE,
    Kind.YOUTOKENTOME,
)
VOCABULARIES = (Kind.COUNTS, Kind.UNITS, Kind.JSON_IDS, Kind.YAML_IDS)


def _most(matches: int, rows: int) -> bool:
    return matches > 0 and 10 * matches >= 9 * rows


def _is_merge(row: list[str]) -> bool:
    return len(row) == 2 or (len(row) == 3 and is_count(row[2]))


def _builds_on_itself(rows: list[list[str]]) -> float:
    """The share of rows that join single characters or what earlier rows made."""
    made, good = {END}, 0
    for row in filter(_is_merge, rows):
        good += all(part in made or len(part.removesuffix(END)) == 1 for part in row[:2])
        made.add(row[0] + row[1])
    return good / len(rows)


def _builds_on_larger_atoms(rows: list[list[str]]) -> bool:
    """Whether all the rows are merges, and some use an earlier result: `C4 E4`, `C4E4 G4`."""
    made: set[str] = set()
    building = 0
    for row in rows:
        if not _is_merge(row):
            return False
        building += row[0] in made or row[1] in made
        made.add(row[0] + row[1])
    return 20 * building >= len(rows)


def _is_tiktoken(rows: list[list[str]]) -> bool:
    ranked = [len(row) == 2 and row[1] == str(rank) for rank, row in enumerate(rows[:4])]
    return all(ranked) and all(re.fullmatch("[A-Za-z0-9+/]{2}==", row[0]) for row in rows[:4])


def _is_youtokentome(rows: list[list[int]]) -> bool:
    """Two sizes; that many characters with their ids, `▁` among them; then triples of ids."""
    if len(rows[0]) != 2:
        return False
    characters, merges = rows[0]
    alphabet = rows[1 : 1 + characters]
    triples = rows[1 + characters : 1 + characters + merges]
    if any(len(row) != 2 for row in alphabet) or any(len(row) != 3 for row in triples):
        return False
    if triples:
        return any(code_point == ord("▁") for code_point, _ in alphabet)
    # Only a part of a large alphabet is in sight. Its ids are distinct, and follow four specials.
    ids = {token for _, token in alphabet}
    return len(ids) == _HEAD_ROWS - 1 and max(ids) < characters + 4


def _are_id_pairs(rows: list[list[int]]) -> bool:
    """Tell merges such as `32 100` from a vocabulary of numerals, which lists each one once."""
    if any(len(row) != len(rows[0]) for row in rows) or len(rows[0]) not in (2, 3):
        return False
    use_only_earlier_ids = all(max(row[:2]) < _BYTE_IDS + at for at, row in enumerate(rows))
    uses_a_result = any(max(row[:2]) >= _BYTE_IDS for row in rows)
    if use_only_earlier_ids and uses_a_result:
        return True
    repeats = len(rows) - len({row[0] for row in rows})
    return 10 * repeats > len(rows) and len(set(map(tuple, rows))) == len(rows)


def _kind_of_numbers(rows: list[list[str]]) -> Kind | None:
    """The kind of a file that holds nothing but numbers, if they are token ids."""
    # YouTokenToMe's last line has -1 for a special token that it lacks.
    if not all(is_count(field.removeprefix("-")) for row in rows for field in row):
        return None
    numbers = [list(map(int, row)) for row in rows]
    if _is_youtokentome(numbers):
        return Kind.YOUTOKENTOME
    return Kind.ID_PAIRS if _are_id_pairs(numbers) else None


def _is_yaml_ids(lines: list[str]) -> bool:
    """Tell `cat: 2` from the unit `cat:` with its count: ids are distinct, and don't just fall."""
    entries = [line for line in lines if not line.startswith(_NOT_YAML_ENTRIES)]
    ids, keys = [], set()
    for line in entries:
        key, colon, value = line.rpartition(":")
        if colon and value[:1] in (" ", "\t") and is_count(value.strip(" \t")):
            ids.append(int(value))
            keys.add(key.strip("\"'"))
    if {"</s>", "<unk>"} <= keys and 2 * len(ids) > len(entries):  # Marian's special tokens
        return True
    if not _most(len(ids), len(entries)):
        return False
    return len(set(ids)) == len(ids) and any(a < b for a, b in pairwise(ids))


def _kind_of_rows(lines: list[str], separator: str) -> Kind:
    rows = [fields(line) for line in lines]
    if _is_tiktoken(rows):
        return Kind.TIKTOKEN
    if lines[0] == "minbpe v1":
        return Kind.MINBPE
    if re.fullmatch(r"\[\\u0000\] \[?0\]?", lines[0]):
        return Kind.MINBPE_LISTING
    if _most(sum(bool(re.search(r"\t-\d[\d.e+-]*$", line)) for line in lines[3:]), len(lines) - 3):
        return Kind.SCORES
    if _is_yaml_ids(lines):
        return Kind.YAML_IDS
    body = rows[1:] if len(rows) > 1 and merge_list.is_title(lines[0]) else rows
    share = _builds_on_itself(body)
    # `a 1` is a merge or a count. Only a table of digits goes on to build on its rows.
    if share == 1 and any(len(row[0]) > 1 for row in body):
        return Kind.MERGE_LIST
    if share < 1 and (kind := _kind_of_numbers(rows)):
        return kind
    counted = [len(row) > 1 and is_count(row[1]) and len(row) < 4 for row in rows]
    # A first row that has no count may be the columns' titles.
    if _most(sum(counted), len(rows) - (not counted[0])):
        return Kind.COUNTS
    if share >= 0.5 or _builds_on_larger_atoms(body):
        return Kind.MERGE_LIST
    is_list = all(len(row) == 1 for row in rows) and len(set(lines)) > 0.9 * len(lines)
    has_units = bool(separator) and any(line.endswith(separator) for line in lines)
    return Kind.UNITS if is_list and has_units else Kind.TEXT


def _kind_of_json(text: str) -> Kind | None:
    if re.match(rf'\s*\{{\s*"format":\s*"{WORKSPACE_MARK}"', text):
        return Kind.WORKSPACE
    if not re.match(r'\s*(\{\s*("[^\n]*?"\s*:|\}\s*\Z)|\[{20})', text):
        return None
    if re.match(_JSON_LINES, text):
        return Kind.TEXT
    # A map of ids starts with three of them, or is so short that it ends before.
    is_map = re.match(rf"\s*+\{{(?:(?:{_JSON_ID},){{3}}|(?:{_JSON_ID},)*+{_JSON_ID}\}})", text)
    return Kind.JSON_IDS if is_map else Kind.JSON


def first_rows(stream: Stream) -> list[str]:
    """The stream's first lines that aren't blank, which are left unread."""
    head = stream.peek(HEAD_BYTES)
    lines = split_lines(head.decode(errors="replace"))
    if len(head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()
    return [row for _, row in islice(numbered_rows(lines), _HEAD_ROWS)]


def are_plain_counts(rows: list[str]) -> bool:
    """Whether each row is a unit, one space and a count, as `get-vocab` writes them."""
    return bool(rows) and all(is_count(row.partition(" ")[2]) for row in rows)


def sniff(stream: Stream, separator: str = "@@") -> Kind:
    """Tell what the stream holds, and leave it unread. A binary file is refused."""
    head = stream.peek(HEAD_BYTES)
    if re.match(rb"(?s)\n.\n.{2,60}\x15.{4}[\x18\n]", head):
        return Kind.SENTENCEPIECE
    # Symbols and units can be anything, even control characters or the start of some JSON.
    rows = first_rows(stream)
    if not (are_plain_counts(rows) or (rows and merge_list.is_header(rows[0]))):
        refuse_binary(head, stream.name)
        if kind := _kind_of_json(head.decode(errors="replace")):
            return kind
    if not rows:
        return Kind.EMPTY if len(head) < HEAD_BYTES else Kind.TEXT
    first = rows[1] if len(rows) > 1 and merge_list.is_title(rows[0]) else rows[0]
    return Kind.MERGE_LIST if merge_list.is_header(first) else _kind_of_rows(rows, separator)


def wrong_kind(found: Kind, wanted: str, file: str) -> BpeError:
    """The error for a file of one kind where another is wanted."""
    return BpeError(f"this is {found.value}, not {wanted}", file)


def wrong_content(stream: Stream, found: Kind, wanted: str) -> BpeError:
    """As `wrong_kind`, but more exact about what counts as running text. `stream` is unread."""
    if found is not Kind.TEXT:
        return wrong_kind(found, wanted, stream.name)
    rows = first_rows(stream)
    name = found.value
    if re.match(_JSON_LINES, "\n".join(rows[:2])):
        name = "JSON Lines"
    elif len(rows) > 1:
        for delimiter, noun in (("\t", "tab"), (",", "comma")):
            delimiters = {row.count(delimiter) for row in rows}
            if len(delimiters) == 1 and delimiters != {0}:
                name = f"text in {noun}-separated columns"
    return BpeError(f"this is {name}, not {wanted}", stream.name)
