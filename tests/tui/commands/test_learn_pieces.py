"""`learn-bpe --scheme sentencepiece`."""

from pathlib import Path
from typing import get_args

import msgspec
import pytest

from bpelab.formats.pipeline_files import read_pipeline
from bpelab.schemes.trainers import piece_normalization
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab_tui import commands
from bpelab_tui.commands.shared.piece_flags import piece_trainer
from tests.conftest import ROOT, put

SAMPLES = sorted(map(str, (ROOT / "sample_data/parallel").glob("train.*")))
LEARN = ("learn-bpe", "--scheme", "sentencepiece", "-o", "x.model")


def pieces():
    return [piece.text for piece in read_pipeline("x.model").model.pieces]


def trainer_of(*arguments):
    commands.configure("learn-bpe", parser := commands.Parser())
    return piece_trainer(parser.parse_args(arguments))


def test_a_model_worked_by_hand(cli):
    # `ab` and `▁a` both occur three times, and `a` is the lower character.
    result = cli(*LEARN, "--vocab-size", 9, stdin="ab ａｂ  abc\n")
    assert (result.status, result.err) == (0, "learned 2 merges: 9 tokens in all\n")
    assert pieces() == ["<unk>", "<s>", "</s>", "ab", "▁ab", "a", "b", "▁", "c"]
    assert cli("encode", "-c", "x.model", stdin="abc x\n").out == "4 8 7 0\n"


def test_a_size_beyond_the_pairs_is_filled_with_spent_ones_and_says_so(cli):
    result = cli(*LEARN, "--vocab-size", 100, stdin="ab\n")
    assert pieces()[3:] == ["ab", "▁ab", "▁a", "a", "b", "▁"]
    assert "has pairs for only 8 tokens" in result.err
    assert "reaches only 9 tokens, not 100" in result.err


def test_a_minimum_frequency_stops_without_filling(cli):
    cli(*LEARN, "--vocab-size", 100, "--min-frequency", 2, stdin="ab ab c\n")
    assert [piece for piece in pieces()[3:] if len(piece) > 1] == ["ab", "▁ab"]


def test_skipped_lines_are_counted(cli):
    put("text", f"ab\n{'c' * 11}\n{'é' * 6}\nd▅\n{'e' * 10}\n")
    result = cli(*LEARN, "-s", 0, "--max-sentence-length", 10, "-i", "text")
    assert "text: skipped 2 of 5 lines as longer than 10 bytes" in result.err
    assert "text: skipped 1 of 5 lines for holding ▅" in result.err
    assert pieces()[3:] == ["e", "▁", "a", "b"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vocab-size 5", "alone take 6"),
        ("--vocab-size 7 --pad-id 7", "at least 8 pieces"),
        ("--vocab-size 100 --pad-id 50", "<pad> can't have the id 50 in a vocabulary of 10"),
        ("--pad-id 1", "<s> and <pad> can't both have the id 1"),
        ("--unk-id -1 --byte-fallback", "<unk> needs an id"),
        ("--character-coverage 0.5", "from 0.98 to 1, not 0.5"),
        ("--character-coverage nan", "not nan"),
        ("--max-sentencepiece-length 0", "from 1 to 512"),
        ("--max-sentence-length 9", "from 10 to"),
        ("--control-symbols x --special-tokens x", "'x' is defined twice"),
        ("--user-defined-symbols <unk>", "'<unk>' is defined twice"),
        ("--user-defined-symbols <0x00> --byte-fallback", "'<0x00>' is defined twice"),
        ("--user-defined-symbols a,,b", "can't be empty"),
        ("--user-defined-symbols x --required-chars x", "both a symbol and a required character"),
        ("--required-chars ▅", "can't be a required character"),
    ],
)
def test_options_that_make_no_model_are_refused(cli, arguments, cause):
    assert cli(*LEARN, *arguments.split(), stdin="ab\n").refused(cause)
    assert not Path("x.model").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--pad-id 0", "--pad-id needs --scheme sentencepiece"),
        ("--scheme byte-level --no-add-dummy-prefix", "--no-add-dummy-prefix needs --scheme"),
        ("--scheme sentencepiece --extend x.model --split-digits", "--split-digits can't change"),
        ("--scheme sentencepiece --pattern gpt2", "--pattern needs --scheme byte-level"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(cli, arguments, cause):
    result = cli("learn-bpe", *arguments.split(), stdin="ab\n")
    assert result.status and cause in result.err


def test_missing_normalisation_data_names_its_package(cli, monkeypatch):
    monkeypatch.setattr(piece_normalization, "find_spec", lambda name: None)
    piece_normalization.character_map_of.cache_clear()
    assert cli(*LEARN, stdin="ab\n").refused("pip install 'sentencepiece")
    assert cli(*LEARN, "--normalization-rule-name", "identity", stdin="ab\n").status == 0


def test_the_flags_reach_every_option_and_rule():
    commands.configure("learn-bpe", parser := commands.Parser())
    actions = {action.dest: action for action in parser._actions}
    assert set(PieceTrainer.__struct_fields__) <= actions.keys()
    assert actions["normalization_rule_name"].choices == get_args(piece_normalization.RuleName)
    assert trainer_of() == PieceTrainer()


def test_symbols_are_listed_with_commas_or_spaces():
    arguments = ["--user-defined-symbols", 'a,"b,c"', ",", '"', "--special-tokens", "d,e"]
    assert trainer_of(*arguments).user_defined_symbols == ("a", "b,c", ",", '"', "d,e")


@pytest.mark.oracle
@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--byte-fallback --split-digits --character-coverage 0.98 --required-chars Ω "
        "--normalization-rule-name nfkc_cf --no-add-dummy-prefix --no-remove-extra-whitespaces "
        "--treat-whitespace-as-suffix --allow-whitespace-only-pieces --no-split-by-number "
        "--no-split-by-unicode-script --no-split-by-whitespace --max-sentencepiece-length 5 "
        "--max-sentence-length 90 --user-defined-symbols <2de>,the --control-symbols <cls> "
        "--pad-id 0 --eos-id 1 --unk-id 700 --bos-id -1",
    ],
    ids=["defaults", "every option"],
)
def test_the_file_has_the_fields_of_the_real_trainers(cli, arguments):
    spm = pytest.importorskip("sentencepiece")
    assert cli(*LEARN, "--vocab-size", 1200, "-i", *SAMPLES, *arguments.split()).status == 0
    options = msgspec.to_builtins(trainer_of(*arguments.split()))
    del options["type"]
    options = {name: list(v) if type(v) is tuple else v for name, v in options.items() if v != ()}
    with open("real.model", "wb") as file:
        spm.SentencePieceTrainer.train(
            input=SAMPLES, model_writer=file, model_type="bpe", vocab_size=1200, minloglevel=2,
            **(options if arguments else {}),
        )  # fmt: skip
    assert read_pipeline("x.model") == read_pipeline("real.model")
    loaded = spm.SentencePieceProcessor("x.model")
    roles = loaded.unk_id(), loaded.bos_id(), loaded.eos_id(), loaded.pad_id()
    assert roles == ((700, -1, 1, 0) if arguments else (0, 1, 2, -1))


def test_a_symbol_that_would_not_be_found_is_named(cli):
    learn = "learn-bpe", "--scheme", "sentencepiece", "-s", 1, "--user-defined-symbols"
    done = cli(*learn, "<a>, <b>", "-o", "a.model", stdin="low low")
    assert "the symbol ' <b>' keeps its space" in done.err
    done = cli(*learn, "<a>,<\uff5cb>", "-o", "a.json", stdin="low low")
    assert "which a .model does: <\uff5cb>\n" in done.err
