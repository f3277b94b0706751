"""A pytest plugin that turns an unexpected skip into a failure, so that CI can't pass untested.

It acts only if BPELAB_EXPECTED_SKIPS is set, as .ci/run sets it: to nothing, or to the names of
the kinds of skip that a step expects, separated by spaces.
"""

import os
import re

import pytest

VARIABLE = "BPELAB_EXPECTED_SKIPS"
_ORACLES = "fastBPE|pyonmttok|sentencepiece|tiktoken|tokenizers|transformers"

# Each kind of skip, and a pattern that its reasons match.
KINDS = {
    "oracles": rf"\b({_ORACLES}) is not installed|could not import '({_ORACLES})'",
    "programs": r"\b(tmux|screen|zsh|fish) is not installed|no OpenSSH server",
    "shared": r"\.\./shared/data are absent|names no folder of real tokenisers",
}


def _fail_if_unexpected(report):
    if VARIABLE not in os.environ or not report.skipped or hasattr(report, "wasxfail"):
        return report
    path, line, reason = report.longrepr
    if not any(re.search(KINDS[kind], reason) for kind in os.environ[VARIABLE].split()):
        report.outcome = "failed"
        report.longrepr = f"unexpected skip (see tests/skips.py) at {path}:{line}: {reason}"
    return report


def pytest_sessionstart():
    unknown = set(os.environ.get(VARIABLE, "").split()) - KINDS.keys()
    if unknown:
        raise pytest.UsageError(f"{VARIABLE} can name {', '.join(KINDS)}; not {min(unknown)}")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_unexpected((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_unexpected((yield))
