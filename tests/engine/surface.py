"""Describing what callers can rely on, as data: signatures, and the keys of `--json`."""

import dataclasses
import enum
import inspect
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import bpelab

COMPAT_MODULES = ("apply_bpe", "get_vocab", "learn_bpe")

FILES = {
    "a": "#version: 0.2\nc a\nca t</w>\nd o\ndo g</w>\na t</w>\nc a\n",
    "b": "#version: 0.2\nd o\nc a\nca t</w>\no g</w>\n",
    "text": "cat cat dog dogs\ncats and dog\n",
}
# Each is chosen so that no list in its output is empty.
JSON_COMMANDS = {
    "cache": "",
    "check": "a text",
    "compress": "aabaadaab",
    "diff": "a b text",
    "explain": "-c a cat",
    "sizes": "-c a text --held-out text",
    "stats": "text",
    "thresholds": "-c a text --held-out text",
}
# The keys of these objects are the user's data.
_DATA_KEYS = {"unseen_characters"}


def describe(value):
    """A function's or a class's parameters, such as `merges=-1`; or what else the value is."""
    if isinstance(value, enum.Enum):
        return f"member {value.value}"
    is_builtin_constructor = inspect.isclass(value) and not inspect.isfunction(value.__init__)
    if not callable(value) or isinstance(value, enum.EnumType) or is_builtin_constructor:
        return "attribute"
    found = {"async": inspect.iscoroutinefunction(value), "positional": [], "keyword": []}
    for parameter in inspect.signature(value).parameters.values():
        if parameter.name.startswith("_"):
            continue
        spelled = str(parameter.replace(annotation=parameter.empty))
        if parameter.kind is parameter.POSITIONAL_ONLY:
            spelled += " /"
        is_keyword = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        found["keyword" if is_keyword else "positional"].append(spelled)
    return found


def _with_members(name, value):
    yield name, describe(value)
    if not inspect.isclass(value):
        return
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if not field.name.startswith("_"):
                yield f"{name}.{field.name}", "attribute"
    for member in dir(value):
        is_protocol = member in ("__len__", "__iter__", "__aenter__", "__aexit__")
        is_own = any(
            member in vars(base) for base in value.__mro__ if base.__module__.startswith("bpelab")
        )
        if is_own and (is_protocol or not member.startswith("_")):
            yield f"{name}.{member}", describe(getattr(value, member))


def signatures():
    """Every public name of `bpelab` and `bpelab.compat`, and its members, with `describe`."""
    modules = [bpelab, *(import_module(f"bpelab.compat.{name}") for name in COMPAT_MODULES)]
    found = {}
    for module in modules:
        for name in module.__all__:
            found.update(_with_members(f"{module.__name__}.{name}", getattr(module, name)))
    return found


def _key_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in _DATA_KEYS:
                yield from _key_paths(item, f"{path}.{key}")


def json_keys(command):
    """Run a command in the working folder, and list its keys, such as `.findings[].rank`."""
    for name, text in FILES.items():
        Path(name).write_text(text)
    program = Path(sys.executable).with_name("bpelab")
    arguments = [program, command, *JSON_COMMANDS[command].split(), "--json"]
    output = subprocess.run(arguments, stdout=subprocess.PIPE).stdout
    return sorted(set(_key_paths(json.loads(output), "")))
