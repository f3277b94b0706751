"""The command at the bottom of the Tune screen, as lines."""

from bpelab.support.display import cut_to_width, text_width, visible
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab_tui.widgets.spans import Line, apart, paragraph

_LEAST_ROOM = 30
_EDGES = 3  # the cells beside a line: a space on the left, and a backslash and a space on the right
_INDENT = "  "


def command_lines(command: ShellCommand, width: int) -> list[Line]:
    """The command, continued with backslashes, so that selecting the lines gives a command too."""
    lead = " Export first (e), then:" if command.needs_export else ""
    room = max(width - _EDGES, _LEAST_ROOM)
    rows = [lead]
    for group in map(visible, command.groups):
        fits_alone = text_width(_INDENT + group) < room
        if fits_alone and text_width(rows[-1] + group) > room:
            rows[-1] += " "
            rows.append(_INDENT)
        rest = f"{rows.pop()} {group}"
        while rest:
            rows.append(cut_to_width(rest, room + 1))
            rest = rest.removeprefix(rows[-1])
    lines: list[Line] = [[(row, "")] for row in rows]
    lines[0] = [(lead, "warn"), (rows[0].removeprefix(lead), "")]
    for line in lines[:-1]:
        line.append(("\\", "dim"))
    return lines


def _command_line(command: ShellCommand, width: int, copy_key: str) -> Line:
    """The start of the command, where there is no room for it all."""
    lead = " Export first (e):" if command.needs_export else ""
    return apart([(lead, "warn"), (f" {command}", "")], [(f" {copy_key} copies ", "dim")], width)


def no_command_text(lack: NoCommand) -> str:
    """Why there is no command."""
    if lack.reason:
        return f"No command: {lack.reason}."
    if lack.is_input:
        return f"{lack.path} has changed on disk. The command comes once it is counted again."
    return f"Export first (e), to get a command: {lack.path} holds something else."


def fitted_command(
    command: ShellCommand | NoCommand, most_lines: int, width: int, copy_key: str = "y"
) -> list[Line]:
    """The whole command if it fits and a shell could read it from the screen; else one line."""
    if isinstance(command, NoCommand):
        lines = paragraph(no_command_text(command), width - 2, "warn")
        return [[(" ", ""), *line] for line in lines[:most_lines]]
    lines = command_lines(command, width)
    # Between quotes, a backslash doesn't continue a line.
    is_broken = any(
        "'" in group and text_width(_INDENT + group) >= width - _EDGES for group in command.groups
    )
    return (
        [_command_line(command, width, copy_key)] if is_broken or len(lines) > most_lines else lines
    )
