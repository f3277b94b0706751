"""The current setting as a tokeniser, on examples that are worked out by hand."""

from bpelab.encoding.ids.encoder import Encoder
from bpelab.support.memo import are_same
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.current import current_key, current_label, current_tokenizer
from bpelab.workbench.id_tuners import IdTuners
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.roles import Request
from bpelab.workspace.pruning import Pruning
from tests.conftest import put
from tests.tui.screens.small_tokenizers import ranks


def opened(table, text, **options):
    items = ("codes", table), ("corpus", put("text", text))
    return open_workspace(Request(items, **options), CorpusLoader())


def current(workspace):
    return current_tokenizer(workspace, IdTuners(CorpusLoader()), 0, lambda *_: None)


def test_codes_are_cut_and_filtered():
    workspace = opened(put("codes", "#version: 0.2\nl o\nlo w</w>\n"), "low low lot\n")
    assert current(workspace).segment("low lot") == "low lo@@ t"
    assert current(workspace.with_cursor(1)).segment("low") == "lo@@ w"
    filtered = workspace.with_threshold(2)
    assert current(filtered).segment("low lot") == "low l@@ o@@ t"
    assert current_label(filtered) == "2 merges, threshold 2"


def test_a_tokeniser_with_ids_is_whole_or_pruned():
    workspace = opened(ranks(), "2024 the the\n", pattern="llama3")
    assert current(workspace) is workspace.tokenizer.pipeline
    pruned = workspace.with_pruning(Pruning(size=259))
    assert len(Encoder(current(pruned)).encode("2024 the")) == 5
    assert [current_label(workspace), current_label(pruned)] == ["whole", "pruned to 259"]
    assert not are_same(current_key(workspace), current_key(pruned))
    assert are_same(current_key(pruned), current_key(workspace.with_pruning(Pruning(size=259))))
