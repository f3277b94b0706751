"""A rerun skips a shard only if it was finished with the same settings, by any release."""

import json
import os
from pathlib import Path

import pytest

from tests.conftest import C, put

# Flags, and the digest of them in the receipts that release 0.1.0 wrote.
RELEASED_DIGESTS = {
    "-c codes": "e2af36157cab87d2a955fddbc7a31a9c4b11945b20a6a9195de5cb71558c26a2",
    "-c codes --separator + --vocabulary vocab --glossaries é+ --protect [MASK] --columns "
    "--encoding latin-1": "7f28f1de3797025a656309379ce508b3067d84f952b563a8b795d8c09d706002",
    "-c codes --dropout 0.1 --seed 7": (
        "6aa3d6fa3a72b4235b46859eabacee347922c09b37953d038bc6259509901981"
    ),
    "-c lua": "cd8977e02ebcee073afb1e1b06474c4ba3a63a3542de82313880d979c0b99573",
}
EARLIER_OUTPUT = "what the earlier run wrote\n"


@pytest.fixture(autouse=True)
def files():
    put("in/a", "cat dogs\n")
    put("codes", C + "é {\n")
    put("vocab", "cat 5\ndo+ 3\n")
    put("lua", "v3;true;true;true;<w>;</w>\n<w> c\n<w>c a\n")


@pytest.fixture
def skips(cli):
    """Runs the command with some flags, and says whether it skipped the shard."""

    def run(flags):
        result = cli("apply-bpe", *flags.split(), "-i", "in", "--output-dir", "out")
        assert result.status == 0, result.err
        return "0 written, 1 already finished" in result.err

    return run


def finish_as_the_release_did(digest):
    source = os.stat("in/a")
    output = os.stat(put("out/a", EARLIER_OUTPUT))
    receipt = {
        "version": 1,
        "source": [os.path.abspath("in/a"), source.st_size, source.st_mtime_ns, source.st_ctime_ns],
        "settings": digest,
        "output": [output.st_size, output.st_mtime_ns],
    }
    put("out/.bpelab/a.json", json.dumps(receipt))


@pytest.mark.parametrize("earlier", RELEASED_DIGESTS)
@pytest.mark.parametrize("flags", RELEASED_DIGESTS)
def test_a_receipt_of_the_first_release_counts_for_its_own_settings_only(skips, earlier, flags):
    finish_as_the_release_did(RELEASED_DIGESTS[earlier])
    assert skips(flags) == (flags == earlier)
    assert (Path("out/a").read_text() == EARLIER_OUTPUT) == (flags == earlier)


def test_a_receipt_of_the_first_release_does_not_outlast_a_changed_input(skips):
    finish_as_the_release_did(RELEASED_DIGESTS["-c codes"])
    put("in/a", "cats\n")
    assert not skips("-c codes")
    assert Path("out/a").read_text() == "ca@@ t@@ s\n"


@pytest.mark.parametrize(
    "change",
    [
        "--merges 1",
        "--separator +",
        "--vocabulary vocab",
        "--glossaries dog",
        "--protect dog",
        "--columns",
        "--encoding latin-1",
        "--dropout 0.2",
        "--seed 8",
    ],
)
def test_each_setting_is_in_the_receipt(skips, change):
    flags = "-c codes --dropout 0.1 --seed 7"
    assert not skips(flags)
    assert skips(flags)
    assert not skips(f"{flags} {change}")


@pytest.mark.parametrize("receipt", ["", "[]", "null", '{"settings": 1}', "[" * 100_000], ids=len)
def test_a_damaged_receipt_makes_the_shard_run_again(skips, receipt):
    assert not skips("-c codes")
    put("out/.bpelab/a.json", receipt)
    assert not skips("-c codes")
