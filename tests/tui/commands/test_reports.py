"""The commands that report, and the command line as a whole."""

import json
import shutil
import subprocess

import pexpect
import pytest

from bpelab.workbench.samples import SAMPLES, sample_path
from bpelab_tui import commands
from tests.conftest import C, put
from tests.engine.test_textbook import MERGES


def test_the_textbook_example_from_standard_input_to_standard_output(cli, each_kernel):
    with open(sample_path("textbook")) as text:
        codes = cli("learn-bpe", "--textbook", stdin=text.read()).out
    assert codes.splitlines() == ["#version: bpelab-1 end-of-word=none", *MERGES]
    assert cli("apply-bpe", "-c", put("codes", codes), stdin="best\n").out == "b@@ est\n"
    assert cli("restore", stdin="b@@ est\n").out == "best\n"
    assert cli("explain", "-c", "codes", stdin="best").out.splitlines() == [
        "best",
        "  b e s t",
        "  b e st   merge 1: s t",
        "  b est    merge 2: e st",
        "  b e (merge 10) did not fire: e st (merge 2) outranks it",
        "  = b@@ est",
    ]
    assert (
        json.loads(cli("explain", "-c", "codes", "best", "--json").out)[0]["segmented"] == "b@@ est"
    )
    assert f"({each_kernel} kernels)" in cli("--version").out


def test_compress(cli):
    states = [line.split(" ")[0] for line in cli("compress", stdin="aabaadaab\n").out.splitlines()]
    assert states == ["aabaadaab", "ZbZdZb", "YZdY", "", "ZbZdZb", "aabaadaab"]
    assert json.loads(cli("compress", "aabaadaab", "--json").out)["compressed"] == "YZdY"


def test_thresholds_and_sizes_on_the_reference_corpus(shared, cli):
    codes, corpus = ["-c", shared / "snmt/bpe.ref"], shared / "snmt/corpus.en"
    put("vocab", cli("get-vocab", "-i", shared / "snmt/corpus.bpe.ref.en").data)
    result = cli("thresholds", *codes, "--vocabulary", "vocab", "--at", 1, 10, 1359, "--json")
    rows = [(row["threshold"], row["types"], row["tokens"]) for row in json.loads(result.out)]
    assert rows == [(1, 1114, 43041), (10, 961, 43807), (1359, 1114, 43041)]
    assert "nothing passes" in result.err
    (row,) = json.loads(
        cli("sizes", *codes, corpus, "--at", 300, "--vocabulary-threshold", 50, "--json").out
    )
    assert (row["merges"], row["types"]) == (300, 364)
    (row,) = json.loads(cli("thresholds", *codes, corpus, "--target-size", 961, "--json").out)
    assert row["threshold"] == 10
    assert "43,807" in cli("thresholds", *codes, corpus).out
    assert cli("sizes", *codes, corpus, "--target-size", 3).refused("as few as 3 types")


def test_check_fails_only_for_a_fault_that_changes_the_segmentation(cli):
    harmless = cli("check", put("codes", C + "c a\n"), put("text", "the cat"))
    assert harmless.status == 0
    assert "first listed as merge 1" in harmless.out and "never fire on the corpus" in harmless.out
    faulty = cli("check", put("codes", "#version: 0.2\nab a\na b\n"), "--json")
    assert (faulty.status, json.loads(faulty.out)["findings"][0]["rank"]) == (1, 1)


def test_diff(cli):
    files = put("a", C), put("b", C.replace("do g</w>", "o g</w>")), put("text", "dog dog the cat")
    found = json.loads(cli("diff", *files, "--json").out)
    assert (found["shared"], found["diverges_at"]) == (3, 4)
    assert found["words"] == [{"word": "dog", "count": 2, "a": "dog", "b": "do@@ g"}]
    assert "at merge 4: A has do g</w>, B has o g</w>" in cli("diff", *files).out


def test_convert_cuts_and_prunes(cli):
    assert cli("convert", put("codes", C), "-m", 1, "--to", "fastbpe").out == "c a 0\n"
    assert (
        cli("convert", "codes", "--prune", put("text", "a big dog")).out
        == "#version: 0.2\nd o\ndo g</w>\n"
    )
    assert cli("convert", put("v", "a@@\t12\n")).out == "a@@ 12\n"
    assert cli("convert", "codes", "--to", "marian").refused("not a vocabulary")


def test_no_report_on_any_real_file_has_a_traceback_or_an_escape(shared, cli):
    for path in sorted(shared.glob("*/*")):
        for arguments in (
            [path],
            ["check", path],
            ["explain", "-c", path, "a\x1b[2J"],
            ["diff", path, shared / "snmt/bpe.ref"],
        ):
            result = cli(*arguments)
            assert result.status in (0, 1) and (result.out or result.refused(path.name))
            assert (result.out + result.err).replace("\n", "").isprintable(), arguments


def test_escapes_in_symbols_and_file_names_are_shown_as_text(cli):
    codes = put("\x1b[2Jcodes", "#version: 0.2\n\x1b [\n\x9b \u202e\n")
    for arguments in (
        [codes],
        ["check", codes],
        ["check", codes, "--json"],
        ["check", f"{codes}?x"],
    ):
        result = cli(*arguments)
        assert "1b" in result.out + result.err
        assert (result.out + result.err).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "no such file"), (b" \n", "empty"), (bytes(range(256)), "binary")],
)
def test_a_file_that_cannot_be_opened_gets_one_line(cli, content, reason):
    assert cli("./file" if content is None else put("file", content)).refused("file", reason)


@pytest.mark.parametrize("name", SAMPLES)
def test_without_a_terminal_there_is_a_summary_and_a_hint(cli, name):
    result = cli("--sample", name)
    assert (result.status, "distinct" in result.out, "ssh -t" in result.err) == (0, True, True)


def test_a_mistyped_command_gets_a_suggestion(cli):
    for typed, meant in (
        ("aply-bpe", "apply-bpe"),
        ("learn", "learn-bpe"),
        ("get_vocab", "get-vocab"),
    ):
        result = cli(typed, "-c", "x")
        assert (result.status, f"Did you mean '{meant}'?" in result.err) == (2, True)


@pytest.mark.parametrize("name", commands.NAMES)
def test_each_commands_help_has_an_example(cli, name):
    assert f"example:\n  bpelab {name}" in cli(name, "--help").out


COMPLETE = {
    "bash": "source ./script; COMP_WORDS=(bpelab apply-bpe --glos); COMP_CWORD=2; "
    '_shtab_bpelab; echo "${COMPREPLY[@]}"',
    "fish": 'source ./script; complete -C "bpelab apply-bpe --glos"',
}


@pytest.mark.parametrize("shell", COMPLETE)
def test_the_shell_takes_its_completion_script(cli, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    put("script", cli("completion", shell).out)
    assert (
        "--glossaries"
        in subprocess.run([shell, "-c", COMPLETE[shell]], capture_output=True, text=True).stdout
    )


def test_zsh_completes_a_flag_when_tab_is_pressed(cli):
    if not shutil.which("zsh"):
        pytest.skip("zsh is not installed")
    put("functions/_bpelab", cli("completion", "zsh").out)
    setup = """
        fpath=($PWD/functions $fpath)
        autoload -U compinit && compinit -u -D
        bpelab() { print -r -- "ran with <$*>" }
        PS1='ready> '
    """
    put("setup", setup)
    with pexpect.spawn("zsh", ["-f", "-i"], encoding="utf-8", timeout=60) as shell:
        shell.sendline("source ./setup")
        shell.expect_exact("ready> ")
        shell.sendline("bpelab apply-bpe --glos\t")
        shell.expect("ran with <(.*?)>")
        assert shell.match[1] == "apply-bpe --glossaries"
