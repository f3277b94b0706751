"""The proofs that two models merge alike, against running both on every short word."""

import random
from itertools import product

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.conversion.last_merges import last_merges, unordered_ties
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Piece, PieceModel, RankModel

WORDS = ["".join(word) for size in range(2, 8) for word in product("ab", repeat=size)]
RUNS = [f"{'a' * size}b{'a' * (size // 2)}" for size in range(30)]


def ids(model, words):
    return list(map(Encoder(Pipeline(model)).encode, words))


def test_ranks_with_the_same_last_merges_give_the_same_ids():
    rng = random.Random(0)
    alike = 0
    for _ in range(100):
        tokens, merges = ["a", "b"], []
        for _ in range(5):
            merges.append(tuple(rng.choices(tokens, k=2)))
            tokens.append("".join(merges[-1]))
        vocab = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
        listed = MergeModel(vocab, tuple(merges), ignore_merges=True)
        if last_merges(listed) == last_merges(RankModel(vocab)):
            alike += 1
            assert ids(listed, WORDS) == ids(RankModel(vocab), WORDS)
    assert 10 < alike < 100


def pieces(scores):
    letters = [Piece("<unk>", 0, "unknown"), Piece("a", -9), Piece("b", -9)]
    return PieceModel((*letters, *(Piece(text, score) for text, score in scores.items())))


def test_tied_runs_of_one_character_can_be_put_in_an_exact_order():
    rng = random.Random(0)
    for _ in range(100):
        runs = {"a" * size: -1 for size in [2, *rng.sample(range(3, 12), 5)]}
        model = pieces(runs | {"ab": rng.choice([0, -2]), "ba": rng.choice([1, -3])})
        merges = last_merges(model)
        assert unordered_ties(model, merges) == []
        assert ids(MergeModel(model.vocab, merges), RUNS) == ids(model, RUNS)


def test_other_ties_are_named():
    model = pieces({"ab": -1, "ba": -1})  # "aba" takes the first, and "bab" the second
    assert unordered_ties(model, last_merges(model)) == ["ab", "ba"]
