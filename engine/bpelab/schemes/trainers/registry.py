"""The schemes in which a new tokeniser with ids can be learned, by name."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer

SUBWORD_NMT = "subword-nmt"  # which has no trainer, and no ids
BYTE_LEVEL = "byte-level"
SENTENCEPIECE = "sentencepiece"
# The sizes that the reference trainers aim at if they are given none.
USUAL_SIZES = {BYTE_LEVEL: 30_000, SENTENCEPIECE: 8_000}


def usual_trainer(scheme: str) -> "Trainer":
    """Return a scheme's trainer, with the reference trainer's defaults."""
    from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
    from bpelab.schemes.trainers.sentencepiece import PieceTrainer

    return PieceTrainer() if scheme == SENTENCEPIECE else ByteLevelTrainer()


def scheme_name(trainer: "Trainer") -> str:
    """Return the name of a trainer's scheme."""
    return next(name for name in USUAL_SIZES if type(usual_trainer(name)) is type(trainer))


def options_of(trainer: "Trainer") -> dict[str, object]:
    """Return a trainer's options by name. Its class takes them as keywords."""
    from msgspec import Struct, structs

    assert isinstance(trainer, Struct)
    return structs.asdict(trainer)
