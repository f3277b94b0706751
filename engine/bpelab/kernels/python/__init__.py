"""The Python kernels under the names that the native module has."""

from bpelab.kernels.python.count import Counter, rank_words
from bpelab.kernels.python.learn import Learner
from bpelab.kernels.python.segment import Segmenter, restore_block

__all__ = ["Counter", "Learner", "Segmenter", "rank_words", "restore_block"]
