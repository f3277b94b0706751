"""subword-nmt's family: words between spaces, characters, `</w>` and `@@`.

fastBPE and the textbook's example belong to it too.
"""

from bpelab.codes import Codes, dialect_of
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.base import Scheme, Task
from bpelab.schemes.notation import Notation
from bpelab.schemes.pre_tokenizers import Spaces

_NOT_LEARNED = "codes with a separate word-end symbol (version 0.1) can be applied, not learned"


def scheme(codes: Codes, separator: str) -> Scheme:
    """The scheme of these codes."""
    alphabet = Alphabet(codes.convention)
    obstacles = {Task.LEARN: _NOT_LEARNED} if alphabet.has_separate_end else {}
    skipped_steps = dialect_of(codes).skipped_steps
    return Scheme(Spaces(), alphabet, Notation(separator), obstacles, skipped_steps)
