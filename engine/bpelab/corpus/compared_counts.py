"""The passes that compare tokenisers. All read a corpus's documents as `encode` does."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpelab import kernels
from bpelab.corpus.documents import (
    Batch,
    DocumentJob,
    DocumentOptions,
    DocumentReader,
    Part,
    documents_ended_by,
)
from bpelab.corpus.encoded_batches import BatchJob
from bpelab.corpus.line_blocks import Lines
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.encoding.ids.encoder import Encoded
from bpelab.errors import BpeError
from bpelab.io.inputs import placed_in_file
from bpelab.io.stream import Advance, Stream
from bpelab.kernels.id_rules import document_lines
from bpelab.schemes.pipeline.token_bytes import TokenBytes, without_blanks
from bpelab.words import WordCounts, combine

Content = Lines | list[str] | Part

EARLIER_WORD = "a"  # a word is measured after this one and a space, as in mid-sentence


class TextSize(NamedTuple):
    """The size of some documents, without their line ends."""

    documents: int = 0
    bytes: int = 0
    characters: int = 0
    nonblank_bytes: int = 0


def total_of(sizes: Iterable[TextSize]) -> TextSize:
    """Add up sizes."""
    return TextSize(*map(sum, zip(*sizes, strict=True)))


def size_of_listed(words: WordCounts) -> TextSize:
    """The size of listed words, with a space each. They make no documents."""
    size = characters = nonblank = 0
    for word, count in words:
        data = word.encode()
        size += count * (len(data) + 1)
        characters += count * (len(word) + 1)
        nonblank += count * len(without_blanks(data))
    return TextSize(0, size, characters, nonblank)


def _size_of(content: Content) -> TextSize:
    line_ends = 0
    if isinstance(content, Lines):
        data = content.data
        characters = len(data.decode())
        line_ends = data.count(b"\n") + data.count(b"\r\n")
    else:
        text = "".join(_texts_of(content))
        data = text.encode()
        characters = len(text)
    nonblank = len(without_blanks(data))
    documents = documents_ended_by(content)
    return TextSize(documents, len(data) - line_ends, characters - line_ends, nonblank)


def _texts_of(content: Content) -> list[str]:
    if isinstance(content, Lines):
        return document_lines(content.data.decode())
    return [content.text] if isinstance(content, Part) else content


class IdCounts(NamedTuple):
    """How often each id occurs in a text, and what the normalizers leave of that text."""

    ids: Counter[int]
    size: TextSize = TextSize()
    normalized_bytes: int = 0  # other than blanks
    spellable_bytes: int = 0  # the same, as `TokenBytes.weight` counts them


@dataclass(frozen=True)
class IdCountingJob(BatchJob):
    """Counting a tokeniser's ids, and the text that they should stand for, as a `SummingPass`."""

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> IdCounts:
        """Count the streams' tokens, using up to `workers` threads."""
        pipeline = self.encoder.pipeline
        token_bytes = TokenBytes(pipeline)
        divider = self.encoder.encoder.divider

        def normalized(texts: list[str]) -> bytes:
            if not pipeline.normalizers:
                return token_bytes.of_normalized("".join(texts))
            parts = (part for text in texts for part in divider.divide(text, self.options.special))
            return b"".join(map(token_bytes.of_part, parts))

        def count(batch: Batch, encoded: Encoded) -> IdCounts:
            ids, counts = np.unique(np.asarray(encoded.ids), return_counts=True)
            used = Counter(dict(zip(ids.tolist(), counts.tolist(), strict=True)))
            data = without_blanks(normalized(_texts_of(batch.content)))
            return IdCounts(used, _size_of(batch.content), len(data), token_bytes.weight(data))

        total = IdCounts(Counter())
        batches = self.encoder.map(count, streams, self.reading, self.options, workers, advance)
        with closing(batches):
            for counts in batches:
                total = _extended(total, counts)
        return total

    def combine(self, *totals: IdCounts) -> IdCounts:
        """Add up the counts of several parts of a corpus."""
        total = IdCounts(Counter())
        for counts in totals:
            total = _extended(total, counts)
        return total

    def run_listed(self, words: WordCounts, advance: Advance) -> IdCounts:
        """Count listed words, each by what it adds to a text when it follows `EARLIER_WORD`."""

        def counted(lines: Iterable[str]) -> IdCounts:
            return self.run([Stream.of("\n".join(lines).encode(), "the words")], 1, advance)

        by_count: defaultdict[int, list[str]] = defaultdict(list)
        for word, count in words:
            by_count[count].append(word)
        ids: Counter[int] = Counter()
        normalized = spellable = 0

        def add(counts: IdCounts, times: int) -> None:
            nonlocal normalized, spellable
            ids.update({number: count * times for number, count in counts.ids.items()})
            normalized += counts.normalized_bytes * times
            spellable += counts.spellable_bytes * times

        for count, group in by_count.items():
            add(counted(f"{EARLIER_WORD} {word}" for word in group), count)
        add(counted([EARLIER_WORD]), -words.total)
        if min(ids.values(), default=0) < 0:
            raise BpeError("its tokens cross spaces, so it needs running text, not a list of words")
        return IdCounts(+ids, size_of_listed(words), normalized, spellable)


def _extended(total: IdCounts, more: IdCounts) -> IdCounts:
    """Add `more` to `total`, whose counter is changed in place."""
    total.ids.update(more.ids)
    return IdCounts(
        total.ids,
        total_of([total.size, more.size]),
        total.normalized_bytes + more.normalized_bytes,
        total.spellable_bytes + more.spellable_bytes,
    )


class SpacedWords(NamedTuple):
    """The words that stand between the spaces of some documents."""

    words: WordCounts
    size: TextSize


def _last_blank(text: str) -> int:
    return max(0, text.rfind(" "), text.rfind("\n"))


def _block_of(content: Content, stream: Stream) -> bytes:
    """The content as lines of valid UTF-8."""
    if not isinstance(content, Lines):
        return "\n".join(_texts_of(content)).encode()
    with placed_in_file(stream.span):
        content.text(stream.name)
    return content.data


@dataclass(frozen=True)
class SpacedWordsJob(DocumentJob):
    """Counting the words between spaces as a `SummingPass`."""

    reading: DocumentOptions

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> SpacedWords:
        """Count the streams' words, using up to `workers` threads. Their order is not kept."""
        reader = DocumentReader(self.reading, _last_blank)
        size = TextSize()
        earlier_bytes = 0  # of the streams that are done, as they are stored

        def count(counter: kernels.Counter, batch: Batch) -> TextSize:
            block = _block_of(batch.content, stream)
            try:
                counter.add(block, 0)
            except ValueError as error:
                raise BpeError("a word is longer than 1 MiB", stream.name) from error
            return _size_of(batch.content)

        with ThreadPool(thread_count(workers), lambda: kernels.active().Counter(False)) as pool:
            for stream in streams:
                for more in pool.map(count, reader.batches(stream)):
                    size = total_of([size, more])
                    advance(earlier_bytes + stream.position)
                earlier_bytes += stream.position
        words = combine(WordCounts(*counter.result()) for counter in pool.idle_kernels)
        return SpacedWords(words, size)

    def combine(self, *totals: SpacedWords) -> SpacedWords:
        """Add up the words of several parts of a corpus."""
        words = combine(total.words for total in totals)
        return SpacedWords(words, total_of(total.size for total in totals))
