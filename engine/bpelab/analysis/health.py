"""What is odd or wrong in a merge table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bpelab.analysis.usage import Usage, can_fire, first_makers, out_of_order
from bpelab.codes import Codes, bare, dialect_of, is_atom, ranks_of
from bpelab.support.display import is_invisible, show_symbol, visible
from bpelab.words import WordCounts, packed

KINDS = {
    "not-in-vocabulary": "need a token that the vocabulary lacks",
    "out-of-order": "listed before their parts",
    "repeated": "repeated",
    "never-fires": "can never fire",
    "same-result": "make an earlier merge's string",
    "separator": "hold the separator",
    "invisible": "hold invisible characters",
    "mis-decoded": "look mis-decoded",
    "unused": "never fire on the corpus",
    "step-only": "only serve as a step",
}
USUAL = ("unused", "step-only")  # every real table has some
# What UTF-8 looks like when it was read as Windows-1252 or Latin-1.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MIS_DECODED = re.compile(f"[ÂÃÐÑ]{_CONTINUATION}|[à-ï]{_CONTINUATION}{{2}}|â€|\ufffd")


@dataclass(frozen=True)
class Finding:
    """Something odd or wrong about one merge. `kind` is a key of KINDS."""

    kind: str
    rank: int  # from 0
    detail: str = ""
    is_fault: bool = False  # other tools refuse the table, or segment differently with it


def _missing_tokens(codes: Codes) -> Iterator[Finding]:
    missing = set(dialect_of(codes).missing_tokens)
    if not missing:
        return
    for rank, (left, right) in enumerate(codes.merges):
        # As the file spells them, so that they can be searched for in it.
        if tokens := [t for t in dict.fromkeys((left + right, left, right)) if t in missing]:
            detail = f"model.vocab lacks {' and '.join(map(visible, tokens))}"
            yield Finding("not-in-vocabulary", rank, detail, is_fault=True)


def _structure(codes: Codes) -> Iterator[Finding]:
    ranks, made, fires = ranks_of(codes), first_makers(codes), can_fire(codes)
    for rank in out_of_order(codes):
        part = max(codes.merges[rank], key=lambda symbol: made.get(symbol, -1))
        detail = f"{show_symbol(part, codes)} is first made by merge {made[part] + 1:,}"
        yield Finding("out-of-order", rank, detail, fires[rank])
    for rank, pair in enumerate(codes.merges):
        if ranks[pair] < rank:
            yield Finding("repeated", rank, f"first listed as merge {ranks[pair] + 1:,}")
            continue
        if (first := made[pair[0] + pair[1]]) < rank:
            yield Finding("same-result", rank, f"merge {first + 1:,} makes it too")
        if not fires[rank]:
            missing = [part for part in pair if part not in made and not is_atom(part, codes)]
            detail = f"no merge makes {show_symbol(missing[0], codes)}" if missing else ""
            yield Finding("never-fires", rank, detail or "its parts never stand side by side")


def _content(codes: Codes, separator: str) -> Iterator[Finding]:
    if dialect_of(codes).alphabet == "bytes":  # any byte belongs there, and no separator is used
        return
    for rank, (left, right) in enumerate(codes.merges):
        text = left + right
        if separator and separator in text:
            yield Finding("separator", rank, "restoring can change a word that ends in it")
        if text.isascii() and text.isprintable():
            continue
        if visible(text) != text:
            codes_found = dict.fromkeys(f"U+{ord(char):04X}" for char in text if is_invisible(char))
            yield Finding("invisible", rank, " ".join(codes_found))
        if _MIS_DECODED.search(text):
            yield Finding("mis-decoded", rank, "the corpus may have been read in a wrong encoding")


def _use(codes: Codes, usage: Usage) -> Iterator[Finding]:
    for rank in range(len(codes)):
        if not usage.fired[rank]:
            yield Finding("unused", rank)
        elif not usage.kept[rank]:
            yield Finding("step-only", rank)


def check(codes: Codes, separator: str, usage: Usage | None = None) -> list[Finding]:
    """List the findings by kind, gravest first, and then by rank."""
    found = [
        *_missing_tokens(codes),
        *_structure(codes),
        *_content(codes, separator),
        *(_use(codes, usage) if usage else ()),
    ]
    order = list(KINDS)
    return sorted(found, key=lambda finding: (order.index(finding.kind), finding.rank))


def unseen_characters(codes: Codes, words: WordCounts) -> list[tuple[str, int]]:
    """The corpus's characters that are in no merge, commonest first."""
    known = set("".join(bare(left + right, codes) for left, right in codes.merges))
    present = set(packed(words)[0].decode()) - known - {"\n"}
    unseen = {c for c in present if not (dialect_of(codes).lowercase and c.lower() in known)}
    counts: Counter[str] = Counter()
    for word, count in words if unseen else ():
        for char in unseen.intersection(word):
            counts[char] += count * word.count(char)
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
