"""What is odd or wrong in the tokens of a tokeniser with ids. `health` does the same for merges."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal, get_args

from bpelab.analysis.blocked_tokens import blocked_tokens
from bpelab.analysis.token_kinds import BYTE_TOKENS, TokenKind, token_kinds
from bpelab.encoding.ids.token_trees import TokenTrees
from bpelab.kernels.id_rules import CHAR_OF_BYTE, IdRules
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.characters import is_whole_text

Kind = Literal[
    "id-clash",
    "misnumbered",
    "undefined",
    "missing-byte",
    "missing-non-utf8-byte",
    "skipped-ids",
    "unreachable",
    "blocked",
    "lookup-only",
    "partial-character",
    "unused",
    "step-only",
]
KINDS: tuple[Kind, ...] = get_args(Kind)  # gravest first
USUAL: tuple[Kind, ...] = ("lookup-only", "partial-character", "unused", "step-only")

# What becomes of a missing byte, and what names an undefined token.
DROPPED = "dropped"
UNKNOWN = "unknown"
REFUSED = "refused"
TEMPLATE = "template"

_NOT_IN_UTF8 = frozenset([0xC0, 0xC1, *range(0xF5, 0x100)])
_CONTINUATION_BYTES = range(0x80, 0xC0)
_MADE_OF_LETTERS = (TokenKind.LETTER, TokenKind.BYTE, TokenKind.MERGED, TokenKind.LOOKUP_ONLY)
_NOT_FROM_TEXT = (TokenKind.SPECIAL, TokenKind.UNKNOWN)


@dataclass(frozen=True)
class TokenFinding:
    """Something odd or wrong about one token, or about a run of ids that have none."""

    kind: Kind
    id: int | None  # None for a token that is missing
    spelling: str | None  # as in the file; None for an id without a token
    cause: str = ""  # the other token of a clash, the step that blocks, or a constant from above
    other_id: int | None = None  # the id that the file states, or the last of those skipped
    is_fault: bool = False  # the file's own library fails, or gives ids that can't be meant


def _numbering(pipeline: Pipeline, rules: IdRules) -> Iterator[TokenFinding]:
    owners: dict[int, str] = {}
    added = [(token.content, token.id) for token in pipeline.added_tokens]
    for spelling, number in [*rules.ids.items(), *added]:
        if owners.setdefault(number, spelling) != spelling:
            yield TokenFinding("id-clash", number, spelling, owners[number], is_fault=True)
    for token in pipeline.added_tokens:
        if token.stated_id is not None:
            yield TokenFinding("misnumbered", token.id, token.content, "", token.stated_id, True)
    for number in sorted({*pipeline.template.before, *pipeline.template.after} - owners.keys()):
        yield TokenFinding("undefined", number, None, TEMPLATE, is_fault=True)
    for before, after in pairwise([-1, *sorted(owners)]):
        if after > before + 1:
            yield TokenFinding("skipped-ids", before + 1, None, other_id=after - 1)


def _spellings_of_byte(byte: int, rules: IdRules) -> list[str]:
    """The letters that a byte-level model needs for a byte, at each place in a word."""
    prefixes = [rules.prefix] if byte in _CONTINUATION_BYTES else ["", rules.prefix]
    suffixes = ["", rules.suffix] if byte < _CONTINUATION_BYTES.stop else [""]
    letter = chr(CHAR_OF_BYTE.get(byte, byte))
    return list(dict.fromkeys(map("".join, product(prefixes, [letter], suffixes))))


def _missing_bytes(pipeline: Pipeline, rules: IdRules) -> Iterator[TokenFinding]:
    if rules.unknown in rules.ids:
        fate = UNKNOWN
    else:
        fate = DROPPED if rules.unknown is None and rules.ranks is None else REFUSED
    for byte in range(256):
        if rules.byte_fallback:
            is_letter = chr(byte).isascii() and chr(byte) in rules.ids
            needed = [] if is_letter else [BYTE_TOKENS[byte]]
        else:
            needed = _spellings_of_byte(byte, rules) if pipeline.is_byte_level else []
        for spelling in needed:
            if spelling in rules.ids:
                continue
            if byte in _NOT_IN_UTF8:
                yield TokenFinding("missing-non-utf8-byte", None, spelling)
            else:
                yield TokenFinding("missing-byte", None, spelling, fate, is_fault=fate == REFUSED)


def _alphabet(pipeline: Pipeline, rules: IdRules) -> tuple[list[TokenFinding], bool]:
    """The findings on letters that have no token, and whether text can lose a letter in silence."""
    found = list(_missing_bytes(pipeline, rules))
    spells_any_text = pipeline.is_byte_level or rules.byte_fallback
    has_all_letters = spells_any_text and all(each.kind != "missing-byte" for each in found)
    if rules.unknown is not None and rules.unknown not in rules.ids:
        is_fault = not has_all_letters
        found.append(TokenFinding("undefined", None, rules.unknown, UNKNOWN, is_fault=is_fault))
    return found, not has_all_letters and rules.unknown is None and rules.ranks is None


def _reach(
    pipeline: Pipeline, rules: IdRules, kinds: Mapping[int, TokenKind], drops_letters: bool
) -> Iterator[TokenFinding]:
    spellings = pipeline.spellings
    # A token that holds the unknown token or a byte token stands for other text than it spells.
    stand_ins = [rules.unknown] if rules.unknown else []
    if rules.byte_fallback:
        stand_ins.append("<0x")
    plain = [spellings[number] for number, kind in kinds.items() if kind in _MADE_OF_LETTERS]
    for stand_in in stand_ins:
        plain = [token for token in plain if stand_in not in token]
    blocked = blocked_tokens(pipeline, plain, drops_letters)
    texts = TokenTexts(pipeline)
    for number, kind in kinds.items():
        spelling = spellings[number]
        if kind is TokenKind.UNREACHABLE:
            yield TokenFinding("unreachable", number, spelling)
        elif kind is TokenKind.LOOKUP_ONLY:
            yield TokenFinding("lookup-only", number, spelling)
        if spelling in blocked:
            yield TokenFinding("blocked", number, spelling, blocked[spelling])
        if not spelling.isascii() and not is_whole_text(texts.text(spelling)):
            yield TokenFinding("partial-character", number, spelling)


def _steps_towards(pipeline: Pipeline, tokens: list[str]) -> set[str]:
    """The symbols that are merged on the way to these tokens."""
    trees = TokenTrees(pipeline.model)
    steps: set[str] = set()
    for token in sorted(tokens, key=len, reverse=True):
        tree = None if token in steps else trees.of(token)
        waiting = list(tree.parts) if tree else []
        while waiting:
            symbol = waiting.pop()
            steps.add(symbol.text)
            waiting += symbol.parts
    return steps


def _use(
    pipeline: Pipeline, kinds: Mapping[int, TokenKind], used: Container[int]
) -> Iterator[TokenFinding]:
    spellings = pipeline.spellings
    merged = [number for number, kind in kinds.items() if kind is TokenKind.MERGED]
    steps = _steps_towards(pipeline, [spellings[number] for number in merged if number in used])
    for number, kind in kinds.items():
        if number not in used and kind not in _NOT_FROM_TEXT:
            spelling = spellings[number]
            yield TokenFinding("step-only" if spelling in steps else "unused", number, spelling)


def audit(
    pipeline: Pipeline,
    used: Container[int] | None = None,
    kinds: Mapping[int, TokenKind] | None = None,
) -> list[TokenFinding]:
    """List the findings by kind, gravest first, and then by id.

    `used` has the ids that a corpus gives. `kinds` is what `token_kinds` gives, if it is at hand.
    """
    rules = pipeline.model.rules()
    if kinds is None:
        kinds = token_kinds(pipeline)
    found, drops_letters = _alphabet(pipeline, rules)
    found += _numbering(pipeline, rules)
    found += _reach(pipeline, rules, kinds, drops_letters)
    if used is not None:
        found += _use(pipeline, kinds, used)
    return sorted(found, key=lambda finding: (KINDS.index(finding.kind), finding.id or 0))
