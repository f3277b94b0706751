"""Counting the words that a tokeniser with ids, or its trainer, finds in a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.restoring import restore_block
from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.encoding.ids.word_encoder import WordEncoder
from bpelab.io.inputs import Inputs, expand
from bpelab.io.stream import Progress, Stream, open_each
from bpelab.kernels.id_rules import document_lines
from bpelab.kernels.text_rules import MARKS, escaped, unescaped
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Model
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import WordCounts, combine, counts_of, packed

if TYPE_CHECKING:
    from distributed import Client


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


def count_documents(documents: Iterable[str], reading: WordReading) -> TextCounts:
    """Count the words of texts that are at hand."""
    steps = Pipeline(
        MergeModel({}, ()), reading.added_tokens, reading.normalizers, reading.pre_tokenizers
    )
    divider = DocumentDivider(steps, reading.user_pieces)
    words: Counter[str] = Counter()
    added: Counter[int] = Counter()
    texts = list(documents)
    if reading.splits_records:
        texts = [line for text in texts for line in _lines(text, reading)]
    longest = reading.longest_document
    short = [text for text in texts if longest is None or len(text.encode()) <= longest]
    mark = reading.skipped_if_holds
    kept = [text for text in short if not (mark and mark in text)]
    for text in kept:
        for part in divider.divide(text):
            if isinstance(part, AddedToken):
                added[part.id] += 1
                continue
            for word, _ in pre_tokenize(part, reading.pre_tokenizers):
                start = 0
                if cut := reading.space_cut:
                    for at in range(1, len(word)):
                        if cut.cuts_between(word[at - 1], word[at]):
                            words[escaped(word[start:at])] += 1
                            start = at
                if word:
                    words[escaped(word[start:])] += 1
    whole = "".join(kept)
    sizes = len(kept), len(whole.encode()), len(whole)
    skipped = len(texts) - len(short), len(short) - len(kept)
    return TextCounts(WordCounts.of(words), added, *sizes, *skipped)


def _lines(text: str, reading: WordReading) -> list[str]:
    if not (reading.keeps_line_ends or reading.keeps_carriage_returns):
        return document_lines(text)
    *lines, last = text.split("\n")
    end = "\n" if reading.keeps_line_ends else ""
    return [line + end for line in lines] + ([last] if last else [])


def count_text_streams(
    streams: Iterable[Stream],
    reading: WordReading,
    options: DocumentOptions,
    restore: str | None = None,
) -> TextCounts:
    """Count the words of open streams."""
    documents: list[str] = []
    for stream in streams:
        data = stream.read_all()
        if restore:
            data, _ = restore_block(data, restore)
        documents += _lines(data.decode(), reading)
    return count_documents(documents, reading)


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
    """Count the words of files, folders or globs."""
    return count_text_streams(
        open_each(expand(inputs), options.encoding), reading, options, restore
    )
