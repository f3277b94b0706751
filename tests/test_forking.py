"""A child that is forked while other threads encode can encode too.

This is not among the engine's tests, as those also run under a sanitizer, whose own locks don't
survive a fork.
"""

import os
import signal
import threading

import pytest

from bpelab import kernels
from bpelab.kernels.id_rules import IdRules

# With a token for every two digits, a number has no seam, and so is cached whole.
TOKENS = [*"0123456789", *(f"{number:02}" for number in range(100))]
RULES = IdRules({token: id for id, token in enumerate(TOKENS)}, merges=[])
NEW_WORDS = b"".join(b"%d\n" % number for number in range(200_000))  # the cache must grow for them
PATIENCE_SECONDS = 60


def child_can_encode(encoder):
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE_SECONDS)
        os._exit(encoder.encode_words(["42"], 0.0, 0) != [4, 2])
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_a_cache_grows_leaves_no_lock_taken(native):
    for _ in range(10):
        encoder = kernels.active().IdEncoder(RULES)
        worker = threading.Thread(target=encoder.encode_lines, args=(NEW_WORDS, (), (), 0.0, 0))
        worker.start()
        assert child_can_encode(encoder)
        while worker.is_alive():
            assert child_can_encode(encoder)
