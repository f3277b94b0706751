"""A workspace's corpora as a tokeniser with ids, or its trainer, reads them: counted once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bpelab.codes import SEPARATOR
from bpelab.corpus.counting import ReadOptions, count_streams
from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.text_counts import TextCounts, combined, count_text, count_text_streams
from bpelab.corpus.word_lists import count_word_list
from bpelab.errors import BpeError
from bpelab.io.inputs import PLAIN
from bpelab.io.stamps import Stamps, stamps_of
from bpelab.io.stream import Progress, Stream, ignore_progress
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.storage.count_cache import CountCache, files_key, words_key
from bpelab.storage.text_count_cache import get_text_counts, put_text_counts, reading_key
from bpelab.support.memo import Memo
from bpelab.workbench.kept_counts import KeptCounts, Slot
from bpelab.workspace.languages import Corpus

if TYPE_CHECKING:
    from distributed import Client


def _no_progress(done: int, total: int | None) -> None:
    """Do nothing."""


def caveat_of(corpora: Sequence[Corpus]) -> str | None:
    """Return what a screen must say about counts of these corpora, if they aren't of their text."""
    lists = [corpus.name for corpus in corpora if corpus.is_word_list]
    if not lists:
        return None
    subject = f"{lists[0]} is a list" if len(lists) == 1 else f"{', '.join(lists)} are lists"
    return f"{subject} of word counts, not running text: each word is read as in mid-sentence"


@dataclass(frozen=True)
class TextCounter:
    """Gives corpora their `TextCounts`: the same object for as long as their files stay the same.

    Threads can share one. A `progress` is called with the bytes that are read and their total, and
    may raise Cancelled.
    """

    cache: CountCache | None = None
    separator: str = SEPARATOR  # of the corpora that were already segmented
    client: "Client | None" = None
    workers: int | None = None
    kept: KeptCounts = field(default_factory=KeptCounts)

    def counts(
        self, corpus: Corpus, reading: WordReading, progress: Progress = _no_progress
    ) -> TextCounts:
        """Return a corpus's counts. Raise BpeError if its text can't be had."""
        slot = self.kept.slots.setdefault(self._identity(corpus, reading), Slot())

        def report(done: int, total: int | None) -> None:
            slot.progress = done, total
            progress(done, total)

        with slot.held(progress):
            stamps = _stamps_now(corpus)
            if slot.counts is None or slot.stamps != stamps:
                slot.counts = None
                slot.counts = self._count(corpus, reading, report)
                slot.stamps = stamps
            return slot.counts

    def known(self, corpus: Corpus, reading: WordReading) -> TextCounts | None:
        """Return a corpus's counts if they are at hand, without waiting."""
        slot = self.kept.slots.get(self._identity(corpus, reading))
        return slot.counts if slot and slot.stamps == _stamps_now(corpus) else None

    def together(
        self, corpora: Sequence[Corpus], reading: WordReading, progress: Progress = _no_progress
    ) -> TextCounts:
        """Return the counts of several corpora, as if they came one after another."""
        sizes = [sum(stamp.size for stamp in _stamps_now(corpus) if stamp) for corpus in corpora]

        def counting_from(start: int) -> Progress:
            return lambda done, _: progress(start + done, sum(sizes) or None)

        parts = [
            self.counts(corpus, reading, counting_from(sum(sizes[:index])))
            for index, corpus in enumerate(corpora)
        ]
        key = tuple(self._identity(corpus, reading) for corpus in corpora)
        return self.kept.sums.setdefault(key, Memo(combined))(*parts)

    def _options(self, corpus: Corpus) -> ReadOptions:
        restore = self.separator if corpus.was_segmented else None
        return ReadOptions(corpus.encoding, restore=restore, field=corpus.text_field)

    def _identity(self, corpus: Corpus, reading: WordReading) -> Hashable:
        text = corpus.paths or (corpus.cache_key, corpus.first_lines)
        words = corpus.words if corpus.is_word_list else None
        return text, words, self._options(corpus), reading

    def _count(self, corpus: Corpus, reading: WordReading, progress: Progress) -> TextCounts:
        if corpus.is_word_list:
            if corpus.words is None:
                raise BpeError("its word counts could not be read", corpus.name)
            return count_word_list(corpus.words, reading, lambda: progress(0, None))
        options = self._options(corpus)
        documents = documents_of(corpus)
        if not corpus.paths:
            text = kept_text(corpus, options)
            return count_text_streams([text], reading, documents, options.restore)

        def count() -> TextCounts:
            return count_text(
                corpus.paths,
                reading,
                documents,
                self.workers,
                self.client,
                progress,
                restore=options.restore,
            )

        return self._through_cache(corpus, reading, count)

    def _through_cache(
        self, corpus: Corpus, reading: WordReading, count: Callable[[], TextCounts]
    ) -> TextCounts:
        how = (False, self._options(corpus))
        files = files_key(corpus.paths, how)
        if self.cache is None or files is None:
            return count()
        key = reading_key(files, reading)
        counts = get_text_counts(self.cache, key)
        if counts is None:
            counts = count()
            if files == files_key(corpus.paths, how):  # they didn't change meanwhile
                put_text_counts(self.cache, key, counts)
        return counts


def _stamps_now(corpus: Corpus) -> Stamps:
    """Return the stamps of a corpus's files; if any has gone, those that they last had."""
    stamps = stamps_of(corpus.paths)
    return stamps if all(stamps) else corpus.stamps


def documents_of(corpus: Corpus) -> DocumentOptions:
    """Return the options that read a corpus again as it was first read, with nothing guessed."""
    return DocumentOptions(corpus.encoding, field=corpus.text_field or PLAIN)


def kept_text(corpus: Corpus, options: ReadOptions) -> Stream:
    """Return the lines that were typed or piped in, each with an LF, if they have all its words."""
    text = "".join(line + "\n" for line in corpus.first_lines).encode()
    words = count_streams([Stream.of(text, corpus.name)], options, 1, ignore_progress).words
    is_whole = words == corpus.words or words_key(words) == corpus.cache_key
    if not is_whole or corpus.text_field not in (None, PLAIN):
        reason = "it came through a pipe, and its text isn't kept: save it as a file, and open that"
        raise BpeError(reason, corpus.name)
    return Stream.of(text, corpus.name)
