"""OpenNMT's Lua family: subword-nmt's, with a word-start marker or case folding."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpelab.codes import START, Codes, dialect_of
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.base import Scheme, Task
from bpelab.schemes.notation import Notation
from bpelab.schemes.pre_tokenizers import Spaces


@dataclass(frozen=True)
class LuaAlphabet(Alphabet):
    """Characters, perhaps after `<w>` and in lower case: `Low` can start as `<w> l o w </w>`."""

    start: str  # the word-start marker; empty if there is none
    folds_case: bool

    @property
    def kernels_can_spell(self) -> bool:
        """No: the kernels know neither a word-start marker nor case folding."""
        return False

    @property
    def has_marker_symbols(self) -> bool:
        """Whether either marker starts as a symbol of its own."""
        return bool(self.start) or self.has_separate_end

    def fold(self, char: str) -> str:
        """The character in lower case, if case is folded. It stays one character."""
        return char.lower()[0] if self.folds_case else char

    def spell(self, word: str) -> list[str]:
        """The symbols that a word starts as."""
        symbols = super().spell("".join(map(self.fold, word)))
        return [self.start, *symbols] if self.start else symbols

    def bare(self, symbol: str) -> str:
        """The symbol without either marker."""
        return super().bare(symbol).removeprefix(self.start)

    def _sizes(self, symbols: Sequence[str]) -> list[int]:
        first, *others = super()._sizes(symbols)
        return [first - len(self.start), *others]

    def atoms(self, symbol: str) -> list[str]:
        """The symbols that this one is merged from, the word-start marker included."""
        starts_word = bool(self.start) and symbol.startswith(self.start)
        return [self.start, *super().atoms(symbol)] if starts_word else super().atoms(symbol)

    def is_atom(self, symbol: str) -> bool:
        """Whether a word can start out with this symbol."""
        return symbol == self.start or super().is_atom(symbol)

    @property
    def description(self) -> str:
        """How words are spelled, in a few words."""
        notes = [super().description]
        if self.start:
            notes.insert(0, f"{self.start} starts a word")
        if self.folds_case:
            notes.append("ignores case")
        return ", ".join(notes)


def scheme(codes: Codes, separator: str) -> Scheme:
    """The scheme of these codes. They can be applied, and no more."""
    dialect = dialect_of(codes)
    start = START if dialect.start_marker else ""
    obstacles: dict[Task, str] = {
        task: f"{task.value} needs codes with no word-start marker or case folding"
        for task in Task
        if task is not Task.APPLY
    }
    alphabet = LuaAlphabet(codes.convention, start, dialect.lowercase)
    return Scheme(Spaces(), alphabet, Notation(separator), obstacles)
