"""The files that a training run reads: codes, vocabularies, texts, dictionaries, tokenizer.json.

Each method writes its files, and notes in the recipe the commands that give the same bytes.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from bpelab.analysis.tuner import Tuner
from bpelab.errors import BpeError, warnings_to
from bpelab.formats.codes_writer import render_codes
from bpelab.formats.tokenizers import huggingface, huggingface_codes
from bpelab.formats.vocabularies import dictionaries
from bpelab.formats.vocabularies.vocabulary import read_vocabulary, render_vocabulary
from bpelab.io.staged_folder import StagedFolder
from bpelab.kernels.rules import LINE_SEPARATORS
from bpelab.support.display import enumerated
from bpelab.vocabulary import Vocabulary
from bpelab.words import containing
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.folder.codes_steps import CodesOrigin, add_codes_steps, reading_options
from bpelab.workbench.folder.layout import (
    CODES,
    TOKENIZER_JSON,
    DictionaryFile,
    LanguageFiles,
    Layout,
    TextFile,
)
from bpelab.workbench.folder.recipe import Recipe, separator_option
from bpelab.workbench.segmented_text import counting_for_marian, segment_corpus
from bpelab.workspace.model import FolderPlan, Workspace

if TYPE_CHECKING:
    from distributed import Client

_UNFILTERED = "_unfiltered"  # the recipe's scratch file


@dataclass(frozen=True)
class Running:
    """How the work is run. `progress` may raise Cancelled."""

    progress: NamedProgress = lambda name, done, total: None
    client: "Client | None" = None
    workers: int | None = None


def _vocabulary_in(path: str) -> Vocabulary | None:
    """Return the vocabulary that a command would read from a file, if it would read one."""
    try:
        with warnings_to(lambda message: None):
            return read_vocabulary(path)
    except BpeError:
        return None


class ModelFiles:
    """Writes the files of one export. The codes come first, and then the languages."""

    def __init__(
        self, workspace: Workspace, plan: FolderPlan, folder: StagedFolder, running: Running
    ) -> None:
        self._workspace = workspace
        self._plan = plan
        self._folder = folder
        self._running = running
        self._merges = workspace.active.cursor
        self._codes = workspace.active.codes.cut(self._merges)
        self._notation = workspace.tokenizer.notation
        self._separator = separator_option(workspace.separator)
        self._codes_options: list[str] = []
        self._units: dict[int, Mapping[str, int]] = {}  # of each language's filtered training text
        self._marian_tokens: dict[int, Mapping[str, int]] = {}
        self._has_own_vocabulary: dict[int, bool] = {}
        self.recipe = Recipe(workspace.separator)
        self.notes: list[str] = []  # what a reader of the figures should know about the files
        self.dictionary_sizes: dict[str, int] = {}  # without special tokens and padding

    def write_codes(self) -> CodesOrigin:
        """Write the merges in force, and return how the recipe comes by them."""
        text = render_codes(self._codes)
        self._folder.write_text(CODES, text)
        if not self._workspace.tokenizer.alphabet.end:
            self.notes.append(
                "These merges have no word-end marker. subword-nmt can't read such codes, and a "
                "tokenizer.json of them can't put the spaces back when it decodes."
            )
        self._codes_options = reading_options(self._folder.path(CODES), self._codes)
        progress = partial(self._running.progress, CODES)
        return add_codes_steps(self.recipe, self._workspace, text, progress)

    # ---- A language ----

    def _note_applying(self, text: TextFile, output: str, files: LanguageFiles | None) -> None:
        """Note the command that segments a text, with the filter of `files` if that is given."""
        options = ["-c", CODES, *self._codes_options, *self._separator]
        if files and files.language.threshold is not None:
            options += ["--vocabulary", files.vocabulary]
            options += ["--vocabulary-threshold", str(files.language.threshold)]
        self.recipe.run("apply-bpe", *options, *self.recipe.reading(text.corpus), "-o", output)

    def _write_vocabulary(self, files: LanguageFiles, tuner: Tuner) -> str:
        """Write the vocabulary that the filter reads, and return its text."""
        counts = tuner.vocabulary_at(self._merges).counts
        if not tuner.at(self._merges).is_given:
            counts = {unit: count for unit, count in counts.items() if count}
        text = render_vocabulary(Vocabulary(counts))
        self._folder.write_text(files.vocabulary, text)
        if _vocabulary_in(self._folder.path(files.vocabulary)) != Vocabulary(counts):
            self.notes.append(
                f"{files.vocabulary} isn't read back as it was written, so a command that uses "
                "it, in recipe.sh too, may give other output."
            )
        return text

    def _note_copying_vocabulary(self, files: LanguageFiles, text: str) -> None:
        """Note the step for a vocabulary that isn't counted from a text."""
        path = files.language.vocabulary.path if files.language.vocabulary else None
        given = _vocabulary_in(path) if path else None
        if path and given and given.has_counts and render_vocabulary(given) == text:
            options = ["--to", "vocab", *self._separator]
            self.recipe.run("convert", path, *options, "-o", files.vocabulary)
        else:
            self.recipe.embed(files.vocabulary, text)

    def _note_language(self, files: LanguageFiles, vocabulary_text: str) -> None:
        self.recipe.heading(f"The language {files.name}")
        texts = list(files.texts)
        if files.training and self._has_own_vocabulary[files.index]:
            is_filtered = files.language.threshold is not None
            unfiltered = _UNFILTERED if is_filtered else texts.pop(0).name
            self._note_applying(files.training, unfiltered, None)
            self.recipe.run("get-vocab", "-i", unfiltered, "-o", files.vocabulary)
        else:
            self._note_copying_vocabulary(files, vocabulary_text)
        for text in texts:
            self._note_applying(text, text.name, files)

    def write_language(self, files: LanguageFiles, tuner: Tuner) -> None:
        """Write a language's filter vocabulary and its segmented texts."""
        running, threshold = self._running, files.language.threshold
        curve = tuner.at(self._merges)
        self._units[files.index] = curve.output_vocabulary(threshold).counts
        self._has_own_vocabulary[files.index] = not curve.is_given
        self._note_language(files, self._write_vocabulary(files, tuner))
        for text in files.texts:
            marian = None
            progress = partial(running.progress, text.name)
            with self._folder.writing(text.name) as write:
                if text is files.training and self._plan.dictionary_format == dictionaries.MARIAN:
                    marian, write = counting_for_marian(write)
                segment_corpus(
                    text.corpus, curve, threshold, write, progress, running.client, running.workers
                )
            if marian:
                self._marian_tokens[files.index] = marian.finish()

    # ---- What is made of all the languages ----

    def write_dictionary(self, file: DictionaryFile) -> None:
        """Write a dictionary of its languages' filtered training texts."""
        types: set[str] = set()
        counts: Counter[str] = Counter()
        for files in file.languages:
            types.update(self._units[files.index])
            counts.update(self._marian_tokens.get(files.index, self._units[files.index]))
        found = len(dictionaries.tokens_of(counts, file.format))
        if note := dictionaries.size_note(file.name, file.format, found, len(types)):
            self.notes.append(note)
        units: Mapping[str, int] = counts
        options = ["--to", file.format]
        if self._plan.has_every_character:
            units = dictionaries.with_every_character(counts, self._notation)
            options += ["--every-character", *self._separator]
        self.dictionary_sizes[file.name] = len(dictionaries.tokens_of(units, file.format))
        text = dictionaries.render_dictionary(units, file.format)
        self._folder.write_text(file.name, text)

        self.recipe.heading(f"The dictionary {file.name}")
        texts = [files.training.name for files in file.languages if files.training]
        if len(texts) == len(file.languages):
            self.recipe.run("get-vocab", *options, "-i", *texts, "-o", file.name)
        else:
            self.recipe.embed(file.name, text)

    def _units_file(self, files: LanguageFiles) -> str:
        """Return a file of the recipe's that lists the units of a language's unfiltered text."""
        if self._has_own_vocabulary[files.index] or files.language.words is None:
            return files.vocabulary
        scratch = f"_units.{files.index + 1}"
        if files.training:
            self.recipe.run("get-vocab", "-i", files.training.name, "-o", scratch)
        else:
            self.recipe.embed(scratch, render_vocabulary(Vocabulary(self._units[files.index])))
        return scratch

    def _note_other_tokens(self, layout: Layout) -> None:
        texts = [text.corpus.words for text in layout.texts if text.corpus.words]
        found = [
            token
            for token in huggingface.SPECIAL_TOKENS
            if any(next(containing(words, token), None) for words in texts)
        ]
        if found:
            self.notes.append(
                f"The text holds {enumerated(found)}. tokenizer.json takes that for a special "
                "token, so there its tokens differ from those of the segmented text."
            )
        if any(next(containing(words, end), None) for words in texts for end in LINE_SEPARATORS):
            self.notes.append(
                "The text holds rare line ends, such as a form feed or U+2028. Next to them, the "
                "tokens of tokenizer.json differ from those of the segmented text."
            )

    def write_tokenizer_json(self, layout: Layout) -> None:
        """Write a tokenizer.json with every training character, and the special tokens."""
        units = (unit for counts in self._units.values() for unit in counts)
        characters = dictionaries.characters_of(units, self._notation)
        text = huggingface_codes.write_for_training(self._codes, characters)
        self._folder.write_text(TOKENIZER_JSON, text)
        self._note_other_tokens(layout)

        self.recipe.heading("The tokenizer for Hugging Face's libraries")
        options = [*self._codes_options, "--to", "huggingface", "--special-tokens"]
        options += [*self._separator, "--alphabet-from", *map(self._units_file, layout.languages)]
        self.recipe.run("convert", CODES, *options, "-o", TOKENIZER_JSON)
