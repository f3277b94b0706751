"""The manual's examples run and print what it shows, and it leaves nothing out."""

import argparse
import doctest
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

import bpelab
from bpelab_tui import commands
from bpelab_tui.screens.common_keys import EVERYWHERE
from bpelab_tui.screens.compare.screen import CompareScreen
from bpelab_tui.screens.inspect.screen import InspectScreen
from bpelab_tui.screens.learn.screen import LearnScreen
from bpelab_tui.screens.tune.screen import TuneScreen
from tests.conftest import BPELAB, ROOT

PACKAGES = ("engine/bpelab", "tui/bpelab_tui")
PAGES = {path.name: path.read_text() for path in sorted((ROOT / "docs").rglob("*.md"))}


@pytest.fixture(autouse=True)
def in_a_clone(monkeypatch):
    os.symlink(ROOT / "sample_data", "sample_data")
    monkeypatch.setenv("PATH", f"{Path(BPELAB).parent}:{os.environ['PATH']}")


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```console" in text])
def test_the_commands_print_what_the_page_shows(page, request):
    typed = "\n".join(re.findall(r"(?m)^\$ (.*)", PAGES[page]))
    if "ntrex/" in typed:
        os.symlink(request.getfixturevalue("shared") / "ntrex", "ntrex")
    if re.search(r"gpt2\.json|mistral-v1\.model|llama3\.tiktoken", typed):
        for file in request.getfixturevalue("real_tokenizers").iterdir():
            os.symlink(file, file.name)
    for block in re.findall(r"(?s)```console\n(.*?)```", PAGES[page]):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = example.partition("\n")
            done = subprocess.run(
                command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            assert (done.returncode, done.stdout) == (0, shown), command


def test_the_python_examples():
    result = doctest.testfile(str(ROOT / "docs/reference/python.md"), module_relative=False)
    assert result.attempted > 10 and not result.failed


def test_the_architecture_page_has_the_layers_in_the_contracts_order():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    contracts = settings["tool"]["importlinter"]["contracts"]
    layers = next(contract["layers"] for contract in contracts if "layers" in contract)
    names = [name.rpartition(".")[2] for layer in layers for name in layer.split(" | ")]
    rows = re.findall(r"(?m)^  ((?:\w+(?:/|\.py),? ?)+)", PAGES["architecture.md"])
    assert re.findall(r"(\w+)(?:/|\.py)", " ".join(rows)) == names


def test_the_architecture_page_names_real_files_and_its_example_runs():
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", PAGES["architecture.md"]):
        assert any((ROOT / package / name).exists() for package in PACKAGES), name
    result = doctest.testfile(str(ROOT / "docs/architecture.md"), module_relative=False)
    assert result.attempted and not result.failed


def test_the_public_names_are_the_documented_ones():
    table = PAGES["python.md"].partition("## The engine")[0]
    cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", table))
    assert sorted(re.findall(r"`(\w+)[(`]", cells)) == sorted(bpelab.__all__)
    assert all(getattr(bpelab, name).__doc__ for name in bpelab.__all__)


def mentions(text, name):
    """Whether the text has this flag or command itself, and not only a longer one that holds it."""
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def keys_under(page, heading):
    """The keys in the first column of the tables in one section of the page."""
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    cells = re.findall(r"(?m)^\| (.*?) \|", section)
    return {key for cell in cells for key in re.findall(r"`(.+?)`", cell)}


def test_a_longer_flag_or_another_screens_key_does_not_count():
    assert mentions("`--vocabulary`, `-s`", "--vocabulary")
    assert not mentions("`--vocabulary-threshold`", "--vocabulary")
    assert not mentions("`--seed`", "-s")
    page = "\n## Learn\n| `g`, `u` | as `s` does |\n\n## Tune\n| `s` | a slider |\n"
    assert keys_under(page, "Learn") == {"g", "u"}


@pytest.mark.parametrize("name", [commands.WORKBENCH, *commands.NAMES])
def test_every_flag_has_help_and_is_in_the_manual(name):
    commands.configure(name, parser := commands.Parser())
    page = PAGES["workbench.md" if name == commands.WORKBENCH else "commands.md"]
    assert mentions(page, name)
    if name in (commands.WORKBENCH, "learn-bpe"):
        page += PAGES["sentencepiece.md"]
    for action in parser._actions:
        assert action.help
        if action.option_strings and not isinstance(action, argparse._HelpAction):
            assert mentions(page, action.option_strings[0]), action.option_strings[0]


SECTIONS = {
    "Keys on every screen": EVERYWHERE,
    "Learn": LearnScreen.KEYS,
    "Tune": TuneScreen.KEYS,
    "Inspect": InspectScreen.KEYS,
    "Compare": CompareScreen.KEYS,
}


@pytest.mark.parametrize("heading", SECTIONS)
def test_every_key_is_in_its_own_section_of_the_manual(heading):
    # A screen may list a shared key again, only to give it a title and a hint of its own.
    is_screen = SECTIONS[heading] is not EVERYWHERE
    shared = {(key.shown, key.action) for key in EVERYWHERE if is_screen}
    own = {k.shown for k in SECTIONS[heading] if k.shown and (k.shown, k.action) not in shared}
    documented = keys_under(PAGES["workbench.md"], heading)
    assert own - documented == set()


def test_every_link_leads_somewhere():
    for path in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
            page = path.parent / target if target else path
            headings = re.findall(r"(?m)^#+ (.*)", page.read_text(errors="replace"))
            slugs = [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
            assert not anchor or anchor in slugs, (path.name, target, anchor)


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(docs/(?:reference/)?([\w-]+\.md)", (ROOT / "README.md").read_text())
    assert set(linked) == set(PAGES)
