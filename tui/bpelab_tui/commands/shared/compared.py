"""The tokenisers and the corpora that `compare` is given."""

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate

from bpelab.analysis.compare.cutters import Cutter, IdCutter, cutter_of
from bpelab.analysis.compare.texts import Text
from bpelab.corpus.runners import choose_runner
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import parse_table_as
from bpelab.formats.model_folders import is_hub_name, open_table
from bpelab.formats.pipeline_files import parse_pipeline_or_codes
from bpelab.formats.sniff import Kind, sniff
from bpelab.io.atomic import writing
from bpelab.io.inputs import expand, total_size
from bpelab.io.stream import STDIN, Progress, copy_stored, name_of
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.names import distinct_names, last_name
from bpelab_tui.commands.shared import flags, ids
from bpelab_tui.commands.shared.console import meter
from bpelab_tui.commands.shared.memory import trimming
from bpelab_tui.wording.approximation import approximation_note


def short_names(paths: Sequence[str]) -> tuple[str, ...]:
    """Name each file by as little of its path as tells it from the others."""

    def named(path: str) -> tuple[str, list[str]]:
        if path == STDIN or is_hub_name(path):
            return "stdin" if path == STDIN else path, []
        return last_name(os.path.abspath(path)), [os.path.abspath(path)]

    return tuple(distinct_names(list(map(named, paths))))


def read_cutters(options: argparse.Namespace) -> list[Cutter]:
    """Read the tokenisers. Among several, --pattern is for those that are ranks, if any is."""
    cutters: list[Cutter] = []
    with ExitStack() as stack:
        streams = [stack.enter_context(open_table(path)) for path in options.codes]
        kinds = list(map(sniff, streams))
        for path, stream, kind in zip(options.codes, streams, kinds, strict=True):
            takes_pattern = kind is Kind.TIKTOKEN or Kind.TIKTOKEN not in kinds
            pattern = options.pattern if takes_pattern else None
            if options.codes_format and kind not in (Kind.TIKTOKEN, Kind.SENTENCEPIECE, Kind.JSON):
                table = Tokenizer.of(parse_table_as(stream, options.codes_format, pattern))
                found = table.pipeline or table
            else:
                found = parse_pipeline_or_codes(stream, kind, pattern)
            if isinstance(found, Tokenizer):
                cutters.append(cutter_of(found, path))
                if approximation := approximation_note(found):
                    warn(f"{path}: {approximation}")
                continue
            for note in found.notes:
                warn(f"{path}: {note}")
            cutters.append(IdCutter(found, special=not options.no_special))
    return cutters


@contextmanager
def _rereadable(file: str) -> Iterator[str]:
    """Give the file, or a copy if it is a pipe. Errors name the pipe, and not its copy."""
    if file != STDIN and total_size([file]) is not None:
        yield file
        return
    with tempfile.TemporaryDirectory(prefix="bpelab-") as folder:
        copy = os.path.join(folder, "stdin" if file == STDIN else os.path.basename(file))
        with writing(copy) as write:
            copy_stored(file, write)
        try:
            yield copy
        except BpeError as error:
            if error.file != copy:
                raise
            raise BpeError(error.reason, name_of(file), error.line) from error


def _watched(texts: Sequence[Text], progress: Progress | None) -> list[Text]:
    """The texts, with one measure of progress for a pass over each in turn."""
    if progress is None:
        return list(texts)
    sizes = [total_size(text.files) or 0 for text in texts]

    def advance(earlier: int, done: int) -> None:
        progress(earlier + done, sum(sizes))

    starts = accumulate(sizes, initial=0)
    return [
        text.watched_by(partial(advance, start)) for text, start in zip(texts, starts, strict=False)
    ]


@contextmanager
def open_texts(options: argparse.Namespace, rounds: int) -> Iterator[list[Text]]:
    """Give each corpus `rounds` times in a row, and show the progress of a pass over each."""
    corpora = list(map(expand, options.input))
    total_size(file for files in corpora for file in files)  # refuses a file that is missing
    with ExitStack() as stack:
        client = stack.enter_context(flags.cluster(options))
        if client is None:  # a cluster refuses pipes, since its workers would not see a copy
            corpora = [[stack.enter_context(_rereadable(f)) for f in files] for files in corpora]
        runner = choose_runner(options.num_workers, client)
        texts = [Text(tuple(files), ids.documents(options), runner=runner) for files in corpora]
        progress = stack.enter_context(meter("counting", "MB", options.progress))
        yield _watched([text for text in texts for _ in range(rounds)], trimming(progress))
