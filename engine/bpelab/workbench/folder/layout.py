"""The files of an exported folder, and what can't be put in it. Nothing here touches the disk."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from bpelab.codes import Convention
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.support.display import enumerated, visible
from bpelab.workbench.export_paths import file_stem
from bpelab.workspace.languages import Corpus, Language, names_of
from bpelab.workspace.model import FolderPlan, Workspace
from bpelab.workspace.names import numbered_apart

CODES = "codes"
TOKENIZER_JSON = "tokenizer.json"
RECIPE = "recipe.sh"
REPORT_FILES = (
    "report.md",
    "languages.csv",
    "languages.tex",
    "pins.csv",
    "pins.tex",
    "merges.svg",
    "threshold.svg",
)
DICTIONARY_PREFIX = "dict"
TEXT_SUFFIX = ".bpe"

_DICTIONARY_SUFFIXES = {"fairseq": "txt", "marian": "yml", "sockeye": "json"}


@dataclass(frozen=True)
class TextFile:
    """A text, and the file that it is segmented into."""

    corpus: Corpus
    name: str


@dataclass(frozen=True)
class LanguageFiles:
    """One language's part of the folder."""

    index: int  # its place in the workspace
    name: str
    language: Language
    vocabulary: str
    training: TextFile | None  # None if it has no running text that can be read
    held_out: tuple[TextFile, ...]

    @property
    def texts(self) -> tuple[TextFile, ...]:
        """Its texts that are written, the training text first."""
        return (self.training, *self.held_out) if self.training else self.held_out


@dataclass(frozen=True)
class DictionaryFile:
    """A dictionary, and the languages whose training texts it lists."""

    name: str
    format: str
    languages: tuple[LanguageFiles, ...]


@dataclass(frozen=True)
class Layout:
    """What an export writes. `omissions` says in sentences what it can't."""

    languages: tuple[LanguageFiles, ...]
    dictionaries: tuple[DictionaryFile, ...]
    has_tokenizer_json: bool
    omissions: tuple[str, ...]

    @property
    def texts(self) -> list[TextFile]:
        """Every text that is written."""
        return [text for language in self.languages for text in language.texts]

    @property
    def names(self) -> list[str]:
        """The name of every file."""
        names = [CODES, *(language.vocabulary for language in self.languages)]
        names += [text.name for text in self.texts]
        names += [dictionary.name for dictionary in self.dictionaries]
        if self.has_tokenizer_json:
            names.append(TOKENIZER_JSON)
        return [*names, *REPORT_FILES, RECIPE]


def _has_counts(language: Language) -> bool:
    """Whether it has the words, or the vocabulary with counts, that its figures come from."""
    given = language.given_units
    return bool(language.words or (given and any(given.counts.values())))


def _texts_of(language: Language) -> list[Corpus]:
    return [source for source in language.sources if isinstance(source, Corpus)]


def _stems(names: list[str]) -> list[str]:
    """Return a stem for each name: no two alike, and none that `dict*` would match."""
    stems = []
    for stem in map(file_stem, names):
        looks_like_dictionary = stem.casefold().startswith(DICTIONARY_PREFIX)
        stems.append(f"text.{stem}" if looks_like_dictionary else stem)
    return numbered_apart(stems, "{name}-{number}")


def _why_unwritten(corpus: Corpus) -> str:
    if corpus.is_gone or corpus.words is None:
        return "the file has gone, or can't be read"
    if corpus.is_word_list:
        return "a word-count list has no running text"
    return "of text that was typed or piped in, only the word counts are kept"


def _omissions(workspace: Workspace, text_names: list[str]) -> Iterator[str]:
    """Yield a sentence for each reason why something isn't written."""
    left_out = []
    unwritten = defaultdict(list)
    names = iter(text_names)
    for name, language in zip(workspace.language_names, workspace.languages, strict=True):
        texts = [(corpus, next(names)) for corpus in _texts_of(language)]
        if not _has_counts(language):
            left_out.append(name)
            continue
        if language.training is None:
            unwritten["a vocabulary has no running text"].append(name)
        for corpus, text_name in texts:
            if not corpus.is_rereadable:
                unwritten[_why_unwritten(corpus)].append(text_name)
    if left_out:
        yield (
            f"Nothing is written for {enumerated(left_out)}, and the figures and dictionaries "
            "leave it out: it has no training text, or vocabulary with counts, that can be read."
        )
    for reason, affected in unwritten.items():
        yield f"No segmented text is written for {enumerated(affected)}: {reason}."


def tokenizer_json_obstacle(workspace: Workspace) -> str | None:
    """Say why a tokenizer.json can't give the exported text's tokens, if it can't."""
    if workspace.active.codes.convention is Convention.SEPARATE:
        return "tokenizer.json can't have the word-end marker as a symbol of its own"
    for name, language in zip(workspace.language_names, workspace.languages, strict=True):
        if language.threshold is not None:
            return (
                f"tokenizer.json can't carry a threshold, and {visible(name)} has one "
                f"({language.threshold:,}): switch the filter off, or leave tokenizer.json out"
            )
    return None


def require_exportable(workspace: Workspace) -> None:
    """Raise BpeError if the workspace has nothing to make a folder from."""
    if workspace.active.training:
        raise BpeError(
            "a folder for a training run is for subword-nmt's codes: "
            "in the workbench, e exports a tokeniser with ids"
        )
    workspace.tokenizer.require(Task.TUNE)
    workspace.tokenizer.require(Task.WRITE)
    if not any(map(_has_counts, workspace.languages)):
        raise BpeError(
            "a folder for a training run needs a corpus, or a vocabulary with counts, "
            "and the workspace has none that can be read"
        )


def _dictionaries(
    languages: list[LanguageFiles], stems: list[str], plan: FolderPlan
) -> tuple[DictionaryFile, ...]:
    format = plan.dictionary_format
    if format is None:
        return ()
    suffix = _DICTIONARY_SUFFIXES[format]
    if plan.is_joint:
        return (DictionaryFile(f"{DICTIONARY_PREFIX}.{suffix}", format, tuple(languages)),)
    return tuple(
        DictionaryFile(f"{DICTIONARY_PREFIX}.{stems[files.index]}.{suffix}", format, (files,))
        for files in languages
    )


def layout_of(workspace: Workspace, plan: FolderPlan) -> Layout:
    """Name the files of an export. Raises BpeError if the plan can't be carried out."""
    require_exportable(workspace)
    if plan.has_tokenizer_json and (obstacle := tokenizer_json_obstacle(workspace)):
        raise BpeError(obstacle)
    corpora = [corpus for language in workspace.languages for corpus in _texts_of(language)]
    text_names = names_of(corpora)
    text_stems = iter(_stems(text_names))
    language_names = workspace.language_names
    stems = _stems(language_names)
    languages = []
    for index, language in enumerate(workspace.languages):
        texts = [TextFile(text, next(text_stems) + TEXT_SUFFIX) for text in _texts_of(language)]
        training = texts.pop(0) if language.training else None
        if not _has_counts(language):
            continue
        files = LanguageFiles(
            index=index,
            name=language_names[index],
            language=language,
            vocabulary=f"{stems[index]}.vcb",
            training=training if training and training.corpus.is_rereadable else None,
            held_out=tuple(text for text in texts if text.corpus.is_rereadable),
        )
        languages.append(files)
    return Layout(
        tuple(languages),
        _dictionaries(languages, stems, plan),
        plan.has_tokenizer_json,
        tuple(_omissions(workspace, text_names)),
    )
