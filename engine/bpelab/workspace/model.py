"""Everything that the workbench has open, as one immutable value."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from bpelab.analysis.queries import IdRule
from bpelab.codes import SEPARATOR, Codes
from bpelab.schemes.base import Task
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE, Balance
from bpelab.training.learner import LearningLimits
from bpelab.words import WordCounts
from bpelab.workspace.languages import DEFAULT_THRESHOLD, Language, Source, Threshold, names_of
from bpelab.workspace.names import distinct_names
from bpelab.workspace.open_tokenizer import OpenTokenizer, Pin
from bpelab.workspace.places import Place
from bpelab.workspace.pruning import Pruning

_FITTING_PACES = {50: 1, 2000: 30}  # merges a second, for fewer than so many distinct words


@dataclass(frozen=True)
class Checkpoint:
    """A state that undo or redo goes to: one tokeniser, and how learning was set."""

    index: int  # the tokeniser's place in the workspace
    tokenizer: OpenTokenizer
    limits: LearningLimits
    balance: Balance = NO_BALANCE


@dataclass(frozen=True)
class ExportPlan:
    """What an export writes. The codes go to `path`, and all else beside it."""

    path: str
    codes_format: str | None = None
    vocabulary_format: str | None = None  # None for no vocabularies
    segmented: bool = False


@dataclass(frozen=True)
class FolderPlan:
    """What the export of a whole folder, for a training run, writes."""

    folder: str = ""  # absolute; empty until one has been chosen
    dictionary_format: str | None = "fairseq"  # None for no dictionary
    is_joint: bool = False  # one dictionary for all languages, not one for each
    has_every_character: bool = False  # the dictionary lists each training character in both forms
    has_tokenizer_json: bool = False


@dataclass(frozen=True)
class Workspace:
    """The tokenisers and languages that are open, their settings, and the user's place."""

    tokenizers: tuple[OpenTokenizer, ...] = (OpenTokenizer(),)
    active_index: int = 0  # the tokeniser that is learned, tuned and exported
    compared_index: int | None = None  # the one that it is compared with
    languages: tuple[Language, ...] = ()
    limits: LearningLimits = field(default_factory=LearningLimits)
    separator: str = SEPARATOR
    budget: int | None = None  # the most shared types that the model can afford
    embedding_width: int | None = None  # of the model, to tell the parameters that pruning saves
    is_learning: bool = False  # playing, and not finished
    undo_stack: tuple[Checkpoint, ...] = ()  # the newest is last
    redo_stack: tuple[Checkpoint, ...] = ()
    place: Place = field(default_factory=Place)
    unfinished_export: ExportPlan | FolderPlan | None = None
    folder_plan: FolderPlan = field(default_factory=FolderPlan)  # the one that was used last
    balance: Balance = NO_BALANCE  # any weights are by the languages' places

    @property
    def active(self) -> OpenTokenizer:
        """The tokeniser that is learned, tuned and exported."""
        return self.tokenizers[self.active_index]

    @property
    def compared(self) -> OpenTokenizer | None:
        """The tokeniser that the active one is compared with."""
        return None if self.compared_index is None else self.tokenizers[self.compared_index]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The active tokeniser as analyses take it: see `OpenTokenizer.tokenizer`."""
        return self.active.tokenizer(self.separator, self.is_learning)

    @property
    def compared_tokenizer(self) -> Tokenizer | None:
        """The compared tokeniser as analyses take it."""
        return self.compared.tokenizer(self.separator) if self.compared else None

    @property
    def language(self) -> Language | None:
        """The language that the user has chosen."""
        return self.languages[self.place.language] if self.languages else None

    @property
    def language_names(self) -> list[str]:
        """A name for each language, no two alike."""
        return names_of([language.sources[0] for language in self.languages])

    @property
    def tokenizer_names(self) -> list[str]:
        """A name for each tokeniser, no two alike."""
        return distinct_names(
            [
                (tokenizer.label or "learned here", [tokenizer.path] if tokenizer.path else [])
                for tokenizer in self.tokenizers
            ]
        )

    @property
    def title(self) -> str:
        """The active tokeniser's file and the languages, in one line."""
        return " + ".join(filter(None, [self.active.label, *self.language_names]))

    @property
    def training_words(self) -> list[WordCounts]:
        """The words of each language that has any."""
        return [language.words for language in self.languages if language.words]

    @property
    def trained_languages(self) -> tuple[int, ...]:
        """The places of the languages that have words to learn from."""
        return tuple(index for index, language in enumerate(self.languages) if language.words)

    @property
    def balance_of_trained(self) -> Balance:
        """The balance among the `trained_languages`. One that came later has the weight 1."""
        if len(self.trained_languages) < 2:
            return NO_BALANCE
        if self.balance.weights is None:
            return self.balance
        weights = dict(enumerate(self.balance.weights))
        return Balance(tuple(weights.get(index, 1.0) for index in self.trained_languages))

    @property
    def sources(self) -> list[Source]:
        """Every text and vocabulary that was opened."""
        return [source for language in self.languages for source in language.sources]

    @property
    def input_paths(self) -> tuple[str, ...]:
        """The files that were opened, sorted."""
        paths = [path for source in self.sources for path in source.paths]
        opened = [tokenizer.base or tokenizer for tokenizer in self.tokenizers]
        paths += [tokenizer.path for tokenizer in opened if tokenizer.path]
        return tuple(sorted(paths))

    @property
    def id_rule(self) -> IdRule | None:
        """The rule by which the active tokeniser's ids are tuned; None if it is tuned as codes."""
        tokenizer = self.tokenizer
        if tokenizer.pipeline is None:
            return None
        is_codes = tokenizer.can(Task.TUNE)
        return self.active.pruning.rule or (None if is_codes else "prune")

    def _for_all_languages(self, thresholds: tuple[Threshold, ...]) -> tuple[Threshold, ...]:
        """A threshold for each language. Pruning has only one, which is the first language's."""
        if thresholds and self.id_rule == "prune":
            return thresholds[:1] * len(self.languages)
        return thresholds + (DEFAULT_THRESHOLD,) * (len(self.languages) - len(thresholds))

    @property
    def setting(self) -> Pin:
        """The merge count and the thresholds that are in force."""
        thresholds = tuple(language.threshold for language in self.languages)
        return Pin(self.active.cursor, self._for_all_languages(thresholds), self.active.pruning)

    @property
    def is_tuned(self) -> bool:
        """Whether a threshold, a size or a cut changes what the active tokeniser gives."""
        setting = self.setting
        numbers = setting.pruning.merges, setting.pruning.size, *setting.thresholds
        return any(number is not None for number in numbers)

    def with_active(self, tokenizer: OpenTokenizer) -> "Workspace":
        """Replace the active tokeniser."""
        tokenizers = list(self.tokenizers)
        tokenizers[self.active_index] = tokenizer
        return replace(self, tokenizers=tuple(tokenizers))

    def with_cursor(self, cursor: int) -> "Workspace":
        """Put the first `cursor` merges in force."""
        return self.with_active(self.active.with_cursor(cursor))

    def with_merges(self, codes: Codes, cursor: int, chosen: frozenset[int]) -> "Workspace":
        """Take the state that learning has reached."""
        learned = self.active.with_codes(codes, cursor, chosen, self.trained_languages)
        return self.with_active(learned)

    def with_threshold(self, threshold: Threshold) -> "Workspace":
        """Set the chosen language's threshold."""
        languages, chosen = list(self.languages), self.place.language
        languages[chosen] = replace(languages[chosen], threshold=threshold)
        return replace(self, languages=tuple(languages))

    def with_language(self, index: int) -> "Workspace":
        """Choose a language, and bring back its test text. One that has none takes the present."""
        place, languages = self.place, list(self.languages)
        if index == place.language:
            return self
        own = languages[index].test_text
        languages[place.language] = replace(languages[place.language], test_text=place.test_text)
        languages[index] = replace(languages[index], test_text=None)
        moved = replace(place, language=index, test_text=place.test_text if own is None else own)
        return replace(self, languages=tuple(languages), place=moved)

    def with_setting(self, setting: Pin) -> "Workspace":
        """Put a merge count, and a threshold for each language, in force."""
        settings = zip(self.languages, setting.thresholds, strict=True)
        languages = tuple(replace(language, threshold=value) for language, value in settings)
        moved = self.with_cursor(setting.merges).with_pruning(setting.pruning)
        return replace(moved, languages=languages)

    def with_pruning(self, pruning: Pruning) -> "Workspace":
        """Set how the active tokeniser's ids are made fewer."""
        return self.with_active(replace(self.active, pruning=pruning))

    def with_fitting_pace(self) -> "Workspace":
        """The workspace at a pace that can be followed if its corpus is small, or else flat out."""
        distinct = sum(map(len, self.training_words))
        pace = next((pace for most, pace in _FITTING_PACES.items() if distinct < most), None)
        return self.with_place(replace(self.place, learn=replace(self.place.learn, pace=pace)))

    def with_place(self, place: Place) -> "Workspace":
        """Move the user's place."""
        return replace(self, place=place)

    def with_tokenizers_swapped(self) -> "Workspace":
        """Make the compared tokeniser the active one, and the other way round."""
        if self.compared_index is None:
            return self
        return replace(self, active_index=self.compared_index, compared_index=self.active_index)

    def with_next_compared(self) -> "Workspace":
        """Compare with the next of the other tokenisers."""
        if self.compared_index is None:
            return self
        others = [index for index in range(len(self.tokenizers)) if index != self.active_index]
        following = others[(others.index(self.compared_index) + 1) % len(others)]
        return replace(self, compared_index=following)

    def _is_comparable(self, pin: Pin) -> bool:
        """Whether a pin is for the rule in force and, where there are ids, for the same ones."""
        if pin.pruning.rule != self.active.pruning.rule:
            return False
        return self.id_rule is None or pin.merges == self.active.cursor

    @property
    def pins(self) -> list[Pin]:
        """The active tokeniser's pins. In each, a language that came later has its filter off.

        Those for another rule are left out until that is in force again.
        """
        pins = filter(self._is_comparable, self.active.pins)
        return [replace(pin, thresholds=self._for_all_languages(pin.thresholds)) for pin in pins]

    def with_pin_toggled(self) -> "Workspace":
        """Pin the setting in force, or unpin it if it is pinned."""
        pins = tuple(pin for pin in self.pins if pin != self.setting)
        if len(pins) == len(self.pins):
            pins = (*pins, self.setting)
        others = tuple(pin for pin in self.active.pins if not self._is_comparable(pin))
        return self.with_active(replace(self.active, pins=others + pins))
