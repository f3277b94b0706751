"""Styled text as plain data. It never passes through markup, and is made visible on its way out."""

from collections.abc import Callable, Iterable, Sequence

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip

from bpelab.support.display import cut_to_width, is_mark, text_width, visible
from bpelab_tui.themes import style_of

Span = tuple[str, str]  # text, and its role in the theme
Line = list[Span]
LinesForWidth = Callable[[int], Sequence[Line]]  # lays something out in a given number of cells

_MOST_CHARS_IN_A_CELL = 4  # a base and its marks; more of a long text need not be measured


def width_of(line: Iterable[Span]) -> int:
    """Return the cells that a line takes once it is made visible."""
    return sum(text_width(visible(text)) for text, _ in line)


def _whole_letters(text: str, width: int) -> str:
    """Cut a text to `width` cells, but not between a letter and a mark that has its own cell."""
    head = cut_to_width(text, width)
    end = len(head)
    while 0 < end < len(text) and is_mark(text[end]):
        end -= 1
    return text[:end] or head


def fit(line: Iterable[Span], width: int) -> Line:
    """Make a line exactly `width` cells wide: padded, or cut with an ellipsis."""
    spans = [
        (visible(text[: _MOST_CHARS_IN_A_CELL * width + 1]), role) for text, role in line if text
    ]
    sizes = [text_width(text) for text, _ in spans]
    if sum(sizes) <= width:
        return [*spans, (" " * (width - sum(sizes)), "")] if sum(sizes) < width else spans
    fitted = []
    room = width - 1
    for (text, role), size in zip(spans, sizes, strict=True):
        if size <= room:
            fitted.append((text, role))
        elif room > 0:
            head = _whole_letters(text, room)
            fitted.append((head + " " * (room - text_width(head)), role))
        room -= size
    return [*fitted, ("…", "dim")] if width > 0 else []


def right(text: str, width: int, role: str = "") -> Span:
    """Align a text to the right of `width` cells."""
    return " " * (width - text_width(text)) + text, role


def apart(left: Line, end: Line, width: int) -> Line:
    """Join two lines, with `end` at the right edge. If room is short, `left` is cut."""
    return [*fit(left, max(0, width - width_of(end))), *end]


def wrap(groups: Iterable[Line], width: int, gap: str = " ", indent: str = "") -> list[Line]:
    """Lay groups out in lines. A group is split only if it is wider than a whole line."""
    lines: list[Line] = [[]]
    used = 0
    width = max(width, len(indent) + 2)  # room for one wide character
    for group in groups:
        size = width_of(group)
        if used and used + len(gap) + size > width:
            lines.append([(indent, "")])
            used = len(indent)
        elif used:
            lines[-1].append((gap, ""))
            used += len(gap)
        for text, role in group:
            text = visible(text)
            while text_width(text) > width - used:
                head = _whole_letters(text, width - used)
                lines[-1].append((head, role))
                lines.append([])
                text = text[len(head) :]
                used = 0
            lines[-1].append((text, role))
            used += text_width(text)
    return lines


def paragraph(text: str, width: int, role: str = "") -> list[Line]:
    """Wrap a text at its spaces."""
    return wrap(([(word, role)] for word in text.split(" ")), width)


def labelled_rows(rows: Sequence[tuple[str, str]], width: int) -> list[list[Line]]:
    """Set labels in a column, each with its text wrapped beside it. Returns each row's lines."""
    margin = max((len(label) for label, _ in rows), default=0) + 1
    laid_out = []
    for label, text in rows:
        first, *others = paragraph(text, width - margin)
        lines = [[(label.ljust(margin), "dim"), *first]]
        lines += [[(" " * margin, "dim"), *line] for line in others]
        laid_out.append(lines)
    return laid_out


def labelled(rows: Sequence[tuple[str, str]], width: int) -> list[Line]:
    """Return the lines of `labelled_rows` in one list."""
    return [line for lines in labelled_rows(rows, width) for line in lines]


def bar(share: float, width: int) -> str:
    """Draw a share of `width` cells as a bar, to the nearest half cell and never empty."""
    whole, half = divmod(max(1, round(2 * share * width)), 2)
    return "━" * whole + ("╸" if half else "")


def scroll_mark(y: int, top: int, page: int, count: int) -> str:
    """Draw a scroll bar's cell in row `y`, with `page` of `count` rows in view from `top` on."""
    if count <= page:
        return " "
    size = max(1, page**2 // count)
    start = round(top / (count - page) * (page - size))
    return "┃" if start <= y < start + size else " "


def title(text: str) -> Content:
    """Make a border title of any text, which is not read as markup."""
    return Content(visible(text))


def to_strip(line: Iterable[Span], width: int, theme: str, is_selected: bool = False) -> Strip:
    """Turn a line into what Textual draws, `width` cells wide and in the theme's colours."""
    segments = [
        Segment(text, style_of(theme, role, is_selected)) for text, role in fit(line, width)
    ]
    return Strip(segments, width)
