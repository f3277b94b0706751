"""What the commands that run a tokeniser with ids share: reading it, and writing their outputs."""

import argparse
import os
from contextlib import nullcontext

from bpelab.corpus.decoding import DecodingJob
from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.encoding import EncodingJob
from bpelab.corpus.runners import choose_runner
from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.encoding.ids.options import encode_options
from bpelab.errors import BpeError, warn
from bpelab.formats.model_folders import files_read_with
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.io.atomic import STDOUT, writing
from bpelab.io.inputs import expand, reporting_to
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.stream import STDIN
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, meter, say
from bpelab_tui.commands.shared.memory import trimming


def tokenizer(options: argparse.Namespace, inputs: list[str]) -> Pipeline:
    """Read the tokeniser that --codes names, and show its notes."""
    if options.codes == STDIN and STDIN in inputs:
        raise argparse.ArgumentTypeError("the tokenizer and the input can't both be standard input")
    pipeline = read_pipeline(options.codes, pattern=options.pattern)
    for note in pipeline.notes:
        warn(f"{options.codes}: {note}")
    return pipeline


def documents(options: argparse.Namespace) -> DocumentOptions:
    """Return what the corpus's documents are."""
    return DocumentOptions(options.encoding, options.whole, options.field)


def encoding_options(options: argparse.Namespace, pipeline: Pipeline) -> EncodeOptions:
    """Return how the documents are to be encoded."""
    if options.template and not (pipeline.template.before or pipeline.template.after):
        warn(f"{options.codes} puts no tokens around a text, so --template adds none")
    if options.eos and options.eos.isdecimal() and options.eos in pipeline.ids:
        number = pipeline.ids[options.eos]
        warn(f"--eos takes a token, not an id: the text '{options.eos}' has the id {number}")
    try:
        return encode_options(
            pipeline,
            special=not options.no_special,
            template=options.template,
            eos=options.eos,
            dropout=options.dropout,
            seed=options.seed,
        )
    except BpeError as error:
        raise BpeError(error.reason, options.codes) from error


def write_outputs(job: EncodingJob | DecodingJob, options: argparse.Namespace, label: str) -> None:
    """Run the job over --input, into --output or --output-dir."""
    protected = files_read_with(options.codes)
    is_on_screen = options.output == STDOUT and os.isatty(STDOUT_DESCRIPTOR)
    has_bar = bool(options.output_dir) or not is_on_screen
    with (
        flags.cluster(options) as client,
        meter(label, "MB", options.progress, has_bar) as progress,
    ):
        runner = choose_runner(options.num_workers, client)
        if options.output_dir:
            from bpelab.corpus.id_shards import make_id_shards

            made, skipped = make_id_shards(
                job, options.input, options.output_dir, protected, runner, trimming(progress)
            )
            say(f"shards: {made:,} written, {skipped:,} already finished")
            return
        refuse_overwriting([options.output], protected)
        files = expand(options.input)
        advance = reporting_to(trimming(progress), files)
        with writing(options.output) as output:
            framed = job.framed(output) if isinstance(job, EncodingJob) else nullcontext(output)
            with framed as write:
                runner.write(job, files, write, advance)
