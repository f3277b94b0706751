"""The `WordReading`: how documents become the words that are counted."""

from msgspec import Struct

from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Normalizer, PreTokenizer


class WordReading(Struct, frozen=True):
    """The steps from documents to words. A corpus is counted once for each reading.

    Words come out as the model spells them, such as `Ġthe` or `▁the`.
    """

    normalizers: tuple[Normalizer, ...] = ()
    pre_tokenizers: tuple[PreTokenizer, ...] = ()
    added_tokens: tuple[AddedToken, ...] = ()  # these are cut out, and counted by id
    keeps_line_ends: bool = False  # a line is a document together with its LF or CRLF
