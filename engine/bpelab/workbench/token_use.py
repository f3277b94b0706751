"""How often a tokeniser with ids uses each token on a workspace's corpora."""

from collections import Counter
from collections.abc import Callable, Sequence

from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.corpus.runners import ThreadRunner
from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.io.inputs import total_size
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.workbench.text_counter import documents_of
from bpelab.workspace.languages import Corpus


def count_tokens(
    pipeline: Pipeline, corpora: Sequence[Corpus], progress: Callable[[float], None]
) -> Counter[int]:
    """Count the ids that `encode` gives for the corpora's files.

    `progress` is called with the share that has been read. It may raise Cancelled.
    """
    from bpelab.corpus.token_counts import TokenCountingJob  # the list needn't wait for numpy

    encoder = BatchEncoder(pipeline)
    total = total_size([path for corpus in corpora for path in corpus.paths]) or 1
    earlier_bytes = 0  # of the corpora that are done

    def advance(read: int) -> None:
        progress(min(1, (earlier_bytes + read) / total))

    counts: Counter[int] = Counter()
    for corpus in corpora:
        reading = documents_of(corpus)
        job = TokenCountingJob(encoder, reading, EncodeOptions())
        counts += ThreadRunner(None).sum(job, list(corpus.paths), advance).ids
        earlier_bytes += total_size(corpus.paths) or 0
    return counts
