"""Writing a vocabulary for each toolkit, and saying what its format can't carry."""

import itertools
import re
from collections.abc import Container
from dataclasses import dataclass, field

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import excerpt
from bpelab.formats.vocabularies.count_lists import OVERWRITE_MARK
from bpelab.vocabulary import Vocabulary

VOCABULARY_FORMATS = ("vocab", "fairseq", "marian", "sockeye")
SPECIALS = {
    "vocab": (),
    "fairseq": ("<s>", "<pad>", "</s>", "<unk>"),
    "marian": ("</s>", "<unk>"),
    "sockeye": ("<pad>", "<unk>", "<s>", "</s>"),
}
_ID_FORMATS = ("marian", "sockeye")
_FAIRSEQ_MULTIPLE = 8


@dataclass(frozen=True)
class VocabularyFile:
    """A vocabulary, and what else its file holds."""

    vocabulary: Vocabulary
    ids: dict[str, int] = field(default_factory=dict)  # if the file gives them
    overwrites: frozenset[str] = frozenset()  # the units that have fairseq's mark
    left_out: tuple[str, ...] = ()  # in words, such as "the third column"


def _is_padding(unit: str, count: int) -> bool:
    return count == 0 and re.fullmatch(r"madeupword\d{4}", unit) is not None


def _listed_units(vocabulary: Vocabulary, format: str) -> list[str]:
    """The units that a format lists after its special tokens, in its order."""
    counts = vocabulary.counts
    units = list(counts)
    if format != "vocab":
        specials = SPECIALS[format]
        units = [u for u in units if u not in specials and not _is_padding(u, counts[u])]
        if vocabulary.has_counts:
            units.sort(reverse=format == "sockeye")
    if vocabulary.has_counts:
        units.sort(key=counts.__getitem__, reverse=True)
    return units


def _ids(vocabulary: Vocabulary, format: str) -> dict[str, int]:
    units = [*SPECIALS[format], *_listed_units(vocabulary, format)]
    return {unit: number for number, unit in enumerate(units)}


def _count_lines(vocabulary: Vocabulary, units: list[str], overwrites: Container[str] = ()) -> str:
    """Write a `unit count` line for each of the units."""
    joined = "".join(units)
    if " " in joined or "\n" in joined:
        unit = next(unit for unit in units if " " in unit or "\n" in unit)
        raise BpeError(f"the unit {excerpt(unit)} has a space or a line end: no line holds it")
    if joined.startswith("\ufeff"):
        warn("the first unit starts with U+FEFF, which readers drop as a byte-order mark")
    lines = []
    for unit in units:
        mark = f" {OVERWRITE_MARK}" if unit in overwrites else ""
        count = vocabulary.counts[unit]
        if count % 1:
            raise BpeError(
                f"the unit {excerpt(unit)} has the count {count}: a file needs whole ones"
            )
        lines.append(f"{unit} {int(count)}{mark}\n")
    return "".join(lines)


def render_vocabulary(vocabulary: Vocabulary, format: str = "vocab") -> str:
    """The vocabulary's text in a format, with a warning for whatever the format can't carry."""
    if format not in VOCABULARY_FORMATS:
        known = ", ".join(VOCABULARY_FORMATS)
        raise BpeError(f"a vocabulary can be written as {known}; not {format}")
    if format in _ID_FORMATS:
        if vocabulary.has_counts:
            warn(f"the {format} format holds ids, not counts, so it can't be used with a threshold")
    elif not vocabulary.has_counts:
        raise BpeError(f"the {format} format needs counts, and this vocabulary has none")
    if format == "vocab":
        return _count_lines(vocabulary, _listed_units(vocabulary, format))
    return render_for_toolkit(vocabulary, format)


def render_for_toolkit(vocabulary: Vocabulary, format: str) -> str:
    """The vocabulary as a dictionary for fairseq, Marian or Sockeye."""
    if format in _ID_FORMATS:
        from bpelab.formats.vocabularies import id_maps

        render = id_maps.render_yaml if format == "marian" else id_maps.render_json
        return render(_ids(vocabulary, format))
    units = _listed_units(vocabulary, format)
    text = _count_lines(vocabulary, units)
    if specials := [unit for unit in SPECIALS[format] if unit in vocabulary.counts]:
        warn(f"fairseq adds its special tokens itself, so these are left out: {' '.join(specials)}")
    missing = -(len(units) + len(SPECIALS[format])) % _FAIRSEQ_MULTIPLE
    fillers = (f"madeupword{number:04}" for number in itertools.count())
    # fairseq refuses a word that is listed twice.
    unused = (word for word in fillers if not vocabulary.counts.get(word))
    return text + "".join(f"{word} 0\n" for word in itertools.islice(unused, missing))


def convert_vocabulary(source: VocabularyFile, format: str) -> str:
    """As `render_vocabulary`, with warnings also for what only the source's file holds."""
    vocabulary = source.vocabulary
    left_out = list(source.left_out)
    padding = [unit for unit, count in vocabulary.counts.items() if _is_padding(unit, count)]
    is_from_fairseq = vocabulary.has_counts and bool(source.overwrites or padding)
    if format == "fairseq" and source.overwrites:
        # A line's place is its id, and a marked line may stand anywhere: nothing is reordered.
        text = _count_lines(vocabulary, list(vocabulary.counts), source.overwrites)
    else:
        text = render_vocabulary(vocabulary, format)
        if source.overwrites:
            left_out.append(f"the {OVERWRITE_MARK} marks")
        if padding and format in _ID_FORMATS:
            left_out.append("fairseq's madeupword padding")
        old_ids = source.ids
        if is_from_fairseq:
            first_id = len(SPECIALS["fairseq"])
            old_ids = {unit: number for number, unit in enumerate(vocabulary.counts, first_id)}
        if old_ids and format != "vocab":
            _warn_if_renumbered(old_ids, _ids(vocabulary, format))
    if left_out:
        warn(f"left out: {'; '.join(left_out)}")
    return text


def _warn_if_renumbered(old: dict[str, int], new: dict[str, int]) -> None:
    if changed := sum(new.get(unit, number) != number for unit, number in old.items()):
        warn(
            f"{changed:,} of the ids are renumbered, so a model trained with the old ones won't fit"
        )
