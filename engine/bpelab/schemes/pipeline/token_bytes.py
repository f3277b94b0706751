"""The bytes of text that each token stands for, by which tokenisers of any family compare."""

from functools import cached_property

from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.decoders import spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, PieceModel, RankModel
from bpelab.schemes.pipeline.normalizers import SpellBytes
from bpelab.schemes.pipeline.step import Segment
from bpelab.schemes.pipeline.token_text import TokenTexts

WORD_END = b" "  # what a word-end marker stands for
_BLANKS = b" \t\n\r"


def without_blanks(data: bytes) -> bytes:
    """Remove spaces, tabs and line ends, which many tokenisers add or drop by design."""
    return data.translate(None, _BLANKS)


class TokenBytes:
    """Reads a pipeline's tokens as bytes.

    `Ġthe` and `▁the` are ` the`, `the</w>` is `the `, `##ing` is `ing` and `<0xE4>` is that byte.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._texts = TokenTexts(pipeline)
        self._added = {token.id for token in pipeline.added_tokens}
        self._is_spelled = any(isinstance(step, SpellBytes) for step in pipeline.normalizers)
        self._prefix = self._suffix = ""
        if isinstance(model := pipeline.model, MergeModel):
            self._prefix = model.continuing_subword_prefix or ""
            self._suffix = model.end_of_word_suffix or ""
        has_byte_tokens = not isinstance(model, RankModel) and model.byte_fallback
        has_marks = self._prefix or self._suffix or has_byte_tokens
        self._spells_only_bytes = pipeline.is_byte_level and not has_marks
        self._unweighed = _BLANKS + self._prefix.encode()

    @cached_property
    def unknown_id(self) -> int | None:
        """The id of the unknown token, if there is one."""
        model = self._pipeline.model
        if isinstance(model, PieceModel):
            kinds = (piece.kind for piece in model.pieces)
            return next((number for number, kind in enumerate(kinds) if kind == "unknown"), None)
        if isinstance(model, MergeModel) and model.unk_token is not None:
            return model.vocab.get(model.unk_token)
        return None

    def ends_word(self, number: int) -> bool:
        """Whether a token has the word-end marker."""
        is_marked = self._pipeline.spellings[number].endswith(self._suffix)
        return bool(self._suffix) and is_marked and number not in self._added

    def of_id(self, number: int) -> bytes:
        """The bytes of a token. The unknown token has none."""
        if number == self.unknown_id:
            return b""
        spelling = self._pipeline.spellings[number]
        if number not in self._added:
            if self._spells_only_bytes:  # the common case, and much the quickest
                return spelled_bytes(spelling)
            spelling = spelling.removeprefix(self._prefix).removesuffix(self._suffix)
        data = self._texts.text(spelling).encode(errors="surrogateescape")
        return data + WORD_END if self.ends_word(number) else data

    def of_normalized(self, text: str) -> bytes:
        """The bytes of a text that has been through the normalizers."""
        if self._is_spelled:
            return spelled_bytes(text)
        return self._texts.with_spaces(text).encode()

    def of_part(self, part: Segment | AddedToken) -> bytes:
        """The bytes of a part of a normalised document."""
        if isinstance(part, Segment):
            return self.of_normalized(part.text)
        return self.of_normalized(self._pipeline.spellings[part.id])

    def weight(self, data: bytes) -> int:
        """Count the bytes that tokens must spell. Blanks needn't be, and `##` may be a prefix."""
        return len(data.translate(None, self._unweighed))
