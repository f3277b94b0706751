"""The characters that SentencePiece's trainer keeps, and the words with all others masked."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping

from bpelab import kernels
from bpelab.schemes.pipeline.piece_spec import BOUNDARY_MARK, UNKNOWN_MARK, as_float32
from bpelab.words import WordCounts, combine, packed, slices

_SLICE_BYTES = 1 << 20  # of words that are decoded at a time


def _rewritten_parts(words: WordCounts, rewrite: Callable[[str], str]) -> Iterator[WordCounts]:
    for part in slices(words, _SLICE_BYTES):
        text, counts = packed(part)
        yield WordCounts(rewrite(text.decode()).encode(), counts)


def rewritten(words: WordCounts, rewrite: Callable[[str], str]) -> WordCounts:
    """Rewrite many words at a time, each on a line of its own, and add up those that come alike."""
    return combine([WordCounts(), *_rewritten_parts(words, rewrite)])


def count_characters(words: WordCounts, rewrite: Callable[[str], str]) -> Counter[str]:
    """Count the characters of the running words, after a `rewrite` as in `rewritten`."""
    counter = kernels.active().Counter(False)
    for part in _rewritten_parts(words, rewrite):
        counter.add_characters(*packed(part))
    characters = WordCounts(*counter.result())
    return Counter({char: n for char, n in characters if n and char != "\0"})  # as the trainer does


def covering(counts: Mapping[str, int], coverage: float, required: str) -> list[str]:
    """Return the characters that make up a share of the text, by falling count.

    The required ones are taken first. Shares are compared with the trainer's 32 bits.
    """
    candidates = dict.fromkeys(required, 0) | dict(counts)
    total = sum(counts.values()) or 1
    first = set(required)
    covered = 0
    kept = []
    for char in sorted(candidates, key=lambda char: (char not in first, -candidates[char], char)):
        if as_float32(covered / total) >= as_float32(coverage):
            break
        covered += candidates[char]
        if char != BOUNDARY_MARK:
            kept.append(char)
    return sorted(kept, key=lambda char: (-candidates[char], char))


def masking(alphabet: Collection[str], byte_fallback: bool) -> Callable[[str], str]:
    """Return a rewrite that puts a mark for each token that the other characters will take.

    That is one for each byte with byte fallback, and otherwise one for each run.
    """
    others = re.compile(f"[^{re.escape(''.join(alphabet))}{BOUNDARY_MARK}\n]+")

    def marks(run: re.Match[str]) -> str:
        return UNKNOWN_MARK * len(run[0].encode()) if byte_fallback else UNKNOWN_MARK

    return lambda text: others.sub(marks, text).replace(BOUNDARY_MARK, UNKNOWN_MARK)
