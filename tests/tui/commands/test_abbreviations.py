"""An abbreviation that worked in a release keeps its meaning, whatever flags are added."""

from pathlib import Path

import pytest

from bpelab_tui import commands
from tests.conftest import C, put

_, *LINES = Path(__file__).with_name("abbreviations-0.1.txt").read_text().splitlines()
RELEASED = [line.split() for line in LINES]


@pytest.mark.parametrize("name", sorted({name for name, _, _ in RELEASED}))
def test_every_released_abbreviation_means_its_flag_beside_a_new_rival(name):
    commands.configure(name, parser := commands.Parser())
    flags = {flag: shortest for command, flag, shortest in RELEASED if command == name}
    for flag in flags:
        parser.add_argument(f"{flag}-rival")
    for flag, shortest in flags.items():
        assert flag in parser._option_string_actions
        for size in range(len(shortest), len(flag) + 1):
            assert parser.spell_out(flag[:size]) == flag
            if parser._option_string_actions[flag].nargs != 0:
                assert parser.spell_out(f"{flag[:size]}=1") == f"{flag}=1"


def test_a_switchs_abbreviation_is_a_new_flag_only_before_a_value():
    commands.configure("learn-bpe", parser := commands.Parser())
    for arguments in (["--to"], ["--to", "-s", "5"]):
        assert parser.parse(arguments).total_symbols
    for arguments in (["--to", "tiktoken"], ["--to=tiktoken"]):
        options = parser.parse(arguments)
        assert (options.to, options.total_symbols) == ("tiktoken", False)


def test_abbreviations_work_in_plain_and_in_intermixed_commands(cli):
    put("codes", C)
    assert cli("apply-bpe", "--cod", "codes", stdin="cat").out == "cat"
    assert cli("explain", "cat", "--co", "codes", "dog").out.endswith("= dog\n")
    assert "4 merges" in cli("--cod", "codes").out


def test_what_follows_two_dashes_is_not_spelled_out(cli):
    assert cli("explain", "--co", put("codes", C), "--", "--co").out.startswith("--co\n")


def test_a_new_flag_can_be_abbreviated_and_an_ambiguous_start_is_still_refused(cli):
    assert cli("apply-bpe", "-c", put("codes", C), "--codes-f", "subword-nmt").status == 0
    assert "ambiguous" in cli("explain", "-c", "codes", "--voc", "x").err
