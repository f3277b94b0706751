"""Extending small random tokenisers, against a learner that encodes all words again and again."""

import random
import struct
from collections import Counter
from itertools import pairwise

import msgspec
import pytest

from bpelab.analysis.savings import savings
from bpelab.corpus.text_counts import count_documents, true_words
from bpelab.encoding.ids.encoder import Encoder
from bpelab.encoding.ids.token_trees import TokenTrees
from bpelab.errors import BpeError
from bpelab.kernels.python.ids import WordMerger
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.appending import appended
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Piece, PieceModel, RankModel
from bpelab.schemes.pipeline.pre_tokenizers import CharDelimiterSplit
from bpelab.training.extension import Extension
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens
from bpelab.training.token_parts import TokenParts, token_parts

BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
AT_BARS = (CharDelimiterSplit("|"),)


def numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def random_strings(chance, letters, count, longest):
    sizes = (chance.randint(2, longest) for _ in range(count))
    return list(dict.fromkeys("".join(chance.choices(letters, k=size)) for size in sizes))


def random_merge_model(chance):
    prefix = chance.choice(["", "", "##"])
    suffix = chance.choice(["", "", "</w>"])
    tokens = [
        start + char + end for char in "abc" for start in {"", prefix} for end in {"", suffix}
    ]
    tokens = sorted(set(tokens))
    merges = []
    for _ in range(chance.randint(0, 8)):
        left = chance.choice([t for t in tokens if not (suffix and t.endswith(suffix))])
        right = chance.choice([t for t in tokens if t.startswith(prefix)])
        merges.append((left, right))
        tokens.append(left + right[len(prefix) :])
    chance.shuffle(merges)
    has_bytes = chance.random() < 0.4
    return MergeModel(
        numbered(["<unk>", *tokens, *random_strings(chance, "abc", 3, 4), *BYTES * has_bytes]),
        tuple(merges),
        unk_token=chance.choice(["<unk>", None]),
        continuing_subword_prefix=prefix or None,
        end_of_word_suffix=suffix or None,
        fuse_unk=chance.random() < 0.5,
        byte_fallback=has_bytes,
        ignore_merges=not suffix and chance.random() < 0.4,
    )


def random_rank_model(chance):
    return RankModel(numbered([*"abc#éж", *random_strings(chance, "abc", 10, 4)]))


def random_piece_model(chance):
    has_bytes = chance.random() < 0.5
    pieces = [Piece("<unk>", 0, "unknown"), *(Piece(t, 0, "byte") for t in BYTES * has_bytes)]
    for text in random_strings(chance, "abc", 10, 4):
        score = chance.choice([-1.0, -2.0, -3.5, -1e9])
        pieces.append(Piece(text, score, chance.choice(["normal", "normal", "unused"])))
    return PieceModel((*pieces, *(Piece(char, -9.0) for char in "abc")), has_bytes)


def random_case(seed):
    chance = random.Random(seed)
    model = (random_merge_model, random_merge_model, random_rank_model, random_piece_model)[
        seed % 4
    ](chance)
    added = () if isinstance(model, PieceModel) else (AddedToken(len(model.vocab), "<s>"),)
    words = random_strings(chance, "aaabbbcc#éж", 14, 8)
    lines = ["|".join(chance.choices([*words, "<s>"], k=5)) for _ in range(8)]
    extension = Extension(Pipeline(model, added, (), AT_BARS), min_count=chance.choice([1, 1, 9]))
    return extension, lines


def learned(extension, lines, wanted):
    counts = count_documents(lines, extension.reading)
    plan = LearningPlan([counts.words], trainer=extension)
    return plan.start, learn_tokens(plan, wanted).merges, counts


def would_wake_an_old_token(token, base):
    """Whether it is the first few of the parts at which an old token stalls, or all but one."""
    rules = base.model.rules()._replace(whole_word_first=False, unused=frozenset())
    for old in rules.ranks or ():
        parts = [symbol.text for symbol in WordMerger(rules).symbols(old)]
        starts = ["".join(parts[:size]) for size in range(2, len(parts))]
        if starts and token in [*starts, "".join(parts[1:])]:
            return True
    return False


def by_brute_force(base, letters, words, wanted):
    """Encode every word with the tokeniser so far, append its best pair, and begin again."""
    merges = []
    while len(merges) < wanted:
        pipeline = appended(base, letters, merges)
        rules = pipeline.model.rules()._replace(unused=frozenset())
        merger = WordMerger(rules)
        counts = Counter()
        for word, count in words:
            if rules.prefix and word.startswith(rules.prefix):
                continue
            for left, right in pairwise(merger.symbols(word)):
                if {left.origin, right.origin}.isdisjoint({"byte", "unknown"}):
                    counts[left.text, right.text] += count

        def order(pair, counts=counts, prefix=rules.prefix):
            # Under a subword prefix, a token that begins a word sorts after one that doesn't.
            is_inner = [token.startswith(prefix) and token != prefix for token in pair]
            return -counts[pair], not is_inner[0], pair

        for left, right in sorted(counts, key=order):
            token = left + right[len(rules.prefix) :]
            is_inner = left.startswith(rules.prefix) and left != rules.prefix
            if token in pipeline.ids or would_wake_an_old_token(token, base):
                continue
            if rules.prefix and not is_inner and token[:2] == "##" and token != "##":
                continue
            if isinstance(base.model, PieceModel) and not fits_a_piece(token):
                continue
            merges.append((left, right))
            break
        else:
            break
    return merges


def fits_a_piece(token):
    """Whether its letters are all of one script."""
    return any(set(token) <= set(script) for script in ("abcé", "ж", "#<>"))


@pytest.mark.parametrize("seed", range(48))
def test_the_merges_are_those_of_encoding_anew_after_each(each_kernel, seed):
    extension, lines = random_case(seed)
    start, merges, counts = learned(extension, lines, 25)
    words = list(true_words(counts.words))
    assert merges
    assert start.token_pairs(merges) == by_brute_force(extension.base, start.letters, words, 25)


@pytest.mark.parametrize("seed", range(48))
def test_old_ids_stay_and_new_tokens_are_reachable_and_the_figures_are_true(each_kernel, seed):
    extension, lines = random_case(seed)
    base = extension.base
    start, merges, counts = learned(extension, lines, 25)
    merges = merges[: random.Random(seed).randint(1, 25)]
    after = start.pipeline(merges)
    assert base.ids.items() <= after.ids.items()
    new = token_parts(start, merges)
    assert [token.id for token in new] == list(range(base.vocab_size, after.vocab_size))
    trees = TokenTrees(after.model)
    for token in new:
        assert tuple(after.ids[part.text] for part in trees.of(token.token).parts) == token.parts
        assert all(number < base.vocab_size for number in token.old_ids)

    old, extended = Encoder(base), Encoder(after)
    found = savings(base, after, counts)
    assert found.tokens_before == sum(len(old.encode(line)) for line in lines)
    assert found.tokens_after == sum(len(extended.encode(line)) for line in lines)
    words = [
        word
        for line in lines
        for word in line.replace("<s>", "|" * (seed % 4 < 3) or "<s>").split("|")
    ]
    assert found.changed_words == sum(old.encode(word) != extended.encode(word) for word in words)
    for word in random_strings(random.Random(seed), "abc", 40, 9):
        assert len(extended.encode(word)) <= len(old.encode(word))
    assert extension.start(start.seed).pipeline(merges) == after


def small(model, lines, wanted, **options):
    start, merges, _ = learned(
        Extension(Pipeline(model, (), (), AT_BARS), **options), lines, wanted
    )
    return start, merges


def test_missing_letters_come_first_and_stand_for_their_bytes():
    vocab = numbered([*BYTES, "a"])
    start, merges = small(
        MergeModel(vocab, (), byte_fallback=True), ["жé|жéa|ж\tz|я"], 2, min_count=2
    )
    # A tab and `z` are one token each already, and `я` is too rare.
    assert token_parts(start, merges) == [
        TokenParts(257, "ж", (), (0xD0, 0xB6)),
        TokenParts(258, "é", (), (0xC3, 0xA9)),
        TokenParts(259, "жé", (257, 258), (0xD0, 0xB6, 0xC3, 0xA9)),
        TokenParts(260, "жéa", (259, 256), (0xD0, 0xB6, 0xC3, 0xA9, 256)),
    ]
    assert start.missing == {"ж": 3, "é": 2, "я": 1}


def test_only_the_commonest_letters_are_added_if_their_number_is_limited():
    start, _ = small(MergeModel({"?": 0}, (), "?"), ["cbbaaa"], 0, most_letters=2)
    assert start.letters == ("a", "b")


def test_a_letter_whose_bytes_merge_is_left_alone_since_its_text_could_grow():
    vocab = numbered([*BYTES, "a", "a<0xC3>", "a<0xC3><0xA9>"])
    merges = (("a", "<0xC3>"), ("a<0xC3>", "<0xA9>"))
    start, _ = small(MergeModel(vocab, merges, byte_fallback=True), ["aé|ж"], 0)
    assert start.letters == ("ж",)


def test_spaces_and_line_feeds_merge_like_any_letter(each_kernel):
    model = MergeModel(numbered(["a", " ", "a "]), (("a", " "),))
    start, merges = small(model, ["a \n\ufdd0"], 9)
    assert start.pipeline(merges).model.merges[1:] == (("a ", "\n"), ("a \n", "\ufdd0"))


def test_no_new_token_spans_two_words_if_no_old_one_does():
    model = MergeModel(numbered(["▁", "a", "▁a"]), (("▁", "a"),), ignore_merges=True)
    assert small(model, ["▁a▁a▁a▁aa"], 9)[1] == [("▁a", "a")]


def test_text_that_looks_like_a_word_end_marker_is_not_learned_from():
    vocab = numbered(char + end for char in "</w>a" for end in ("", "</w>"))
    start, merges = small(MergeModel(vocab, (), end_of_word_suffix="</w>"), ["a</w>a|aa"], 9)
    assert merges == [("a", "a</w>")]
    words = count_documents(["a</w>a"], Extension(start.base).reading).words
    assert start.unspelled_tokens(words) == 6


def test_a_ranked_model_gets_no_token_that_would_wake_an_unreachable_one():
    # With `ab`, the old `abc` would take the `c` of `abcd`, and `cd` would not be made there.
    _, merges = small(RankModel(numbered([*"abcd", "abc"])), ["abd|abd|abd|abcd"], 9)
    assert merges == [("b", "d"), ("a", "bd"), ("c", "d"), ("b", "cd"), ("a", "bcd")]


@pytest.mark.parametrize("lowest", [0.0, -31999.0, -(2.0**24) + 2, -1e9, -(2.0**30) + 64])
def test_new_pieces_have_falling_scores_as_32_bit_floats(lowest):
    base = Pipeline(PieceModel((Piece("<unk>", 0, "unknown"), Piece("aa", lowest))))
    pieces = appended(base, [chr(0x4E00 + n) for n in range(500)], ()).model.pieces
    scores = [piece.score for piece in pieces[1:]]
    assert list(struct.unpack("501f", struct.pack("501f", *scores))) == scores
    assert all(higher > lower for higher, lower in pairwise(scores))


def test_what_leaves_no_room_is_refused():
    lowest = -(2.0**128 - 2.0**104)
    with pytest.raises(BpeError, match="no new piece can rank below"):
        appended(Pipeline(PieceModel((Piece("aa", lowest),))), ["b"], ())
    with pytest.raises(BpeError, match="the highest id"):
        appended(Pipeline(RankModel({"a": 2**31 - 1})), ["b"], ())


def test_merges_out_of_turn_add_each_token_once_and_need_their_parts():
    start, _ = small(MergeModel(numbered("abc"), ()), ["abc"], 0)
    merges = [("b", "c"), ("a", "b"), ("a", "bc"), ("ab", "c")]
    assert start.pipeline(merges).ids == numbered([*"abc", "bc", "ab", "abc"])
    with pytest.raises(BpeError, match="needs the token 'ab'"):
        start.pipeline([("ab", "c")])


def test_an_extension_can_be_stored():
    extension, _ = random_case(3)
    assert msgspec.json.decode(msgspec.json.encode(extension), type=Extension) == extension
