"""The files that a tokeniser was derived from, which hold more than its `Pipeline` does."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bpelab.errors import BpeError, os_errors, warn, warnings_to
from bpelab.formats.model_folders import files_read_with, open_table
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.forms import Form
from bpelab.formats.sniff import Kind, sniff
from bpelab.io.stream import STDIN, Path
from bpelab.schemes.pipeline.definition import Pipeline

_FORM_OF_KIND: dict[Kind, Form] = {Kind.TIKTOKEN: "tiktoken", Kind.SENTENCEPIECE: "sentencepiece"}
_LOST = (
    "so only what decides the ids is written: any settings for pairs of texts, padding, "
    "truncation or training, a chat template and the model's configuration are left out"
)


@dataclass(frozen=True)
class Original:
    """What a source held when it was read."""

    form: Form  # of the file that holds its tokens
    ids: Mapping[str, int]
    data: bytes  # of that file
    paths: tuple[str, ...]  # the files that must not be replaced
    folder: str | None = None  # if the source is a model's folder
    files: Mapping[str, bytes] = field(default_factory=dict)  # that folder's settings, by name

    def document(self, form: Form) -> dict[str, Any] | None:
        """A new copy of the JSON, if the source has this form."""
        return json.loads(self.data) if self.form == form else None


def _ids(source: str) -> Mapping[str, int]:
    with warnings_to(lambda message: None):  # they were given when the source was first read
        try:
            return read_pipeline(source).ids
        except BpeError:  # the file may lack a pattern, and any will do to read its ids
            return read_pipeline(source, pattern="gpt2").ids


def _read(source: str) -> Original:
    with open_table(source) as stream:
        kind = sniff(stream)
        data = b"".join(stream.chunks())
        file, folder = stream.name, stream.model_folder
    form = _FORM_OF_KIND.get(kind, "huggingface")
    if len(files_read_with(file)) > 1:
        form = "vocab-merges"
    elif kind is Kind.JSON and "model" not in json.loads(data):
        form = "tekken"
    elif kind is not Kind.JSON and form == "huggingface":
        data = b"{}"
    ids = _ids(folder or source)
    if folder is None:
        return Original(form, ids, data, tuple(files_read_with(file)))
    with os_errors("read", folder):
        paths = tuple(os.path.join(folder, name) for name in sorted(os.listdir(folder)))
    return Original(form, ids, data, paths, folder)


def read_original(source: Path, base: Pipeline) -> Original | None:
    """Read the source of `base`. If it is gone or has changed, warn of what that loses."""
    name = os.fspath(source)
    if name == STDIN or (
        os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))
    ):
        warn(f"the source is a stream, which can't be read again, {_LOST}")
        return None
    try:
        original = _read(name)
    except (BpeError, ValueError):
        warn(f"{name} can no longer be read, {_LOST}")
        return None
    if original.ids != base.ids:
        warn(f"{name} has changed since it was opened, {_LOST}")
        return None
    return original
