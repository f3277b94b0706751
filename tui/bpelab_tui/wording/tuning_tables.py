"""The tables of languages and of pins, the same on the screen and in a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import JointFigures, JointTuner
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.wording.tuning import percent
from bpelab_tui.wording.workspaces import threshold

SHARED = "shared"
_FIGURE_HEADINGS = ("types", "tokens/word", "held-out", "unknown")
_MOST_THRESHOLDS = 4  # more than these are given as a range


@dataclass(frozen=True)
class TextTable:
    """Headings and cells. The first column holds names, and the others numbers."""

    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    spare_columns: tuple[int, ...] = ()  # which are left out where there is little room


@dataclass(frozen=True)
class Row:
    """One row: its cells as text, and the figures that they were made from."""

    cells: tuple[str, ...]
    figures: Figures


@dataclass(frozen=True)
class Table:
    """Headings and rows. The first column holds names, and the others numbers."""

    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    spare_columns: tuple[int, ...] = ()

    @property
    def text(self) -> TextTable:
        """The table without its figures."""
        return TextTable(self.headings, tuple(row.cells for row in self.rows), self.spare_columns)


def _figure_cells(figures: Figures) -> tuple[str, ...]:
    held_out, unknown = figures.held_out_tokens_per_word, figures.unknown_tokens
    return (
        f"{figures.types:,}",
        f"{figures.tokens_per_word:.3f}",
        "-" if held_out is None else f"{held_out:.3f}",
        "-" if unknown is None else percent(unknown),
    )


def language_table(names: Sequence[str], now: JointFigures) -> Table:
    """A row for each language and, if there are several, a last one for their shared vocabulary."""
    rows = [
        Row((name, threshold(figures.threshold), *_figure_cells(figures)), figures)
        for name, figures in zip(names, now.languages, strict=True)
    ]
    if len(rows) > 1:
        rows.append(Row((SHARED, "", *_figure_cells(now.shared)), now.shared))
    return Table(("language", "threshold", *_FIGURE_HEADINGS), tuple(rows))


def thresholds_of(setting: Pin) -> str:
    """A setting's thresholds in a few characters: `10`, `10/10/off` or `off to 50`."""
    values = setting.thresholds
    if len(set(values)) == 1:
        return threshold(values[0])
    if len(values) <= _MOST_THRESHOLDS:
        return "/".join(map(threshold, values))
    lowest, *_, highest = sorted(values, key=lambda value: value or 0)
    return f"{threshold(lowest)} to {threshold(highest)}"


def pin_table(joint: JointTuner, pins: Sequence[Pin], setting: Pin) -> Table:
    """A row of shared figures for each pin, numbered from 1, and one for the setting in force."""
    labelled = [*((str(number), pin) for number, pin in enumerate(pins, 1)), ("now", setting)]
    rows = []
    for label, pin in labelled:
        shared = joint.figures(pin.merges, pin.thresholds).shared
        cells = label, f"{pin.merges:,}", thresholds_of(pin), *_figure_cells(shared)
        rows.append(Row(cells, shared))
    headings = ("pin", "merges", "threshold", *_FIGURE_HEADINGS)
    has_held_out = rows[-1].figures.held_out_tokens is not None
    spare = ["tokens/word"] if has_held_out else ["held-out", "unknown"]
    return Table(headings, tuple(rows), tuple(map(headings.index, spare)))
