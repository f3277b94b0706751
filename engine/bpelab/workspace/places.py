"""Where the user is: the screen in view, and what each screen was showing."""

from dataclasses import dataclass, field
from typing import Literal

from bpelab.analysis.queries import Listing, MeasureName, Query

ScreenName = Literal["learn", "tune", "inspect", "compare"]
SliderName = Literal["merges", "size", "threshold"]
TuneListing = Listing | Literal["kept"]  # the last is only for a tokeniser with ids
TuneView = Literal["overview", "details", "pins"]
CompareView = Literal["text", "figures", "words", "shared"]

NO_PACE_YET = 0  # one is to be fitted to the corpus, when that has been read


@dataclass(frozen=True)
class ListPlace:
    """Where a list stands. Either row may lie beyond the end of a list that has become shorter."""

    name: str  # the id of its widget
    row: int = 0  # the selected one
    top: int = 0  # the first in view


@dataclass(frozen=True)
class PanesPlace:
    """A screen's pane in use, and where its lists stand. A name that it lacks is passed over."""

    focus: str = ""  # the id of a widget; empty for the first pane
    is_zoomed: bool = False
    lists: tuple[ListPlace, ...] = ()  # one that isn't named stands at its start


@dataclass(frozen=True)
class LearnPlace:
    """The Learn screen's pace, views and searches."""

    pace: int | None = None  # merges a second; None is flat out
    shows_text: bool = False  # the running text, not the distinct words
    shows_subwords: bool = False  # the subword vocabulary, not the merges
    corpus_search: str = ""
    pairs_search: str = ""
    merges_search: str = ""
    panes: PanesPlace = field(default_factory=PanesPlace)


@dataclass(frozen=True)
class TunePlace:
    """The Tune screen's slider, view, plots, list and search."""

    slider: SliderName = "threshold"
    moves_all: bool = False  # the threshold slider moves every language's, not the chosen one's
    view: TuneView | None = None  # on a small terminal; None for the one that suits the languages
    first_plot: int = 0  # where there is no room for all
    listing: TuneListing = "split"
    search: str = ""
    line_limit: int | None = None  # in tokens, that lines were last measured against
    panes: PanesPlace = field(default_factory=PanesPlace)


@dataclass(frozen=True)
class Stop:
    """A merge or a token to walk back to on Inspect, with the search that listed it."""

    lists_tokens: bool
    number: int  # a token's id, or a merge's rank from 0
    query: Query = field(default_factory=Query)
    top: int = 0  # the first row in view


@dataclass(frozen=True)
class InspectPlace:
    """The Inspect screen's list, each list's search, filter and order, and the chosen token."""

    query: Query = field(default_factory=Query)  # of the merges
    lists_tokens: bool = False  # not the merges, if the tokeniser has ids
    token_query: Query = field(default_factory=Query)
    chosen_token: int = 0  # its place among the tokens of the test text
    opens_text: bool = False  # the details are of that token, not of the list's selection
    trail: tuple[Stop, ...] = ()  # the newest is last
    panes: PanesPlace = field(default_factory=PanesPlace)


@dataclass(frozen=True)
class ComparePlace:
    """The Compare screen's measure, columns and rows, chosen cell, and lower panes."""

    measure: MeasureName = "bytes-per-token"
    hidden: tuple[str, ...] = ()  # the names of the columns that are left out
    shows_held_out: bool | None = None  # None does if every language has some
    first_language: int = 0  # whose rows come first, so that costs are relative to it
    column: int = 0
    row: int = 0
    view: CompareView = "text"  # where there is no room for all
    line: int = 1  # of the chosen corpus, which each tokeniser cuts; 0 is the test text
    lists_common: bool = False  # the tokens that all have, not those that the chosen has alone
    search: str = ""
    panes: PanesPlace = field(default_factory=PanesPlace)


@dataclass(frozen=True)
class Place:
    """The user's place in the workbench."""

    screen: ScreenName = "learn"
    language: int = 0
    test_text: str = ""  # the chosen language's; each of the others keeps its own
    learn: LearnPlace = field(default_factory=LearnPlace)
    tune: TunePlace = field(default_factory=TunePlace)
    inspect: InspectPlace = field(default_factory=InspectPlace)
    compare: ComparePlace = field(default_factory=ComparePlace)
