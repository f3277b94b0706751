"""Writes `character_sets.json`: the characters that each step of `tokenizers` treats specially.

The steps are built on different versions of Unicode, from 8 to 17, so they are asked one code point
at a time. It needs `tokenizers<1` and the newest `unicodedata2`:

    python engine/scripts/make_character_sets.py
"""

import json
import sys
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import unicodedata2
from tokenizers import normalizers, pre_tokenizers

OUTPUT = Path(__file__).parents[1] / "bpelab/schemes/pipeline/character_sets.json"
SURROGATES = range(0xD800, 0xE000)
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1) if code not in SURROGATES]
# Every other combining mark is sorted after the second of these, or before the first.
AMONG_MARKS = "a\u0345{}\u0334"


def as_ranges(characters: Iterable[str]) -> str:
    """Write characters as ranges of code points, such as `30-39 b2`."""
    ranges = []
    codes = enumerate(sorted(map(ord, characters)))
    for _, run in groupby(codes, key=lambda item: item[1] - item[0]):
        first, *rest = (code for _, code in run)
        ranges.append(f"{first:x}-{rest[-1]:x}" if rest else f"{first:x}")
    return " ".join(ranges)


def removed_by(step: normalizers.Normalizer) -> Iterable[str]:
    """The characters that a normalizer removes."""
    return (char for char in CHARACTERS if not step.normalize_str(char))


def passing(step: pre_tokenizers.PreTokenizer, test: Callable[[list[str]], bool]) -> Iterable[str]:
    """The characters for which a pre-tokenizer's words of `a` and the character pass a test."""
    for char in CHARACTERS:
        if test([word for word, _ in step.pre_tokenize_str("a" + char)]):
            yield char


def too_new_to_normalize() -> Iterable[str]:
    """The characters that Unicode decomposes, composes or reorders, but `tokenizers` doesn't."""
    step = normalizers.NFKD()
    for char in CHARACTERS:
        text = AMONG_MARKS.format(char)
        if step.normalize_str(text) != unicodedata2.normalize("NFKD", text):
            yield char
            parts = unicodedata2.normalize("NFD", char)
            if len(parts) > 1:
                yield parts[0]


def main() -> None:
    """Write the file."""
    lowercase = normalizers.Lowercase()
    bert_cleaning = normalizers.BertNormalizer(True, False, False, False)
    bert_accents = normalizers.BertNormalizer(False, False, True, False)
    sets = {
        "marks": removed_by(normalizers.StripAccents()),
        "bert_accents": removed_by(bert_accents),
        "bert_controls": removed_by(bert_cleaning),
        "numerals": passing(pre_tokenizers.Digits(), lambda words: len(words) == 2),
        "punctuation": passing(pre_tokenizers.Punctuation(), lambda words: len(words) == 2),
        "word": passing(pre_tokenizers.Whitespace(), lambda words: len(words[0]) == 2),
        "too_new_to_normalize": set(too_new_to_normalize()),
    }
    document = {name: as_ranges(characters) for name, characters in sets.items()}
    # What the oldest Python that we support doesn't lower; the script must be run with that.
    lowered = ((char, lowercase.normalize_str(char)) for char in CHARACTERS)
    pairs = (f"{ord(char):x}:{ord(low):x}" for char, low in lowered if low != char.lower())
    document["new_lowercase"] = " ".join(pairs)
    OUTPUT.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    main()
