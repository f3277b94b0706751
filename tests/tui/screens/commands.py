"""Running the command that Tune shows, to compare its output with Tune's figures."""

import os
import re
import subprocess
from pathlib import Path

from tests.conftest import BPELAB
from tests.oracles import tokens_of


def in_a_shell(command, stdin="", shell="sh"):
    environment = {**os.environ, "PATH": f"{Path(BPELAB).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        [shell, "-c", command], input=stdin.encode(), capture_output=True, env=environment
    )
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout.decode()


def shown(user, label):
    """A figure at the current setting."""
    (row,) = (row for row in user.rows("#effect") if row.startswith(label))
    return re.findall(r"(?<![+−\d.,])[\d.,]+", row.removeprefix(label))[1].replace(",", "")


def figures_of(text):
    units = tokens_of(text)
    return str(len(units)), str(units.total())


def figures_on_screen(user):
    return shown(user, "types"), shown(user, "tokens")


async def copied_command(user):
    """What `y` copies, which must be what the screen shows."""
    user.app.copy_to_clipboard("")
    await user.press("y")
    assert user.app.clipboard, user.messages
    if "y copies" not in user.text:
        on_screen = re.sub(r"\\ *$|\s", "", user.text, flags=re.MULTILINE)
        assert "".join(user.app.clipboard.split()) in on_screen
    return user.app.clipboard


async def copied_command_gives_the_figures(user, stdin=""):
    output = in_a_shell(await copied_command(user), stdin)
    return figures_of(output) == figures_on_screen(user)
