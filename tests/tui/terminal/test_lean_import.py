"""What is left out or put off for the first frame's sake is all there once it is asked for."""

import subprocess
import sys

MODULES = """
import sys
from bpelab_tui.terminal.lean_import import import_textual

import_textual()
assert "textual.app" in sys.modules
assert not {"ssl", "textual.command", "rich.table", "platformdirs"} & set(sys.modules)
import ssl
from rich.table import Table
from textual.command import Hit
assert ssl.SSLContext and Table("a").columns and Hit(1.0, "a", print).score == 1.0
"""
DATACLASSES = """
from dataclasses import FrozenInstanceError, dataclass, field, replace
from bpelab_tui.terminal.lean_import import defer_dataclass_methods

defer_dataclass_methods()

@dataclass(frozen=True, slots=True)
class Pair:
    left: str
    right: str
    count: int = field(default=0, compare=False, repr=False)

pair = Pair("a", "b", 3)
assert repr(pair) == "Pair(left='a', right='b')"
assert pair == Pair("a", "b") != replace(pair, right="c") and pair != ("a", "b")
assert len({pair, Pair("a", "b"), Pair("b", "a")}) == 2
for change in (lambda: setattr(pair, "left", ""), lambda: delattr(pair, "left")):
    try:
        change()
    except FrozenInstanceError:
        continue
    raise AssertionError("it is not frozen")
"""


def test_a_module_that_was_left_out_can_still_be_imported():
    subprocess.run([sys.executable, "-c", MODULES], check=True)


def test_a_dataclass_behaves_as_ever_with_its_methods_deferred():
    subprocess.run([sys.executable, "-c", DATACLASSES], check=True)
