"""The folder that `transformers.AutoTokenizer` loads, with the settings of the original's."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bpelab.errors import BpeError, warn
from bpelab.formats.saving import piece_model, tekken, token_roles, tokenizer_json
from bpelab.formats.saving.model_configs import Renumbering
from bpelab.formats.saving.original import CHAT_TEMPLATE_NAMES, CONFIG_NAMES, Original
from bpelab.formats.tokenizers.model_settings import some_of
from bpelab.formats.writers import vocab_merges
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel

# The one class that runs tokenizer.json as it is. The others build their own steps.
_PLAIN_CLASS = "PreTrainedTokenizerFast"
_PLAIN_CLASSES = (_PLAIN_CLASS, "TokenizersBackend")
# Settings that lead to other files or code, or that hold the old ids.
_STALE_KEYS = (
    "added_tokens_decoder",
    "auto_map",
    "fast_tokenizer_files",
    "merges_file",
    "name_or_path",
    "special_tokens_map_file",
    "tokenizer_file",
    "vocab_file",
)
_DEFAULTS = {
    "model_input_names": ["input_ids", "attention_mask"],
    "clean_up_tokenization_spaces": False,
}
_JINJA = "chat_template.jinja"

_Settings = dict[str, Any]


def _json(document: Any) -> bytes:
    return f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode()


def _old_settings(original: Original | None, tokens: Mapping[str, Any]) -> _Settings:
    """All that `transformers` knew of the original: from its class, and then from its files."""
    files = original.settings if original else {}
    config, model = files.get("tokenizer_config.json", {}), files.get("config.json", {})
    named = config.get("tokenizer_class") or model.get("tokenizer_class")
    if named and named not in _PLAIN_CLASSES:
        warn(
            f"tokenizer_class is now {_PLAIN_CLASS}, which runs tokenizer.json as it is; "
            f"{some_of([str(named)])} would build steps of its own"
        )
    settings = token_roles.class_defaults(str(named or model.get("model_type")), tokens) | config
    if "added_tokens_decoder" not in config:  # which took the place of the older file
        for key, value in files.get("special_tokens_map.json", {}).items():
            is_token = isinstance(value, dict) and "content" in value
            settings[key] = _content(value) if is_token else value
            if isinstance(value, list):
                settings[key] = list(map(_content, value))
    return {key: value for key, value in settings.items() if key not in _STALE_KEYS}


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _switches(pipeline: Pipeline, settings: _Settings) -> _Settings:
    """The settings by which some versions of `transformers` change steps, set to change none."""
    wanted = {"split_special_tokens": False}
    template = pipeline.template
    wanted |= {"add_bos_token": bool(template.before), "add_eos_token": bool(template.after)}
    switches = {key: value for key, value in wanted.items() if settings.get(key) is not None}
    match pipeline.pre_tokenizers:
        case [ByteLevel(add_prefix_space=adds_space)]:
            switches["add_prefix_space"] = adds_space
    for key, value in switches.items():
        if settings.get(key) and not value:
            warn(f"{key} is now false, since the source's setting was not applied to these ids")
    return switches


def _tokenizer_config(
    pipeline: Pipeline, document: dict[str, Any], original: Original | None
) -> _Settings:
    added = {token["content"]: token for token in document["added_tokens"]}
    settings = token_roles.without_other_tokens(_old_settings(original, added), added)
    if not token_roles.has_roles(settings):
        settings |= token_roles.roles_by_name([t for t in added if added[t]["special"]])
    if padding := document["padding"]:  # whose token `transformers` would otherwise add
        token = padding.get("pad_token")
        settings.setdefault("pad_token", token if token in added else None)
    if "vocab_size" in settings:
        settings["vocab_size"] = pipeline.vocab_size
    decoder = {
        str(token["id"]): {key: value for key, value in token.items() if key != "id"}
        for token in sorted(added.values(), key=lambda token: token["id"])
    }
    fixed = {"tokenizer_class": _PLAIN_CLASS, "added_tokens_decoder": decoder}
    return _DEFAULTS | settings | _switches(pipeline, settings) | fixed


def _chat_templates(original: Original, config: _Settings) -> dict[str, bytes]:
    """The files of chat templates. If there are several templates, they go into `config`."""
    templates = original.chat_templates
    if all(name in CHAT_TEMPLATE_NAMES for name in templates):
        return dict(templates)
    config["chat_template"] = [
        {
            "name": "default" if name == _JINJA else os.path.basename(name).removesuffix(".jinja"),
            "template": text.decode(errors="replace"),
        }
        for name, text in templates.items()
        if name.endswith(".jinja")
    ]
    return {name: text for name, text in templates.items() if not name.endswith(".jinja")}


def _older_files(
    pipeline: Pipeline, original: Original, id_map: Mapping[int, int], added: Mapping[str, int]
) -> dict[str, bytes]:
    """New versions of the original's other files of tokens, where they can be made exactly."""
    files = {}
    if roles := original.settings.get("special_tokens_map.json"):
        files["special_tokens_map.json"] = _json(token_roles.without_other_tokens(roles, added))
    if listed := original.settings.get("added_tokens.json"):
        files["added_tokens.json"] = _json({t: added[t] for t in listed if t in added})
    if original.has_file("vocab.json") and original.has_file("merges.txt"):
        with suppress(BpeError):
            files |= vocab_merges.render(pipeline)
    if original.form == "sentencepiece":
        files["tokenizer.model"] = piece_model.render(pipeline, original, id_map)
    if original.form == "tekken":
        files["tekken.json"] = tekken.render(pipeline, original)
    return files


def _model_configs(original: Original, renumbering: Renumbering) -> dict[str, bytes]:
    files = {}
    for name in CONFIG_NAMES:
        if name in original.settings:
            config = renumbering.applied(original.settings[name])
            if name == "config.json":
                config = renumbering.with_size(config)
            if config.get("tokenizer_class"):
                config["tokenizer_class"] = _PLAIN_CLASS
            files[name] = _json(config)
    return files


def _warn_of_weights(
    original: Original, renumbering: Renumbering, written: Mapping[str, bytes]
) -> None:
    rows = f"{renumbering.new.vocab_size:,} rows"
    need = (
        f"have at least {rows}"
        if renumbering.keeps_ids
        else f"be sliced to {rows}, by the map of ids"
    )
    warn(f"no weights are copied: the model's embeddings and output layer must {need}")
    names = [os.path.basename(path) for path in original.paths]
    is_known = {*written, *original.chat_templates}.__contains__
    if others := [name for name in names if not (is_known(name) or name.startswith("."))]:
        warn(f"these files of the source are left out: {some_of(others)}")


def render(
    pipeline: Pipeline, original: Original | None, id_map: Mapping[int, int]
) -> dict[str, bytes]:
    """The folder's files, by name."""
    files = {"tokenizer.json": tokenizer_json.render(pipeline, original, id_map)}
    document = json.loads(files["tokenizer.json"])
    config = _tokenizer_config(pipeline, document, original)
    if len(pipeline.spellings) < pipeline.vocab_size:
        warn(
            f"some ids have no token, so embeddings need {pipeline.vocab_size:,} rows, which is "
            "more than len(tokenizer); and a token that is added later may take another's id"
        )
    if original is None or original.folder is None:
        return files | {"tokenizer_config.json": _json(config)}
    renumbering = Renumbering(original.pipeline, pipeline, id_map)
    added = {token["content"]: token["id"] for token in document["added_tokens"]}
    templates = _chat_templates(original, config)
    files |= {"tokenizer_config.json": _json(config)} | templates
    files |= _older_files(pipeline, original, id_map, added)
    files |= _model_configs(original, renumbering)
    _warn_of_weights(original, renumbering, files)
    return files
