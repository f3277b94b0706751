"""The list of files that were opened lately."""

import os
import stat

import pytest

from bpelab.storage.recent_files import RecentFiles
from tests.conftest import put


def names(recent):
    return [os.path.basename(path) for path in recent.paths()]


def test_the_newest_come_first_once_each_and_privately():
    for name in ("a", "b", "caf\udce9"):
        put(name, "x")
    RecentFiles("state").add(["a", "b"])
    RecentFiles("state").add(["caf\udce9", "./b", "-", "*", "missing"])
    assert names(RecentFiles("state")) == ["caf\udce9", "b", "a"]
    assert stat.S_IMODE(os.stat("state/recent.json").st_mode) == 0o600
    os.unlink("b")
    assert names(RecentFiles("state")) == ["caf\udce9", "a"]


def test_only_thirty_are_kept():
    recent = RecentFiles("state")
    for number in range(35):
        recent.add([put(str(number), "x")])
    assert names(recent) == [str(number) for number in range(34, 4, -1)]


@pytest.mark.parametrize(
    "content", ["", '["/', "{}", '[1, null, "\\u0000", "/\\ud800"]', "[" * 5000]
)
def test_a_damaged_list_is_ignored_and_begun_again(content):
    os.mkdir("state")
    put("state/recent.json", content)
    recent = RecentFiles("state")
    assert recent.paths() == []
    recent.add([put("a", "x")])
    assert names(recent) == ["a"]


def test_a_folder_that_cannot_be_written_is_ignored():
    recent = RecentFiles(put("not-a-folder", ""))
    recent.add([put("a", "x")])
    assert recent.paths() == []
