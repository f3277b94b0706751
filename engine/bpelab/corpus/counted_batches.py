"""Counting the words of one batch of documents, on any thread."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from bpelab.corpus.documents import Part
from bpelab.corpus.line_blocks import Lines
from bpelab.encoding.ids.counter_input import CounterInput
from bpelab.kernels.protocols import DocumentCounter
from bpelab.kernels.text_rules import split_lines


@dataclass
class Figures:
    """All that `TextCounts` has but the words, which stay in the kernel's counter."""

    added: Counter[int] = field(default_factory=Counter)
    documents: int = 0
    bytes: int = 0
    characters: int = 0
    too_long: int = 0
    marked: int = 0

    def add(self, other: "Figures") -> None:
        """Add those of another batch."""
        self.added.update(other.added)
        self.documents += other.documents
        self.bytes += other.bytes
        self.characters += other.characters
        self.too_long += other.too_long
        self.marked += other.marked


def _figures_of(text: str, documents: int) -> Figures:
    return Figures(documents=documents, bytes=len(text.encode()), characters=len(text))


class BatchCounter:
    """One thread's counter, with the way into it for each kind of batch.

    A `number` is that of a batch's first document or part in the whole input, by which the words
    are put in order. Each method raises ValueError for a word that is too long.
    """

    def __init__(self, steps: CounterInput) -> None:
        self._steps = steps
        self.kernel: DocumentCounter = steps.new_counter()

    def add_lines(self, lines: Lines, text: str, number: int) -> Figures:
        """Count lines, given also as text."""
        kept_end = self._steps.reading.kept_end
        block = self._steps.ready_lines(lines.data, text)
        if block is None:
            return self.add_documents(split_lines(text, kept_end), number)
        size = lines.size
        dropped = 0  # the characters of the line ends
        if "\n" not in kept_end:
            dropped += size if text.endswith("\n") else size - 1
        if "\r" not in kept_end and b"\r" in lines.data:
            dropped += lines.data.count(b"\r\n")
        figures = Figures(Counter(), size, len(lines.data) - dropped, len(text) - dropped)
        if left := self.kernel.add_lines(block, number):
            self._add_left(split_lines(text, kept_end), left, number, figures)
        return figures

    def add_documents(self, documents: Sequence[str], number: int) -> Figures:
        """Count documents."""
        figures = _figures_of("".join(documents), len(documents))
        left: Sequence[int] = range(len(documents))
        if self._steps.kernel_has_all_steps:
            left = self.kernel.add_documents(documents, number)
        self._add_left(documents, left, number, figures)
        return figures

    def _add_left(
        self, documents: Sequence[str], left: Sequence[int], number: int, figures: Figures
    ) -> None:
        """Count the documents that the kernel can't take by itself, or else skip them."""
        if self._steps.reading.skips_documents:
            left = [index for index in left if not self._skip(documents[index], figures)]
        prepared = self._steps.prepare((number + index, documents[index]) for index in left)
        self.kernel.add_prepared(prepared.texts, prepared.numbers, 0)
        figures.added.update(prepared.added)

    def _skip(self, document: str, figures: Figures) -> bool:
        """Take a document out of the figures if the reading skips it, and say whether it does."""
        reading = self._steps.reading
        size = len(document.encode())
        if reading.longest_document is not None and size > reading.longest_document:
            figures.too_long += 1
        elif reading.skipped_if_holds and reading.skipped_if_holds in document:
            figures.marked += 1
        else:
            return False
        figures.documents -= 1
        figures.bytes -= size
        figures.characters -= len(document)
        return True

    def add_part(self, part: Part, number: int) -> Figures:
        """Count a part of a long document. A later one is read behind a stand-in letter."""
        if part.number == 0 and part.is_last:
            return self.add_documents([part.text], number)
        if self._steps.reading.skips_documents:  # it cuts only those that it skips
            return Figures(too_long=1 if part.is_last else 0)
        stand_in = self._steps.cuts.stand_in if part.number else ""
        its_words, its_added = self._steps.count_alone(stand_in)
        prepared = self._steps.prepare([(number, stand_in + part.text)])
        self.kernel.add_prepared(prepared.texts, prepared.numbers, its_words.total)
        figures = _figures_of(part.text, 1 if part.is_last else 0)
        figures.added = prepared.added - its_added
        return figures
