import random
from itertools import product

from bpelab.analysis.token_kinds import TokenKind, token_kinds
from bpelab.encoding.ids.encoder import Encoder
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Piece, PieceModel, RankModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel


def numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def kinds_by_spelling(pipeline):
    return {pipeline.spellings[n]: kind.value for n, kind in token_kinds(pipeline).items()}


def test_a_merge_that_an_earlier_one_forestalls_makes_an_unreachable_token(each_kernel):
    vocab = numbered(["<unk>", "a", "b", "c", "ab", "bc", "abc", "<0x0A>", "<unk>a"])
    merges = (("a", "b"), ("b", "c"), ("a", "bc"), ("<unk>", "a"))
    model = MergeModel(vocab, merges, unk_token="<unk>", byte_fallback=True)
    added = (AddedToken(9, "<s>"), AddedToken(10, "cc", special=False))
    assert kinds_by_spelling(Pipeline(model, added)) == {
        "<unk>": "unknown",
        **dict.fromkeys("abc", "letter"),
        **dict.fromkeys(["ab", "bc", "<unk>a"], "merged"),
        "abc": "unreachable",
        "<0x0A>": "byte fallback",
        "<s>": "special",
        "cc": "added",
    }


def test_lookup_reaches_only_tokens_of_whole_characters(each_kernel):
    model = RankModel(numbered(["a", "Ã", "aaa", "aaÃ", "xyz"]))
    kinds = kinds_by_spelling(Pipeline(model, pre_tokenizers=(ByteLevel(False),)))
    assert list(kinds.values()) == ["byte", "byte", "lookup-only", "unreachable", "lookup-only"]


def test_pieces_keep_their_kinds_and_merge_through_unused_ones(each_kernel):
    pieces = [
        (Piece("<unk>", 0, "unknown"), "unknown"),
        (Piece("<s>", 0, "control"), "special"),
        (Piece("<sep>", 0, "user-defined"), "added"),
        (Piece("ab", -1, "unused"), "unused piece"),
        (Piece("abb", -2), "merged"),
        (Piece("bbb", -3), "unreachable"),
        (Piece("b", -4), "letter"),
    ]
    kinds = token_kinds(Pipeline(PieceModel(tuple(piece for piece, _ in pieces))))
    assert [kind.value for kind in kinds.values()] == [kind for _, kind in pieces]


def test_the_reachable_tokens_are_those_that_some_word_gives(each_kernel):
    rng = random.Random(1)
    words = ["".join(word) for size in range(1, 8) for word in product("ab", repeat=size)]
    unreachable = 0
    for prefix, suffix in list(product(["", "##"], ["", "</w>"])) * 5:
        tokens = ["".join(parts) for parts in product(["", prefix], "ab", ["", suffix])]
        merges = []
        while len(merges) < 25:
            left, right = rng.choices(tokens, k=2)
            joined = left + right[len(prefix) :]
            fits = right.startswith(prefix) and not (suffix and left.endswith(suffix))
            if fits and joined.count("a") + joined.count("b") <= 4:
                merges.append((left, right))
                tokens.append(joined)
        # The letter c is dropped, so it can stand on either side of any token.
        pipeline = Pipeline(MergeModel(numbered(tokens), tuple(merges), None, prefix, suffix))
        encoder = Encoder(pipeline)
        texts = map("".join, product(["", "c"], words[:62], ["", "c"]))
        seen = {number for text in [*words, *texts] for number in encoder.encode(text)}
        kinds = token_kinds(pipeline)
        assert seen == {n for n, kind in kinds.items() if kind is not TokenKind.UNREACHABLE}
        unreachable += len(kinds) - len(seen)
    assert unreachable > 20
