"""The steps of a reading that run in Python before the count kernel, and which those are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from bpelab import kernels
from bpelab.encoding.ids.cuts import CutRules
from bpelab.encoding.ids.kernel_input import KernelInput
from bpelab.encoding.ids.parts import CutFinder
from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.kernels.protocols import DocumentCounter
from bpelab.kernels.text_rules import TextRules
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import PieceNormalizer, character_map
from bpelab.schemes.pipeline.definition import Normalizer, Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.normalizers import Prepend, Replace
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.pipeline.word_reading import SpaceCut, WordReading
from bpelab.words import MAX_COUNT, WordCounts

_SPELL_SPACES = Replace(Sought(" "), SpaceCut().space)
# The steps by which a `tokenizer.json` does what a SentencePiece model without a map does.
_AS_PIECE_NORMALIZER: dict[tuple[Normalizer, ...], PieceNormalizer] = {
    (_SPELL_SPACES,): PieceNormalizer(b"", (), False, False),
    (Prepend(SpaceCut().space), _SPELL_SPACES): PieceNormalizer(b"", (), True, False),
}


class Prepared(NamedTuple):
    """Documents as a kernel's `add_prepared` takes them, and the added tokens that they had."""

    texts: list[str]
    numbers: list[int]
    added: Counter[int]


def _piece_normalizer(steps: tuple[Normalizer, ...]) -> PieceNormalizer | None:
    """The kernel's normalizer that does all that these steps do, if there is one."""
    if len(steps) == 1 and isinstance(steps[0], PieceNormalizer):
        if steps[0].character_map:
            character_map(steps[0].character_map)  # refuses one that is cut off
        return steps[0]
    return _AS_PIECE_NORMALIZER.get(steps)


class CounterInput:
    """Takes documents as far as the count kernel needs. Threads can share one.

    The kernel takes most documents as they are. It leaves the few that hold an added token, or may
    have to be skipped; those are prepared here, as all are if a step has no kernel.
    """

    def __init__(self, reading: WordReading) -> None:
        self.reading = reading
        self._steps = Pipeline(
            MergeModel({}, ()), reading.added_tokens, reading.normalizers, reading.pre_tokenizers
        )
        divider = DocumentDivider(self._steps, reading.user_pieces)
        self._input = KernelInput(self._steps, divider)
        normalizer = _piece_normalizer(reading.normalizers)
        has_all_normalizers = normalizer is not None or not reading.normalizers
        self.kernel_has_all_steps = has_all_normalizers and self._input.kernel_has_pre_tokenizers
        raw_stops = (*divider.in_raw_text.tokens, *self._protected, reading.skipped_if_holds)
        longest = reading.longest_document
        self.rules = TextRules(
            self._input.rules.cuts,
            reading.space_cut,
            self._input.rules.spells_bytes,
            replace(normalizer, protected=()) if normalizer else None,
            reading.kept_end,
            None if longest is None else min(longest, MAX_COUNT),
            tuple(filter(None, raw_stops)),
            tuple(divider.in_normalized_text.tokens),
        )

    @property
    def _protected(self) -> list[str]:
        steps = [step for step in self.reading.normalizers if isinstance(step, PieceNormalizer)]
        return [piece for step in steps for piece in step.protected]

    def new_counter(self) -> DocumentCounter:
        """Make an empty counter, for one thread."""
        return kernels.active().DocumentCounter(self.rules)

    def normalized_lines(self, text: str) -> bytes | None:
        """Lines for the `add_lines` of a kernel that lacks a step; None if it can't take them."""
        if self.reading.skips_documents or not self._input.kernel_has_pre_tokenizers:
            return None
        normalized = self._input.normalized_lines(text)
        return None if normalized is None else normalized.encode()

    def prepare(self, documents: Iterable[tuple[int, str]]) -> Prepared:
        """Run the steps before the kernel's cuts on documents, each with its number."""
        prepared = Prepared([], [], Counter())
        for number, document in documents:
            parts = self._input.prepare(document, special=True)
            for part in [parts] if isinstance(parts, str) else parts:
                if isinstance(part, str):
                    prepared.texts.append(part)
                    prepared.numbers.append(number)
                else:
                    prepared.added[part] += 1
        return prepared

    def count_alone(self, document: str) -> tuple[WordCounts, Counter[int]]:
        """The words and the added tokens of one document. ValueError refuses an overlong word."""
        texts, numbers, added = self.prepare([(0, document)])
        counter = self.new_counter()
        counter.add_prepared(texts, numbers, 0)
        return WordCounts(*counter.result()), added

    @cached_property
    def cuts(self) -> CutFinder:
        """Finds where a long document can be cut between two words."""
        # The character map leaves these alone, so they must not be cut either.
        protected: Sequence[AddedToken] = [AddedToken(0, piece) for piece in self._protected]
        divider = DocumentDivider(self._steps, (*protected, *self.reading.user_pieces))
        return CutFinder(CutRules(self._steps, divider, self._ends_word))

    def _ends_word(self, letter: str, separator: str) -> bool:
        cut = self.reading.space_cut
        return cut is not None and cut.cuts_between(letter, separator)


@lru_cache(maxsize=16)
def counter_input(reading: WordReading) -> CounterInput:
    """Return the `CounterInput` of a reading, which is made once for many small counts."""
    return CounterInput(reading)
