"""--help fits a terminal, and shows the commands by job."""

import re
import shlex

import pytest

from bpelab_tui import commands


def help_of(cli, name):
    return cli(*([] if name == commands.WORKBENCH else [name]), "--help").out


@pytest.mark.parametrize("name", [commands.WORKBENCH, *commands.NAMES])
def test_help_fits_80_columns_and_its_examples_can_be_pasted(cli, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    text = help_of(cli, name)
    assert [line for line in text.splitlines() if len(line) > 80] == []
    pasted = text.rpartition("example:\n")[2].replace("\\\n", "")
    written = commands.load(name).EXAMPLE.replace("\\\n", "")
    assert [*map(shlex.split, pasted.splitlines())] == [*map(shlex.split, written.splitlines())]


def test_the_commands_come_before_the_flags_under_their_jobs(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    before_flags = help_of(cli, commands.WORKBENCH).partition("\noptions:")[0]
    assert re.search(r"tokenizer:\n  encode .*\n  decode .*\n\n", before_flags)
    assert all(re.search(rf"(?m)^  {name}\s", before_flags) for name in commands.NAMES)


def test_sentencepieces_flags_are_listed_where_the_workbenchs_help_says(cli):
    text = help_of(cli, commands.WORKBENCH)
    assert "bpelab learn-bpe --help" in text and "--byte-fallback" not in text
    assert "--byte-fallback" in help_of(cli, "learn-bpe")
