"""What is said of learning in the workbench."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from bpelab.workbench.course import Course
from bpelab.workspace.model import Workspace

if TYPE_CHECKING:
    from bpelab.workbench.learn_command import Unreproducible


def trained_names(workspace: Workspace) -> list[str]:
    """The names of the languages that are learned from."""
    names = workspace.language_names
    return [names[index] for index in workspace.trained_languages]


def _shared_start(lists: list[list[str]]) -> int:
    """Count the items with which all the lists begin."""
    columns = zip(*lists, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))


def short_names(names: Sequence[str]) -> list[str]:
    """Leave out the parts with which all the names begin or end.

    >>> short_names(["train.en.txt", "train.es.txt"])
    ['en', 'es']
    """
    parts = [re.split(r"([._/-])", name) for name in names]
    head = _shared_start(parts)
    tail = _shared_start([each[head:][::-1] for each in parts])
    short = ["".join(each[head : len(each) - tail]) for each in parts]
    return short if all(short) else list(names)


def no_command(lack: "Unreproducible") -> str:
    """Say that no command writes the same, and why."""
    return f"No learn-bpe command gives this: {lack.reason}."


def course_warnings(workspace: Workspace, course: Course) -> list[str]:
    """Warn of the lines that a trainer skips, and of dev texts that parity can't compare."""
    if course.training is None:
        return []
    from bpelab_tui.wording.skipped_lines import skipped_lines

    reading = course.training.trainer.reading
    warnings = [
        f"{name}: {warning}"
        for name, counted in zip(trained_names(workspace), course.counted, strict=True)
        for warning in skipped_lines(counted.training, reading)
    ]
    lines = {counted.held_out.documents for counted in course.counted if counted.held_out}
    if course.plan.balance.parity and len(lines) > 1:
        warnings.append(
            f"The held-out texts seem not to be parallel: they have {min(lines):,} to "
            f"{max(lines):,} lines. A longer one wins its language more merges."
        )
    return warnings
