"""Counting the words that a tokeniser with ids, or its trainer, finds in a corpus."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from bpelab.corpus.documents import DocumentOptions
from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.io.inputs import Inputs, expand
from bpelab.io.stream import Progress, open_each
from bpelab.kernels.id_rules import document_lines
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import WordCounts

if TYPE_CHECKING:
    from distributed import Client


class TextCounts(NamedTuple):
    """A corpus's words under one reading, its added tokens by id, and its size."""

    words: WordCounts
    added: Counter[int]
    documents: int
    bytes: int
    characters: int


def count_documents(documents: Iterable[str], reading: WordReading) -> TextCounts:
    """Count the words of texts that are at hand."""
    steps = Pipeline(MergeModel({}, ()), reading.added_tokens, reading.normalizers)
    divider = DocumentDivider(steps)
    words: Counter[str] = Counter()
    added: Counter[int] = Counter()
    texts = list(documents)
    for text in texts:
        for part in divider.divide(text):
            if isinstance(part, AddedToken):
                added[part.id] += 1
            else:
                words.update(word.text for word in pre_tokenize(part, reading.pre_tokenizers))
    whole = "".join(texts)
    return TextCounts(WordCounts.of(words), added, len(texts), len(whole.encode()), len(whole))


def count_text(
    inputs: Inputs,
    reading: WordReading,
    options: DocumentOptions,
    workers: int | None = None,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> TextCounts:
    """Count the words of files, folders or globs."""
    documents: list[str] = []
    for stream in open_each(expand(inputs), options.encoding):
        text = stream.read_all().decode()
        if reading.keeps_line_ends:
            *lines, last = text.split("\n")
            documents += [line + "\n" for line in lines] + [last] * bool(last)
        else:
            documents += document_lines(text)
    return count_documents(documents, reading)
