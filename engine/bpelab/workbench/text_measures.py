"""What only a pass over a corpus's running text can tell: its bytes, and its lines' lengths."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import closing

import numpy as np

from bpelab.analysis.lengths import LineLengths
from bpelab.corpus.documents import Batch, DocumentReader, documents_ended_by
from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.corpus.token_counts import bytes_and_characters
from bpelab.encoding.ids.encoder import Encoded, EncodeOptions
from bpelab.errors import BpeError, warnings_to
from bpelab.io.inputs import reporting_to
from bpelab.io.stream import Progress, open_each
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.workbench.segmented_text import require_unchanged
from bpelab.workbench.text_counter import documents_of
from bpelab.workspace.languages import Corpus, Language

_LARGEST_MEASURED = 2 << 30  # bytes on disk; a larger corpus isn't read again unasked


def text_bytes(corpus: Corpus, between_batches: Callable[[], None]) -> int | None:
    """The UTF-8 bytes of a corpus's text without its line ends, or None if they can't be had.

    `between_batches` may raise Cancelled.
    """
    stored = sum(stamp.size for stamp in corpus.stamps if stamp)
    if not corpus.is_rereadable or corpus.was_segmented or stored > _LARGEST_MEASURED:
        return None
    reader = DocumentReader(documents_of(corpus), last_cut=len)
    total = 0
    try:
        with warnings_to(lambda _: None):  # they were given when its words were counted
            for stream in open_each(corpus.paths, corpus.encoding):
                for batch in reader.batches(stream):
                    between_batches()
                    total += bytes_and_characters(batch.content)[0]
        require_unchanged(corpus)
    except BpeError:
        return None
    return total


class TextSizes:
    """The `text_bytes` of the languages' corpora, each measured once."""

    def __init__(self) -> None:
        self._bytes: dict[Hashable, int | None] = {}

    @staticmethod
    def _key(corpus: Corpus) -> Hashable:
        return corpus.paths, corpus.stamps, corpus.encoding, corpus.text_field, corpus.is_word_list

    def _unmeasured(self, language: Language) -> list[Corpus]:
        corpora = [source for source in language.sources if isinstance(source, Corpus)]
        return [corpus for corpus in corpora if self._key(corpus) not in self._bytes]

    def has_measured(self, language: Language) -> bool:
        """Whether `measure` has nothing left to do for a language."""
        return not self._unmeasured(language)

    def measure(self, language: Language, between_batches: Callable[[], None]) -> None:
        """Read a language's texts. `between_batches` may raise Cancelled."""
        for corpus in self._unmeasured(language):
            self._bytes[self._key(corpus)] = text_bytes(corpus, between_batches)

    def _total(self, corpora: Sequence[Corpus]) -> int | None:
        sizes = [self._bytes.get(self._key(corpus)) for corpus in corpora]
        return None if not sizes or None in sizes else sum(filter(None, sizes))

    def of(self, language: Language) -> tuple[int | None, int | None]:
        """The bytes of a language's training text and of its held-out texts, if they are known."""
        training = [language.training] if language.training else []
        return self._total(training), self._total(language.held_out.texts)


def _batch_lengths(batch: Batch, encoded: Encoded) -> tuple[list[int], bool]:
    """The tokens of each of a batch's documents, and whether the last one ends in the batch."""
    lengths = np.diff(np.frombuffer(encoded.ends, np.int64), prepend=0)
    return lengths.tolist(), documents_ended_by(batch.content) == len(lengths)


def encoded_lengths(corpus: Corpus, pipeline: Pipeline, progress: Progress) -> LineLengths:
    """The number of tokens that `encode` gives each of a corpus's documents."""
    if corpus.was_segmented:
        raise BpeError("line lengths need the text from before it was segmented", corpus.name)
    files = list(corpus.paths)
    streams = open_each(files, corpus.encoding)
    advance = reporting_to(progress, files)
    batches = BatchEncoder(pipeline).map(
        _batch_lengths, streams, documents_of(corpus), EncodeOptions(), None, advance
    )
    found = LineLengths()
    unended = 0  # tokens of a long document's earlier parts
    with closing(batches), warnings_to(lambda _: None):
        for lengths, has_ended in batches:
            if lengths:
                lengths[0] += unended
                unended = 0 if has_ended else lengths.pop()
                found.add(lengths)
    require_unchanged(corpus)
    return found
