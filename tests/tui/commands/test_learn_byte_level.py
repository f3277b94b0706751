"""`learn-bpe --scheme byte-level` against the BpeTrainer of tokenizers."""

import json
import random
from pathlib import Path

import pytest

from bpelab import read_tokenizer
from bpelab.schemes.patterns import NAMED_PATTERNS
from tests import generators
from tests.conftest import put

LEARN = ("learn-bpe", "--scheme", "byte-level")
LETTERS = [*generators.ALPHABETS, ["a", "B", "'s", "12", "é", "\t", "\0", "<s>"]]


def reference(paths, size, pattern=None, special_tokens=(), min_frequency=0):
    tokenizers = pytest.importorskip("tokenizers")
    steps = tokenizers.pre_tokenizers
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = steps.ByteLevel(add_prefix_space=False, use_regex=not pattern)
    if pattern:
        split = steps.Split(tokenizers.Regex(pattern), "isolated")
        tokenizer.pre_tokenizer = steps.Sequence([split, tokenizer.pre_tokenizer])
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=min_frequency,
        special_tokens=list(special_tokens),
        initial_alphabet=steps.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train(list(map(str, paths)), trainer)
    return tokenizer.to_str(pretty=True)


@pytest.mark.oracle
@pytest.mark.parametrize("seed", range(24))
def test_the_file_is_the_reference_trainers_on_random_text(cli, each_kernel, seed):
    rng = random.Random(seed)
    gaps = generators.GAPS + generators.ENDERS
    paths = [put(name, generators.text(rng, rng.choice(LETTERS), gaps)) for name in "ab"]
    size = rng.randint(262, 700)
    least = rng.choice([0, 0, 3])
    specials = rng.sample(["<s>", "ab", "a", "aa", "<|end of text|>"], rng.randint(0, 3))
    pattern = rng.choice([None, "llama3", "o200k", r"[ab]+|\s+", r".{1,5}"])
    flags = ["--vocab-size", size, "--min-frequency", least]
    flags += ["--special-tokens", *specials] if specials else []
    flags += ["--pattern", pattern] if pattern else []
    done = cli(*LEARN, *flags, "-i", *paths)
    assert done.out == reference(paths, size, NAMED_PATTERNS.get(pattern, pattern), specials, least)


@pytest.mark.oracle
def test_the_file_is_the_reference_trainers_on_twelve_languages(cli, native, shared):
    paths = sorted((shared / "ntrex").glob("*.txt"))
    done = cli(*LEARN, "--vocab-size", 6000, "--special-tokens", "<|endoftext|>", "-i", *paths)
    assert done.out == reference(paths, 6000, special_tokens=["<|endoftext|>"])


def test_a_worked_example(cli, each_kernel):
    """`l o` and `o w` tie, and `l` has the lower id. The line feed is a word of its own."""
    done = cli(*LEARN, "-s", 3, "--special-tokens", "<s>", stdin="low low lower\n")
    model = json.loads(done.out)["model"]
    assert model["merges"] == [["l", "o"], ["lo", "w"], ["Ġ", "low"]]
    assert [model["vocab"][token] for token in ("<s>", "!", "lo", "Ġlow")] == [0, 1, 257, 259]


@pytest.mark.parametrize("pattern", ["gpt2", "cl100k", "[a-z]+"])
def test_any_text_survives_a_round_trip(cli, pattern):
    cli(*LEARN, "-s", 5, "--pattern", pattern, "-o", "t.json", stdin="the theme, then 12345\n")
    tokenizer = read_tokenizer("t.json")
    text = "the \0 தமிழ்\r\n😀 \x85 12345 "
    assert tokenizer.decode(tokenizer.encode(text)) == text


def test_cl100ks_pattern_keeps_its_meaning_when_it_is_pasted(cli):
    done = cli(*LEARN, "-s", 9, "--pattern", NAMED_PATTERNS["cl100k"], stdin="12345\n")
    assert max(map(len, json.loads(done.out)["model"]["vocab"])) == 3


def test_a_size_below_the_alphabet_is_refused_before_the_text_is_read(cli):
    done = cli(*LEARN, "--vocab-size", 256, "--special-tokens", "<s>", "-i", "absent", "-o", "t")
    assert done.refused("256 is too small", "257")
    assert not Path("t").exists()


def test_a_size_that_the_text_cannot_reach_is_said(cli):
    done = cli(*LEARN, "--vocab-size", 1000, stdin="abc\n")
    assert "reaches only 258 tokens, not 1,000" in done.err
    assert len(json.loads(done.out)["model"]["vocab"]) == 258


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--special-tokens", "<é>"], "would not survive decoding"),
        (["--special-tokens", "<s>", "<s>"], "given twice"),
        (["--special-tokens", ""], "empty"),
        (["--pattern", "gtp2"], "did you mean gpt2"),
        (["--pattern", "(a"], "pattern"),
        (["-i", "/dev/null"], "no text"),
    ],
)
def test_bad_options_are_refused(cli, flags, message):
    assert cli(*LEARN, *flags, stdin="abc\n").refused(message)


@pytest.mark.parametrize(
    "flags",
    [
        [*LEARN, "--textbook"],
        [*LEARN, "-t"],
        [*LEARN, "--columns"],
        [*LEARN, "-s", "5", "--vocab-size", "300"],
        ["learn-bpe", "--vocab-size", "300"],
        ["learn-bpe", "--special-tokens", "<s>"],
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(cli, flags):
    done = cli(*flags, stdin="abc\n")
    assert (done.status, done.out) == (2, "")
