"""What is kept between runs: workspaces, and cached counts."""

import json
import os
import random
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab import BpeError, BpeWarning, Codes, Convention, Vocabulary, WordCounts
from bpelab.analysis.queries import Query
from bpelab.storage.count_cache import CountCache
from bpelab.storage.state_folder import StateFolder
from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.training.learner import LearningLimits
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.refresh import resume
from bpelab.workbench.roles import Request
from bpelab.workspace.languages import Corpus, GivenVocabulary, HeldOut, Language
from bpelab.workspace.model import Checkpoint, ExportPlan, FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import Exported, OpenTokenizer, Pin
from bpelab.workspace.places import (
    NO_PACE_YET,
    ComparePlace,
    InspectPlace,
    LearnPlace,
    Place,
    TunePlace,
)
from tests.conftest import C, put
from tests.engine.formats.test_tables import garbled

EXAMPLE = Path(__file__).with_name("version-1.workspace")
EXAMPLE_2 = EXAMPLE.with_name("version-2.workspace")
TYPED = Corpus(
    "typed words", WordCounts.of({"低": 2, "low": 1}), first_lines=("低 低 low",), cache_key="k"
)
LIMITS = LearningLimits(300, 3)
WORKSPACE = Workspace(
    tokenizers=(
        OpenTokenizer(
            Codes((("l", "o"), ("lo", "w</w>")), frequencies=(7, 5)),
            1,
            frozenset({1}),
            exported=Exported(1, "/corpora/joint.1.codes", ("/corpora/train.en.1.vcb",)),
            pins=(Pin(2, (1, 10, 1)),),
        ),
        OpenTokenizer(
            Codes((("e", "</w>"),), Convention.SEPARATE), 1, name="old", path="/corpora/old"
        ),
    ),
    compared_index=1,
    languages=(
        Language(
            Corpus("train.en", None, ("/corpora/train.en",), "cp1252", was_segmented=True),
            threshold=8,
        ),
        Language(None, GivenVocabulary("stdin", Vocabulary({"lo@@": 3})), HeldOut((TYPED,)), 50),
        Language(None, GivenVocabulary("vocab.de", None, "/corpora/vocab.de"), threshold=1),
    ),
    limits=LIMITS,
    separator="￭",
    is_learning=True,
    undo_stack=(
        Checkpoint(0, OpenTokenizer(Codes((("o", "w"),), Convention.TEXTBOOK), 1), LIMITS),
    ),
    place=Place("tune", 1, "lowest 低"),
    unfinished_export=ExportPlan("/corpora/joint.codes", "fastbpe", "vocab", True),
)
# All that version 1 could not hold.
WORKSPACE_2 = replace(
    WORKSPACE,
    tokenizers=(
        *WORKSPACE.tokenizers,
        OpenTokenizer(
            Codes((("a", "b"),)), learned_on=(0, 1), pins=(Pin(0, (None, 2, 3)), Pin(1, (4,)))
        ),
    ),
    active_index=2,
    folder_plan=FolderPlan("/runs/one", "marian", True, True, True),
    budget=8000,
    languages=(
        Language(
            Corpus("caf\udce9", None, ("/corpora/caf\udce9",)),
            held_out=HeldOut((TYPED, Corpus("test", None, ("/corpora/test",), is_word_list=True))),
            threshold=None,
        ),
        *WORKSPACE.languages[1:],
    ),
    redo_stack=(Checkpoint(1, WORKSPACE.tokenizers[1], LearningLimits(5, 1)),),
    place=Place(
        "inspect",
        2,
        "a",
        LearnPlace(30, True, True, "c", "p", "m"),
        TunePlace("merges", True, "pins", 2, "rare", "u"),
        InspectPlace(Query("/x", True, False, "Latin", 2, 9, "unused", "length")),
        ComparePlace("tokens", ("old",), True, 1, 1, 2, "words", 7, True, "w"),
    ),
)
LARGE = "one two three two\n" * 70_000


def opened(*paths, loader=None):
    return open_workspace(
        Request(tuple(("auto", path) for path in paths)), loader or CorpusLoader()
    )


def test_the_stored_example_of_version_1_opens_whole():
    workspace = parse_workspace(EXAMPLE.read_bytes(), "example")
    place = replace(WORKSPACE.place, learn=LearnPlace(pace=NO_PACE_YET))
    assert workspace == replace(WORKSPACE, place=place)
    assert workspace.active.codes.frequencies == (7, 5)


def test_version_1_kept_no_pace_so_it_gets_the_one_that_fits_its_corpus():
    with pytest.warns(BpeWarning):  # its files have gone, but its typed words are there
        assert opened(str(EXAMPLE)).place.learn.pace == 1


def test_the_stored_example_of_version_2_opens_whole():
    assert parse_workspace(EXAMPLE_2.read_bytes(), "example") == WORKSPACE_2


def test_what_is_written_is_the_stored_example_key_for_key():
    assert json.loads(WorkspaceWriter().render(WORKSPACE_2)) == json.loads(EXAMPLE_2.read_text())


def test_a_folder_export_that_was_cut_off_is_kept():
    cut_off = replace(WORKSPACE_2, unfinished_export=FolderPlan("/runs/two", None))
    assert parse_workspace(WorkspaceWriter().render(cut_off).encode(), "saved") == cut_off


def test_a_newer_version_is_refused_and_left_in_place():
    state = StateFolder()
    path = put(state.new_path(()), EXAMPLE.read_text().replace('"version": 1', '"version": 3'))
    with pytest.raises(BpeError, match="upgrade bpelab"):
        opened(path)
    assert state.latest() is None
    assert os.path.exists(path)


@pytest.mark.parametrize("example", [EXAMPLE, EXAMPLE_2], ids=["1", "2"])
def test_a_damaged_workspace_gives_our_error_or_opens(example):
    rng, refusals = random.Random(0), 0
    for _ in range(400):
        document = node = json.loads(example.read_text())
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.2:
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 99, "x", [], {}, [[]], 1.5, "\ud800"])
        try:
            parse_workspace(
                rng.choice([json.dumps(document).encode(), garbled(rng, example.read_bytes())]), "w"
            )
        except BpeError:
            refusals += 1
    assert refusals > 200


def test_saves_within_one_tick_of_the_file_systems_clock_keep_their_order():
    state = StateFolder()
    paths = state.new_path(("/a",)), state.new_path(("/b",))
    for turn in range(50):
        for place, path in enumerate(paths[:: 1 if turn % 2 else -1]):
            state.save(Workspace(separator=str(place)), path)
        assert state.cut_off().workspace.separator == "1"


def test_each_run_has_its_own_private_file_and_the_newest_is_resumed():
    first, second = StateFolder(), StateFolder()
    paths = first.new_path(("/a",)), second.new_path(("/a",)), second.new_path(("/b",))
    for age, path in enumerate(paths):
        first.save(replace(WORKSPACE, separator=str(age)), path)
        os.utime(path, (age, age))
    assert (first.latest()[0].separator, first.latest_of(("/a",))[0].separator) == ("2", "1")
    assert first.latest_of(("/c",)) is None
    assert [stat.S_IMODE(os.stat(p).st_mode) for p in (first.folder, paths[0])] == [0o700, 0o600]


@pytest.mark.parametrize(
    ("is_real_cut_off", "is_example_cut_off", "resumed"),
    [(True, True, "real"), (True, False, "real"), (False, False, "real"), (False, True, "example")],
)
def test_the_example_outranks_real_work_only_if_it_alone_was_cut_off(
    is_real_cut_off, is_example_cut_off, resumed
):
    state = StateFolder()
    runs = [
        ("real", state.new_path(("/a",)), is_real_cut_off),
        *(("example", state.new_example_path(), is_example_cut_off) for _ in range(40)),
    ]
    for age, (name, path, is_cut_off) in enumerate(runs):
        state.save(replace(WORKSPACE, separator=name), path)
        os.utime(path, (age, age))
        if not is_cut_off:
            state.close(path)
    assert state.latest().workspace.separator == resumed
    assert (state.cut_off() is not None) == is_real_cut_off
    assert len(os.listdir(state.folder)) <= 2 * (1 + 3)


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
    assert resume(saved, CorpusLoader()) == workspace
    os.unlink("text")
    os.unlink("codes")
    with pytest.warns(BpeWarning) as caught:
        back = resume(saved, CorpusLoader())
    assert len(caught) == 2
    assert (back.active.codes, back.active.path, back.language.words) == (
        workspace.active.codes,
        None,
        None,
    )
    assert back.language.training.paths == workspace.language.training.paths


def count_with(cache):
    """The counts, and whether the text was read for them."""
    reads = []
    words = opened(
        "large", loader=CorpusLoader(cache, progress=lambda *_: reads.append(1))
    ).language.words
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
