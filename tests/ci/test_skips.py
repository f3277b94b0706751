"""Under .ci/run, a test that is skipped unexpectedly fails."""

import pytest

from tests import skips

TESTS = """
import pytest

@pytest.fixture
def outside():
    pytest.skip("the outside test files in ../shared/data are absent")

def test_passes():
    pass

def test_needs_files(outside):
    pass

def test_needs_an_oracle():
    pytest.skip("tiktoken is not installed (.ci/run installs it)")

@pytest.mark.skip(reason="flaky")
def test_marked():
    pass

@pytest.mark.xfail
def test_known_to_fail():
    raise ValueError
"""


@pytest.fixture
def run(pytester, monkeypatch):
    def run_with(expected, source):
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        monkeypatch.delenv(skips.VARIABLE, raising=False)
        with monkeypatch.context() as inner:
            if expected is not None:
                inner.setenv(skips.VARIABLE, expected)
            pytester.makepyfile(source)
            return pytester.runpytest_inprocess(plugins=[skips])

    return run_with


@pytest.mark.parametrize(
    ("expected", "outcomes"),
    [
        (None, {"skipped": 3}),
        ("", {"failed": 1, "errors": 2}),
        ("oracles", {"skipped": 1, "errors": 2}),
        ("shared oracles", {"skipped": 2, "errors": 1}),
    ],
)
def test_only_the_expected_kinds_of_skip_are_let_through(run, expected, outcomes):
    result = run(expected, TESTS)
    result.assert_outcomes(passed=1, xfailed=1, **outcomes)
    assert (result.ret == pytest.ExitCode.OK) == (expected is None)


def test_a_module_that_skips_itself_fails_the_run(run):
    result = run("oracles", "import pytest\npytest.importorskip('no_such_module')")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["unexpected skip*no_such_module*"])


def test_a_misspelt_kind_is_refused(run):
    assert run("oracle", TESTS).ret == pytest.ExitCode.USAGE_ERROR


def test_the_rule_is_loaded_in_this_run(pytestconfig):
    assert pytestconfig.pluginmanager.get_plugin("tests.skips") is skips


@pytest.mark.parametrize(
    ("wanted", "outcome"), [("native", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_missing_native_kernels_fail_if_they_were_asked_for(request, monkeypatch, wanted, outcome):
    monkeypatch.setenv("BPELAB_KERNELS", wanted)
    monkeypatch.setattr("bpelab.kernels._load_native", lambda: ImportError("not built"))
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        request.getfixturevalue("native")
    assert raised.type is outcome
