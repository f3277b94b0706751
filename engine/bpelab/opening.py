"""From the files that someone names to a workspace."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import zip_longest

from bpelab.codes import PLAIN, Codes, Convention, dialect_of
from bpelab.errors import BpeError, warn
from bpelab.formats.sniff import TABLES, Kind
from bpelab.formats.tables import parse_table
from bpelab.formats.vocabulary import parse_vocabulary
from bpelab.formats.workspace import parse_workspace
from bpelab.materials import Loader
from bpelab.narration import UNSPACED_HINT
from bpelab.resuming import reopen
from bpelab.roles import TEXTBOOK, OpenFile, Request, open_item, role_of
from bpelab.words import looks_unspaced, ranked, slices
from bpelab.workspace import Corpus, Material, Table, View, Workspace


def _fill(corpora: list[Corpus], has: str, parts: list[Corpus], fields: tuple[str, ...]) -> None:
    """Give each part to the first language that lacks one, or to a new language."""
    lacking = [at for at, corpus in enumerate(corpora) if getattr(corpus, has) is None]
    for at, part in zip_longest(lacking[: len(parts)], parts):
        if at is None:
            corpora.append(part)
        else:
            corpora[at] = replace(corpora[at], **{name: getattr(part, name) for name in fields})


def _test_word(corpora: list[Corpus]) -> str:
    """A common word that is long enough to show a few merges."""
    words = next((corpus.words for corpus in corpora if corpus.words), None)
    common = [word for word, _ in next(slices(ranked(words), 4000))] if words else []
    return max(
        (word for word in common if len(word) <= 9), key=lambda word: len(word.encode()), default=""
    )


def _assemble(
    base: Workspace, files: list[OpenFile], request: Request, loader: Loader
) -> Workspace:
    tables = [table for table in (base.table, base.other) if table and (table.codes or table.name)]
    has_codes = bool(tables) or any(f.kind in TABLES or f.role == "codes" for f in files)
    texts: list[Corpus] = []
    vocabularies: list[Corpus] = []
    held_out: list[Material] = []
    for file in files:
        role = role_of(file, has_codes, base.settings.separator)
        if role == "codes":
            codes = parse_table(file.stream, file.kind)
            tables.append(Table(codes, len(codes), name=file.name, path=file.path))
        elif role == "vocabulary":
            if not has_codes:
                reason = (
                    "this is a vocabulary: open it with its codes, as `bpelab CODES VOCABULARY`"
                )
                raise BpeError(f"{reason}, or as word counts with --dict-input", file.stream.name)
            vocabulary = parse_vocabulary(file.stream, file.kind)
            vocabularies.append(Corpus(None, vocabulary, file.path, file.name))
        else:
            is_list = role == "counts" or (role == "held-out" and file.kind is Kind.COUNTS)
            encoding = request.encoding if file.stream.encoding != "utf-8" else None
            material = loader.load(file.name, file.stream, file.paths, is_list, encoding)
            if role == "held-out":
                held_out.append(material)
                continue
            if not has_codes and material.words and looks_unspaced(material.words):
                warn(UNSPACED_HINT)
            texts.append(Corpus(material))
    if len(tables) > 2 and not base.other:
        raise BpeError("two merge tables can be compared, and no more")
    corpora = list(base.corpora)
    _fill(corpora, "text", texts, ("text",))
    _fill(corpora, "vocabulary", vocabularies, ("vocabulary", "vocabulary_path", "vocabulary_name"))
    if len(held_out) > len(corpora):
        raise BpeError("each held-out text needs a corpus or a vocabulary to go with")
    for at, material in enumerate(held_out, base.language if len(held_out) == 1 else 0):
        corpora[at] = replace(corpora[at], held_out=material)
    table = tables[0] if tables else Table(Codes((), base.settings.convention))
    view: View = "learn" if not tables else "tune" if corpora and len(tables) == 1 else "inspect"
    settings = replace(
        base.settings,
        convention=table.codes.convention,
        symbols=max(base.settings.symbols, len(table.codes)),
    )
    return replace(
        base,
        corpora=tuple(corpora),
        settings=settings,
        table=table,
        other=tables[-1] if len(tables) > 1 else None,
        pins=(),
        view=view if dialect_of(table.codes) == PLAIN else "inspect",
        learning=not tables,
        test_text=base.test_text or _test_word(corpora),
    )


def open_workspace(request: Request, loader: Loader, base: Workspace | None = None) -> Workspace:
    """Open the items; with `base`, add them to what it has. Each file's kind is sniffed."""
    loader = replace(loader, separator=request.settings.separator)
    with ExitStack() as stack:
        files = [open_item(role, value, request, stack) for role, value in request.items]
        for file in files:
            if file.kind is Kind.WORKSPACE and file.role == "auto":
                if len(files) > 1 or base:
                    raise BpeError("a saved workspace is opened by itself", file.stream.name)
                return reopen(parse_workspace(file.stream.read_all(), file.stream.name), loader)
        if base is None and request.items == TEXTBOOK:
            settings = replace(request.settings, convention=Convention.TEXTBOOK)
            start = Workspace(settings=settings, test_text="best")
            return replace(_assemble(start, files, request, loader), learning=False)
        return _assemble(base or Workspace(settings=request.settings), files, request, loader)
