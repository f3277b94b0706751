"""A tokeniser in a workspace: its merges, how many are in force, and where it came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bpelab.codes import SEPARATOR, Codes, with_merges
from bpelab.errors import BpeError
from bpelab.io.stamps import Stamps
from bpelab.schemes.base import Task
from bpelab.schemes.trainers.tables import empty_table, whole_table
from bpelab.support.memo import Memo
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts
from bpelab.workspace.languages import Threshold
from bpelab.workspace.pruning import Pruning

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Start, Trainer

_STILL_LEARNING = "it is still being learned"
_NOT_BEGUN = "learning has not begun, so it has no alphabet yet"


@dataclass(frozen=True)
class Pin:
    """A setting that is kept to compare with: a merge count, and each language's threshold."""

    merges: int
    thresholds: tuple[Threshold, ...]
    pruning: Pruning = field(default_factory=Pruning)


@dataclass(frozen=True)
class Exported:
    """Where the latest export put the first `merges` merges, and the vocabularies for them.

    Files can change, so these paths are only places to look: see `shell_command.py`.
    """

    merges: int
    codes_path: str
    vocabulary_paths: tuple[str, ...]


@dataclass(frozen=True)
class Training:
    """How a tokeniser with ids is learned here: its trainer, and the alphabet that it has."""

    trainer: "Trainer"
    base: "OpenTokenizer | None" = None  # the tokeniser that is extended, as it was opened
    # A few words that give the trainer the same alphabet, and so the same ids, as the texts did.
    # There are none until the texts have been counted.
    seed: WordCounts | None = None

    @classmethod
    def extending(cls, base: "OpenTokenizer", seed: WordCounts | None = None) -> "Training":
        """The training that extends a tokeniser. One that has no ids is refused."""
        from bpelab.training.extension import Extension

        tokenizer = Tokenizer.of(base.codes)
        if tokenizer.pipeline is None:
            reason = tokenizer.refusal or "its file has no token ids"
            raise BpeError(f"it can't be extended: {reason}", base.name)
        return cls(Extension(tokenizer.pipeline), base, seed)

    @cached_property
    def start(self) -> "Start | None":
        """The trainer with its alphabet, once that is settled."""
        return None if self.seed is None else self.trainer.start(self.seed)

    def settled(self, start: "Start") -> "Training":
        """Return the same training with the alphabet of a start that its trainer has made."""
        settled = replace(self, seed=start.seed)
        vars(settled)["start"] = start  # as `cached_property` would, but without the work
        return settled

    @property
    def base_codes(self) -> Codes | None:
        """The merges of the tokeniser that is extended."""
        return self.base.codes if self.base else None

    def _as_tokens(self, learned: Codes) -> Codes:
        """Spell learned merges as the vocabulary does, which only an extension's may not be."""
        if self.base is None or self.start is None:
            return learned
        token = self.start.token
        return with_merges(learned, tuple((token(a), token(b)) for a, b in learned.merges))

    @cached_property
    def _with_ids(self) -> Memo[Codes]:
        base = self.base_codes

        def table(learned: Codes, cursor: int) -> Codes:
            in_force = learned.cut(cursor)
            try:
                if self.start:
                    pipeline = self.start.pipeline(in_force.merges)
                    return whole_table(base, self._as_tokens(in_force), pipeline)
            except BpeError as error:
                return whole_table(base, in_force, None, error.reason)
            return whole_table(base, in_force, None, _NOT_BEGUN) if base is None else base

        return Memo(table)

    @cached_property
    def _without_ids(self) -> Memo[Codes]:
        base = self.base_codes

        def table(learned: Codes, cursor: int) -> Codes:
            return whole_table(base, self._as_tokens(learned.cut(cursor)), None, _STILL_LEARNING)

        return Memo(table)

    def table(self, learned: Codes, cursor: int, is_learning: bool = False) -> Codes:
        """Return the base's merges and the first `cursor` learned ones, with their ids.

        The ids take a while to work out, and so are left out while `is_learning`.
        """
        return (self._without_ids if is_learning else self._with_ids)(learned, cursor)


@dataclass(frozen=True)
class OpenTokenizer:
    """A tokeniser that is open, of whose merges the first `cursor` are in force.

    With a `training`, its `codes` are only the merges that were learned here.
    """

    codes: Codes = field(default_factory=Codes)
    cursor: int = 0
    chosen: frozenset[int] = frozenset()  # the ranks of the merges that were made out of turn
    name: str = ""  # empty if it was learned or changed here
    path: str | None = None  # the file that it was read from
    read_as: str | None = None  # that file's format, if the user named it
    learned_on: tuple[int, ...] = ()  # the languages that it was learned on from the first merge
    exported: Exported | None = None
    pins: tuple[Pin, ...] = ()
    pattern: str | None = None  # the pre-tokenizer's pattern for that file, if the user named it
    stamps: Stamps = field(default=(), compare=False)  # of that file, if it was read in this run
    training: Training | None = None  # if it has ids, and is learned or extended here
    pruning: Pruning = field(default_factory=Pruning)
    kept_tokens: tuple[str, ...] = ()  # the spellings of those that the user won't have pruned
    turns: tuple[int, ...] = ()  # under parity, which of the trained languages chose each merge
    learned_from: str = (
        ""  # the `conditions_digest` under which all its merges were learned, if any
    )

    @classmethod
    def to_train(cls, training: Training) -> "OpenTokenizer":
        """A tokeniser with ids that has learned no merge yet."""
        return cls(empty_table(training.trainer, training.base_codes), training=training)

    @property
    def base(self) -> "OpenTokenizer | None":
        """The tokeniser that this one extends, as it was opened."""
        return self.training.base if self.training else None

    @property
    def is_extendable(self) -> bool:
        """Whether it was opened with ids, and learning on it can only mean extending it."""
        if self.training:
            return False
        tokenizer = Tokenizer.of(self.codes)
        return tokenizer.pipeline is not None and not tokenizer.can(Task.LEARN)

    @property
    def has_trainer(self) -> bool:
        """Whether learning on it gives ids, and reads the texts in a way of its own."""
        return self.training is not None or self.is_extendable

    @property
    def is_sized(self) -> bool:
        """Whether it is learned up to a vocabulary size, and not up to a number of merges."""
        return self.training is not None and self.base is None

    @property
    def learned_cursor(self) -> int:
        """The cursor as learning has it, which passes over no merge of a tokeniser to extend."""
        return 0 if self.is_extendable else self.cursor

    @property
    def size_in_force(self) -> int:
        """The number of tokens: those that its `training` starts with, and the merges' in force."""
        start = self.training.start if self.training else None
        given = start.tokens if start else ()
        return len({*given, *map("".join, self.codes.merges[: self.cursor])})

    def extended(self) -> "OpenTokenizer":
        """A tokeniser that extends this one, and has learned nothing yet."""
        return OpenTokenizer.to_train(Training.extending(self))

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been opened or learned."""
        return not (self.codes or self.name or self.base)

    @property
    def label(self) -> str:
        """The name of its file, or of the file that it extends. It is empty if there is none."""
        return f"{self.base.name} extended" if self.base else self.name

    def tokenizer(self, separator: str = SEPARATOR, is_learning: bool = False) -> Tokenizer:
        """The tokeniser as analyses take it.

        One with a `training` has the merges in force, and their ids unless it `is_learning`. Any
        other has all its merges. The codes are the same object for as long as nothing changes.
        """
        if self.training is None:
            return Tokenizer.of(self.codes, separator)
        return Tokenizer.of(self.training.table(self.codes, self.cursor, is_learning), separator)

    def with_cursor(self, cursor: int) -> "OpenTokenizer":
        """Put the first `cursor` merges in force, or as many as there are."""
        return replace(self, cursor=max(0, min(cursor, len(self.codes))))

    def shared_merges(self, codes: Codes) -> int:
        """How many merges, from the first on, `codes` has in common with this tokeniser."""
        if codes.convention is not self.codes.convention:
            return 0
        ours, theirs = self.codes.merges, codes.merges
        most = min(len(ours), len(theirs))
        if ours[:most] == theirs[:most]:
            return most
        return next(rank for rank in range(most) if ours[rank] != theirs[rank])

    def pins_valid_for(self, codes: Codes) -> tuple[Pin, ...]:
        """The pins that would give the same figures under `codes`."""
        if not self.pins or codes.convention is not self.codes.convention:
            return ()
        shared = self.shared_merges(codes)
        return tuple(pin for pin in self.pins if pin.merges <= shared)

    def with_codes(
        self, codes: Codes, cursor: int, chosen: frozenset[int], languages: tuple[int, ...]
    ) -> "OpenTokenizer":
        """Take other merges, whose new ones were learned on `languages`.

        The result is no longer the file that was opened, so it loses that name.
        """
        if codes is self.codes:
            return self.with_cursor(cursor)
        return replace(
            self,
            codes=codes,
            cursor=cursor,
            chosen=chosen,
            name="",
            path=None,
            read_as=None,
            pattern=None,
            turns=self.turns[: len(codes)],
            learned_on=self.learned_on if self.shared_merges(codes) else languages,
            pins=self.pins_valid_for(codes),
        )
