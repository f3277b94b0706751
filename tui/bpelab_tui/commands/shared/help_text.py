"""Laying out the parts of --help that argparse prints as they are."""

import re
import textwrap
from collections.abc import Mapping

_INDENT = "  "
_SUMMARY_COLUMN = 15  # a name that reaches it has its summary on the next line


def paragraphs(text: str, width: int) -> str:
    """Fill each paragraph of a text to the width. An indented one is kept as it is."""
    return "\n\n".join(
        part if part.startswith(" ") else textwrap.fill(part, width, break_on_hyphens=False)
        for part in text.split("\n\n")
    )


def command_list(groups: Mapping[str, Mapping[str, str]], width: int) -> str:
    """List the commands and their summaries, under the heading of each job."""
    margin = " " * _SUMMARY_COLUMN
    lines = []
    for job, summaries in groups.items():
        lines += ["", f"{job}:"]
        for name, summary in summaries.items():
            start = f"{_INDENT}{name} ".ljust(_SUMMARY_COLUMN)
            if len(start) > _SUMMARY_COLUMN:
                lines.append(start.rstrip())
                start = margin
            lines += textwrap.wrap(summary, width, initial_indent=start, subsequent_indent=margin)
    return "\n".join(lines[1:])


def examples(commands: str, width: int) -> str:
    """List example commands. A long one goes on after a backslash, so it can still be pasted."""
    lines = []
    for command in commands.splitlines():
        first, *flags = re.split(r" (?=-)", command)
        lines.append(_INDENT + first)
        for flag in flags:
            if len(f"{lines[-1]} {flag} \\") <= width:
                lines[-1] += f" {flag}"
            else:
                lines[-1] += " \\"
                lines.append(_INDENT * 3 + flag)
    return "\n".join(["example:", *lines])
