"""Writing tiktoken's ranks: one `base64 rank` a line."""

from base64 import b64encode

from bpelab.errors import BpeError
from bpelab.schemes.byte_level import to_bytes
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel

_EMPTY_TOKEN = b"="  # an empty field would not be read


def render(pipeline: Pipeline) -> bytes:
    """The file of a pipeline that has ranks. It holds neither the pattern nor special tokens."""
    if not isinstance(pipeline.model, RankModel):
        raise BpeError("a tiktoken file needs a model with ranks")
    ranked = sorted(pipeline.model.vocab.items(), key=lambda entry: entry[1])
    return b"".join(
        b"%s %d\n" % (b64encode(to_bytes(token)) or _EMPTY_TOKEN, rank) for token, rank in ranked
    )
