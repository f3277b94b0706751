"""What an export does to its folder, and what it leaves alone."""

import json
import os
import resource
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab.codes import Convention
from bpelab.errors import BpeError, Cancelled, warnings_to
from bpelab.io.staged_folder import staging
from bpelab.workbench.export import export
from bpelab.workbench.folder.model_files import Running
from bpelab.workbench.folder.writer import export_folder
from bpelab.workspace.model import ExportPlan, FolderPlan
from bpelab_tui.report.files import report_files
from tests.conftest import BPELAB, ROOT, C, put
from tests.tui.export.folders import (
    assert_reproduced,
    exported,
    files_in,
    learned,
    opened,
    prose,
    saved,
    text_of,
    two_languages,
)

pytestmark = pytest.mark.filterwarnings("ignore::bpelab.errors.BpeWarning")


def test_the_files_have_names_of_their_own(cli):
    said = json.loads(exported(cli, two_languages(), "--json").out)
    texts = [f"{name}_{part}.bpe" for name in ("en", "de") for part in ("train", "dev", "test")]
    expected = {"codes", "en_train.vcb", "de_train.vcb", "dict.en_train.txt", "dict.de_train.txt"}
    expected |= {"report.md", "languages.csv", "languages.tex", "pins.csv", "pins.tex"}
    expected |= {"merges.svg", "threshold.svg", "recipe.sh", *texts}
    assert set(os.listdir("out")) == set(said["files"]) == expected
    assert os.access("out/recipe.sh", os.X_OK)


def test_the_workspaces_options_are_used_and_flags_override_them(cli):
    workspace = replace(two_languages(), folder_plan=FolderPlan("/x", "marian", True, False, True))
    exported(cli, workspace)
    assert {"dict.yml", "tokenizer.json"} < set(os.listdir("out"))
    put("out/notes.bpe", "mine")
    result = exported(cli, workspace, "--no-joint", "--no-tokenizer-json")
    assert "removed what was left of an earlier export: dict.yml and tokenizer.json" in result.err
    assert "also holds notes.bpe" in result.err
    assert sorted(map(str, Path("out").glob("[dt]i*"))) == [
        "out/dict.de_train.yml",
        "out/dict.en_train.yml",
    ]
    assert text_of("out/notes.bpe") == "mine" and not os.path.exists("out/tokenizer.json")


def test_a_version_1_workspace_is_exported(cli):
    document = json.loads((ROOT / "tests/engine/storage/version-1.workspace").read_text())
    text = json.dumps(document).replace("/corpora/", f"{os.getcwd()}/")
    put("train.en", "lo\uffed w lower\n".replace("\uffed ", "").encode("cp1252") * 9)
    assert cli("export", put("old.workspace", text), "-o", "out").status == 0
    assert text_of("out/codes") == "#version: 0.2\nl o\n"
    assert text_of("out/train.en.bpe").startswith("lo\uffed w lo\uffed w\uffed e\uffed r\n")
    assert_reproduced()


def test_a_leftover_that_was_changed_is_refused_and_not_removed(cli):
    exported(cli, two_languages())
    put("out/dict.en_train.txt", "edited 1\n")
    before = files_in("out")
    result = cli("export", "saved.workspace", "-o", "out", "--joint")
    assert result.status == 1 and "dict.en_train.txt: this file is left from" in result.err
    assert files_in("out") == before


def test_the_segmented_copy_of_a_text_that_has_gone_is_kept(cli):
    exported(cli, two_languages())
    os.remove("de/dev")
    before = files_in("out")
    result = cli("export", "saved.workspace", "-o", "out")
    assert result.status == 1 and "de_dev.bpe: this file of an earlier export" in result.err
    assert files_in("out") == before


@pytest.mark.parametrize("is_linked", [False, True])
def test_an_input_is_never_replaced(cli, is_linked):
    codes = put("given" if is_linked else "out/codes", C)
    if is_linked:
        os.mkdir("out")
        os.symlink("../given", "out/codes")
    workspace = opened(codes, put("train", "cat dog\n")).with_cursor(1)
    assert cli("export", saved(workspace), "-o", "out").refused("out/codes", "is an input")
    assert files_in("out") == {"codes": C.encode()}


def test_a_leftover_that_has_become_an_input_is_never_removed(cli):
    exported(cli, learned(opened(put("train", prose(1)))))
    result = cli("export", saved(learned(opened("out/train.bpe"))), "-o", "out")
    assert result.status == 1 and "train.bpe: this file is an input" in result.err


@pytest.mark.parametrize(
    "corpus, folder, is_refused",
    [
        ("data", "data/out", True),
        ("data", "link/out", True),
        ("data/*.en", "data", False),
        ("data/train.*", "data", True),
        ("data/train.*", "data/out", False),
        ("data/*", "data/out", True),
        ("data/train.en", "data", False),
        ("data", "data/.hidden", False),
    ],
)
def test_outputs_that_would_join_a_corpus_are_refused(cli, corpus, folder, is_refused):
    put("data/train.en", prose(1))
    os.symlink("data", "link")
    result = cli("export", saved(learned(opened(corpus))), "-o", folder)
    assert result.status == is_refused, result.err
    assert ("counted as part of the corpus" in result.err) == is_refused


def test_the_plain_export_warns_of_the_same():
    put("data/train.en", prose(1))
    warnings = []
    with warnings_to(warnings.append):
        export(learned(opened("data")), ExportPlan("data/codes"), lambda *progress: None)
    assert "data/codes would be counted as part of the corpus data" in warnings[0]


@pytest.mark.parametrize("moment", ["de_dev.bpe", "the report", ""])
def test_a_cancelled_export_leaves_no_trace(cli, moment):
    def progress(name, done, total):
        if name == moment:
            raise Cancelled

    workspace = two_languages()
    exported(cli, workspace.with_cursor(5))
    before = files_in("out")
    for folder in ("out", "new/er"):
        with pytest.raises(Cancelled):
            export_folder(workspace, FolderPlan(folder, None), report_files, Running(progress))
    assert files_in("out") == before and not os.path.exists("new")


def test_an_input_that_changes_meanwhile_stops_the_export():
    def progress(name, done, total):
        if name == "the report":
            put("en/dev", "changed\n")

    with pytest.raises(BpeError, match="en/dev: it changed during the export"):
        export_folder(two_languages(), FolderPlan("out"), report_files, Running(progress))
    assert not os.path.exists("out")


@pytest.mark.parametrize("failing", range(5))
def test_a_failure_among_the_last_moves_undoes_them(monkeypatch, failing):
    before = dict.fromkeys(("a", "b", "stale"), b"old")
    for name, content in before.items():
        put(f"out/{name}", content)
    rename, calls = os.rename, iter(range(100))

    def unreliable(source, destination):
        if next(calls) == failing:
            raise OSError(5, "Input/output error")
        rename(source, destination)

    monkeypatch.setattr(os, "rename", unreliable)
    with pytest.raises(BpeError, match="input/output error"), staging("out") as folder:
        folder.write_text("a", "new")
        folder.write_text("b", "new")
        folder.commit(["stale"])
    assert files_in("out") == before


def test_a_killed_exports_draft_is_cleared_but_a_running_ones_is_not():
    put("out/.bpelab-draft-0123abcd/codes", "half")
    with staging("out") as folder:
        folder.write_text("a", "new")
        with pytest.raises(BpeError, match="another export"), staging("out"):
            pass
        folder.commit()
    assert files_in("out") == {"a": b"new"}


def test_fifty_languages_need_few_descriptors():
    parts = [(part, number) for part in ("train", "dev", "test") for number in range(50)]
    items = [
        (
            "corpus" if part == "train" else "held-out",
            put(f"{part}.{number}", prose(number, lines=2)),
        )
        for part, number in parts
    ]
    subprocess.run(
        [BPELAB, "export", saved(learned(opened(*items), 20)), "-o", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
        check=True,
    )
    assert len(list(Path("out").glob("*.bpe"))) == 150


def test_bad_arguments_get_one_line(cli):
    assert cli("export", put("given", C), "-o", "out").refused("given", "workspace")
    assert cli("export", saved(opened("given")), "-o", "out").refused("needs a corpus")
    workspace = saved(opened("given", put("train", "cat\n")))
    assert cli("export", workspace, "-o", put("file", "")).refused("needs a folder")
    assert cli("export", workspace, "-o", "file/out").refused("cannot write")
    assert cli("export", workspace, "-o", "-").status == 2
    assert not os.path.exists("out")


def test_the_last_copy_of_a_corpus_that_another_workspace_exported_stays(cli):
    put("codes", C)
    exported(cli, opened("codes", put("en text", prose(1)), put("de", prose(2))))
    before = files_in("out")
    os.remove("en text")
    result = cli("export", saved(opened("codes", "de")), "-o", "out")
    assert result.refused("en text can't be read") and files_in("out") == before


@pytest.mark.parametrize("corpus", ["en", "en/*.tr"])
def test_a_file_that_a_corpus_has_gained_is_named(cli, corpus):
    put("en/1.tr", prose(1))
    put("en/2.tr", prose(2))
    workspace = opened(put("codes", C), corpus)
    assert "gained" not in exported(cli, workspace).err
    put("en/3.tr", prose(3))
    assert "has gained 1 file since it was opened, such as 3.tr" in exported(cli, workspace).err
    assert "has gained 1 file" in text_of("out/report.md")


def test_a_corpus_that_changed_after_saving_is_named(cli):
    workspace = opened(put("codes", C), put("en", prose(1)))
    assert "changed" not in exported(cli, workspace).err
    put("en", prose(1, lines=3))
    assert "en has changed since the workspace was saved" in exported(cli, workspace).err


def test_an_exported_file_that_was_edited_is_named_when_it_is_replaced(cli):
    workspace = opened(put("codes", C), put("en", prose(1)))
    exported(cli, workspace)
    put("out/report.md", "my notes\n")
    assert "replaced report.md, changed since" in exported(cli, workspace).err
    assert "changed since" not in exported(cli, workspace).err


def test_a_script_is_told_of_a_vocabulary_that_does_not_belong(cli):
    vocabulary = ("vocabulary", put("vocab", "ca@@ 3\nt 3\n"))
    result = exported(cli, opened(put("codes", C), put("en", prose(1)), vocabulary), "--json")
    assert "doesn't belong" in result.err and "doesn't belong" in json.loads(result.out)["notes"][0]


def test_what_a_tokenizer_json_cannot_follow_is_named(cli):
    workspace = opened(put("codes", C), put("en", "cat one\u2028two\n"))
    assert "rare line ends" in exported(cli, workspace, "--tokenizer-json").err
    textbook = learned(opened("en", convention=Convention.TEXTBOOK), min_frequency=1)
    assert "no word-end marker" in exported(cli, textbook).err
