"""A tokeniser's summary and its findings, in words."""

from bpelab.analysis.health import Finding
from bpelab.analysis.summary import Summary
from bpelab.support.display import is_invisible, plural, visible
from bpelab.tokenizer import Tokenizer

_SCRIPTS_SHOWN = 6
_LONGEST_SHOWN = 40  # characters of a symbol

# What the merges of each group are or do: the kinds of finding, and the differences.
GROUPS = {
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
    "only-a": "are not in the other table",
    "moved": "have another rank there",
}


def finding_detail(finding: Finding, tokenizer: Tokenizer) -> str:
    """What a finding is about, beyond its kind; empty if the kind says it all."""
    show = tokenizer.alphabet.show
    symbols = finding.symbols
    other = f"merge {(finding.other_rank or 0) + 1:,}"
    match finding.kind:
        case "not-in-vocabulary":  # as the file spells them, so that they can be found in it
            return f"model.vocab lacks {' and '.join(map(visible, symbols))}"
        case "out-of-order":
            return f"{show(symbols[0])} is first made by {other}"
        case "repeated":
            return f"first listed as {other}"
        case "same-result":
            return f"{other} makes it too"
        case "never-fires" if symbols:
            return f"no merge makes {show(symbols[0])}"
        case "never-fires":
            return "its parts never stand side by side"
        case "separator":
            return "restoring can change a word that ends in it"
        case "invisible":
            hidden = dict.fromkeys(filter(is_invisible, symbols[0]))
            return " ".join(f"U+{ord(char):04X}" for char in hidden)
        case "mis-decoded":
            return "the corpus may have been read in a wrong encoding"
    return ""


def summary_rows(tokenizer: Tokenizer, summary: Summary) -> list[tuple[str, str]]:
    """The summary as (label, text); the text is safe to show."""
    codes = tokenizer.codes
    alphabet = tokenizer.alphabet
    letters = plural(summary.alphabet, alphabet.letter_noun)
    rows = [
        ("format", codes.format or "learned here"),
        ("words", alphabet.description),
        ("size", plural(len(codes), "merge")),
        ("alphabet", f"{letters} in the merges" if tokenizer.pipeline else letters),
    ]
    if not codes:
        return rows
    lengths = summary.lengths
    mean = sum(size * count for size, count in lengths.items()) / len(codes)
    commonest = max(lengths, key=lengths.__getitem__)
    scripts = (f"{name} {count:,}" for name, count in summary.scripts[:_SCRIPTS_SHOWN])
    longest = (alphabet.show("".join(codes.merges[rank])) for rank in summary.longest)
    return [
        *rows,
        ("scripts", ", ".join(scripts)),
        ("lengths", f"{min(lengths)} to {max(lengths)}, mean {mean:.1f}, most often {commonest}"),
        ("longest", "  ".join(symbol[:_LONGEST_SHOWN] for symbol in longest)),
    ]
