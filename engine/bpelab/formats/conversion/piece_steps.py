"""SentencePiece's normalizer and decoder, as steps of `tokenizer.json`."""

from msgspec.structs import replace

from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled
from bpelab.schemes.pipeline.definition import Decoder, Normalizer
from bpelab.schemes.pipeline.normalizers import Prepend, Replace
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.sentencepiece import PIECE_SPACE

CHARACTER_MAP_LOSS = (
    "text with combining marks (such as separate accents or vowel signs) or CRLF can get other "
    "ids than from SentencePiece, because the tokenizers library applies the normalizer's "
    "character map in another way. Where that matters, use a .model"
)


def maps_differently(normalizer: PieceNormalizer, text: str) -> bool:
    """Whether the two libraries make different things of this text with the character map."""
    if not normalizer.character_map:
        return False
    mapped = Precompiled(normalizer.character_map).apply(text)
    return replace(normalizer, character_map=b"").apply(mapped) != normalizer.apply(text)


def normalizer_steps(normalizer: PieceNormalizer) -> tuple[Normalizer, ...]:
    """The steps for a normalizer whose dummy space, if it has one, is a prefix."""
    space = PIECE_SPACE if normalizer.escape_whitespaces else " "
    steps: list[Normalizer] = []
    if normalizer.character_map:
        steps.append(Precompiled(normalizer.character_map))
    if normalizer.add_dummy_prefix:
        steps.append(Prepend(" " if normalizer.remove_extra_whitespaces else space))
    if normalizer.remove_extra_whitespaces:
        extra = "(?<= ) +" if normalizer.add_dummy_prefix else r"(?<![^ ]) +"
        steps.append(Replace(Sought(regex=extra), ""))
    if normalizer.escape_whitespaces:
        steps.append(Replace(Sought(" "), space))
    if normalizer.remove_extra_whitespaces:
        steps.append(Replace(Sought(regex=rf"(?<!{space}){space}+\z"), ""))
    return tuple(steps)


def decoder_steps(normalizer: PieceNormalizer, byte_fallback: bool) -> tuple[Decoder, ...]:
    """The steps that undo this normalizer's spaces, as Llama's file has them."""
    steps: list[Decoder] = [decoders.Replace(Sought(PIECE_SPACE), " ")]
    if byte_fallback:
        steps.append(decoders.ByteFallback())
    steps.append(decoders.Fuse())
    if normalizer.add_dummy_prefix or normalizer.remove_extra_whitespaces:
        steps.append(decoders.Strip(" ", start=1, stop=0))
    return tuple(steps)
