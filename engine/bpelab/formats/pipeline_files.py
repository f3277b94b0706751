"""Reading a whole tokeniser, in any format that has ids."""

from bpelab.errors import BpeError
from bpelab.formats.codes_files import parse_table, refuse_pattern
from bpelab.formats.sniff import Kind, sniff
from bpelab.io.stream import Path, Stream, open_stream
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.tokenizer import Tokenizer


def _parse_pipeline(stream: Stream, pattern: str | None) -> Pipeline:
    kind = sniff(stream)
    if kind is Kind.TIKTOKEN:
        from bpelab.formats import tiktoken

        return tiktoken.parse_pipeline(stream, pattern)
    if kind is Kind.JSON:
        from bpelab.formats import json_tokenizers

        refuse_pattern(pattern, kind, stream.name)
        return json_tokenizers.parse_pipeline(stream)
    if kind is Kind.SENTENCEPIECE:
        from bpelab.formats import sentencepiece

        refuse_pattern(pattern, kind, stream.name)
        return sentencepiece.parse_pipeline(stream)
    tokenizer = Tokenizer.of(parse_table(stream, kind, pattern))
    if tokenizer.pipeline is None:
        raise BpeError(tokenizer.refusal or _without_ids(tokenizer.codes.format), stream.name)
    return tokenizer.pipeline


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
    with open_stream(source) as stream:
        return _parse_pipeline(stream, pattern)
