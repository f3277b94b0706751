"""The `WordReading`: how documents become the words that are counted."""

from typing import Literal

from msgspec import Struct

from bpelab.kernels.text_rules import KeptEnd
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Normalizer, PreTokenizer
from bpelab.schemes.sentencepiece import PIECE_SPACE


class SpaceCut(Struct, frozen=True):
    """Cuts on one side of each `▁`, except where one of some characters stands on that side.

    SpaceCut("before")       a ▁ ▁b          SpaceCut("after")       a▁ ▁ b
    SpaceCut("before", "▁")  a ▁▁b           SpaceCut("after", "▁")  a▁▁ b
    """

    side: Literal["before", "after"] = "before"
    unless_beside: str = ""
    space: str = PIECE_SPACE

    def cuts_between(self, left: str, right: str) -> bool:
        """Whether a word ends between these two characters."""
        space, neighbour = (right, left) if self.side == "before" else (left, right)
        return space == self.space and neighbour not in self.unless_beside


class WordReading(Struct, frozen=True):
    """The steps from documents to words. A corpus is counted once for each reading.

    Words come out as the model spells them, such as `Ġthe` or `▁the`. A byte-order mark belongs to
    the file and not to its first line, so no reading sees one.
    """

    normalizers: tuple[Normalizer, ...] = ()
    pre_tokenizers: tuple[PreTokenizer, ...] = ()
    added_tokens: tuple[AddedToken, ...] = ()  # these are cut out, and counted by id
    keeps_line_ends: bool = False  # a line is a document together with its LF or CRLF
    # SentencePiece's user-defined pieces: added tokens that are found as they stand, in normalised
    # text.
    user_pieces: tuple[AddedToken, ...] = ()
    space_cut: SpaceCut | None = None  # after the pre-tokenizers, which must not spell bytes

    # How SentencePiece's trainer takes its input. A document is skipped before any step has run.
    keeps_carriage_returns: bool = False  # a line loses its LF, but not a CR before that
    splits_records: bool = False  # each line of a record or of a whole file is a document
    longest_document: int | None = None  # one of more bytes is skipped
    skipped_if_holds: str = ""  # so is one that holds this

    @property
    def kept_end(self) -> KeptEnd:
        """What a line keeps of its end, if that is a CRLF."""
        if self.keeps_line_ends:
            return "\r\n"
        return "\r" if self.keeps_carriage_returns else ""

    @property
    def skips_documents(self) -> bool:
        """Whether any document may be skipped."""
        return self.longest_document is not None or bool(self.skipped_if_holds)
