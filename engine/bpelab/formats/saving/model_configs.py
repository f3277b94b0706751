"""The token ids in a model's `config.json` and `generation_config.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import excerpt
from bpelab.schemes.pipeline.definition import Pipeline

_SIZE_KEYS = ("vocab_size", "decoder_vocab_size", "unpadded_vocab_size")
_ID_ENDINGS = ("_token_id", "_token_ids", "_token_index", "_to_id")
_SUPPRESSED_KEYS = ("suppress_tokens", "begin_suppress_tokens")
_PHRASE_KEYS = ("bad_words_ids", "force_words_ids", "sequence_bias")
_FORCED_KEY = "forced_decoder_ids"  # pairs of a position and an id
# The parts of a configuration that are about text. In others, ids may be of image or audio codes.
_TEXT_PARTS = (
    "text_config",
    "text_config_dict",
    "language_config",
    "llm_config",
    "thinker_config",
    "encoder",
    "decoder",
)
_TASKS_KEY = "task_specific_params"


def _is_about_ids(key: str) -> bool:
    listed = (*_SIZE_KEYS, *_SUPPRESSED_KEYS, *_PHRASE_KEYS, _FORCED_KEY)
    return key in listed or key.endswith(_ID_ENDINGS)


def without_ids(config: Any) -> Any:
    """A configuration without anything that a new vocabulary changes."""
    if not isinstance(config, dict):
        return config
    return {key: without_ids(value) for key, value in config.items() if not _is_about_ids(key)}


def _is_id(value: Any) -> bool:
    """Whether a value is an id. A negative number stands for none."""
    return type(value) is int and value >= 0


@dataclass(frozen=True)
class Renumbering:
    """The way from an old tokeniser's ids to a new one's."""

    old: Pipeline
    new: Pipeline
    id_map: Mapping[int, int]

    @cached_property
    def keeps_ids(self) -> bool:
        """Whether every old token has the id that it had."""
        return all(self.id_map.get(number) == number for number in self.old.spellings)

    def _size(self, old_size: Any) -> Any:
        if not _is_id(old_size):
            return old_size
        # Embeddings often have spare rows, which new tokens can take.
        return max(old_size, self.new.vocab_size) if self.keeps_ids else self.new.vocab_size

    def _ids(self, value: Any, key: str) -> Any:
        """Renumber an id, or all those in lists and tables. None of their tokens may be gone."""
        if isinstance(value, list):
            return [self._ids(item, key) for item in value]
        if isinstance(value, dict):
            return {name: self._ids(item, key) for name, item in value.items()}
        if not _is_id(value):
            return value
        if value in self.id_map:
            return self.id_map[value]
        if value in self.old.spellings:
            token = excerpt(self.old.spellings[value])
            raise BpeError(f"the model's {key} is the token {token}, which must be kept")
        if self.keeps_ids and value not in self.new.spellings:
            return value
        warn(f"the model's {key} had {value}, which was no token's id, and now has null")
        return None

    def _has_gone(self, value: Any) -> bool:
        if isinstance(value, list):
            return any(map(self._has_gone, value))
        return _is_id(value) and value not in self.id_map and not self.keeps_ids

    def _phrases(self, phrases: list[Any], key: str) -> list[Any] | None:
        def ids_of(phrase: Any) -> Any:  # a bias stands after its ids
            return phrase[0] if key == "sequence_bias" and _is_pair(phrase) else phrase

        kept = [phrase for phrase in phrases if not self._has_gone(ids_of(phrase))]
        if len(kept) < len(phrases):
            warn(f"the model's {key} loses the entries whose tokens are gone: encode them anew")
        if key == "sequence_bias":
            return [[self._ids(p[0], key), p[1]] for p in kept if _is_pair(p)] or None
        return self._ids(kept, key) or None  # transformers refuses an empty list

    def _value(self, key: str, value: Any) -> Any:
        if key in _SIZE_KEYS:
            return self._size(value)
        if key.endswith(_ID_ENDINGS):
            return self._ids(value, key)
        if isinstance(value, dict):
            return self._part(key, value)
        if not (value and isinstance(value, list)):
            return value
        if key in _SUPPRESSED_KEYS:
            return self._ids([item for item in value if not self._has_gone(item)], key)
        if key in _PHRASE_KEYS:
            return self._phrases(value, key)
        if key == _FORCED_KEY:
            return [[p[0], self._ids(p[1], key)] if _is_pair(p) else p for p in value]
        return value

    def _part(self, key: str, part: dict[str, Any]) -> dict[str, Any]:
        if key in _TEXT_PARTS:
            return self.applied(part)
        if key == _TASKS_KEY:
            return {t: self.applied(v) if isinstance(v, dict) else v for t, v in part.items()}
        if any(_is_about_ids(name) and value is not None for name, value in part.items()):
            warn(f"the ids and sizes in the model's {excerpt(key)} are left as they were")
        return part

    def applied(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """The configuration with the new ids and size."""
        return {key: self._value(key, value) for key, value in config.items()}

    def with_size(self, config: dict[str, Any]) -> dict[str, Any]:
        """A new `config.json`, with a size if the old one left that to its class's defaults."""
        if "model_type" not in config or any(key in config for key in (*_SIZE_KEYS, *_TEXT_PARTS)):
            return config
        warn(
            "config.json left vocab_size to its class, and now has it. If it leaves token ids to "
            "the class too, such as eos_token_id, set them"
        )
        return config | {"vocab_size": self.new.vocab_size}


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2
