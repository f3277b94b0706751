"""The format "2.0" of `tokenizer.json`, which tokenizers 1.0 saves, rewritten as format "1.0".

Most steps are the same in both. In 2.0 the model itself spells bytes, a `piece_normalizer` does the
rewriting that Metaspace and ByteLevel did, a regular expression names its syntax, and a template
holds ids.
"""

from typing import Any

from bpelab.errors import BpeError
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.decoders import spelled_bytes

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


def _respelling(token: str) -> Fields:
    """A decoder that spells an added token such as `<é>` in bytes, since ByteLevel takes it so."""
    escaped = "".join(f"\\x{{{ord(char):x}}}" for char in token)
    content = from_bytes(token.encode())
    return {"type": "Replace", "pattern": {"Regex": rf"\A{escaped}\z"}, "content": content}


def _decoder(document: Fields) -> Fields | None:
    if document["model"].get("byte_level"):  # such a model decodes by itself
        contents = [token["content"] for token in document.get("added_tokens") or ()]
        added = [content for content in contents if content not in document["model"]["vocab"]]
        misread = [content for content in added if spelled_bytes(content) != content.encode()]
        return _sequence([*map(_respelling, misread), {"type": "ByteLevel"}], "decoders")
    decoder = document.get("decoder")
    return decoder and {"type": "Sequence", "decoders": _steps(decoder, "decoders")}


def as_version_1(document: Fields, file: str) -> Fields:
    """Rewrite a document that has a model. One with a step that has no counterpart is refused."""
    try:
        return document | {
            "normalizer": _sequence(_normalizers(document), "normalizers"),
            "pre_tokenizer": _sequence(_pre_tokenizers(document), "pretokenizers"),
            "post_processor": _post_processor(document.get("post_processor")),
            "decoder": _decoder(document),
        }
    except (AttributeError, KeyError, TypeError, UnicodeError, RecursionError):
        raise BpeError("one of its steps is garbled, or is not in format 2.0", file) from None
    except BpeError as error:
        raise BpeError(error.reason, file) from None
