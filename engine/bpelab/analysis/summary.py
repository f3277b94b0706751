"""What a merge table holds, at a glance."""

import heapq
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

from bpelab.codes import Codes, Convention, bare, dialect_of
from bpelab.support.display import decoded, plural, show_symbol

_WORD_ENDS = {
    Convention.ATTACHED: "</w> on the last letter",
    Convention.SEPARATE: "</w> as a symbol of its own",
    Convention.TEXTBOOK: "no word-end marker",
}


@cache
def _script_of(char: str) -> str:
    words = unicodedata.name(char, "").replace("-", " ").split()
    words = [word for word in words if word not in ("FULLWIDTH", "HALFWIDTH")]
    if not words or unicodedata.category(char) not in ("Ll", "Lu", "Lt", "Lo"):
        return ""
    return {"CJK": "Han", "MASCULINE": "Latin", "FEMININE": "Latin", "MICRO": "Greek"}.get(
        words[0], words[0].title()
    )


def script_of(text: str) -> str:
    """The script of the first letter; "no letters" if there is none."""
    for char in text:
        if script := _script_of(char):
            return script
    return "no letters"


def describe_convention(codes: Codes) -> str:
    dialect = dialect_of(codes)
    notes = [
        {"bytes": "byte-level", "pieces": "▁ marks a space"}.get(dialect.alphabet),
        "<w> starts a word" if dialect.start_marker else None,
        _WORD_ENDS[codes.convention],
        "ignores case" if dialect.lowercase else None,
    ]
    return ", ".join(filter(None, notes))


@dataclass(frozen=True)
class Summary:
    alphabet: int
    scripts: list[tuple[str, int]]
    lengths: dict[int, int]  # how many results have each length
    longest: list[int]  # ranks


def summarise(codes: Codes) -> Summary:
    results = [left + right for left, right in codes.merges]
    texts = [decoded(result, codes) for result in results]
    sizes = list(map(len, texts))
    return Summary(
        alphabet=len(set("".join(bare(result, codes) for result in results))),
        scripts=Counter(map(script_of, texts)).most_common(),
        lengths=dict(sorted(Counter(sizes).items())),
        longest=heapq.nlargest(5, range(len(sizes)), key=sizes.__getitem__),
    )


def summary_rows(codes: Codes, summary: Summary) -> list[tuple[str, str]]:
    """The summary in words, as (label, text); the text is safe to show."""
    noun = "byte" if dialect_of(codes).alphabet == "bytes" else "character"
    rows = [
        ("format", codes.format or "learned here"),
        ("words", describe_convention(codes)),
        ("size", plural(len(codes), "merge")),
        ("alphabet", plural(summary.alphabet, noun)),
    ]
    if not codes:
        return rows
    lengths = summary.lengths
    mean = sum(size * count for size, count in lengths.items()) / len(codes)
    commonest = max(lengths, key=lengths.__getitem__)
    longest = (show_symbol("".join(codes.merges[rank]), codes)[:40] for rank in summary.longest)
    return [
        *rows,
        ("scripts", ", ".join(f"{name} {count:,}" for name, count in summary.scripts[:6])),
        ("lengths", f"{min(lengths)} to {max(lengths)}, mean {mean:.1f}, most often {commonest}"),
        ("longest", "  ".join(longest)),
    ]
