"""The steps that run in Python before the kernel takes over, and which those are."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.kernels.id_rules import IdRules, WordCut
from bpelab.kernels.protocols import Document
from bpelab.kernels.text_rules import detector
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.character_sets import characters
from bpelab.schemes.pipeline.definition import Normalizer, Pipeline, PreTokenizer
from bpelab.schemes.pipeline.normalizers import NFC, NFD, NFKC, NFKD, Lowercase
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Digits, Metaspace, Split
from bpelab.schemes.pipeline.step import Segment

# On a block of lines, these do what they would on each line, and leave its line ends as they are.
_LINE_BY_LINE = (NFC, NFD, NFKC, NFKD, Lowercase)
_SCANNER_WITH_GAPS = "clip"  # the matches of the others cover the whole text
_LONGEST_REMEMBERED = 24  # characters
_MOST_REMEMBERED = 8192  # words, for each step

_Divide = Callable[[Segment], list[Segment]]


class _SharedSteps(NamedTuple):
    """The pre-tokenizers: first those that run in Python, then those that the kernel runs."""

    in_python: list[_Divide]
    cuts: list[WordCut]
    spells_bytes: bool


def as_cut(step: PreTokenizer) -> WordCut | None:
    """The kernel's cut that does all that this step does, if there is one."""
    if isinstance(step, Digits) and step.individual_digits:
        return WordCut("around", characters("numerals"))
    if isinstance(step, Split) and (scanner := step.pattern.pattern.scanner):
        drops_gaps = step.behavior == "Removed" and step.invert
        if drops_gaps or (step.behavior == "Isolated" and scanner != _SCANNER_WITH_GAPS):
            return WordCut("scan", scanner)
    return None


def _share_out(pre_tokenizers: Sequence[PreTokenizer]) -> _SharedSteps:
    """Give the kernel as many of the last steps as it can run."""
    steps = list(pre_tokenizers)
    cuts: list[WordCut] = []
    speller = None
    if steps and isinstance(last := steps[-1], ByteLevel):
        speller = last
        steps.pop()
        if speller.use_regex:
            cuts.append(WordCut("scan", "gpt2"))
        if speller.add_prefix_space:
            add_space = replace(speller, use_regex=False).unspelled
            return _SharedSteps([*(step.apply for step in steps), add_space], cuts, True)
    while steps and (cut := as_cut(steps[-1])):
        cuts.insert(0, cut)
        steps.pop()
    if steps and isinstance(last := steps[-1], Metaspace) and last.split:
        cuts.insert(0, WordCut("before", last.replacement))
        steps[-1] = replace(last, split=False)
    return _SharedSteps([step.apply for step in steps], cuts, speller is not None)


def _for_raw_text(
    rules: IdRules, normalizers: Sequence[Normalizer], divider: DocumentDivider
) -> IdRules | None:
    """The rules with which the kernel also normalises, and spots added tokens; None if it can't."""
    raw_stops = tuple(divider.in_raw_text.tokens)
    normalized_stops = tuple(divider.in_normalized_text.tokens)
    match normalizers:
        case []:
            return rules._replace(raw_stops=raw_stops + normalized_stops)
        case [PieceNormalizer() as step]:
            return rules._replace(
                normalizer=replace(step, protected=()),
                raw_stops=raw_stops + step.protected,
                normalized_stops=normalized_stops,
            )
    return None


def _remembering(step: _Divide) -> _Divide:
    """Return the step with a cache of short segments. The lists that it returns are shared."""
    cached = lru_cache(_MOST_REMEMBERED)(step)
    return lambda segment: (cached if len(segment.text) <= _LONGEST_REMEMBERED else step)(segment)


class KernelInput:
    """Takes a pipeline's documents as far as the kernel needs. Its `rules` do the rest."""

    def __init__(self, pipeline: Pipeline, divider: DocumentDivider) -> None:
        self._divider = divider
        self._normalizers = pipeline.normalizers
        steps, cuts, spells_bytes = _share_out(pipeline.pre_tokenizers)
        # A step that follows another often gets single words, and most words recur.
        self._steps = [*steps[:1], *map(_remembering, steps[1:])]
        rules = pipeline.model.rules()._replace(cuts=tuple(cuts), spells_bytes=spells_bytes)
        raw_rules = None if steps else _for_raw_text(rules, pipeline.normalizers, divider)
        self.rules: IdRules = raw_rules or rules
        self.kernel_takes_raw_text = raw_rules is not None  # unless it holds an added token
        self._has_raw_token = detector(divider.in_raw_text.tokens)
        self._has_normalized_token = detector(divider.in_normalized_text.tokens)

    @property
    def kernel_has_pre_tokenizers(self) -> bool:
        """Whether the kernel runs every pre-tokenizer."""
        return not self._steps

    def normalized_lines(self, block: str) -> str | None:
        """A block of lines after the normalizers; None if that mixes lines or hides a token."""
        if not all(isinstance(step, _LINE_BY_LINE) for step in self._normalizers):
            return None
        text = block
        for normalizer in self._normalizers:
            text = normalizer.apply(text)
        return None if text != block and self._has_raw_token(block) else text

    def ready_lines(self, block: str) -> str | None:
        """A block of lines, normalised; None if any line must be prepared by itself."""
        if all(isinstance(step, _LINE_BY_LINE) for step in self._normalizers):
            return self._ready_text(block)
        return None

    def _ready_text(self, text: str) -> str | None:
        """The text, normalised; None unless that is all that it needs."""
        if self._steps or self._has_raw_token(text):
            return None
        for normalizer in self._normalizers:
            text = normalizer.apply(text)
        return None if self._has_normalized_token(text) else text

    def prepare(self, document: str, special: bool) -> Document:
        """The ids of the document's added tokens, and the texts that the kernel is to cut."""
        if (text := self._ready_text(document)) is not None:
            return text
        parts: list[str | int] = []
        for part in self._divider.divide(document, special):
            if isinstance(part, AddedToken):
                parts.append(part.id)
                continue
            segments = [part]
            for step in self._steps:
                segments = [smaller for segment in segments for smaller in step(segment)]
            parts += [segment.text for segment in segments]
        return parts
