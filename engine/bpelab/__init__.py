"""Byte-pair encoding with subword-nmt's exact output.

The names in `__all__`, and `bpelab.compat`, are the public API. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bpelab.version import __version__ as __version__

__all__ = [
    "BpeError",
    "BpeWarning",
    "Codes",
    "Convention",
    "Engine",
    "Segmenter",
    "Snapshot",
    "Tokenizer",
    "Vocabulary",
    "WordCounts",
    "WordsPage",
    "count_words",
    "learn",
    "read_codes",
    "read_tokenizer",
    "read_vocabulary",
    "restore",
    "segment_files",
    "write_codes",
]

if TYPE_CHECKING:
    from bpelab.codes import Codes, Convention
    from bpelab.corpus.counting import count_words
    from bpelab.corpus.restoring import restore
    from bpelab.corpus.segment_files import segment_files
    from bpelab.engine import Engine, Snapshot
    from bpelab.errors import BpeError, BpeWarning
    from bpelab.formats.codes_files import read_codes
    from bpelab.formats.codes_writer import write_codes
    from bpelab.formats.vocabularies.vocabulary import read_vocabulary
    from bpelab.id_tokenizer import Tokenizer, read_tokenizer
    from bpelab.segmenter import Segmenter
    from bpelab.training.learner import learn
    from bpelab.training.stepper import WordsPage
    from bpelab.vocabulary import Vocabulary
    from bpelab.words import WordCounts
else:
    # Each name is imported on first use, since start-up is part of every command's time.
    _HOMES = {
        "BpeError": "errors",
        "BpeWarning": "errors",
        "Codes": "codes",
        "Convention": "codes",
        "Engine": "engine",
        "Segmenter": "segmenter",
        "Snapshot": "engine",
        "Tokenizer": "id_tokenizer",
        "Vocabulary": "vocabulary",
        "WordCounts": "words",
        "WordsPage": "training.stepper",
        "count_words": "corpus.counting",
        "learn": "training.learner",
        "read_codes": "formats.codes_files",
        "read_tokenizer": "id_tokenizer",
        "read_vocabulary": "formats.vocabularies.vocabulary",
        "restore": "corpus.restoring",
        "segment_files": "corpus.segment_files",
        "write_codes": "formats.codes_writer",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'bpelab' has no attribute {name!r}")
        return getattr(import_module(f"bpelab.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
