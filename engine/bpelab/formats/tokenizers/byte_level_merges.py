"""Finding the ids of a list of merges: in the `vocab.json` beside it, or as CLIP numbers them."""

import os

from bpelab.codes import Codes, Convention, with_pipeline
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.tokenizers.clip import published_clip
from bpelab.formats.tokenizers.vocab_merges import are_byte_level, paired_pipeline, read_vocab
from bpelab.io.stream import Stream

_NO_VOCABULARY = "byte-level merges have no token ids without the vocab.json that goes with them"
_NOT_BYTE_LEVEL = (
    "this vocabulary and its merges are not byte-level, as GPT-2's and CLIP's are, and don't say "
    "how text is split: use the model's tokenizer.json"
)


def _reason(error: BpeError) -> str:
    """The error as a refusal. It names its file, which is not that of the merges."""
    return str(BpeError(error.reason, error.file and os.path.basename(error.file), error.line))


def parse_pair(stream: Stream, vocabulary_path: str, pattern: str | None, guesses: bool) -> Codes:
    """Read merges that have a vocabulary beside them.

    With `guesses`, those that it doesn't show to be byte-level are read as they would be alone.
    """
    data = stream.read_all()
    codes = merge_list.parse_byte_level(Stream.of(data, stream.name))
    try:
        vocab = read_vocab(vocabulary_path)
        if not are_byte_level(vocab, codes.merges):
            raise BpeError(_NOT_BYTE_LEVEL)
    except BpeError as error:
        if guesses:
            codes = merge_list.parse(Stream.of(data, stream.name))
        return with_pipeline(codes, None, _reason(error))
    try:
        folder = os.path.dirname(stream.name)
        return with_pipeline(codes, paired_pipeline(vocab, codes.merges, folder, pattern))
    except BpeError as error:
        return with_pipeline(codes, None, _reason(error))


def with_known_ids(codes: Codes) -> Codes:
    """Give CLIP's merges their pipeline, and other byte-level ones the reason for having none."""
    if codes.convention is Convention.ATTACHED and (pipeline := published_clip(codes.merges)):
        return with_pipeline(codes, pipeline)
    return with_pipeline(codes, None, _NO_VOCABULARY)
