"""What tiktoken's and Tekken's files share: ranked tokens in base64, which a pattern feeds."""

import codecs
from binascii import a2b_base64
from collections.abc import Iterable

from bpelab.formats.tokenizers.ranked_tokens import LONGEST_TOKEN
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split
from bpelab.schemes.pipeline.step import Sought

_SPELLINGS = from_bytes(bytes(range(256)))
_EMPTY_TOKEN = "="  # as Whisper's file writes it


def spelled_tokens(encoded: Iterable[str]) -> list[str]:
    """Spell tokens that are in base64 as `Ġthe` is. Raise ValueError if one is garbled."""
    tokens = [
        b"" if text == _EMPTY_TOKEN else a2b_base64(text, strict_mode=True) for text in encoded
    ]
    if max(map(len, tokens), default=0) > LONGEST_TOKEN:
        raise ValueError("a token is too long")
    return [codecs.charmap_decode(token, "strict", _SPELLINGS)[0] for token in tokens]


def ranked_pipeline(ids: dict[str, int], regex: str) -> Pipeline:
    """The steps that tiktoken runs. Text that the pattern doesn't match is dropped."""
    return Pipeline(
        RankModel(ids),
        pre_tokenizers=(
            Split(Sought(regex=regex, syntax="tiktoken"), "Removed", invert=True),
            ByteLevel(add_prefix_space=False, use_regex=False),
        ),
        decoders=(decoders.ByteLevel(),),
    )
