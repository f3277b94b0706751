import os
import stat
import threading
from pathlib import Path

import pytest

from bpelab import BpeError
from bpelab.io.atomic import write_text, writing
from tests.conftest import put


@pytest.fixture(params=["nameless draft", "named draft"], autouse=True)
def drafts(request, monkeypatch):
    if request.param == "named draft":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def test_the_old_file_stays_until_the_new_one_is_whole_and_keeps_its_mode():
    os.chmod(put("out", "old"), 0o640)
    with writing("out") as write:
        write(b"new")
        assert Path("out").read_text() == "old"
    assert (Path("out").read_text(), stat.S_IMODE(os.stat("out").st_mode)) == ("new", 0o640)
    assert os.listdir() == ["out"]


def test_an_interruption_leaves_the_old_file_and_nothing_else():
    with pytest.raises(KeyboardInterrupt), writing(put("out", "old")) as write:
        write(b"half")
        raise KeyboardInterrupt
    assert (Path("out").read_text(), os.listdir()) == ("old", ["out"])


def test_a_symlink_is_followed_and_stays():
    os.symlink(put("real/target", "old"), "link")
    write_text("link", "new")
    assert (os.path.islink("link"), Path("real/target").read_text()) == (True, "new")


def test_a_fifo_is_written_not_replaced():
    os.mkfifo("pipe")
    writer = threading.Thread(target=write_text, args=("pipe", "through"))
    writer.start()
    assert Path("pipe").read_text() == "through"
    writer.join()
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)


@pytest.mark.parametrize(("path", "reason"), [("no/such", "no such file"), (".", "is a directory")])
def test_a_path_that_cannot_be_written_is_named(path, reason):
    with pytest.raises(BpeError, match=f"{path}: cannot write: {reason}"):
        write_text(path, "text")
