"""The corpora that come with bpelab; `sample_data/README.md` has their sources."""

import os
import sys

SAMPLES = {
    "textbook": ("textbook.txt", "the six words of the textbook example"),
    "english": ("english.tok", "a few pages of tokenised English"),
    "chinese": ("chinese.tok", "a few pages of word-segmented Chinese"),
    "austen": ("austen.counts", "word counts of Jane Austen's six novels"),
    "jieba": ("jieba.counts", "counts of the commonest Chinese words"),
    "turkish": ("turkish.counts", "word counts of a Turkish software manual"),
}


def sample_path(name: str) -> str:
    """The file of a sample. An editable install has it outside the package, but on its path."""
    paths = [
        os.path.join(root, "sample_data", SAMPLES[name][0])
        for root in sys.modules["bpelab"].__path__
    ]
    return next(filter(os.path.exists, paths), paths[0])
