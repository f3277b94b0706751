"""The tokenisers that are kept as JSON: `tokenizer.json` and `tekken.json`."""

from typing import Any

from bpelab.codes import Codes, with_pipeline
from bpelab.errors import BpeError
from bpelab.formats.tokenizers import huggingface
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.io.json_text import load_json, read_json_text
from bpelab.io.stream import Stream
from bpelab.schemes.pipeline.definition import Pipeline


def _is_tekken(text: str) -> bool:
    return '"default_num_special_tokens"' in text and '"token_bytes"' in text


def _pipeline(document: Any, file: str) -> Pipeline:
    huggingface.model_of(document, file)
    version = document.get("version", "1.0")
    if version == "2.0":
        from bpelab.formats.tokenizers.huggingface_v2 import pipeline_of_version_2

        return pipeline_of_version_2(document, file)
    if version != "1.0":
        reason = f"bpelab runs the formats 1.0 and 2.0 of tokenizer.json, not {str(version)[:9]!r}"
        raise BpeError(reason, file)
    return pipeline_of(document, file)


def parse_pipeline(stream: Stream) -> Pipeline:
    """Read the whole tokeniser."""
    text = read_json_text(stream)
    if _is_tekken(text):
        from bpelab.formats.tokenizers import tekken

        return tekken.parse_pipeline(text, stream.name)
    return _pipeline(load_json(text, stream.name), stream.name)


def parse(stream: Stream) -> Codes:
    """Read the merges, with the whole tokeniser or the reason why it can't be run."""
    text = read_json_text(stream)
    if _is_tekken(text):
        from bpelab.formats.tokenizers import tekken

        return tekken.parse(text, stream.name)
    document = load_json(text, stream.name)
    codes = huggingface.codes_of(document, stream.name)
    try:
        return with_pipeline(codes, _pipeline(document, stream.name))
    except BpeError as error:
        return with_pipeline(codes, None, error.reason)
