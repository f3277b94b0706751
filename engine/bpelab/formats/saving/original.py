"""The files that a tokeniser was derived from, which hold more than its `Pipeline` does."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from glob import glob
from typing import Any

from bpelab.errors import BpeError, os_errors, warn, warnings_to
from bpelab.formats.model_folders import (
    HUB_PREFIX,
    SETTINGS_NAMES,
    files_read_with,
    is_hub_name,
    open_table,
)
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.forms import Form
from bpelab.formats.sniff import Kind, sniff
from bpelab.formats.tokenizers.model_settings import (
    lacking_tokens,
    read_object,
    read_settings,
    some_of,
)
from bpelab.io.stream import STDIN, Path
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel

CONFIG_NAMES = ("config.json", "generation_config.json")
CHAT_TEMPLATE_NAMES = ("chat_template.jinja", "chat_template.json")
MORE_CHAT_TEMPLATES = "additional_chat_templates/*.jinja"

_FORM_OF_KIND: dict[Kind, Form] = {Kind.TIKTOKEN: "tiktoken", Kind.SENTENCEPIECE: "sentencepiece"}
_LOST = (
    "so only what decides the ids is written: any settings for pairs of texts, padding, "
    "truncation or training, a chat template and the model's configuration are left out"
)


@dataclass(frozen=True)
class Original:
    """What a source held when it was read."""

    name: str
    pipeline: Pipeline
    form: Form | None  # of the file that holds its tokens, if that is a form that we write
    data: bytes  # of that file
    paths: tuple[str, ...]  # the files that must not be replaced
    folder: str | None  # if the source is a model's folder
    # These are read only by `with_settings`. Both are by the file's name.
    settings: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    chat_templates: Mapping[str, bytes] = field(default_factory=dict)

    def document(self, form: Form) -> dict[str, Any] | None:
        """A new copy of the JSON, if the source has this form."""
        return json.loads(self.data) if self.form == form else None

    def has_file(self, name: str) -> bool:
        """Whether the source is a folder that holds a file of this name."""
        return self.folder is not None and os.path.join(self.folder, name) in self.paths


def _pipeline(source: str) -> Pipeline:
    with warnings_to(lambda message: None):  # they were given when the source was first read
        try:
            return read_pipeline(source)
        except BpeError:  # the file may lack a pattern, and any will do to read its ids
            return read_pipeline(source, pattern="gpt2")


def _read(source: str) -> Original:
    with open_table(source) as stream:
        kind = sniff(stream)
        data = b"".join(stream.chunks())
        paths, folder = files_read_with(stream.name), stream.model_folder
    pipeline = _pipeline(folder or source)
    form = _FORM_OF_KIND.get(kind)
    if len(paths) > 1:
        form = "vocab-merges"
    elif kind is Kind.JSON:
        form = "tekken" if isinstance(pipeline.model, RankModel) else "huggingface"
    if folder is not None:
        with os_errors("read", folder):
            entries = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
        paths = list(filter(os.path.isfile, entries))
    return Original(source, pipeline, form, data, tuple(paths), folder)


def _refuse_losing_tokens(original: Original) -> None:
    """Refuse a folder whose model has ids that the pipeline lacks: others would take them."""
    if original.folder is None:
        return
    if lacking := lacking_tokens(original.pipeline, read_settings(original.folder)):
        raise BpeError(
            f"its settings add tokens whose ids would be lost: {some_of(lacking)}. Load it with "
            "transformers and save it again, so that a tokenizer.json has them; or name the "
            "tokenizer's file in the folder, to do without them",
            original.name,
        )


def read_original(source: Path, base: Pipeline) -> Original | None:
    """Read the source of `base`. If it is gone or has changed, warn of what that loses."""
    name = os.fspath(source)
    is_stored = os.path.isfile(name) or os.path.isdir(name)
    if name == STDIN or (os.path.exists(name) and not is_stored):
        warn(f"the source is a stream, which can't be read again, {_LOST}")
        return None
    try:
        original = _read(name)
    except BpeError:
        warn(f"{name} can no longer be read, {_LOST}")
        return None
    if original.pipeline.ids != base.ids:
        warn(f"{name} has changed since it was opened, {_LOST}")
        return None
    _refuse_losing_tokens(original)
    return original


def _fetch_settings(source: str) -> None:
    """Download the files that reading a tokeniser doesn't need, to beside those that it does."""
    from bpelab.formats.hub import download

    names = (*CONFIG_NAMES, *CHAT_TEMPLATE_NAMES, MORE_CHAT_TEMPLATES)
    try:
        download(source, source.removeprefix(HUB_PREFIX), [names])
    except BpeError as error:
        warn(f"the model's configuration and chat template may be missing: {error.reason}")


def _contents(path: str) -> bytes:
    with os_errors("read", path), open(path, "rb") as file:
        return file.read()


def with_settings(original: Original) -> Original:
    """Read the settings and chat templates of a model's folder too."""
    folder = original.folder
    if folder is None:
        if os.path.isfile(os.path.join(os.path.dirname(original.name), "tokenizer_config.json")):
            warn("the settings beside the source are left out: name its folder to keep them")
        return original
    if is_hub_name(original.name):
        _fetch_settings(original.name)

    def paths_of(*patterns: str) -> dict[str, str]:
        names = [name for pattern in patterns for name in sorted(glob(pattern, root_dir=folder))]
        return {name: os.path.join(folder, name) for name in names}

    settings = paths_of(*SETTINGS_NAMES, *CONFIG_NAMES)
    templates = paths_of(*CHAT_TEMPLATE_NAMES, MORE_CHAT_TEMPLATES)
    return replace(
        original,
        settings={name: read_object(path) for name, path in settings.items()},
        chat_templates={name: _contents(path) for name, path in templates.items()},
    )
