"""Counting a tokeniser's tokens on the open corpora, in the background."""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence

from bpelab.errors import BpeError, Cancelled
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.display import enumerated
from bpelab.workbench.token_use import count_tokens
from bpelab.workspace.languages import Corpus
from bpelab_tui.state.app import SessionApp

_PROGRESS_SECONDS = 0.5


class UseCounter:
    """One count, which can be stopped and begun again. It calls `changed` as it goes."""

    def __init__(
        self,
        app: SessionApp,
        pipeline: Pipeline,
        corpora: Sequence[Corpus],
        changed: Callable[[], None],
    ) -> None:
        self.use: Mapping[int, int] | None = None
        self.status = ""  # in a few words; nothing once all corpora are counted
        self._app = app
        self._pipeline = pipeline
        self._corpora = [corpus for corpus in corpora if corpus.is_rereadable]
        self._changed = changed
        self._stop: threading.Event | None = None  # of the count that is running
        self._left_out = ""
        if names := [corpus.name for corpus in corpora if not corpus.is_rereadable]:
            self._left_out = f"no text to count use on: {enumerated(names)}"
            self.status = self._left_out

    def start(self) -> None:
        """Begin to count, unless that is done or there is no text."""
        if self._corpora and self.use is None and self._stop is None:
            self._stop = threading.Event()
            self._app.tasks.spawn(self._count(self._stop))

    def stop(self) -> None:
        """Give up the count, if it is running."""
        if self._stop:
            self._stop.set()
            self._stop = None
            self._report("use not counted · space counts it")

    def toggle(self) -> None:
        """Stop counting, or begin again."""
        if self._stop:
            self.stop()
        else:
            self.start()

    def _report(self, status: str) -> None:
        self.status = status
        self._changed()

    async def _count(self, stop: threading.Event) -> None:
        share = 0.0

        def progress(done: float) -> None:
            nonlocal share
            workspace = self._app.session.workspace
            is_replaced = workspace.tokenizer.pipeline is not self._pipeline
            if stop.is_set() or is_replaced or self._app.leaving.is_set():
                raise Cancelled
            share = done

        def count() -> Mapping[int, int]:
            return count_tokens(self._pipeline, self._corpora, progress)

        counting = asyncio.ensure_future(self._app.tasks.in_thread(count))
        try:
            while not (counting.done() or stop.is_set()):
                self._report(f"counting use: {share:.0%} · space stops")
                await asyncio.wait([counting], timeout=_PROGRESS_SECONDS)
            if not stop.is_set():
                self.use = counting.result()
                self._stop = None
                self._report(self._left_out)
        except BpeError as error:
            raise BpeError(f"The tokens' use can't be counted: {error}") from error
        finally:
            if self._stop is stop:
                self.stop()
            if not counting.cancel():
                counting.exception()  # one that comes after a stop is of no interest
