"""A new `tokenizer.json`, which keeps all of the original's that a `Pipeline` doesn't hold."""

import json
from collections.abc import Mapping
from typing import Any

from bpelab.errors import BpeError, warn
from bpelab.formats.conversion import to_huggingface
from bpelab.formats.saving.original import Original
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.formats.writers import huggingface
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import Split

_STAGES = {"normalizer": "normalizers", "pre_tokenizer": "pre_tokenizers", "decoder": "decoders"}


def _new_id(old: int, id_map: Mapping[int, int], user: str) -> int:
    if old not in id_map:
        raise BpeError(f"the {user} needs the token with the id {old}, which is gone")
    return id_map[old]


def _renumber_post_processor(step: dict[str, Any], id_map: Mapping[int, int]) -> None:
    for part in step.get("processors", ()):
        _renumber_post_processor(part, id_map)
    for role in ("cls", "sep"):
        if role in step:
            step[role][1] = _new_id(step[role][1], id_map, "post-processor")
    for token in step.get("special_tokens", {}).values():
        token["ids"] = [_new_id(old, id_map, "post-processor") for old in token["ids"]]


def _without_model(document: dict[str, Any]) -> Pipeline:
    """The steps around a document's model, which are quick to read."""
    empty = {"model": {"vocab": {}, "merges": []}, "added_tokens": []}
    return pipeline_of(document | empty, "tokenizer.json")


def _edited(old: dict[str, Any], new: dict[str, Any], id_map: Mapping[int, int]) -> dict[str, Any]:
    """The old document with the new one's tokens, and with any of its steps that differ."""
    if old.get("post_processor"):
        _renumber_post_processor(old["post_processor"], id_map)
    if padding := old.get("padding"):
        padding["pad_id"] = _new_id(padding.get("pad_id", 0), id_map, "padding")
    old_steps, new_steps = _without_model(old), _without_model(new)
    for key, stage in (_STAGES | {"post_processor": "template"}).items():
        if getattr(old_steps, stage) != getattr(new_steps, stage):
            old[key] = new[key]
    model = old["model"] | new["model"] | {"dropout": old["model"].get("dropout")}
    return new | old | {"added_tokens": new["added_tokens"], "model": model}


def needs_conversion(pipeline: Pipeline) -> bool:
    """Whether its model, a pattern or an added token may need another form for `tokenizers`."""
    model = pipeline.model
    if not isinstance(model, MergeModel):
        return True
    splits = [step for step in pipeline.pre_tokenizers if isinstance(step, Split)]
    if any(step.pattern.syntax != "oniguruma" for step in splits):
        return True
    return not all(t.matches_text and t.content in model.vocab for t in pipeline.added_tokens)


def render(pipeline: Pipeline, original: Original | None, id_map: Mapping[int, int]) -> bytes:
    """The file. Special tokens are marked as such, and so are found in text."""
    if needs_conversion(pipeline):
        data = to_huggingface.convert(pipeline, marks_specials=True)
    else:
        data = huggingface.render(pipeline)
    old = original.document("huggingface") if original else None
    if not old:
        return data
    if old.get("version", "1.0") != "1.0":
        warn(
            "the source has the format 2.0, and this has 1.0, which transformers needs: "
            "settings for offsets, pairs of texts, padding and truncation aren't kept"
        )
        return data
    return json.dumps(_edited(old, json.loads(data), id_map), indent=2, ensure_ascii=False).encode()
