"""The forms: open, export, settings and filter."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from textual.suggester import Suggester

from bpelab.analysis.search import Query
from bpelab.codes import PLAIN, Convention, dialect_of
from bpelab.display import plural
from bpelab.errors import BpeError
from bpelab.exporting import default_path, targets
from bpelab.formats.tables import TABLE_FORMATS
from bpelab.formats.vocabulary import VOCABULARY_FORMATS
from bpelab.learning import Settings
from bpelab.reproducing import short_path
from bpelab.roles import Role
from bpelab.samples import SAMPLES
from bpelab.workspace import ExportPlan, Workspace
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice, Field, whole_number

_YES_OR_NO = {"either": None, "yes": True, "no": False}


class _Paths(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        typed = os.path.expanduser(value)
        found = sorted(glob.glob(f"{glob.escape(typed)}*")) if "\0" not in typed else []
        return value + found[0].removeprefix(typed) if found else None


@dataclass(frozen=True)
class Opened:
    item: tuple[Role, str]
    encoding: str | None
    adds: bool


class OpenForm(Form[Opened]):
    def __init__(self) -> None:
        roles: dict[str, Role] = {
            "whatever it holds": "auto",
            "running text": "corpus",
            "word counts": "counts",
            "codes": "codes",
            "a vocabulary": "vocabulary",
            "held-out text": "held-out",
        }
        self._path = Field(placeholder="a path; → completes it", suggester=_Paths())
        self._role, self._encoding = Choice(roles), Field(placeholder="UTF-8")
        self._sample = Choice({"none": "", **{name: name for name in SAMPLES}})
        self._words = Field(placeholder="low low lower newest")
        self._adds = Choice({"replace what is open": False, "add to what is open": True})
        controls: dict[str, Field | Choice[Any]] = {
            "file": self._path,
            "read it as": self._role,
            "encoding": self._encoding,
            "or a sample": self._sample,
            "or type words": self._words,
            "and": self._adds,
        }
        super().__init__("Open", controls)

    def note(self) -> str:
        if self.focused is self._sample and self._sample.value:
            return f"{self._sample.value}: {SAMPLES[self._sample.value][1]}."
        if self.focused is self._adds:
            return "Add a second table to compare, another language, or a vocabulary."
        return "↑ ↓ move between the rows; ← → change a choice."

    def answer(self) -> Opened:
        items: list[tuple[Role, str]] = [
            (self._role.value, os.path.expanduser(self._path.value.strip())),
            ("sample", self._sample.value),
            ("typed", self._words.value.strip()),
        ]
        given = [item for item in items if item[1]]
        if len(given) != 1 or given[0][1] == "-" or "\0" in items[0][1]:
            raise BpeError("Give one of the three: a file, a sample or words.")
        adds = self._adds.value or given[0][0] in ("vocabulary", "held-out")
        return Opened(given[0], self._encoding.value.strip() or None, adds)


class ExportForm(Form[ExportPlan]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        can_filter = bool(workspace.corpora) and dialect_of(workspace.table.codes) == PLAIN
        has_text = any(corpus.text and corpus.text.is_rereadable for corpus in workspace.corpora)
        self._suggested = default_path(workspace)
        self._path = Field(self._suggested)
        self._format = Choice({"as learn-bpe writes": None, **{f: f for f in TABLE_FORMATS}})
        self._vocabulary = Choice(
            {"none": None, **{f: f for f in VOCABULARY_FORMATS if can_filter}},
            "vocab" if workspace.view == "tune" else None,
        )
        choices = {"no": False, "yes": True} if has_text else {"needs a corpus in a file": False}
        self._segmented = Choice(choices)
        super().__init__(
            f"Export {plural(workspace.table.cursor, 'merge')}",
            {
                "codes": self._path,
                "format": self._format,
                "vocabularies": self._vocabulary,
                "segmented text": self._segmented,
            },
        )

    def _plan(self) -> ExportPlan:
        path = os.path.abspath(os.path.expanduser(self._path.value.strip().replace("\0", "")))
        return ExportPlan(path, self._format.value, self._vocabulary.value, self._segmented.value)

    def note(self) -> str:
        suggested = default_path(self._workspace, self._format.value)
        if self._path.value == self._suggested != suggested:
            self._path.value = self._suggested = suggested
        return f"Writes {', '.join(map(short_path, targets(self._workspace, self._plan()).paths))}"

    def answer(self) -> ExportPlan:
        plan = self._plan()
        if os.path.isdir(plan.path):
            raise BpeError("Name a file for the codes, not a folder.")
        if not os.path.isdir(os.path.dirname(plan.path)):
            raise BpeError(f"There is no folder {os.path.dirname(plan.path)}")
        return plan


class SettingsForm(Form[Settings]):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._symbols, self._least = (
            Field(str(settings.symbols)),
            Field(str(settings.min_frequency)),
        )
        conventions = {
            "attached, as subword-nmt: l o w</w>": Convention.ATTACHED,
            "none, as in the textbook: l o w": Convention.TEXTBOOK,
        }
        self._convention = Choice(conventions, settings.convention)
        super().__init__(
            "Learning settings",
            {
                "merge limit": self._symbols,
                "min. frequency": self._least,
                "word end": self._convention,
            },
        )

    def note(self) -> str:
        return "Merges that the new settings rule out are put by: u brings them back."

    def answer(self) -> Settings:
        return replace(
            self._settings,
            symbols=whole_number(self._symbols.value),
            min_frequency=whole_number(self._least.value),
            convention=self._convention.value,
        )


class FilterForm(Form[Query]):
    def __init__(self, query: Query, scripts: Sequence[str], findings: Mapping[str, str]) -> None:
        self._query = query
        self._final, self._digits = (
            Choice(_YES_OR_NO, query.final),
            Choice(_YES_OR_NO, query.digits),
        )
        self._script = Choice({"any": "", **{name: name for name in scripts}}, query.script)
        self._shortest = Field(str(query.min_length or ""), "any length")
        self._longest = Field(str(query.max_length or ""), "any length")
        self._finding = Choice({"any or none": "", **findings}, query.finding)
        super().__init__(
            "Filter the merges",
            {
                "word-final": self._final,
                "has digits": self._digits,
                "script": self._script,
                "at least": self._shortest,
                "at most": self._longest,
                "finding": self._finding,
            },
        )

    def note(self) -> str:
        return "← → change a choice. Lengths count the result's characters."

    def answer(self) -> Query:
        return replace(
            self._query,
            final=self._final.value,
            digits=self._digits.value,
            script=self._script.value,
            min_length=whole_number(self._shortest.value or "0"),
            max_length=whole_number(self._longest.value or "0"),
            finding=self._finding.value,
        )
