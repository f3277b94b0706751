"""Saying when bpelab's segmentation with a table is not the one that the table's own tool gives."""

from bpelab.codes import Codes, dialect_of
from bpelab.support.display import visible

# What every tokenizer over these alphabets does, even if its file holds only the merges.
_USUAL_STEPS = {
    "bytes": ("normalizer", "pre-tokenizer", "special tokens"),
    "pieces": ("normalizer", "special tokens", "handling of unknown characters"),
}


def skipped_steps(codes: Codes) -> str | None:
    """Name the steps of the table's own tool that bpelab doesn't run, as "a, b and c"."""
    dialect = dialect_of(codes)
    steps = dialect.skipped_steps or _USUAL_STEPS.get(dialect.alphabet, ())
    if not steps:
        return None
    *others, last = map(visible, steps)
    return f"{', '.join(others)} and {last}" if others else last


def approximation_note(codes: Codes) -> str | None:
    """One sentence on why traces and segmentations are approximate; None when they are exact.

    The sentence is safe to show on a terminal.
    """
    steps = skipped_steps(codes)
    if steps is None:
        return None
    return (
        "The segmentation is approximate: bpelab splits text at spaces and runs only the merges, "
        f"without this tokenizer's {steps}."
    )
