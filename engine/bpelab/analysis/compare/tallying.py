"""Counting many cells of a comparison. Those of small corpora are counted side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bpelab.analysis.compare.cutters import Cutter
from bpelab.analysis.compare.figures import Tally
from bpelab.analysis.compare.texts import Text
from bpelab.corpus.runners import ThreadRunner
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.errors import DistinctWarnings, warnings_to
from bpelab.io.inputs import total_size
from bpelab.io.stream import ignore_progress

SMALL_BYTES = 2 << 20  # as stored; a larger corpus has blocks enough to keep the threads busy


class _Cell(NamedTuple):
    """A tokeniser and a corpus, as a block for a `ThreadPool`."""

    cutter: Cutter
    text: Text
    more_ready: bool = True


def _tally_alone(_: None, cell: _Cell) -> tuple[Tally, list[str]]:
    """Count a cell on this thread, and return its warnings with it."""
    warnings: list[str] = []
    with warnings_to(warnings.append):
        text = replace(cell.text, runner=ThreadRunner(1), advance=ignore_progress)
        return cell.cutter.tally(text), warnings


def tally_each(cells: Sequence[tuple[Cutter, Text]], workers: int | None) -> Iterator[Tally]:
    """Yield each cell's tally, in order. The texts must be files."""
    sizes = [total_size(text.files) or 0 for _, text in cells]
    is_here = all(isinstance(text.runner, ThreadRunner) for _, text in cells)
    if not is_here or max(sizes, default=0) > SMALL_BYTES:
        yield from (cutter.tally(text) for cutter, text in cells)
        return
    warned = DistinctWarnings()
    with ThreadPool(thread_count(workers), lambda: None) as pool:
        results = pool.map(_tally_alone, [_Cell(*cell) for cell in cells])
        for (tally, warnings), (_, text), size in zip(results, cells, sizes, strict=True):
            warned.give(warnings)
            text.advance(size)
            yield tally
