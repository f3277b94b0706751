"""The names of the files that an export writes."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, groupby

from bpelab.support.display import is_invisible
from bpelab.workspace.model import ExportPlan, Workspace
from bpelab.workspace.names import numbered_apart

FILTER_FORMAT = "vocab"  # the other vocabulary formats are toolkits' dictionaries
_DICTIONARY_SUFFIXES = {"fairseq": "dict.txt", "marian": "yml", "sockeye": "json"}
_LONGEST_STEM = 200  # bytes, which leaves room for suffixes in a name of 255


def _belongs_in_name(char: str) -> bool:
    """Whether it is a letter, a digit or a mark such as a vowel sign, or one of `._-`."""
    is_mark = unicodedata.category(char).startswith("M")
    return (char.isalnum() or is_mark or char in "._-") and not is_invisible(char)


def file_stem(name: str) -> str:
    """A name without its usual suffixes, and with nothing that a shell would need quoted."""
    name = re.sub(r"(\.(txt|tok|counts|codes|cds|vcb|vocab|gz|bz2|xz|zst))+$", "", name)
    runs = groupby(name, _belongs_in_name)
    stem = "".join("".join(run) if belongs else "_" for belongs, run in runs)
    return stem.encode()[-_LONGEST_STEM:].decode(errors="ignore").strip("._-") or "bpe"


def language_stems(workspace: Workspace) -> list[str]:
    """How each language's file names begin, no two alike."""
    return numbered_apart(list(map(file_stem, workspace.language_names)), "{name}-{number}")


def codes_stem(workspace: Workspace) -> str:
    """Codes are named for their file, or for what they were learned on."""
    active = workspace.active
    if active.name:
        return file_stem(active.name)
    learned_on = active.learned_on if active.codes else workspace.trained_languages
    if len(learned_on) == 1:
        return language_stems(workspace)[learned_on[0]]
    is_joint = bool(learned_on) and len(learned_on) == len(workspace.languages)
    return "joint" if is_joint else "bpe"


def first_free(base: str, suffix: str, is_taken: Callable[[str], bool]) -> str:
    """`base.suffix`, or if that is taken `base-2.suffix`, and so on."""
    numbered = (f"{base}-{number}.{suffix}" for number in count(2))
    path = f"{base}.{suffix}"
    while is_taken(path):
        path = next(numbered)
    return path


def apart_from_inputs(workspace: Workspace, base: str, suffix: str) -> str:
    """`base.suffix`, or a numbered name if that is one of the workspace's inputs."""
    inputs = set(workspace.input_paths)
    return first_free(base, suffix, lambda path: os.path.abspath(path) in inputs)


def default_codes_path(workspace: Workspace, format: str | None = None) -> str:
    """The file that an export proposes for the codes."""
    suffix = "tokenizer.json" if format == "huggingface" else "codes"
    base = f"{codes_stem(workspace)}.{workspace.active.cursor}"
    return apart_from_inputs(workspace, base, suffix)


@dataclass(frozen=True)
class ExportPaths:
    """Paths that an export writes; `vocabularies` and `texts` are keyed by language index."""

    codes: str
    vocabularies: dict[int, str]
    texts: dict[int, str]

    @property
    def all(self) -> list[str]:
        """Every path, the codes first."""
        return [self.codes, *self.vocabularies.values(), *self.texts.values()]


def export_paths(workspace: Workspace, plan: ExportPlan) -> ExportPaths:
    """The files of an export. Those that depend on the threshold have it in their names."""
    folder = os.path.dirname(plan.path)
    vocabularies, texts = {}, {}
    for index, stem in enumerate(language_stems(workspace)):
        language = workspace.languages[index]
        unfiltered = filtered = os.path.join(folder, f"{stem}.{workspace.active.cursor}")
        if language.threshold is not None:
            filtered += f".t{language.threshold}"
        if plan.vocabulary_format and (language.words or language.given_units):
            if plan.vocabulary_format == FILTER_FORMAT:
                vocabularies[index] = apart_from_inputs(workspace, unfiltered, "vcb")
            else:
                suffix = _DICTIONARY_SUFFIXES[plan.vocabulary_format]
                vocabularies[index] = apart_from_inputs(workspace, filtered, suffix)
        if plan.segmented and language.training and language.training.is_rereadable:
            texts[index] = apart_from_inputs(workspace, filtered, "bpe")
    return ExportPaths(plan.path, vocabularies, texts)
