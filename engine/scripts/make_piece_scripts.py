"""Writes `piece_scripts.json`: the script that SentencePiece's trainer gives each character.

The trainer is built on Unicode 9, so neither `regex` nor our own tables agree with it. The script
reads the table in SentencePiece's source distribution:

    python engine/scripts/make_piece_scripts.py sentencepiece/src/unicode_script_map.h
"""

import json
import re
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

OUTPUT = Path(__file__).parents[1] / "bpelab/schemes/pipeline/piece_scripts.json"
# A statement names one code point, or the two ends of a range, and then the script.
STATEMENT = re.compile(r"0x(\w+)(?:; c <= 0x(\w+))?[^=]*= U_(\w+);")


def as_ranges(codes: list[int]) -> str:
    """Write code points as ranges, such as `30-39 b2`."""
    ranges = []
    for _, run in groupby(enumerate(sorted(codes)), key=lambda item: item[1] - item[0]):
        first, *rest = (code for _, code in run)
        ranges.append(f"{first:x}-{rest[-1]:x}" if rest else f"{first:x}")
    return " ".join(ranges)


def main() -> None:
    """Write the file. Characters that it doesn't list are Common."""
    codes = defaultdict(list)
    for first, last, script in STATEMENT.findall(Path(sys.argv[1]).read_text()):
        if script != "Common":
            codes[script] += range(int(first, 16), int(last or first, 16) + 1)
    document = {script: as_ranges(codes[script]) for script in sorted(codes)}
    OUTPUT.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    main()
