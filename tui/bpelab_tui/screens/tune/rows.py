"""The Tune screen's panes, as lines."""

from dataclasses import dataclass

from rich.cells import cell_len, chop_cells

from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.queries import Listing
from bpelab.analysis.unit_lists import UnitRow
from bpelab.support.display import visible
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.tune.model import Outcome
from bpelab_tui.widgets.spans import Line, apart, fit, paragraph, right, width_of
from bpelab_tui.wording import phrases
from bpelab_tui.wording import workspaces as wording
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.tuning import FIGURES, UNVERIFIED, misfit, setting_warning

_CHANGE = 8


@dataclass(frozen=True)
class Lengths:
    """Line lengths, before and after, for the outcome that they were measured at."""

    of: Outcome
    limit: int
    sides: tuple[LineLengths, LineLengths]

    def fits(self, now: Outcome) -> bool:
        return (self.of.tuner, self.of.before, self.of.after) == (now.tuner, now.before, now.after)


def _change(before: float, after: float) -> str:
    if before == after or not before:
        return ""
    share = after / before - 1
    if abs(share) < 0.0005:
        return f"{after - before:+,}".replace("-", "−")
    return (f"{share:+.1%}" if abs(share) < 10 else f"{after / before:.0f}x").replace("-", "−")


def effect_lines(now: Outcome, lengths: Lengths | None, width: int) -> list[Line]:
    before, after = now.before, now.after
    first = (
        f"{before.merges:,}/{wording.threshold(before.threshold)}"
        if now.workspace.pins
        else "no filter"
    )
    rows = [
        (
            "pinned" if now.workspace.pins else "",
            first,
            f"at {wording.threshold(now.threshold)}",
            "",
        )
    ]
    for figure in FIGURES:
        old, new = getattr(before, figure.field), getattr(after, figure.field)
        if new is not None:
            shown = (
                ""
                if figure.field == "rare_units" and before.threshold is None
                else figure.show(before)
            )
            change = _change(old, new) if figure.field in ("types", "tokens") else ""
            rows.append((figure.label, shown, figure.show(after), change))
    if lengths and lengths.fits(now):
        a, b = lengths.sides
        rows.append(("95% of lines", f"{a.percentile(95):,}", f"{b.percentile(95):,}", ""))
        over = [f"{side.share_over(lengths.limit):.2%}" for side in (a, b)]
        rows.append((f"over {lengths.limit:,}", over[0], over[1], ""))
    if now.tuner.words is not None:
        rows.append(("raw types", "", f"{len(now.tuner.words):,}", ""))
    label = max(len(row[0]) for row in rows)
    columns = [max(len(row[at]) for row in rows) + 1 for at in (1, 2)]
    spare = max(0, width - label - sum(columns) - _CHANGE) // 3
    label = min(label, max(6, width - sum(columns) - _CHANGE))
    return [
        [
            *fit([(name, "dim")], label),
            right(old, columns[0] + spare, "dim" if not at else ""),
            right(new, columns[1] + spare, "dim" if not at else "bold"),
            right(change, _CHANGE + spare, "second" if name == "tokens" else "accent"),
        ]
        for at, (name, old, new, change) in enumerate(rows)
    ]


def unit_columns(width: int) -> int:
    return max(8, min(20, (width - 10) * 2 // 5))


def unit_header(listing: Listing, width: int) -> Line:
    unit = fit([("unit", "dim")], unit_columns(width))
    return [
        right("count", 7, "dim"),
        ("   ", ""),
        *unit,
        ("   becomes" * (listing == "split"), "dim"),
    ]


def unit_row(row: UnitRow, listing: Listing, tokenizer: Tokenizer, width: int) -> Line:
    role = "accent" if row.is_changed else ""
    line = [right(f"{row.count:,}", 7, "dim"), (" • " if row.is_changed else "   ", "accent")]
    unit = [(phrases.units([row.unit], tokenizer), role)]
    if listing != "split":
        return [*line, *unit]
    unit = fit(unit, max(unit_columns(width), min(width_of(unit), width // 2)))
    return [*line, *unit, (" → ", "dim"), (phrases.units(row.becomes, tokenizer), role)]


def notice_lines(now: Outcome | None, width: int) -> list[Line]:
    if now is None:
        return []
    warning = setting_warning(now.unfiltered, now.after, now.curve.highest)
    notes = [warning, approximation_note(now.tuner.tokenizer)]
    problems = filter(None, [*notes, misfit(now.tuner.misfit) if now.tuner.misfit else None])
    lines = [line for text in problems for line in paragraph(f"! {text}", width - 2, "warn")]
    if now.tuner.words is None and not now.tuner.misfit:
        lines += paragraph(UNVERIFIED, width - 2, "dim")
    return [[(" ", ""), *line] for line in lines]


def command_lines(command: ShellCommand, width: int) -> list[Line]:
    """Continued with backslashes, so that selecting the lines by hand gives a command too."""
    lead, room = " Export first (e), then:" * command.needs_export, max(width - 3, 30)
    rows = [lead]
    for group in map(visible, command.groups):
        if cell_len(group) < room - 2 < cell_len(rows[-1] + group) - 2:
            rows[-1:] = rows[-1] + " ", "  "
        rows[-1:] = chop_cells(f"{rows[-1]} {group}", room + 1)
    lines = [[(row, ""), ("\\" * (at < len(rows)), "dim")] for at, row in enumerate(rows, 1)]
    lines[0][:1] = (lead, "warn"), (rows[0].removeprefix(lead), "")
    return lines


def command_line(command: ShellCommand, width: int) -> Line:
    """Where there is no room for it all."""
    lead = " Export first (e):" * command.needs_export
    return apart([(lead, "warn"), (f" {command}", "")], [(" y copies ", "dim")], width)


def no_command_text(lack: NoCommand) -> str:
    """Why there is no command."""
    if lack.is_input:
        return f"{lack.path} has changed on disk. The command comes once it is counted again."
    return f"Export first (e), to get a command: {lack.path} holds something else."


def fitted_command(command: ShellCommand | NoCommand, most_lines: int, width: int) -> list[Line]:
    """The whole command if it fits and a shell could read it from the screen; else one line."""
    if isinstance(command, NoCommand):
        lines = paragraph(no_command_text(command), width - 2, "warn")
        return [[(" ", ""), *line] for line in lines[:most_lines]]
    lines = command_lines(command, width)
    # Between quotes, a backslash doesn't continue a line.
    is_broken = any("'" in group and cell_len(group) > width - 6 for group in command.groups)
    return [command_line(command, width)] if is_broken or len(lines) > most_lines else lines


def language_tab(workspace: Workspace, language: int) -> str:
    threshold = wording.threshold(workspace.languages[language].threshold)
    return f" {workspace.language_names[language]} at {threshold} "


def tabs_line(workspace: Workspace, shared: tuple[int, int] | None, width: int) -> list[Line]:
    if len(workspace.languages) < 2:
        return []
    tabs = [
        (
            language_tab(workspace, at),
            "second bold reverse" if at == workspace.place.language else "dim",
        )
        for at in range(len(workspace.languages))
    ]
    note = [(f" {shared[0]:,} of {shared[1]:,} types shared " if shared else "", "dim")]
    hint = [(" [ ] switch", "dim")]
    if width_of([*tabs, *hint, *note]) <= width:
        return [apart([*tabs, *hint], note, width)]
    return [
        apart(
            tabs if width_of([*tabs, *note]) <= width else tabs[workspace.place.language :],
            note,
            width,
        )
    ]
