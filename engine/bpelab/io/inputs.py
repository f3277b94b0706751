"""The files that make up a corpus: folders, globs, and the parts of a large file."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise

from bpelab.errors import BpeError, os_errors
from bpelab.io.folders import files_under, matches_of
from bpelab.io.stream import (
    CHUNK,
    STDIN,
    Advance,
    Path,
    Progress,
    Span,
    ignore_progress,
    name_of,
    open_stream,
    status_of,
)
from bpelab.support.arguments import file_name, wrong_type

Inputs = Path | Iterable[Path]

# The outward signs of a file of records. They are here so that plain text loads no reader.
PLAIN = ":lines"  # as a field, it says that the file is plain text, whatever it looks like
TEXT_NAMES = ("text", "content", "sentence", "document", "body")  # of fields
COLUMN_NAMES = (*TEXT_NAMES, "id", "label", "source", "target", "src", "tgt", "question", "answer")
JSON_LINES_SUFFIXES = ("jsonl", "ndjson", "jsonlines")
TABLE_SEPARATORS = {"csv": ",", "tsv": "\t", "tab": "\t", "psv": "|"}  # the usual one, by suffix
_FIRST_LINE_BYTES = 1 << 16


def listed(inputs: Inputs) -> list[str]:
    """Return the paths as a list, whether one was given or any number."""
    if isinstance(inputs, str | bytes | os.PathLike):
        return [file_name(inputs)]
    if not isinstance(inputs, Iterable):
        raise wrong_type("inputs", "a path or a list of paths", inputs)
    return [file_name(path) for path in inputs]


def expand(inputs: Inputs) -> list[str]:
    """List the files of the inputs, in order.

    A folder or a glob gives its files sorted by name, without the hidden ones.
    """
    files: list[str] = []
    for path in listed(inputs):
        is_glob = not os.path.lexists(path) and re.search(r"[*?[]", path)
        matches = matches_of(path) if is_glob else [path]
        found = [file for match in matches for file in files_under(match)]
        if not found:
            raise BpeError("the folder is empty" if os.path.isdir(path) else "no such file", path)
        files += dict.fromkeys(found)
    return files


def total_size(files: Iterable[str]) -> int | None:
    """Add up the files' sizes, or return None if one is a pipe. A missing file raises BpeError."""
    statuses = [status_of(file) for file in files]
    if not all(stat.S_ISREG(status.st_mode) for status in statuses):
        return None
    return sum(status.st_size for status in statuses)


def reporting_to(progress: Progress | None, files: Iterable[str]) -> Advance:
    """Return a function that tells `progress` how many of the files' bytes are read, of how many.

    A missing file is reported here, before any work.
    """
    total = total_size(files)
    if not progress:
        return ignore_progress
    return lambda done: progress(done, total)


def spans(path: str, size: int, encoding: str | None) -> list[str | Span]:
    """Divide a large plain UTF-8 file into runs of whole lines, of about `size` bytes each.

    Any other file is returned whole.
    """
    with open_stream(path, encoding) as stream:
        stream.peek(1)  # the first read finds the compression and the encoding
        total = stream.size or 0
        is_plain = not (stream.compression or stream.container) and stream.encoding == "utf-8"
        if not is_plain or total <= size:
            return [path]
    starts = [0]
    with os_errors("read", path), open(path, "rb") as file:
        while starts[-1] < total:
            file.seek(min(total, starts[-1] + size))
            # Go on to the end of this line, however long it is.
            while (line := file.readline(CHUNK)) and not line.endswith(b"\n"):
                pass
            starts.append(file.tell())
    return [Span(path, start, end) for start, end in pairwise(starts)]


def lines_before(span: Span | None) -> int:
    """Count the lines of a file that come before the span."""
    if span is None:
        return 0
    with open_stream(Span(span.path, 0, span.start)) as stream:
        return sum(chunk.count(b"\n") for chunk in iter(stream.read, b""))


def suffix_of(name: str) -> str:
    """Return a file name's suffix in lower case, less any of compression."""
    suffix = re.search(r"\.(\w+)(?:\.(?:gz|bz2|xz|zst))?$", name.lower())
    return suffix[1] if suffix else ""


def may_hold_records(name: str, head: bytes) -> bool:
    """Whether a text file that starts so could be taken for records, with no field named."""
    start = head[:_FIRST_LINE_BYTES].decode(errors="replace").lstrip().partition("\n")[0]
    if suffix_of(name) in (*JSON_LINES_SUFFIXES, *TABLE_SEPARATORS):
        return True
    return start.startswith(("{", "<")) or has_column_name(start)


def has_column_name(line: str) -> bool:
    """Whether a line has several cells, of which one is a usual name for a column."""
    cells = [cell.strip('"\r').lower() for cell in re.split(r"[\t|;,]", line)]
    return len(cells) > 1 and any(name in cells for name in COLUMN_NAMES)


def is_paperwork(path: str) -> bool:
    """Whether this is a folder's README or the like, which tells of a corpus."""
    return bool(re.search(r"(?i)/(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?$", path))


def is_container(path: str) -> bool:
    """Whether the path is that of an archive or a Parquet file. A pipe is not looked into."""
    if not os.path.isfile(path):
        return False
    with open_stream(path) as stream:
        stream.peek(1)
        return stream.container is not None


@contextmanager
def placed_in_file(span: Span | None) -> Iterator[None]:
    """Turn an error's line in the span into its line in the file."""
    try:
        yield
    except BpeError as error:
        if error.line is None or span is None or span.start == 0:
            raise
        raise BpeError(error.reason, error.file, lines_before(span) + error.line) from error


def require_files(files: list[str], purpose: str) -> list[str]:
    """Return the files' absolute paths, and refuse a pipe, since `purpose` must open them again."""
    for file in files:
        is_descriptor = file.startswith(("/dev/fd/", "/dev/stdin"))
        if file == STDIN or total_size([file]) is None or is_descriptor:
            raise BpeError(f"{purpose} needs files, named with -i, not a pipe", name_of(file))
    return [os.path.abspath(file) for file in files]
