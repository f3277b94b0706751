"""What a SentencePiece model records of its training, and which pieces its trainer may make."""

import json
import struct
from bisect import bisect_right
from functools import cache
from pathlib import Path

from msgspec import Struct

from bpelab.schemes.sentencepiece import PIECE_SPACE

# The trainer writes these in the place of a character that it leaves out, and of a reserved piece.
UNKNOWN_MARK = "▅"
BOUNDARY_MARK = "\x1f"

_IN_NO_PIECE = frozenset([UNKNOWN_MARK, BOUNDARY_MARK, "\0", " "])
_DIGITS = frozenset("0123456789０１２３４５６７８９")
_LONG_VOWEL_MARK = "ー"


def as_float32(number: float) -> float:
    """Round a number to the 32 bits that SentencePiece gives it."""
    return float(struct.unpack("f", struct.pack("f", number))[0])


@cache
def _script_ranges() -> list[tuple[int, int, str]]:
    """The first and last code point of each range of one script, in order.

    `engine/scripts/make_piece_scripts.py` writes the table.
    """
    table = json.loads(Path(__file__).with_name("piece_scripts.json").read_bytes())
    ranges = []
    for script, words in table.items():
        for word in words.split():
            ends = word.split("-")
            ranges.append((int(ends[0], 16), int(ends[-1], 16), script))
    return sorted(ranges)


@cache
def script_of(char: str) -> str:
    """Return a character's script as the trainer sees it: by Unicode 9, and with kana as Han."""
    ranges = _script_ranges()
    code = ord(char)
    first, last, script = ranges[bisect_right(ranges, code, key=lambda each: each[0]) - 1]
    if not first <= code <= last:
        script = "Common"
    if script in ("Hiragana", "Katakana") or char == _LONG_VOWEL_MARK:
        return "Han"
    return script


class PieceConstraints(Struct, frozen=True, kw_only=True):
    """What a learned piece may look like. The names and defaults are those of `spm_train`."""

    max_sentencepiece_length: int = 16  # characters
    split_by_unicode_script: bool = True
    split_by_number: bool = True  # without it, a digit may stand beside any script
    split_by_whitespace: bool = True
    split_digits: bool = False
    treat_whitespace_as_suffix: bool = False
    allow_whitespace_only_pieces: bool = False

    def allows(self, text: str) -> bool:
        """Whether a merge may make this piece."""
        if len(text) > self.max_sentencepiece_length or not _IN_NO_PIECE.isdisjoint(text):
            return False
        if self.split_digits and not _DIGITS.isdisjoint(text):
            return False
        if self.split_by_unicode_script and self._mixes_scripts(text):
            return False
        return self._allows_spaces(text)

    def _allows_spaces(self, text: str) -> bool:
        if self.allow_whitespace_only_pieces and not text.strip(PIECE_SPACE):
            return True
        if self.treat_whitespace_as_suffix:
            text = text[::-1]
        if self.split_by_whitespace:
            return PIECE_SPACE not in text[1:]
        return not text.endswith(PIECE_SPACE)

    def _mixes_scripts(self, text: str) -> bool:
        previous = None  # the script so far, or None if any may follow
        for char in text.replace(PIECE_SPACE, ""):
            if char in _DIGITS and not self.split_by_number:
                previous = None
            elif (script := script_of(char)) != "Inherited":
                if previous not in (None, script):
                    return True
                previous = script
        return False


class PieceSpec(Struct, frozen=True):
    """The settings in a `.model` that change no id. The names and defaults are `spm_train`'s."""

    constraints: PieceConstraints = PieceConstraints()
    normalization_rule_name: str = ""
    character_coverage: float = as_float32(0.9995)
    max_sentence_length: int = 4192  # bytes
    required_chars: str = ""
    # The control pieces for a text's start and end, and for padding, if the model has them.
    bos_piece: str = "<s>"
    eos_piece: str = "</s>"
    pad_piece: str = "<pad>"
