"""What is said of the lines that a trainer's reading leaves out."""

from bpelab.corpus.text_counts import TextCounts
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.support.display import plural


def skipped_lines(counts: TextCounts, reading: WordReading) -> list[str]:
    """Return a warning for each reason for which lines were skipped."""
    lines = counts.documents + counts.too_long + counts.marked
    warnings = []
    if counts.too_long:
        warnings.append(
            f"skipped {counts.too_long:,} of {plural(lines, 'line')} as longer than "
            f"{reading.longest_document:,} bytes; --max-sentence-length raises that limit"
        )
    if counts.marked:
        warnings.append(
            f"skipped {counts.marked:,} of {plural(lines, 'line')} for holding "
            f"{reading.skipped_if_holds}, which the trainer reserves"
        )
    return warnings
