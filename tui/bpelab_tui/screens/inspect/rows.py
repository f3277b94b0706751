"""The Inspect screen's panes, as lines. A row may lead somewhere: Enter follows its link."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bpelab.analysis.health import KINDS, USUAL
from bpelab.analysis.inspection import Inspection
from bpelab.analysis.queries import Query
from bpelab.codes import ranks_of
from bpelab.support.display import plural, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab_tui.screens.inspect.model import Detail
from bpelab_tui.screens.trace_rows import symbol_line
from bpelab_tui.widgets.spans import Line, apart, fit, labelled, paragraph, right
from bpelab_tui.wording import phrases
from bpelab_tui.wording.tokenizers import GROUPS, finding_detail, summary_rows

_MOST_USERS = 500


@dataclass(frozen=True)
class Link:
    rank: int | None = None
    group: str = ""  # of merges to list
    word: str = ""  # to try


Linked = tuple[Line, Link | None]


def _unlinked(lines: Sequence[Line]) -> list[Linked]:
    return [(line, None) for line in lines]


class TableColumns:
    """Numbers keep their width; the symbols share the rest."""

    def __init__(
        self, tokenizer: Tokenizer, inspection: Inspection | None, other: OpenTokenizer | None
    ) -> None:
        self._tokenizer = tokenizer
        self._codes = codes = tokenizer.codes
        self._inspection = inspection
        self._other = ranks_of(other.codes) if other and inspection else None
        self._rank = max(4, len(f"{len(codes):,}"))
        numbers = {
            "use": inspection.usage.kept if inspection and inspection.usage else (),
            "freq.": codes.frequencies,
        }
        self._numbers = [
            (name, values, max(len(name), len(f"{max(values):,}")) + 1)
            for name, values in numbers.items()
            if values
        ]

    def _layout(self, rank: Line, parts: list[Line], numbers: list[Line], width: int) -> Line:
        ends = [span for number in numbers[: 1 if width < 50 else 3] for span in number]
        room = width - self._rank - 2 - sum(len(text) for text, _ in ends)
        if room < 26:  # the result is only the two parts joined
            return [*rank, *fit([*parts[0], (" ", ""), *parts[1]], room), *ends]
        part = min(room * 3 // 10, 16)
        cells = [*fit(parts[0], part - 1), (" ", ""), *fit(parts[1], part - 1), (" ", "")]
        return [*rank, *cells, *fit(parts[2], room - 2 * part), *ends]

    def header(self, width: int) -> Line:
        numbers = [[right("in B", 8, "dim")]] if self._other is not None else []
        numbers += [[right(name, size, "dim")] for name, _, size in self._numbers]
        names = [[(name, "dim")] for name in ("left", "right", "result")]
        return self._layout([right("rank", self._rank, "dim"), ("  ", "")], names, numbers, width)

    def row(self, rank: int, width: int) -> Line:
        pair = self._codes.merges[rank]
        findings = self._inspection.by_rank.get(rank, ()) if self._inspection else ()
        is_odd = any(finding.kind not in USUAL for finding in findings)
        numbers = [[right(f"{values[rank]:,}", size, "dim")] for _, values, size in self._numbers]
        if self._other is not None:
            there = self._other.get(pair)
            text = "none" if there is None else "=" if there == rank else f"{there + 1:,}"
            numbers.insert(0, [right(text, 8, "dim" if there == rank else "second")])
        parts = [symbol_line([symbol], self._tokenizer) for symbol in (*pair, "".join(pair))]
        number = [
            right(f"{rank + 1:,}", self._rank, "dim"),
            ("! " if is_odd else "  ", "warn bold"),
        ]
        return self._layout(number, parts, numbers, width)


def describe_query(query: Query) -> str:
    parts = [
        query.text,
        {None: "", True: "word-final", False: "not final"}[query.final],
        {None: "", True: "digits", False: "no digits"}[query.digits],
        query.script,
        f"length {query.min_length}–{query.max_length or ''}"
        * bool(query.min_length or query.max_length),
        query.finding,
        f"by {query.order}" * (query.order != "rank"),
    ]
    return " · ".join(filter(None, parts))


def _tree(detail: Detail, tokenizer: Tokenizer, width: int) -> Iterator[Linked]:
    for symbol, maker, lefts in detail.tree:
        rails = "".join("│ " if is_left else "  " for is_left in lefts[:-1])
        fork = "".join("├ " if is_left else "└ " for is_left in lefts[-1:])
        line = [(rails + fork, "line"), *symbol_line([symbol], tokenizer)]
        if maker is None:
            yield (
                line + [("  no merge makes it", "warn")] * (not tokenizer.alphabet.is_atom(symbol)),
                None,
            )
        else:
            yield apart(line, [(f" {maker + 1:,}", "second")], width), Link(maker)


def merge_rows(
    detail: Detail, tokenizer: Tokenizer, inspection: Inspection | None, width: int
) -> list[Linked]:
    rank, users, examples, notes = detail.rank, detail.users, detail.examples, []
    codes = tokenizer.codes
    if codes.frequencies:
        notes.append(f"frequency {codes.frequencies[rank]:,}")
    if inspection and inspection.usage:
        notes.append(
            f"fires {inspection.usage.fired[rank]:,} times, stays {inspection.usage.kept[rank]:,}"
        )
    rows = _unlinked([line for note in notes for line in paragraph(note, width, "dim")])
    for finding in inspection.by_rank.get(rank, ()) if inspection else ():
        parts = [finding.kind.replace("-", " "), finding_detail(finding, tokenizer)]
        text = f"! {': '.join(filter(None, parts))}"
        rows += _unlinked(paragraph(text, width, "bad" if finding.is_fault else "warn"))
    rows += _tree(detail, tokenizer, width)
    if examples:
        rows.append(([("Example words", "bold")], None))
        rows += [([(phrases.segmented(t, tokenizer), "")], Link(word=t.word)) for t in examples]
    heading = f"Built on by {plural(len(users), 'merge')}" if users else "No merge builds on it"
    rows.append(([(heading, "bold" if users else "dim")], None))
    for user in users[:_MOST_USERS]:
        line = apart(
            symbol_line(codes.merges[user], tokenizer), [(f" {user + 1:,}", "second")], width
        )
        rows.append((line, Link(user)))
    return rows


def _comparison_rows(workspace: Workspace, inspection: Inspection, width: int) -> list[Linked]:
    table, other, found = workspace.tokenizer, workspace.compared_tokenizer, inspection.comparison
    if other is None or found is None or workspace.compared_index is None:
        return []
    names = workspace.tokenizer_names
    links = {"only in A": Link(group="only-a"), "moved": Link(group="moved")}
    links |= {"only in B": Link(group="only-b"), "diverge": Link(found.diverges_at)}
    texts = [("A", names[workspace.active_index]), ("B", names[workspace.compared_index])]
    if len(names) > 2:
        texts.append(("others", f"{len(names) - 2}, of which X makes the next one B"))
    texts += phrases.comparison(table, other, found, inspection.changes)
    rows = [(line, links.get(line[0][0].strip())) for line in labelled(texts, width)]
    for word, count, under_a, under_b in inspection.changes.commonest if inspection.changes else ():
        line = apart(
            [(under_a, ""), (" / ", "dim"), (under_b, "second")], [(f" {count:,}", "dim")], width
        )
        rows.append((line, Link(word=word)))
    return [*rows, ([], None)]


def summary_lines(workspace: Workspace, inspection: Inspection, width: int) -> list[Linked]:
    rows = _comparison_rows(workspace, inspection, width)
    about = labelled(summary_rows(workspace.tokenizer, inspection.summary), width)
    faults = {finding.kind for finding in inspection.findings if finding.is_fault}
    health: list[Linked] = []
    for kind in filter(inspection.groups.__contains__, KINDS):
        mark, role = ("", "") if kind in USUAL else ("! ", "bad" if kind in faults else "warn")
        text = f"{mark}{GROUPS[kind]}: {len(inspection.groups[kind]):,}"
        health += [(line, Link(group=kind)) for line in paragraph(text, width, role)]
    if inspection.unseen:
        characters = " ".join(visible_symbol(char) for char, _ in inspection.unseen[:60])
        health.append(
            (
                [
                    (f"{plural(len(inspection.unseen), 'unseen character')} ", ""),
                    (characters, "dim"),
                ],
                None,
            )
        )
    health = health or [([("no findings", "good")], None)]
    return [*rows, *_unlinked(about[:1]), *health, *_unlinked(about[1:])]
