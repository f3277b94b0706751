"""The tuning figures of a workspace's languages, worked out once for each."""

import threading

from bpelab.analysis.thresholds import ThresholdCurve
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


class Tuners:
    """Each language's `Tuner`, kept until its codes or its files change. Threads may share it."""

    def __init__(self) -> None:
        self._memos: dict[int, Memo[Tuner]] = {}
        self._lock = threading.Lock()

    def tuner(self, workspace: Workspace, index: int) -> Tuner:
        """The tuner of one language, under the active tokeniser."""
        codes, language = workspace.active.codes, workspace.languages[index]
        workspace.tokenizer.require(Task.TUNE)
        if language.words is None and language.given_units is None:
            raise BpeError(f"{workspace.language_names[index]} could not be read")
        with self._lock:
            memo = self._memos.setdefault(index, Memo(_new_tuner))
        return memo(
            codes,
            workspace.separator,
            language.words,
            language.given_units,
            language.held_out.words,
        )

    def curve(self, workspace: Workspace, index: int) -> ThresholdCurve:
        """The effect of every threshold on one language, at the merge count in force."""
        return self.tuner(workspace, index).at(workspace.active.cursor)
