"""The well-known files of tiktoken ranks, and what their makers' code adds to each."""

import hashlib
from collections.abc import Callable, Iterable
from itertools import islice, pairwise
from typing import NamedTuple

_END_OF_TEXT = "<|endoftext|>"
_WHISPER_LANGUAGES = (
    "en zh de es ru ko fr ja pt tr pl ca nl ar sv it id hi fi vi he uk el ms cs ro da hu ta no th "
    "ur hr bg lt la mi ml cy sk te fa lv bn sr az sl kn et mk br eu is hy ne mn bs kk sq sw gl mr "
    "pa si km sn yo so af oc ka be tg sd gu am yi lo uz fo ht ps tk nn mt sa lb my bo tl mg as tt "
    "haw ln ha ba jw su"
)
_WHISPER_TIMES = 1501  # every 0.02 seconds, from 0 to 30


class KnownRanks(NamedTuple):
    """What a tokeniser has besides the ranks in its file."""

    name: str
    pattern: str  # a key of NAMED_PATTERNS
    special_tokens: Callable[[], dict[str, int]]
    composes: bool = False  # whether text is normalised to NFC, before special tokens are found
    caveat: str = ""  # about other tokenisers that have the same ranks


def _numbered(first_id: int, names: Iterable[str]) -> dict[str, int]:
    """Give consecutive ids to the tokens `<|name|>`."""
    return {f"<|{name}|>": number for number, name in enumerate(names, first_id)}


def _reserved(purpose: str, start: int, stop: int) -> list[str]:
    return [f"{purpose}reserved_special_token_{number}" for number in range(start, stop)]


def _gpt2_tokens() -> dict[str, int]:
    return {_END_OF_TEXT: 50256}


def _cl100k_tokens() -> dict[str, int]:
    names = ["endoftext", "fim_prefix", "fim_middle", "fim_suffix"]
    return _numbered(100257, names) | {"<|endofprompt|>": 100276}


def _o200k_tokens() -> dict[str, int]:
    return {_END_OF_TEXT: 199999, "<|endofprompt|>": 200018}


def _llama3_tokens() -> dict[str, int]:
    names = ["begin_of_text", "end_of_text", *_reserved("", 0, 2), "finetune_right_pad_id"]
    names += ["step_id", "start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag"]
    names += ["image", *_reserved("", 2, 246)]
    return _numbered(128000, names)


def _llama4_tokens() -> dict[str, int]:
    names = ["begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix"]
    names += ["header_start", "header_end", "eom", "eot", "step"]
    names += [*_reserved("text_post_train_", 0, 6), "python_start", "python_end"]
    names += ["finetune_right_pad", *_reserved("text_post_train_", 8, 69)]
    names += ["image_start", "image_end", *_reserved("vision_", 0, 2)]
    names += ["tile_x_separator", "tile_y_separator", *_reserved("vision_", 2, 6)]
    names += ["image", *_reserved("vision_", 6, 7), "patch", *_reserved("vision_", 7, 1048)]
    names += [*_reserved("reasoning_", 0, 8), "reasoning_thinking_start", "reasoning_thinking_end"]
    names += _reserved("", 0, 904)
    return _numbered(200000, names)


def _qwen_tokens() -> dict[str, int]:
    extras = [f"extra_{number}" for number in range(205)]
    return _numbered(151643, ["endoftext", "im_start", "im_end", *extras])


def _whisper_tokens() -> dict[str, int]:
    names = ["endoftext", "startoftranscript", *_WHISPER_LANGUAGES.split()]
    names += ["translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"]
    names += [f"{step * 0.02:.2f}" for step in range(_WHISPER_TIMES)]
    return _numbered(50257, names)


# By the digest of the ranks.
_KNOWN = {
    "266b95f0d52a7cbd468fafea": KnownRanks("r50k_base (GPT-2)", "gpt2", _gpt2_tokens),
    "829e165da2459075217c1473": KnownRanks("p50k_base", "gpt2", _gpt2_tokens),
    "5abe62ab7d227a5d71f78688": KnownRanks("cl100k_base", "cl100k", _cl100k_tokens),
    "2fb08f262248bc1e78a9401e": KnownRanks("o200k_base", "o200k", _o200k_tokens),
    "933033ce436fbc9d92ee12f3": KnownRanks("Llama 3", "llama3", _llama3_tokens),
    "bc98582366c44335001bea3b": KnownRanks("Llama 4", "o200k", _llama4_tokens),
    "76403dfafacbbaa943cdf8e2": KnownRanks("Qwen", "qwen2", _qwen_tokens, composes=True),
    "46f1b958ba95305fc7e25b3f": KnownRanks(
        "multilingual Whisper",
        "gpt2",
        _whisper_tokens,
        caveat="its special tokens are those for 99 languages; large-v3 and turbo have 100, "
        "which moves the ids from <|translate|> on up by one",
    ),
}
_DIGEST_DIGITS = 24


def digest(ids: dict[str, int]) -> str:
    """A fingerprint of tokens and their ranks, which must be in order of rank."""
    content = " ".join(ids) + "\n" + str(list(ids.values()))
    return hashlib.sha256(content.encode()).hexdigest()[:_DIGEST_DIGITS]


def recognise(ids: dict[str, int]) -> KnownRanks | None:
    """Return the well-known tokeniser that has exactly these ranks, if there is one."""
    return _KNOWN.get(digest(ids))


def recognise_extended(ids: dict[str, int]) -> tuple[KnownRanks, int] | None:
    """Return the well-known tokeniser that these ranks extend, and how many tokens they add.

    The new ranks must begin right after its last special token. Other files have numbered their
    special tokens in some way of their own.
    """
    ranks = list(ids.values())
    gaps = (size for size, (a, b) in enumerate(pairwise(ranks), 1) if b != a + 1)
    size = next(gaps, None)
    known = None if size is None else recognise(dict(islice(ids.items(), size)))
    if size is None or known is None or ranks[size] != max(known.special_tokens().values()) + 1:
        return None
    return known, len(ranks) - size
