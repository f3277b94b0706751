"""The saved workspace: versioned JSON. It holds the merges, and names the texts by their paths."""

import json
from dataclasses import asdict
from typing import Any, TypeVar, get_args

from bpelab.codes import Codes, Convention, Dialect, dialect_of
from bpelab.errors import BpeError
from bpelab.formats.encodings import decode_utf8
from bpelab.formats.huggingface import load_json
from bpelab.formats.sniff import WORKSPACE_MARK
from bpelab.learning import Settings
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts
from bpelab.workspace import Corpus, Exported, ExportPlan, Material, Pin, Table, View, Workspace

T = TypeVar("T")

VERSION = 1
_MOST_INLINE_WORDS = 20_000  # of a text with no file; more are left to the count cache


class NewerFormat(BpeError):
    """The file is sound, but for a later release."""


def _material(material: Material | None) -> dict[str, Any] | None:
    if material is None:
        return None
    words = material.words
    is_inline = not material.paths and words and len(words) <= _MOST_INLINE_WORDS
    return {**vars(material), "words": dict(words) if words and is_inline else None}


def _corpus(corpus: Corpus) -> dict[str, Any]:
    inline = corpus.vocabulary if corpus.vocabulary_path is None else None
    return {
        **vars(corpus),
        "text": _material(corpus.text),
        "held_out": _material(corpus.held_out),
        "vocabulary": None if inline is None else vars(inline),
    }


def _codes(codes: Codes) -> str:
    document = {
        "convention": codes.convention.value,
        "format": codes.format,
        "dialect": {
            name: getattr(dialect_of(codes), name)
            for name in ("alphabet", "start_marker", "lowercase")
        },
        "merges": codes.merges,
        "frequencies": codes.frequencies,
    }
    return json.dumps(document)


class WorkspaceWriter:
    """It keeps the text of the tables, which are large and change far less often than the rest."""

    def __init__(self) -> None:
        self._texts: dict[int, tuple[Codes, str]] = {}

    def render(self, workspace: Workspace) -> str:
        tables = [workspace.table, *workspace.shelved, *filter(None, [workspace.other])]
        self._texts = {
            id(t.codes): self._texts.get(id(t.codes)) or (t.codes, _codes(t.codes)) for t in tables
        }
        places = {key: place for place, key in enumerate(self._texts)}

        def table(table: Table) -> dict[str, Any]:
            return {
                **vars(table),
                "codes": places[id(table.codes)],
                "chosen": sorted(table.chosen),
                "exported": table.exported and asdict(table.exported),
            }

        document = {
            "format": WORKSPACE_MARK,
            "version": VERSION,
            **vars(workspace),
            "corpora": [_corpus(corpus) for corpus in workspace.corpora],
            "settings": {
                **vars(workspace.settings),
                "convention": workspace.settings.convention.value,
            },
            "table": table(workspace.table),
            "shelved": [table(old) for old in workspace.shelved],
            "other": workspace.other and table(workspace.other),
            "pins": [asdict(pin) for pin in workspace.pins],
            "unfinished_export": workspace.unfinished_export
            and asdict(workspace.unfinished_export),
        }
        codes = ",\n  ".join(text for _, text in self._texts.values())
        return f'{json.dumps(document, indent=1)[:-2]},\n "codes": [\n  {codes}\n ]\n}}\n'


def _is(value: Any, kind: type[T]) -> T:
    if type(value) is not kind or (isinstance(value, int) and value < 0):
        raise ValueError(f"expected {kind.__name__}, found {str(value)[:30]}")
    return value


def _maybe(value: Any, kind: type[T]) -> T | None:
    return None if value is None else _is(value, kind)


def _all(values: Any, kind: type[T]) -> tuple[T, ...]:
    return tuple(_is(value, kind) for value in _is(values, list))


def _counts(data: Any) -> dict[str, int]:
    "".join(_is(data, dict)).encode()  # JSON can spell halves of surrogate pairs
    return {text: _is(count, int) for text, count in data.items()}


def _read_material(data: Any) -> Material | None:
    if data is None:
        return None
    return Material(
        _is(data["name"], str),
        None if data["words"] is None else WordCounts.of(_counts(data["words"])),
        _all(data["paths"], str),
        _maybe(data["encoding"], str),
        _is(data["is_list"], bool),
        _is(data["restored"], bool),
        _all(data["lines"], str),
        _maybe(data["cache_key"], str),
    )


def _read_corpus(data: Any) -> Corpus:
    inline = _maybe(data["vocabulary"], dict)
    return Corpus(
        _read_material(data["text"]),
        Vocabulary(_counts(inline["counts"]), _is(inline["has_counts"], bool)) if inline else None,
        _maybe(data["vocabulary_path"], str),
        _is(data["vocabulary_name"], str),
        _read_material(data["held_out"]),
        _is(data["threshold"], int),
    )


def _read_codes(data: Any) -> Codes:
    merges = tuple((left, right) for left, right in _all(data["merges"], list))
    "".join(left + right for left, right in merges).encode()
    frequencies, dialect = _all(data["frequencies"], int), Dialect(**data["dialect"])
    if len(frequencies) not in (0, len(merges)) or not all(map(all, merges)):
        raise ValueError("the merges are incomplete")
    if dialect.alphabet not in ("characters", "bytes", "pieces"):
        raise ValueError("unknown alphabet")
    convention, name = Convention(data["convention"]), _is(data["format"], str)
    return Codes(merges, convention, frequencies, format=name, _dialect=dialect)


def _read_table(data: Any, tables: list[Codes]) -> Table:
    codes, files = tables[_is(data["codes"], int)], _maybe(data["exported"], dict)
    exported = None
    if files:
        paths = _is(files["codes_path"], str), _all(files["vocabulary_paths"], str)
        exported = Exported(_is(files["merges"], int), *paths)
    return Table(
        codes,
        min(_is(data["cursor"], int), len(codes)),
        frozenset(_all(data["chosen"], int)),
        _is(data["name"], str),
        _maybe(data["path"], str),
        exported,
    )


def _read_plan(data: Any) -> ExportPlan | None:
    if data is None:
        return None
    formats = _maybe(data["codes_format"], str), _maybe(data["vocabulary_format"], str)
    return ExportPlan(_is(data["path"], str), *formats, _is(data["segmented"], bool))


def _read(data: Any) -> Workspace:
    tables = [_read_codes(codes) for codes in data["codes"]]
    corpora, settings = tuple(map(_read_corpus, _all(data["corpora"], dict))), data["settings"]
    pins = tuple(Pin(_is(pin["merges"], int), _all(pin["thresholds"], int)) for pin in data["pins"])
    if data["view"] not in get_args(View) or _is(data["language"], int) >= max(len(corpora), 1):
        raise ValueError("unknown view or language")
    return Workspace(
        corpora,
        Settings(
            _is(settings["symbols"], int),
            _is(settings["min_frequency"], int),
            Convention(settings["convention"]),
            _is(settings["separator"], str),
        ),
        _read_table(data["table"], tables),
        tuple(_read_table(table, tables) for table in data["shelved"]),
        None if data["other"] is None else _read_table(data["other"], tables),
        tuple(pin for pin in pins if len(pin.thresholds) == len(corpora)),
        data["language"],
        _is(data["test_text"], str),
        data["view"],
        _is(data["learning"], bool),
        _read_plan(data["unfinished_export"]),
    )


def parse_workspace(content: bytes, file: str) -> Workspace:
    """The workspace as saved: texts that have files come without their words."""
    data = load_json(decode_utf8(content, file), file)
    try:
        if data["format"] != WORKSPACE_MARK:
            raise ValueError("it is another kind of file")
        if _is(data["version"], int) > VERSION:
            reason = f"this workspace has format version {data['version']}: upgrade bpelab"
            raise NewerFormat(reason, file)
        return _read(data)
    except (LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BpeError(f"the workspace is damaged: {cause}", file) from error
