"""A corpus as a comparison reads it: once for each tokeniser."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace

from bpelab.corpus.compared_counts import SpacedWords, SpacedWordsJob, size_of_listed
from bpelab.corpus.documents import DocumentOptions, DocumentReader, Part
from bpelab.corpus.line_blocks import Lines
from bpelab.corpus.protocols import Runner, SummingPass, Total
from bpelab.corpus.runners import ThreadRunner
from bpelab.io.stream import Advance, Stream, ignore_progress, open_stream
from bpelab.kernels.id_rules import document_lines
from bpelab.words import WordCounts


@dataclass(frozen=True)
class Text:
    """Files, or else `data` that is at hand, and how and where they are read.

    Where no running text is left, `listed` has its words, each to be read as in mid-sentence.
    """

    files: tuple[str, ...] = ()
    reading: DocumentOptions = field(default_factory=DocumentOptions)
    data: bytes = b""
    listed: WordCounts | None = None
    runner: Runner = field(default=ThreadRunner(None), compare=False)
    advance: Advance = field(default=ignore_progress, compare=False)  # may raise Cancelled

    def watched_by(self, advance: Advance) -> "Text":
        """The same text, whose passes tell `advance` how many bytes they have read."""
        return replace(self, advance=advance)

    def _streams(self) -> Generator[Stream, None, None]:
        if not self.files:
            yield Stream.of(self.data, "the text")
        for file in self.files:
            with open_stream(file, self.reading.encoding) as stream:
                yield stream

    def sum(self, job: SummingPass[Total]) -> Total:
        """Run a pass over the text."""
        if not self.files:
            return job.run(self._streams(), 1, self.advance)
        return self.runner.sum(job, list(self.files), self.advance)

    def spaced_words(self) -> SpacedWords:
        """Count the words that stand between its spaces."""
        if self.listed is not None:
            return SpacedWords(self.listed, size_of_listed(self.listed))
        return self.sum(SpacedWordsJob(self.reading))

    def document(self, number: int) -> tuple[int, str]:
        """Return a document by its number from 1, with that number; past the end, the last one.

        Of a line of over 1 MiB only the start is given.
        """
        reader = DocumentReader(self.reading, last_cut=len)
        found = 0, ""
        with closing(self._streams()) as streams:
            for stream in streams:
                for batch in reader.batches(stream):
                    content, earlier = batch.content, batch.document
                    self.advance(stream.position)
                    if documents := _documents_begun(content, stream.name)[: number - earlier]:
                        found = earlier + len(documents), documents[-1]
                    if found[0] == number:
                        return found
        return found


def _documents_begun(content: Lines | list[str] | Part, file: str) -> list[str]:
    if isinstance(content, Lines):
        return document_lines(content.text(file))
    if isinstance(content, Part):
        return [] if content.number else [content.text]
    return content
