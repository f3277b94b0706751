"""The public `Tokenizer`, a thin face over `encoding.ids`. (That of `tokenizer.py` is internal.)"""

import operator
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import SupportsIndex

import msgspec

from bpelab.encoding.ids.encoder import EncodeOptions, Encoder
from bpelab.encoding.ids.options import encode_options
from bpelab.errors import BpeError, warn
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.io.stream import Path
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.arguments import (
    check_text,
    check_type,
    file_name,
    real_number,
    whole_number,
    wrong_type,
)

_PICKLE_VERSION = 1  # a pickle holds this, and the pipeline in MessagePack


class Tokenizer:
    """A tokeniser with ids, made by `read_tokenizer`. It can be pickled, and shared by threads."""

    def __init__(self, _pipeline: Pipeline) -> None:
        if not isinstance(_pipeline, Pipeline):
            raise TypeError("a Tokenizer is made by read_tokenizer(source)")
        self._pipeline = _pipeline
        self._encoder = Encoder(_pipeline)

    def __getstate__(self) -> tuple[int, bytes]:
        return _PICKLE_VERSION, msgspec.msgpack.encode(self._pipeline)

    def __setstate__(self, state: tuple[int, bytes]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise BpeError("this Tokenizer was pickled by a later version of bpelab")
        self._pipeline = msgspec.msgpack.decode(state[1], type=Pipeline)
        self._encoder = Encoder(self._pipeline)

    def __repr__(self) -> str:
        return f"<bpelab.Tokenizer with {self.vocab_size:,} ids>"

    @property
    def vocab_size(self) -> int:
        """The highest id plus one, added tokens included."""
        return self._pipeline.vocab_size

    def encode(
        self,
        text: str,
        *,
        special: bool = True,
        template: bool = False,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[int]:
        """The ids of a text.

        With `special`, special tokens in the text are recognised as the file's own tool does it.
        `template` adds the post-processor's tokens. `dropout` is the chance that a merge is
        skipped, and `seed` makes that repeatable.
        """
        is_plain = template is False and seed is None and type(dropout) is float and not dropout
        if is_plain and type(special) is bool and type(text) is str:
            try:
                if (ids := self._encoder.encode_plainly(text)) is not None:
                    return ids
            except ValueError:
                pass  # the long way has the right words for it
        check_text(text, "text")
        return self._encoder.encode(text, self._options(special, template, dropout, seed))

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        special: bool = True,
        template: bool = False,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[list[int]]:
        """The ids of each text, as `encode` gives them. Each gets dropout of its own."""
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
            raise wrong_type("texts", "a list of strings", texts)
        documents = list(texts)
        for number, document in enumerate(documents):
            check_text(document, f"texts[{number}]")
        options = self._options(special, template, dropout, seed)
        ids, ends = self._encoder.encode_documents(documents, options)
        return [ids[start:end].tolist() for start, end in pairwise([0, *ends])]

    def decode(self, ids: Iterable[SupportsIndex]) -> str:
        """The text of these ids, special tokens included. An id without a token is refused."""
        if isinstance(ids, str | bytes | Mapping) or not isinstance(ids, Iterable):
            raise wrong_type("ids", "a list of whole numbers", ids)
        return self._encoder.decode(list(map(_token_id, ids)))

    def id_to_token(self, id: SupportsIndex) -> str | None:
        """The token with this id, spelled as in the file (`Ġthe`); None if there is none."""
        return self._pipeline.spellings.get(_token_id(id))

    def token_to_id(self, token: str) -> int | None:
        """The id of the token that is spelled so; None if there is none."""
        check_type(token, str, "token")
        return self._pipeline.ids.get(token)

    def _options(
        self, special: bool, template: bool, dropout: float, seed: int | None
    ) -> EncodeOptions:
        check_type(special, bool, "special")
        check_type(template, bool, "template")
        return encode_options(
            self._pipeline,
            special=special,
            template=template,
            dropout=real_number(dropout, "dropout"),
            seed=None if seed is None else whole_number(seed, "seed"),
        )


def _token_id(value: SupportsIndex) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise wrong_type("an id", "a whole number", value) from None


def read_tokenizer(source: Path, *, pattern: str | None = None) -> Tokenizer:
    """Read a tokeniser from a file, a model's folder or `hf:owner/name`.

    `pattern` is a name or a regular expression, for a file that doesn't hold its own. Whatever had
    to be assumed is said in a BpeWarning.
    """
    name = file_name(source, "source")
    if pattern is not None:
        check_text(pattern, "pattern")
    pipeline = read_pipeline(name, pattern=pattern)
    for note in pipeline.notes:
        warn(f"{name}: {note}")
    return Tokenizer(pipeline)
