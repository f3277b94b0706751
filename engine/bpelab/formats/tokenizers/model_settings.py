"""The files that transformers saves beside a tokeniser, and the tokens that they add to it."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bpelab.errors import BpeError
from bpelab.io.json_text import load_json, read_json_text
from bpelab.io.stream import open_stream
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, PieceModel, TokenId
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel
from bpelab.support.display import plural

Value = TypeVar("Value")

_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
_LISTS_OF_SPECIAL_TOKENS = ("additional_special_tokens", "extra_special_tokens")
# What transformers' classes for Llama and Gemma take, if the settings name no token for the role.
_USUAL_TOKENS = {"bos": ("<s>", "<bos>"), "eos": ("</s>", "<eos>")}
# Classes, without their "Tokenizer", that number a SentencePiece model's pieces in their own way.
_RENUMBERING_CLASSES = ("MBart", "MBart50", "Nllb", "PLBart", "SeamlessM4T", "XLMRoberta")
_MOST_NAMED = 3
_LONGEST_NAME = 30


class TokenEntry(Struct, frozen=True):
    """An added token, as these files describe one."""

    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False

    def numbered(self, number: int) -> AddedToken:
        """The token with an id."""
        return AddedToken(number, **msgspec.structs.asdict(self))


class _Config(Struct):
    tokenizer_class: str | None = None
    add_prefix_space: bool | None = None
    add_bos_token: bool | None = None
    add_eos_token: bool | None = None
    split_special_tokens: bool | None = None
    added_tokens_decoder: dict[TokenId, TokenEntry] = {}


class ModelSettings(Struct, frozen=True):
    """What a folder's tokenizer_config.json, special_tokens_map.json and added_tokens.json say."""

    config: _Config
    numbered: tuple[AddedToken, ...]  # the tokens that they give an id
    roles: dict[str, TokenEntry]  # the special tokens that they name as "bos", "eos" and so on
    listed: tuple[TokenEntry, ...]  # and the other special tokens

    def ids_of(self, role: str, pipeline: Pipeline) -> tuple[int, ...]:
        """The id of the token with this role, if there is one and the pipeline has it."""
        if entry := self.roles.get(role):
            return (pipeline.ids[entry.content],) if entry.content in pipeline.ids else ()
        for token in _USUAL_TOKENS.get(role, ()):
            if pipeline.ids.get(token) in pipeline.special_ids:
                return (pipeline.ids[token],)
        return ()

    def template(self, pipeline: Pipeline) -> Template:
        """The template that add_bos_token and add_eos_token ask for."""
        return Template(
            self.ids_of("bos", pipeline) if self.config.add_bos_token else (),
            self.ids_of("eos", pipeline) if self.config.add_eos_token else (),
        )


def converted(value: Any, kind: type[Value], file: str) -> Value:
    """Check that parsed JSON is of this type. Keys that are numbers become integers."""
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BpeError(f"this file is garbled: {error}", file) from None


def read_object(path: str) -> dict[str, Any]:
    """Read a file that holds a JSON object. One that doesn't exist is as an empty one."""
    if not os.path.lexists(path):
        return {}
    with open_stream(path) as stream:
        document = load_json(read_json_text(stream), path)
    try:
        msgspec.json.encode(document)
    except (UnicodeError, RecursionError):
        reason = "this file holds half of a surrogate pair, or is nested too deeply"
        raise BpeError(reason, path) from None
    return converted(document, dict[str, Any], path)


def _special(value: Any, file: str) -> TokenEntry:
    entry = converted({"content": value} if isinstance(value, str) else value, TokenEntry, file)
    return replace(entry, special=True)


def read_settings(folder: str) -> ModelSettings:
    """Read whichever of the three files the folder has."""
    config_path = os.path.join(folder, "tokenizer_config.json")
    document = read_object(config_path)
    config = converted(document, _Config, config_path)
    documents = {config_path: document}
    added: dict[str, int] = {}
    if not config.added_tokens_decoder:  # it took the place of the two older files
        map_path = os.path.join(folder, "special_tokens_map.json")
        documents[map_path] = read_object(map_path)
        added_path = os.path.join(folder, "added_tokens.json")
        added = converted(read_object(added_path), dict[str, TokenId], added_path)
    roles = {}
    listed = []
    for path, fields in documents.items():
        for role in _ROLES:
            if value := fields.get(f"{role}_token"):
                roles[role] = _special(value, path)
        for key in _LISTS_OF_SPECIAL_TOKENS:
            values = fields.get(key) or []
            values = list(values.values()) if isinstance(values, dict) else values
            listed += [_special(value, path) for value in converted(values, list[Any], path)]
    special = {entry.content: entry for entry in (*listed, *roles.values())}
    entries = config.added_tokens_decoder or {
        number: special.get(content, TokenEntry(content, normalized=True))
        for content, number in added.items()
    }
    numbered = tuple(entries[number].numbered(number) for number in sorted(entries))
    return ModelSettings(config, numbered, roles, tuple(listed))


def some_of(contents: Iterable[str]) -> str:
    """Name the first few tokens, for a note."""
    names = [content[:_LONGEST_NAME] for content in contents]
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _wanted_tokens(pipeline: Pipeline, settings: ModelSettings) -> Iterator[AddedToken | str]:
    """Yield each token of the settings that isn't an added token yet; just its text if no id."""
    seen = {"", *(token.content for token in pipeline.added_tokens)}
    for token in settings.numbered:
        if token.content not in seen:
            seen.add(token.content)
            yield token
    for entry in (*settings.roles.values(), *settings.listed):
        if entry.content not in seen:
            seen.add(entry.content)
            number = pipeline.ids.get(entry.content)
            yield entry.content if number is None else entry.numbered(number)


def lacking_tokens(pipeline: Pipeline, settings: ModelSettings) -> list[str]:
    """The tokens that transformers adds for the settings, and that have no id in the pipeline."""
    wanted = _wanted_tokens(pipeline, settings)
    contents = (token if isinstance(token, str) else token.content for token in wanted)
    return [content for content in contents if content not in pipeline.ids]


def _fits(token: AddedToken, pipeline: Pipeline) -> bool:
    """Whether the token can have its id without taking another's."""
    if token.content in pipeline.ids:
        return pipeline.ids[token.content] == token.id
    return token.id not in pipeline.spellings


def with_added_tokens(pipeline: Pipeline, settings: ModelSettings, quiet: bool = False) -> Pipeline:
    """Add the tokens that only the settings have, and note any that can't be added.

    Those that are added are noted too, unless `quiet`.
    """
    # SentencePiece and Tekken never find special tokens in text.
    takes_tokens = not isinstance(pipeline.model, PieceModel) and all(
        token.matches_text for token in pipeline.added_tokens
    )
    added = []
    ignored = []
    for token in _wanted_tokens(pipeline, settings):
        if isinstance(token, str):
            ignored.append(token)
        elif takes_tokens and _fits(token, pipeline):
            added.append(token)
        else:
            ignored.append(token.content)
    notes = []
    if added and not quiet:
        names = some_of(token.content for token in added)
        notes.append(f"the folder's settings add {plural(len(added), 'token')}: {names}")
    if ignored:
        notes.append(
            "unlike transformers, bpelab takes these tokens of the folder's settings for plain "
            f"text: {some_of(ignored)}"
        )
    if not (added or ignored):
        return pipeline
    return replace(
        pipeline, added_tokens=(*pipeline.added_tokens, *added), notes=(*pipeline.notes, *notes)
    )


def unapplied_settings(pipeline: Pipeline, settings: ModelSettings) -> Iterator[str]:
    """Yield a note for each setting by which transformers gives other ids than this pipeline."""
    config = settings.config
    name = (config.tokenizer_class or "").removesuffix("Fast").removesuffix("Tokenizer")
    if name in _RENUMBERING_CLASSES and isinstance(pipeline.model, PieceModel):
        yield (
            f"these are SentencePiece's ids, and {name}Tokenizer gives the model other ones: "
            "use its tokenizer.json"
        )
    if config.split_special_tokens and any(
        token.special and token.matches_text for token in pipeline.added_tokens
    ):
        yield "the folder's split_special_tokens is not applied: --no-special does the same"
    if config.add_prefix_space is not None and len(pipeline.pre_tokenizers) == 1:
        step = pipeline.pre_tokenizers[0]
        if isinstance(step, ByteLevel) and step.add_prefix_space != config.add_prefix_space:
            yield "the folder's add_prefix_space is not applied: tokenizer.json says otherwise"
    if not isinstance(pipeline.model, MergeModel):
        for role, is_wanted in (("bos", config.add_bos_token), ("eos", config.add_eos_token)):
            if is_wanted and not settings.ids_of(role, pipeline):
                yield f"the folder's add_{role}_token is not applied: no such token is known"


def with_folder_settings(pipeline: Pipeline, folder: str) -> Pipeline:
    """Give the tokeniser of a model's folder the tokens and the template that its settings add."""
    settings = read_settings(folder)
    pipeline = with_added_tokens(pipeline, settings)
    if notes := tuple(unapplied_settings(pipeline, settings)):
        pipeline = replace(pipeline, notes=(*pipeline.notes, *notes))
    if isinstance(pipeline.model, MergeModel):  # a tokenizer.json has its own template
        return pipeline
    return replace(pipeline, template=settings.template(pipeline))
