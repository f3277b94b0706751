"""The `Pipeline` of `vocab.json` with `merges.txt`, which hold a model but none of its steps."""

import os
import re
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.codes import END, Pair
from bpelab.errors import BpeError
from bpelab.formats.byte_level_guess import uses_end
from bpelab.formats.tokenizers import clip
from bpelab.formats.tokenizers.huggingface_pipeline import check_merges
from bpelab.formats.tokenizers.model_settings import (
    ModelSettings,
    TokenEntry,
    converted,
    read_object,
    read_settings,
    some_of,
    unapplied_settings,
    with_added_tokens,
)
from bpelab.schemes.byte_level import CHARACTER_CLASS, from_bytes, to_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.patterns.choice import chosen_pattern
from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer, Template
from bpelab.schemes.pipeline.models import MergeModel, TokenId
from bpelab.schemes.pipeline.normalizers import NFC
from bpelab.schemes.pipeline.pre_tokenizers import GPT2_WORDS, ByteLevel, Split
from bpelab.schemes.pipeline.step import Sought

_SAMPLE_MERGES = 5000
_MOST_CROSSING_SHARE = 0.002  # of those merges; a few may have been added by hand
_LONGEST_NAME = 40


class _Style(NamedTuple):
    """The steps that one of transformers' classes puts around the merges."""

    name: str
    special_tokens: dict[str, str]  # by their role
    pattern: str = "gpt2"
    composes: bool = False  # whether text is normalised to NFC
    ends: tuple[str, str] | None = None  # the roles of the tokens that its template always has


_END_OF_TEXT = dict.fromkeys(("bos", "eos", "unk"), "<|endoftext|>")
_GPT2 = _Style("GPT-2", _END_OF_TEXT)
_QWEN2 = _Style("Qwen2", _END_OF_TEXT, "qwen2", composes=True)
_CLIP = _Style("CLIP", _END_OF_TEXT | {"bos": clip.START_TOKEN}, "clip", ends=("bos", "eos"))
_ROBERTA = _Style(
    "RoBERTa",
    {"bos": "<s>", "cls": "<s>", "eos": "</s>", "sep": "</s>"}
    | {role: f"<{role}>" for role in ("unk", "pad", "mask")},
    ends=("cls", "sep"),
)
# By the tokenizer_class without its "Tokenizer", or by the model_type.
_STYLES = {"gpt2": _GPT2, "roberta": _ROBERTA, "bart": _ROBERTA, "qwen2": _QWEN2, "clip": _CLIP}


def read_vocab(path: str) -> dict[str, int]:
    """Read each token's id."""
    return converted(read_object(path), dict[str, TokenId], path)


def are_byte_level(vocab: dict[str, int], merges: tuple[Pair, ...]) -> bool:
    """Whether the two files spell bytes, as GPT-2's or CLIP's do."""
    if not re.fullmatch(f"[{CHARACTER_CLASS}]*", "".join(map("".join, merges))):
        return False
    letters = from_bytes(bytes(range(256)))
    if uses_end(merges):
        return all(letter in vocab and letter + END in vocab for letter in letters)
    # A trainer that isn't given the alphabet lists only the bytes that it has seen.
    spells_spaces = "Ġ" in vocab and any(left == "Ġ" for left, _ in merges)
    return spells_spaces or all(letter in vocab for letter in letters)


def _style(folder: str, settings: ModelSettings, has_end: bool, pattern: str | None) -> _Style:
    """The style that the folder's files name, or else the one that the merges suggest."""
    suggested = _CLIP if has_end else _GPT2
    named = settings.config.tokenizer_class
    if named:
        style = _STYLES.get(named.removesuffix("Fast").removesuffix("Tokenizer").lower())
    else:
        model_type = read_object(os.path.join(folder, "config.json")).get("model_type")
        style = _STYLES.get(str(model_type), suggested)
    if style is None and pattern is None:
        raise BpeError(
            f"bpelab doesn't know the steps of {str(named)[:_LONGEST_NAME]}, which "
            "tokenizer_config.json names: use the model's tokenizer.json, or give --pattern"
        )
    if style and (style is _CLIP) != has_end:
        marks = "mark" if has_end else "don't mark"
        raise BpeError(f"these merges {marks} word ends, unlike {style.name}'s, as which they run")
    return style or suggested


def _refuse_other_pattern(merges: tuple[Pair, ...]) -> None:
    """Refuse merges that were not learned with GPT-2's pattern, as they cross its boundaries."""
    sample = merges[:_SAMPLE_MERGES]
    texts = [to_bytes(left + right).decode(errors="replace") for left, right in sample]
    # A part of a character can't be judged, and neither can a part of a contraction: 'r of 're.
    whole = [text for text in texts if "\ufffd" not in text and text not in ("'r", "'v", "'l")]
    crossing = [text for text in whole if len(GPT2_WORDS.pattern.matches(text)) > 1]
    if len(crossing) > _MOST_CROSSING_SHARE * len(sample):
        raise BpeError(
            f"these merges make tokens such as {crossing[0][:_LONGEST_NAME]!r}, which GPT-2's "
            "pattern would split: name their own with --pattern"
        )


def _pre_tokenizers(regex: str, add_prefix_space: bool) -> tuple[PreTokenizer, ...]:
    if regex == NAMED_PATTERNS["gpt2"]:
        return (ByteLevel(add_prefix_space),)
    words = Sought(regex=regex, syntax="tiktoken")
    return Split(words), ByteLevel(add_prefix_space, use_regex=False)


def _steps(
    model: MergeModel, style: _Style, settings: ModelSettings, pattern: str | None
) -> Pipeline:
    """The pipeline without its added tokens and its template."""
    if style is _CLIP:
        if pattern is not None:
            raise BpeError("CLIP's merges take no --pattern")
        unknown = settings.roles.get("unk")
        return clip.clip_steps(model.vocab, model.merges, unknown.content if unknown else None)
    if pattern is None and style.pattern == "gpt2":
        _refuse_other_pattern(model.merges)
    regex = chosen_pattern(style.pattern if pattern is None else pattern)
    return Pipeline(
        model,
        normalizers=(NFC(),) if style.composes else (),
        pre_tokenizers=_pre_tokenizers(regex, bool(settings.config.add_prefix_space)),
        decoders=(decoders.ByteLevel(),),
    )


def _template(pipeline: Pipeline, style: _Style, settings: ModelSettings) -> Template:
    if style.ends:
        return Template(*(settings.ids_of(role, pipeline) for role in style.ends))
    return settings.template(pipeline)


def _assumptions(pipeline: Pipeline, style: _Style, folder: str, pattern: str | None) -> list[str]:
    splitting = f"the pattern {style.pattern}" if pattern is None else "the given pattern"
    added = some_of(token.content for token in pipeline.added_tokens)
    tokens = f"the added tokens {added}" if added else "no special tokens"
    notes = [
        f"a vocabulary and merges don't say how text is split: assuming {style.name}'s steps, "
        f"with {splitting} and {tokens}"
    ]
    if os.path.isfile(os.path.join(folder, "tokenizer.json")):
        notes.append("the tokenizer.json beside them has the model's own steps, which may differ")
    return notes


def paired_pipeline(
    vocab: dict[str, int], merges: tuple[Pair, ...], folder: str, pattern: str | None
) -> Pipeline:
    """Put steps around a byte-level model, going by the settings in its folder."""
    model = MergeModel(vocab, merges)
    check_merges(model)
    settings = read_settings(folder)
    style = _style(folder, settings, uses_end(merges), pattern)
    usual_roles = {
        role: TokenEntry(content, special=True)
        for role, content in style.special_tokens.items()
        if content in vocab or any(token.content == content for token in settings.numbered)
    }
    settings = replace(settings, roles=usual_roles | settings.roles)
    pipeline = with_added_tokens(_steps(model, style, settings, pattern), settings, quiet=True)
    return replace(
        pipeline,
        template=_template(pipeline, style, settings),
        notes=(
            *_assumptions(pipeline, style, folder, pattern),
            *pipeline.notes,
            *unapplied_settings(pipeline, settings),
        ),
    )
