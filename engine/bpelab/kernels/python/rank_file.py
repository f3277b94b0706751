"""Reading a file of tiktoken ranks that has no fault and no oddity.

>>> clean_ranks(b"YQ== 0\\nIGE= 5\\n", 8), clean_ranks(b"YQ== 0\\r\\n", 8)
({'a': 0, 'Ġa': 5}, None)
"""

import re
from binascii import a2b_base64

from bpelab.kernels.id_rules import CHAR_OF_BYTE

_DIGIT = "[A-Za-z0-9+/]"
_LINE = re.compile(
    f"((?:{_DIGIT}{{4}})*{_DIGIT}{{2}}(?:{_DIGIT}{{2}}|{_DIGIT}=|==)) ([0-9]{{1,9}})".encode()
)


def clean_ranks(data: bytes, longest_token: int, /) -> dict[str, int] | None:
    """Each token's rank; None unless every line is clean, the ranks rise and no token recurs."""
    ranks: dict[str, int] = {}
    previous = -1
    for line in data.removesuffix(b"\n").split(b"\n") if data else ():
        match = _LINE.fullmatch(line)
        if not match:
            return None
        token = a2b_base64(match[1]).decode("latin-1").translate(CHAR_OF_BYTE)
        rank = int(match[2])
        if rank <= previous or token in ranks or len(token) > longest_token:
            return None
        ranks[token] = previous = rank
    return ranks
