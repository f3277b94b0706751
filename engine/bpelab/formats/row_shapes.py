"""The signs, in a file's first rows, by which `sniff` tells one format from another.

`lines` are the rows as text, and `rows` the same split into their fields.
"""

import re
from itertools import pairwise

from bpelab.codes import END
from bpelab.formats.merge_rows import is_merge
from bpelab.formats.rows import is_count

HEAD_ROWS = 1000  # that are looked at

_MOST = 0.9  # of the rows; the rest may be odd, or damaged
_LEAST_REUSING_SHARE = 0.05  # of merges over larger atoms, that use an earlier one's result
_REPEATING_SHARE = 0.1  # of pairs of ids, that start as another does
_BYTE_IDS = 256  # the ids that bytes have, after which each merge takes the next
_TIKTOKEN_ROWS = 4  # that must be single bytes
_UNORDERED_TIKTOKEN_ROWS = 200
_BASE64 = r"(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}"
_BASE64_BYTE = "[A-Za-z0-9+/]{2}=="
_YOUTOKENTOME_SPECIALS = 4  # ids that come before the characters'
_SENTENCEPIECE_SPECIALS = 3  # `<unk>`, `<s>` and `</s>` come first, with a score of 0
_NEGATIVE_SCORE = r"\t-\d[\d.e+-]*$"
_NOT_YAML_ENTRIES = ("? ", "#", "---")  # a long key, a comment, the start of a document
_MARIAN_SPECIALS = {"</s>", "<unk>"}


def _are_most(matches: int, rows: int) -> bool:
    return matches > 0 and matches / max(rows, 1) >= _MOST


def building_share(rows: list[list[str]]) -> float:
    """Return the share of rows that join single characters or what earlier rows made.

    It is 1 for `c a`, `ca t</w>`, and 0 for most text.
    """
    made = {END}
    building = 0
    for left, right, *_ in filter(is_merge, rows):
        if all(part in made or len(part.removesuffix(END)) == 1 for part in (left, right)):
            building += 1
        made.add(left + right)
    return building / len(rows)


def build_on_larger_atoms(rows: list[list[str]]) -> bool:
    """Whether all the rows are merges, and some use an earlier result: `C4 E4`, `C4E4 G4`."""
    if not all(map(is_merge, rows)):
        return False
    made: set[str] = set()
    reusing = 0
    for left, right, *_ in rows:
        if left in made or right in made:
            reusing += 1
        made.add(left + right)
    return reusing / len(rows) >= _LEAST_REUSING_SHARE


def are_counts(rows: list[list[str]]) -> bool:
    """Whether most rows are a text, a count and perhaps a third field: `cat 12`."""
    has_count = [len(row) in (2, 3) and is_count(row[1]) for row in rows]
    if not has_count[0]:  # it may be the columns' titles
        del has_count[0]
    return _are_most(sum(has_count), len(has_count))


def are_units(lines: list[str], separator: str) -> bool:
    """Whether the rows are single units, nearly all distinct, and some have the separator."""
    if not separator or not any(line.endswith(separator) for line in lines):
        return False
    are_single = all(" " not in line and "\t" not in line.rstrip("\t") for line in lines)
    return are_single and len(set(lines)) / len(lines) > _MOST


def are_scores(lines: list[str]) -> bool:
    """Whether the rows are SentencePiece's pieces, each with a tab and a score such as -3.2."""
    pieces = lines[_SENTENCEPIECE_SPECIALS:]
    scored = [line for line in pieces if re.search(_NEGATIVE_SCORE, line)]
    return _are_most(len(scored), len(pieces))


def _are_ranks_in_any_order(rows: list[list[str]]) -> bool:
    """Whether many rows are all base64, some of it padded, and no two have the same number."""
    if len(rows) < _UNORDERED_TIKTOKEN_ROWS or any(len(row) != 2 for row in rows):
        return False
    if not all(is_count(rank) and re.fullmatch(_BASE64, token) for token, rank in rows):
        return False
    is_padded = any(token.endswith("=") for token, _ in rows)
    return is_padded and len({rank for _, rank in rows}) == len(rows)


def is_tiktoken(rows: list[list[str]]) -> bool:
    """Whether the rows are tokens in base64 with their ranks. Most files start `IQ== 0`."""
    if _are_ranks_in_any_order(rows):
        return True
    rows = rows[:_TIKTOKEN_ROWS]
    if not all(len(r) == 2 and is_count(r[1]) and re.fullmatch(_BASE64_BYTE, r[0]) for r in rows):
        return False
    ranks = [int(rank) for _, rank in rows]
    return ranks == [0] or (len(ranks) > 1 and ranks == sorted(set(ranks)))


def is_youtokentome(rows: list[list[int]]) -> bool:
    """Whether the rows are two sizes, characters with their ids (`▁` too), and triples of ids."""
    sizes, *rest = rows
    if len(sizes) != 2:
        return False
    characters, merges = sizes
    alphabet = rest[:characters]
    triples = rest[characters : characters + merges]
    if any(len(row) != 2 for row in alphabet) or any(len(row) != 3 for row in triples):
        return False
    if triples:
        return any(code_point == ord("▁") for code_point, _ in alphabet)
    # A large alphabet fills all the rows that are in sight, with distinct ids.
    ids = {token for _, token in alphabet}
    return len(ids) == HEAD_ROWS - 1 and max(ids) < characters + _YOUTOKENTOME_SPECIALS


def are_id_pairs(rows: list[list[int]]) -> bool:
    """Whether the rows are merges such as `32 100`, and not numerals with their counts."""
    widths = set(map(len, rows))
    if widths not in ({2}, {3}):
        return False
    highest_ids = [max(left, right) for left, right, *_ in rows]
    use_only_earlier_ids = all(used < own for own, used in enumerate(highest_ids, _BYTE_IDS))
    if use_only_earlier_ids and max(highest_ids) >= _BYTE_IDS:
        return True
    # A vocabulary lists each numeral once. Merges are distinct, but may start alike.
    repeating = len(rows) - len({row[0] for row in rows})
    are_distinct = len(set(map(tuple, rows))) == len(rows)
    return are_distinct and repeating / len(rows) > _REPEATING_SHARE


def are_yaml_ids(lines: list[str]) -> bool:
    """Whether the rows are ids such as `cat: 2`, and not units such as `cat:` with their counts."""
    entries = [line for line in lines if not line.startswith(_NOT_YAML_ENTRIES)]
    ids = []
    keys = set()
    for line in entries:
        key, colon, value = line.rpartition(":")
        if colon and value.startswith((" ", "\t")) and is_count(value.strip(" \t")):
            ids.append(int(value))
            keys.add(key.strip("\"'"))
    if keys >= _MARIAN_SPECIALS and len(ids) > len(entries) / 2:
        return True
    # Counts repeat, and only fall.
    are_distinct = len(set(ids)) == len(ids)
    ever_rise = any(earlier < later for earlier, later in pairwise(ids))
    return _are_most(len(ids), len(entries)) and are_distinct and ever_rise
