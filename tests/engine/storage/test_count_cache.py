"""A key of the count cache depends on what is read and how, and on no class's name."""

from bpelab.corpus.counting import ReadOptions
from bpelab.storage.count_cache import files_key
from tests.conftest import put

LARGE = "word\n" * 2**18


def test_every_way_of_reading_has_a_key_of_its_own():
    paths = [put("in", LARGE)]
    ways = [(False, ReadOptions()), (True, ReadOptions())]
    ways += [(False, ReadOptions(**{name: "x"})) for name in ReadOptions._fields]
    assert len({files_key(paths, how) for how in ways}) == len(ways)


def test_a_key_outlasts_a_renamed_class_but_not_a_changed_file():
    class Renamed(ReadOptions):
        pass

    key = files_key([put("in", LARGE)], (False, ReadOptions()))
    assert files_key(["in"], (False, Renamed())) == key
    assert files_key([put("in", LARGE + "more")], (False, ReadOptions())) not in (key, None)


def test_small_or_missing_files_have_no_key():
    assert files_key([put("small", "word")], (False, ReadOptions())) is None
    assert files_key([put("in", LARGE), "missing"], (False, ReadOptions())) is None
