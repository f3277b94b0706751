"""The stored examples pin the whole format: each key is there, and not only at its default."""

import json
from pathlib import Path

import msgspec
from msgspec import NODEFAULT, Struct

from bpelab import Codes, WordCounts
from bpelab.analysis.queries import Query
from bpelab.codes import Dialect, dialect_of
from bpelab.storage import schema
from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.training.balance import Balance
from bpelab.workspace.languages import Corpus, Language
from bpelab.workspace.model import FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Pin
from bpelab.workspace.places import (
    ComparePlace,
    InspectPlace,
    LearnPlace,
    ListPlace,
    PanesPlace,
    Place,
    Stop,
    TunePlace,
)
from bpelab.workspace.pruning import Pruning

EXAMPLES = sorted(Path(__file__).parent.glob("version-2*.workspace"))
EXAMPLE = Path(__file__).with_name("version-2-settings.workspace")
DIALECT = Dialect("pieces", True, True, ("NFC",), ("ab",), refusal="it is damaged")
# What the other examples leave at its default.
WORKSPACE = Workspace(
    tokenizers=(
        OpenTokenizer(
            Codes((("a", "b"),), format="merges", _dialect=DIALECT),
            read_as="merges",
            pins=(Pin(1, (2,), Pruning("prune", 1, 200)),),
            pruning=Pruning("split", 1, 300),
            kept_tokens=("▁the",),
        ),
    ),
    languages=(
        Language(Corpus("a.tmx", None, ("/a.tmx",), "cp1252", was_segmented=True, text_field="en")),
        Language(Corpus("typed", WordCounts.of({"Haus": 2})), test_text="Häuser"),
    ),
    embedding_width=512,
    balance=Balance(temperature=2.0),
    unfinished_export=FolderPlan("/runs/two", None),
    place=Place(
        learn=LearnPlace(panes=PanesPlace("pairs", True, (ListPlace("corpus", 40, 40),))),
        tune=TunePlace(line_limit=80, panes=PanesPlace("units")),
        inspect=InspectPlace(
            opens_text=True,
            trail=(Stop(False, 7, Query("th"), 2), Stop(True, 262)),
            panes=PanesPlace("detail", lists=(ListPlace("table", 9, 3), ListPlace("detail", 1))),
        ),
        compare=ComparePlace(panes=PanesPlace("words")),
    ),
)


def test_the_stored_example_opens_whole():
    workspace = parse_workspace(EXAMPLE.read_bytes(), "example")
    assert workspace == WORKSPACE
    assert vars(dialect_of(workspace.active.codes)) == vars(DIALECT)


def test_what_is_written_is_the_stored_example_key_for_key():
    assert json.loads(WorkspaceWriter().render(WORKSPACE)) == json.loads(EXAMPLE.read_text())


def telling_keys(value):
    """The class and the name of each field within the value that is not at its default."""
    if isinstance(value, tuple):
        return set().union(*map(telling_keys, value))
    if not isinstance(value, Struct):
        return set()
    keys = set()
    for field in msgspec.structs.fields(value):
        held = getattr(value, field.name)
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        if held != default and (default is not NODEFAULT or held not in (None, (), "", 0)):
            keys.add((type(value).__name__, field.name))
        keys |= telling_keys(held)
    return keys


def test_every_key_has_a_value_that_is_neither_its_default_nor_empty():
    saved = (msgspec.convert(json.loads(path.read_text()), schema.Document) for path in EXAMPLES)
    classes = [
        kind
        for kind in vars(schema).values()
        if isinstance(kind, type) and kind.__module__ == schema.__name__
    ]
    keys = {(kind.__name__, name) for kind in classes for name in kind.__struct_fields__}
    assert sorted(keys - telling_keys(tuple(saved))) == []
