"""Words of a corpus that show a unit or a merge at work."""

from collections.abc import Callable
from itertools import islice

from bpelab.codes import END, Codes, Convention, bare
from bpelab.encoding.trace import Filter, Trace, trace
from bpelab.encoding.vocabulary_filter import Unit
from bpelab.words import WordCounts, containing, ranked

_TRIES, _WANTED, _LONGEST_WORD = 300, 5, 120


def _examples(words: WordCounts, unit: Unit, test: Callable[[str], Trace | None]) -> list[Trace]:
    text, final = unit
    candidates = islice(containing(ranked(words), text + "\n" * final), _TRIES)
    traces = (test(word) for _, word in candidates if len(word) <= _LONGEST_WORD)
    return list(islice(filter(None, traces), _WANTED))


def using_merge(words: WordCounts, codes: Codes, rank: int) -> list[Trace]:
    """The commonest words in which the merge fires."""

    def test(word: str) -> Trace | None:
        found = trace(word, codes)
        return found if any(step.rank == rank for step in found.steps) else None

    result = "".join(codes.merges[rank])
    final = codes.convention is not Convention.TEXTBOOK and result.endswith(END)
    return _examples(words, (bare(result, codes), final), test)


def holding_unit(
    words: WordCounts, codes: Codes, merges: int, by: Filter | None, unit: Unit
) -> list[Trace]:
    """The commonest words that have the unit, before the filter or after it."""

    def test(word: str) -> Trace | None:
        found = trace(word, codes, merges, by)
        last = len(found.units) - 1
        units = [(text, place == last) for place, text in enumerate(found.units)]
        return found if unit in units or any(unit == split for split, _ in found.splits) else None

    return _examples(words, unit, test)
