"""CLIP's tokeniser, as its `tokenizer.json` form runs."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from bpelab.codes import END, Pair
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline import decoders, normalizers
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split
from bpelab.schemes.pipeline.step import Sought

START_TOKEN = "<|startoftext|>"
END_TOKEN = "<|endoftext|>"

_WORDS = r"<\|startoftext\|>|<\|endoftext\|>|" + NAMED_PATTERNS["clip"]
_USED_MERGES = 48_894  # of the 262,144 in bpe_simple_vocab_16e6.txt
_DIGEST = "f61f2adf497e6f5357c347ae"  # of those merges


def clip_steps(vocab: dict[str, int], merges: tuple[Pair, ...], unknown: str | None) -> Pipeline:
    """CLIP's steps around these merges, without its special tokens."""
    return Pipeline(
        MergeModel(vocab, merges, unk_token=unknown, end_of_word_suffix=END),
        normalizers=(
            normalizers.NFC(),
            normalizers.Replace(Sought(regex=r"\s+"), " "),
            normalizers.Lowercase(),
        ),
        pre_tokenizers=(
            Split(Sought(regex=_WORDS), "Removed", invert=True),
            ByteLevel(add_prefix_space=False),
        ),
        decoders=(decoders.ByteLevel(),),
    )


def _digest(merges: Sequence[Pair]) -> str:
    return hashlib.sha256("\n".join(map(" ".join, merges)).encode()).hexdigest()


def published_clip(merges: tuple[Pair, ...]) -> Pipeline | None:
    """Return OpenAI's CLIP tokeniser if these are its merges, from which its ids follow."""
    used = merges[:_USED_MERGES]
    if len(used) < _USED_MERGES or not _digest(used).startswith(_DIGEST):
        return None
    letters = sorted(from_bytes(bytes(range(256))))
    tokens = [*letters, *(letter + END for letter in letters), *map("".join, used)]
    vocab = {token: number for number, token in enumerate([*tokens, START_TOKEN, END_TOKEN])}
    start, end = vocab[START_TOKEN], vocab[END_TOKEN]
    return replace(
        clip_steps(vocab, used, END_TOKEN),
        added_tokens=(AddedToken(start, START_TOKEN), AddedToken(end, END_TOKEN)),
        template=Template((start,), (end,)),
        notes=(
            f"recognised as CLIP: the first {_USED_MERGES:,} merges, run as in its tokenizer.json, "
            "without the clean-up by ftfy that OpenAI's code does",
        ),
    )
