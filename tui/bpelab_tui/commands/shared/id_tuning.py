"""Reading the texts, vocabularies and kept tokens by which a tokeniser with ids is tuned."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from bpelab.analysis.pruning.figures import IdFigures
from bpelab.analysis.pruning.prune_rule import PruneTuner
from bpelab.analysis.pruning.setting import Language
from bpelab.analysis.pruning.split_rule import CANT_SPLIT, SplitTuner
from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.analysis.pruning.tuners import id_tuner
from bpelab.analysis.queries import IdRule
from bpelab.codes import SEPARATOR
from bpelab.corpus.text_counts import TextCounts, combined, count_text, id_counts
from bpelab.encoding.ids.readings import reading_of
from bpelab.errors import BpeError, warn
from bpelab.formats.rows import read_blocks
from bpelab.formats.sniff import Kind, sniff_corpus
from bpelab.formats.vocabularies.piece_counts import read_piece_counts
from bpelab.io.stream import STDIN, name_of, open_stream
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.words import WordCounts
from bpelab_tui.commands.shared import flags, ids
from bpelab_tui.commands.shared.console import meter
from bpelab_tui.commands.shared.language_files import LanguageFiles

_NO_TEXT = TextCounts(WordCounts(), Counter(), 0, 0, 0)
_LIKE_TEXT = (
    Kind.TEXT,
    Kind.EMPTY,
    Kind.UNITS,
    Kind.MERGE_LIST,
)  # short lines look like the last two


def inputs_of(options: argparse.Namespace, files: LanguageFiles) -> list[str]:
    """All that is read, but for the tokeniser."""
    texts = [*files.corpora, *files.held_out, *options.keep_text]
    return [*texts, *files.vocabularies, *options.keep_file]


def rule_of(options: argparse.Namespace, pipeline: Pipeline, files: LanguageFiles) -> IdRule:
    """The rule that the flags ask for, if the tokeniser can follow it."""
    if files.vocabularies and options.rule == "prune":
        raise argparse.ArgumentTypeError(
            "--vocabulary is for --rule split: pruning counts the text"
        )
    rule: IdRule = options.rule or ("split" if files.vocabularies else "prune")
    if rule == "split" and not isinstance(pipeline.model, PieceModel):
        implied = "" if options.rule else ", which --vocabulary implies"
        raise BpeError(CANT_SPLIT + implied, options.codes)
    return rule


def _warn_unless_text(path: str, options: argparse.Namespace) -> None:
    if path == STDIN or not os.path.isfile(path):
        return
    with open_stream(path, options.encoding) as stream:
        kind = sniff_corpus(stream, SEPARATOR, options.field, is_corpus=True)
    if kind not in _LIKE_TEXT:
        warn(f"{path} looks like {kind.value}, but is read as running text")


def _counted(
    options: argparse.Namespace, pipeline: Pipeline, files: LanguageFiles
) -> dict[str, TextCounts]:
    """Each text's counts, by its path. One that is named twice is read once."""
    reading, documents = reading_of(pipeline), ids.documents(options)
    counted = {}
    with flags.cluster(options) as client:
        for path in dict.fromkeys([*options.keep_text, *files.held_out, *files.corpora]):
            _warn_unless_text(path, options)
            with meter("counting", "MB", options.progress) as progress:
                workers = options.num_workers
                text = count_text([path], reading, documents, workers, client, progress)
            if not (text.words or text.added):
                raise BpeError("there is no text here to count", name_of(path))
            counted[path] = text
    return counted


def _listed_tokens(path: str) -> Iterator[str]:
    """A token may start or end with a space, so only line ends are taken off."""
    with open_stream(path) as stream:
        for block in read_blocks(stream):
            yield from filter(None, (line.removesuffix("\r") for line in block.text.split("\n")))


def _tokens_of(pipeline: Pipeline, text: TextCounts) -> list[str]:
    used = id_counts(pipeline.model, text)
    return [token for token, number in pipeline.ids.items() if number in used]


def read_tuner(
    options: argparse.Namespace, pipeline: Pipeline, files: LanguageFiles, pools: bool = False
) -> PruneTuner | SplitTuner:
    """Read the files, and make the rule's tuner. With `pools`, all the texts are one language."""
    rule = rule_of(options, pipeline, files)
    if [options.codes, *inputs_of(options, files)].count(STDIN) > 1:
        raise argparse.ArgumentTypeError("only one file can be standard input")
    keep = [*options.keep, *(token for path in options.keep_file for token in _listed_tokens(path))]
    table = TokenTable(pipeline, keep)  # a mistyped token is refused before the long work
    vocabularies = [read_piece_counts(path, pipeline) for path in files.vocabularies]
    counted = _counted(options, pipeline, files)
    if options.keep_text:
        kept_text = combined(*(counted[path] for path in options.keep_text))
        table = TokenTable(pipeline, [*keep, *_tokens_of(pipeline, kept_text)])

    def text_of(paths: list[str]) -> TextCounts | None:
        return combined(*(counted[path] for path in paths)) if paths else None

    groups = [([path], files.held_out_of(place)) for place, path in enumerate(files.corpora)]
    if pools or not groups:
        groups = [(files.corpora, files.held_out)]
    languages = [
        Language(text_of(corpora) or _NO_TEXT, text_of(held_out), vocabulary)
        for (corpora, held_out), vocabulary in zip_longest(groups, vocabularies)
    ]
    with meter("encoding", "words", options.progress) as progress:
        return id_tuner(table, languages, rule, progress, options.num_workers)


def warn_of_cut(tuner: IdTuner, merges: int | None) -> None:
    """Warn of a cut that does nothing, or that a given vocabulary doesn't hold for."""
    if merges is None:
        return
    if merges > tuner.table.merges:
        warn(f"the table has only {tuner.table.merges:,} merges")
    elif merges < tuner.table.merges and tuner.languages[0].vocabulary is not None:
        warn("a vocabulary holds for all the merges: with fewer, the corpus's own counts are used")


def json_figures(options: argparse.Namespace, tuner: IdTuner, figures: IdFigures) -> dict[str, Any]:
    """The figures by their names in JSON, with the parameters saved if there is a width."""
    if options.width is None:
        return asdict(figures)
    saved = tuner.table.parameters_saved(figures.vocab_size, options.width)
    return asdict(figures) | {"parameters_saved": saved}
