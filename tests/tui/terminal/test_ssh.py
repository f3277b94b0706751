"""Through a real OpenSSH server, which is started here on a loopback port with throwaway keys."""

import getpass
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from bpelab.storage.state_folder import StateFolder
from bpelab.workbench.samples import sample_path
from tests.conftest import BPELAB, C, put
from tests.tui.terminal.emulator import ENTER, RIGHT, Terminal

pytestmark = pytest.mark.terminal
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
SLOWEST, FASTEST = "-" * 9, "+" * 9


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def ssh(tmp_path_factory):
    """Gives the command line that runs bpelab on the other side."""
    if not (SSHD and shutil.which("ssh")) or (os.geteuid() == 0 and not os.path.isdir("/run/sshd")):
        pytest.skip("no OpenSSH server is set up here (.ci/run does that on Debian)")
    keys = tmp_path_factory.mktemp("keys")
    for name in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / name], check=True
        )
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    put(keys / "known", f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}")
    settings = [
        f"ListenAddress 127.0.0.1:{port}",
        f"HostKey {keys}/host",
        f"AuthorizedKeysFile {keys}/user.pub",
        "AuthenticationMethods publickey",
        "PermitRootLogin prohibit-password",
        "StrictModes no",
        "PidFile none",
        "UsePAM no",
    ]
    server = subprocess.Popen([SSHD, "-D", "-f", put(keys / "config", "\n".join(settings))])
    deadline = time.monotonic() + 20
    while not is_listening(port):
        assert server.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)

    def command(*arguments, terminal=True):
        variables = [
            f"{name}={os.environ[name]}" for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME", "LANG")
        ]
        remote = f"cd {shlex.quote(os.getcwd())} && echo $$ > pid && exec env "
        options = [
            f"-oUserKnownHostsFile={keys}/known",
            "-oIdentitiesOnly=yes",
            "-oIdentityAgent=none",
        ]
        return [
            *("ssh", "-F", "/dev/null", "-p", str(port), "-i", f"{keys}/user", *options),
            *("-t" if terminal else "-T", f"{getpass.getuser()}@127.0.0.1"),
            remote + shlex.join([*variables, BPELAB, *arguments]),
        ]

    yield command
    server.terminate()
    server.wait()


def has_gone(pid):
    status = Path(f"/proc/{pid}/stat")
    return not status.exists() or ") Z " in status.read_text()


def merges_shown(terminal):
    found = re.search(r"merge (\d+) · playing", terminal.text)
    return int(found[1]) if found else 0


def test_a_dropped_connection_in_mid_learning_costs_nothing(ssh, cli):
    """The slowest pace takes minutes over these merges, so "playing" is a state that lasts."""
    with Terminal(ssh("--sample", "english", "-s", "400")) as terminal:
        terminal.until("Pairs")
        terminal.type("2", "Split, filter off")
        terminal.type(RIGHT * 5, "Split at 5")
        terminal.type("1", "Pairs")
        terminal.type("g20\r", "merge 20 ·")
        terminal.type(f"{SLOWEST} ", "playing")
        terminal.until(lambda: merges_shown(terminal) > 21)
        seen = merges_shown(terminal)
        terminal.process.kill(signal.SIGKILL)
        terminal.until(lambda: has_gone(int(Path("pid").read_text())))
    cut_off = StateFolder().latest()[0]
    assert seen <= cut_off.active.cursor < 400 and cut_off.is_learning

    with Terminal(ssh("--resume")) as terminal:
        terminal.until("playing")
        terminal.type(FASTEST, "merge 400 · done")
        terminal.type("2", "Split at 5")
        terminal.type("e", "Export 400 merges")
        terminal.type(ENTER, "Exported")
        terminal.send("q")
        assert terminal.exit_status() == 0
    unbroken = cli("learn-bpe", "-s", 400, "-i", sample_path("english")).data
    assert Path("english.400.codes").read_bytes() == unbroken


def test_without_a_terminal_there_is_a_summary(ssh):
    done = subprocess.run(ssh(put("codes", C), terminal=False), capture_output=True, text=True)
    assert (done.returncode, "subword-nmt 0.2" in done.stdout, "ssh -t" in done.stderr) == (
        0,
        True,
        True,
    )
