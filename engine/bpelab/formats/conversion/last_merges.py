"""The last merge of each token, which is all that a model's merging comes down to.

Wherever a token is made, it is made as it is from its own spelling. So no other pair ever joins,
and two models with the same last merges in the same order merge every word alike.
"""

from collections.abc import Sequence
from itertools import zip_longest

from bpelab.codes import Pair
from bpelab.encoding.ids.token_trees import TokenTrees
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.formats.tokenizers.ranked_tokens import recover_merges
from bpelab.schemes.pipeline.models import Model, PieceModel, RankModel


def last_merges(model: Model) -> tuple[Pair, ...]:
    """The merges that the model makes, best first. Of tied ones, the longest is first."""
    vocab = model.vocab
    if isinstance(model, RankModel):
        merges, _ = recover_merges(sorted(vocab, key=vocab.__getitem__), "")
        return merges
    made = [tree for tree in map(TokenTrees(model).of, vocab) if tree and tree.parts]
    made.sort(key=lambda tree: (tree.rank, -len(tree.text)))
    return tuple((tree.parts[0].text, tree.parts[1].text) for tree in made)


def unordered_ties(model: PieceModel, merges: Sequence[Pair]) -> list[str]:
    """The pieces with tied scores for which the order of `merges` may not be exact.

    Of tied pieces the leftmost is made first, and a list can't say that. But if they are runs of
    one character that no other piece repeats, the leftmost is always the longest.
    """
    scores = {piece.text: piece.score for piece in model.pieces}
    made = [left + right for left, right in merges]
    groups: dict[float, list[str]] = {}
    for token in made:
        groups.setdefault(scores[token], []).append(token)
    ties = []
    for group in groups.values():
        if len(group) < 2:
            continue
        letters = set("".join(group))
        doubled = group[0][0] * 2
        if len(letters) > 1 or sum(doubled in token for token in made) > len(group):
            ties += group
    return ties


def require_same(merges: Sequence[Pair], others: Sequence[Pair], rule: str) -> None:
    """Refuse unless two models have the same last merges. `rule` is how the other one merges."""
    for merge, other in zip_longest(merges, others):
        if merge != other:
            token = excerpt("".join(other or merge))
            raise BpeError(f"the ids can't be kept: {rule}, and so makes {token} out of turn")
