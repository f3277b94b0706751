"""`PieceTrainer` against the BPE trainer of sentencepiece 0.2.3."""

import io
import random
import re
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest

from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.text_counts import count_text
from bpelab.encoding.ids.encoder import Encoder
from bpelab.errors import BpeError
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.writers.sentencepiece import render
from bpelab.schemes.pipeline.piece_spec import PieceConstraints, _script_ranges
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens, room_for_merges
from tests.conftest import put

pytestmark = pytest.mark.oracle
spm = pytest.importorskip("sentencepiece")

MORE_THAN_ANY_TEXT_GIVES = 50_000
RULES = ["nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf", "identity"]
FRAGMENTS = [
    *"aaabbcAB      0129１２.,-'<>\\]^", "aaaa", "abab", "the", "  ", "▁", "▁▁", "é", "e\u0301",
    *"\u0301ﬁ①ßİ¨Ａ\xa0\u3000\u200b\u200d한٣😀\U0001b170\u1c90", "да", "中文", "かな", "カー",
    "ｶﾞ", "\u1112\u1161", "कि", "<s>", "</s>", "<unk>", "<pad>", "<0x41>", "<2de>", "</w>",
    *"\t\r\0\x1f\x1c\x85\u2028\ufdd0\ufdd2\ufffd",
]  # fmt: skip
SYMBOLS = [
    "<2de>",
    "<s>",
    "<pad>",
    "ab",
    "aba",
    "▁▁",
    "a▁b",
    "▁the",
    "b▁",
    "ﬁ",
    ".",
    "a b",
    "]",
    "\n",
]


def read_model(data):
    return read_pipeline(put("read.model", data))


def their_model(paths, trainer, size, **more):
    options = msgspec.structs.asdict(trainer)
    for name in ("control_symbols", "user_defined_symbols"):
        if symbols := options.pop(name):
            options[name] = list(symbols)
    model = io.BytesIO()
    spm.SentencePieceTrainer.train(
        input=list(map(str, paths)), model_writer=model, model_type="bpe", vocab_size=size,
        num_threads=1, minloglevel=2, **options, **more,
    )  # fmt: skip
    return model.getvalue()


def our_pipeline(paths, trainer, size):
    counts = count_text(paths, trainer.reading, DocumentOptions())
    plan = LearningPlan([counts.words], trainer=trainer)
    learned = learn_tokens(plan, room_for_merges(size, plan.start.tokens))
    return plan.start.pipeline(learned.merges)


def random_text(rng):
    fragments = rng.sample(FRAGMENTS, rng.randint(3, 40))
    weights = [rng.random() ** 4 for _ in fragments]
    lines = [
        "".join(rng.choices(fragments, weights, k=rng.randint(0, 25)))
        for _ in range(rng.randint(1, 40))
    ]
    return "\n".join(["xyz xy", *lines, "a ▅ b"]) + rng.choice(["", "\n", "\r\n"])


def random_trainer(rng):
    symbols = rng.sample(SYMBOLS, rng.choice([0, 0, 2, 5]))
    controls = rng.randint(0, len(symbols))
    unk_id, *other_ids = rng.sample(range(5), 4)
    bos_id, eos_id, pad_id = (rng.choice([number, number, -1]) for number in other_ids)
    defaults = msgspec.structs.asdict(PieceTrainer())
    switched = {
        name: not value
        for name, value in defaults.items()
        if type(value) is bool and rng.random() < 0.3
    }
    return PieceTrainer(
        character_coverage=rng.choice([0.98, 0.99, 0.9995, 1.0]),
        required_chars=rng.choice(["", "", "q", "zЖ中", "\x1f\t"]),
        normalization_rule_name=rng.choice(RULES),
        max_sentence_length=rng.choice([10, 40, 4192, 4192]),
        max_sentencepiece_length=rng.choice([1, 2, 3, 5, 16, 16, 512]),
        control_symbols=tuple(symbols[:controls]),
        user_defined_symbols=tuple(symbols[controls:]),
        unk_id=unk_id, bos_id=bos_id, eos_id=eos_id, pad_id=pad_id, **switched,
    )  # fmt: skip


def check_random_case(seed):
    rng = random.Random(seed)
    text = random_text(rng)
    trainer = random_trainer(rng)
    paths = [put("text.txt", text)]

    ours = our_pipeline(paths, trainer, MORE_THAN_ANY_TEXT_GIVES)
    theirs = their_model(paths, trainer, MORE_THAN_ANY_TEXT_GIVES, hard_vocab_limit=False)
    assert ours == read_model(theirs), (seed, trainer)

    merged = sum(len(piece) > 1 for piece in ours.model.texts_of("normal"))
    size = max(5, ours.vocab_size - rng.randint(0, merged))
    ours = our_pipeline(paths, trainer, size)
    theirs = their_model(paths, trainer, size)
    assert ours == read_model(theirs) == read_model(render(ours)), (seed, trainer)

    loaded = spm.SentencePieceProcessor(model_proto=render(ours))
    reference = spm.SentencePieceProcessor(model_proto=theirs)
    for role in ("unk_id", "bos_id", "eos_id", "pad_id"):
        assert getattr(loaded, role)() == getattr(reference, role)()
    lines = text.split("\n")
    assert list(map(Encoder(ours).encode, lines)) == loaded.encode(lines), (seed, trainer)


@pytest.mark.parametrize("seed", range(25))
def test_random_options_on_awkward_text_give_the_same_model(each_kernel, seed):
    check_random_case(f"{each_kernel} {seed}")


def test_three_real_languages_give_the_same_model(shared, each_kernel):
    paths = []
    for language in ("deu", "jpn", "hin"):
        lines = (shared / "ntrex" / f"{language}.txt").read_bytes().splitlines(keepends=True)
        paths.append(put(language, b"".join(lines[:150])))
    trainer = PieceTrainer()
    assert our_pipeline(paths, trainer, 2500) == read_model(their_model(paths, trainer, 2500))


def test_the_limits_of_size_are_the_same():
    paths = [put("text.txt", "low lower lowest abab aaaa\n")]
    trainer = PieceTrainer()
    with pytest.raises(RuntimeError) as too_large:
        their_model(paths, trainer, 1000)
    most = int(re.search(r"<= (\d+)", str(too_large.value))[1])
    assert our_pipeline(paths, trainer, 1000).vocab_size == most
    with pytest.raises(RuntimeError) as too_small:
        their_model(paths, trainer, 5)
    least = re.search(r"5 vs (\d+)", str(too_small.value))[1]
    with pytest.raises(BpeError, match=rf"\b{least}$"):
        our_pipeline(paths, trainer, 5)


def test_scripts_change_where_they_do_for_the_trainer():
    """Each end of each range is tried beside its neighbour, a digit, and its script's first."""
    firsts = {}
    pairs = set()
    for first, last, script in _script_ranges():
        leader = firsts.setdefault(script, first)
        for code in (first - 1, first, last, last + 1):
            pairs.update([chr(leader) + chr(code), "1" + chr(code)])
    pairs.update(map("".join, pairwise(map(chr, firsts.values()))))
    put("pairs.txt", "".join(f"{pair}\n" for pair in sorted(pairs)))
    trainer = PieceTrainer(
        normalization_rule_name="identity", add_dummy_prefix=False, character_coverage=1.0
    )
    theirs = their_model([Path("pairs.txt")], trainer, 10_000, hard_vocab_limit=False)
    joined = {text for text in read_model(theirs).model.texts_of("normal") if len(text) == 2}
    assert 1000 < len(joined) < len(pairs) - 1000
    assert set(filter(PieceConstraints().allows, pairs)) == joined
