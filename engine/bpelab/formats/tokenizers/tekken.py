"""Mistral's `tekken.json`: tiktoken's ranks and pattern, after a block of special tokens."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from bpelab.codes import Codes, Dialect
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.formats.tokenizers.ranked_codes import ranked_codes
from bpelab.formats.tokenizers.ranked_pipeline import ranked_pipeline, spelled_tokens
from bpelab.formats.tokenizers.ranked_tokens import MAX_TOKENS
from bpelab.io.json_text import load_json
from bpelab.schemes.patterns import compile_pattern
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.decoders import spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline

_Size = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]

# Files up to version 7 need not list their special tokens. They then have these.
_VERSIONS_WITH_USUAL_TOKENS = ("v1", "v2", "v3", "v7")
_USUAL_SPECIAL_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] "
    "[/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] "
    "[SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)


class _Config(Struct):
    pattern: str
    default_vocab_size: _Size  # with the special tokens; the file may list more tokens than this
    default_num_special_tokens: _Size
    version: str


class _Token(Struct, gc=False):
    rank: int
    token_bytes: str


class _SpecialToken(Struct):
    rank: int
    token_str: str


class _Document(Struct):
    config: _Config
    vocab: list[_Token]
    special_tokens: list[_SpecialToken] | None = None


def _document(text: str, file: str) -> _Document:
    try:
        return msgspec.json.decode(text, type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        load_json(text, file)  # if the JSON itself is garbled, this names the line
        raise BpeError(f"this tekken.json is garbled: {error}", file) from None


def _check_ranks(entries: Sequence[_Token | _SpecialToken], key: str) -> None:
    for place, entry in enumerate(entries):
        if entry.rank != place:
            raise BpeError(f"{key}[{place}] has the rank {entry.rank}, not {place}")


def _special_tokens(document: _Document) -> tuple[AddedToken, ...]:
    """The tokens that have the first ids. Those that the file doesn't name get placeholders."""
    config = document.config
    if document.special_tokens is not None:
        _check_ranks(document.special_tokens, "special_tokens")
        names = [token.token_str for token in document.special_tokens]
    elif config.version in _VERSIONS_WITH_USUAL_TOKENS:
        names = _USUAL_SPECIAL_TOKENS.split()
    else:
        raise BpeError("special_tokens is missing, which only versions up to v7 may lack")
    size = config.default_num_special_tokens
    if len(names) > size:
        raise BpeError(
            f"it has {len(names):,} special tokens, but keeps only {size:,} ids for them"
        )
    names += [f"<SPECIAL_{number}>" for number in range(len(names), size)]
    if len(set(names)) < size:
        raise BpeError("a special token is listed twice")
    if misread := [name for name in names if spelled_bytes(name) != name.encode()]:
        raise BpeError(f"bpelab can't tell the special token {excerpt(misread[0])} from bytes")
    return tuple(AddedToken(number, name, matches_text=False) for number, name in enumerate(names))


def _ids(document: _Document) -> dict[str, int]:
    """The ids of the ranked tokens, which follow those of the special ones."""
    first_id = document.config.default_num_special_tokens
    size = document.config.default_vocab_size - first_id
    if not 0 <= size <= len(document.vocab):
        raise BpeError(
            f"its config asks for {size:,} tokens, but vocab has {len(document.vocab):,}"
        )
    entries = document.vocab[:size]
    _check_ranks(entries, "vocab")
    try:
        tokens = spelled_tokens(entry.token_bytes for entry in entries)
    except ValueError as error:
        raise BpeError(f"a token_bytes in vocab is garbled: {error}") from None
    ids = {token: number for number, token in enumerate(tokens, first_id)}
    for rank, token in enumerate(tokens if len(ids) < size else ()):
        if ids[token] != first_id + rank:
            raise BpeError(f"vocab[{rank}] and vocab[{ids[token] - first_id}] are the same token")
    return ids


def parse_pipeline(text: str, file: str) -> Pipeline:
    """Read the whole tokeniser."""
    document = _document(text, file)
    try:
        compile_pattern(document.config.pattern, "tiktoken")
        pipeline = ranked_pipeline(_ids(document), document.config.pattern)
        return msgspec.structs.replace(pipeline, added_tokens=_special_tokens(document))
    except BpeError as error:
        raise BpeError(error.reason, file) from None


def parse(text: str, file: str) -> Codes:
    """Read the tokens, and recover the merge that makes each."""
    pipeline = parse_pipeline(text, file)
    dialect = Dialect("bytes", pipeline=pipeline)
    return ranked_codes(list(pipeline.model.vocab), "Tekken", dialect, file)
