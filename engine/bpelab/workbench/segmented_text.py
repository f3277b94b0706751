"""Segmenting a workspace's texts at one of its settings."""

from typing import TYPE_CHECKING

from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.corpus.counting import ReadOptions
from bpelab.corpus.segmenting import SegmentingJob, run_job
from bpelab.errors import BpeError
from bpelab.formats.vocabularies.dictionaries import MarianCounter
from bpelab.io.atomic import Write
from bpelab.io.stamps import stamps_of
from bpelab.io.stream import Progress
from bpelab.segmenter import Segmenter
from bpelab.vocabulary import Vocabulary
from bpelab.workspace.languages import Corpus, Threshold

if TYPE_CHECKING:
    from distributed import Client


def require_unchanged(corpus: Corpus) -> None:
    """Refuse a corpus whose files are no longer those that were counted."""
    if stamps_of(corpus.paths) != corpus.stamps:
        raise BpeError("it has changed since its words were counted; try again", corpus.name)


def segment_corpus(
    corpus: Corpus,
    curve: ThresholdCurve,
    threshold: Threshold,
    write: Write,
    progress: Progress,
    client: "Client | None" = None,
    workers: int | None = None,
) -> None:
    """Write the text whose figures are `curve`'s at `threshold`.

    A text that is no longer the one that was counted would not have them, and is refused.
    """
    separator = curve.graph.tokenizer.notation.separator
    segmenter = Segmenter(
        curve.graph.tokenizer.codes.cut(curve.merges),
        separator=separator,
        vocabulary=None if threshold is None else Vocabulary(curve.vocabulary),
        threshold=threshold,
    )
    separator_to_undo = separator if corpus.was_segmented else None
    reading = ReadOptions(corpus.encoding, restore=separator_to_undo, field=corpus.text_field)
    job = SegmentingJob(segmenter, reading, workers=workers)
    require_unchanged(corpus)
    run_job(job, corpus.paths, write, client, progress)
    require_unchanged(corpus)


def counting_for_marian(write: Write | None) -> tuple[MarianCounter, Write]:
    """Return a counter of Marian's tokens, and a function that feeds both it and `write`."""
    counter = MarianCounter()

    def count_and_write(data: bytes) -> None:
        counter.feed(data)
        if write:
            write(data)

    return counter, count_and_write
