"""The files of a tokeniser in each form, and the tokeniser that they give when they are read."""

import json
import os
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.errors import BpeError, os_errors
from bpelab.formats.conversion import to_sentencepiece, to_tiktoken, to_vocab_merges
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving import tokenizer_json
from bpelab.formats.saving.forms import FOLDER_FORMS, Form
from bpelab.formats.saving.original import Original
from bpelab.schemes.pipeline.definition import Pipeline


class Rendered(NamedTuple):
    """The files by name, and what a tool must be told beside them."""

    files: dict[str, bytes]
    usage: tuple[str, ...] = ()


def render(
    form: Form, pipeline: Pipeline, original: Original | None, id_map: Mapping[int, int]
) -> Rendered:
    """Make the files, and warn of all that they lack."""
    if form == "tiktoken":
        return Rendered({"tokenizer.tiktoken": to_tiktoken.convert(pipeline).data})
    if form == "sentencepiece":
        return Rendered({"tokenizer.model": to_sentencepiece.convert(pipeline)})
    if form == "vocab-merges":
        return Rendered(to_vocab_merges.convert(pipeline))
    if form == "tekken":
        raise BpeError("tekken.json can't be written yet")
    files = {"tokenizer.json": tokenizer_json.render(pipeline, original, id_map)}
    if form == "transformers":
        config = {"tokenizer_class": "PreTrainedTokenizerFast"}
        files["tokenizer_config.json"] = json.dumps(config).encode()
    return Rendered(files)


def read_back(form: Form, files: Mapping[str, bytes], pipeline: Pipeline) -> Pipeline:
    """Read the files as any others are, and refuse them unless they hold `pipeline`."""
    is_bare = form in ("tiktoken", "vocab-merges")
    with os_errors("write", tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        source = folder if form in FOLDER_FORMS else os.path.join(folder, next(iter(files)))
        found = read_pipeline(source, pattern="gpt2" if is_bare else None)
    if is_bare:
        found = replace(pipeline, model=found.model)
    if found.ids != pipeline.ids:
        raise BpeError("read back, the new files give other ids, so nothing was written")
    return found
