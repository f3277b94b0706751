"""Shrink a tokenizer to the tokens that a text needs, and report the exact cost in length.

Bytes, single characters and special tokens always stay. Without -o, nothing is written.
"""

import argparse
from typing import TYPE_CHECKING

from bpelab.errors import BpeError
from bpelab.io.atomic import STDOUT
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags, pruning_flags, tokenizer_output
from bpelab_tui.commands.shared.console import meter, say, show, show_json
from bpelab_tui.commands.shared.language_files import LanguageFiles

if TYPE_CHECKING:
    from bpelab.analysis.pruning.setting import Setting
    from bpelab.formats.saving.output import Output
    from bpelab.schemes.pipeline.definition import Pipeline

EXAMPLE = """\
bpelab prune -c gpt2/ train.txt --held-out dev.txt --vocab-size 8000 -o small/
bpelab prune -c tokenizer.json en.txt de.txt --vocabulary-threshold 5 -o new.json --id-map map.json
bpelab prune -c tokenizer.model --vocabulary vocab.en --vocabulary-threshold 50 -o en.model"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `prune`."""
    add = parser.add_argument
    parser.is_intermixed = True
    id_flags.add_tokenizer(parser, "the tokenizer")
    add("corpus", nargs="*", metavar=flags.PATH, help="the texts that decide which tokens stay")
    add(
        "--vocabulary-threshold",
        type=flags.count,
        metavar="T",
        help="take out the tokens that are made fewer than T times",
    )
    add("--vocab-size", type=flags.count, metavar="N", help="leave N tokens in all")
    add("--merges", "-m", type=flags.count, metavar="K", help="first cut the table after K merges")
    add(
        "--held-out",
        nargs="+",
        action="extend",
        default=[],
        metavar=flags.PATH,
        help="texts that are only measured, in the order of the corpora",
    )
    add("--vocabulary", metavar=flags.PATH, help="piece<TAB>count lines, for --rule split")
    add("--output", "-o", metavar=flags.PATH, help="the new tokenizer: a file, or a folder as DIR/")
    tokenizer_output.add_form(parser)
    add("--id-map", metavar=flags.PATH, help="write a JSON object from each old id to its new one")
    pruning_flags.add_arguments(parser)
    flags.add_field(parser)
    flags.add_encoding(parser)
    flags.add_limit(parser)
    flags.add_json(parser)


def _check(options: argparse.Namespace) -> None:
    """Refuse the flags that ask for nothing, or that can't go together."""
    is_split = options.rule == "split" or options.vocabulary is not None
    has_limit = options.vocabulary_threshold is not None or options.vocab_size is not None
    is_cut = options.merges is not None
    needs_corpus = is_cut if options.vocabulary is not None else has_limit
    on_stdout = [options.output == STDOUT, options.id_map == STDOUT, options.json]
    problem = None
    if not (has_limit or is_cut or options.vocabulary is not None):
        problem = "say how far to go, with --vocab-size or --vocabulary-threshold"
    elif needs_corpus and not options.corpus:
        problem = "name a corpus" + (", before --held-out" if options.held_out else "")
    elif is_split and options.vocab_size is not None:
        problem = "the split rule keeps every id, so it takes a threshold and not --vocab-size"
    elif options.output is None and (options.to or options.id_map is not None):
        problem = f"{'--to' if options.to else '--id-map'} needs -o"
    elif "" in (options.output, options.id_map):
        problem = "an output needs a name"
    elif sum(on_stdout) > 1:
        problem = "only one of the tokenizer, the map and the JSON can go to standard output"
    if problem:
        raise argparse.ArgumentTypeError(problem)


def _setting(options: argparse.Namespace) -> "Setting":
    from bpelab.analysis.pruning.setting import Setting

    threshold = options.vocabulary_threshold
    if threshold is None and options.vocabulary is not None:
        threshold = 0  # as in SentencePiece, every listed piece then passes
    return Setting(options.merges, (threshold,), options.vocab_size)


def _plan(options: argparse.Namespace, pipeline: "Pipeline", inputs: list[str]) -> "Output":
    """Refuse the outputs that can't work, before the texts are read."""
    from bpelab.formats.saving.output import plan_output
    from bpelab.workbench.pruned_files import check_id_map_path

    source = options.codes
    output = plan_output(options.output, pipeline, source=source, form=options.to, inputs=inputs)
    if options.id_map is not None:
        check_id_map_path(options.id_map, output)
    return output


def run(options: argparse.Namespace) -> None:
    """Count the texts, write the tokeniser if that is asked for, and report."""
    from bpelab.workbench.pruned_files import write_pruned
    from bpelab_tui.commands.shared import id_tuning, ids
    from bpelab_tui.commands.shared.prune_report import PruneReport

    _check(options)
    vocabularies = [] if options.vocabulary is None else [options.vocabulary]
    files = LanguageFiles(options.corpus, vocabularies, options.held_out)
    inputs = id_tuning.inputs_of(options, files)
    pipeline = ids.tokenizer(options, inputs)
    is_split = id_tuning.rule_of(options, pipeline, files) == "split"
    pools = is_split or not files.corpora[1:]
    if not pools:
        files.check()
    output = None if options.output is None else _plan(options, pipeline, inputs)
    setting = _setting(options)
    if output and is_split and setting.thresholds != (None,) and output.form != "sentencepiece":
        raise BpeError("only a SentencePiece .model can hold split pieces", output.destination)

    tuner = id_tuning.read_tuner(options, pipeline, files, pools)
    with meter("pruning", "words", options.progress) as progress:
        tuner.figures(setting, progress)
    report = PruneReport(options, tuner, setting, [""] if pools else files.names)
    report.warn()
    written = None
    if output:
        with meter("checking", "texts", options.progress) as progress:
            written = write_pruned(tuner, setting, output, options.id_map, progress=progress)

    if options.json:
        show_json(report.as_json(written))
    elif STDOUT in (options.output, options.id_map):
        for line in report.lines():
            say(line.rstrip())
    else:
        show(report.lines())
    if written:
        tokenizer_output.say_notes(written)
        say(f"checked by encoding again, and wrote {options.output}")
    else:
        say("nothing was written: -o names the new tokenizer")
