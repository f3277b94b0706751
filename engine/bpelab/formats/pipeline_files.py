"""Reading a whole tokeniser, in any format that has ids."""

from bpelab.errors import BpeError
from bpelab.formats.codes_files import parse_table, refuse_pattern
from bpelab.formats.model_folders import open_table
from bpelab.formats.sniff import Kind, sniff
from bpelab.formats.tokenizers.model_settings import with_folder_settings
from bpelab.io.stream import Path, Stream
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.tokenizer import Tokenizer


def _parse_whole(stream: Stream, kind: Kind, pattern: str | None) -> Pipeline:
    """Read a file that holds a whole tokeniser, without the work of recovering its merges."""
    if kind is Kind.TIKTOKEN:
        from bpelab.formats.tokenizers import tiktoken

        return tiktoken.parse_pipeline(stream, pattern)
    refuse_pattern(pattern, kind, stream.name)
    if kind is Kind.SENTENCEPIECE:
        from bpelab.formats.tokenizers import sentencepiece

        return sentencepiece.parse_pipeline(stream)
    from bpelab.formats.tokenizers import json_tokenizers

    return json_tokenizers.parse_pipeline(stream)


def parse_pipeline_or_codes(
    stream: Stream, kind: Kind, pattern: str | None
) -> Pipeline | Tokenizer:
    """Read a tokeniser of the kind that `sniff` found: its pipeline, or else its merges."""
    if kind not in (Kind.TIKTOKEN, Kind.SENTENCEPIECE, Kind.JSON):
        tokenizer = Tokenizer.of(parse_table(stream, kind, pattern))
        return tokenizer.pipeline or tokenizer
    pipeline = _parse_whole(stream, kind, pattern)
    if stream.model_folder is None:
        return pipeline
    return with_folder_settings(pipeline, stream.model_folder)


def _without_ids(format: str) -> str:
    return (
        f"these are codes ({format}), which have no token ids: apply-bpe segments text with "
        "them, and `convert --to huggingface` makes a tokenizer.json of them"
    )


def read_pipeline(source: Path, *, pattern: str | None = None) -> Pipeline:
    """Read a tokeniser from a file, a model's folder or `hf:owner/name`.

    `pattern` is a name or a regular expression, for a file that doesn't hold its own. The
    pipeline's `notes` are for the caller to show.
    """
    with open_table(source) as stream:
        found = parse_pipeline_or_codes(stream, sniff(stream), pattern)
    if isinstance(found, Tokenizer):
        raise BpeError(found.refusal or _without_ids(found.codes.format), stream.name)
    return found
