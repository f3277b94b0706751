"""The tuning figures of a workspace's languages, worked out once for each."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from bpelab.analysis.joint import JointTuner
from bpelab.analysis.tuner import Tuner
from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.support.memo import Memo
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts
from bpelab.workspace.model import Workspace


def _new_tuner(
    codes: Codes,
    separator: str,
    words: WordCounts | None,
    vocabulary: Vocabulary | None,
    held_out: WordCounts | None,
) -> Tuner:
    return Tuner(Tokenizer.of(codes, separator), words, vocabulary, held_out)


def usable_languages(workspace: Workspace, prepare: Callable[[int], object]) -> tuple[int, ...]:
    """The places of the languages for which `prepare` raises no BpeError."""
    usable = []
    for index in range(len(workspace.languages)):
        with suppress(BpeError):
            prepare(index)
            usable.append(index)
    return tuple(usable)


class Tuners:
    """Each language's `Tuner`, kept until its codes or its files change. Threads may share it."""

    def __init__(self) -> None:
        self._memos: dict[int, Memo[Tuner]] = {}
        self._joint = Memo(lambda *tuners: JointTuner(tuners))
        self._alone: dict[int, Memo[JointTuner]] = {}
        self._lock = threading.Lock()

    def tuner(self, workspace: Workspace, index: int) -> Tuner:
        """The tuner of one language, under the active tokeniser."""
        codes, language = workspace.active.codes, workspace.languages[index]
        workspace.tokenizer.require(Task.TUNE)
        if language.words is None and language.given_units is None:
            raise BpeError(
                f"{workspace.language_names[index]} could not be read. Press o to open it again."
            )
        with self._lock:
            memo = self._memos.setdefault(index, Memo(_new_tuner))
        return memo(
            codes,
            workspace.separator,
            language.words,
            language.given_units,
            language.held_out.words,
        )

    def joint(self, workspace: Workspace, indexes: Iterable[int] | None = None) -> JointTuner:
        """The tuner of all the languages together, or of those at these places."""
        if indexes is None:
            indexes = range(len(workspace.languages))
        return self._joint(*(self.tuner(workspace, index) for index in indexes))

    def alone(self, workspace: Workspace, index: int) -> JointTuner:
        """The same for one language, as if there were no other."""
        if len(workspace.languages) == 1:
            return self.joint(workspace)
        with self._lock:
            memo = self._alone.setdefault(index, Memo(lambda tuner: JointTuner([tuner])))
        return memo(self.tuner(workspace, index))
