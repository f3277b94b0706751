"""A trainer's merges as `Codes`, which is how screens and analyses take them."""

from typing import TYPE_CHECKING

from bpelab.codes import Codes, Convention, Dialect, with_merges, with_pipeline

if TYPE_CHECKING:
    from bpelab.schemes.pipeline.definition import Pipeline
    from bpelab.schemes.trainers.base import Trainer


def empty_table(trainer: "Trainer", base: Codes | None = None) -> Codes:
    """Return codes with no merges, whose scheme can read the symbols that the trainer learns.

    `base` is the table of the tokeniser that the trainer extends, if it does.
    """
    from bpelab.schemes.pipeline.definition import Pipeline
    from bpelab.schemes.pipeline.models import MergeModel

    reading = trainer.reading
    steps = Pipeline(MergeModel({}, ()), (), reading.normalizers, reading.pre_tokenizers)
    dialect = Dialect("bytes" if steps.is_byte_level else "pieces")
    if base is None:
        return Codes((), Convention.TEXTBOOK, _dialect=dialect)
    return Codes((), base.convention, format=base.format, _dialect=dialect)


def whole_table(
    base: Codes | None, learned: Codes, pipeline: "Pipeline | None", refusal: str = ""
) -> Codes:
    """Return the base's merges and the learned ones, with their pipeline or why there is none."""
    codes = learned
    if base is not None:
        codes = with_merges(learned, base.merges + learned.merges)
    return with_pipeline(codes, pipeline, refusal)
