"""Saying when a segmentation is not the one that the table's own tool gives."""

from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer


def approximation_note(tokenizer: Tokenizer) -> str | None:
    """One sentence on why traces and segmentations are approximate; None when they are exact."""
    if not tokenizer.scheme.skipped_steps:
        return None
    return (
        "The segmentation is approximate: bpelab splits text at spaces and runs only the merges, "
        f"without this tokenizer's {enumerated(tokenizer.scheme.skipped_steps)}."
    )
