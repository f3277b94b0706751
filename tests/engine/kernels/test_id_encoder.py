"""The kernels that turn text into ids: worked by hand, and against each other on random rules."""

import random
from array import array
from itertools import product

import pytest

from bpelab import BpeError, kernels
from bpelab.kernels import python
from bpelab.kernels.id_rules import CHAR_OF_BYTE, MAX_ID, IdRules, WordCut
from bpelab.kernels.python.ids import WordMerger
from bpelab.kernels.python.scan import PATTERNS
from tests.engine.kernels.test_fuzz import BROKEN, ROUNDS

CHARACTERS = "aaabb▁▁▁  1A'\0\r\né中😀"
CUTS = [
    *(WordCut("scan", name) for name in PATTERNS),
    *(WordCut(kind, chars) for kind in ("before", "around") for chars in ("▁", "1^]😀")),
]
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in sorted(set(CHARACTERS.encode() + b"#</w>"))]
DIGITS_WITHOUT_SEAMS = {str(n): n for n in range(10)} | {f"{n:02}": 10 + n for n in range(100)}


def random_text(rng):
    return "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 2, 4, 9, 20, 70])))


def random_merges(rng, symbols, prefix):
    """Merges that build on the symbols, to which their results are added."""
    merges = []
    for _ in range(rng.choice([0, 10, 80]) if symbols else 0):
        left, right = rng.choices(symbols[: rng.randint(1, len(symbols))], k=2)
        merges.append((left, right))
        symbols.append(left + right[len(prefix) :])
    return rng.choice([merges, rng.sample(merges, len(merges))])


def random_rules(rng):
    def chance(share):
        return rng.random() < share

    has_ranks, spells_bytes = chance(0.5), chance(0.3)
    prefix = rng.choice(["##", "é"]) if not has_ranks and chance(0.2) else ""
    suffix = "</w>" if not has_ranks and chance(0.2) else ""
    letters = CHARACTERS
    if spells_bytes:
        letters = letters.encode().decode("latin-1").translate(CHAR_OF_BYTE)
    unknown = rng.choice([None, None, "<unk>", "<unk>", "<unk>", "b", "▁", "▁a", ""])
    symbols = list(map("".join, product(["", prefix], letters, ["", suffix])))
    symbols = rng.sample([*symbols, *BYTE_TOKENS[:4], "<unk>"], k=len(symbols))
    merges = random_merges(rng, symbols, prefix)
    # With ranks, even a letter of a ranked token can be without an id.
    needed = [] if has_ranks else [text for pair in merges for text in pair]
    needed += [left + right[len(prefix) :] for left, right in merges]
    absent = rng.choice([0, 0.1, 0.4])
    optional = dict.fromkeys([*symbols, *BYTE_TOKENS, unknown or "", "ab", "▁ab▁"])
    tokens = list(dict.fromkeys(needed + [token for token in optional if not chance(absent)]))
    ids = dict(zip(tokens, rng.sample(range(MAX_ID + 1), len(tokens)), strict=True))
    highest_rank = rng.choice([2, MAX_ID])
    ranks = {token: rng.randint(0, highest_rank) for token in tokens if chance(0.9)}
    return IdRules(
        ids,
        merges=None if has_ranks else merges,
        ranks=ranks if has_ranks else None,
        spells_bytes=spells_bytes,
        whole_word_first=chance(0.3),
        prefix=prefix,
        suffix=suffix,
        unused=frozenset(rng.sample(tokens, len(tokens) // 2) if has_ranks and chance(0.4) else ()),
        unknown=unknown,
        fuse_unknown=chance(0.5),
        byte_fallback=chance(0.5),
        cuts=rng.choices(CUTS, k=rng.choice([0, 0, 1, 1, 3])),
    )


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except BpeError as error:
        return str(error)
    except ValueError:
        return "refused"


def random_calls(rng):
    chances = rng.choice([0.0, 0.0, 0.0, 0.1, 0.6, 1.0]), rng.choice([0, 7, (1 << 64) - 1])
    ends = rng.choice([(), (1, MAX_ID)]), rng.choice([(), (2,)])
    texts = [random_text(rng) for _ in range(6)]
    block = "".join(texts).encode()
    if rng.random() < 0.2:
        at = rng.randint(0, len(block))
        block = block[:at] + rng.choice(BROKEN) + block[at:]
    yield "encode_words", texts, *chances
    yield "encode_documents", [texts[0], [], [5, *texts[1:3], 0, 6, texts[3]]], *ends, *chances
    yield "encode_lines", block, *ends, *chances


def test_both_kernels_give_the_same_on_random_rules(native):
    rng = random.Random(1)
    outcomes = []
    for _ in range(ROUNDS):
        rules = random_rules(rng)
        encoder, definition = kernels.active().IdEncoder(rules), python.IdEncoder(rules)
        for method, *arguments in [*random_calls(rng), *random_calls(rng)]:
            outcomes.append(outcome(getattr(definition, method), *arguments))
            assert outcome(getattr(encoder, method), *arguments) == outcomes[-1], (rules, arguments)
    assert 0.5 < sum(not isinstance(each, str) for each in outcomes) / len(outcomes) < 1


def test_cutting_a_word_into_pieces_changes_no_id(each_kernel):
    rng = random.Random(2)
    for _ in range(ROUNDS):
        rules = random_rules(rng)
        encoder, merger = kernels.active().IdEncoder(rules), WordMerger(rules)
        for word in filter(None, [random_text(rng) for _ in range(8)]):
            whole = outcome(merger.symbols, word)
            if not isinstance(whole, str):
                whole = [rules.ids[symbol.text] for symbol in whole]
            assert outcome(encoder.encode_words, [word], 0.0, 0) == whole, (rules, word)


def test_a_merge_reaches_across_a_dropped_character(each_kernel):
    rules = IdRules({"a": 0, "▁": 1, "a▁": 2}, merges=[("a", "▁")])
    assert kernels.active().IdEncoder(rules).encode_words(["a?▁"], 0.0, 0) == [2]


def test_unknown_characters_are_fused_across_an_unknown_word_start(each_kernel):
    rules = IdRules({"a": 0, "<unk>": 1}, ranks={}, unknown="<unk>", fuse_unknown=True)
    assert kernels.active().IdEncoder(rules).encode_words(["a▁?▁a"], 0.0, 0) == [0, 1, 0]


def test_a_line_ends_at_lf_or_crlf_and_keeps_any_other_cr(each_kernel):
    encoder = kernels.active().IdEncoder(IdRules({"a": 1, "\r": 2}, merges=[]))
    ids, ends = encoder.encode_lines(b"\na\r\n\r\r\na\ra\r", (), (), 0.0, 0)
    assert kernels.active().format_ids(array("I", ids), array("Q", ends)) == b"\n1\n2\n1 2 1 2\n"


def test_ids_of_any_size_are_formatted(each_kernel):
    format_ids = kernels.active().format_ids
    assert format_ids(array("I"), array("Q")) == b""
    ids = array("I", [0, 10, 2**32 - 1])
    assert format_ids(ids, array("Q", [2, 2, 3])) == b"0 10\n\n4294967295\n"


@pytest.mark.parametrize("ends", [[2], [1, 0]])
def test_ends_that_do_not_fit_the_ids_are_refused(native, ends):
    with pytest.raises(ValueError, match="don't fit"):
        kernels.active().format_ids(array("I", [1]), array("Q", ends))


def test_a_lone_surrogate_is_refused(native):
    encoder = kernels.active().IdEncoder(IdRules({"a": 0, "\ud800": 1}, merges=[]))
    with pytest.raises(ValueError, match="invalid UTF-8"):
        encoder.encode_documents(["a\ud800"], (), (), 0.0, 0)


@pytest.mark.parametrize("form", ["merges", "ranks"])
def test_a_word_of_a_mebibyte_is_merged(native, form):
    ids = {"a" * 2**power: power for power in range(6)}
    forms = {"merges": [(token, token) for token in ids if token * 2 in ids], "ranks": ids}
    encoder = kernels.active().IdEncoder(IdRules(ids, **{form: forms[form]}))
    assert encoder.encode_words(["a" * (2**20 + 5)], 0.0, 0) == [5] * 2**15 + [2, 0]


def test_more_words_than_the_cache_holds_are_all_right(native):
    encoder = kernels.active().IdEncoder(IdRules(DIGITS_WITHOUT_SEAMS, merges=[]))
    block = b"".join(b"%d\n7\n" % number for number in range(1_200_000))
    ids, _ = encoder.encode_lines(block, (), (), 0.0, 0)
    expected = block.translate(bytes.maketrans(b"0123456789", bytes(range(10))), b"\n")
    assert array("I", ids) == array("I", iter(expected))
