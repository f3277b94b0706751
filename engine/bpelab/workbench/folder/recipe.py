"""`recipe.sh`: the POSIX shell script that makes an exported folder again.

It works in a hidden folder, and moves its files out only once they have the export's digests. Its
list of those digests also tells a later export which files this one wrote.
"""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from itertools import dropwhile, groupby, takewhile

from bpelab.codes import SEPARATOR
from bpelab.errors import os_errors
from bpelab.io.shell import quote
from bpelab.support.display import visible
from bpelab.workspace.languages import Corpus

_TITLE = """#!/bin/sh
# Written by bpelab. It makes the files of this folder again, from the original corpora.
"""
_OPENING = r"""# It replaces nothing unless every file comes out as it was exported.
set -eu
CDPATH='' cd -- "$(dirname -- "$0")"

if command -v sha256sum > /dev/null; then
    digest() { sha256sum; }
else
    digest() { shasum -a 256; }
fi

# check DIGEST FILE [NAME TO SHOW]
differs=no
check() {
    found=missing
    if [ -f "$2" ]; then found=$(digest < "$2"); fi
    case $found in
        "$1"*) return ;;
        missing) printf 'recipe.sh: %s is missing\n' "${3:-$2}" >&2 ;;
        *) printf 'recipe.sh: %s differs: its digest is not that of the export\n' "${3:-$2}" >&2 ;;
    esac
    differs=yes
}

stop_if_any_differs() {
    if [ "$differs" = yes ]; then
        echo 'recipe.sh: nothing was replaced' >&2
        exit 1
    fi
}
"""
_ENTER_DRAFT = """
draft=$PWD/.recipe-draft-$$
mkdir "$draft"
trap 'cd / && rm -rf "$draft"' EXIT
trap 'exit 1' HUP INT TERM
cd "$draft"
"""
_INPUTS_HEADING = "# The inputs\n"
_INPUTS_END = "stop_if_any_differs\n"
_OUTPUTS_HEADING = "# The files that were exported\n"
_OUTPUT_CHECK = re.compile(r"check ([0-9a-f]{64}) '?([^\s/'.][^\s/']*)'?\n")
# Scratch files begin with `_`, as no exported file does.
_LEAVE_DRAFT = """stop_if_any_differs
for file in [!_]*; do mv -f -- "$file" ..; done
"""
# Shells drop or mangle some of these in a here-document.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def separator_option(separator: str) -> list[str]:
    """Return the option that names a separator, unless it is the usual one."""
    return [] if separator == SEPARATOR else [f"--separator={separator}"]


def format_options(corpus: Corpus) -> list[str]:
    """Return the options that say how a corpus's files hold their text."""
    encoding = [f"--encoding={corpus.encoding}"] if corpus.encoding else []
    field = [] if corpus.text_field is None else [f"--field={corpus.text_field}"]
    return encoding + field


def _input_options(corpus: Corpus) -> list[str]:
    """Return the options that read a corpus's files."""
    return ["-i", *corpus.paths, *format_options(corpus)]


def _appending(lines: Iterable[str], has_controls: bool, name: str) -> list[str]:
    """Return the script's lines that add these lines to a file."""
    if has_controls:
        spelled = ("".join(f"\\{byte:03o}" for byte in line.encode()) for line in lines)
        return [f"printf '{line}\\n' >> {quote(name)}" for line in spelled]
    # Behind its `|`, no line can be taken for the delimiter.
    return [f"cut -b 2- >> {quote(name)} << 'END'", *(f"|{line}" for line in lines), "END"]


class Recipe:
    """The steps of the script, which are noted as the export takes them."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._lines: list[str] = []
        self._restored: dict[int, str] = {}  # the scratch file of each corpus, by its id
        self.embedded: list[str] = []  # the files that it holds whole, since no command gives them

    def heading(self, text: str) -> None:
        """Begin a group of steps."""
        self._lines += ["", f"# {visible(text)}"]

    def run(self, *arguments: str) -> None:
        """Add a bpelab command."""
        self._lines.append(" ".join(["bpelab", *map(quote, arguments)]))

    def embed(self, name: str, text: str) -> None:
        """Add a step that writes this text, which is whole lines, to a file."""
        self.embedded.append(name)
        lines = text.split("\n")[:-1]
        if not lines:
            self._lines.append(f": > {quote(name)}")
        for has_controls, run in groupby(lines, lambda line: bool(_CONTROL.search(line))):
            self._lines += _appending(run, has_controls, name)

    def restored(self, corpus: Corpus) -> str:
        """Return the scratch file with a segmented corpus's words, which the first call makes."""
        if id(corpus) not in self._restored:
            scratch = self._restored[id(corpus)] = f"_restored.{len(self._restored) + 1}"
            separator = separator_option(self._separator)
            self.run("restore", *separator, *_input_options(corpus), "-o", scratch)
        return self._restored[id(corpus)]

    def reading(self, corpus: Corpus) -> list[str]:
        """Return the options that read a corpus's text as it was counted."""
        return ["-i", self.restored(corpus)] if corpus.was_segmented else _input_options(corpus)

    def render(self, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> str:
        """Return the script. The arguments give the digest of each input and of each output."""
        parts = (
            _TITLE,
            _OPENING,
            f"\n{_INPUTS_HEADING}",
            *map(_check_line, inputs.items()),
            _INPUTS_END,
            _ENTER_DRAFT,
            *(f"{line}\n" for line in self._lines),
            f"\n{_OUTPUTS_HEADING}",
            *map(_check_line, outputs.items()),
            _LEAVE_DRAFT,
        )
        return "".join(parts)


def _check_line(file: tuple[str, str]) -> str:
    path, digest = file
    shown = "" if visible(path) == path else f" {quote(visible(path))}"
    return f"check {digest} {quote(path)}{shown}\n"


def exported_inputs(path: str) -> list[str]:
    """Return the inputs that a recipe of ours checks."""
    with os_errors("read", path), open(path, encoding="utf-8", errors="surrogateescape") as file:
        lines = takewhile(_INPUTS_END.__ne__, dropwhile(_INPUTS_HEADING.__ne__, file))
        checks = "".join(lines).removeprefix(_INPUTS_HEADING)
    try:
        words = shlex.split(checks)
    except ValueError:  # someone has edited it
        return []
    return [words[at + 2] for at, word in enumerate(words[:-2]) if word == "check"]


def exported_digests(path: str) -> dict[str, str] | None:
    """Return the digest of each file that a recipe makes; None if it is no recipe of ours."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, encoding="utf-8", errors="replace", newline="\n") as file:
            if file.read(len(_TITLE)) != _TITLE or _OUTPUTS_HEADING not in file:
                return None
            # The search for the heading has read up to it.
            checks = filter(None, map(_OUTPUT_CHECK.fullmatch, file))
            return {check[2]: check[1] for check in checks}
    except OSError:
        return None
