"""The `Pipeline`: all the steps of one tokeniser, as data."""

from functools import cached_property
from itertools import chain

from msgspec import Struct

from bpelab.schemes.pipeline import decoders, normalizers, pre_tokenizers
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled
from bpelab.schemes.pipeline.models import Model, PieceModel, TokenId
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder
from bpelab.schemes.pipeline.step import Segment

Normalizer = (
    normalizers.BertNormalizer
    | normalizers.Lowercase
    | normalizers.NFC
    | normalizers.NFD
    | normalizers.NFKC
    | normalizers.NFKD
    | normalizers.Nmt
    | normalizers.Prepend
    | normalizers.Replace
    | normalizers.SpellBytes
    | normalizers.Strip
    | normalizers.StripAccents
    | Precompiled
    | PieceNormalizer
)
PreTokenizer = (
    pre_tokenizers.BertPreTokenizer
    | pre_tokenizers.ByteLevel
    | pre_tokenizers.CharDelimiterSplit
    | pre_tokenizers.Digits
    | pre_tokenizers.FixedLength
    | pre_tokenizers.Metaspace
    | pre_tokenizers.Punctuation
    | pre_tokenizers.Split
    | pre_tokenizers.Whitespace
    | pre_tokenizers.WhitespaceSplit
)
Decoder = (
    decoders.BPEDecoder
    | decoders.ByteFallback
    | decoders.ByteLevel
    | decoders.Fuse
    | decoders.Metaspace
    | decoders.Replace
    | decoders.Strip
    | decoders.WordPiece
    | PieceDecoder
)


class Template(Struct, frozen=True):
    """The ids that the post-processor puts around a text."""

    before: tuple[TokenId, ...] = ()
    after: tuple[TokenId, ...] = ()


class Pipeline(Struct, frozen=True, dict=True):
    """The steps of a tokeniser that has ids. `encoding.ids.encoder.Encoder` runs them."""

    model: Model
    added_tokens: tuple[AddedToken, ...] = ()
    normalizers: tuple[Normalizer, ...] = ()
    pre_tokenizers: tuple[PreTokenizer, ...] = ()
    template: Template = Template()
    decoders: tuple[Decoder, ...] | None = None  # with None, tokens are joined by spaces
    # Sentences for the user: what the reader assumed, and settings of the file that aren't applied.
    notes: tuple[str, ...] = ()

    def normalize(self, segment: Segment) -> Segment:
        """Run the normalizers."""
        for normalizer in self.normalizers:
            needs_lead = segment.lead and self._needs_lead
            lead = normalizer.lead_after(segment) if needs_lead else 0
            segment = Segment(normalizer.apply(segment.text), lead)
        return segment

    @cached_property
    def _needs_lead(self) -> bool:
        return any(
            isinstance(step, pre_tokenizers.Metaspace) and step.prepend_scheme == "first"
            for step in self.pre_tokenizers
        )

    def spelling_of(self, token: AddedToken) -> str:
        """The text by which an added token is found, and as which it is decoded."""
        return self.normalize(Segment(token.content)).text if token.normalized else token.content

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each token's id, by its spelling in the file. Added tokens are among them."""
        return self.model.vocab | {token.content: token.id for token in self.added_tokens}

    @cached_property
    def spellings(self) -> dict[int, str]:
        """Each id's token, as the decoders get it."""
        spellings = {number: token for token, number in self.model.vocab.items()}
        return spellings | {token.id: self.spelling_of(token) for token in self.added_tokens}

    @cached_property
    def vocab_size(self) -> int:
        """The highest id plus one: the rows that a model's embedding needs."""
        added = (token.id for token in self.added_tokens)
        ids = chain(self.model.vocab.values(), added, self.template.before, self.template.after)
        return max(ids, default=-1) + 1

    @cached_property
    def special_ids(self) -> frozenset[int]:
        """The ids of the special tokens, and of SentencePiece's control and unknown pieces."""
        ids = {token.id for token in self.added_tokens if token.special}
        if isinstance(self.model, PieceModel):
            pieces = enumerate(self.model.pieces)
            ids.update(number for number, piece in pieces if piece.kind in ("control", "unknown"))
        return frozenset(ids)

    @cached_property
    def is_byte_level(self) -> bool:
        """Whether the model's tokens spell bytes."""
        spellers = normalizers.SpellBytes | pre_tokenizers.ByteLevel
        return any(isinstance(step, spellers) for step in self.normalizers + self.pre_tokenizers)
