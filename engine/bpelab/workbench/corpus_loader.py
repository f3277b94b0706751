"""Reading a corpus for the workbench: counted once, and remembered."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bpelab.codes import SEPARATOR
from bpelab.corpus.counting import ReadOptions, count_corpus, count_streams
from bpelab.corpus.kind import CorpusKind, corpus_kind
from bpelab.corpus.restoring import looks_segmented
from bpelab.errors import BpeError, warn
from bpelab.formats.sniff import HEAD_BYTES
from bpelab.formats.vocabulary import parse_word_counts
from bpelab.io.stamps import stamps_of
from bpelab.io.stream import Stream, open_stream
from bpelab.storage.count_cache import CountCache, files_key, words_key
from bpelab.words import WordCounts, combine
from bpelab.workspace.languages import Corpus

if TYPE_CHECKING:
    from distributed import Client

_KEPT_LINES = 500
# Segmented text is restored here, and the figures for untokenised text are those of that text.
_HARMLESS = (CorpusKind.SEGMENTED, CorpusKind.UNTOKENISED)


@dataclass(frozen=True)
class CorpusLoader:
    """`progress` hears a file's name and the bytes read of how many; it may raise Cancelled."""

    cache: CountCache | None = None
    separator: str = SEPARATOR
    client: "Client | None" = None
    progress: Callable[[str, int, int | None], None] = lambda name, done, total: None

    def _reading(self, corpus: Corpus) -> ReadOptions:
        return ReadOptions(
            corpus.encoding, restore=self.separator if corpus.was_segmented else None
        )

    def _count_files(self, corpus: Corpus) -> WordCounts:
        if corpus.is_word_list:
            parts = []
            for path in corpus.paths:
                with open_stream(path, corpus.encoding) as stream:
                    parts.append(parse_word_counts(stream))
            return combine(parts)
        return count_corpus(
            corpus.paths,
            self._reading(corpus),
            client=self.client,
            progress=lambda done, total: self.progress(corpus.name, done, total),
        ).words

    def reload(self, corpus: Corpus) -> Corpus:
        """The corpus with its words, from the cache if its files haven't changed."""
        if not corpus.paths:
            words = self.cache.get(corpus.cache_key) if self.cache and corpus.cache_key else None
            if words is None:
                raise BpeError("it came through a pipe, and its counts aren't kept", corpus.name)
            return replace(corpus, words=words)
        stamps = stamps_of(corpus.paths)  # first, so that a change during the count is noticed
        how = (corpus.is_word_list, self._reading(corpus))
        key = files_key(corpus.paths, how)
        words = self.cache.get(key) if self.cache and key else None
        if words is None:
            words = self._count_files(corpus)
            if self.cache and key and key == files_key(corpus.paths, how):
                self.cache.put(key, words)
        return replace(corpus, words=words, stamps=stamps, is_gone=False)

    def _read_once(self, corpus: Corpus, stream: Stream) -> Corpus:
        """A pipe can't be read again, so its first lines and its counts are kept."""
        if corpus.is_word_list:
            words, lines = parse_word_counts(stream), []
        else:
            lines = stream.peek(HEAD_BYTES).decode(errors="ignore").rstrip("\r\n").split("\n")
            words = count_streams(
                [stream],
                self._reading(corpus),
                None,
                lambda done: self.progress(corpus.name, done, stream.size),
            ).words
        key = words_key(words)
        if self.cache:
            self.cache.put(key, words)
        kept = tuple(line.rstrip("\r") for line in lines[:_KEPT_LINES])
        return replace(corpus, words=words, first_lines=kept, cache_key=key)

    def load(
        self, name: str, stream: Stream, paths: list[str], is_list: bool, encoding: str | None
    ) -> Corpus:
        """`stream` is open on the first of `paths`; with no paths, it is all there is."""
        head = stream.peek(HEAD_BYTES)
        restored = not is_list and looks_segmented(head, self.separator)
        kind = None if is_list else corpus_kind(head, self.separator)
        absolute = tuple(map(os.path.abspath, paths))
        corpus = Corpus(name, None, absolute, encoding, is_list, restored)
        corpus = self.reload(corpus) if paths else self._read_once(corpus, stream)
        if not corpus.words:
            raise BpeError("the file is empty: it has no words", stream.name)
        if kind and kind not in _HARMLESS:
            warn(kind.warning(name))
        if restored:
            warn(f"{name} is already segmented: its words were restored before counting")
        return corpus
