"""A new `tekken.json`, which keeps the original's version and its settings for images and audio."""

import json
from base64 import b64encode
from typing import Any

from bpelab.errors import BpeError, warn
from bpelab.formats.saving.original import Original
from bpelab.schemes.byte_level import to_bytes
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split

_BYTES = [bytes([byte]) for byte in range(256)]
_VERSION = "v3"  # the first that had this form of file
_NOT_TEKKEN = (
    "tekken.json holds only a tokenizer that was derived from one: its special tokens come first "
    "and are never found in text, the 256 bytes follow in order, and no id is skipped"
)


def _pattern(pipeline: Pipeline) -> str:
    match pipeline.normalizers, pipeline.pre_tokenizers:
        case [], [Split(pattern=sought), ByteLevel()] if sought.syntax == "tiktoken":
            return sought.pattern.source
    raise BpeError(_NOT_TEKKEN)


def _ranked_tokens(pipeline: Pipeline) -> list[bytes]:
    """The tokens after the special ones, if they are laid out as Mistral's library demands."""
    model, added = pipeline.model, pipeline.added_tokens
    if not isinstance(model, RankModel) or any(token.matches_text for token in added):
        raise BpeError(_NOT_TEKKEN)
    ids = [token.id for token in added] + sorted(model.vocab.values())
    tokens = [to_bytes(token) for token in sorted(model.vocab, key=model.vocab.__getitem__)]
    if ids != list(range(len(ids))) or tokens[: len(_BYTES)] != _BYTES:
        raise BpeError(_NOT_TEKKEN)
    return tokens


def _entry(rank: int, token: bytes) -> dict[str, Any]:
    try:
        text = token.decode()
    except UnicodeDecodeError:
        text = None
    return {"rank": rank, "token_bytes": b64encode(token).decode(), "token_str": text}


def render(pipeline: Pipeline, original: Original | None) -> bytes:
    """The file. Tokens that the original listed beyond its size, and never used, are left out."""
    tokens = _ranked_tokens(pipeline)
    added = pipeline.added_tokens
    document = original.document("tekken") if original else None
    if document is None:
        warn(f"the file's version is set to {_VERSION}, by which mistral-common writes chats")
        document = {"config": {"version": _VERSION}}
    document["config"] |= {
        "pattern": _pattern(pipeline),
        "num_vocab_tokens": len(tokens),
        "default_vocab_size": len(added) + len(tokens),
        "default_num_special_tokens": len(added),
    }
    document["vocab"] = [_entry(rank, token) for rank, token in enumerate(tokens)]
    if original is None or original.pipeline.added_tokens != added:
        document["special_tokens"] = [
            {"rank": token.id, "token_str": token.content, "is_control": True} for token in added
        ]
    return json.dumps(document, ensure_ascii=False).encode()
