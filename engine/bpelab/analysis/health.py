"""What is odd or wrong in a merge table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from bpelab.analysis.usage import Usage
from bpelab.codes import ranks_of
from bpelab.encoding.reachability import can_fire, first_makers, out_of_order
from bpelab.formats.tokenizers.ranked_codes import RANKED_FORMATS
from bpelab.schemes.base import Task
from bpelab.support.display import visible
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts, packed

Kind = Literal[
    "not-in-vocabulary",
    "out-of-order",
    "repeated",
    "never-fires",
    "same-result",
    "separator",
    "invisible",
    "mis-decoded",
    "unused",
    "step-only",
]
KINDS: tuple[Kind, ...] = get_args(Kind)  # gravest first
USUAL: tuple[Kind, ...] = ("unused", "step-only")  # every real table has some

# What UTF-8 looks like when it was read as Windows-1252 or Latin-1.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MIS_DECODED = re.compile(f"[ÂÃÐÑ]{_CONTINUATION}|[à-ï]{_CONTINUATION}{{2}}|â€|\ufffd")


@dataclass(frozen=True)
class Finding:
    """Something odd or wrong about one merge."""

    kind: Kind
    rank: int  # from 0
    symbols: tuple[str, ...] = ()  # those that it is about: a part, or the missing tokens
    other_rank: int | None = None  # of another merge that it is about
    is_fault: bool = False  # other tools refuse the table, or segment differently with it


def _missing_tokens(tokenizer: Tokenizer) -> Iterator[Finding]:
    missing = set(tokenizer.missing_tokens)
    if not missing:
        return
    for rank, (left, right) in enumerate(tokenizer.codes.merges):
        needed = dict.fromkeys((left + right, left, right))
        if tokens := tuple(token for token in needed if token in missing):
            yield Finding("not-in-vocabulary", rank, tokens, is_fault=True)


def _is_order_a_fault(tokenizer: Tokenizer) -> bool:
    """Whether tools can disagree on the table. One with ids has only its own library to suit."""
    if tokenizer.can(Task.APPLY):
        return True
    return tokenizer.pipeline is None and tokenizer.codes.format not in RANKED_FORMATS


def _structure(tokenizer: Tokenizer) -> Iterator[Finding]:
    codes, is_atom = tokenizer.codes, tokenizer.alphabet.is_atom
    ranks, made, fires = ranks_of(codes), first_makers(codes), can_fire(tokenizer)
    is_order_a_fault = _is_order_a_fault(tokenizer)
    for rank in out_of_order(tokenizer):
        part = max(codes.merges[rank], key=lambda symbol: made.get(symbol, -1))
        is_fault = fires[rank] and is_order_a_fault
        yield Finding("out-of-order", rank, (part,), made[part], is_fault=is_fault)
    for rank, pair in enumerate(codes.merges):
        if ranks[pair] < rank:
            yield Finding("repeated", rank, other_rank=ranks[pair])
            continue
        if (first := made["".join(pair)]) < rank:
            yield Finding("same-result", rank, other_rank=first)
        if not fires[rank]:
            unmade = tuple(part for part in pair if part not in made and not is_atom(part))
            yield Finding("never-fires", rank, unmade)


def _content(tokenizer: Tokenizer) -> Iterator[Finding]:
    if not tokenizer.alphabet.is_text:  # any byte belongs there
        return
    separator = tokenizer.notation.separator
    for rank, (left, right) in enumerate(tokenizer.codes.merges):
        result = left + right
        if separator and separator in result:
            yield Finding("separator", rank)
        if result.isascii() and result.isprintable():
            continue
        if visible(result) != result:
            yield Finding("invisible", rank, (result,))
        if _MIS_DECODED.search(result):
            yield Finding("mis-decoded", rank)


def _use(usage: Usage) -> Iterator[Finding]:
    for rank, (fired, kept) in enumerate(zip(usage.fired, usage.kept, strict=True)):
        if not fired:
            yield Finding("unused", rank)
        elif not kept:
            yield Finding("step-only", rank)


def check(tokenizer: Tokenizer, usage: Usage | None = None) -> list[Finding]:
    """List the findings by kind, gravest first, and then by rank."""
    found = [*_missing_tokens(tokenizer), *_structure(tokenizer), *_content(tokenizer)]
    if usage:
        found += _use(usage)
    return sorted(found, key=lambda finding: (KINDS.index(finding.kind), finding.rank))


def unseen_characters(tokenizer: Tokenizer, words: WordCounts) -> list[tuple[str, int]]:
    """The corpus's characters that are in no merge, with their counts, commonest first."""
    alphabet = tokenizer.alphabet
    known = set("".join(alphabet.bare(left + right) for left, right in tokenizer.codes.merges))
    present = set(packed(words)[0].decode()) - known - {"\n"}
    unseen = {char for char in present if alphabet.fold(char) not in known}
    if not unseen:
        return []
    counts: Counter[str] = Counter()
    for word, count in words:
        for char in unseen.intersection(word):
            counts[char] += count * word.count(char)
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
