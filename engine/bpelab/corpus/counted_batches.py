"""Counting the words of one batch of documents, on any thread."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice

from bpelab.corpus.documents import Part
from bpelab.corpus.line_blocks import Lines
from bpelab.encoding.ids.counter_input import CounterInput
from bpelab.kernels.protocols import DocumentCounter
from bpelab.kernels.text_rules import KeptEnd, split_lines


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


def _some_lines(block: bytes, indexes: Sequence[int], kept_end: KeptEnd) -> dict[int, str]:
    """The lines of a valid block that have these indexes, which ascend."""
    lines = list(islice(BytesIO(block), indexes[-1] + 1))
    return {index: split_lines(lines[index].decode(), kept_end)[0] for index in indexes}


class BatchCounter:
    """One thread's counter, with the way into it for each kind of batch.

    A `number` is that of a batch's first document or part in the whole input, by which the words
    are put in order. Each method raises ValueError for a word that is too long.
    """

    def __init__(self, steps: CounterInput) -> None:
        self._steps = steps
        self.kernel: DocumentCounter = steps.new_counter()

    def add_lines(self, lines: Lines, file: str, number: int) -> Figures:
        """Count lines. Decoding holds the GIL, so it is done only for a step that needs it."""
        kept_end = self._steps.reading.kept_end
        block: bytes | None = lines.data
        if not self._steps.kernel_has_all_steps:
            block = self._steps.normalized_lines(lines.text(file))
        if block is None:
            return self.add_documents(split_lines(lines.text(file), kept_end), number)
        try:
            left = self.kernel.add_lines(block, number)
        except ValueError:
            lines.text(file)  # places a bad byte, if that is the cause
            raise
        figures = self._figures_of_lines(lines)
        if left:
            self._add_left(_some_lines(lines.data, left, kept_end), number, figures)
        return figures

    def _figures_of_lines(self, lines: Lines) -> Figures:
        kept_end = self._steps.reading.kept_end
        dropped = 0  # the characters of the line ends
        if "\n" not in kept_end:
            dropped += lines.size if lines.data.endswith(b"\n") else lines.size - 1
        if "\r" not in kept_end and b"\r" in lines.data:
            dropped += lines.data.count(b"\r\n")
        characters = self.kernel.characters_in(lines.data)
        return Figures(Counter(), lines.size, len(lines.data) - dropped, characters - dropped)

    def add_documents(self, documents: Sequence[str], number: int) -> Figures:
        """Count documents."""
        figures = _figures_of("".join(documents), len(documents))
        left: Sequence[int] = range(len(documents))
        if self._steps.kernel_has_all_steps:
            left = self.kernel.add_documents(documents, number)
        self._add_left({index: documents[index] for index in left}, number, figures)
        return figures

    def _add_left(self, left: dict[int, str], number: int, figures: Figures) -> None:
        """Count the documents, by index, that the kernel can't take by itself, or skip them."""
        if self._steps.reading.skips_documents:
            left = {index: text for index, text in left.items() if not self._skip(text, figures)}
        prepared = self._steps.prepare((number + index, text) for index, text in left.items())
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
