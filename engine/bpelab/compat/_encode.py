"""subword-nmt's functions on one word, which work on whatever tables their caller holds."""

import random
import re
from collections.abc import Container, Mapping, MutableMapping, Sequence
from itertools import pairwise

from bpelab.codes import END, Pair
from bpelab.encoding.glossary import Glossary

SEPARATE_END = (0, 1)  # the version of codes in which `low` starts as `l o w </w>`
ATTACHED_END = (0, 2)  # and as `l o w</w>`


def isolate_glossary(word: str, glossary: str) -> list[str]:
    """Cut a word before and after each match of a regular expression.

    With the glossary `USA`, `theUSA's` gives `["the", "USA", "'s"]`.
    """
    parts = Glossary([glossary], ())(word)
    return [part for part, _ in parts] or [word]


def _merge_all(symbols: list[str], ranks: Mapping[Pair, int], dropout: float) -> list[str]:
    """Merge the pair of lowest rank until none is left.

    Unlike a codes file, a caller's table may give two pairs one rank. The leftmost then wins.
    """
    while True:
        candidates: dict[Pair, list[int]] = {}
        for position, pair in enumerate(pairwise(symbols)):
            is_dropped = dropout and random.random() <= dropout
            if not is_dropped and pair in ranks:
                candidates.setdefault(pair, []).append(position)
        if not candidates:
            return symbols
        best = min(candidates, key=ranks.__getitem__)
        merged: list[str] = []
        done = 0
        for position in candidates[best]:
            if position >= done:
                merged += symbols[done:position]
                merged.append("".join(best))
                done = position + 2
        symbols = merged + symbols[done:]


def _halves(
    text: str, is_final: bool, makers: Mapping[str, Pair], version: tuple[int, ...]
) -> Pair | None:
    """Return the two parts of the merge that makes a unit, without the word-end marker."""
    if is_final:
        left, right = makers.get(text + END, ("", ""))
        if right.endswith(END) and right != END:
            return left, right.removesuffix(END)
        if version == ATTACHED_END:
            return None
    return makers.get(text)


def _filter(
    units: Sequence[str],
    makers: Mapping[str, Pair],
    vocab: Container[str],
    separator: str,
    version: tuple[int, ...],
) -> list[str]:
    """Split each unit that the vocabulary lacks into its halves, and those likewise."""
    kept = []
    waiting = list(reversed(units))
    while waiting:
        text = waiting.pop()
        is_final = not waiting
        printed = text if is_final else text + separator
        halves = None if printed in vocab else _halves(text, is_final, makers, version)
        if halves:
            waiting += reversed(halves)
        else:
            kept.append(text)
    return kept


def encode(
    orig: str,
    bpe_codes: Mapping[Pair, int],
    bpe_codes_reverse: Mapping[str, Pair],
    vocab: Container[str] | None,
    separator: str,
    version: tuple[int, ...],
    cache: MutableMapping[str, Sequence[str]],
    glossaries_regex: re.Pattern[str] | None = None,
    dropout: float = 0,
) -> Sequence[str]:
    """Return the units of the word `orig`, without separators.

    The other arguments are `BPE`'s attributes of the same names. This runs in Python, at about
    subword-nmt's speed.
    """
    if not dropout and orig in cache:
        return cache[orig]
    units: Sequence[str]
    if glossaries_regex and glossaries_regex.match(orig):
        units = (orig,)
    elif len(orig) <= 1:
        return orig
    else:
        if version == SEPARATE_END:
            symbols = [*orig, END]
        elif version == ATTACHED_END:
            symbols = [*orig[:-1], orig[-1] + END]
        else:
            raise NotImplementedError(f"codes have version (0, 1) or (0, 2), not {version!r}")
        *inner, last = _merge_all(symbols, bpe_codes, dropout)
        units = tuple(inner) if last == END else (*inner, last.removesuffix(END))
        if vocab:
            units = _filter(units, bpe_codes_reverse, vocab, separator, version)
    if not dropout:
        cache[orig] = units
    return units
