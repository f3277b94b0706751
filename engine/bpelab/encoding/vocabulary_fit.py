"""Whether a vocabulary belongs with a merge table. One that doesn't splits words to letters."""

from collections.abc import Collection

from bpelab.codes import SEPARATOR, Convention
from bpelab.errors import warn
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.notation import Notation
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary

_OTHER_SUFFIXES = (SEPARATOR, "￭", "</w>")
_OTHER_PREFIXES = ("￭", "▁", "Ġ", "##")
_ENOUGH_UNITS = 20  # a shorter list may just happen to have no unit from inside a word
_MARKED_SHARE = 0.1  # of the units; fewer, such as a few hashtags with `##`, have a mark by chance
_FOREIGN_SHARE = 0.5  # of the units, that no merge makes; more is a list of whole words


def _respelled(vocabulary: Vocabulary, notation: Notation) -> Vocabulary:
    """Turn the symbols that GPT's id maps list (`th`, `the</w>`) into units (`th@@`, `the`)."""
    if vocabulary.has_counts:
        return vocabulary
    symbols = vocabulary.counts
    alphabet = Alphabet(Convention.ATTACHED)
    if sum(map(alphabet.ends_word, symbols)) / len(symbols) < _MARKED_SHARE:
        return vocabulary
    units = (notation.printed(alphabet.unit(symbol)) for symbol in symbols)
    return Vocabulary(dict.fromkeys(filter(None, units), 0), has_counts=False)


def _other_marker(units: Collection[str]) -> str | None:
    """Return the mark that many of the units have in place of our separator, if there is one."""
    uses = dict.fromkeys(_OTHER_SUFFIXES + _OTHER_PREFIXES, 0)
    for mark in _OTHER_SUFFIXES:
        uses[mark] += sum(unit.endswith(mark) and unit != mark for unit in units)
    for mark in _OTHER_PREFIXES:
        uses[mark] += sum(unit.startswith(mark) and unit != mark for unit in units)
    commonest = max(uses, key=uses.__getitem__)
    return commonest if uses[commonest] / len(units) >= _MARKED_SHARE else None


def _misfit(units: Collection[str], tokenizer: Tokenizer) -> str | None:
    """Say what shows that the vocabulary wasn't made with these codes and this separator."""
    codes = tokenizer.codes
    separator = tokenizer.notation.separator
    bare = tokenizer.alphabet.bare
    if not any(unit.endswith(separator) for unit in units):
        made = {bare(left + right) for left, right in codes.merges}
        foreign = [unit for unit in units if len(unit) > 1 and unit not in made]
        if foreign and (marker := _other_marker(units)):
            return (
                f"the vocabulary marks its units with '{marker}', and none ends in the separator "
                f"'{separator}', so words are split into characters unless it lists them whole"
            )
        if len(units) >= _ENOUGH_UNITS and len(foreign) / len(units) > _FOREIGN_SHARE:
            return (
                f"no unit of the vocabulary ends in the separator '{separator}', and the merges "
                "make few of them, so most words are split into characters"
            )
    results = (bare(left + right) for left, right in codes.merges)
    if any(result in units or result + separator in units for result in results):
        return None
    if all(len(unit.removesuffix(separator)) <= 1 for unit in units):
        return None  # a list of characters asks for just that
    return "the merges make no unit of the vocabulary, so every word is split into characters"


def fitted(vocabulary: Vocabulary | None, tokenizer: Tokenizer) -> Vocabulary | None:
    """Return the vocabulary as the filter takes it, with a warning if it doesn't fit the codes."""
    if not vocabulary:
        return vocabulary
    vocabulary = _respelled(vocabulary, tokenizer.notation)
    if tokenizer.codes and (problem := _misfit(vocabulary.counts.keys(), tokenizer)):
        warn(problem)
    return vocabulary
