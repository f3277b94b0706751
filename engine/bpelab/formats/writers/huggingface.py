"""Writing `tokenizer.json` in format 1.0, laid out as `tokenizers` saves it."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import msgspec

from bpelab.errors import BpeError
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel
from bpelab.schemes.pipeline.step import Step

_ADDED_TOKEN_KEYS = ("id", "content", "single_word", "lstrip", "rstrip", "normalized", "special")


def _stage(steps: Sequence[Step], list_key: str) -> Any:
    """One step as itself, and any other number as a Sequence."""
    fields = msgspec.to_builtins(steps)
    return fields[0] if len(steps) == 1 else {"type": "Sequence", list_key: fields}


def _roberta_processor(pipeline: Pipeline) -> dict[str, Any]:
    """RoBERTa's template, which has `</s></s>` between a pair of texts."""
    steps = [step for step in pipeline.pre_tokenizers if isinstance(step, ByteLevel)]
    return {
        "type": "RobertaProcessing",
        "sep": ["</s>", *pipeline.template.after],
        "cls": ["<s>", *pipeline.template.before],
        "trim_offsets": True,
        "add_prefix_space": any(step.add_prefix_space for step in steps),
    }


def _post_processor(pipeline: Pipeline) -> dict[str, Any] | None:
    """The template. For a pair of texts, each gets what a single text does, but for RoBERTa's."""
    template = pipeline.template
    if template == Template():
        return None
    names = {n: pipeline.spellings.get(n, str(n)) for n in template.before + template.after}
    ends = [[names[number] for number in ids] for ids in (template.before, template.after)]
    if pipeline.is_byte_level and ends == [["<s>"], ["</s>"]]:
        return _roberta_processor(pipeline)

    def around(text: str, type_id: int) -> list[dict[str, Any]]:
        before, after = (
            [{"SpecialToken": {"id": names[number], "type_id": type_id}} for number in ids]
            for ids in (template.before, template.after)
        )
        return [*before, {"Sequence": {"id": text, "type_id": type_id}}, *after]

    return {
        "type": "TemplateProcessing",
        "single": around("A", 0),
        "pair": around("A", 0) + around("B", 1),
        "special_tokens": {
            name: {"id": name, "ids": [number], "tokens": [name]}
            for name, number in sorted((name, number) for number, name in names.items())
        },
    }


def _model(model: MergeModel) -> dict[str, Any]:
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": model.unk_token,
        "continuing_subword_prefix": model.continuing_subword_prefix,
        "end_of_word_suffix": model.end_of_word_suffix,
        "fuse_unk": model.fuse_unk,
        "byte_fallback": model.byte_fallback,
        "ignore_merges": model.ignore_merges,
        "vocab": dict(sorted(model.vocab.items(), key=itemgetter(1))),
        "merges": model.merges,
    }


def render(pipeline: Pipeline) -> bytes:
    """The file of a pipeline that has merges, and only steps and patterns of `tokenizers`."""
    if not isinstance(pipeline.model, MergeModel):
        raise BpeError("tokenizer.json needs a model with a list of merges")
    normalizers, pre_tokenizers = pipeline.normalizers, pipeline.pre_tokenizers
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {key: getattr(token, key) for key in _ADDED_TOKEN_KEYS}
            for token in pipeline.added_tokens
        ],
        "normalizer": _stage(normalizers, "normalizers") if normalizers else None,
        "pre_tokenizer": _stage(pre_tokenizers, "pretokenizers") if pre_tokenizers else None,
        "post_processor": _post_processor(pipeline),
        "decoder": None if pipeline.decoders is None else _stage(pipeline.decoders, "decoders"),
        "model": _model(pipeline.model),
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=2)
