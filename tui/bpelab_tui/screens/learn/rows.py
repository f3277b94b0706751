"""The Learn screen's panes, as lines."""

from collections.abc import Sequence

from bpelab.analysis.subwords import merge_behind, subword_at, subword_count
from bpelab.codes import Pair
from bpelab.encoding.trace import symbols_at
from bpelab.engine import Snapshot
from bpelab.kernels import CountedPair
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.training.stepper import WordsPage
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.trace_rows import symbol_line
from bpelab_tui.widgets.spans import Line, apart, bar, fit, right, width_of, wrap

_LONGEST_WORD = 150


def heading(name: str, search: str, size: str = "") -> str:
    """A pane's title, with its search or else its size."""
    detail = f"/{search}" if search else size
    return f"{name} · {detail}" if detail else name


def history_hint(now: Snapshot, workspace: Workspace) -> str:
    """The line under the merges, which names the key that undoes or redoes."""
    if workspace.redo_stack:
        return "u undoes · U redoes" if workspace.undo_stack else "U redoes"
    if not workspace.undo_stack:
        return "* your choice" if now.chosen else ""
    return "* your choice · u undoes" if now.chosen else "u undoes"


def running_text(
    lines: Sequence[str],
    now: Snapshot,
    tokenizer: Tokenizer,
    marked: Pair | None,
    width: int,
    height: int,
) -> list[Line]:
    rows: list[Line] = []
    for line in lines:
        words = (word[:_LONGEST_WORD] for word in tokenizer.words(line)[:200])
        symbols = (symbols_at(word, tokenizer, now.cursor) for word in words)
        rows += wrap(
            (symbol_line(word, tokenizer, marked, "·") for word in symbols), width, " ", " "
        )
        if len(rows) >= height:
            break
    return rows


def word_row(
    page: WordsPage, at: int, tokenizer: Tokenizer, marked: Pair | None, width: int
) -> Line:
    """A long word is shown from where the marked pair is in view."""
    count, symbols = page.rows[at]
    margin = len(f"{max(count for count, _ in page.rows):,}")
    places = (at for at in range(len(symbols) - 1) if symbols[at : at + 2] == marked)
    first, start = next(places, 0), 0
    while start < first and (
        first - start > width
        or width_of(symbol_line(symbols[start : first + 2], tokenizer)) > width - margin - 4
    ):
        start = max(start + 1, first - width)
    shown = symbol_line(symbols[start : start + width], tokenizer, marked)
    return [right(f"{count:,}", margin, "dim"), ("  …" if start else "  ", "dim"), *shown]


def pair_rows(
    pairs: Sequence[CountedPair], tokenizer: Tokenizer, top: int, at: int, width: int
) -> Line:
    """`top` is the first row in view: the columns fit the rows that show."""
    margin = len(f"{pairs[0][2]:,}")
    widest = max(width_of(symbol_line(pair[:2], tokenizer)) for pair in pairs[top : top + 60])
    label = min(widest, max(width - margin - 5, width // 2))
    count = pairs[at][2]
    room = width - label - margin - 2
    line = [*fit(symbol_line(pairs[at][:2], tokenizer), label), right(f"{count:,}", margin + 1)]
    return [*line, (f" {bar(count / pairs[0][2], room)}", "second")] if room > 0 else line


def sum_text(pair: CountedPair, page: WordsPage, tokenizer: Tokenizer, width: int) -> str:
    """As many terms as fit: `s t: 4 + 3 + 1 = 8`."""
    head, total = f"{tokenizer.alphabet.show(*pair[:2])}: ", f" = {pair[2]:,}"
    terms = [f"{term:,}" for term in page.terms]
    for name in (head, "") if page.holders > 1 else ():
        for shown in range(len(terms), 0, -1):
            text = name + " + ".join(terms[:shown] + ["…"] * (shown < page.holders)) + total
            if width_of([(text, "")]) <= width:
                return text
    return f"{pair[2]:,} in {plural(page.holders, 'word')}"


def _merge_parts(now: Snapshot, tokenizer: Tokenizer, rank: int) -> tuple[Line, Line, Line]:
    codes, pair = now.codes, now.codes.merges[rank]
    counts = now.frequencies if rank < len(now.frequencies) else codes.frequencies
    number = right(f"{rank + 1:,}", len(f"{len(codes):,}"), "dim")
    return (
        [number, ("*" if rank in now.chosen else " ", "warn bold"), *symbol_line(pair, tokenizer)],
        [(" → ", "dim"), *symbol_line(["".join(pair)], tokenizer)],
        [(f" {counts[rank]:,}" if counts else "", "dim")],
    )


def merge_row(now: Snapshot, tokenizer: Tokenizer, rank: int, width: int) -> Line:
    """A narrow pane shows the results only while the table is small."""
    line, result, count = _merge_parts(now, tokenizer, rank)
    if width_of([*line, *result, *count]) <= width and (width > 34 or len(now.codes) < 100):
        line += result
    return apart([(text, "dim") for text, _ in line] if rank >= now.cursor else line, count, width)


def subword_row(now: Snapshot, tokenizer: Tokenizer, at: int, width: int) -> Line:
    rank, symbol = merge_behind(now, at), subword_at(now, at)
    number = right(f"{at + 1:,}", len(f"{subword_count(now):,}"), "dim")
    source = [(" letter" if rank is None else f" merge {rank + 1:,}", "dim")]
    line = [number, (" ", ""), *symbol_line((symbol,), tokenizer)]
    return apart(line, source, width) if width > 34 or now.cursor < 1000 else line


def status_line(now: Snapshot, words: int, pace: int | None, width: int) -> Line:
    figures = [
        (" subwords ", "dim"),
        (f"{subword_count(now):,}", ""),
        (" · tokens ", "dim"),
        (f"{now.tokens:,}", ""),
        (f" · {now.tokens / max(words, 1):.2f} per word", "dim"),
    ]
    end = (
        [(f" {now.stopped} ", "good")]
        if now.stopped
        else [(f" pace {f'{pace:,}/s' if pace else 'flat out'} ", "dim")]
    )
    if now.stopped and width_of([*figures, *end]) > width:
        return apart(figures[:4], end, width) if width_of([*figures[:4], *end]) <= width else end
    if width_of([*figures, *end]) <= width:
        return apart(figures, end, width)
    return figures if width_of(figures) <= width else figures[:4]
