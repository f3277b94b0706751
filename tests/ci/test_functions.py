"""The shell functions with which .ci/run decides what to test."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT, Result, put


def shell(script):
    """Run a script as .ci/run does, with its functions."""
    command = ["bash", "-c", f'set -euo pipefail; . "$0"; {script}', ROOT / ".ci/functions.sh"]
    done = subprocess.run(command, capture_output=True)
    return Result(done.returncode, done.stdout, done.stderr.decode())


def fake_python(version):
    path = put(f"bin {version}/python", f"#!/bin/sh\necho {version}\n")
    os.chmod(path, 0o755)
    return f"'./{path}'"


def test_the_projects_own_files_give_what_ci_needs():
    put("README.md", (ROOT / "README.md").read_bytes())
    put("pyproject.toml", (ROOT / "pyproject.toml").read_bytes())
    assert shell("readme_test_command README.md").out.endswith(" && .venv/bin/pytest\n")
    assert shell("oldest_python pyproject.toml").out.startswith("3.")
    assert shell("lower_bound pyproject.toml rich").status == 0


@pytest.mark.parametrize(
    "readme", ["", ".venv/bin/pytest -q\n", "# .venv/bin/pytest\n", "a/bin/pytest\nb/bin/pytest\n"]
)
def test_a_reworded_readme_stops_the_run(readme):
    put("README.md", readme)
    assert shell('line=$(readme_test_command README.md); bash -c "$line"').refused("exactly one")


def test_a_report_must_list_the_tests():
    put("report.xml", '<testcase classname="tests.one" name="test_it" />')
    assert shell("require_tests_of report.xml tests.one").status == 0
    assert shell("require_tests_of report.xml tests.two").refused("tests.two")
    assert shell("require_tests_of absent.xml tests.one").refused("tests.one")


def test_lower_bounds_are_read_from_the_project_file():
    put(
        "project", 'requires-python = ">=3.12"\n  "enrich>=1",\n  "rich>=14.3.1,<16",\n  "shtab",\n'
    )
    assert shell("oldest_python project; lower_bound project rich").out == "3.12\n14.3.1\n"
    assert shell("lower_bound project shtab").refused("shtab")
    assert shell("oldest_python /dev/null").refused("oldest Python")


def test_the_newest_python_must_be_newer_than_the_oldest():
    old, oldest, new = map(fake_python, ["3.9", "3.11", "3.13"])
    assert shell(f"newest_of {oldest} {new} {old} ./absent").out == "./bin 3.13/python\n"
    assert shell(f"require_newer {new} 3.11").status == 0
    for python in (old, oldest, "''"):
        assert shell(f"require_newer {python} 3.11").refused("newer than 3.11")


def test_it_is_said_when_the_oldest_python_goes_untested():
    assert shell(f"note_unless_oldest {fake_python('3.11')} 3.11") == Result(0, b"", "")
    assert "NOT tested" in shell(f"note_unless_oldest {fake_python('3.12')} 3.11").out


def test_a_git_url_gets_the_working_tree_and_not_the_last_commit():
    for name in ("edited", "deleted"):
        put(f"draft/{name}", "old")
    put("draft/.gitignore", "ignored\n")
    assert shell("git init -q draft; commit_tree draft source").status == 0
    for name in ("edited", "added", "ignored"):
        put(f"source/{name}", "new")
    os.remove("source/deleted")
    assert shell("commit_tree source repository; git clone -q repository clone").status == 0
    found = {path.name: path.read_text() for path in Path("clone").glob("[a-z]*")}
    assert found == {"edited": "new", "added": "new"}
