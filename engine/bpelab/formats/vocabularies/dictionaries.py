"""A model's dictionary: the tokens of a segmented text, as its toolkit splits that text.

fairseq and Sockeye split a line at any Unicode whitespace, so to them the unit `10\\xa0km@@` is the
tokens `10` and `km@@`. Marian splits at spaces alone, so a carriage return or a U+2028 inside a
line, which ends a unit, doesn't end its token.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import excerpt
from bpelab.formats.vocabularies.vocabulary_writer import SPECIALS, render_for_toolkit
from bpelab.io.encodings import refuse_binary
from bpelab.io.stream import CHUNK, Advance, Stream
from bpelab.schemes.notation import Notation
from bpelab.support.display import plural
from bpelab.vocabulary import Vocabulary

DICTIONARY_FORMATS = ("fairseq", "marian", "sockeye")
TOOLKIT_NAMES = {"fairseq": "fairseq", "marian": "Marian", "sockeye": "Sockeye"}
MARIAN = "marian"


class MarianCounter:
    """Counts the tokens that Marian finds in one text, which is fed in pieces of any size."""

    def __init__(self) -> None:
        self._counts: Counter[bytes] = Counter()
        self._unfinished = b""  # the token that the next piece may continue

    def feed(self, data: bytes) -> None:
        """Count the next piece of the text."""
        text = (self._unfinished + data).replace(b"\r\n", b" ").replace(b"\n", b" ")
        *tokens, self._unfinished = text.split(b" ")
        self._counts.update(tokens)

    def finish(self) -> dict[str, int]:
        """End the text, and return each token's count."""
        self.feed(b"\n")
        return {token.decode(): count for token, count in self._counts.items() if token}


def count_for_marian(streams: Iterable[Stream], advance: Advance) -> Counter[str]:
    """Count the tokens that Marian finds in streams of plain text."""
    counts: Counter[str] = Counter()
    bytes_before = 0
    for stream in streams:
        counter = MarianCounter()
        if not stream.is_extracted:
            refuse_binary(stream.peek(CHUNK), stream.name)
        while chunk := stream.read():
            counter.feed(chunk)
            advance(bytes_before + stream.position)
        bytes_before += stream.position
        try:
            counts.update(counter.finish())
        except UnicodeDecodeError as error:
            reason = "the text is not valid UTF-8: name its encoding with --encoding"
            raise BpeError(reason, stream.name) from error
    return counts


def tokens_of(units: Mapping[str, int], format: str) -> Counter[str]:
    """Count the tokens that a toolkit makes of these units."""
    if format == MARIAN:
        return Counter(units)
    tokens: Counter[str] = Counter()
    for unit, count in units.items():
        for token in unit.split():
            tokens[token] += count
    return tokens


def characters_of(units: Iterable[str], notation: Notation) -> str:
    """Return the distinct characters of the units, in order, without their separators."""
    texts = (text for text, _ in map(notation.parse, units))
    return "".join(sorted(set("".join(texts)) - {"\r"}))


def with_every_character(units: Mapping[str, int], notation: Notation) -> dict[str, int]:
    """Add each character of the units in both its forms, `x@@` and `x`. A new one counts 0."""
    extended = dict(units)
    for character in characters_of(units, notation):
        for is_final in (False, True):
            extended.setdefault(notation.printed((character, is_final)), 0)
    return extended


def render_dictionary(units: Mapping[str, int], format: str) -> str:
    """Return the dictionary of a text that has these units. Marian's are `MarianCounter`'s."""
    return render_for_toolkit(Vocabulary(tokens_of(units, format)), format)


def render_whole_dictionary(tokens: Iterable[str], format: str) -> str:
    """Return the dictionary of all a tokeniser's tokens, in their order. fairseq's counts are 1."""
    name = TOOLKIT_NAMES[format]
    parts = {token: _parts_of(token, format) for token in tokens}
    if split := [token for token in parts if parts[token] != [token]]:
        warn(
            f"{name} splits text at the whitespace in {plural(len(split), 'token')}, such as "
            f"{excerpt(split[0])}, so only the parts are listed"
        )
    warn(f"{name} gets other ids than the tokenizer's: give it the text of `encode --to pieces`")
    whole = [token for token in parts if parts[token] == [token]]
    listed = whole + [part for token in split for part in parts[token]]
    counts = {token: 1 for token in listed if token not in SPECIALS[format]}
    return render_for_toolkit(Vocabulary(counts, has_counts=False), format)


def _parts_of(token: str, format: str) -> list[str]:
    """The tokens that a toolkit makes of one."""
    return re.findall("[^ \n]+", token) if format == MARIAN else token.split()


def size_note(name: str, format: str, tokens: int, types: int) -> str | None:
    """Explain why a toolkit finds another number of distinct tokens than the text has types."""
    if tokens == types:
        return None
    rule = "at spaces alone" if format == MARIAN else "at any whitespace, such as a no-break space"
    return (
        f"{TOOLKIT_NAMES[format]} splits text {rule}, so {name} has {tokens:,} of its tokens "
        f"where bpelab counts {types:,} types."
    )
