"""From what a user asks for to the `EncodeOptions` that do it."""

import os

from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.errors import BpeError
from bpelab.schemes.pipeline.definition import Pipeline

_SEED_BYTES = 7  # so that adding a document's number never passes 64 bits
_MOST_LISTED = 10


def mixed_seed(*numbers: int) -> int:
    """A seed for `EncodeOptions`, which is unrelated to that of any neighbouring numbers."""
    from hashlib import sha256  # slow to import, and only dropout needs it

    digest = sha256(" ".join(map(hex, numbers)).encode()).digest()
    return int.from_bytes(digest[:_SEED_BYTES])


def encode_options(
    pipeline: Pipeline,
    *,
    special: bool = True,
    template: bool = False,
    eos: str | None = None,
    dropout: float = 0.0,
    seed: int | None = None,
) -> EncodeOptions:
    """The options for these wishes. `eos` is a token's spelling. Without a seed, one is drawn."""
    if not 0 <= dropout <= 1:
        raise BpeError(f"dropout must be from 0 to 1, not {dropout}")
    options = EncodeOptions(special)
    if template:
        options = options._replace(before=pipeline.template.before, after=pipeline.template.after)
    if eos is not None:
        options = options._replace(after=(*options.after, _id_of(eos, pipeline)))
    if dropout:
        drawn = int.from_bytes(os.urandom(_SEED_BYTES)) if seed is None else mixed_seed(seed)
        options = options._replace(dropout=dropout, seed=drawn)
    return options


def _id_of(token: str, pipeline: Pipeline) -> int:
    if token in pipeline.ids:
        return pipeline.ids[token]
    special = [pipeline.spellings[number] for number in sorted(pipeline.special_ids)]
    if not special:
        raise BpeError(f"the tokenizer has no token '{token}', and no special tokens")
    listed = " ".join(special[:_MOST_LISTED]) + (" …" if len(special) > _MOST_LISTED else "")
    raise BpeError(f"the tokenizer has no token '{token}'; its special tokens are {listed}")
