"""Counting the words that a tokeniser with ids, or its trainer, finds in a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from bpelab.corpus.counted_batches import BatchCounter, Figures
from bpelab.corpus.documents import Batch, DocumentOptions, DocumentReader, Part
from bpelab.corpus.line_blocks import LONG_LINE_BYTES, Lines
from bpelab.corpus.restoring import restore
from bpelab.corpus.runners import choose_runner
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.encoding.ids.counter_input import counter_input
from bpelab.encoding.ids.word_encoder import WordEncoder
from bpelab.errors import BpeError
from bpelab.formats.records.fields import Record
from bpelab.io.inputs import PLAIN, Inputs, expand, placed_in_file, reporting_to
from bpelab.io.stream import Advance, Progress, Stream, ignore_progress
from bpelab.kernels.text_rules import MARKS, split_lines, unescaped
from bpelab.schemes.pipeline.models import Model
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import WordCounts, combine, counts_of, packed

if TYPE_CHECKING:
    from distributed import Client

_TOO_LONG = "a word is longer than 1 MiB as the tokenizer spells it: nothing divides this text"
_MOST_DOCUMENTS_IN_BATCH = 1 << 28  # more than the lines of the longest record


class TextCounts(NamedTuple):
    """A corpus's words under one reading, its added tokens by id, and its size.

    The words are escaped (`kernels/text_rules.py`); `true_words` gives them as the model gets them.
    The size is that of the documents that weren't skipped, without line ends unless those are kept.
    """

    words: WordCounts
    added: Counter[int]
    documents: int
    bytes: int
    characters: int
    too_long: int = 0  # documents that were skipped for the reading's `longest_document`
    marked: int = 0  # others that were skipped, for its `skipped_if_holds`


def word_texts(words: WordCounts) -> list[str]:
    """Return the words of `TextCounts` as the model gets them, with any spaces and line feeds."""
    text = packed(words)[0].decode()
    texts = text.split("\n")[:-1]
    return list(map(unescaped, texts)) if any(mark in text for mark in MARKS) else texts


def true_words(words: WordCounts) -> Iterator[tuple[str, int]]:
    """Iterate over the `word_texts` and their counts."""
    return zip(word_texts(words), counts_of(words), strict=True)


def id_counts(model: Model, counts: TextCounts) -> Counter[int]:
    """Count the ids that `encode` gives a corpus, from its counts under the tokeniser's reading."""
    import numpy as np

    ids, ends = WordEncoder(model).encode(word_texts(counts.words))
    lengths = np.diff(np.frombuffer(ends, np.int64), prepend=0).astype(np.intp)
    used, places = np.unique(np.asarray(ids), return_inverse=True)
    totals = np.zeros(len(used), np.int64)
    np.add.at(totals, places, np.repeat(np.asarray(counts_of(counts.words)), lengths))
    return Counter(dict(zip(used.tolist(), totals.tolist(), strict=True))) + counts.added


def combined(*parts: TextCounts) -> TextCounts:
    """Add up counts under one reading, as if their texts came one after another."""
    if len(parts) == 1:
        return parts[0]
    return TextCounts(
        combine(part.words for part in parts),
        sum((part.added for part in parts), Counter()),
        sum(part.documents for part in parts),
        sum(part.bytes for part in parts),
        sum(part.characters for part in parts),
        sum(part.too_long for part in parts),
        sum(part.marked for part in parts),
    )


def _total(counters: list[BatchCounter], figures: Figures) -> TextCounts:
    """Add up the threads' counters."""
    words = WordCounts()
    if counters:
        kernel = counters.pop().kernel
        while counters:
            kernel.absorb(counters.pop().kernel)
        words = WordCounts(*kernel.result())
    return TextCounts(words, **vars(figures))


def _lines_of(documents: Iterable[str], reading: WordReading) -> list[str]:
    """The documents' lines. An empty document counts as one, as an empty line of a file does."""
    return [line for text in documents for line in split_lines(text, reading.kept_end) or [""]]


def count_documents(documents: Iterable[str], reading: WordReading) -> TextCounts:
    """Count the words of texts that are at hand."""
    texts = _lines_of(documents, reading) if reading.splits_records else list(documents)
    counter = BatchCounter(counter_input(reading))
    try:
        figures = counter.add_documents(texts, 0)
    except UnicodeEncodeError as error:
        raise BpeError(f"not valid text: it holds {error.object[error.start]!r}") from error
    except ValueError as error:
        raise BpeError(_TOO_LONG) from error
    return _total([counter], figures)


class _Numbered(NamedTuple):
    """A batch, and a number for its first document that is above all those of earlier batches."""

    batch: Batch
    number: int

    @property
    def more_ready(self) -> bool:
        """Whether the next batch can be read without waiting."""
        return self.batch.more_ready


@dataclass(frozen=True)
class TextCountingJob:
    """Counting under a reading: a `SummingPass`, a `RecordPass` and a `DocumentPass`."""

    reading: WordReading
    options: DocumentOptions
    restore: str | None = None  # the separator of a text that is segmented, whose cuts are undone

    reads_records = True

    @property
    def encoding(self) -> str | None:
        """The encoding of the inputs, if the user named one."""
        return self.options.encoding

    @property
    def field(self) -> str | None:
        """The field that holds the text, if the user named one."""
        return self._documents.field

    @property
    def _documents(self) -> DocumentOptions:
        """What the documents are. Whole files that are split again are simply their lines."""
        options = self.options
        if options.whole and self.reading.splits_records:
            return DocumentOptions(options.encoding, field=options.field or PLAIN)
        return options

    def can_divide(self, file: str) -> bool:
        """Whether a file can be done in runs of lines."""
        return not self._documents.whole

    def combine(self, *totals: TextCounts) -> TextCounts:
        """Add up the counts of consecutive parts of a corpus."""
        return combined(*totals)

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> TextCounts:
        """Count the streams' words, using up to `workers` threads."""
        steps = counter_input(self.reading)
        reader = DocumentReader(self._documents, self._last_cut, self.reading.kept_end)
        numbers = count(step=_MOST_DOCUMENTS_IN_BATCH)
        figures = Figures()
        earlier_bytes = 0  # of the streams that are done, as they are stored
        with ThreadPool(thread_count(workers), partial(BatchCounter, steps)) as pool:
            for stream in streams:
                batches = map(_Numbered, reader.batches(stream), numbers)
                for batch_figures in pool.map(partial(self._add, stream), batches):
                    figures.add(batch_figures)
                    advance(earlier_bytes + stream.position)
                earlier_bytes += stream.position
        return _total(pool.idle_kernels, figures)

    def _last_cut(self, text: str) -> int:
        """Where a stretch of a document of over LONG_LINE_BYTES can last be cut; 0 if nowhere."""
        longest = self.reading.longest_document
        if self.restore:
            return 0
        if longest is not None and longest < LONG_LINE_BYTES:
            return len(text)  # the document is skipped, so it need not be held
        if self.reading.skips_documents:
            return 0
        return counter_input(self.reading).cuts.last_cut(text)

    def _add(self, stream: Stream, counter: BatchCounter, numbered: _Numbered) -> Figures:
        """Count a batch. An error gets the file and the line."""
        batch, number = numbered
        with placed_in_file(stream.span):
            try:
                return self._add_content(counter, batch.content, number, stream.name)
            except BpeError as error:
                raise BpeError(error.reason, stream.name, error.line) from error
            except ValueError as error:
                raise BpeError(_TOO_LONG, *self._place_of_long_word(batch, stream.name)) from error

    def _add_content(
        self, counter: BatchCounter, content: Lines | list[str] | Part, number: int, file: str
    ) -> Figures:
        if isinstance(content, Part):
            if self.restore:
                content = content._replace(data=self._restored(content.text).encode())
            return counter.add_part(content, number)
        if isinstance(content, Lines):
            if self.restore:
                content = content._replace(data=self._restored(content.text(file)).encode())
            return counter.add_lines(content, file, number)
        documents = list(map(self._restored, content)) if self.restore else content
        if self.reading.splits_records:
            documents = _lines_of(documents, self.reading)
        return counter.add_documents(documents, number)

    def _restored(self, text: str) -> str:
        return restore(text, self.restore) if self.restore else text

    def _place_of_long_word(self, batch: Batch, file: str) -> tuple[str, int | None]:
        """Find the first record or line that is refused by itself, or else the batch's start."""
        content = batch.content
        places = [record for run in batch.records for record in run.each()]
        if not isinstance(content, list):
            text = content.text if isinstance(content, Part) else content.text(file)
            lines = enumerate(split_lines(text, self.reading.kept_end), content.line)
            places = [Record(line, file, number) for number, line in lines]
        for place in places:
            try:
                count_documents([self._restored(place.text)], self.reading)
            except BpeError:
                return place.file, place.line
        return places[0].file, places[0].line


def count_text_streams(
    streams: Iterable[Stream],
    reading: WordReading,
    options: DocumentOptions,
    restore: str | None = None,
) -> TextCounts:
    """Count the words of open streams, on this thread."""
    return TextCountingJob(reading, options, restore).run(streams, 1, ignore_progress)


def count_text(
    inputs: Inputs,
    reading: WordReading,
    options: DocumentOptions,
    workers: int | None = None,
    client: "Client | None" = None,
    progress: Progress | None = None,
    *,
    restore: str | None = None,
) -> TextCounts:
    """Count the words of files, folders or globs, on threads or on a cluster.

    Only distinct words are held. The result depends on neither `workers` nor `client`.
    """
    files = expand(inputs)
    advance = reporting_to(progress, files)
    job = TextCountingJob(reading, options, restore)
    return choose_runner(workers, client).sum(job, files, advance)
