"""Words of a corpus that show a unit or a merge at work."""

from collections.abc import Callable
from itertools import islice

from bpelab.encoding.trace import Trace, trace
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.schemes.notation import Unit
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts, containing, ranked

_MOST_TRIES = 300
_MOST_EXAMPLES = 5
_LONGEST_WORD = 120


def _examples(words: WordCounts, unit: Unit, test: Callable[[str], Trace | None]) -> list[Trace]:
    """The commonest words that hold the unit's text and pass the test."""
    text, is_final = unit
    candidates = islice(containing(ranked(words), f"{text}\n" if is_final else text), _MOST_TRIES)
    traces = (test(word) for _, word in candidates if len(word) <= _LONGEST_WORD)
    return list(islice(filter(None, traces), _MOST_EXAMPLES))


def using_merge(words: WordCounts, tokenizer: Tokenizer, rank: int) -> list[Trace]:
    """The commonest words in which the merge fires."""

    def test(word: str) -> Trace | None:
        found = trace(word, tokenizer)
        return found if any(step.rank == rank for step in found.steps) else None

    return _examples(words, tokenizer.alphabet.unit("".join(tokenizer.codes.merges[rank])), test)


def holding_unit(
    words: WordCounts,
    tokenizer: Tokenizer,
    merges: int,
    filter: VocabularyFilter | None,
    unit: Unit,
) -> list[Trace]:
    """The commonest words that have the unit, before the filter or after it."""

    def test(word: str) -> Trace | None:
        found = trace(word, tokenizer, merges, filter)
        last = len(found.units) - 1
        units = [(text, place == last) for place, text in enumerate(found.units)]
        return found if unit in units or any(unit == split for split, _ in found.splits) else None

    return _examples(words, unit, test)
