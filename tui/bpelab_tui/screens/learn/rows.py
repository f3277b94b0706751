"""The Learn screen's panes, as lines."""

from collections.abc import Sequence
from itertools import pairwise

from bpelab.analysis.subwords import merge_behind, subword_at, subword_count
from bpelab.codes import Pair
from bpelab.encoding.trace import symbols_at
from bpelab.engine import PlanSnapshot, Snapshot
from bpelab.kernels import CountedPair
from bpelab.support.display import plural, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab.training.stepper import NO_TURN, WordsPage
from bpelab.workbench.course import Course
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.trace_rows import symbol_line
from bpelab_tui.widgets.spans import Line, apart, bar, fit, right, width_of, wrap

_LONGEST_WORD = 150
UNDO_HINT = "u undoes"
REDO_HINT = "U redoes"

_MOST_WORDS_IN_A_LINE = 200
_WORD_MARGINS = 4  # cells of a word's row that neither its count nor its symbols may take
_NARROW = 34  # a list no wider than this leaves details out, unless it is short
_LONGEST_TURN = 6  # cells for the name of the language that chose a merge
_FEW_MERGES = 100
_FEW_SUBWORDS = 1000


def heading(name: str, search: str, size: str = "") -> str:
    """A pane's title, with its search or else its size."""
    detail = f"/{visible_symbol(search)}" if search else size
    return f"{name} · {detail}" if detail else name


def pairs_note(now: PlanSnapshot, course: Course, names: Sequence[str]) -> str:
    """What the pairs' counts are, unless they are those of all the text."""
    if now.turn != NO_TURN:
        return f"{names[now.turn]}'s turn"
    return "weighted" if course.is_weighted else ""


def history_hint(now: Snapshot, workspace: Workspace, width: int) -> str:
    """The line under the merges, which names the key that undoes or redoes if there is room."""
    parts = ["* your choice"] if now.chosen and not workspace.redo_stack else []
    if workspace.undo_stack:
        parts.append(UNDO_HINT)
    if workspace.redo_stack:
        parts.append(REDO_HINT)
    while len(" · ".join(parts)) > width and parts:
        parts.pop()
    return " · ".join(parts)


def running_text(
    lines: Sequence[str],
    now: Snapshot,
    tokenizer: Tokenizer,
    marked: Pair | None,
    width: int,
    height: int,
) -> list[Line]:
    """Lay out lines of the corpus as they are segmented now, until `height` rows are full."""
    rows: list[Line] = []
    for line in lines:
        words = []
        for word in tokenizer.words(line)[:_MOST_WORDS_IN_A_LINE]:
            symbols = symbols_at(word[:_LONGEST_WORD], tokenizer, now.cursor)
            words.append(symbol_line(symbols, tokenizer, marked, "·"))
        rows += wrap(words, width, indent=" ")
        if len(rows) >= height:
            break
    return rows


def _first_shown(
    symbols: tuple[str, ...], tokenizer: Tokenizer, marked: Pair | None, width: int, room: int
) -> int:
    """Return the symbol to start from, so that the marked pair is within the first `room` cells."""
    places = (at for at, pair in enumerate(pairwise(symbols)) if pair == marked)
    pair_at = next(places, 0)
    for start in range(max(0, pair_at - width), pair_at):
        if width_of(symbol_line(symbols[start : pair_at + 2], tokenizer)) <= room:
            return start
    return pair_at


def word_row(
    page: WordsPage,
    at: int,
    count_width: int,
    tokenizer: Tokenizer,
    marked: Pair | None,
    width: int,
) -> Line:
    """Draw a word's count and symbols. A long word starts where the marked pair is in view."""
    count, symbols = page.rows[at]
    start = _first_shown(symbols, tokenizer, marked, width, width - count_width - _WORD_MARGINS)
    shown = symbol_line(symbols[start : start + width], tokenizer, marked)
    return [right(f"{count:,}", count_width, "dim"), ("  …" if start else "  ", "dim"), *shown]


def widest_pair(pairs: Sequence[CountedPair], tokenizer: Tokenizer) -> int:
    """Return the cells that the widest of these pairs takes."""
    return max((width_of(symbol_line(pair[:2], tokenizer)) for pair in pairs), default=0)


def pair_row(
    pairs: Sequence[CountedPair], tokenizer: Tokenizer, widest: int, at: int, width: int
) -> Line:
    """Draw a pair with its count and a bar. The pairs' column is `widest` cells, if they fit."""
    _, _, highest = pairs[0]
    first, second, count = pairs[at]
    count_width = len(f"{highest:,}")
    pair_width = min(widest, max(width - count_width - 1, width // 2))
    line = fit(symbol_line([first, second], tokenizer), pair_width)
    line.append(right(f"{count:,}", count_width + 1))
    bar_width = width - pair_width - count_width - 2  # less a space before the count and the bar
    if bar_width > 0:
        line.append((f" {bar(count / highest, bar_width)}", "second"))
    return line


def sum_text(pair: CountedPair, page: WordsPage, tokenizer: Tokenizer, width: int) -> str:
    """Spell a pair's count out as a sum over words, as far as it fits: `s t: 4 + 3 + 1 = 8`."""
    first, second, count = pair
    if page.holders > 1:
        label = f"{tokenizer.alphabet.show(first, second)}: "
        most = len(page.terms)
        # A whole sum without its label says more than a part of it with one.
        forms = [(label, most), ("", most)] if most == page.holders else []
        forms += [(start, shown) for start in (label, "") for shown in range(most, 0, -1)]
        for start, shown in forms:
            terms = [f"{term:,}" for term in page.terms[:shown]]
            if shown < page.holders:
                terms.append("…")
            text = f"{start}{' + '.join(terms)} = {count:,}"
            if width_of([(text, "")]) <= width:
                return text
    holders = f"in {plural(page.holders, 'word')}"
    text = f"{count:,}× {holders}"
    return text if len(text) <= width else holders


def merge_row(
    now: PlanSnapshot,
    tokenizer: Tokenizer,
    names: Sequence[str],
    rank: int,
    width: int,
    is_tested: bool = False,
) -> Line:
    """Draw a merge's number, pair, result, count and turn. It is dim while it lies ahead.

    The number of one that fires in the test text stands out.
    """
    codes = now.codes
    pair = codes.merges[rank]
    number = right(f"{rank + 1:,}", len(f"{len(codes):,}"), "second bold" if is_tested else "dim")
    line = [
        number,
        ("*" if rank in now.chosen else " ", "warn bold"),
        *symbol_line(pair, tokenizer),
    ]
    result = [(" → ", "dim"), *symbol_line(["".join(pair)], tokenizer)]
    counts = now.frequencies if rank < len(now.frequencies) else codes.frequencies
    count = [(f" {counts[rank]:,}" if counts else "", "dim")]
    if rank < len(now.turns) and 0 <= now.turns[rank] < len(names):
        turn_width = min(_LONGEST_TURN, max(width_of([(name, "")]) for name in names))
        turn = [(" ", ""), *fit([(names[now.turns[rank]], "second")], turn_width)]
        count = [*count, *turn] if width > _NARROW else turn
    if width_of([*line, *count]) > width:  # the pair matters most
        count = []
    shows_results = width > _NARROW or len(codes) < _FEW_MERGES
    if shows_results and width_of([*line, *result, *count]) <= width:
        line += result
    if rank >= now.cursor:
        line = [(text, "dim") for text, _ in line]
    return apart(line, count, width)


def subword_row(now: Snapshot, tokenizer: Tokenizer, unmerged: str, at: int, width: int) -> Line:
    """Draw a subword's number, its text and where it comes from: a merge, or else `unmerged`."""
    number = right(f"{at + 1:,}", len(f"{subword_count(now):,}"), "dim")
    line = [number, (" ", ""), *symbol_line([subword_at(now, at)], tokenizer)]
    if width <= _NARROW and now.cursor >= _FEW_SUBWORDS:
        return line
    rank = merge_behind(now, at)
    return apart(line, [(f" {unmerged}" if rank is None else f" merge {rank + 1:,}", "dim")], width)


def status_line(now: Snapshot, course: Course, pace: int | None, width: int) -> Line:
    """Draw the sizes, and the pace or why learning has stopped.

    Short of room, the pace goes first, and the reason for stopping last.
    """
    words = course.plan.words.total
    sizes = [
        (" subwords ", "dim"),
        (f"{subword_count(now):,}", ""),
        (" · weighted tokens " if course.is_weighted else " · tokens ", "dim"),
        (f"{now.tokens:,}", ""),
    ]
    if course.tokens_before is not None:
        sizes.append((f", were {course.tokens_before:,}", "dim"))
    if any(language.training.added for language in course.counted):
        sizes.append((", special ones aside", "dim"))
    figures = [*sizes, (f" · {now.tokens / max(words, 1):.2f} per word", "dim")]
    if now.stopped:
        reason = [(f" {now.stopped} ", "good")]
        for start in (figures, sizes):
            if width_of([*start, *reason]) <= width:
                return apart(start, reason, width)
        return reason
    speed = [(f" pace {pace:,}/s " if pace else " pace flat out ", "dim")]
    if width_of([*figures, *speed]) <= width:
        return apart(figures, speed, width)
    return figures if width_of(figures) <= width else sizes
