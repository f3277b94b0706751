"""The `TokenTable`: a tokeniser's tokens, what each is built from, and which always stay."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bpelab import kernels
from bpelab.analysis.unit_graph import Ints, ints
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.kernels.id_rules import IdRules
from bpelab.kernels.schedule import NEVER, NO_ID, Schedule
from bpelab.schemes.pipeline.decoders import byte_of
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.schemes.pipeline.token_text import TokenTexts

Flags = NDArray[np.bool_]

_BYTE_LEVEL_LINE_FEED = "Ċ"


def schedule_of(removed_at: Ints, split_at: Ints) -> Schedule:
    """Pack the steps at which each row is removed and split, for the kernel."""
    return Schedule(removed_at.astype(np.int32).tobytes(), split_at.astype(np.int32).tobytes())


def from_start(flags: Flags) -> Ints:
    """The steps of a schedule in which these rows are lost from the start, and no others ever."""
    return np.where(flags, 0, NEVER)


class TokenTable:
    """A tokeniser's tokens in *rows*: its ids in order, without any gaps. Arrays here are by row.

    `keep` names tokens that must stay, as their file spells them or as the text that they stand
    for.
    """

    def __init__(self, pipeline: Pipeline, keep: Iterable[str] = ()) -> None:
        self.pipeline = pipeline
        self._in_template = (*pipeline.template.before, *pipeline.template.after)
        self.ids = sorted({*pipeline.spellings, *self._in_template})
        self.size = len(self.ids)
        self.gaps = pipeline.vocab_size - self.size  # the ids that no token has
        rules = pipeline.model.rules()
        if self.gaps:
            rules = rules._replace(ids={token: self.row(n) for token, n in rules.ids.items()})
        self._rules = rules
        self.kernel = kernels.active().Recounter(rules)
        self.is_unused = self.flags(rules.ids[token] for token in rules.unused)
        self.is_fallback = self.flags(self._fallback_rows())
        self.is_named = self.flags(map(self.row, self._named_ids(list(keep))))
        self.is_basic = self.is_fallback | self.flags(self._basic_rows())

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {number: row for row, number in enumerate(self.ids)}

    def row(self, number: int) -> int:
        """The row of an id."""
        return self._rows[number] if self.gaps else number

    def token(self, row: int) -> str:
        """A row's token, as the file spells it. For NO_ID it is the unknown token."""
        if row == NO_ID:
            return self._rules.unknown or ""
        return self.pipeline.spellings.get(self.ids[row], "")

    def flags(self, rows: Iterable[int] = ()) -> Flags:
        """An array that is true in these rows."""
        flags = np.zeros(self.size, np.bool_)
        flags[ints(rows)] = True
        return flags

    @property
    def rules(self) -> IdRules:
        """The model's rules, with rows for ids."""
        return self._rules

    @property
    def can_split(self) -> bool:
        """Whether its file can mark tokens as made but not used, as the split rule needs."""
        return isinstance(self.pipeline.model, PieceModel)

    def parameters_saved(self, vocab_size: int, width: int) -> int:
        """How many fewer parameters one embedding matrix of this width has at this size."""
        return (self.pipeline.vocab_size - vocab_size) * width

    @cached_property
    def holds_line_feed(self) -> Flags:
        """The tokens whose text has a line feed in it."""
        marks = ["\n"]
        if self.pipeline.is_byte_level:
            marks.append(_BYTE_LEVEL_LINE_FEED)
        if self._rules.byte_fallback:
            marks.append("<0x0A>")
        spellings = self.pipeline.spellings.items()
        return self.flags(self.row(n) for mark in marks for n, token in spellings if mark in token)

    # ---- What tokens are built from ----

    def parts_under(self, rows: Sequence[int], schedule: Schedule) -> list[list[int]]:
        """The rows that each of these tokens becomes when it is lost, at a schedule's start."""
        parts, ends = (memoryview(data).cast("q") for data in self.kernel.parts(rows, schedule))
        flat = parts.tolist()
        return [flat[start:end] for start, end in pairwise([0, *ends])]

    @cached_property
    def whole(self) -> Schedule:
        """The schedule in which nothing is lost, and not even an unused token is split."""
        never = from_start(self.flags())
        return schedule_of(never, never)

    @cached_property
    def parts(self) -> list[list[int]]:
        """What each token is built from: the two parts of its merge.

        Wherever a token is made, the same merge makes it. For a token that merging never makes,
        such as one that is only looked up, they are the tokens that its letters merge to.
        """
        parts = self.parts_under(range(self.size), self.whole)
        rules = self._rules
        if rules.merges and rules.byte_fallback:  # a token's letters don't show merged bytes
            for pair in rules.merges:
                if "<0x" in (token := self._result(pair)):
                    parts[rules.ids[token]] = [rules.ids[part] for part in pair]
        return parts

    def _result(self, pair: tuple[str, str]) -> str:
        return pair[0] + pair[1][len(self._rules.prefix) :]

    # ---- The tokens that stay ----

    def _fallback_rows(self) -> list[int]:
        """The unknown token, and those for the bytes of characters that have no token."""
        rules = self._rules
        tokens = [rules.unknown] if rules.unknown in rules.ids else []
        if rules.byte_fallback:
            tokens += [token for token in rules.ids if byte_of(token) is not None]
        return [rules.ids[token] for token in tokens if token is not None]

    def _basic_rows(self) -> list[int]:
        """Letters, tokens that merging has no part in, and tokens that share an id."""
        rules, pipeline = self._rules, self.pipeline
        prefix, suffix = rules.prefix, rules.suffix
        longest = len(prefix) + 1 + len(suffix)
        short = [token for token in rules.ids if len(token) <= longest]
        letters = [t for t in short if len(t.removeprefix(prefix).removesuffix(suffix)) <= 1]
        rows = [rules.ids[token] for token in letters]
        merging = self.flags(rules.ids.values())
        if rules.ranks is not None and len(rules.ranks) < len(rules.ids):
            merging = self.flags(rules.ids[token] for token in rules.ranks)
        rows += np.flatnonzero(~merging).tolist()
        if np.count_nonzero(merging) < len(rules.ids):
            rows += [row for row, uses in Counter(rules.ids.values()).items() if uses > 1]
        reserved = (*(token.id for token in pipeline.added_tokens), *self._in_template)
        return [*rows, *map(self.row, reserved)]

    def _named_ids(self, names: list[str]) -> list[int]:
        if not names:
            return []
        ids = self.pipeline.ids
        by_text: dict[str, list[int]] = {}
        if not all(name in ids for name in names):
            texts = TokenTexts(self.pipeline)
            for token, number in ids.items():
                by_text.setdefault(texts.text(token), []).append(number)
        if missing := [name for name in names if name not in ids and name not in by_text]:
            others = f", nor are {len(missing) - 1:,} more of those named" if missing[1:] else ""
            raise BpeError(f"{excerpt(missing[0])} can't be kept: it is not a token{others}")
        return [n for name in names for n in ([ids[name]] if name in ids else by_text[name])]

    def _sole_spellings(self) -> list[int]:
        """The tokens that hold a character which has no token. Without them it would be unknown."""
        rules = self._rules
        if (rules.ranks is None and not rules.whole_word_first) or rules.prefix or rules.suffix:
            return []
        lacking = {char for char in set("".join(rules.ids)) if char not in rules.ids}
        if not lacking:
            return []
        rows = (row for token, row in rules.ids.items() if not lacking.isdisjoint(token))
        return [row for row in rows if not self.is_basic[row]]

    @cached_property
    def stays(self) -> Flags:
        """The tokens that are never removed. Those that are named keep all they are built from."""
        waiting = [*np.flatnonzero(self.is_named).tolist(), *self._sole_spellings()]
        needed = set()
        while waiting:
            if (row := waiting.pop()) != NO_ID and row not in needed:
                needed.add(row)
                waiting += [] if self.is_basic[row] else self.parts[row]
        return self.is_basic | self.flags(needed)

    @property
    def smallest_size(self) -> int:
        """The number of tokens that are never removed."""
        return int(np.count_nonzero(self.stays))

    # ---- Cutting at a rank ----

    @cached_property
    def _by_rank(self) -> tuple[Ints, Flags]:
        """The rows from the best rank to the worst, and which rows a merge makes."""
        rules = self._rules
        if rules.ranks is not None:
            ranks = np.zeros(self.size, np.int64)
            ranks[ints(map(rules.ids.__getitem__, rules.ranks))] = ints(rules.ranks.values())
            is_made = (ints(map(len, self.parts)) == 2) & ~self.is_basic
        else:
            results = ints(rules.ids[self._result(pair)] for pair in rules.merges or ())
            rows, first_merges = np.unique(results, return_index=True)
            is_made = self.flags(rows)
            ranks = np.full(self.size, len(results))
            ranks[rows] = first_merges
            # A token that no merge makes has the rank of the nearest lower id that one does.
            ranks = ranks[np.maximum.accumulate(np.where(is_made, np.arange(self.size), 0))]
        return np.argsort(ranks, kind="stable"), is_made

    @property
    def is_made(self) -> Flags:
        """The tokens that a merge makes."""
        return self._by_rank[1]

    @cached_property
    def _merge_numbers(self) -> Ints:
        """The number, from 1, of each token's merge, or else of the last merge before its rank."""
        order, is_made = self._by_rank
        numbers = np.zeros(self.size, np.int64)
        numbers[order] = is_made[order].cumsum()
        return numbers

    @cached_property
    def merges(self) -> int:
        """The number of tokens that merges make. Several merges for one token count as one."""
        return int(self._merge_numbers.max(initial=0))

    @cached_property
    def merges_needed(self) -> Ints:
        """The least number of merges at which each token is in the table."""
        return np.where(self.stays, 0, np.maximum(self._merge_numbers, min(self.merges, 1)))

    def cut_off(self, merges: int) -> Flags:
        """The tokens that the table lacks when it is cut after this many merges."""
        return self.merges_needed > merges
