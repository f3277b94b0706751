"""The corpora that come with bpelab; `sample_data/README.md` has their sources."""

import os
import sys
from typing import NamedTuple


class Sample(NamedTuple):
    """A corpus in `sample_data/`."""

    file: str
    description: str


SAMPLES = {
    "textbook": Sample("textbook.txt", "the six words of the textbook example"),
    "english": Sample("english.tok", "a few pages of tokenised English"),
    "chinese": Sample("chinese.tok", "a few pages of word-segmented Chinese"),
    "austen": Sample("austen.counts", "word counts of Jane Austen's six novels"),
    "jieba": Sample("jieba.counts", "counts of the commonest Chinese words"),
    "turkish": Sample("turkish.counts", "word counts of a Turkish software manual"),
}


def sample_path(name: str) -> str:
    """Return a sample's file. An editable install has it outside the package, but on its path."""
    paths = [
        os.path.join(root, "sample_data", SAMPLES[name].file)
        for root in sys.modules["bpelab"].__path__
    ]
    return next(filter(os.path.exists, paths), paths[0])
