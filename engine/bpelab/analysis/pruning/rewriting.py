"""The tokeniser that is left when tokens are removed, or marked to be split."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bpelab.analysis.pruning.table import Flags, TokenTable
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, Model, Piece, PieceModel


class Pruned(NamedTuple):
    """A shrunk tokeniser, and the new id of each token that stays, by its old id."""

    pipeline: Pipeline
    id_map: dict[int, int]


def _marked(piece: Piece, is_split: bool) -> Piece:
    if len(piece.text) == 1 or piece.kind not in ("normal", "unused"):
        return piece
    return replace(piece, kind="unused" if is_split else "normal")


def _model(model: Model, id_map: Mapping[int, int], split: Collection[int]) -> Model:
    if isinstance(model, PieceModel):
        pieces = (_marked(model.pieces[old], old in split) for old in id_map)
        return replace(model, pieces=tuple(pieces))
    vocab = {token: id_map[old] for token, old in model.vocab.items() if old in id_map}
    if not isinstance(model, MergeModel):
        return replace(model, vocab=vocab)
    prefix_length = len(model.continuing_subword_prefix or "")
    merges = tuple(
        (left, right)
        for left, right in model.merges
        if left in vocab and right in vocab and left + right[prefix_length:] in vocab
    )
    return replace(model, vocab=vocab, merges=merges)


def rewritten(table: TokenTable, is_removed: Flags, is_split: Flags) -> Pruned:
    """The tokeniser without the removed rows. The others keep their order, and have dense ids."""
    pipeline = table.pipeline
    kept = np.flatnonzero(~is_removed).tolist()
    id_map = {table.ids[row]: new for new, row in enumerate(kept)}
    split = {table.ids[row] for row in np.flatnonzero(is_split).tolist()}
    added = (replace(token, id=id_map[token.id], stated_id=None) for token in pipeline.added_tokens)
    template = Template(
        tuple(id_map[old] for old in pipeline.template.before),
        tuple(id_map[old] for old in pipeline.template.after),
    )
    model = _model(pipeline.model, id_map, split)
    changed = replace(pipeline, model=model, added_tokens=tuple(added), template=template)
    return Pruned(changed, id_map)
