"""`bpelab.compat` in subword-nmt's place: under `python -m`, `install()` and its own unit tests."""

import importlib.util
import io
import os
import subprocess
import sys
import unittest
import unittest.mock
from pathlib import Path

import pytest
import subword_nmt

from bpelab import compat
from tests.conftest import ROOT, C, Result, put

REFERENCE = Path(subword_nmt.__file__).parent
TEXT = " cats  dog\r\ncat\u2028cat \rdogs 非洲\n\ncat"


def python(*arguments, stdin=""):
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    done = subprocess.run([sys.executable, *arguments], input=data, capture_output=True)
    return Result(done.returncode, done.stdout, done.stderr.decode())


def ours(command, stdin=""):
    module, *arguments = command.split()
    return python("-W", "error", "-m", f"bpelab.compat.{module}", *arguments, stdin=stdin)


def theirs(command, stdin):
    module, *arguments = command.split()
    if module == "subword_nmt":
        return python("-c", f"from {module}.{module} import main; main()", *arguments, stdin=stdin)
    if module == "learn_joint_bpe_and_vocab":  # it finds its siblings only when run as a script
        return python(REFERENCE / f"{module}.py", *arguments, stdin=stdin)
    return python("-m", f"subword_nmt.{module}", *arguments, stdin=stdin)


@pytest.fixture(autouse=True)
def files():
    put("codes", C)
    put("text", TEXT)
    put("crlf", "cats dog\r\n" * 9)
    put("vocab", '{"id": 9\ncat 1\ndog 5\nca@@ 3\n')
    os.symlink(ROOT / "sample_data/english.tok", "en")
    os.symlink(ROOT / "sample_data/chinese.tok", "zh")


def take_outputs():
    found = {path.name: path.read_bytes() for path in Path().glob("out*")}
    for name in found:
        os.remove(name)
    return found


@pytest.mark.parametrize(
    "command",
    [
        "apply_bpe -c codes",
        "apply_bpe -c codes -i text -o out -m 3 -s +",
        "apply_bpe -c codes -i crlf --num-workers 2",
        "apply_bpe -c codes --vocabulary vocab --vocabulary-t 2 --glossaries s",
        "apply_bpe -c codes -i en --dropout 0.5 --seed 7",
        "learn_bpe -s 150 -t -i en -o out",
        "learn_bpe -s 3 --dict-input -i vocab",
        "get_vocab",
        "learn_joint_bpe_and_vocab -i en zh -s 90 -o out --write-vocabulary out.en out.zh",
        "subword_nmt apply-bpe -c codes",
    ],
)
def test_a_module_run_as_a_command_writes_the_references_bytes(command):
    expected, expected_files = theirs(command, TEXT), take_outputs()
    found, found_files = ours(command, TEXT), take_outputs()
    assert expected.status == 0 and (expected.data or expected_files)
    assert (found.status, found.data, found_files) == (0, expected.data, expected_files)
    assert all(line in expected.err for line in found.err.splitlines())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("apply_bpe -c absent", "absent"),
        ("apply_bpe -c en", "not codes"),
        ("apply_bpe -c codes -i latin -o text", "latin, line 2"),
        ("apply_bpe -c codes --dropout 5", "probability"),
        ("apply_bpe -c codes --glossaries (", "regular expression"),
        ("apply_bpe -c codes -o codes", "is an input"),
        ("learn_bpe --dict-input -i en -o text", "en, line"),
        ("get_vocab -i latin -o text", "latin, line 2"),
        ("learn_joint_bpe_and_vocab -i en zh -o codes --write-vocabulary text", "must match"),
        ("learn_joint_bpe_and_vocab -i text -o codes --write-vocabulary text", "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(command, cause):
    put("latin", b"cat\ncaf\xe9 au lait\n")
    assert ours(command).refused(cause)
    assert (Path("text").read_bytes(), Path("codes").read_text()) == (TEXT.encode(), C)


def test_bad_usage_gets_one_line():
    found = ours("apply_bpe")
    assert (found.status, found.err.count("\n")) == (2, 1)
    assert "--codes" in found.err


def test_a_file_can_be_segmented_onto_itself():
    assert ours(f"apply_bpe -c codes -i {put('own', 'cats')} -o own").status == 0
    assert Path("own").read_text() == "ca@@ t@@ s"


def test_a_pipe_is_answered_line_by_line():
    command = [sys.executable, "-m", "bpelab.compat.apply_bpe", "-c", "codes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as job:
        for line, answer in [(b"cats\n", b"ca@@ t@@ s\n"), (b"dog\n", b"dog\n")]:
            job.stdin.write(line)
            assert job.stdout.readline() == answer


IMPORTS = """
import subword_nmt.apply_bpe
from subword_nmt import get_vocab, learn_joint_bpe_and_vocab as joint
from subword_nmt.learn_bpe import learn_bpe
from subword_nmt.subword_nmt import BPE

assert subword_nmt.apply_bpe.BPE is BPE
print(BPE.__module__, learn_bpe.__module__, get_vocab.__name__, joint.__name__)
"""


@pytest.mark.parametrize("before", ["", "import subword_nmt.apply_bpe"])
def test_after_install_every_form_of_import_gives_ours(before):
    install = "import bpelab.compat; bpelab.compat.install()"
    found = python("-c", "\n".join([before, install, install, IMPORTS]))
    modules = ["apply_bpe", "learn_bpe", "get_vocab", "learn_joint_bpe_and_vocab"]
    assert found.out.split() == [f"bpelab.compat.{name}" for name in modules], found.err
    assert found.err.count("BpeWarning: subword_nmt was imported before") == bool(before)


def run_reference_tests(name, monkeypatch):
    """Run a file of subword-nmt's tests on our modules. It looks for its data in ./data."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "apply_bpe", compat.apply_bpe)
    monkeypatch.setitem(sys.modules, "learn_bpe", compat.learn_bpe)
    monkeypatch.setitem(sys.modules, "mock", unittest.mock)
    os.symlink(REFERENCE / "tests" / name, name)
    spec = importlib.util.spec_from_file_location("reference_tests", Path(name).absolute())
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.BPE is compat.apply_bpe.BPE
    log = io.StringIO()
    result = unittest.TextTestRunner(log).run(unittest.TestLoader().loadTestsFromModule(module))
    assert result.wasSuccessful(), log.getvalue()
    return result.testsRun


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_the_references_own_glossary_tests_pass(monkeypatch, each_kernel):
    assert run_reference_tests("test_glossaries.py", monkeypatch) == 10


def test_the_references_own_learning_and_applying_tests_pass(monkeypatch, each_kernel, shared):
    os.mkdir("data")
    for name in ("corpus.en", "bpe.ref", "corpus.bpe.ref.en"):
        os.symlink(shared / "snmt" / name, f"data/{name}")
    assert run_reference_tests("test_bpe.py", monkeypatch) == 5
