"""Segmenting a workspace's texts at one of its settings."""

from typing import TYPE_CHECKING

from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.applying import Job, run_job
from bpelab.counting import Reading
from bpelab.errors import BpeError
from bpelab.formats.atomic import Write
from bpelab.formats.stamps import stamps_of
from bpelab.formats.stream import Progress
from bpelab.segmenter import Segmenter
from bpelab.vocabulary import Vocabulary
from bpelab.workspace.languages import Corpus, Threshold

if TYPE_CHECKING:
    from distributed import Client


def _require_unchanged(corpus: Corpus) -> None:
    if stamps_of(corpus.paths) != corpus.stamps:
        raise BpeError("it has changed since its words were counted; try again", corpus.name)


def segment_corpus(
    corpus: Corpus,
    curve: ThresholdCurve,
    threshold: Threshold,
    write: Write,
    progress: Progress,
    client: "Client | None" = None,
) -> None:
    """Write the text whose figures are `curve`'s at `threshold`.

    A text that is no longer the one that was counted would not have them, and is refused.
    """
    separator = curve.graph.separator
    segmenter = Segmenter(
        curve.graph.codes.cut(curve.merges),
        separator=separator,
        vocabulary=None if threshold is None else Vocabulary(curve.vocabulary),
        threshold=threshold,
    )
    reading = Reading(corpus.encoding, restore=separator if corpus.was_segmented else None)
    _require_unchanged(corpus)
    run_job(Job(segmenter, reading), corpus.paths, write, client, progress)
    _require_unchanged(corpus)
