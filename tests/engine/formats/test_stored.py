"""What is kept between runs: workspaces, and cached counts."""

import json
import os
import random
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab import BpeError, BpeWarning, Codes, Convention, Vocabulary, WordCounts
from bpelab.formats.cache import CountCache
from bpelab.formats.state import StateFolder
from bpelab.formats.workspace import WorkspaceWriter, parse_workspace
from bpelab.learning import Settings
from bpelab.materials import Loader
from bpelab.opening import open_workspace
from bpelab.resuming import reopen
from bpelab.roles import Request
from bpelab.workspace import Corpus, Exported, ExportPlan, Material, Pin, Table, Workspace
from tests.conftest import C, put
from tests.engine.formats.test_tables import garbled

EXAMPLE = Path(__file__).with_name("version-1.workspace")
TYPED = Material(
    "typed words", WordCounts.of({"低": 2, "low": 1}), lines=("低 低 low",), cache_key="k"
)
WORKSPACE = Workspace(
    corpora=(
        Corpus(
            Material("train.en", None, ("/corpora/train.en",), "cp1252", restored=True), threshold=8
        ),
        Corpus(None, Vocabulary({"lo@@": 3}), None, "stdin", TYPED, 50),
        Corpus(None, None, "/corpora/vocab.de", "vocab.de"),
    ),
    settings=Settings(300, 3, Convention.ATTACHED, "￭"),
    table=Table(
        Codes((("l", "o"), ("lo", "w</w>")), frequencies=(7, 5)),
        1,
        frozenset({1}),
        exported=Exported(1, "/corpora/joint.1.codes", ("/corpora/train.en.1.vcb",)),
    ),
    shelved=(Table(Codes((("o", "w"),), Convention.TEXTBOOK), 1),),
    other=Table(Codes((("e", "</w>"),), Convention.SEPARATE), 1, name="old", path="/corpora/old"),
    pins=(Pin(2, (1, 10, 1)),),
    language=1,
    test_text="lowest 低",
    view="tune",
    learning=True,
    unfinished_export=ExportPlan("/corpora/joint.codes", "fastbpe", "vocab", True),
)
LARGE = "one two three two\n" * 70_000


def opened(*paths, loader=None):
    return open_workspace(Request(tuple(("auto", path) for path in paths)), loader or Loader())


def test_the_stored_example_of_version_1_opens_whole():
    workspace = parse_workspace(EXAMPLE.read_bytes(), "example")
    assert workspace == WORKSPACE
    assert workspace.table.codes.frequencies == (7, 5)


def test_what_is_written_reads_back():
    assert parse_workspace(WorkspaceWriter().render(WORKSPACE).encode(), "saved") == WORKSPACE


def test_a_newer_version_is_refused_and_left_in_place():
    state = StateFolder()
    path = put(state.new_path(()), EXAMPLE.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(BpeError, match="upgrade bpelab"):
        opened(path)
    assert state.latest() is None
    assert os.path.exists(path)


def test_a_damaged_workspace_gives_our_error_or_opens():
    rng, refusals = random.Random(0), 0
    for _ in range(400):
        document = node = json.loads(EXAMPLE.read_text())
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.2:
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 99, "x", [], {}, [[]], 1.5, "\ud800"])
        try:
            parse_workspace(
                rng.choice([json.dumps(document).encode(), garbled(rng, EXAMPLE.read_bytes())]), "w"
            )
        except BpeError:
            refusals += 1
    assert refusals > 200


def test_each_run_has_its_own_private_file_and_the_newest_is_resumed():
    first, second = StateFolder(), StateFolder()
    paths = first.new_path(("/a",)), second.new_path(("/a",)), second.new_path(("/b",))
    for age, path in enumerate(paths):
        first.save(replace(WORKSPACE, test_text=str(age)), path)
        os.utime(path, (age, age))
    assert (first.latest()[0].test_text, first.latest(("/a",))[0].test_text) == ("2", "1")
    assert first.latest(("/c",)) is None
    assert [stat.S_IMODE(os.stat(p).st_mode) for p in (first.folder, paths[0])] == [0o700, 0o600]


def test_a_damaged_file_is_set_aside_and_the_one_before_is_used():
    state = StateFolder()
    state.save(WORKSPACE, good := state.new_path(()))
    os.utime(good, (1, 1))
    bad = put(state.new_path(()), '{"format": "bpelab-works')
    with pytest.warns(BpeWarning, match="set aside"):
        assert state.latest()[0] == WORKSPACE
    assert os.path.exists(f"{bad}.damaged")


def test_a_workspace_whose_files_have_gone_opens_with_its_codes_and_remembers_them():
    workspace = opened(put("codes", C), put("text", "the cat sat"))
    saved = parse_workspace(WorkspaceWriter().render(workspace).encode(), "saved")
    assert reopen(saved, Loader()) == workspace
    os.unlink("text")
    os.unlink("codes")
    with pytest.warns(BpeWarning) as caught:
        back = reopen(saved, Loader())
    assert len(caught) == 2
    assert (back.table.codes, back.table.path, back.corpus.words) == (
        workspace.table.codes,
        None,
        None,
    )
    assert back.corpus.text.paths == workspace.corpus.text.paths


def count_with(cache):
    """The counts, and whether the text was read for them."""
    reads = []
    words = opened("large", loader=Loader(cache, progress=lambda *_: reads.append(1))).corpus.words
    return dict(words), bool(reads)


def test_the_cache_skips_the_count_and_notices_an_edit_that_keeps_size_and_time():
    cache, before = CountCache(), os.stat(put("large", LARGE))
    expected = {"one": 70_000, "two": 140_000, "three": 70_000}
    assert [count_with(cache), count_with(cache)] == [(expected, True), (expected, False)]
    assert stat.S_IMODE(cache.entries()[0][1].st_mode) == 0o600
    os.utime(put("large", LARGE.replace("one", "six")), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "six" in count_with(cache)[0]


def test_a_damaged_cache_entry_is_set_aside_and_the_text_recounted():
    put("large", LARGE)
    expected, _ = count_with(cache := CountCache())
    entry = Path(cache.entries()[0][0])
    entry.write_bytes(entry.read_bytes().replace(b"two", b"owt"))
    with pytest.warns(BpeWarning, match="damaged"):
        assert count_with(cache) == (expected, True)


def test_the_cache_keeps_to_its_limit_and_can_be_cleared_or_turned_off(monkeypatch, cli):
    monkeypatch.setenv("BPELAB_CACHE_MB", "1")
    cache, words = CountCache(), WordCounts.of({f"w{n}": 1 for n in range(30_000)})
    for age, key in enumerate("abc"):
        cache.put(key, words)
        os.utime(cache.entries()[0][0], (age, age))
    assert [cache.get(key) for key in "abc"] == [None, words, words]
    assert json.loads(cli("cache", "--json").out)["entries"] == 2
    assert json.loads(cli("cache", "--clear", "--json").out)["entries"] == 0
    monkeypatch.setenv("BPELAB_CACHE_MB", "0")
    CountCache().put("d", words)
    assert cache.entries() == []


def test_a_home_that_cannot_be_written_costs_only_a_warning(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath(put("not-a-folder", "")))
    put("large", LARGE)
    with pytest.warns(BpeWarning, match="aren't cached"):
        assert count_with(CountCache())[0]["one"] == 70_000
