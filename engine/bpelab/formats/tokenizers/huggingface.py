"""Hugging Face `tokenizer.json`."""

import json
from typing import Any, Literal

from bpelab.codes import END, Codes, Convention, Dialect, Pair
from bpelab.errors import BpeError
from bpelab.kernels.rules import word_pattern
from bpelab.schemes.sentencepiece import PIECE_SPACE
from bpelab.tokenizer import UNKNOWN, Tokenizer

FORMAT = "Hugging Face tokenizer.json"
# Words end at spaces and line ends alone. WhitespaceSplit would also eat tabs and no-break spaces.
_SPLIT_AT_SPACES = {
    "type": "Split",
    "pattern": {"Regex": "[ \\r\\n]+"},
    "behavior": "Removed",
    "invert": False,
}
# Exactly our words: these also end after a line separator such as U+2028.
_SPLIT_INTO_WORDS = {
    "type": "Split",
    "pattern": {"Regex": word_pattern().pattern},
    "behavior": "Removed",
    "invert": True,
}
_PAD = "<pad>"
# <pad> has the id 0, which `enable_padding` takes unless it is told otherwise.
SPECIAL_TOKENS = (_PAD, UNKNOWN, "<s>", "</s>")
_ADDED_TOKENS = [
    {
        "id": number,
        "content": token,
        "single_word": False,
        "lstrip": False,
        "rstrip": False,
        "normalized": False,
        "special": True,
    }
    for number, token in enumerate(SPECIAL_TOKENS)
]
# It lengthens the shorter texts of a batch, and leaves a single text as it is.
_PAD_TO_LONGEST = {
    "strategy": "BatchLongest",
    "direction": "Right",
    "pad_to_multiple_of": None,
    "pad_id": SPECIAL_TOKENS.index(_PAD),
    "pad_type_id": 0,
    "pad_token": _PAD,
}
_MOST_NAMED_STEPS = 6
_LONGEST_NAME = 30


def _mentions(settings: Any, value: str) -> bool:
    waiting = [settings]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict | list):
            waiting += item.values() if isinstance(item, dict) else item
        elif item == value:
            return True
    return False


def _pair(entry: Any, place: int, file: str) -> Pair:
    parts = entry.split(" ") if isinstance(entry, str) else entry
    match parts:
        case [str(left), str(right)] if left and right and (left + right).isascii():
            return left, right
        case [str(left), str(right)] if left and right:
            if (left + right).encode(errors="replace").decode() == left + right:
                return left, right
    raise BpeError(f"model.merges[{place}] is not a pair of symbols", file)


def model_of(document: Any, file: str) -> dict[str, Any]:
    """The BPE model of a parsed tokenizer.json. Any other JSON or model is refused by name."""
    model = document.get("model") if isinstance(document, dict) else None
    if not isinstance(model, dict):
        raise BpeError("this is JSON with no 'model', not a tokenizer.json: it has no merges", file)
    kind = model.get("type") or ("BPE" if "merges" in model else "Unigram or WordPiece")
    if kind != "BPE":
        raise BpeError(f"this is a {str(kind)[:30]} tokenizer, which has no merges", file)
    if not isinstance(model.get("merges"), list):
        raise BpeError("model.merges is missing, or is not a list", file)
    return model


def _step_types(step: Any) -> list[str]:
    """The type of a pipeline's step, or the types of the steps in a Sequence."""
    if not isinstance(step, dict):
        return []
    if step.get("type") != "Sequence":
        return [str(step.get("type"))[:_LONGEST_NAME]]
    types: list[str] = []
    waiting = [step]
    while waiting:
        item = waiting.pop()
        if item.get("type") == "Sequence":
            lists = (value for value in item.values() if isinstance(value, list))
            waiting += reversed([part for parts in lists for part in parts if type(part) is dict])
        else:
            types += _step_types(item)
    return list(dict.fromkeys(types))[:_MOST_NAMED_STEPS]


def _skipped_steps(document: dict[str, Any], is_byte_level: bool) -> tuple[str, ...]:
    """Name what `tokenizers` does with this file besides splitting at spaces and merging."""
    model = document["model"]
    steps = []
    if normalizers := _step_types(document.get("normalizer")):
        steps.append(f"normalizer ({', '.join(normalizers)})")
    if piece_normalizers := _step_types(document.get("piece_normalizer")):
        steps.append(f"piece normalizer ({', '.join(piece_normalizers)})")
    if document.get("pre_tokenizer") not in (_SPLIT_AT_SPACES, _SPLIT_INTO_WORDS):
        if pre_tokenizers := _step_types(document.get("pre_tokenizer")):
            steps.append(f"pre-tokenizer ({', '.join(pre_tokenizers)})")
        else:
            steps.append("merging across spaces (it has no pre-tokenizer)")
    if document.get("added_tokens") == _ADDED_TOKENS:
        steps.append("special tokens (only where the text holds <pad>, <unk>, <s> or </s>)")
    elif document.get("added_tokens"):
        steps.append("special and added tokens")
    # ByteLevel changes only the tokens' offsets.
    processors = [t for t in _step_types(document.get("post_processor")) if t != "ByteLevel"]
    if processors:
        steps.append(f"post-processor ({', '.join(processors)})")
    if document.get("truncation"):
        steps.append("truncation")
    if document.get("padding") and document["padding"] != _PAD_TO_LONGEST:
        steps.append("padding")
    options = ("ignore_merges", "byte_fallback", "fuse_unk", "dropout")
    steps += [key for key in options if model.get(key)]
    if not (is_byte_level or model.get("unk_token") or model.get("byte_fallback")):
        steps.append("dropping of unknown characters")
    return tuple(steps)


def _missing_tokens(merges: list[Pair], vocabulary: Any) -> list[str]:
    """The merges' parts and results that have no id. `tokenizers` refuses a file that has any."""
    if not isinstance(vocabulary, dict):
        return []
    missing = []
    for left, right in merges:
        if not (left + right in vocabulary and left in vocabulary and right in vocabulary):
            missing += [token for token in (left + right, left, right) if token not in vocabulary]
    return list(dict.fromkeys(missing))


def _alphabet(document: dict[str, Any]) -> Literal["characters", "bytes", "pieces"]:
    stages = ("normalizer", "piece_normalizer", "pre_tokenizer", "decoder")
    steps = [document.get(stage) for stage in stages]
    if _mentions(steps, "ByteLevel") or document["model"].get("byte_level"):
        return "bytes"
    if _mentions(steps, "Metaspace") or _mentions(steps, PIECE_SPACE):
        return "pieces"
    return "characters"


def codes_of(document: Any, file: str) -> Codes:
    """Read the merges of a BPE model, and note the steps of its pipeline that bpelab skips."""
    model = model_of(document, file)
    if prefix := model.get("continuing_subword_prefix"):
        reason = f"this BPE marks continuing subwords with {str(prefix)[:9]!r}"
        raise BpeError(f"{reason}, so only encode, decode, stats and explain --ids take it", file)
    merges = [_pair(entry, place, file) for place, entry in enumerate(model["merges"])]
    missing = _missing_tokens(merges, model.get("vocab"))
    suffix = model.get("end_of_word_suffix") or ""
    if not isinstance(suffix, str):
        raise BpeError("model.end_of_word_suffix is not a string", file)

    def respell(symbol: str) -> str:
        return symbol.removesuffix(suffix) + END if symbol.endswith(suffix) else symbol

    if suffix not in ("", END):
        merges = [(left, respell(right)) for left, right in merges]
        missing = list(map(respell, missing))
    alphabet = _alphabet(document)
    skipped = _skipped_steps(document, is_byte_level=alphabet == "bytes")
    return Codes(
        tuple(reversed(dict.fromkeys(reversed(merges)))),  # of repeats, tokenizers keeps the last
        Convention.ATTACHED if suffix else Convention.TEXTBOOK,
        format=FORMAT,
        _dialect=Dialect(alphabet, skipped_steps=skipped, missing_tokens=tuple(missing)),
    )


def render(tokenizer: Tokenizer, has_special_tokens: bool = False) -> str:
    """Write a tokenizer.json. The tokeniser must have ids, and no merge twice.

    With `has_special_tokens`, its first ids must be those of SPECIAL_TOKENS. Batches are padded.
    """
    end = tokenizer.alphabet.end
    document: dict[str, object] = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": _SPLIT_AT_SPACES,
        "post_processor": None,
        "decoder": {"type": "BPEDecoder", "suffix": end} if end else None,
        "model": {
            "type": "BPE",
            "dropout": None,
            "unk_token": UNKNOWN,  # without one, unknown characters vanish and neighbours merge
            "continuing_subword_prefix": None,
            "end_of_word_suffix": end or None,
            "fuse_unk": False,
            "byte_fallback": False,
            "ignore_merges": False,
            "vocab": tokenizer.ids,
            "merges": tokenizer.codes.merges,
        },
    }
    if has_special_tokens:
        document["padding"] = _PAD_TO_LONGEST
        document["added_tokens"] = _ADDED_TOKENS
        document["pre_tokenizer"] = _SPLIT_INTO_WORDS
    return json.dumps(document, ensure_ascii=False) + "\n"
