"""What the commands that write a learned, extended or pruned tokeniser share."""

import argparse
from typing import TYPE_CHECKING

from bpelab.formats.saving.forms import FORMS
from bpelab_tui.commands.shared.console import say

if TYPE_CHECKING:
    from bpelab.formats.saving.output import Written


def add_form(parser: argparse._ActionsContainer) -> None:
    """Add --to, whose value is for `plan_output(form=...)`."""
    parser.add_argument(
        "--to",
        choices=FORMS,
        metavar="FORM",
        help=f"write the tokenizer as {', '.join(FORMS)} (default: by the output's name, "
        "or else as its source is)",
    )


def say_notes(written: "Written") -> None:
    """Say what the files lack or assume, and what a tool must be told beside them."""
    for note in written.notes:
        say(f"note: {note}")
    for line in written.usage:
        say(line)
