"""The workbench takes an obvious field or asks for one, and keeps it."""

import subprocess
from pathlib import Path

import pytest

from bpelab.io.stream import Stream
from bpelab.storage.count_cache import CountCache
from bpelab.storage.workspace_file import WorkspaceWriter, read_workspace
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.refresh import resume
from bpelab.workbench.roles import Request
from bpelab.workbench.shell_command import reproducing_command
from tests.conftest import BPELAB, C, put
from tests.engine.formats.records.files import MAKERS, made
from tests.tui.screens.pilot import using

PAIRS = '{"en": "the cat\\nthe dog", "de": "die [b]Katze"}\n' * 3
ENGLISH = {"the": 6, "cat": 3, "dog": 3}
GERMAN = {"die": 3, "[b]Katze": 3}


@pytest.fixture(autouse=True)
def bpelab_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(BPELAB).parent), prepend=":")


@pytest.mark.parametrize("name", MAKERS)
def test_an_obvious_field_is_taken_and_said(cli, name):
    result = cli(put(name, made(name, ["the cat", "the dog", "a bird"])))
    assert f"{name}: corpus (field '{MAKERS[name][1]}'), 6 words, 5 distinct" in result.out
    assert result.err.count("reading its field") == 1 and "seems" not in result.err


def test_without_a_terminal_the_fields_are_listed(cli):
    assert cli(put("a.jsonl", PAIRS)).refused("'en' and 'de'", "--field")
    assert cli("-", stdin=PAIRS).refused("'en' and 'de'", "--field")
    assert "6 words, 2 distinct" in cli("-", "--field", "de", stdin=PAIRS).out


def test_a_table_of_words_and_labels_is_no_list_of_counts_once_it_has_a_field(cli):
    path = put("a.tsv", "cat\t5\ndog\t3\nbird\t1\n")
    assert "word-count list, 9 words" in cli(path).out
    assert "corpus (field '1'), 3 words" in cli(path, "--field", 1).out


async def test_each_file_is_asked_for_its_field():
    path = put("a.jsonl", PAIRS)
    async with using() as user:
        await user.press("o")
        await user.type(path)
        await user.until("Which field")
        assert "the cat\\nthe dog" in user.text and "die [b]Katze" in user.text
        await user.press("escape")
        assert user.workspace.language_names != [path]
        await user.press("enter")  # the form is still there, with the path
        await user.press("down", "enter")
        assert dict(user.workspace.language.words) == GERMAN
        await user.press("o")
        await user.type(path, key=None)
        await user.press("down", "down", "down")
        await user.type("en", key=None)
        await user.press("down", "down", "down", "right", "enter")
        assert user.workspace.language_names == ["a.jsonl:de", "a.jsonl:en"]
        assert dict(user.workspace.languages[1].words) == ENGLISH


def opened(*paths, loader=None, **options):
    request = Request(tuple(("auto", path) for path in paths), **options)
    return open_workspace(request, loader or CorpusLoader())


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_folder_of_records_may_start_with_a_readme(cli, name):
    put("in/README.md", "About this corpus")
    put(f"in/data/{name}", made(name, ["the cat", "the dog", "a bird"]))
    result = cli("in")
    assert "corpus (field 'text'), 6 words, 5 distinct" in result.out
    assert result.err.count("left out") == 1 and "seems" not in result.err


def test_a_folder_of_plain_text_keeps_its_readme():
    put("in/README.md", "About")
    put("in/a.txt", "the cat sat")
    assert dict(opened("in").language.words)["About"] == 1


def test_the_field_is_part_of_the_caches_key():
    path = put("a.jsonl", PAIRS * 10_000)
    loader = CorpusLoader(CountCache())
    for field, word in (("en", "cat"), ("de", "die"), ("en", "cat")):
        assert dict(opened(path, loader=loader, field=field).language.words)[word] == 30_000
    assert len(CountCache().entries()) == 2


def test_fields_are_saved_and_are_in_the_command_and_the_recipe(cli):
    path = put("a.jsonl", PAIRS)
    workspace = opened(path, path, put("codes", C), chosen_fields=((0, "en"), (1, "de")))
    saved = WorkspaceWriter().render(workspace)
    resumed = resume(
        read_workspace(Stream.of(saved.encode(), "saved")), CorpusLoader(), workspace.sources
    )
    assert [dict(language.words) for language in resumed.languages] == [ENGLISH, GERMAN]

    command = str(reproducing_command(resumed, dict, is_given=False))
    assert subprocess.check_output(command, shell=True) == b"t@@ h@@ e cat\nt@@ h@@ e dog\n" * 3

    assert cli("export", put("saved", saved), "-o", "out").status == 0
    assert "--field=de" in Path("out/recipe.sh").read_text()
    assert subprocess.run(["sh", "out/recipe.sh"]).returncode == 0


def test_a_recipe_learns_from_two_fields_of_one_file(cli):
    path = put("a.jsonl", PAIRS)
    plain = put("plain", "the cat the dog die [b]Katze\n" * 3)
    codes = put("codes", cli("learn-bpe", "-i", plain, "-s", 5).out)
    workspace = opened(path, path, codes, chosen_fields=((0, "en"), (1, "de")))
    assert cli("export", put("saved", WorkspaceWriter().render(workspace)), "-o", "out").status == 0
    assert "bpelab learn-bpe" in Path("out/recipe.sh").read_text()
    assert subprocess.run(["sh", "out/recipe.sh"]).returncode == 0
