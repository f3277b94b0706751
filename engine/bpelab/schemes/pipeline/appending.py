"""Appending tokens to a tokeniser, so that every old id stays and every old merge comes first."""

import math
from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels.id_rules import MAX_ID
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Model, Piece, PieceModel, RankModel

_FLOAT32_BITS = 24  # of its significand
_LOWEST_FLOAT32 = -(2.0**128 - 2.0**104)


def joined(model: Model, pair: Pair) -> str:
    """The token that a merge makes. A subword prefix on its right part is dropped."""
    left, right = pair
    if isinstance(model, MergeModel) and model.continuing_subword_prefix:
        return left + right[len(model.continuing_subword_prefix) :]
    return left + right


def _scores_below(lowest: float, wanted: int) -> list[float]:
    """Falling scores that stay apart as 32-bit floats. Below -1e9, those are 64 or more apart."""
    _, exponent = math.frexp(lowest)
    step = max(1.0, 2.0 ** (exponent - _FLOAT32_BITS + 1))
    start = math.floor(lowest / step) * step
    if start - wanted * step < _LOWEST_FLOAT32:
        raise BpeError(f"the model has the score {lowest:g}, and no new piece can rank below that")
    return [start - place * step for place in range(1, wanted + 1)]


def appended(base: Pipeline, letters: Sequence[str], merges: Sequence[Pair]) -> Pipeline:
    """The tokeniser with new ids: first one for each letter, and then one for each merge.

    They follow the highest old id, which may be a special token's. None of the new tokens may
    be there already.
    """
    model = base.model
    tokens = [*letters, *(joined(model, pair) for pair in merges)]
    if base.vocab_size + len(tokens) > MAX_ID + 1:
        raise BpeError(f"the new tokens' ids would pass {MAX_ID:,}, the highest id")
    ids = dict(zip(tokens, count(base.vocab_size)))
    if isinstance(model, RankModel):
        return replace(base, model=replace(model, vocab=model.vocab | ids))
    if isinstance(model, PieceModel):
        scores = _scores_below(min(piece.score for piece in model.pieces), len(tokens))
        pieces = (*model.pieces, *map(Piece, tokens, scores))
        return replace(base, model=replace(model, pieces=pieces))
    # An added token outside the vocabulary is numbered from the vocabulary's size, and would move.
    model = replace(model, vocab=base.ids | ids, merges=(*model.merges, *merges))
    return replace(base, model=model)
