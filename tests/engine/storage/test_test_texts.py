"""Each language keeps its own test text."""

from dataclasses import replace

from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.roles import Request
from tests.conftest import put
from tests.engine.storage.test_stored import EXAMPLE, opened


def typed(workspace, text):
    return workspace.with_place(replace(workspace.place, test_text=text))


def texts(workspace):
    places = range(len(workspace.languages))
    return [workspace.with_language(index).place.test_text for index in places]


def test_each_language_starts_with_a_word_of_its_own_and_keeps_what_is_typed():
    workspace = opened(put("en", "a lower a"), put("de", "ein niedriger"))
    assert texts(workspace) == ["lower", "niedriger"]
    workspace = typed(typed(workspace, "").with_language(1), "Haus")
    added = open_workspace(
        Request((("corpus", put("fr", "la maison")),)), CorpusLoader(), workspace
    )
    assert texts(added) == ["", "Haus", "maison"]
    saved = parse_workspace(WorkspaceWriter().render(added).encode(), "saved")
    assert (saved.place.test_text, texts(saved)) == ("Haus", ["", "Haus", "maison"])


def test_the_one_test_word_of_version_1_serves_all_its_languages():
    assert texts(parse_workspace(EXAMPLE.read_bytes(), "example")) == ["lowest 低"] * 3
