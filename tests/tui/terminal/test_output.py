"""The painter and the pacer, by themselves."""

import random

import pyte
import pytest
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from bpelab_tui.terminal import link
from bpelab_tui.terminal.painter import Painter, Patch
from bpelab_tui.widgets.spans import fit, width_of, wrap

WORDS = ["a", "low", " ", "   ", "非洲", "こん", "😀", "─", "é"]
STYLES = ["none", "red", "color(215) on color(233)", "bold on blue", "reverse", "underline green"]


def plain(line):
    return "".join(text for text, _ in line)


def frame(painter, rows, width=24):
    strips = [Strip(Segment.adjust_line_length(row, width), width) for row in rows]
    painter.take([Patch(0, y, strip) for y, strip in enumerate(strips)], width, len(rows))


def shown(screen):
    return "".join(screen.buffer[0][x].data for x in range(screen.columns))


def look_of(cell):
    """What can be seen of a cell's look. The ink of a plain blank can't."""
    is_plain_blank = cell.data == " " and not (cell.reverse or cell.bold or cell.underscore)
    ink = "default" if is_plain_blank else cell.fg
    return cell.data, ink, cell.bg, cell.bold, cell.underscore, cell.reverse


@pytest.mark.parametrize("seed", range(10))
def test_after_any_frames_the_terminal_shows_what_a_fresh_one_would(seed):
    rng, painter = random.Random(seed), Painter(ColorSystem.EIGHT_BIT, False)
    styles = [Style.parse(style) for style in STYLES]
    screen = pyte.Screen(24, 3)
    rows = [[Segment(rng.choice(WORDS), rng.choice(styles)) for _ in range(9)] for _ in range(3)]
    for _ in range(40):
        rng.choice(rows)[rng.randrange(9)] = Segment(rng.choice(WORDS), rng.choice(styles))
        frame(painter, rows)
        if rng.random() < 0.6:
            pyte.Stream(screen).feed(painter.difference())
            for y, row in enumerate(rows):
                cells = [screen.buffer[y][x] for x in range(24)]
                # The oracle is the whole row as Rich writes it, on a terminal of its own.
                fresh = pyte.Screen(24, 1)
                for text, style, _ in Segment.adjust_line_length(row, 24):
                    sequence = (style or Style()).render(text, color_system=ColorSystem.EIGHT_BIT)
                    pyte.Stream(fresh).feed(sequence)
                expected = [fresh.buffer[0][x] for x in range(24)]
                assert list(map(look_of, cells)) == list(map(look_of, expected))


@pytest.mark.parametrize(
    ("x", "text", "expected"),
    [(1, "╭", " ╭洲x"), (2, "╮", "非╮ x"), (1, "ab", " ab x"), (4, "非", "非洲 ")],
)
def test_half_of_a_wide_character_becomes_a_blank_and_leaves_nothing_behind(x, text, expected):
    painter, screen = Painter(None, False), pyte.Screen(5, 1)
    row = Patch(0, 0, Strip([Segment("非洲x")]))
    for patch, then in ((row, "非洲x"), (Patch(x, 0, Strip([Segment(text)])), expected)) * 2:
        painter.take([patch], 5, 1)
        pyte.Stream(screen).feed(painter.difference())
        assert shown(screen) == then


def test_a_mark_in_another_style_stays_on_its_base():
    painter = Painter(None, False)
    frame(painter, [[Segment("e", Style(reverse=True)), Segment("\u0301t")]])
    assert "e\u0301" in painter.difference()


def test_only_what_changed_is_sent_and_no_control_gets_through():
    painter = Painter(None, False)
    frame(painter, [[Segment("threshold 10")]])
    painter.difference()
    frame(painter, [[Segment("threshold 11")]])
    assert (painter.difference(), painter.difference()) == ("\x1b[1;12H\x1b[0m1", "")
    frame(painter, [[Segment("a\x1b\x9b\u202eb")]])
    assert painter.difference() == "\x1b[1;1H\x1b[0mab" + " " * 10


def test_frames_wait_for_a_slow_link_unless_the_terminal_answers(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(link.time, "monotonic", lambda: clock[0])
    pacer = link.Pacer()
    assert not pacer.sending(500)
    assert pacer.sending(link.WINDOW + link.SLOWEST_RATE - 500)
    assert pacer.delay() == 1
    clock[0] += 0.25
    assert pacer.delay() == 0.75
    pacer.answered()
    assert pacer.delay() == 0


@pytest.mark.parametrize("seed", range(10))
def test_lines_are_fitted_and_wrapped_by_cells(seed):
    rng = random.Random(seed)
    line = [(rng.choice([*WORDS, "e\u0301", "\x1b", "👩\u200d💻"]), "") for _ in range(12)]
    for width in range(4, 30):
        assert width_of(fit(line, width)) == width
        lines = wrap([line], width)
        assert max(map(width_of, lines)) <= width
        assert "".join(map(plain, lines)) == plain(fit(line, width_of(line)))
