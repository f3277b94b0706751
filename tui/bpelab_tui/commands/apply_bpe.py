"""Segment text with a merge table. In a pipe, each line is answered as it comes."""

import argparse
import os
from typing import Any

from bpelab.corpus.segmenting import SegmentingJob, run_job
from bpelab.errors import warn
from bpelab.formats.codes_files import read_codes
from bpelab.io.atomic import writing
from bpelab.schemes.base import Task
from bpelab.segmenter import Segmenter
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.applying import add_filter, filter_vocabulary, first_merges
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, meter, say
from bpelab_tui.wording.approximation import approximation_note

EXAMPLE = """\
bpelab apply-bpe -c codes < train.tok > train.bpe
bpelab apply-bpe -c codes --vocabulary vocab.en --vocabulary-threshold 50 < test.en"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `apply-bpe`."""
    parser.inherited_flags = (
        "--input --codes --merges --output --separator --vocabulary --vocabulary-threshold "
        "--dropout --glossaries --seed --num-workers --help"
    )
    add = parser.add_argument
    flags.add_codes(parser)
    flags.add_codes_format(parser)
    flags.add_input(parser)
    flags.add_outputs(parser, "the segmented text")
    flags.add_merges(parser)
    flags.add_separator(parser, "-s")
    add_filter(parser)
    words: dict[str, Any] = {"nargs": "+", "type": flags.text, "default": []}
    add("--glossaries", metavar="REGEX", help="keep what these match whole", **words)
    add("--protect", metavar="TOKEN", action="extend", help="keep these literals whole", **words)
    add("--protect-file", metavar=flags.PATH, help="the same, from a file with one a line")
    flags.add_dropout(parser)
    flags.add_reading(parser)


def _segmenter(options: argparse.Namespace) -> Segmenter:
    """Read the codes, the vocabulary and the protected tokens, and make their segmenter."""
    codes = read_codes(options.codes, format=options.codes_format)
    tokenizer = Tokenizer.of(codes, options.separator)
    tokenizer.require(Task.APPLY, options.codes)
    if not codes:
        warn(f"{options.codes} has no merges, so every word is split into characters")
    if note := approximation_note(tokenizer):
        warn(f"{options.codes}: {note}")
    tokens_from_file = []
    if options.protect_file:
        from bpelab.formats.vocabularies.vocabulary import read_tokens

        tokens_from_file = read_tokens(options.protect_file)
    return Segmenter(
        first_merges(codes, options.merges),
        separator=options.separator,
        vocabulary=filter_vocabulary(options),
        threshold=options.vocabulary_threshold,
        glossaries=options.glossaries,
        protect=[*options.protect, *tokens_from_file],
        columns=options.columns,
    )


def run(options: argparse.Namespace) -> None:
    """Segment the input into one output, or into one for each file."""
    job = SegmentingJob(
        _segmenter(options),
        flags.reading(options),
        options.dropout,
        options.seed,
        options.num_workers,
    )
    is_on_screen = options.output == "-" and not options.output_dir and os.isatty(STDOUT_DESCRIPTOR)
    with (
        flags.cluster(options) as client,
        meter("applying", "MB", options.progress, not is_on_screen) as progress,
    ):
        if options.output_dir:
            from bpelab.corpus.shards import segment_shards

            made, skipped = segment_shards(job, options.input, options.output_dir, client, progress)
            say(f"shards: {made:,} written, {skipped:,} already finished")
        else:
            with writing(options.output) as write:
                run_job(job, options.input, write, client, progress)
