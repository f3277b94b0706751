"""What the Tune screen asks of a setting, whichever kind of tokeniser it is for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.analysis.lengths import LineLengths
from bpelab.errors import BpeError
from bpelab.io.stream import Progress
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import SliderName, TuneListing
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.widgets.spans import Line, LinesForWidth
from bpelab_tui.widgets.word_box import StepsForWidth
from bpelab_tui.wording.charts import Chart
from bpelab_tui.wording.tuning_tables import TextTable

NEEDS_IDS = "That is for a tokeniser with ids, under the prune or the split rule."
WIDTH_HINT = "W: parameters saved"


def listings(workspace: Workspace) -> tuple[TuneListing, ...]:
    """The lists that there are for the workspace's tokeniser."""
    return ("split", "unknown", "kept") if workspace.id_rule else ("split", "rare", "unknown")


def listing_of(workspace: Workspace) -> TuneListing:
    """The list in view."""
    listing = workspace.place.tune.listing
    return listing if listing in listings(workspace) else "split"


class LanguageTable(NamedTuple):
    """The table of languages, with a mark or an empty string for each, and a line to go below."""

    table: TextTable
    marks: Sequence[str]
    summary: str


class Effect(NamedTuple):
    """One figure of the chosen language, before and after."""

    label: str
    before: str
    after: str
    change: str = ""


class UnitTable(NamedTuple):
    """The list of units or tokens. Only the rows in view are made."""

    heading: str
    length: int
    row: Callable[[int, int], Line]  # by its place, for a width
    header: Callable[[int], Line]
    empty: str  # what is said if there are no rows


class Notices(NamedTuple):
    """Warnings, and what else may mislead."""

    warnings: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Charts:
    """The charts for the chosen slider, and whose figures they show."""

    charts: list[Chart]
    subject: str
    frequencies: Chart
    frequencies_subject: str
    counts: list[int]  # behind `frequencies`, from the commonest down
    frequencies_at: int  # the merge count that those are for


@dataclass(frozen=True)
class Lengths:
    """Line lengths before and after, and the `lengths_key` that they were measured at."""

    key: object
    limit: int
    before: LineLengths
    after: LineLengths


@dataclass(frozen=True)
class Met:
    """The value that meets a size, and a remark if it leaves some of the size unused."""

    value: int | None  # None for a threshold that is off
    remark: str = ""


class TuneState(ABC):
    """The figures of a workspace's setting."""

    workspace: Workspace
    members: tuple[int, ...]  # the languages that have figures
    pins: TextTable
    command: ShellCommand | NoCommand
    advice_heading: str
    advice_rows: int  # that the advice usually takes
    lacks_measures = False  # until `measure_texts` has run

    @property
    def names(self) -> list[str]:
        """The names of the members."""
        names = self.workspace.language_names
        return [names[index] for index in self.members]

    def running_text(self) -> Corpus:
        """The chosen language's training text. Raises BpeError if it can't be read again."""
        language = self.workspace.language
        if language is None or language.training is None or not language.training.is_rereadable:
            raise BpeError("Line lengths need the running text, in a file.")
        return language.training

    # ---- Quick enough for the event loop ----

    @abstractmethod
    def sliders(self) -> dict[SliderName, Slider]:
        """The sliders, from the top."""

    @abstractmethod
    def slider_value(self, workspace: Workspace, slider: SliderName) -> int:
        """Where a slider stands in a workspace, which may be a few keys ahead of this state."""

    @abstractmethod
    def language_table(self) -> LanguageTable:
        """A row for each member and, if there are several, one for all of them."""

    @abstractmethod
    def effects(self) -> list[Effect]:
        """The headings and the chosen language's figures."""

    @abstractmethod
    def effect_footing(self) -> str:
        """A few words to go below those figures."""

    @abstractmethod
    def unit_table(self) -> UnitTable:
        """The list that the user has chosen, as far as it matches the search."""

    @abstractmethod
    def unit_text(self, row: int) -> str:
        """The text of the unit in this row of the list."""

    @abstractmethod
    def test_steps(self) -> StepsForWidth:
        """The test text at this setting."""

    @abstractmethod
    def notices(self) -> Notices:
        """What is said under the panes."""

    def token_at(self, row: int) -> str:
        """The token in this row of the list, as its file spells it."""
        raise BpeError(NEEDS_IDS)

    # ---- Equal keys mean equal results, so that those needn't be worked out again ----

    @property
    @abstractmethod
    def figures_key(self) -> object:
        """All that the chosen language's figures depend on."""

    @property
    @abstractmethod
    def lengths_key(self) -> object:
        """The same, with all that the figures beside those depend on."""

    @property
    @abstractmethod
    def charts_key(self) -> object:
        """All that the charts depend on, besides how far the threshold axis must reach."""

    @property
    @abstractmethod
    def advice_key(self) -> object:
        """All that the advice depends on."""

    # ---- For threads ----

    @abstractmethod
    def charts(self, between_points: Callable[[], None]) -> Charts:
        """Work the charts out. `between_points` raises Cancelled if they are no longer wanted."""

    @abstractmethod
    def advice(self) -> LinesForWidth:
        """A plain reading of the curve."""

    @abstractmethod
    def example_words(self, row: int) -> list[str]:
        """The commonest words that hold the unit in this row of the list."""

    def measure_texts(self, between_batches: Callable[[], None]) -> None:  # noqa: B027 (optional)
        """Read the texts for what `effect_footing` lacks. `between_batches` may raise Cancelled."""

    @abstractmethod
    def line_lengths(self, progress: Progress) -> tuple[LineLengths, LineLengths]:
        """Measure the chosen language's lines before and after, by passes over its corpus."""

    @abstractmethod
    def meeting(self, size: int, slider: SliderName) -> Met:
        """Search for the slider's value that keeps the types within `size`."""
