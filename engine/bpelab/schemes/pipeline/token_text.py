"""What one token stands for by itself, for people to read and to search."""

from bpelab.schemes.pipeline.decoders import byte_of, spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.pre_tokenizers import Metaspace
from bpelab.schemes.sentencepiece import PIECE_SPACE


class TokenTexts:
    """Reads a pipeline's spellings as text: `Ġthe` and `▁the` are ` the`, and `<0x0A>` is LF.

    A byte that is only part of a character becomes a lone surrogate. A word-end marker stays.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._is_byte_level = pipeline.is_byte_level
        self._added = {token.content for token in pipeline.added_tokens}
        model = pipeline.model
        self._has_byte_tokens = not isinstance(model, RankModel) and model.byte_fallback
        marks = (s.replacement for s in pipeline.pre_tokenizers if isinstance(s, Metaspace))
        self._space = next(marks, PIECE_SPACE)

    def with_spaces(self, text: str) -> str:
        """A normalised text, with a space for each mark that stands for one."""
        return text if self._is_byte_level else text.replace(self._space, " ")

    def text(self, spelling: str) -> str:
        """The text of a token, or of a symbol on the way to one."""
        if self._has_byte_tokens and (byte := byte_of(spelling)) is not None:
            return bytes([byte]).decode(errors="surrogateescape")
        if not self._is_byte_level:
            return self.with_spaces(spelling)
        if spelling in self._added:
            return spelling
        return spelled_bytes(spelling).decode(errors="surrogateescape")
