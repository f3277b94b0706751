"""Version 1 of a saved workspace, and its migration to the current format."""

from typing import Literal

from msgspec import Struct

from bpelab.storage import schema
from bpelab.storage.schema import Count, Exported, ExportPlan
from bpelab.workspace.places import NO_PACE_YET


class _Dialect(Struct):
    alphabet: Literal["characters", "bytes", "pieces"]
    start_marker: bool
    lowercase: bool


class _Codes(Struct):
    merges: tuple[tuple[str, str], ...]
    frequencies: tuple[Count, ...]
    convention: Literal["attached", "separate", "textbook"]
    dialect: _Dialect
    format: str


class _Table(Struct):
    codes: Count
    cursor: Count
    chosen: tuple[Count, ...]
    name: str
    path: str | None
    exported: Exported | None


class _Text(Struct):
    name: str
    words: dict[str, Count] | None
    paths: tuple[str, ...]
    encoding: str | None
    is_list: bool
    restored: bool
    lines: tuple[str, ...]
    cache_key: str | None


class _Vocabulary(Struct):
    counts: dict[str, Count]
    has_counts: bool


class _Language(Struct):
    text: _Text | None
    vocabulary: _Vocabulary | None
    vocabulary_path: str | None
    vocabulary_name: str
    held_out: _Text | None
    threshold: Count


class _Settings(Struct):
    symbols: Count
    min_frequency: Count
    separator: str


class _Pin(Struct):
    merges: Count
    thresholds: tuple[Count, ...]


class Document(Struct):
    """A file of version 1. It has one table, one `other` to compare with, and a shelf."""

    corpora: tuple[_Language, ...]
    settings: _Settings
    table: _Table
    shelved: tuple[_Table, ...]
    other: _Table | None
    pins: tuple[_Pin, ...]
    language: Count
    test_text: str
    view: Literal["learn", "tune", "inspect"]
    learning: bool
    unfinished_export: ExportPlan | None
    codes: tuple[_Codes, ...]


def _codes(old: _Codes) -> schema.Codes:
    return schema.Codes(
        merges=old.merges,
        frequencies=old.frequencies,
        convention=old.convention,
        alphabet=old.dialect.alphabet,
        start_marker=old.dialect.start_marker,
        lowercase=old.dialect.lowercase,
        format=old.format,
    )


def _corpus(old: _Text) -> schema.Corpus:
    return schema.Corpus(
        name=old.name,
        paths=old.paths,
        encoding=old.encoding,
        is_word_list=old.is_list,
        was_segmented=old.restored,
        words=old.words,
        first_lines=old.lines,
        cache_key=old.cache_key,
    )


def _language(old: _Language) -> schema.Language:
    vocabulary = None
    if old.vocabulary is not None or old.vocabulary_path is not None:
        vocabulary = schema.Vocabulary(
            name=old.vocabulary_name,
            path=old.vocabulary_path,
            counts=old.vocabulary.counts if old.vocabulary else None,
            has_counts=old.vocabulary.has_counts if old.vocabulary else True,
        )
    return schema.Language(
        training=_corpus(old.text) if old.text else None,
        vocabulary=vocabulary,
        held_out=(_corpus(old.held_out),) if old.held_out else (),
        threshold=old.threshold,
    )


def migrate(old: Document) -> schema.Document:
    """The same workspace in the current format. The shelved tables become steps of undo."""

    def tokenizer(table: _Table, pins: tuple[_Pin, ...] = ()) -> schema.Tokenizer:
        # With several languages, version 1 doesn't say which of them the merges were learned on.
        is_known = not table.name and len(old.corpora) == 1
        return schema.Tokenizer(
            codes=table.codes,
            cursor=table.cursor,
            chosen=table.chosen,
            name=table.name,
            path=table.path,
            learned_on=(0,) if is_known else (),
            exported=table.exported,
            pins=tuple(schema.Pin(pin.merges, pin.thresholds) for pin in pins),
        )

    limits = schema.Limits(old.settings.symbols, old.settings.min_frequency)
    others = [tokenizer(old.other)] if old.other else []
    return schema.Document(
        tokenizers=(tokenizer(old.table, old.pins), *others),
        active=0,
        compared=1 if others else None,
        languages=tuple(map(_language, old.corpora)),
        limits=limits,
        separator=old.settings.separator,
        is_learning=old.learning,
        undo=tuple(schema.Checkpoint(0, tokenizer(table), limits) for table in old.shelved),
        redo=(),
        place=schema.Place(old.view, old.language, old.test_text, schema.LearnPlace(NO_PACE_YET)),
        unfinished_export=old.unfinished_export,
        codes=tuple(map(_codes, old.codes)),
    )
