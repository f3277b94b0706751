"""The commands beside subword-nmt's: the same bytes, for every flag and their combinations."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from subword_nmt import apply_bpe, get_vocab, learn_bpe, learn_joint_bpe_and_vocab

from bpelab import Convention
from bpelab_tui import commands
from tests import generators
from tests.conftest import put
from tests.oracles import reference_apply, reference_learn, reference_vocabulary

REFERENCE = str(Path(sys.executable).with_name("subword-nmt"))


def reference(*arguments, stdin=""):
    return subprocess.run(
        [REFERENCE, *arguments], input=stdin.encode(), capture_output=True, check=True
    )


def test_the_reference_corpus_gives_the_reference_files(shared, cli, each_kernel):
    corpus, codes = (shared / "snmt/corpus.en").read_bytes(), shared / "snmt/bpe.ref"
    segmented = (shared / "snmt/corpus.bpe.ref.en").read_bytes()
    assert cli("learn-bpe", "-s", 1000, stdin=corpus).data == codes.read_bytes()
    assert cli("apply-bpe", "-c", codes, stdin=corpus).data == segmented
    assert cli("restore", stdin=segmented).data == corpus


@pytest.mark.parametrize("seed", range(60))
def test_apply_bpe_with_random_flags(seed, cli, each_kernel):
    rng = random.Random(seed)
    has_filter = rng.random() < 0.5
    text = generators.text(rng, gaps=generators.GAPS + generators.ENDERS * (not has_filter))
    convention = (
        Convention.SEPARATE if not has_filter and rng.random() < 0.4 else Convention.ATTACHED
    )
    _, codes = generators.odd_table(rng, text, convention)
    flags, options = ["-c", put("codes", codes), "--num-workers", rng.choice([-1, 1, 3])], {}

    def maybe(name, spellings, value):
        if rng.random() < 0.5:
            flags.extend([rng.choice(spellings), *(value if isinstance(value, list) else [value])])
            options[name] = value

    maybe("merges", ["-m", "--merges"], rng.randrange(-1, 30))
    maybe("separator", ["-s", "--separator"], rng.choice(["￭", "+", "@@@"]))
    if has_filter:
        own = reference_vocabulary(reference_apply(codes, text, **options))
        options["vocabulary"] = rng.choice([own, generators.foreign_vocabulary(rng, own)])
        flags += ["--vocabulary", put("vocab", options["vocabulary"])]
        maybe("threshold", ["--vocabulary-threshold"], rng.choice([0, 2, 5, 20, 9999]))
    maybe(
        "glossaries",
        ["--glossaries"],
        rng.sample(["ab", "a+", "[洲统]", r"\d*", "b.", "(?:é|@)a"], 2),
    )
    maybe("dropout", ["--dropout"], rng.choice([0.1, 0.5, 1]))
    flags += ["--seed", seed]
    result = cli("apply-bpe", *flags, stdin=text)
    assert (result.status, result.out) == (0, reference_apply(codes, text, seed=seed, **options))


@pytest.mark.parametrize("seed", range(25))
def test_learn_bpe_and_get_vocab_with_random_flags(seed, cli, each_kernel):
    rng = random.Random(seed)
    text = generators.text(rng)
    listed = cli("get-vocab", stdin=text).out
    assert listed == reference_vocabulary(text)
    size, least, is_dict, total = rng.randrange(70), rng.randint(1, 6), seed % 2, seed % 3 == 0
    source = listed * 2 if is_dict else text
    flags = ["-s", size, "--min-frequency", least, *["--dict-input"] * is_dict, *["-t"] * total]
    assert cli("learn-bpe", *flags, "-i", put("in", source), "-o", "out").status == 0
    expected = reference_learn(
        source, size, min_frequency=least, is_dict=is_dict, total_symbols=total
    )
    assert Path("out").read_bytes().decode() == expected


@pytest.mark.parametrize("seed", range(3))
def test_joint_learning_and_its_log_equal_the_real_commands(seed, cli, each_kernel):
    rng = random.Random(seed)
    inputs = [
        put(name, generators.text(rng, alphabet, [" ", "  ", "\n", "\r\n"]))
        for name, alphabet in (("en", "abc"), ("zh", "非洲a"))
    ]
    flags = [
        "-i",
        *inputs,
        "-s",
        "900",
        "-v",
        "--min-frequency",
        "4",
        *[["-t"], ["--separator", "+"], []][seed],
    ]
    outputs = ["-o", "codes", "--write-vocabulary", "v1", "v2"]
    log = reference("learn-joint-bpe-and-vocab", *flags, *outputs).stderr.decode()
    expected = [Path(name).read_bytes() for name in ("codes", "v1", "v2")]
    ours = cli("learn-joint-bpe-and-vocab", *flags, *outputs).err
    assert [Path(name).read_bytes() for name in ("codes", "v1", "v2")] == expected
    lines = [
        line
        for line in ours.split("\n")
        if line.startswith(("pair", "no pair", "Number", "Reducing"))
    ]
    assert len(lines) == log.count("(frequency") + 1 + 3 * (seed == 0)
    assert all(f"{line}\n" in log for line in lines)


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("learn-bpe", learn_bpe),
        ("apply-bpe", apply_bpe),
        ("get-vocab", get_vocab),
        ("learn-joint-bpe-and-vocab", learn_joint_bpe_and_vocab),
    ],
)
def test_every_flag_and_every_abbreviation_of_the_reference_keeps_its_meaning(name, module):
    parser, theirs = commands.Parser(), module.create_parser()._option_string_actions
    commands.configure(name, parser)
    for flag, action in theirs.items():
        assert parser._option_string_actions[flag].option_strings == action.option_strings
        for prefix in (flag[:size] for size in range(3, len(flag))):
            if sum(other.startswith(prefix) for other in theirs) == 1:
                assert parser.spell_out(prefix) == flag
