"""On a real local cluster, with worker processes, all on the loopback address."""

import gzip
import json
import os
import random
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bpelab import BpeError, Segmenter, count_words, segment_files
from bpelab.corpus import dask as on_cluster
from bpelab.corpus import dask_runner
from bpelab.corpus.counting import ReadOptions, count_corpus
from bpelab.corpus.segmenting import SegmentingJob, run_job
from tests import generators
from tests.conftest import BPELAB, put
from tests.oracles import reference_apply, tokens_of
from tests.toy_tokenizers import BYTES

distributed = pytest.importorskip("distributed", reason="the 'cluster' extra is not installed")
pytestmark = pytest.mark.xdist_group("cluster")

RNG = random.Random(0)
TEXTS = [generators.text(RNG, "abcde中", size=400) + "\n" for _ in range(12)]
CODES, CODES_FILE = generators.odd_table(RNG, TEXTS[0])


@pytest.fixture(scope="module")
def client():
    with on_cluster.connect("local", 2) as client:
        yield client


@pytest.fixture(autouse=True)
def shards(monkeypatch):
    monkeypatch.setattr(dask_runner, "SPAN_BYTES", 1500)
    put("codes", CODES_FILE)
    for number, text in enumerate(TEXTS):
        data = text.encode("utf-8-sig" if number == 2 else "utf-8")
        put(f"in/{number:02}" + ".gz" * (number % 2), gzip.compress(data) if number % 2 else data)


def test_counts_and_their_order_equal_one_machines(client):
    census = count_corpus("in", ReadOptions(), client=client)
    assert list(census.words) == list(tokens_of("".join(TEXTS)).items())
    assert census.lines == "".join(TEXTS).count("\n")
    assert os.getpid() not in client.run(os.getpid).values()


def test_one_output_equals_the_reference(client):
    segment_files(Segmenter(CODES), "in", "out", client=client)
    assert Path("out").read_bytes().decode() == reference_apply(CODES_FILE, "".join(TEXTS))


@pytest.mark.parametrize("inputs", ["in", "in/00"])
def test_each_shards_output_equals_the_reference(client, inputs):
    segment_files(Segmenter(CODES), inputs, output_dir="out", client=client)
    for number, text in enumerate(TEXTS if inputs == "in" else TEXTS[:1]):
        assert Path(f"out/{number:02}").read_bytes().decode() == reference_apply(CODES_FILE, text)


def test_seeded_dropout_is_repeatable_and_by_shard_equal_to_one_machines(client):
    for name in ("a", "b"):
        segment_files(Segmenter(CODES), "in", name, dropout=0.3, seed=1, client=client)
    assert Path("a").read_bytes() == Path("b").read_bytes()
    segment_files(Segmenter(CODES), "in", output_dir="out", dropout=0.3, seed=1, client=client)
    assert Path("out/04").read_bytes().decode() == reference_apply(
        CODES_FILE, TEXTS[4], dropout=0.3, seed=1
    )


@pytest.mark.parametrize(
    "command",
    [
        "learn-bpe -s 50 -i in",
        "learn-bpe --scheme byte-level --vocab-size 300 -i in",
        "learn-bpe --scheme sentencepiece --vocab-size 60 -i in",
        "get-vocab -i in/*",
        "apply-bpe -c codes -i in",
        "learn-joint-bpe-and-vocab -s 30 -i in/0* in/1* -o - --write-vocabulary - -",
        "in",
    ],
)
def test_each_command_joins_a_scheduler_and_gives_the_same_bytes(client, cli, command):
    alone, joined = (
        cli(*command.split()),
        cli(*command.split(), "--cluster", client.scheduler.address),
    )
    assert (joined.status, joined.data) == (0, alone.data)
    assert alone.data


@pytest.mark.parametrize("work", ["count", "apply"])
def test_a_worker_killed_in_mid_run_changes_nothing(client, work):
    client.wait_for_workers(2)
    victims, output = list(client.run(os.getpid).values())[:1], []

    def kill_once(done, total):
        if victims:
            assert done < total
            os.kill(victims.pop(), signal.SIGKILL)

    if work == "count":
        words = count_corpus("in", ReadOptions(), client=client, progress=kill_once).words
        assert list(words) == list(tokens_of("".join(TEXTS)).items())
    else:
        run_job(SegmentingJob(Segmenter(CODES)), "in", output.append, client, kill_once)
        assert b"".join(output).decode() == reference_apply(CODES_FILE, "".join(TEXTS))
    assert not victims


def test_an_unreadable_shard_is_named_with_its_line(client):
    put("in/04", b"fine line\n" * 900 + b"caf\xe9\n")
    with pytest.raises(BpeError, match="in/04, line 901: byte 4"):
        count_words("in", client=client)
    put("in/04", gzip.compress(b"cut off" * 99)[:-9])
    with pytest.raises(BpeError, match="in/04: the gzip data is cut off"):
        segment_files(Segmenter(CODES), "in", output_dir="out", client=client)
    assert not os.path.exists("out/04")


def test_a_pipe_cannot_go_to_a_cluster(client):
    with pytest.raises(BpeError, match="a cluster needs files"):
        count_words("-", client=client)


def test_a_local_cluster_listens_on_loopback_only_and_has_no_dashboard(client):
    psutil = pytest.importorskip("psutil")
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    listening = {c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    assert "distributed.dashboard.scheduler" not in sys.modules


GUARD = """
import sys
def guard(event, arguments):
    address = arguments[1] if event == "socket.connect" else None
    if isinstance(address, tuple) and address[0] != "127.0.0.1":
        open("outside", "a").write(repr(arguments[1]))
        raise OSError("only the loopback address may be used")
sys.addaudithook(guard)
open("guarded", "a").write("x")
"""


def test_the_command_starts_its_own_cluster_and_aims_at_no_other_address(cli):
    put("site/sitecustomize.py", GUARD)
    command = [BPELAB, "get-vocab", "-i", "in", "--cluster", "local", "--num-workers", "1"]
    done = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONPATH": os.path.abspath("site")}
    )
    assert (done.returncode, done.stderr, done.stdout) == (
        0,
        b"",
        cli("get-vocab", "-i", "in").data,
    )
    assert len(Path("guarded").read_text()) > 1
    assert not os.path.exists("outside")


def test_an_unreachable_scheduler_is_reported(cli, monkeypatch):
    monkeypatch.setattr(on_cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert cli("get-vocab", "-i", "in", "--cluster", address).refused("cannot reach", address)


def test_tls_without_certificates_is_one_line(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{closed.getsockname()[1]}"
        assert cli("get-vocab", "-i", "in", "--cluster", address).refused("needs certificates")


def test_a_scheduler_that_speaks_another_protocol_is_one_line(client, monkeypatch):
    def identity(**_):
        raise TypeError("identity() got an unexpected keyword argument")

    address = client.scheduler.address
    with monkeypatch.context() as patch:
        patch.setitem(client.cluster.scheduler.handlers, "identity", identity)
        command = [BPELAB, "get-vocab", "-i", "in", "--cluster", address]
        done = subprocess.run(command, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()  # nothing follows as the process exits
    assert done.returncode == 1
    assert "cannot talk to the Dask scheduler" in line
    assert distributed.__version__ in line


def test_a_scheduler_with_another_dask_is_refused(cli, client, monkeypatch):
    def versions(packages=None):
        return {"packages": {"distributed": "2001.1.0"}}

    monkeypatch.setitem(client.cluster.scheduler.handlers, "versions", versions)
    result = cli("get-vocab", "-i", "in", "--cluster", client.scheduler.address)
    assert result.refused("scheduler has distributed 2001.1.0")


@pytest.mark.parametrize(
    ("package", "fault"),
    [
        ("raise ModuleNotFoundError('not here')", "cannot import bpelab (not here)"),
        ("__version__ = '0.0.1'", "has bpelab 0.0.1"),
    ],
)
def test_a_worker_without_our_bpelab_is_named_before_any_work(cli, package, fault):
    put("other/bpelab/__init__.py", package)
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    settings |= {"n_workers": 0, "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(**settings) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
        command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd="other", stderr=subprocess.DEVNULL) as worker:
            try:
                result = cli("get-vocab", "-i", "in", "-o", "out", "--cluster", address)
            finally:
                worker.kill()
    assert result.status == 1
    assert "bpelab: the Dask worker at tcp://127.0.0.1:" in result.err
    assert fault in result.err
    assert not os.path.exists("out")


def test_a_worker_of_another_version_that_joins_late_refuses_its_task(client, monkeypatch):
    monkeypatch.setattr(dask_runner, "own_version", lambda: "99")
    with pytest.raises(BpeError, match="install bpelab 99 there"):
        count_words("in", client=client)


def test_no_files_give_no_words(client):
    assert list(count_words([], client=client)) == []


def test_a_files_kind_is_noticed_on_a_cluster(cli, client):
    put("in/05", '{"text": "a b"}\n' * 200)
    result = cli("learn-bpe", "-s", 1, "-i", "in", "--cluster", client.scheduler.address)
    assert result.err.count("in/05 seems to be JSON Lines") == 1


def test_without_dask_the_flag_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert cli("get-vocab", "-i", "in", "--cluster", "local").refused("[cluster]")


@pytest.fixture
def on_both(cli, client):
    """Runs a command with a toy tokeniser here and on the cluster, and gives the two results."""
    put("bytes.json", BYTES)

    def run(command, *flags):
        arguments = (command, "-c", "bytes.json", *flags)
        return cli(*arguments), cli(*arguments, "--cluster", client.scheduler.address)

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        "encode -i in records.jsonl --template",
        "encode -i in --to npy",
        "encode -i in --whole --to tokens",
        "stats in records.jsonl --eos </s>",
        "stats in --whole",
        "compare -i in records.jsonl -c codes --json",
        "compare -i in -c codes --words",
    ],
)
def test_ids_and_their_counts_equal_one_machines(on_both, arguments):
    put("records.jsonl", '{"text": "a cat\\n2024"}\n' * 200)
    here, there = on_both(*arguments.split())
    assert (there.status, there.data) == (0, here.data) and here.data


@pytest.mark.parametrize("form", ["ids", "npy"])
def test_shards_of_ids_and_their_text_equal_one_machines(cli, client, on_both, form):
    flags = ("encode", "-c", "bytes.json", "-i", "in/00", "--to", form)
    cli(*flags, "--output-dir", "out", "--cluster", client.scheduler.address)
    (shard,) = Path("out").glob("00*")
    assert shard.read_bytes() == cli(*flags).data
    here, there = on_both("decode", "-i", shard)
    assert there.data == here.data and here.data


@pytest.mark.parametrize("command", ["encode", "decode"])
def test_a_fault_in_a_later_part_has_its_line_in_the_file(on_both, command):
    put("bad", b"97 98\n" * 900 + b"\xff\n")
    assert all(result.refused("bad, line 901") for result in on_both(command, "-i", "bad"))


def test_a_line_that_a_round_trip_changes_has_its_number_in_the_file(cli, client):
    tokenizer = put("nfc.json", json.dumps(json.loads(BYTES) | {"normalizer": {"type": "NFC"}}))
    corpus = put(
        Path("text").resolve(), "a cat\n" * 900 + "e\u0301\n" + "a dog\n" * 900 + "e\u0301"
    )
    here = cli("check", tokenizer, corpus)
    assert "text, line 901," in here.out and "text, line 1802," in here.out
    assert cli("check", tokenizer, corpus, "--cluster", client.scheduler.address).out == here.out
