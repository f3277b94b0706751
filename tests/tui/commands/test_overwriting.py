"""No output replaces an input by accident, on the command line or from Python."""

import os
import subprocess
from pathlib import Path

import pytest

from bpelab import BpeError, Segmenter, read_codes, segment_files
from tests.conftest import BPELAB, C, put

JOINT = "learn-joint-bpe-and-vocab -i text other"


@pytest.fixture(autouse=True)
def files():
    for name in ("text", "other", "d/s/a", "d/s/s/a"):
        put(name, "cats cats\n")
    for name in ("codes", "out/text"):
        put(name, C)
    put("vocab", "cat 3\n")
    os.symlink("text", "soft")
    os.link("text", "hard")
    os.symlink("d", "folder-link")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def in_shell(command):
    return subprocess.run(f"{BPELAB} {command}", shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    "command",
    [
        "learn-bpe -i text -o text",
        "learn-bpe -i other text -o ./d/../text",
        "learn-bpe -i text -o soft",
        "learn-bpe -i soft -o text",
        "learn-bpe -i text -o hard",
        "learn-bpe -i d -o folder-link/s/a",
        "learn-bpe -i t*t -o text",
        "learn-bpe --dict-input -i vocab -o vocab",
        "learn-bpe --extend codes -i codes -o codes",
        "get-vocab -i text -o text",
        "apply-bpe -c codes -i text -o codes",
        "apply-bpe -c codes -i text --vocabulary vocab -o vocab",
        "apply-bpe -c codes -i text --protect-file other -o other",
        "apply-bpe -c codes -i text other -o text",
        "apply-bpe -c codes -i text -o soft",
        "apply-bpe -c codes -i d/s/s -o d/s/s/a",
        "apply-bpe -c codes -i d/s --output-dir d",
        "apply-bpe -c out/text -i text --output-dir out",
        "restore -i d -o d/s/a",
        "convert codes --prune text -o text",
        "convert codes --to huggingface --alphabet text -o text",
        f"{JOINT} -o text --write-vocabulary v1 v2",
        f"{JOINT} -o new --write-vocabulary v1 other",
        f"{JOINT} --extend codes -o new --write-vocabulary v1 codes",
    ],
)
def test_an_output_that_is_an_input_is_refused_before_anything_is_written(cli, command):
    before = contents()
    assert cli(*command.split()).refused("is an input")
    assert contents() == before


@pytest.mark.parametrize("outputs", ["new v v", "new new v", "new d/v folder-link/v"])
def test_two_outputs_cannot_share_a_file(cli, outputs):
    before = contents()
    codes, *vocabularies = outputs.split()
    result = cli(*JOINT.split(), "-o", codes, "--write-vocabulary", *vocabularies)
    assert result.refused("two outputs")
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "learn-bpe -o text < text",
        "get-vocab -i /dev/stdin -o text < text",
        "get-vocab -i text >> text",
        "apply-bpe -c codes -i text >> text",
    ],
)
def test_redirections_are_seen_through(command):
    done = in_shell(command)
    assert (done.returncode, Path("text").read_text()) == (1, "cats cats\n")
    assert "is an input" in done.stderr


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("apply-bpe -c codes -i text -o ./text", "text", "ca@@ t@@ s ca@@ t@@ s\n"),
        ("apply-bpe -c codes -o text < text", "text", "ca@@ t@@ s ca@@ t@@ s\n"),
        ("restore -s s -i text -o text", "text", "catcat\n"),
        ("convert codes -m 1 -o codes", "codes", "#version: 0.2\nc a\n"),
        ("learn-bpe -i text -s 1 --extend codes -o codes", "codes", C + "t s</w>\n"),
        ("get-vocab -i d -o d/new", "d/new", "cats 4\n"),
        ("get-vocab -i d > d/new", "d/new", "cats 4\n"),
        (
            f"{JOINT} -s 1 -o new --write-vocabulary /dev/null /dev/null",
            "new",
            "#version: 0.2\nt s</w>\n",
        ),
    ],
)
def test_deliberate_and_harmless_uses_work(command, output, expected):
    assert in_shell(command).returncode == 0
    assert Path(output).read_text() == expected


def test_segment_files_has_the_same_guard():
    segmenter, before = Segmenter(read_codes("codes")), contents()
    with pytest.raises(BpeError, match="is an input"):
        segment_files(segmenter, "d/s", output_dir="d")
    with pytest.raises(BpeError, match="is an input"):
        segment_files(segmenter, iter(["other", "text"]), "soft")
    assert contents() == before
    segment_files(segmenter, iter([Path("text")]), "text")
    assert Path("text").read_text() == "ca@@ t@@ s ca@@ t@@ s\n"
