"""The tuner of a workspace whose tokeniser has ids, worked out once for its texts and its rule."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from bpelab.analysis.pruning.prune_rule import PruneTuner
from bpelab.analysis.pruning.setting import Language, Setting
from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.analysis.pruning.tuners import id_tuner
from bpelab.encoding.ids.readings import reading_of
from bpelab.errors import BpeError
from bpelab.formats.vocabularies.piece_counts import read_piece_counts
from bpelab.io.stream import Progress
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.support.limits import start_thread
from bpelab.support.memo import Memo, are_same
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.export import NamedProgress
from bpelab.workspace.languages import GivenVocabulary
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin


def tuned_inputs(workspace: Workspace) -> tuple[object, ...]:
    """All that a workspace's tuner is made from, whatever its setting. Compare by `are_same`."""
    pipeline = workspace.tokenizer.pipeline
    return pipeline, workspace.id_rule, workspace.active.kept_tokens, *workspace.sources


def _given_counts(workspace: Workspace, given: GivenVocabulary | None) -> Mapping[str, int] | None:
    """The counts of a vocabulary that the split rule can use. Pieces are read untrimmed."""
    pipeline = workspace.tokenizer.pipeline
    if workspace.id_rule != "split" or pipeline is None or given is None or given.units is None:
        return None
    if not given.units.has_counts:
        return None
    return read_piece_counts(given.path, pipeline) if given.path else given.units.counts


class IdTuning:
    """A tuner, and which of a workspace's languages it has. Threads can share it."""

    def __init__(self, tuner: IdTuner, members: tuple[int, ...], failures: dict[int, BpeError]):
        self.tuner = tuner
        self.members = members  # the workspace's place of each of the tuner's languages
        self.failures = failures  # why each other language has no figures
        self._following_merges = threading.Lock()
        self._following_thresholds = threading.Lock()

    def place_of(self, language: int) -> int:
        """The tuner's place of a language. Raises BpeError if that has no figures."""
        if language in self.failures:
            raise self.failures[language]
        return self.members.index(language)

    def size_range(self, merges: int | None) -> tuple[int, int]:
        """The smallest and the largest size that pruning can give after a cut at `merges`."""
        tuner = self.tuner
        assert isinstance(tuner, PruneTuner)
        takes_all = Setting(merges, (tuner.highest_count() + 1,))
        return tuner.size_at(takes_all), tuner.size_at(Setting(merges))

    def setting(self, pin: Pin) -> Setting:
        """A workspace's setting as the tuner takes it. A size out of reach becomes the nearest."""
        tuner, pruning = self.tuner, pin.pruning
        is_cut = tuner.merges_of(pruning.merges) < tuner.table.merges
        merges = pruning.merges if is_cut else None
        if tuner.rule == "split":
            return Setting(merges, tuple(pin.thresholds[index] for index in self.members))
        if pruning.size is None:
            return Setting(merges, pin.thresholds[:1])
        smallest, largest = self.size_range(merges)
        size = max(smallest, pruning.size) if pruning.size < largest else None
        return Setting(merges, (None,), size)

    def follow(self, setting: Setting, by_merges: bool, progress: Progress) -> None:
        """Make the settings beside this one quick: other merge counts, or other thresholds."""
        if by_merges:
            with self._following_merges:
                self.tuner.follow_merges(setting, progress)
        else:
            with self._following_thresholds:
                self.tuner.follow_thresholds(setting.merges, progress)


class IdTuners:
    """Makes a workspace's `IdTuning`, and keeps the latest. Threads can share it."""

    def __init__(self, loader: CorpusLoader) -> None:
        self._loader = loader
        self._table = Memo(self._new_table)
        self._reading = Memo(reading_of)
        self._latest: tuple[tuple[object, ...], IdTuning] | None = None
        self._lock = threading.Lock()

    @staticmethod
    def _new_table(pipeline: Pipeline, kept: tuple[str, ...]) -> TokenTable:
        """A token that was named and is gone since, as after learning again, is passed over."""
        table = TokenTable(pipeline, [token for token in kept if token in pipeline.ids])
        _ = table.parts, table.merges_needed  # which are slow, and are kept
        return table

    def _begin_table(self, pipeline: Pipeline, kept: tuple[str, ...]) -> None:
        """Have the table made while the texts are counted. A failure shows when it is asked for."""

        def make() -> None:
            with suppress(BpeError, MemoryError):
                self._table(pipeline, kept)

        start_thread(threading.Thread(target=make, name="bpelab-table", daemon=True))

    def known(self, workspace: Workspace) -> IdTuning | None:
        """The workspace's tuning, if it is at hand."""
        latest = self._latest
        return latest[1] if latest and are_same(latest[0], tuned_inputs(workspace)) else None

    def tuning(self, workspace: Workspace, progress: NamedProgress) -> IdTuning:
        """The workspace's tuning. `progress` may raise Cancelled."""
        if known := self.known(workspace):
            return known
        with self._lock:
            tuning = self.known(workspace) or self._new_tuning(workspace, progress)
            self._latest = tuned_inputs(workspace), tuning
            return tuning

    def _language(
        self, workspace: Workspace, index: int, reading: WordReading, progress: NamedProgress
    ) -> Language:
        language, name = workspace.languages[index], workspace.language_names[index]
        if language.training is None:
            raise BpeError(f"{name} is a vocabulary: ids are tuned on text. Press o to add some.")
        if language.words is None:
            raise BpeError(f"{name} could not be read. Press o to open it again.")
        counter = self._loader.text_counter(workspace.separator)
        counting = partial(progress, f"counting {name}")
        training = counter.counts(language.training, reading, counting)
        texts = [text for text in language.held_out.texts if text.words]
        held_out = counter.together(texts, reading, counting) if texts else None
        return Language(training, held_out, _given_counts(workspace, language.vocabulary))

    def _new_tuning(self, workspace: Workspace, progress: NamedProgress) -> IdTuning:
        pipeline, rule = workspace.tokenizer.pipeline, workspace.id_rule
        assert pipeline is not None and rule is not None
        if not workspace.languages:
            raise BpeError("Tuning needs a corpus. Press o to add one.")
        self._begin_table(pipeline, workspace.active.kept_tokens)
        reading = self._reading(pipeline)
        languages, failures = {}, {}
        for index in range(len(workspace.languages)):
            try:
                languages[index] = self._language(workspace, index, reading, progress)
            except BpeError as error:
                failures[index] = error
        if not languages:
            raise failures[workspace.place.language]
        progress("reading the tokens", 0, None)
        table = self._table(pipeline, workspace.active.kept_tokens)
        encoding = partial(progress, "encoding the words")
        tuner = id_tuner(table, list(languages.values()), rule, encoding, self._loader.workers)
        return IdTuning(tuner, tuple(languages), failures)
