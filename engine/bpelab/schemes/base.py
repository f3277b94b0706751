"""The `Scheme`: all that a family of BPE does around its merges."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from bpelab.codes import Codes, dialect_of
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.notation import Notation
from bpelab.schemes.pre_tokenizers import PreTokenizer


class Task(Enum):
    """What may be asked of a tokeniser, beyond inspecting it. A value is its name in a sentence."""

    APPLY = "applying"
    FILTER = "the vocabulary filter"
    DROPOUT = "dropout"
    TUNE = "tuning"
    LEARN = "learning"
    WRITE = "writing a table"


class Scheme(NamedTuple):
    """The steps around the merges: text → words → symbols, and symbols → printed units."""

    pre_tokenizer: PreTokenizer
    alphabet: Alphabet
    notation: Notation
    # Why each task that the scheme can't do is refused.
    obstacles: Mapping[Task, str] = {}
    # The steps of the table's own tool that aren't run, so that results are only approximate.
    skipped_steps: tuple[str, ...] = ()


def inspection_only(kind: str, codes: Codes) -> dict[Task, str]:
    """The obstacles of a family whose merges can't be used as subword-nmt's codes are."""
    dialect = dialect_of(codes)
    source = f" ({codes.format})" if codes.format else ""
    reason = f"these are {kind}{source}, not subword-nmt codes"
    if dialect.refusal:
        reason += f", and `bpelab encode` can't run them as they are: {dialect.refusal}"
    else:
        reason += ": `bpelab encode` turns text into their tokenizer's tokens or ids"
    # Nothing in such a file says so: its kind was guessed.
    if codes.format.endswith("merges.txt") and dialect.pipeline is None:
        reason += ". If they are subword-nmt's, add --codes-format subword-nmt"
    return dict.fromkeys(Task, reason)
