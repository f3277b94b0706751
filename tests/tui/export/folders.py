"""Workspaces to export, and the check that a recipe makes its folder again."""

import os
import random
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import bpelab
from bpelab.errors import warnings_to
from bpelab.storage.workspace_file import WorkspaceWriter
from bpelab.words import combine
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.roles import Request
from tests.conftest import BPELAB, put

# Words with every kind of whitespace that the toolkits treat differently.
ODD = "10\xa0km a\tb 山\u3000川 one\u2028two mid\rline \x85 \xa0 crlf\r\n"


def prose(seed, letters="abcdeé", lines=40):
    rng = random.Random(seed)
    words = ["".join(rng.choices(letters, k=rng.randint(1, 6))) for _ in range(80)]
    return "".join(" ".join(rng.choices(words, k=7)) + "\n" for _ in range(lines))


def opened(*items, base=None, **settings):
    """An item is a path, or a role and its value."""
    items = tuple(item if isinstance(item, tuple) else ("auto", str(item)) for item in items)
    with warnings_to(lambda message: None):
        return open_workspace(Request(items, **settings), CorpusLoader(), base)


def learned(workspace, merges=60, min_frequency=2):
    convention = workspace.active.codes.convention
    words = combine(workspace.training_words)
    codes = bpelab.learn(words, merges, min_frequency=min_frequency, convention=convention)
    return replace(workspace.with_merges(codes, len(codes), frozenset()), is_learning=False)


def with_thresholds(workspace, *thresholds):
    return workspace.with_setting(replace(workspace.setting, thresholds=thresholds))


def two_languages(*thresholds):
    """English and German, each with a dev and a test set, in files of the same names."""
    for seed, language in enumerate(["en", "de"]):
        put(f"{language}/train.txt", prose(seed) + 3 * ODD)
        put(f"{language}/dev", prose(seed + 10, lines=5) + ODD)
        put(f"{language}/test", prose(seed + 20, lines=5).rstrip())
    held_out = [("held-out", path) for path in ("en/dev", "de/dev", "en/test", "de/test")]
    workspace = learned(opened("en/train.txt", "de/train.txt", *held_out))
    return with_thresholds(workspace, *(thresholds or (None, None)))


def saved(workspace):
    return put("saved.workspace", WorkspaceWriter().render(workspace))


def exported(cli, workspace, *flags):
    result = cli("export", saved(workspace), "-o", "out", *flags)
    assert result.status == 0, result.err
    return result


def text_of(path):
    return Path(path).read_bytes().decode()


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def run_recipe(folder, shell="sh"):
    environment = {**os.environ, "PATH": f"{Path(BPELAB).parent}:{os.environ['PATH']}"}
    command = [shell, "recipe.sh"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def assert_reproduced(shell="sh"):
    """The recipe alone, moved somewhere else, makes every file of `out` again."""
    elsewhere = Path(f"else where/{shell}")
    elsewhere.mkdir(parents=True)
    shutil.copy("out/recipe.sh", elsewhere)
    done = run_recipe(elsewhere, shell)
    assert done.returncode == 0, done.stderr
    assert files_in(elsewhere) == files_in("out")


def commands_for(name):
    """The names of the recipe's commands that write this file."""
    lines = text_of("out/recipe.sh").split("\n")
    return [line.split()[1] for line in lines if line.startswith("bpelab") and line.endswith(name)]
