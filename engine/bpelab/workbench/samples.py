"""The corpora that come with bpelab; `sample_data/README.md` has their sources."""

import os

import bpelab

SAMPLES = {
    "textbook": ("textbook.txt", "the six words of the textbook example"),
    "english": ("english.tok", "a few pages of tokenised English"),
    "chinese": ("chinese.tok", "a few pages of word-segmented Chinese"),
    "austen": ("austen.counts", "word counts of Jane Austen's six novels"),
    "jieba": ("jieba.counts", "counts of the commonest Chinese words"),
    "turkish": ("turkish.counts", "word counts of a Turkish software manual"),
}


def sample_path(name: str) -> str:
    """An editable install has the folder on the package's path too, outside the package."""
    paths = [os.path.join(root, "sample_data", SAMPLES[name][0]) for root in bpelab.__path__]
    return next(filter(os.path.exists, paths), paths[0])
