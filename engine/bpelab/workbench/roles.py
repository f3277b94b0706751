"""The files that someone names, and the role of each: corpus, codes, vocabulary and so on."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from bpelab.codes import SEPARATOR, Convention
from bpelab.errors import BpeError, warn
from bpelab.formats.model_folders import (
    is_hub_name,
    merges_beside,
    names_model,
    open_table,
)
from bpelab.formats.sniff import (
    HEAD_BYTES,
    TABLES,
    VOCABULARIES,
    Kind,
    sniff,
    sniff_corpus,
    wrong_kind,
)
from bpelab.formats.vocabularies.unit_guess import inner_units
from bpelab.io.inputs import expand
from bpelab.io.stream import STDIN, Stream, open_stream
from bpelab.training.balance import NO_BALANCE, Balance
from bpelab.training.learner import LearningLimits
from bpelab.workbench.corpus_loader import refuse_vocabulary
from bpelab.workbench.samples import SAMPLES, sample_path
from bpelab.workspace.names import last_name

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer

Role = Literal["auto", "corpus", "counts", "codes", "vocabulary", "held-out", "sample", "typed"]

TEXTBOOK: tuple[tuple[Role, str]] = (("sample", "textbook"),)
_FAIRSEQ_SIGNS = (b"\nmadeupword0000 0", b" #fairseq:overwrite")


@dataclass(frozen=True)
class Request:
    """What to open, and how. An item is a role with a path, a sample's name or typed words."""

    items: tuple[tuple[Role, str], ...]
    limits: LearningLimits = LearningLimits()  # noqa: RUF009 (frozen)
    convention: Convention = Convention.ATTACHED  # of merges that are yet to be learned
    separator: str = SEPARATOR
    encoding: str | None = None
    dict_input: bool = False  # `text count` files are word-count lists, even beside codes
    codes_format: str | None = None  # of the merge tables, if it is not to be guessed
    field: str | None = None  # that holds the text of records, if it is not to be guessed
    chosen_fields: tuple[tuple[int, str], ...] = ()  # for single items, by their place
    pattern: str | None = None  # how text is split, for a tokeniser whose file doesn't say
    trainer: "Trainer | None" = None  # if a new tokeniser with ids is to be learned
    extends: bool = False  # the first tokeniser is to be learned on at once
    balance: Balance = NO_BALANCE
    min_frequency_with_ids: int = 1  # takes the place of the limits' for a tokeniser with ids

    def field_of(self, place: int) -> str | None:
        """Return the field for the item at this place."""
        return dict(self.chosen_fields).get(place, self.field)


@dataclass(frozen=True)
class OpenFile:
    """An item of a request, open and still unread."""

    role: Role
    name: str
    kind: Kind
    stream: Stream
    paths: list[str]  # none if it can be read only once
    field: str | None = None

    @property
    def path(self) -> str | None:
        """The absolute path of the first file, unless it is a pipe."""
        return os.path.abspath(self.paths[0]) if self.paths else None


def _kind_of(stream: Stream, role: Role, request: Request) -> Kind:
    if role not in ("auto", "corpus", "held-out"):
        return sniff(stream, request.separator)
    is_corpus = role != "auto" or len(request.items) == 1
    return sniff_corpus(stream, request.separator, request.field, is_corpus)


def _open_first(
    path: str, role: Role, request: Request, is_file: bool, stack: ExitStack
) -> tuple[Stream, Kind]:
    """Open an item's first file, and tell its kind. The request's encoding is for corpora alone."""
    may_be_utf8 = is_file and role not in ("corpus", "counts", "held-out")
    if request.encoding and may_be_utf8:
        stream = stack.enter_context(open_stream(path))
        try:
            kind = _kind_of(stream, role, request)
        except BpeError:  # text in another encoding can look binary
            kind = Kind.TEXT
        if kind is not Kind.TEXT or role == "sample":
            return stream, kind
    stream = stack.enter_context(open_stream(path, request.encoding))
    return stream, _kind_of(stream, role, request)


def open_item(role: Role, value: str, request: Request, stack: ExitStack) -> OpenFile:
    """Open one item of a request, and tell its kind. `stack` closes it."""
    if role == "typed":
        stream = Stream.of(value.encode(errors="replace"), "the typed words")
        return OpenFile("corpus", "typed words", Kind.TEXT, stream, [])
    if role in ("auto", "codes") and names_model(value):
        stream = stack.enter_context(open_table(value))
        name = value if is_hub_name(value) else os.path.basename(os.path.abspath(value))
        return OpenFile("codes", name, sniff(stream), stream, [stream.model_folder or value])
    paths = expand(sample_path(value) if role == "sample" else value)
    first = paths[0]
    name = "stdin" if value == STDIN else last_name(value)
    is_file = first != STDIN and os.path.isfile(first) and not first.startswith(("/dev/", "/proc/"))
    stream, kind = _open_first(first, role, request, is_file, stack)
    if len(paths) > 1 and kind not in (Kind.TEXT, Kind.COUNTS, Kind.EMPTY, Kind.ID_PAIRS):
        raise wrong_kind(kind, f"a part of the corpus {name}", first)
    if role == "sample":
        role = "counts" if kind is Kind.COUNTS else "corpus"
    elif role == "auto" and request.dict_input and kind not in TABLES:
        role = "counts"
    elif role == "held-out" and not request.dict_input:
        refuse_vocabulary(stream, kind, request.separator)
    return OpenFile(role, name, kind, stream, paths if is_file else [], request.field)


def is_parallel_sample(role: Role, value: str) -> bool:
    """Whether an item is a sample of several languages."""
    return role == "sample" and bool(SAMPLES[value].languages)


def _role_of_counts(file: OpenFile, separator: str) -> Role:
    """Return the role of `text count` lines that come without codes."""
    head = file.stream.peek(HEAD_BYTES)
    if inner_units(head, separator).prove_vocabulary:
        return "vocabulary"
    if any(sign in head.replace(b"\t", b" ") for sign in _FAIRSEQ_SIGNS):
        warn(f"{file.name} is a fairseq dictionary: with no codes, it is read as word counts")
    return "counts"


def _is_map_of_ids(file: OpenFile) -> bool:
    """Whether a file is JSON from numbers to numbers, as a pruned tokeniser's `id_map.json` is."""
    if file.kind is not Kind.JSON_IDS:
        return False
    return re.fullmatch(rb'[\s\d{}":,]+', file.stream.peek(HEAD_BYTES)) is not None


def role_of(file: OpenFile, has_codes: bool, separator: str) -> Role:
    """Return the role that the file was given, or else the one that its kind suggests."""
    if file.role != "auto":
        return file.role
    if file.kind in TABLES:
        return "codes"
    if file.kind in (Kind.SCORES, Kind.MINBPE_LISTING):
        raise wrong_kind(file.kind, "a merge table", file.stream.name)
    if file.kind is Kind.ID_PAIRS:
        reason = f"this is {file.kind.value}. If it lists numerals with their counts"
        raise BpeError(f"{reason}, add --dict-input or --vocabulary", file.stream.name)
    if not has_codes and _is_map_of_ids(file):
        reason = "this is a pruned tokeniser's map from old ids to new ones, and holds no tokens"
        raise BpeError(f"{reason}: open the tokeniser that was written with it", file.stream.name)
    if file.kind is Kind.JSON_IDS and not has_codes and merges_beside(file.stream.name):
        return "codes"
    if file.kind in (Kind.JSON_IDS, Kind.YAML_IDS) and not has_codes:
        reason = f"this is {file.kind.value}: open it with its codes, as `bpelab CODES VOCABULARY`"
        raise BpeError(reason, file.stream.name)
    if file.kind is Kind.COUNTS and not has_codes:
        return _role_of_counts(file, separator)
    if file.kind is Kind.EMPTY and has_codes and len(file.paths) <= 1:
        return "vocabulary"
    return "vocabulary" if file.kind in VOCABULARIES else "corpus"
