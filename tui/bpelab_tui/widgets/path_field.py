"""A field for a path, which completes what is typed."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from textual.binding import Binding
from textual.message import Message
from textual.suggester import SuggestionReady

from bpelab.errors import BpeError
from bpelab_tui.tasks import Latest
from bpelab_tui.terminal.app import TerminalApp
from bpelab_tui.widgets.inputs import Field

_MOST_ENTRIES = 200_000  # of a folder, that are looked at
_MOST_OFFERED = 500
_LONGEST_WAIT_SECONDS = 1.0  # of a key, for a folder to be listed


class Completions(NamedTuple):
    """The paths that a typed text begins. A folder's ends in a slash."""

    paths: Sequence[str] = ()
    common: str = ""  # what all of them begin with, if that is known
    remark: str = ""  # why there are none, or why these aren't all


def _is_folder(entry: "os.DirEntry[str]") -> bool:
    try:
        return entry.is_dir()
    except OSError:  # such as a link to itself
        return False


def _is_offered(name: str, start: str) -> bool:
    """A hidden file is offered once its dot is typed. A field can't hold a line end."""
    is_hidden = name.startswith(".") and not start
    return name.startswith(start) and not is_hidden and "\n" not in name and "\r" not in name


def completions(typed: str, only_folders: bool = False) -> Completions:
    """List the paths that begin with `typed`, spelled as that is: a `~` stays."""
    if typed == "~":
        return Completions(["~/"], "~/")
    folder, slash, start = typed.rpartition("/")
    folder += slash
    try:
        with os.scandir(os.path.expanduser(folder) or os.curdir) as entries:
            found = [e for e in islice(entries, _MOST_ENTRIES) if _is_offered(e.name, start)]
            is_whole = next(entries, None) is None
    except OSError as error:
        return Completions(remark=f"Can't list this folder: {str(error.strerror).lower()}.")
    except ValueError:  # such as a NUL
        return Completions(remark="No path can hold these characters.")
    if only_folders:
        found = [entry for entry in found if _is_folder(entry)]
    found.sort(key=lambda entry: entry.name)

    def path_of(entry: "os.DirEntry[str]") -> str:
        return folder + entry.name + ("/" if _is_folder(entry) else "")

    paths = [path_of(entry) for entry in found[:_MOST_OFFERED]]
    if not is_whole:
        return Completions(paths, remark=f"Only {_MOST_ENTRIES:,} names were looked at.")
    if not found:
        return Completions(
            remark="No name here starts with that." if start else "The folder is empty."
        )
    ends = [paths[0], path_of(found[-1])]  # the others lie between these
    common = os.path.commonprefix(ends)  # noqa: RUF071 (by character is meant)
    more = len(found) - len(paths)
    return Completions(paths, common, f"{more:,} more: type on to narrow them." if more else "")


def _expanded(text: str) -> str:
    try:
        return os.path.expanduser(text)
    except ValueError:  # no user can have that name
        return text


class PathField(Field):
    """A field that completes a path on Tab or →. The disk is read on a thread.

    For an output only folders are completed, so that a new name never grows into an old file's.
    """

    BINDINGS = [
        Binding("pagedown", "pick(1)", show=False),
        Binding("pageup", "pick(-1)", show=False),
    ]
    COMPLETING_KEYS = ("tab", "right", "pagedown", "pageup")

    if TYPE_CHECKING:

        @property
        def app(self) -> TerminalApp:  # type: ignore[override]
            """The app, with its own type."""

    class Offered(Message):
        """Other paths are offered, or another of them was picked."""

    def __init__(
        self,
        value: str = "",
        placeholder: str = "",
        *,
        is_output: bool = True,
        recent: Callable[[], list[str]] = list,
    ) -> None:
        """`recent` gives the paths to offer first while nothing is typed."""
        super().__init__(value, placeholder)
        self.offered = Completions()
        self.recent_count = 0  # of the first offered paths
        self.picked: int | None = None  # the offered path that the field holds
        self._is_output = is_output
        self._recent = recent
        self._untouched = value
        self._lister = Latest(self.app.tasks, self._list)
        self._asked_at = 0.0

    @property
    def is_listing(self) -> bool:
        """Whether the completions are about to change."""
        is_recent = time.monotonic() < self._asked_at + _LONGEST_WAIT_SECONDS
        return self._lister.is_running and is_recent

    @property
    def path(self) -> str:
        """What is typed, with `~` expanded.

        Spaces around it go, and so do a terminal's quotes around a dropped file, unless a file has
        that very name.
        """
        text = self.value.replace("\0", "")
        spellings = [text, text.strip()]
        with suppress(ValueError):
            if not self._is_output and len(words := shlex.split(text)) == 1:
                spellings += words
        existing = (path for path in map(_expanded, spellings) if os.path.lexists(path))
        return next(existing, _expanded(text.strip()))

    def output_file(self) -> str:
        """Return the absolute path. Raises BpeError if no file can be written there."""
        path = os.path.abspath(self.path)
        folder = os.path.dirname(path)
        if os.path.isdir(path) or self.path.endswith("/"):
            raise BpeError("Name a file, not a folder.")
        if not os.path.isdir(folder):
            raise BpeError(f"There is no folder {folder}")
        if not os.path.exists(path) and not os.access(folder, os.W_OK | os.X_OK):
            raise BpeError(f"You may not write in {folder}")
        return path

    def on_mount(self) -> None:
        """Offer the first paths."""
        self.on_input_changed()

    def on_input_changed(self) -> None:
        """Offer the paths that the new text begins, unless it is one of those on offer."""
        if self.picked is not None and self.value == self.offered.paths[self.picked]:
            return
        self.picked = None
        if not (self._is_output and self.value == self._untouched):
            self._asked_at = time.monotonic()
            self._lister.request()

    def _look(self, typed: str) -> tuple[list[str], Completions]:
        return [] if typed else self._recent(), completions(typed, self._is_output)

    async def _list(self) -> None:
        typed = self.value
        recent, found = await self.app.tasks.in_thread(partial(self._look, typed))
        if typed != self.value:
            return
        others = [path for path in found.paths if path not in recent]
        self.offered = found._replace(paths=[*recent, *others])
        self.recent_count = len(recent)
        self.picked = None
        self.post_message(self.Offered())
        if self._addition:
            self.post_message(SuggestionReady(typed, found.common))

    @property
    def _addition(self) -> str:
        """What completing would add to the text."""
        common = self.offered.common
        return common[len(self.value) :] if self.value and common.startswith(self.value) else ""

    def _fill(self, path: str) -> None:
        self.value = path
        self.cursor_position = len(path)

    def complete(self) -> bool:
        """Add what the offered paths have in common, or else pick the next of them.

        Returns False if there is nothing to do, as when the text is a whole path.
        """
        if self._lister.is_running or not self.value:
            return False
        if self.picked is None and self._addition:
            self._fill(self.offered.common)
            return True
        is_whole = self.picked is None and os.path.lexists(self.path)
        if self._is_output or is_whole or len(self.offered.paths) < 2:
            return False
        self.action_pick(1)
        return True

    def pick(self, index: int, enters_folder: bool = False) -> None:
        """Put an offered path in the field. The offer stays, unless a folder is entered."""
        path = self.offered.paths[index]
        self.picked = None if enters_folder and path.endswith("/") else index
        if self.picked is None and path == self.value:
            self.on_input_changed()
        self._fill(path)
        self.post_message(self.Offered())

    def action_pick(self, steps: int) -> None:
        """Pick a later or an earlier offered path, going round at the ends."""
        if self.offered.paths:
            before = (-1 if steps > 0 else 0) if self.picked is None else self.picked
            self.pick((before + steps) % len(self.offered.paths))
