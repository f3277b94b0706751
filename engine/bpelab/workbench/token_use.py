"""How often a tokeniser with ids uses each token on a workspace's corpora."""

from collections import Counter
from collections.abc import Callable, Sequence

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.records import PLAIN, read_records
from bpelab.formats.records.lines import read_lines
from bpelab.io.inputs import total_size
from bpelab.io.stream import open_each
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.workspace.languages import Corpus


def count_tokens(
    pipeline: Pipeline, corpora: Sequence[Corpus], progress: Callable[[float], None]
) -> Counter[int]:
    """Count the ids that `encode` gives for the corpora's files.

    `progress` is called with the share that has been read. It may raise Cancelled.
    """
    encoder = Encoder(pipeline)
    total = total_size([path for corpus in corpora for path in corpus.paths]) or 1
    done = 0
    counts: Counter[int] = Counter()
    for corpus in corpora:
        for stream in open_each(corpus.paths, corpus.encoding):
            lines = (line.removesuffix("\r") for line in read_lines(stream))
            for document in read_records(stream, corpus.text_field or PLAIN, guess=False) or lines:
                counts.update(encoder.encode(document))
                progress(min(1, (done + stream.position) / total))
            done += stream.position
    return counts
