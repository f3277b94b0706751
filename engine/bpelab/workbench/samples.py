"""The corpora that come with bpelab; `sample_data/README.md` has their sources."""

import os
import sys
from typing import Literal, NamedTuple


class Sample(NamedTuple):
    """A corpus in `sample_data/`. One with `languages` is a folder, with two files for each."""

    file: str
    description: str
    languages: tuple[str, ...] = ()


SAMPLES = {
    "textbook": Sample("textbook.txt", "the six words of the textbook example"),
    "english": Sample("english.tok", "a few pages of tokenised English"),
    "chinese": Sample("chinese.tok", "a few pages of word-segmented Chinese"),
    "austen": Sample("austen.counts", "word counts of Jane Austen's six novels"),
    "jieba": Sample("jieba.counts", "counts of the commonest Chinese words"),
    "turkish": Sample("turkish.counts", "word counts of a Turkish software manual"),
    "parallel": Sample(
        "parallel",
        "one story in eight languages, with held-out lines; written for bpelab by a language "
        "model, and not checked by native speakers",
        ("en", "de", "sw", "ru", "ar", "hi", "ta", "zh"),
    ),
}


def sample_path(name: str) -> str:
    """Return a sample's file. An editable install has it outside the package, but on its path."""
    paths = [
        os.path.join(root, "sample_data", SAMPLES[name].file)
        for root in sys.modules["bpelab"].__path__
    ]
    return next(filter(os.path.exists, paths), paths[0])


def language_paths(name: str, part: Literal["train", "dev"]) -> list[str]:
    """Return the training or the held-out file of each language of a parallel sample."""
    folder = sample_path(name)
    return [os.path.join(folder, f"{part}.{language}") for language in SAMPLES[name].languages]
