"""The Inspect screen's panes, as lines. A row may lead somewhere: Enter follows its link."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from bpelab.analysis.health import KINDS, USUAL
from bpelab.analysis.inspection import MOVED, ONLY_HERE, Inspection
from bpelab.analysis.queries import Query
from bpelab.support.display import plural, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.inspect.links import Link, LinkedLine, unlinked
from bpelab_tui.screens.inspect.model import Detail, has_own_merges
from bpelab_tui.screens.trace_rows import symbol_line
from bpelab_tui.widgets.spans import (
    Line,
    Span,
    apart,
    fit,
    labelled_rows,
    paragraph,
    right,
    width_of,
    wrap,
)
from bpelab_tui.wording import phrases
from bpelab_tui.wording.tokenizers import GROUPS, finding_detail, summary_rows

_MOST_USERS = 500
_MOST_UNSEEN = 30
_MARK_WIDTH = 2  # the `! ` after a rank
_OTHER_RANK_WIDTH = 8
_ROOM_FOR_ALL_NUMBERS = 50  # a narrower table has only its first column of numbers
_ROOM_FOR_RESULTS = 26  # with fewer cells for symbols, only the pair shows
_WIDEST_SYMBOL_COLUMN = 16


def sentence(reason: str) -> str:
    """Make a sentence of an error's reason."""
    return f"{reason[:1].upper()}{reason[1:]}."


class _NumberColumn(NamedTuple):
    name: str
    values: Sequence[int]  # by rank
    width: int


def _number_column(name: str, values: Sequence[int]) -> _NumberColumn:
    return _NumberColumn(name, values, max(len(name), len(f"{max(values):,}")) + 1)


def _other_rank_cell(rank: int, other_rank: int | None) -> Span:
    if other_rank == rank:
        return right("=", _OTHER_RANK_WIDTH, "dim")
    text = "none" if other_rank is None else f"{other_rank + 1:,}"
    return right(text, _OTHER_RANK_WIDTH, "second")


class TableColumns:
    """Draws the table of merges. Numbers keep their width, and the symbols share the rest."""

    def __init__(self, tokenizer: Tokenizer, inspection: Inspection | None) -> None:
        codes = tokenizer.codes
        self._tokenizer = tokenizer
        self._inspection = inspection
        comparison = inspection.comparison if inspection else None
        self._other_ranks = comparison.ranks_in_b if comparison else None
        self._rank_width = max(len("rank"), len(f"{len(codes):,}"))
        self._numbers: list[_NumberColumn] = []
        if inspection and inspection.usage and inspection.usage.kept:
            self._numbers.append(_number_column("use", inspection.usage.kept))
        if codes.frequencies:
            self._numbers.append(_number_column("freq.", codes.frequencies))

    def _lay_out(self, rank: Line, symbols: list[Line], numbers: Line, width: int) -> Line:
        """Join the rank, the left, right and resulting symbols, and the numbers."""
        if width < _ROOM_FOR_ALL_NUMBERS:
            numbers = numbers[:1]
        room = width - self._rank_width - _MARK_WIDTH - width_of(numbers)
        first, second, result = symbols
        gap = (" ", "")
        if room < _ROOM_FOR_RESULTS:
            return [*rank, *fit([*first, gap, *second], room), *numbers]
        column = min(room * 3 // 10, _WIDEST_SYMBOL_COLUMN)  # 30% each, and 40% for the result
        pair = [*fit(first, column - 1), gap, *fit(second, column - 1), gap]
        return [*rank, *pair, *fit(result, room - 2 * column), *numbers]

    def header(self, width: int) -> Line:
        """Draw the columns' names."""
        numbers = [right(column.name, column.width, "dim") for column in self._numbers]
        if self._other_ranks is not None:
            numbers.insert(0, right("in B", _OTHER_RANK_WIDTH, "dim"))
        names = [[(name, "dim")] for name in ("left", "right", "result")]
        rank = [right("rank", self._rank_width, "dim"), ("  ", "")]
        return self._lay_out(rank, names, numbers, width)

    def row(self, rank: int, width: int) -> Line:
        """Draw one merge."""
        pair = self._tokenizer.codes.merges[rank]
        findings = self._inspection.by_rank.get(rank, ()) if self._inspection else ()
        is_odd = any(finding.kind not in USUAL for finding in findings)
        numbers = [right(f"{each.values[rank]:,}", each.width, "dim") for each in self._numbers]
        if self._other_ranks is not None:
            numbers.insert(0, _other_rank_cell(rank, self._other_ranks[rank]))
        symbols = [symbol_line([symbol], self._tokenizer) for symbol in (*pair, "".join(pair))]
        number = right(f"{rank + 1:,}", self._rank_width, "dim")
        mark = ("! " if is_odd else "  ", "warn bold")
        return self._lay_out([number, mark], symbols, numbers, width)


def describe_query(query: Query) -> str:
    """Say in a few words what a query asks for; nothing, if it lists all merges by rank."""
    terms = [query.text]
    if query.final is not None:
        terms.append("word-final" if query.final else "not final")
    if query.digits is not None:
        terms.append("digits" if query.digits else "no digits")
    terms.append(query.script)
    if query.min_length or query.max_length:
        terms.append(f"length {query.min_length}–{query.max_length or ''}")
    terms.append(query.finding)
    if query.order != "rank":
        terms.append(f"by {query.order}")
    return " · ".join(filter(None, terms))


def _merge_link(line: Line, rank: int, width: int) -> LinkedLine:
    """Put a merge's number at the end of a line, and lead to that merge."""
    return LinkedLine(apart(line, [(f" {rank + 1:,}", "second")], width), Link(rank))


def _tree_rows(detail: Detail, tokenizer: Tokenizer, width: int) -> Iterator[LinkedLine]:
    for node in detail.tree:
        branches = "".join("│ " if is_left else "  " for is_left in node.path[:-1])
        if node.path:
            branches += "├ " if node.path[-1] else "└ "
        line = [(branches, "line"), *symbol_line([node.symbol], tokenizer)]
        if node.maker is not None:
            yield _merge_link(line, node.maker, width)
        elif tokenizer.alphabet.is_atom(node.symbol):
            yield LinkedLine(line)
        else:
            yield LinkedLine([*line, ("  no merge makes it", "warn")])


def _note_lines(
    rank: int, tokenizer: Tokenizer, inspection: Inspection | None, width: int
) -> list[Line]:
    """Lay out a merge's frequency, use and findings."""
    lines = []
    if frequencies := tokenizer.codes.frequencies:
        lines += paragraph(f"frequency {frequencies[rank]:,}", width, "dim")
    if inspection is None:
        return lines
    if usage := inspection.usage:
        text = f"fires {plural(usage.fired[rank], 'time')}, stays {usage.kept[rank]:,}"
        lines += paragraph(text, width, "dim")
    for finding in inspection.by_rank.get(rank, ()):
        text = f"! {finding.kind.replace('-', ' ')}"
        if detail := finding_detail(finding, tokenizer):
            text += f": {detail}"
        lines += paragraph(text, width, "bad" if finding.is_fault else "warn")
    return lines


def detail_rows(
    detail: Detail, tokenizer: Tokenizer, inspection: Inspection | None, width: int
) -> list[LinkedLine]:
    """Lay out one merge: notes, its tree, example words, and the merges that build on it."""
    rows = unlinked(_note_lines(detail.rank, tokenizer, inspection, width))
    rows += _tree_rows(detail, tokenizer, width)
    if detail.examples:
        rows.append(LinkedLine([("Example words", "bold")]))
    for example in detail.examples:
        line = [(phrases.segmented(example, tokenizer), "")]
        rows.append(LinkedLine(line, Link(word=example.word)))
    if detail.users:
        rows.append(LinkedLine([(f"Built on by {plural(len(detail.users), 'merge')}", "bold")]))
    else:
        rows.append(LinkedLine([("No merge builds on it", "dim")]))
    for user in detail.users[:_MOST_USERS]:
        rows.append(_merge_link(symbol_line(tokenizer.codes.merges[user], tokenizer), user, width))
    return rows


def _comparison_rows(workspace: Workspace, inspection: Inspection, width: int) -> list[LinkedLine]:
    other = workspace.compared_tokenizer
    comparison = inspection.comparison
    if other is None or comparison is None or workspace.compared_index is None:
        return []
    names = workspace.tokenizer_names
    texts = [("A", names[workspace.active_index]), ("B", names[workspace.compared_index])]
    if len(names) > 2:
        texts.append(("others", f"{len(names) - 2}, of which X makes the next one B"))
    texts += phrases.comparison(workspace.tokenizer, other, comparison, inspection.changes)
    links = {
        "diverge": Link(comparison.diverges_at),
        "only in A": Link(group=ONLY_HERE),
        "only in B": Link(group=ONLY_HERE, swaps=True),
        "moved": Link(group=MOVED),
    }
    rows = []
    for (label, _), lines in zip(texts, labelled_rows(texts, width), strict=True):
        rows += [LinkedLine(lines[0], links.get(label)), *unlinked(lines[1:])]
    if inspection.changes:
        for changed in inspection.changes.commonest:
            both = [(changed.under_a, ""), (" / ", "dim"), (changed.under_b, "second")]
            line = apart(both, [(f" {changed.occurrences:,}", "dim")], width)
            rows.append(LinkedLine(line, Link(word=changed.word)))
    return [*rows, LinkedLine([])]


def _health_rows(inspection: Inspection, width: int) -> list[LinkedLine]:
    faults = {finding.kind for finding in inspection.findings if finding.is_fault}
    rows = []
    for kind in KINDS:
        if kind not in inspection.groups:
            continue
        text = f"{GROUPS[kind]}: {len(inspection.groups[kind]):,}"
        if kind in USUAL:
            lines = paragraph(text, width)
        else:
            lines = paragraph(f"! {text}", width, "bad" if kind in faults else "warn")
        rows += [LinkedLine(line, Link(group=kind)) for line in lines]
    if inspection.unseen:
        count = f"{plural(len(inspection.unseen), 'character')} in no merge:"
        characters = [visible_symbol(char) for char, _ in inspection.unseen[:_MOST_UNSEEN]]
        if len(inspection.unseen) > _MOST_UNSEEN:
            characters.append("…")
        groups = [[(word, "")] for word in count.split()]
        rows += unlinked(wrap([*groups, *([(char, "dim")] for char in characters)], width))
    return rows


def overview_rows(
    workspace: Workspace, inspection: Inspection, on_tokens: list[LinkedLine], width: int
) -> list[LinkedLine]:
    """Lay out the comparison, the table's format, its findings, and the rest of its summary.

    `on_tokens` are the rows on its tokens, if it has ids.
    """
    format, *others = labelled_rows(summary_rows(workspace.tokenizer, inspection.summary), width)
    comparison = _comparison_rows(workspace, inspection, width)
    findings = on_tokens + _health_rows(inspection, width)
    if not findings and has_own_merges(workspace.tokenizer):
        findings = [LinkedLine([("no findings", "good")])]
    return [*comparison, *unlinked(format), *findings, *unlinked([*chain(*others)])]
