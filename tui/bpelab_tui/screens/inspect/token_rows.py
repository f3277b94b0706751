"""The tokens of a tokeniser with ids, as lines: the list, one token's merges, and the summary."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpelab.analysis.audit import KINDS, USUAL
from bpelab.analysis.token_groups import TokenGroups
from bpelab.analysis.token_kinds import TokenKind
from bpelab.analysis.token_search import TokenIndex
from bpelab.encoding.ids.explanation import merge_states
from bpelab.kernels.python.ids import Symbol
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.characters import is_whole_text
from bpelab.support.display import plural, visible_symbol
from bpelab_tui.screens.inspect.links import Link, LinkedLine, unlinked
from bpelab_tui.screens.inspect.token_model import TokenDetail, TokenTable, TriedText
from bpelab_tui.widgets.spans import Line, apart, fit, labelled, paragraph, right, width_of
from bpelab_tui.wording.audit import TOKEN_GROUPS, group_size, token_finding_detail
from bpelab_tui.wording.tokens import boundary_words, origin_words, shown_text, shown_token

_MOST_USERS = 500
_MOST_NEIGHBOURS = 8  # tokens on each side that are searched for the rest of a character
_MOST_MISSING = 32
_LABEL_WIDTH = 8  # as in the rest of the summary
_MARK_WIDTH = 2  # the `! ` after an id
_KIND_WIDTH = 1 + max(len(kind.value) for kind in TokenKind)
_ROOM_FOR_ALL_COLUMNS = 56  # with fewer cells, one column has the merge or else the kind


@dataclass(frozen=True)
class TokenFacts:
    """What has been found out about the tokens so far."""

    kinds: Mapping[int, TokenKind] | None = None
    groups: TokenGroups | None = None
    use: Mapping[int, int] | None = None  # on the corpora

    @cached_property
    def kind_counts(self) -> list[tuple[TokenKind, int]]:
        """The number of tokens of each kind, commonest first."""
        return Counter((self.kinds or {}).values()).most_common()

    @cached_property
    def greatest_use(self) -> int:
        """How often the commonest token is used."""
        return max((self.use or {}).values(), default=0)


def _symbols(spellings: Sequence[str], texts: TokenTexts) -> str:
    return " ".join(shown_token(texts, spelling) for spelling in spellings)


def _join_columns(columns: Sequence[tuple[Line, int]], crowds_out: bool) -> Line:
    """Set cells side by side. With `crowds_out`, a long first one takes the second's room.

    The second then shows only if all of it still fits.
    """
    (first, first_size), (second, second_size), *others = columns
    both = first_size + second_size
    if crowds_out and width_of(first) >= first_size:
        joined = [*first, (" ", ""), *second]
        columns = [(joined if width_of(joined) < both else first, both), *others]
    *inner, (last, last_size) = columns
    line: Line = []
    for cell, size in inner:
        line += [*fit(cell, max(0, size - 1)), (" ", "")]
    return [*line, *fit(last, max(0, last_size))]


class TokenColumns:
    """Draws the list of tokens. Numbers keep their width, and the texts share the rest."""

    def __init__(self, table: TokenTable, facts: TokenFacts) -> None:
        self._table = table
        self._facts = facts
        self._id_width = max(len("id"), len(str(table.index.ids[-1] if table.index.ids else 0)))
        self._use_width = 0
        if facts.use is not None:
            self._use_width = 1 + max(len("use"), len(f"{facts.greatest_use:,}"))

    def _room(self, width: int) -> int:
        """The cells that the numbers leave."""
        return width - self._id_width - _MARK_WIDTH - self._use_width

    def _lay_out(self, start: Line, cells: Sequence[Line], use: str, width: int) -> Line:
        """Join the id, the token's text, spelling, kind and merge, and its use."""
        text, spelling, kind, merge = cells
        room = self._room(width)
        if room < _ROOM_FOR_ALL_COLUMNS:
            columns = [(text, room // 2), (merge or kind, room - room // 2)]
            crowds_out = not merge
        else:
            third, spare = divmod(room - _KIND_WIDTH, 3)
            columns = [(text, third), (spelling, third), (kind, _KIND_WIDTH)]
            columns.append((merge, third + spare))
            crowds_out = True
        line = [*start, *_join_columns(columns, crowds_out)]
        return [*line, right(use, self._use_width, "dim")] if self._use_width else line

    def header(self, width: int) -> Line:
        """Draw the columns' names."""
        merge = "merge" if self._room(width) >= _ROOM_FOR_ALL_COLUMNS else "merge or kind"
        names = [[(name, "dim")] for name in ("token", "spelling", "kind", merge)]
        return self._lay_out([right("id", self._id_width, "dim"), ("  ", "")], names, "use", width)

    def row(self, number: int, width: int) -> Line:
        """Draw one token."""
        index = self._table.index
        facts = self._facts
        spelling = index.spellings[number]
        findings = facts.groups.by_id.get(number, ()) if facts.groups else ()
        is_odd = any(finding.kind not in USUAL for finding in findings)
        kind = facts.kinds[number] if facts.kinds else None
        is_merged = kind in (None, TokenKind.MERGED)
        pair = self._table.last_merge(number) if is_merged else None
        cells = [
            [(shown_token(index.texts, spelling), "")],
            [(visible_symbol(spelling), "dim")],
            [(kind.value, "dim" if is_merged else "second")] if kind else [],
            [(_symbols(pair, index.texts), "dim")] if pair else [],
        ]
        start = [right(str(number), self._id_width, "dim"), ("! " if is_odd else "  ", "warn bold")]
        use = f"{facts.use.get(number, 0):,}" if facts.use is not None else ""
        return self._lay_out(start, cells, use, width)


# ---- One token ----


def _token_link(line: Line, number: int | None, width: int) -> LinkedLine:
    """Put a token's id at the end of a line, and lead to that token."""
    if number is None:
        return LinkedLine(line)
    return LinkedLine(apart(line, [(f" {number}", "second")], width), Link(token=number))


def _join_line(symbols: Sequence[str], at: int, texts: TokenTexts, width: int) -> Line:
    """Draw symbols with the pair at `at` in brackets. The first ones go if it would be hidden."""
    pair = [(f"[{_symbols(symbols[at : at + 2], texts)}]", "accent bold")]
    after = (f" {_symbols(symbols[at + 2 :], texts)}".rstrip(), "")
    for first in range(at + 1):
        before = ["…"] if first else []
        before += [shown_token(texts, symbol) for symbol in symbols[first:at]]
        line = [("".join(f"{symbol} " for symbol in before), ""), *pair]
        if width_of(line) < width:
            break
    return [*line, after]


def _merge_rows(symbol: Symbol, index: TokenIndex, width: int) -> Iterator[LinkedLine]:
    """One merge to a row, with the id of the token that it makes."""
    before: list[str] = []
    for made, after in merge_states(symbol):
        if made is not None:
            at = next(place for place, text in enumerate(after) if text != before[place])
            number = index.pipeline.ids.get(made.text)
            line = _join_line(before, at, index.texts, width - len(f" {number}"))
            yield _token_link(line, number, width)
        before = after


def _whole_characters(tried: TriedText, place: int, texts: TokenTexts) -> str:
    """The shortest run of tokens around this one that holds only whole characters, as text."""
    for size in range(2, _MOST_NEIGHBOURS + 2):
        for start in range(max(0, place - size + 1), place + 1):
            parts = (texts.text(token.spelling) for token in tried.tokens[start : start + size])
            text = "".join(parts).encode(errors="surrogateescape").decode(errors="surrogateescape")
            if is_whole_text(text):
                return text
    return ""


def place_lines(tried: TriedText, place: int, texts: TokenTexts, width: int) -> list[Line]:
    """Lay out how a text's token came about, and why it starts and ends where it does."""
    token = tried.tokens[place]
    following = tried.tokens[place + 1 : place + 2]
    if not following:
        end = "no token follows" if tried.dropped else "the text ends here"
    elif following[0].boundary == "merges":
        end = "no merge joins it to the next token"
    else:
        end = boundary_words(following[0])
    start = "no token comes before" if tried.dropped and not place else boundary_words(token)
    rows = [("both ends", end)] if start == end else [("start", start), ("end", end)]
    is_partial = not is_whole_text(texts.text(token.spelling))
    if is_partial and (whole := _whole_characters(tried, place, texts)):
        rows.append(("part of", shown_text(whole)))
    return paragraph(origin_words(token), width) + labelled(rows, width)


def _fact_lines(number: int, index: TokenIndex, facts: TokenFacts, width: int) -> list[Line]:
    spelling = index.spellings[number]
    parts = [facts.kinds[number].value] if facts.kinds else []
    if spelling != index.texts.text(spelling):
        parts.append(f"spelled {visible_symbol(spelling)}")
    if facts.use is not None:
        parts.append(f"used {plural(facts.use.get(number, 0), 'time')}")
    lines = paragraph(" · ".join(parts), width, "dim") if parts else []
    for finding in facts.groups.by_id.get(number, ()) if facts.groups else ():
        if facts.kinds and finding.kind == facts.kinds[number].value:
            continue
        text = finding.kind.replace("-", " ")
        if detail := token_finding_detail(finding):
            text += f": {detail}"
        if finding.kind in USUAL:
            lines += paragraph(text, width, "dim")
        else:
            lines += paragraph(f"! {text}", width, "bad" if finding.is_fault else "warn")
    return lines


def detail_rows(
    detail: TokenDetail, index: TokenIndex, facts: TokenFacts, width: int
) -> list[LinkedLine]:
    """Lay out one token: its merges, what is known of it, and the merges that build on it."""
    rows = list(_merge_rows(detail.symbol, index, width)) if detail.symbol else []
    rows += unlinked(_fact_lines(detail.id, index, facts, width))
    if detail.users:
        rows.append(LinkedLine([(f"Built on by {plural(len(detail.users), 'merge')}", "bold")]))
    for pair, number in detail.users[:_MOST_USERS]:
        rows.append(_token_link([(_symbols(pair, index.texts), "")], number, width))
    return rows


# ---- All tokens ----


def _finding_rows(groups: TokenGroups, width: int) -> Iterator[LinkedLine]:
    for kind in KINDS:
        if not (findings := groups.by_kind.get(kind)):
            continue
        text = f"{TOKEN_GROUPS[kind]}: {group_size(findings)}"
        if kind not in groups.ids:  # they can't be listed, so they are named here
            names = (each.spelling or str(each.id) for each in findings[:_MOST_MISSING])
            more = " …" if len(findings) > _MOST_MISSING else ""
            text += f" ({' '.join(names)}{more})"
        if kind in USUAL:
            lines = paragraph(text, width)
        else:
            is_fault = any(finding.is_fault for finding in findings)
            lines = paragraph(f"! {text}", width, "bad" if is_fault else "warn")
        link = Link(token_group=kind) if kind in groups.ids else None
        yield from (LinkedLine(line, link) for line in lines)


def summary_rows(index: TokenIndex, facts: TokenFacts, width: int) -> list[LinkedLine]:
    """Lay out the steps around the merges, the kinds of token, the findings and the notes."""
    pipeline = index.pipeline
    steps = [f"{step.name} normalizer" for step in pipeline.normalizers]
    steps += [step.name for step in pipeline.pre_tokenizers]
    steps.append(f"{pipeline.model.name} model")
    rows = unlinked(labelled([("steps".ljust(_LABEL_WIDTH), " → ".join(steps))], width))
    for kind, count in facts.kind_counts:
        line = [right(f"{count:,}", _LABEL_WIDTH), (f" {kind.value}", "")]
        rows.append(LinkedLine(line, Link(token_group=kind.value)))
    if facts.groups is None:
        rows.append(LinkedLine([("Checking the tokens…", "dim")]))
    elif facts.groups.by_kind:
        rows += _finding_rows(facts.groups, width)
    else:
        rows.append(LinkedLine([("no findings in the tokens", "good")]))
    for note in pipeline.notes:
        rows += unlinked(paragraph(note, width, "dim"))
    return rows
