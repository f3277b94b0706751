"""Finding the files of a folder or glob that don't belong with the rest of the corpus.

`train*` easily matches the codes, a vocabulary and the segmented text, as well as the text.
"""

import os
from collections.abc import Iterable

from bpelab.corpus.kind import CorpusKind, corpus_kind, format_kind, word_list_kind
from bpelab.corpus.restoring import looks_segmented
from bpelab.errors import BpeError
from bpelab.formats.sniff import HEAD_BYTES
from bpelab.io.stream import open_stream
from bpelab.support.display import plural

# A corpus can have 10,000 files. Each gets a glance, and only a doubtful one a full look.
_GLANCE_BYTES = 1 << 10
_LEAST_RAW_SPACES = 200  # a shorter text may be segmented, and yet have no cut
_RAW_AMONG_SEGMENTED = "seems not to be segmented, as the first file is, so it may be counted twice"


def _head_of(path: str, encoding: str | None) -> bytes:
    """Return a file's first bytes, or none if it is a container, or a pipe that can't be reread."""
    if not os.path.isfile(path) or path.startswith(("/dev/", "/proc/")):
        return b""
    try:
        with open_stream(path, encoding) as stream:
            head = stream.peek(HEAD_BYTES)
            return b"" if stream.container else head
    except BpeError:  # it is reported when the file is counted
        return b""


def _kind_among_text(head: bytes, separator: str) -> CorpusKind | None:
    """Return the kind of a file that should be text, unless it passes for that."""
    glance = head[:_GLANCE_BYTES]
    may_be_markup = glance.lstrip().startswith((b"{", b"[", b"<"))
    if may_be_markup or format_kind(glance, separator):
        kind = corpus_kind(head, separator)
        return None if kind is CorpusKind.UNTOKENISED else kind
    if separator.encode() in head and looks_segmented(head, separator):
        return CorpusKind.SEGMENTED
    return None


def _fault_of(head: bytes, separator: str, is_word_list: bool, is_segmented: bool) -> str | None:
    """Say how a file differs from the corpus, in words that go on from its name."""
    kind = word_list_kind(head, separator) if is_word_list else _kind_among_text(head, separator)
    if is_segmented and kind is CorpusKind.SEGMENTED:
        return None
    if kind:
        return kind.value
    if is_segmented and separator.encode() not in head and head.count(b" ") >= _LEAST_RAW_SPACES:
        return _RAW_AMONG_SEGMENTED
    return None


def stray_warnings(
    paths: Iterable[str],
    encoding: str | None,
    separator: str,
    *,
    is_word_list: bool = False,
    is_segmented: bool = False,
    known: Iterable[CorpusKind] = (),
) -> list[str]:
    """Return one warning for each kind of stray among the files, which names the first of them.

    `known` are the kinds that have had their warning already.
    """
    paths_by_fault: dict[str, list[str]] = {}
    for path in paths:
        if fault := _fault_of(_head_of(path, encoding), separator, is_word_list, is_segmented):
            paths_by_fault.setdefault(fault, []).append(path)
    for kind in known:
        paths_by_fault.pop(kind.value, None)
    warnings = []
    for fault, (first, *others) in paths_by_fault.items():
        if others:
            warnings.append(f"{first}, like {plural(len(others), 'other file')}, {fault}")
        else:
            warnings.append(f"{first} {fault}")
    return warnings
