"""Which special token `transformers` is to take for a text's start, its end, padding and so on."""

from collections.abc import Collection, Mapping
from typing import Any

from bpelab.errors import warn
from bpelab.formats.tokenizers.model_settings import some_of

_END = "<|endoftext|>"
# The names that make a role plain. Where a tokeniser has several, the earliest gets the role.
_PLAIN_NAMES = {
    "bos": ("<s>", "<bos>", "<|begin_of_text|>", "<|startoftext|>", "<|bos|>", "[BOS]"),
    "eos": ("</s>", "<eos>", "<|end_of_text|>", _END, "<|eos|>", "[EOS]"),
    "unk": ("<unk>", "<|unk|>", "[UNK]"),
    "pad": ("<pad>", "<|pad|>", "<|padding|>", "[PAD]"),
    "mask": ("<mask>", "<|mask|>", "[MASK]"),
    "cls": ("<cls>", "[CLS]"),
    "sep": ("<sep>", "[SEP]"),
}

_GPT2 = {"bos": _END, "eos": _END, "unk": _END}
_LLAMA = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_ROBERTA = _LLAMA | {"cls": "<s>", "sep": "</s>", "pad": "<pad>", "mask": "<mask>"}
_DEBERTA = {role: f"[{role.upper()}]" for role in ("cls", "sep", "unk", "pad", "mask")}
# The tokens that a class takes unless it is told others, by its name or by the model_type.
_CLASS_DEFAULTS = {
    "gpt2 gptneo gptj gptbigcode codegen opt phi starcoder2 whisper": _GPT2,
    "gptneox mamba mpt olmo": _GPT2 | {"pad": "<|padding|>"},
    "roberta bart longformer led mvp luke blenderbot": _ROBERTA,
    "llama codellama": _LLAMA,
    "gemma gemma2 gemma3": {role: f"<{role}>" for role in ("bos", "eos", "unk", "pad", "mask")},
    "qwen2 qwen2moe qwen3 qwen3moe qwen35": {"eos": _END, "unk": _END, "pad": _END},
    "clip": {"bos": "<|startoftext|>", "eos": _END, "unk": _END, "pad": _END},
    "deberta": _DEBERTA | {"bos": "[CLS]", "eos": "[SEP]"},
}
_PADS_ON_THE_LEFT = ("llama", "codellama", "gemma", "gemma2", "gemma3", "cohere")
_LISTS_OF_TOKENS = ("additional_special_tokens", "extra_special_tokens")


def class_defaults(class_name: str, tokens: Collection[str]) -> dict[str, Any]:
    """The settings that a tokeniser's class, or that of a type of model, supplies by itself."""
    name = class_name.removesuffix("Fast").removesuffix("Tokenizer").lower().replace("_", "")
    roles = next((found for names, found in _CLASS_DEFAULTS.items() if name in names.split()), {})
    settings: dict[str, Any] = {f"{role}_token": t for role, t in roles.items() if t in tokens}
    if name in _PADS_ON_THE_LEFT:
        settings["padding_side"] = "left"
    if name == "deberta":
        settings["model_input_names"] = ["input_ids", "attention_mask", "token_type_ids"]
    return settings


def has_roles(settings: Mapping[str, Any]) -> bool:
    """Whether the settings say anything of roles, even that no token has one."""
    return any(f"{role}_token" in settings for role in _PLAIN_NAMES)


def roles_by_name(special_tokens: Collection[str]) -> dict[str, str]:
    """Give roles to the tokens whose names make them plain, and say so."""
    roles = {}
    for role, names in _PLAIN_NAMES.items():
        if name := next((name for name in names if name in special_tokens), None):
            roles[f"{role}_token"] = name
    if roles:
        given = ", ".join(f"{key} is {name}" for key, name in roles.items())
        warn(f"going by their names, {given}: tokenizer_config.json has these roles")
    elif special_tokens:
        warn("no special token's name shows its role: set eos_token in tokenizer_config.json")
    return roles


def without_other_tokens(settings: Mapping[str, Any], tokens: Collection[str]) -> dict[str, Any]:
    """The settings without any token but these. `transformers` would add it, and change ids."""
    left_out = []

    def is_kept(entry: Any) -> bool:
        content = entry.get("content") if isinstance(entry, dict) else entry
        if isinstance(content, str) and content not in tokens:
            left_out.append(content)
            return False
        return True

    kept: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _LISTS_OF_TOKENS and isinstance(value, list):
            kept[key] = list(filter(is_kept, value))
        elif key in _LISTS_OF_TOKENS and isinstance(value, dict):
            kept[key] = {name: entry for name, entry in value.items() if is_kept(entry)}
        elif not key.endswith("_token") or is_kept(value):
            kept[key] = value
    if names := some_of(dict.fromkeys(filter(None, left_out))):
        warn(f"these aren't added tokens here, so the settings no longer name them: {names}")
    return kept
