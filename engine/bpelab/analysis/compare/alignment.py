"""Where in a text each token ends, so that several tokenisers' boundaries can be lined up.

Tokens needn't add up to their text: a tokeniser may add a space, fold case or drop a letter. So
what they spell is matched against the text, as two versions of a file are.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from bpelab.analysis.compare.cutters import Token

_STAND_IN = b"\xff"  # for the text behind an unknown token; it matches no character


def _characters(data: bytes) -> tuple[list[str], list[int]]:
    """The characters of some bytes in lower case, and the offset of each and of the end."""
    text = data.decode(errors="surrogateescape")
    sizes = (len(char.encode(errors="surrogateescape")) for char in text)
    return [char.lower() for char in text], [0, *accumulate(sizes)]


def _matched_offsets(spelled: bytes, text: bytes) -> list[int]:
    """For each offset in `spelled`, the offset in `text` that it corresponds to."""
    if (start := spelled.find(text)) >= 0:
        return [min(max(0, offset - start), len(text)) for offset in range(len(spelled) + 1)]
    ours, our_offsets = _characters(spelled)
    theirs, their_offsets = _characters(text)
    offsets = [0]
    changes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for _, our_start, our_end, their_start, their_end in changes:
        is_one_for_one = our_end - our_start == their_end - their_start
        for place in range(our_start, our_end):
            if is_one_for_one:
                twin = their_start + place - our_start
                start, end = their_offsets[twin], their_offsets[twin + 1]
            else:  # only the end of the changed stretch is known
                start = their_offsets[their_start]
                end = their_offsets[their_end] if place == our_end - 1 else start
            size = our_offsets[place + 1] - our_offsets[place]
            offsets += [min(start + inside, end) for inside in range(1, size)]
            offsets.append(end)
    return offsets


def token_ends(tokens: Sequence[Token], text: str) -> list[int]:
    """The byte offset in the text at which each token ends. They never fall.

    A token that stands for nothing of the text, such as an added space, ends where it starts.
    """
    parts = [token.data or _STAND_IN for token in tokens]
    data = text.encode()
    spelled = b"".join(parts)
    if tokens and tokens[-1].ends_word:
        spelled = spelled[:-1]
    offsets = _matched_offsets(spelled, data)
    ends = accumulate(map(len, parts))
    return [
        offsets[end - 1 if token.ends_word else end]
        for token, end in zip(tokens, ends, strict=True)
    ]
