"""File names and other text as words of a shell command."""

import os
import shlex

from bpelab.support.display import is_invisible


def short_path(path: str) -> str:
    """Return the path relative to the working folder if it lies under that, or else as it is."""
    try:
        relative = os.path.relpath(path)
    except OSError:  # the working folder has gone
        return path
    if relative.split(os.sep)[0] == os.pardir:
        return path
    return f"./{relative}" if relative.startswith("-") else relative


def quote(text: str) -> str:
    """Quote text as one word for any POSIX shell.

    Bytes that can't be shown or copied, such as a Latin-1 `é`, are spelled out for `printf`:
    `"$(printf 'caf\\351.txt')"`.
    """
    body = text.rstrip("\n")  # the shell would drop line feeds at the end of printf's output
    if not any(map(is_invisible, body)):
        return shlex.quote(text)
    spelled = "".join(
        chr(byte) if _is_plain(chr(byte)) else f"\\{byte:03o}" for byte in os.fsencode(body)
    )
    line_feeds = text.removeprefix(body)
    word = f"\"$(printf '{spelled}')\""
    if line_feeds:
        word += shlex.quote(line_feeds)
    return word


def _is_plain(char: str) -> bool:
    return char.isascii() and (char.isalnum() or char in "./_ ")


def quote_path(path: str) -> str:
    """Quote a path, shortened if it can be, as one word for a shell."""
    return quote(short_path(path))
