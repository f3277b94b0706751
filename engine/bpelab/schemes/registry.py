"""Which family a merge table belongs to. No other module asks."""

from bpelab.codes import SEPARATOR, Codes, dialect_of
from bpelab.schemes import subword_nmt
from bpelab.schemes.base import Scheme


def scheme_of(codes: Codes, separator: str = SEPARATOR) -> Scheme:
    """The scheme of these codes, from what their reader found out about them."""
    dialect = dialect_of(codes)
    # Other families' modules load only when they are met, since start-up is part of every run.
    if dialect.alphabet == "bytes":
        from bpelab.schemes import byte_level

        return byte_level.scheme(codes, separator)
    if dialect.alphabet == "pieces":
        from bpelab.schemes import sentencepiece

        return sentencepiece.scheme(codes, separator)
    if dialect.start_marker or dialect.lowercase:
        from bpelab.schemes import opennmt

        return opennmt.scheme(codes, separator)
    return subword_nmt.scheme(codes, separator)
