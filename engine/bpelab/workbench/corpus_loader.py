"""Reading a corpus for the workbench: counted once, and remembered."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from bpelab.codes import SEPARATOR
from bpelab.corpus.blocks import as_text
from bpelab.corpus.counting import ReadOptions, count_corpus, count_streams
from bpelab.corpus.kind import SYNTAX_KINDS, CorpusKind, corpus_kind, word_list_kind
from bpelab.corpus.restoring import looks_segmented
from bpelab.corpus.strays import stray_warnings
from bpelab.errors import BpeError, DistinctWarnings, warn, warnings_to
from bpelab.formats.sniff import HEAD_BYTES, Kind
from bpelab.formats.vocabularies.unit_guess import inner_units
from bpelab.formats.vocabularies.vocabulary import parse_word_counts
from bpelab.io.inputs import PLAIN, is_paperwork, may_hold_records
from bpelab.io.stamps import stamps_of
from bpelab.io.stream import Stream, open_each, open_stream
from bpelab.storage.count_cache import CountCache, files_key, words_key
from bpelab.words import WordCounts, combine
from bpelab.workbench.kept_counts import KeptCounts
from bpelab.workspace.languages import Corpus

if TYPE_CHECKING:
    from distributed import Client

    from bpelab.workbench.text_counter import TextCounter

_KEPT_LINES = 500
# Segmented text is restored here, and the figures for untokenised text are those of that text.
_HARMLESS = (CorpusKind.SEGMENTED, CorpusKind.UNTOKENISED)


def refuse_vocabulary(stream: Stream, kind: Kind, separator: str) -> None:
    """Refuse a vocabulary of subword units where a corpus is wanted. `stream` is left unread."""
    if kind not in (Kind.COUNTS, Kind.UNITS):
        return
    if inner_units(stream.peek(HEAD_BYTES), separator).prove_vocabulary:
        raise BpeError(
            "this is a vocabulary of subword units, not a corpus: name the text itself here. "
            "`thresholds`, `sizes` and the workbench take a vocabulary with --vocabulary",
            stream.name,
        )


class _Text(NamedTuple):
    """An input as plain text, still unread."""

    streams: Iterator[Stream]
    head: bytes  # of the first stream
    field: str | None  # that the text is taken from


def _text_of(stream: Stream, field: str | None, guess: bool, is_alone: bool) -> _Text:
    """Find an input's text, and settle its field. `is_alone` says that it is the whole corpus."""
    head = stream.peek(HEAD_BYTES)
    may_guess = guess and may_hold_records(stream.name, head)
    is_plain = field == PLAIN or (field is None and not may_guess)
    if is_plain and not stream.container:
        return _Text(iter([stream]), head, field)
    from bpelab.formats.records.reading import NoRecords, RecordSource
    from bpelab.formats.records.text import text_streams

    source = RecordSource(field)
    streams = text_streams(source, stream, guess)
    try:
        first = next(streams, None)
    except NoRecords:
        if not is_alone:
            raise
        # One flag serves all corpora, and a plain dev set may go with records to train on.
        warn(f"{stream.name} is read as plain text, which has no field '{field}'")
        return _Text(iter([stream]), head, None)
    if field is None and source.guesses:
        field = source.guesses[0]
    if first is None:
        return _Text(streams, b"", field)
    return _Text(chain([first], streams), first.peek(HEAD_BYTES), field)


def _records_after_paperwork(
    paths: tuple[str, ...], encoding: str | None, field: str | None, guess: bool
) -> _Text | None:
    """Find the head and the field of a folder of records that starts with a README or the like."""
    first_data = next((path for path in paths if not is_paperwork(path)), None)
    if first_data is None or first_data == paths[0]:
        return None
    with open_stream(first_data, encoding) as stream:
        text = _text_of(stream, field, guess, is_alone=False)
    return None if text.field in (None, PLAIN) else text._replace(streams=iter(()))


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Hold warnings back, and give each once. The start of a file of records is read twice."""
    messages: list[str] = []
    try:
        with warnings_to(messages.append):
            yield
    finally:
        DistinctWarnings().give(messages)


@dataclass(frozen=True)
class CorpusLoader:
    """Counts the words of corpora, through the cache if there is one.

    `progress` is called with a corpus's name, the bytes read and their total. It may raise
    Cancelled.
    """

    cache: CountCache | None = None
    separator: str = SEPARATOR
    client: "Client | None" = None
    progress: Callable[[str, int, int | None], None] = lambda name, done, total: None
    workers: int | None = None
    kept: KeptCounts = dataclass_field(default_factory=KeptCounts, compare=False)

    def text_counter(self, separator: str) -> "TextCounter":
        """Return a counter for tokenisers with ids. It remembers what this loader's others do."""
        from bpelab.workbench.text_counter import TextCounter  # codes files never need it

        return TextCounter(self.cache, separator, self.client, self.workers, self.kept)

    def _read_options(self, corpus: Corpus) -> ReadOptions:
        separator_to_undo = self.separator if corpus.was_segmented else None
        return ReadOptions(corpus.encoding, restore=separator_to_undo, field=corpus.text_field)

    def _cache_key(self, corpus: Corpus) -> str | None:
        key = files_key(corpus.paths, (corpus.is_word_list, self._read_options(corpus)))
        if key and len(corpus.paths) > 1:
            # Such an entry also vouches that no file is a stray, which depends on the separator.
            return f"{key}-{zlib.crc32(ascii(self.separator).encode()):08x}"
        return key

    def _warn_of_strays(self, corpus: Corpus) -> bool:
        """Warn of the files that differ in kind from the first; return whether there are any."""
        first, *others = corpus.paths
        if not others or corpus.text_field is not None:
            return False
        with open_stream(first, corpus.encoding) as stream:
            first_kind = self._kind_of(stream.peek(HEAD_BYTES), corpus.is_word_list)
        warnings = stray_warnings(
            others,
            corpus.encoding,
            self.separator,
            is_word_list=corpus.is_word_list,
            is_segmented=corpus.was_segmented,
            known=[first_kind] if first_kind else [],
        )
        for warning in warnings:
            warn(warning)
        return bool(warnings)

    def _kind_of(self, head: bytes, is_word_list: bool) -> CorpusKind | None:
        if is_word_list:
            return word_list_kind(head, self.separator)
        return corpus_kind(head, self.separator)

    def _count_files(self, corpus: Corpus) -> WordCounts:
        if corpus.is_word_list:
            streams = as_text(open_each(corpus.paths, corpus.encoding), None)
            return combine(list(map(parse_word_counts, streams)))
        return count_corpus(
            corpus.paths,
            self._read_options(corpus),
            workers=self.workers,
            client=self.client,
            progress=lambda done, total: self.progress(corpus.name, done, total),
        ).words

    def reload(self, corpus: Corpus) -> Corpus:
        """Return the corpus with its words, from the cache if its files haven't changed."""
        if not corpus.paths:
            words = self.cache.get(corpus.cache_key) if self.cache and corpus.cache_key else None
            if words is None:
                raise BpeError("it came through a pipe, and its counts aren't kept", corpus.name)
            return replace(corpus, words=words)
        stamps = stamps_of(corpus.paths)  # first, so that a change during the count is noticed
        key = self._cache_key(corpus)
        words = self.cache.get(key) if self.cache and key else None
        if words is None:
            has_strays = self._warn_of_strays(corpus)
            words = self._count_files(corpus)
            # A corpus with strays isn't kept, so that its warning comes every time.
            if self.cache and key and not has_strays and key == self._cache_key(corpus):
                self.cache.put(key, words)
        return replace(corpus, words=words, stamps=stamps, is_gone=False)

    def _read_once(self, corpus: Corpus, text: _Text, size: int | None) -> Corpus:
        """Count a pipe. It can't be read again, so its first lines and its counts are kept."""
        if corpus.is_word_list:
            lines = []
            words = combine(list(map(parse_word_counts, text.streams)))
        else:
            lines = text.head.decode(errors="ignore").rstrip("\r\n").split("\n")
            words = count_streams(
                text.streams,
                self._read_options(corpus),
                None,
                lambda done: self.progress(corpus.name, done, size),
            ).words
        key = words_key(words)
        if self.cache:
            self.cache.put(key, words)
        kept = tuple(line.rstrip("\r") for line in lines[:_KEPT_LINES])
        return replace(corpus, words=words, first_lines=kept, cache_key=key)

    def load(
        self,
        name: str,
        stream: Stream,
        paths: list[str],
        is_list: bool,
        encoding: str | None,
        field: str | None = None,
        guess: bool = False,
    ) -> Corpus:
        """Count a corpus, and warn of any file that isn't what it is read as.

        `stream` is open on the first of `paths`; with no paths, it is all there is. With
        `guess`, a text file that looks like records is read as such even without a `field`.
        """
        if is_list:
            field, guess = None, False
        with _each_warning_once():
            absolute = tuple(map(os.path.abspath, paths))
            text = _records_after_paperwork(absolute, encoding, field, guess)
            text = text or _text_of(stream, field, guess, is_alone=len(paths) <= 1)
            is_segmented = not is_list and looks_segmented(text.head, self.separator)
            corpus = Corpus(
                name, None, absolute, encoding, is_list, is_segmented, text_field=text.field
            )
            corpus = self.reload(corpus) if paths else self._read_once(corpus, text, stream.size)
        if not corpus.words:
            raise BpeError("the file is empty: it has no words", stream.name)
        kind = self._kind_of(text.head, is_list)
        harmless = _HARMLESS if text.field is None else _HARMLESS + SYNTAX_KINDS
        if kind and kind not in harmless:
            warn(kind.warning(paths[0] if len(paths) > 1 else name))
        if is_segmented:
            warn(f"{name} is already segmented: its words were restored before counting")
        return corpus
