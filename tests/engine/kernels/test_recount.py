"""The kernels that follow a text while a model loses tokens, against encoding it at each step."""

import random
from array import array
from collections import Counter

import pytest

from bpelab import BpeError, kernels
from bpelab.kernels import python
from bpelab.kernels.id_rules import IdRules
from bpelab.kernels.rules import pack
from bpelab.kernels.schedule import NEVER, Schedule
from bpelab.kernels.text_rules import escaped
from tests.engine.kernels.test_fuzz import ROUNDS

STEPS = range(6)
LETTERS = "aaabb \né"
BYTE_TOKENS = ["<0xC3>", "<0xA9>"]


def schedule_of(removed_at, split_at):
    return Schedule(array("i", removed_at).tobytes(), array("i", split_at).tobytes())


def random_case(rng):
    """Rules with dense ids, the steps at which tokens are removed and split, and words."""
    has_ranks = rng.random() < 0.5
    prefix = "##" if not has_ranks and rng.random() < 0.2 else ""
    suffix = "</w>" if not has_ranks and rng.random() < 0.2 else ""
    words = ["".join(rng.choices(LETTERS, k=rng.choice([1, 2, 3, 5, 9, 40]))) for _ in range(8)]
    spelled = [[word[0], *(prefix + char for char in word[1:])] for word in words]
    for symbols in spelled:
        symbols[-1] += suffix
    letters = list(dict.fromkeys(s for symbols in spelled for s in symbols if "é" not in s))
    basic = ["<unk>", *BYTE_TOKENS, *letters]
    merges = []
    for symbols in rng.choices(spelled, k=70):
        at = rng.randrange(len(symbols))
        pair = tuple(symbols[at : at + 2])
        if len(pair) == 2 and (has_ranks or "é" not in "".join(pair)):
            merges.append(pair)
            symbols[at : at + 2] = [pair[0] + pair[1][len(prefix) :]]
    made = [left + right[len(prefix) :] for left, right in merges]
    tokens = list(dict.fromkeys([*basic, *made, *(word for word in words[:3] if word[1:])]))
    if rng.random() < 0.4:
        rng.shuffle(merges)
    ranks = {token: rng.randint(0, rng.choice([3, 99])) for token in tokens[len(basic) :]}
    rules = IdRules(
        {token: number for number, token in enumerate(tokens)},
        merges=None if has_ranks else merges,
        ranks=ranks if has_ranks else None,
        whole_word_first=rng.random() < 0.3,
        prefix=prefix,
        suffix=suffix,
        unknown=rng.choice(["<unk>", "<unk>", None]),
        fuse_unknown=rng.random() < 0.5,
        byte_fallback=rng.random() < 0.5,
    )

    def steps(share):
        return [
            rng.choice(STEPS) if token not in basic and rng.random() < share else NEVER
            for token in tokens
        ]

    split_at = steps(rng.choice([0, 0.6]) if has_ranks else 0)
    return rules, steps(rng.choice([0, 0.3, 1])), split_at, Counter(rng.choices(words, k=20))


def encoded(rules, removed_at, split_at, step, words):
    """The counts that the encoder gives with the model as it is at a step."""
    ids = {token: number for token, number in rules.ids.items() if removed_at[number] > step}
    left = rules._replace(ids=ids, unused=frozenset(t for t in ids if split_at[ids[t]] <= step))
    if rules.ranks is None:
        results = ((a, b, a + b[len(rules.prefix) :]) for a, b in rules.merges)
        left = left._replace(merges=[m[:2] for m in results if all(t in ids for t in m)])
    else:
        left = left._replace(ranks={t: rank for t, rank in rules.ranks.items() if t in ids})
    return Counter(python.IdEncoder(left).encode_words(list(words.elements()), 0.0, 0))


def followed(changes, step):
    rows = array("q", changes)
    counts = Counter()
    for at, number, amount in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        counts[number] += amount * (at <= step)
    return counts


def test_every_step_has_the_counts_of_encoding_again(each_kernel):
    rng = random.Random(1)
    compared = 0
    for _ in range(ROUNDS):
        rules, removed_at, split_at, words = random_case(rng)
        packed = pack({escaped(word): count for word, count in words.items()})
        recounter = kernels.active().Recounter(rules)
        try:
            expected = [encoded(rules, removed_at, split_at, step, words) for step in STEPS]
        except BpeError:
            with pytest.raises(BpeError, match="no token for"):
                recounter.recount(*packed, schedule_of(removed_at, split_at))
            continue
        changes = recounter.recount(*packed, schedule_of(removed_at, split_at))
        assert [followed(changes, step) for step in STEPS] == expected, (rules, words)
        compared += 1
    assert compared > ROUNDS / 2


def test_both_kernels_give_the_same_parts(native):
    rng = random.Random(2)
    for _ in range(ROUNDS):
        rules, removed_at, split_at, _ = random_case(rng)
        asked = [*range(len(rules.ids))], schedule_of(removed_at, split_at)
        expected = python.Recounter(rules).parts(*asked)
        assert kernels.active().Recounter(rules).parts(*asked) == expected, rules


def test_a_schedule_that_lacks_an_id_is_refused(each_kernel):
    recounter = kernels.active().Recounter(IdRules({"a": 0, "b": 1}, merges=[]))
    with pytest.raises(ValueError, match="lacks an id"):
        recounter.recount(*pack({"ab": 1}), schedule_of([NEVER], [NEVER]))
