"""The native kernel's shortcuts for tokenisers with ids, against the Python kernel."""

import random
from array import array
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from bpelab import kernels
from bpelab.kernels import python
from bpelab.kernels.id_rules import CHAR_OF_BYTE, IdRules
from bpelab.kernels.python.scan import PATTERNS
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from tests.engine.kernels.test_fuzz import BROKEN, ROUNDS
from tests.engine.kernels.test_id_encoder import outcome, random_rules, random_text

# Many of these share their first or last bytes, so a token can hold part of one and fit another.
LOOK_ALIKES = "ab▁éèЩ中丮席亭😀😁🙀"
ALL_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


def spelled(text):
    return text.encode().decode("latin-1").translate(CHAR_OF_BYTE)


def rules_learned_from(rng, words):
    """Rules whose merges join neighbours of these words, so that they do cross characters."""
    spells_bytes, has_ranks = rng.random() < 0.6, rng.random() < 0.5
    rows = [list(spelled(word) if spells_bytes else word) for word in words]
    letters = sorted({letter for row in rows for letter in row})
    if spells_bytes and rng.random() < 0.5:
        letters = [chr(CHAR_OF_BYTE.get(byte, byte)) for byte in range(256)]
    elif rng.random() < 0.5:
        letters = [letter for letter in letters if rng.random() < 0.85]
        if not has_ranks:  # merges then reach across what is dropped or unknown
            stand_in = rng.choice([[], ["<unk>"]])
            rows = [[s for x in row for s in ([x] if x in letters else stand_in)] for row in rows]
    merges = []
    for row in rng.choices(rows, k=rng.choice([5, 30, 120])):
        if len(row) > 1:
            at = rng.randrange(len(row) - 1)
            merges.append((row[at], row[at + 1]))
            row[at : at + 2] = [row[at] + row[at + 1]]
    unreachable = ["".join(row) for row in rng.sample(rows, 3)]
    byte_tokens = rng.choice([[], ALL_BYTE_TOKENS, ALL_BYTE_TOKENS[:0xE0]])
    tokens = [*letters, *map("".join, merges), *unreachable, "<unk>", *byte_tokens]
    ids = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    return IdRules(
        ids,
        merges=None if has_ranks else merges,
        ranks=rng.choice([ids, {t: n // 9 for t, n in ids.items()}]) if has_ranks else None,
        spells_bytes=spells_bytes,
        whole_word_first=rng.random() < 0.5,
        unknown=rng.choice([None, "<unk>", "<unk>", rng.choice(tokens)]),
        fuse_unknown=rng.random() < 0.5,
        byte_fallback=bool(byte_tokens),
    )


def test_cutting_at_seams_changes_no_id(native):
    rng = random.Random(1)
    for _ in range(ROUNDS):
        words = ["".join(rng.choices(LOOK_ALIKES, k=rng.randint(1, 6))) for _ in range(12)]
        rules = rules_learned_from(rng, words)
        encoder, definition = kernels.active().IdEncoder(rules), python.IdEncoder(rules)
        longer = ["".join(rng.choices(words, k=size)) for size in (2, 2, 2, 3, 3, 5, 50)]
        for word in rng.choices(words + longer, k=40):
            expected = outcome(definition.encode_words, [word], 0.0, 0)
            assert outcome(encoder.encode_words, [word], 0.0, 0) == expected, (rules, word)


def test_long_words_that_repeat_themselves_are_merged_in_the_same_order(native):
    rng = random.Random(5)
    for _ in range(ROUNDS // 3):
        units = ["".join(rng.choices("aab中", k=rng.randint(1, 3))) for _ in range(3)]
        rules = rules_learned_from(rng, [unit * 8 for unit in units])
        word = "".join(rng.choice(units) * rng.randint(1, 60) for _ in range(4))
        arguments = [word], rng.choice([0.0, 0.0, 0.3, 0.9]), 7
        expected = outcome(python.IdEncoder(rules).encode_words, *arguments)
        found = outcome(kernels.active().IdEncoder(rules).encode_words, *arguments)
        assert found == expected, (rules, arguments)


@pytest.mark.parametrize("words", [["abc", "abc中"], ["abc中", "abc"]])
def test_a_token_that_no_merge_makes_is_found_only_as_a_whole_word(each_kernel, words):
    ids = {"a": 0, "b": 1, "c": 2, "中": 3, "abc": 4}
    encoder = kernels.active().IdEncoder(IdRules(ids, ranks=ids, whole_word_first=True))
    expected = {"abc": [4], "abc中": [0, 1, 2, 3]}
    for word in words * 3:
        assert encoder.encode_words([word], 0.0, 0) == expected[word]


def test_both_kernels_do_the_same_with_raw_documents(native):
    rng = random.Random(2)
    outcomes = []
    for _ in range(ROUNDS):
        flags = [rng.random() < 0.5 for _ in range(4)]
        rules = random_rules(rng)._replace(
            normalizer=rng.choice([None, PieceNormalizer(b"", (), *flags)]),
            raw_stops=rng.choice([(), ("A1", "A😀"), ("1 ", "é中")]),
            normalized_stops=rng.choice([(), ("▁1",)]),
        )
        encoder, definition = kernels.active().IdEncoder(rules), python.IdEncoder(rules)
        for _ in range(3):
            texts = [random_text(rng) for _ in range(3)]
            settings = (1,), (2, 3), rng.choice([0.0, 0.0, 0.3]), 7
            for method, *arguments in [
                ("encode_one", texts[0]),
                ("encode_raw", [texts[1], texts[2].encode()], *settings),
                ("encode_lines", "\n".join(texts).encode(), *settings),
            ]:
                outcomes.append(outcome(getattr(definition, method), *arguments))
                found = outcome(getattr(encoder, method), *arguments)
                assert found == outcomes[-1], (rules, arguments)
    assert 0 < outcomes.count(None) < len(outcomes) / 2


def test_threads_get_the_right_ids_while_the_cache_grows(native):
    digits = "0123456789"
    ids = {digit: int(digit) for digit in digits} | {a + b: 10 for a in digits for b in digits}
    encoder = kernels.active().IdEncoder(IdRules(ids, merges=[]))
    values = bytes.maketrans(digits.encode(), bytes(range(10)))

    def is_right(seed):
        rng = random.Random(seed)
        words = (b"%d\n" % rng.randrange(9000) ** rng.choice([1, 2, 5]) for _ in range(4000))
        block = b"".join(words)
        found, _ = encoder.encode_lines(block, (), (), 0.0, 0)
        return array("I", found) == array("I", iter(block.translate(values, b"\n")))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(24)))


@pytest.mark.parametrize("scanner", PATTERNS)
def test_long_stretches_of_ascii_are_scanned_as_the_pattern_does(native, scanner):
    rng = random.Random(6)
    odd = [*"/\t\r\x0b\x1c@[`{:éÉ中\u0301\xa0\x85٣", "'s", "'LL", "'", " \n", "1234", " " * 70]
    for _ in range(ROUNDS):
        usual = [*rng.sample("aazAZ09 .(\n", 6), " ", "ab", chr(rng.randrange(128))]
        oddness = rng.choice([0, 0.02, 0.1])
        text = "".join(rng.choice(odd if rng.random() < oddness else usual) for _ in range(300))
        assert kernels.active().scan_words(scanner, text) == python.scan_words(scanner, text), text


def test_both_kernels_read_the_same_ranks(native):
    rng = random.Random(3)
    outcomes = []
    for _ in range(10 * ROUNDS):
        ranks = sorted(rng.sample(range(10 ** rng.choice([1, 5, 10])), rng.randint(0, 4)))
        tokens = [rng.choice([b"a", *(rng.randbytes(n) for n in range(1, 10))]) for _ in ranks]
        lines = (b"%s %d" % pair for pair in zip(map(b64encode, tokens), ranks, strict=True))
        data = b"\n".join(lines) + rng.choice([b"", b"\n"])
        if rng.random() < 0.6:
            at = rng.randint(0, len(data))
            odd = rng.choice([b"", b"=", b"==", b" ", b"\n", b"\r", b"-", b"+", b"0", b"\xff"])
            data = data[:at] + odd + data[at + rng.randint(0, 2) :]
        outcomes.append(python.clean_ranks(data, 8))
        found = kernels.active().clean_ranks(data, 8)
        assert repr(found) == repr(outcomes[-1]), data
    assert 0.1 < outcomes.count(None) / len(outcomes) < 0.9


def test_both_kernels_say_the_same_of_a_block(native):
    rng = random.Random(4)
    for _ in range(ROUNDS):
        block = "".join(random_text(rng) for _ in range(8)).encode()
        at = rng.randint(0, len(block))
        block = block[:at] + rng.choice([b"", rng.choice(BROKEN)]) + block[at:]
        assert kernels.active().is_utf8(block) == python.is_utf8(block), block
        assert kernels.active().count_line_feeds(block) == block.count(b"\n"), block


def test_utf8_is_judged_at_the_edges_of_every_range(native):
    edges = bytes.fromhex("00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")
    for first, second, third, fourth in product(edges, edges, b"a\x80\xbf\xc2", b"a\x80\xc2"):
        four = bytes([first, second, third, fourth])
        for block in (four, four[:3], b"a" * 30 + four + b"a" * 40):
            assert kernels.active().is_utf8(block) == python.is_utf8(block), block


def test_ids_are_packed_little_endian(each_kernel):
    pack_ids = kernels.active().pack_ids
    assert pack_ids(array("I"), 2) == b""
    assert pack_ids(array("I", [1, 255]), 1) == b"\x01\xff"
    assert pack_ids(array("I", [1, 0xFFFE]), 2) == b"\x01\x00\xfe\xff"
    assert pack_ids(array("I", [0x01020304]), 4) == b"\x04\x03\x02\x01"
