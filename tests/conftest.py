import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from bpelab import kernels
from bpelab_tui.cli import main

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
BPELAB = str(Path(sys.executable).with_name("bpelab"))
C = "#version: 0.2\nc a\nca t</w>\nd o\ndo g</w>\n"


@pytest.fixture(autouse=True)
def private_home(tmp_path, tmp_path_factory, monkeypatch):
    """Every test has its own working, state and cache folders."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in ("NO_COLOR", "TMUX", "STY", "LC_ALL", "COLUMNS", "LINES", "BPELAB_CACHE_MB"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture
def native(monkeypatch):
    """Use the native kernels. Without them, skip; or fail, if BPELAB_KERNELS asks for them."""
    is_required = os.environ.get("BPELAB_KERNELS") == "native"
    monkeypatch.delenv("BPELAB_KERNELS", raising=False)
    if kernels.active_name() == "native":
        return
    if is_required:
        pytest.fail("BPELAB_KERNELS is 'native', but the native kernels are not built")
    pytest.skip("the native kernels are not built")


@pytest.fixture(params=["native", "python"])
def each_kernel(request, monkeypatch):
    if request.param == "native":
        request.getfixturevalue("native")
    monkeypatch.setenv("BPELAB_KERNELS", request.param)
    return request.param


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip("the outside test files in ../shared/data are absent")
    return SHARED


@pytest.fixture(scope="session")
def real_tokenizers():
    """The folder of real tokenisers that ../shared/get_tokenizers.py has downloaded."""
    folder = os.environ.get("BPELAB_TEST_TOKENIZERS")
    if not folder:
        pytest.skip("BPELAB_TEST_TOKENIZERS names no folder of real tokenisers")
    return Path(folder)


def put(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


@dataclass
class Result:
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    def refused(self, *parts):
        """One line, naming the cause."""
        assert self.status == 1, self
        assert self.err.count("\n") == 1, self.err
        return all(part in self.err for part in parts)


@pytest.fixture
def cli(capfdbinary, tmp_path_factory):
    """Runs the command in this process, with real descriptors."""
    source = tmp_path_factory.mktemp("stdin") / "stdin"

    def run(*arguments, stdin=""):
        put(source, stdin)
        capfdbinary.readouterr()
        saved = os.dup(0)
        try:
            with open(source, "rb") as file:
                os.dup2(file.fileno(), 0)
            status = main(list(map(str, arguments)))
        finally:
            os.dup2(saved, 0)
            os.close(saved)
        out, err = capfdbinary.readouterr()
        return Result(status, out, err.decode())

    return run
