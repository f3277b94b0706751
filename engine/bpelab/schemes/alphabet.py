"""How a word is spelled as symbols, and what text a symbol stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar

from bpelab.codes import END, Convention, Pair
from bpelab.schemes.notation import Unit
from bpelab.support.display import visible_symbol, visible_token

Halves = tuple[Unit, Unit]

SHOWN_SPACE = "␣"
_WORD_ENDS = {
    Convention.ATTACHED: "</w> on the last letter",
    Convention.SEPARATE: "</w> as a symbol of its own",
    Convention.TEXTBOOK: "no word-end marker",
}


@dataclass(frozen=True)
class Alphabet:
    """The alphabet of characters: `low` starts as `l o w</w>`, `l o w </w>` or `l o w`.

    Other families' alphabets are subclasses. Any of them may mark the ends of words, so all that
    depends on the convention is here.
    """

    convention: Convention

    letter_noun: ClassVar[str] = "character"  # what a symbol is before any merge
    is_text: ClassVar[bool] = True  # every symbol is whole characters

    # ---- What the kernels are told ----

    @property
    def end(self) -> str:
        """The word-end marker; empty if there is none."""
        return "" if self.convention is Convention.TEXTBOOK else END

    @property
    def has_separate_end(self) -> bool:
        """Whether the word-end marker starts as a symbol of its own."""
        return self.convention is Convention.SEPARATE

    @property
    def kernels_can_spell(self) -> bool:
        """Whether `end` and `has_separate_end` tell the kernels all there is to `spell`."""
        return True

    @property
    def has_marker_symbols(self) -> bool:
        """Whether a word starts with a symbol that stands for no text."""
        return self.has_separate_end

    # ---- From text to symbols ----

    def spell(self, word: str) -> list[str]:
        """The symbols that a word starts as."""
        return self._with_end(list(word))

    def spell_unit(self, unit: Unit) -> list[str]:
        """The symbols that a unit is merged from."""
        text, is_final = unit
        return self.spell(text) if is_final else list(text)

    def _with_end(self, letters: list[str]) -> list[str]:
        if self.convention is Convention.TEXTBOOK:
            return letters
        if self.convention is Convention.ATTACHED and letters:
            return [*letters[:-1], letters[-1] + END]
        return [*letters, END]

    def fold(self, char: str) -> str:
        """The character as the merges know it."""
        return char

    # ---- From symbols to text ----

    def ends_word(self, symbol: str) -> bool:
        """Whether the symbol carries the word-end marker."""
        return self.convention is not Convention.TEXTBOOK and symbol.endswith(END)

    def is_bare_end(self, symbol: str) -> bool:
        """Whether the symbol is the word-end marker alone."""
        return self.has_separate_end and symbol == END

    def bare(self, symbol: str) -> str:
        """The symbol without its markers."""
        return symbol.removesuffix(self.end)

    def text(self, symbol: str) -> str:
        """The text that the symbol stands for."""
        return self.bare(symbol)

    def unit(self, symbol: str) -> Unit:
        """The unit that the symbol comes out as."""
        return self.bare(symbol), self.ends_word(symbol)

    def unit_texts(self, word: str, symbols: Sequence[str]) -> list[str]:
        """The parts of `word` that its symbols stand for. A marker alone stands for none."""
        sizes = self._sizes(symbols)
        sizes[-1] -= len(self.end)
        return [word[start:end] for start, end in pairwise([0, *accumulate(sizes)]) if start < end]

    def _sizes(self, symbols: Sequence[str]) -> list[int]:
        return list(map(len, symbols))

    def atoms(self, symbol: str) -> list[str]:
        """The symbols that this one is merged from, before any merge."""
        letters = list(self.bare(symbol))
        return self._with_end(letters) if self.ends_word(symbol) else letters

    def is_atom(self, symbol: str) -> bool:
        """Whether a word can start out with this symbol."""
        if self.convention is Convention.ATTACHED:
            return len(symbol.removesuffix(END)) == 1
        return len(symbol) == 1 or self.is_bare_end(symbol)

    # ---- For people ----

    def readable(self, symbols: Sequence[str]) -> Sequence[str]:
        """The symbols as people would type them to search."""
        return symbols

    def sought(self, text: str) -> str:
        """Spell a search as a learner's symbols are."""
        return text

    def show(self, *symbols: str) -> str:
        """The symbols for people to read, with spaces between. It is safe on a terminal."""
        shown = (symbol.replace(" ", SHOWN_SPACE) for symbol in self.readable(symbols))
        return " ".join(map(visible_symbol, shown))

    @property
    def description(self) -> str:
        """How words are spelled, in a few words."""
        return _WORD_ENDS[self.convention]

    # ---- For the vocabulary filter ----

    def spellings(self, unit: Unit) -> tuple[str, ...]:
        """The symbols that come out as this unit, in the order in which the filter tries them."""
        text, is_final = unit
        if not is_final or self.convention is Convention.TEXTBOOK:
            return (text,)
        return (text + END, text) if self.convention is Convention.SEPARATE else (text + END,)

    def halves(self, unit: Unit, maker: Pair) -> Halves | None:
        """The two units that undoing `maker` leaves, or None if one would have no text."""
        text, is_final = unit
        left, right = maker
        if len(left) + len(right) > len(text):  # it made the symbol with the word-end marker
            if right == END or not right.endswith(END):
                return None
            right = right.removesuffix(END)
        return (left, False), (right, is_final)

    def outcomes(self, merges: Sequence[Pair]) -> Iterator[tuple[str, Unit]]:
        """Each symbol that these merges make, with each unit that it can come out as."""
        end, is_attached = self.end, self.convention is Convention.ATTACHED
        # Only such a table can build a literal `</w>` in the middle of a word.
        spells_end = any(
            (left + right).endswith(end)
            for left, right in merges
            if len(right) < len(end) and right[-1] == ">"
        )
        for symbol in dict.fromkeys(map("".join, merges)):
            text = symbol.removesuffix(end)
            is_marked = len(text) < len(symbol)
            if is_marked or not is_attached:
                yield symbol, (text, True)
            if spells_end or not is_marked:
                yield symbol, (symbol, False)


class EncodedAlphabet(Alphabet):
    """An alphabet whose symbols don't read as their text, such as `Ġthe` for ` the`.

    A subclass says how text is spelled (`spell`) and read back (`text`).
    """

    @property
    def kernels_can_spell(self) -> bool:
        """No: the kernels know only characters."""
        return False

    def unit_texts(self, word: str, symbols: Sequence[str]) -> list[str]:
        """The text of each symbol, with any space that stands before the word."""
        return list(map(self.text, symbols))

    def show(self, *symbols: str) -> str:
        """The symbols' texts, written as tokens are, with spaces between."""
        texts = (self.text(symbol) + (END if self.ends_word(symbol) else "") for symbol in symbols)
        return " ".join(map(visible_token, texts))

    def readable(self, symbols: Sequence[str]) -> Sequence[str]:
        """The symbols' texts, with spaces and word ends marked."""
        return [
            self.text(symbol).replace(" ", SHOWN_SPACE) + (END if self.ends_word(symbol) else "")
            for symbol in symbols
        ]
