"""What `thresholds` and `sizes` share: their flags, and the languages that those name."""

import argparse
import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

from bpelab.analysis.joint import JointTuner
from bpelab.analysis.tuner import Tuner
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import read_table
from bpelab.formats.sniff import HEAD_BYTES, VOCABULARIES, sniff
from bpelab.formats.vocabularies.vocabulary import read_vocabulary
from bpelab.io.stream import open_stream
from bpelab.schemes.base import Task
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import combine
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, pruning_flags
from bpelab_tui.commands.shared.console import say
from bpelab_tui.commands.shared.corpora import read_corpus
from bpelab_tui.commands.shared.language_files import LanguageFiles
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.tuning import UNVERIFIED, misfit

if TYPE_CHECKING:
    from bpelab.schemes.pipeline.definition import Pipeline

OFF = "off"


@dataclass(frozen=True)
class Languages:
    """The languages that a command was given, by name, and their figures."""

    names: list[str]
    joint: JointTuner


def threshold(value: str) -> int | None:
    """An argument that is a threshold, or `off`."""
    return None if value.lower() == OFF else flags.count(value)


def add_arguments(parser: Parser, what: str, setting: Callable[[str], int | None]) -> None:
    """Add the flags of a command whose rows vary `what`; `setting` reads one such value."""
    add = parser.add_argument
    parser.is_intermixed = True
    flags.add_codes(parser)
    flags.add_codes_format(parser)
    add("corpus", nargs="*", metavar=flags.PATH, help="the training text of each language")
    files: dict[str, Any] = {"nargs": "+", "action": "append", "default": [], "metavar": flags.PATH}
    add("--vocabulary", help="each one's vocabulary, which can stand in for its text", **files)
    add("--held-out", help="a dev set for each, for held-out length and the unknown rate", **files)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--at", nargs="+", type=setting, metavar="N", help=f"the {what}s to show")
    choice.add_argument(
        "--target-size",
        type=flags.count,
        metavar="N",
        help=f"show the {what} that best fills a vocabulary of at most N shared types",
    )
    add("--unknown", action="store_true", help="list the unknown units of the held-out text")
    flags.add_limit(parser)
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)
    flags.add_json(parser)
    with_ids = parser.add_argument_group("for a tokenizer with ids")
    flags.add_pattern(with_ids)
    pruning_flags.add_arguments(with_ids)


def read_tokenizer(options: argparse.Namespace) -> tuple[Tokenizer, "Pipeline | None"]:
    """Read the table, and give its pipeline too if it is tuned by its ids and not as codes."""
    codes = read_table(options.codes, options.codes_format, options.pattern)
    tokenizer = Tokenizer.of(codes, options.separator)
    if tokenizer.pipeline and (options.rule or not tokenizer.can(Task.TUNE)):
        return tokenizer, tokenizer.pipeline
    if tokenizer.refusal and (options.rule or not tokenizer.can(Task.TUNE)):
        raise BpeError(tokenizer.refusal, options.codes)
    tokenizer.require(Task.TUNE, options.codes)
    if given := pruning_flags.given(options):
        if tokenizer.pipeline:
            raise argparse.ArgumentTypeError(f"this file is read as codes: {given[0]} needs --rule")
        raise argparse.ArgumentTypeError(f"{given[0]} is for a tokenizer with ids, not for codes")
    return tokenizer, None


def _paths(options: argparse.Namespace) -> tuple[list[str], list[str], list[str]]:
    """The corpora, the vocabularies and the held-out texts.

    In `--held-out dev train` and `--vocabulary vocab train`, the last file is the corpus. For one
    language, a flag that is repeated with one file overrides itself, as other flags do.
    """
    corpora = list(options.corpus)
    vocabularies = [list(paths) for paths in options.vocabulary]
    held_out = [list(paths) for paths in options.held_out]
    lists = [paths for paths in (*vocabularies, *held_out) if len(paths) > 1]
    if not corpora and [len(paths) for paths in lists] == [2]:
        (pair,) = lists
        is_second_language = pair in vocabularies and _is_vocabulary(pair[-1], options)
        if not is_second_language:
            corpora.append(pair.pop())
            lists = []
    if len(corpora) < 2 and not lists:
        return corpora, _last(vocabularies, "--vocabulary"), _last(held_out, "--held-out")
    return corpora, list(chain(*vocabularies)), list(chain(*held_out))


def _last(uses: list[list[str]], flag: str) -> list[str]:
    """The files of a flag's last use."""
    if len(uses) > 1:
        warn(f"only the last {flag} counts; to give several files, list them after one")
    return uses[-1] if uses else []


def _is_vocabulary(path: str, options: argparse.Namespace) -> bool:
    """Whether a file lists units, rather than holding text or counting its words."""
    if not os.path.isfile(path):
        return False
    with open_stream(path, options.encoding) as stream:
        is_listing = sniff(stream, options.separator) in VOCABULARIES
        head = stream.peek(HEAD_BYTES).replace(b"\t", b" ")
        return is_listing and f"{options.separator} ".encode() in head


def _cut_tuner(whole: Tuner, merges: int, vocabulary: Vocabulary, name: str) -> Tuner:
    """The tuner for a table's first merges, with the vocabulary as `apply-bpe -m` would use it.

    Only one that belongs to more merges is rebuilt, as the merges slider does.
    """
    tokenizer = whole.tokenizer.cut(merges)
    cut = Tuner(tokenizer, whole.words, vocabulary, whole.held_out)
    if _fits(cut) or not _fits(whole):
        return cut
    warn(
        f"{name} belongs to more than {plural(merges, 'merge')}. These figures are those of the "
        "vocabulary that get-vocab would give there, so make that one for apply-bpe"
    )
    return Tuner(tokenizer, whole.words, whole.vocabulary_at(merges), whole.held_out)


def _fits(tuner: Tuner) -> bool:
    return tuner.misfit is None or tuner.misfit.kind == "early units"


def language_files(options: argparse.Namespace) -> LanguageFiles:
    """The files that the arguments name, once they are known to go together."""
    files = LanguageFiles(*_paths(options))
    files.check()
    if options.unknown and not files.held_out:
        raise argparse.ArgumentTypeError("--unknown needs --held-out")
    return files


def read_languages(
    options: argparse.Namespace,
    tokenizer: Tokenizer,
    files: LanguageFiles,
    merges: int | None = None,
) -> Languages:
    """Read each language's files for the codes, or their first `merges`. It warns of misfits."""
    corpora, vocabularies, _ = files
    if note := approximation_note(tokenizer):
        warn(f"{options.codes}: {note}")
    names = files.names
    tuners = []
    for index, (corpus, listed) in enumerate(zip_longest(corpora, vocabularies)):
        vocabulary = read_vocabulary(listed) if listed else None
        words = read_corpus(corpus, options)
        texts = [read_corpus(path, options) for path in files.held_out_of(index)]
        held_words = combine(filter(None, texts)) if texts else None
        try:
            if merges is None or merges >= len(tokenizer.codes):
                tuner = Tuner(tokenizer, words, vocabulary, held_words)
            elif vocabulary is None:
                tuner = Tuner(tokenizer.cut(merges), words, None, held_words)
            else:
                whole = Tuner(tokenizer, words, vocabulary, held_words)
                tuner = _cut_tuner(whole, merges, vocabulary, listed)
        except BpeError as error:
            raise BpeError(error.reason, listed) from error
        if tuner.misfit:
            warn(misfit(tuner.misfit) if len(names) == 1 else f"{listed}: {misfit(tuner.misfit)}")
        tuners.append(tuner)
    if not (corpora or options.json or any(tuner.misfit for tuner in tuners)):
        say(UNVERIFIED)
    return Languages(names, JointTuner(tuners))
