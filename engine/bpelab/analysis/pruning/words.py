"""Single words under a setting: a test text's tokens, and the words that hold a token."""

from functools import cached_property
from itertools import islice
from typing import NamedTuple

from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.pruning.tuner import Lost
from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.kernels.python.ids import Symbol
from bpelab.kernels.python.recount import StepMerger
from bpelab.kernels.schedule import Schedule
from bpelab.kernels.text_rules import escaped, unescaped
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.words import WordCounts, containing, ranked

_MOST_TRIES = 100
_MOST_EXAMPLES = 5
_LONGEST_WORD = 120


class CutWord(NamedTuple):
    """The rows of a word's tokens: in the whole tokeniser, and at a setting."""

    whole: list[int]
    now: list[int]
    merged: list[Symbol]  # at the setting, before any is split; none for an added token


class WordCutter:
    """Runs a table on a few words, on the Python kernels, with nothing to build for a setting."""

    def __init__(self, table: TokenTable) -> None:
        self._table = table
        self._divider = DocumentDivider(table.pipeline)
        self._merger = StepMerger(table.rules)

    @cached_property
    def _whole(self) -> StepMerger:
        table = self._table
        return self._merger.under(Lost(table.flags(), table.is_unused).schedule())

    def cut(self, document: str, schedule: Schedule) -> list[CutWord]:
        """Each word of a text, at a schedule's start. Raises BpeError if it can't be encoded."""
        table, merger = self._table, self._merger.under(schedule)
        words = []
        for part in self._divider.divide(document):
            if isinstance(part, AddedToken):
                words.append(CutWord([table.row(part.id)], [table.row(part.id)], []))
                continue
            for word, _ in pre_tokenize(part, table.pipeline.pre_tokenizers):
                whole, _ = self._whole.tokens(word)
                now, _ = merger.tokens(word)
                words.append(CutWord(whole, now, merger.merged(word)))
        return words

    def holding(self, words: WordCounts, row: int, schedule: Schedule) -> list[str]:
        """The commonest words that have a token, in the whole table or at a schedule's start."""
        rules = self._table.rules
        letters = self._table.token(row).removeprefix(rules.prefix).removesuffix(rules.suffix)
        mergers = self._whole, self._merger.under(schedule)
        candidates = islice(containing(ranked(words), escaped(letters)), _MOST_TRIES)
        short = (unescaped(word) for _, word in candidates if len(word) <= _LONGEST_WORD)
        found = (word for word in short if any(row in each.tokens(word)[0] for each in mergers))
        return list(islice(found, _MOST_EXAMPLES))
