"""The characters that SentencePiece's trainer keeps, and the words with all others masked."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from bpelab.schemes.pipeline.piece_spec import BOUNDARY_MARK, UNKNOWN_MARK, as_float32
from bpelab.words import WordCounts, combine, counts_of, packed, slices

_SLICE_BYTES = 1 << 20  # of words that are decoded at a time


def rewritten(words: WordCounts, rewrite: Callable[[str], str]) -> WordCounts:
    """Rewrite many words at a time, each on a line of its own, and add up those that come alike."""
    parts = []
    for part in slices(words, _SLICE_BYTES):
        text, counts = packed(part)
        parts.append(WordCounts(rewrite(text.decode()).encode(), counts))
    return combine([WordCounts(), *parts])


def count_characters(words: WordCounts, rewrite: Callable[[str], str]) -> Counter[str]:
    """Count the characters of the running words, after a `rewrite` as in `rewritten`."""
    import numpy as np

    totals: Counter[str] = Counter()
    for part in slices(words, _SLICE_BYTES):
        text = rewrite(packed(part)[0].decode())
        codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        lengths = np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1)
        sums = np.zeros(int(codes.max()) + 1, np.int64)
        np.add.at(sums, codes, np.repeat(np.asarray(counts_of(part)), lengths))
        sums[[0, ord("\n")]] = 0  # the trainer doesn't count NUL
        totals.update({chr(code): int(sums[code]) for code in np.flatnonzero(sums)})
    return totals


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
