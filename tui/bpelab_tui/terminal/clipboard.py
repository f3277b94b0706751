"""Copying to the clipboard of the machine that the user sits at."""

import base64
import os
import subprocess
from contextlib import suppress

_SCREEN_CHUNK = 200  # GNU screen drops longer strings
_TMUX_SECONDS = 3


def sequences(text: str) -> str:
    """Return OSC 52, the sequence that copies a text, wrapped for a multiplexer if one runs."""
    plain = f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\a"
    if os.environ.get("TMUX"):
        return f"{plain}\x1bPtmux;\x1b{plain}\x1b\\"
    if os.environ.get("STY"):
        starts = range(0, len(plain), _SCREEN_CHUNK)
        return "".join(f"\x1bP{plain[start : start + _SCREEN_CHUNK]}\x1b\\" for start in starts)
    return plain


def through_tmux(text: str) -> None:
    """Copy by way of a tmux buffer: with its default settings, tmux ignores the sequences."""
    if os.environ.get("TMUX"):
        with suppress(OSError, subprocess.SubprocessError):
            command = ["tmux", "load-buffer", "-w", "-"]
            data = text.encode(errors="replace")
            subprocess.run(command, input=data, capture_output=True, timeout=_TMUX_SECONDS)
