"""Where a document can be cut, so that its parts give the ids that the whole would.

A cut is made only between a letter and a *separator* that another letter follows, as in `a| b`.
It is safe if every step can be shown to treat the two sides apart. A step that can't, such as a
pattern that we don't know, allows no cut at all.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache

from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.schemes.patterns import category
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled, character_map
from bpelab.schemes.pipeline.definition import Normalizer, Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.normalizers import Replace, SpellBytes
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, FixedLength, Split
from bpelab.schemes.pipeline.step import Segment

SEPARATORS = (" ", "\n", "\r\n", "，", "。")

_NORMALIZED_SEPARATORS = " \n\r，。,▁"
_RUNS_OF_SPACES = (r"\s+", " +", " {2,}")
_JAMO = range(0x1100, 0x1200)  # letters that compose with the one before
_LONGEST_KEY = 256  # of a character map; real ones stay under ten characters


def _is_plain_letter(char: str) -> bool:
    return category(char) in ("Lu", "Ll", "Lo") and ord(char) not in _JAMO


def _rewrites_locally(step: Normalizer) -> bool:
    """Whether what the step does on one side of a cut can't depend on the other."""
    if isinstance(step, Replace):
        string = step.pattern.string
        return len(string) == 1 if string else step.pattern.regex in _RUNS_OF_SPACES
    return not isinstance(step, SpellBytes)


def _splits_locally(step: PreTokenizer) -> bool:
    """Whether the step's choice to split at a cut depends on the two characters there alone."""
    if not isinstance(step, Split):
        return not isinstance(step, FixedLength)
    if step.pattern.string:
        return len(step.pattern.string) == 1
    keeps_matches_apart = step.behavior == "Isolated" or (
        step.behavior == "Removed" and step.invert
    )
    return keeps_matches_apart and step.pattern.pattern.scanner is not None


class CutRules:
    """Says whether one pipeline allows a cut."""

    def __init__(
        self,
        pipeline: Pipeline,
        divider: DocumentDivider,
        stay_apart: Callable[[str, str], bool] | None = None,
    ) -> None:
        """`stay_apart` judges a letter and a separator in one word, in the place of the model."""
        self._stay_apart = stay_apart or self._no_token_holds
        self._pipeline = pipeline
        self._divider = divider
        self._maps = [
            step.precompiled_charsmap if isinstance(step, Precompiled) else step.character_map
            for step in pipeline.normalizers
            if isinstance(step, Precompiled | PieceNormalizer)
        ]
        self.allows_between = lru_cache(maxsize=4096)(self._allows_between)

    def allows(self, text: str, at: int, separator: str) -> bool:
        """Whether the text can be cut before the separator that stands at this position."""
        if not self.allows_between(text[at - 1], separator):
            return False
        return _is_plain_letter(text[at + len(separator)]) and not self._has_key_across(text, at)

    def _has_key_across(self, text: str, at: int) -> bool:
        """Whether a key of several characters covers the letter or the separator at the cut."""
        for data in filter(None, self._maps):
            for start in range(max(0, at - _LONGEST_KEY), at + 1):
                for end, _ in character_map(data).matches(text, start):
                    if end >= at and end - start > 1:
                        return True
        return False

    def _allows_between(self, letter: str, separator: str) -> bool:
        pipeline = self._pipeline
        if not (_is_plain_letter(letter) and all(map(_rewrites_locally, pipeline.normalizers))):
            return False
        left = pipeline.normalize(Segment(letter, 1)).text
        whole = pipeline.normalize(Segment(letter + separator + letter, 1)).text
        if not (left.endswith((letter, letter.lower())) and whole.startswith(left)):
            return False
        following = whole[len(left) :][:1]
        if not following or following not in _NORMALIZED_SEPARATORS:
            return False
        if self._divider.in_raw_text.could_touch(letter, separator[0]):
            return False
        if self._divider.in_normalized_text.could_touch(left[-1], following):
            return False
        return self._is_never_merged(left[-1], following)

    def _is_never_merged(self, letter: str, separator: str) -> bool:
        """Whether a pre-tokenizer splits between the two, or else no token holds both."""
        steps = self._pipeline.pre_tokenizers
        left = letter
        whole = letter + separator + letter
        for count, step in enumerate(steps, 1):
            if not _splits_locally(step):
                return False
            left_parts = pre_tokenize(Segment(letter), steps[:count])
            parts = pre_tokenize(Segment(letter + separator + letter), steps[:count])
            if len(left_parts) != 1 or not parts:
                return False
            left, whole = left_parts[0].text, parts[0].text
            if left == whole:
                return True
            if isinstance(step, ByteLevel):  # from here on, the letter is bytes
                return False
        return whole.startswith(left) and self._stay_apart(left[-1], whole[len(left)])

    def _no_token_holds(self, letter: str, separator: str) -> bool:
        model = self._pipeline.model
        ids = self._pipeline.ids
        if isinstance(model, MergeModel):
            if model.ignore_merges or model.end_of_word_suffix or separator not in model.vocab:
                return False
            if letter not in model.vocab:
                return False
        return letter in ids and letter + separator not in self._all_tokens

    @cached_property
    def _all_tokens(self) -> str:
        return "\0".join(self._pipeline.ids)
