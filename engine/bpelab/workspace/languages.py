"""The languages of a workspace, each with its texts, its vocabulary and its threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bpelab.io.stamps import Stamps
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts, combine
from bpelab.workspace.names import distinct_names

Threshold = int | None  # None switches the vocabulary filter off

DEFAULT_THRESHOLD: Threshold = None


@dataclass(frozen=True)
class Corpus:
    """A text whose words were counted. `words` is None if it could not be read on resuming."""

    name: str
    words: WordCounts | None
    paths: tuple[str, ...] = ()  # absolute; none for what was typed or piped in
    encoding: str | None = None
    is_word_list: bool = False  # of `word count` lines
    was_segmented: bool = False  # so its cuts were undone for counting
    first_lines: tuple[str, ...] = ()  # of what was typed or piped in
    cache_key: str | None = None  # where a pipe's counts are kept
    text_field: str | None = None  # that holds the text, if it is made of records
    # The files as they were last looked at, and whether they had then become unreadable.
    stamps: Stamps = field(default=(), compare=False)
    is_gone: bool = field(default=False, compare=False)
    saved_size: tuple[int, int] | None = field(default=None, compare=False)  # see `size`

    @property
    def size(self) -> tuple[int, int] | None:
        """Its running and its distinct words; while it is unread, as they were when saved."""
        return self.saved_size if self.words is None else (self.words.total, len(self.words))

    @property
    def is_rereadable(self) -> bool:
        """Whether its running text can be read again."""
        has_files = bool(self.paths) and not self.is_gone
        return has_files and not self.is_word_list and self.words is not None


@dataclass(frozen=True)
class GivenVocabulary:
    """A vocabulary that the user opened. `units` is None if it could not be read on resuming."""

    name: str
    units: Vocabulary | None
    path: str | None = None  # absolute; None if it was piped in
    stamps: Stamps = field(default=(), compare=False)

    @property
    def paths(self) -> tuple[str, ...]:
        """Its file, if it has one."""
        return (self.path,) if self.path else ()


Source = Corpus | GivenVocabulary


def field_of(source: Source) -> str | None:
    """Return the field that a source's text was taken from, if any."""
    return source.text_field if isinstance(source, Corpus) else None


def names_of(sources: Sequence[Source]) -> list[str]:
    """Return a name of its own for each source. Two fields of one file go by those fields."""
    files = []
    for source in sources:
        fields = {field_of(other) for other in sources if other.paths == source.paths}
        is_one_of_several = len(fields) > 1 and field_of(source)
        name = f"{source.name}:{field_of(source)}" if is_one_of_several else source.name
        files.append((name, source.paths))
    return distinct_names(files)


@dataclass(frozen=True)
class HeldOut:
    """A language's dev and test sets."""

    texts: tuple[Corpus, ...] = ()

    @cached_property
    def words(self) -> WordCounts | None:
        """The words of all the texts together, or None if there are none."""
        counted = [text.words for text in self.texts if text.words]
        return combine(counted) if counted else None


@dataclass(frozen=True)
class Language:
    """One language. It has a training text, a vocabulary or both."""

    training: Corpus | None = None
    vocabulary: GivenVocabulary | None = None
    held_out: HeldOut = field(default_factory=HeldOut)
    threshold: Threshold = DEFAULT_THRESHOLD
    test_text: str | None = None  # kept here while another is chosen; None if it has none yet

    @property
    def words(self) -> WordCounts | None:
        """The words of the training text."""
        return self.training.words if self.training else None

    @property
    def given_units(self) -> Vocabulary | None:
        """The units of the vocabulary that was opened with it."""
        return self.vocabulary.units if self.vocabulary else None

    @property
    def sources(self) -> tuple[Source, ...]:
        """All that was opened for it. The first gives the language its name."""
        parts = (self.training, self.vocabulary, *self.held_out.texts)
        return tuple(part for part in parts if part is not None)
