"""The format "2.0" of `tokenizer.json`, which tokenizers 1.0 saves, rewritten as format "1.0".

Most steps are the same in both. In 2.0 the model itself spells bytes, a `piece_normalizer` does the
rewriting that Metaspace and ByteLevel did, a regular expression names its syntax, and a template
holds ids.
"""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from bpelab.errors import BpeError
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.decoders import Replace, spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.step import Sought

Fields = dict[str, Any]

_SYNTAXES = {"oniguruma": "oniguruma", "fancy_regex": "tiktoken"}
_GPT2_SPLIT = {
    "type": "Split",
    "pattern": {"Regex": NAMED_PATTERNS["gpt2"], "syntax": "tiktoken"},
    "behavior": "Isolated",
    "invert": False,
}
_LONGEST_NAME = 40


def _not_modelled(what: str) -> BpeError:
    return BpeError(f"bpelab can't run {what}, so it can't give this tokenizer's ids")


def _steps(step: Fields | None, list_key: str) -> list[Fields]:
    """The step, or the steps of a Sequence, with their patterns as `Sought` reads them."""
    if step is None:
        return []
    if step["type"] == "Sequence":
        return [inner for outer in step[list_key] for inner in _steps(outer, list_key)]
    if step["type"] == "Split":
        step = {"behavior": "Isolated", "invert": False, **step}
    if regex := step.get("pattern", {}).get("Regex"):
        step = step | {"pattern": {"Regex": regex["pattern"], "syntax": _SYNTAXES[regex["syntax"]]}}
    return [step]


def _sequence(steps: list[Fields], list_key: str) -> Fields | None:
    if len(steps) > 1:
        return {"type": "Sequence", list_key: steps}
    return steps[0] if steps else None


def _keeps_first_character(normalizer: Fields) -> bool:
    if normalizer["type"] == "Replace":
        return len(normalizer["pattern"].get("String", "")) == 1 and bool(normalizer["content"])
    return normalizer["type"] in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Prepend")


def _normalizers(document: Fields) -> list[Fields]:
    steps = _steps(document.get("normalizer"), "normalizers")
    # In format 1.0, "first" prepends nothing to a text whose first character has been removed.
    if (document.get("piece_normalizer") or {}).get("prepend") == "first":
        for step in steps:
            if not _keeps_first_character(step):
                name = str(step["type"])[:_LONGEST_NAME]
                raise _not_modelled(f"format 2.0's Metaspace with prepend 'first' after {name}")
    return steps


def _with_metaspace(metaspace: Fields, steps: list[Fields]) -> list[Fields]:
    """Put the piece normalizer Metaspace before the pre-tokenizers."""
    replacement = metaspace["replacement"]
    split_before_spaces = {
        "type": "Split",
        "pattern": {"String": replacement},
        "behavior": "MergedWithNext",
        "invert": False,
    }
    splits = steps[:1] == [split_before_spaces]
    first = {
        "type": "Metaspace",
        "replacement": replacement,
        "prepend_scheme": metaspace["prepend"],
        "split": splits,
    }
    steps = [first, *steps[1:]] if splits else [first, *steps]
    whitespace = metaspace["whitespace_match"]
    if whitespace == "only_space":
        return steps
    if whitespace == "any_unicode" and splits and metaspace["prepend"] == "always":
        return [{"type": "WhitespaceSplit"}, *steps]
    raise _not_modelled(f"this Metaspace with whitespace_match {str(whitespace)[:_LONGEST_NAME]}")


def _pre_tokenizers(document: Fields) -> list[Fields]:
    steps = _steps(document.get("pre_tokenizer"), "pretokenizers")
    if any(step["type"] in ("Metaspace", "ByteLevel") for step in steps):
        raise _not_modelled("a Metaspace or ByteLevel pre-tokenizer in format 2.0")
    uses_regex = steps[-1:] == [_GPT2_SPLIT]
    is_byte_level = document["model"].get("byte_level")
    if is_byte_level and uses_regex:
        steps.pop()
    piece_normalizer = document.get("piece_normalizer")
    name = piece_normalizer and str(piece_normalizer["type"])[:_LONGEST_NAME]
    if name == "Metaspace":
        steps = _with_metaspace(document["piece_normalizer"], steps)
    elif name == "PrefixSpace" and (steps or not is_byte_level):
        # This spells a space as itself, so all it does is to put one first.
        steps.insert(0, {"type": "Metaspace", "replacement": " ", "split": False})
        name = None
    elif name not in (None, "PrefixSpace"):
        raise _not_modelled(f"the piece normalizer {name}")
    if is_byte_level:
        adds_space = name == "PrefixSpace"
        steps.append({"type": "ByteLevel", "add_prefix_space": adds_space, "use_regex": uses_regex})
    return steps


def _post_processor(step: Fields | None) -> Fields | None:
    if step is None or step["type"] != "TemplateProcessing":
        return step
    single = []
    special_tokens = {}
    for place, item in enumerate(step["single"]):
        if "seq" in item:
            single.append({"Sequence": {"id": item["seq"]}})
        else:
            single.append({"SpecialToken": {"id": str(place)}})
            special_tokens[str(place)] = {"ids": item["ids"]}
    return {"type": "TemplateProcessing", "single": single, "special_tokens": special_tokens}


def _decoder(document: Fields) -> Fields | None:
    if document["model"].get("byte_level"):  # such a model decodes by itself
        return {"type": "ByteLevel"}
    decoder = document.get("decoder")
    return decoder and {"type": "Sequence", "decoders": _steps(decoder, "decoders")}


def _model(model: Fields) -> Fields:
    """A model that spells bytes itself never falls back to tokens such as <0x0A>."""
    return model | {"byte_fallback": False} if model.get("byte_level") else model


def _as_version_1(document: Fields, file: str) -> Fields:
    """Rewrite a document that has a model. One with a step that has no counterpart is refused."""
    try:
        return document | {
            "normalizer": _sequence(_normalizers(document), "normalizers"),
            "pre_tokenizer": _sequence(_pre_tokenizers(document), "pretokenizers"),
            "post_processor": _post_processor(document.get("post_processor")),
            "decoder": _decoder(document),
            "model": _model(document["model"]),
        }
    except (AttributeError, KeyError, TypeError, UnicodeError, RecursionError):
        raise BpeError("one of its steps is garbled, or is not in format 2.0", file) from None
    except BpeError as error:
        raise BpeError(error.reason, file) from None


def _respellings(pipeline: Pipeline) -> Iterator[Replace]:
    """Yield decoders that spell added tokens such as `<é>` in bytes, as ByteLevel takes them."""
    for token in pipeline.added_tokens:
        text = pipeline.spelling_of(token)
        if text not in pipeline.model.vocab and spelled_bytes(text) != text.encode():
            escaped = "".join(f"\\x{{{ord(char):x}}}" for char in text)
            yield Replace(Sought(regex=rf"\A{escaped}\z"), from_bytes(text.encode()))


def pipeline_of_version_2(document: Fields, file: str) -> Pipeline:
    """Read a parsed `tokenizer.json` of format 2.0, whose model is a BPE."""
    pipeline = pipeline_of(_as_version_1(document, file), file)
    if not document["model"].get("byte_level"):
        return pipeline
    return replace(pipeline, decoders=(*_respellings(pipeline), *(pipeline.decoders or ())))
