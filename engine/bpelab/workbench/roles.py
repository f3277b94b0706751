"""The files that someone names, and the role of each: corpus, codes, vocabulary and so on."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Literal

from bpelab.codes import SEPARATOR, Convention
from bpelab.errors import BpeError, warn
from bpelab.formats.sniff import HEAD_BYTES, TABLES, VOCABULARIES, Kind, sniff, wrong_kind
from bpelab.io.inputs import expand
from bpelab.io.stream import STDIN, Stream, open_stream
from bpelab.training.learner import LearningLimits
from bpelab.workbench.samples import sample_path

Role = Literal["auto", "corpus", "counts", "codes", "vocabulary", "held-out", "sample", "typed"]

TEXTBOOK: tuple[tuple[Role, str]] = (("sample", "textbook"),)


@dataclass(frozen=True)
class Request:
    """Each item is a role and a path, a sample's name or the typed words."""

    items: tuple[tuple[Role, str], ...]
    limits: LearningLimits = field(default_factory=LearningLimits)
    convention: Convention = Convention.ATTACHED  # of merges that are yet to be learned
    separator: str = SEPARATOR
    encoding: str | None = None
    dict_input: bool = False  # `text count` files are word-count lists, even beside codes
    codes_format: str | None = None  # of the merge tables, if it is not to be guessed


@dataclass(frozen=True)
class OpenFile:
    """An item of a request, open and still unread."""

    role: Role
    name: str
    kind: Kind
    stream: Stream
    paths: list[str]  # none if it can be read only once

    @property
    def path(self) -> str | None:
        return os.path.abspath(self.paths[0]) if self.paths else None


def open_item(role: Role, value: str, request: Request, stack: ExitStack) -> OpenFile:
    """Open one item of a request, and tell its kind. `stack` closes it."""
    if role == "typed":
        stream = Stream.of(value.encode(errors="replace"), "the typed words")
        return OpenFile("corpus", "typed words", Kind.TEXT, stream, [])
    paths = expand(sample_path(value) if role == "sample" else value)
    name = "stdin" if value == STDIN else os.path.basename(value.rstrip("/")) or value
    is_file = paths[0] != STDIN and os.path.isfile(paths[0])
    is_file = is_file and not paths[0].startswith(("/dev/", "/proc/"))
    stream = stack.enter_context(open_stream(paths[0], None if is_file else request.encoding))
    kind = None
    if request.encoding and is_file and role != "sample":  # which applies to the corpus alone
        try:
            kind = sniff(stream, request.separator)
        except BpeError:
            kind = Kind.TEXT
        if kind is Kind.TEXT or role in ("corpus", "counts", "held-out"):
            stream, kind = stack.enter_context(open_stream(paths[0], request.encoding)), None
    kind = kind or sniff(stream, request.separator)
    if len(paths) > 1 and kind not in (Kind.TEXT, Kind.COUNTS, Kind.EMPTY, Kind.ID_PAIRS):
        raise wrong_kind(kind, f"a part of the corpus {name}", paths[0])
    if role == "sample":
        role = "counts" if kind is Kind.COUNTS else "corpus"
    elif role == "auto" and request.dict_input and kind not in TABLES:
        role = "counts"
    return OpenFile(role, name, kind, stream, paths if is_file else [])


def role_of(file: OpenFile, has_codes: bool, separator: str) -> Role:
    """The role that the file was given, or else the one that its kind suggests."""
    if file.role != "auto":
        return file.role
    if file.kind in TABLES:
        return "codes"
    if file.kind in (Kind.SCORES, Kind.MINBPE_LISTING):
        raise wrong_kind(file.kind, "a merge table", file.stream.name)
    if file.kind is Kind.ID_PAIRS:
        reason = f"this is {file.kind.value}. If it lists numerals with their counts"
        raise BpeError(f"{reason}, add --dict-input or --vocabulary", file.stream.name)
    if file.kind in (Kind.JSON_IDS, Kind.YAML_IDS) and not has_codes:
        reason = f"this is {file.kind.value}: open it with its codes, as `bpelab CODES VOCABULARY`"
        raise BpeError(reason, file.stream.name)
    if file.kind is Kind.COUNTS and not has_codes:
        head = file.stream.peek(HEAD_BYTES).replace(b"\t", b" ")
        if separator and f"{separator} ".encode() in head:
            return "vocabulary"
        if b"\nmadeupword0000 0" in head or b" #fairseq:overwrite" in head:
            warn(f"{file.name} is a fairseq dictionary: with no codes, it is read as word counts")
        return "counts"
    if file.kind is Kind.EMPTY and has_codes and len(file.paths) <= 1:
        return "vocabulary"
    return "vocabulary" if file.kind in VOCABULARIES else "corpus"
