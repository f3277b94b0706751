"""Compare tokenizers of any kind on corpora: their lengths, their costly words, their overlap.

Each argument of -i is one corpus, which is read as `encode` reads it.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, get_args

from bpelab.analysis.queries import MeasureName
from bpelab.errors import warn
from bpelab.io.atomic import write_text
from bpelab.io.stream import STDIN
from bpelab.support.display import plural, text_width, visible
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, columns

if TYPE_CHECKING:
    from bpelab.analysis.compare.cutters import Cutter
    from bpelab_tui.report.comparison import Report

EXAMPLE = """\
bpelab compare -c gpt2.json llama3.tiktoken codes -i dev.en dev.de dev.zh
bpelab compare -c a.json b.model -i dev.* --measure tokens --to latex -o table.tex
bpelab compare -c a.json b.model -i dev.de --words"""

_MEASURES: tuple[MeasureName, ...] = get_args(MeasureName)
_USUAL_MEASURES: tuple[MeasureName, ...] = ("tokens", "bytes-per-token")
_USUAL_LIMIT = 10
_USUAL_WIDTH = 100
_READING_FLAGS = ("input", "field", "encoding", "whole", "cluster", "num_workers", "progress")


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `compare`."""
    add = parser.add_argument
    sources = "the tokenizers: files, models' folders or hf:owner/name"
    add(
        "--codes", "-c", nargs="+", action="extend", metavar=flags.PATH, required=True, help=sources
    )
    corpora = "the corpora: each a file, a folder or a quoted glob (default: standard input)"
    add("--input", "-i", nargs="+", action="extend", metavar=flags.PATH, help=corpora)
    reports = parser.add_mutually_exclusive_group()
    reports.add_argument(
        "--measure",
        nargs="+",
        action="extend",
        choices=(*_MEASURES, "all"),
        metavar="NAME",
        help=f"the tables to print: {', '.join(_MEASURES)} or all",
    )
    reports.add_argument(
        "--words", action="store_true", help="list the words that cost each tokenizer most"
    )
    reports.add_argument("--shared", action="store_true", help="count the tokens that they share")
    reports.add_argument("--text", type=flags.text, help="show how each cuts this text")
    add("--limit", type=flags.count, metavar="N", help="with --words: rows in a list (default: 10)")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument(
        "--to",
        choices=("table", "markdown", "latex", "csv", "json"),
        help="the format; csv and json have every measure (default: by -o's suffix, or table)",
    )
    formats.add_argument("--json", action="store_const", dest="to", const="json", help="print JSON")
    flags.add_output(parser, "the report")
    flags.add_pattern(parser)
    flags.add_codes_format(parser)
    add("--whole", action="store_true", help="each file is one document, and not each line")
    id_flags.add_no_special(parser)
    flags.add_field(parser)
    flags.add_encoding(parser)
    flags.add_workers(parser)


def _check(options: argparse.Namespace) -> None:
    """Refuse the flags that would be ignored."""
    from bpelab_tui.wording.lined_up import LONGEST_TEXT

    reads_no_corpus = options.shared or options.text is not None
    given = [name for name in _READING_FLAGS if getattr(options, name)]
    problem = None
    if reads_no_corpus and given:
        report = "--shared" if options.shared else "--text"
        problem = f"{report} reads no corpus, so it takes no --{given[0].replace('_', '-')}"
    elif options.shared and len(options.codes) < 2:
        problem = "--shared needs two tokenizers or more"
    elif options.shared and options.no_special:
        problem = "--shared leaves special tokens out, with or without --no-special"
    elif options.limit is not None and not options.words:
        problem = "--limit is for --words"
    elif options.limit == 0:
        problem = "--limit must be 1 or more"
    elif options.measure and options.to in ("csv", "json"):
        problem = f"{options.to} has every measure, so it takes no --measure"
    elif options.text is not None and options.to not in ("table", "json"):
        problem = f"--text is printed as a table or as JSON, not as {options.to}"
    elif len(options.text or "") > LONGEST_TEXT:
        problem = f"--text takes up to {LONGEST_TEXT:,} characters"
    elif [*options.codes, *([] if reads_no_corpus else options.input or [STDIN])].count(STDIN) > 1:
        problem = "only one tokenizer or corpus can be standard input"
    if problem:
        raise argparse.ArgumentTypeError(problem)


def _measured(
    options: argparse.Namespace, names: tuple[str, ...], cutters: Sequence["Cutter"]
) -> "Report":
    from bpelab.analysis.compare.figures import Comparison
    from bpelab.analysis.compare.tallying import tally_each
    from bpelab_tui.commands.shared.compared import open_texts, short_names
    from bpelab_tui.report.comparison import measures_report

    with open_texts(options, rounds=len(cutters)) as texts:
        counted = tuple(tally_each(list(zip(cycle(cutters), texts)), options.num_workers))
    tallies = tuple(counted[place :: len(cutters)] for place in range(len(cutters)))
    comparison = Comparison(names, short_names(options.input), tallies)
    wanted = options.measure or list(_USUAL_MEASURES)
    if not options.measure and len(options.input) > 1:
        wanted.append("relative-cost")
    return measures_report(comparison, _MEASURES if "all" in wanted else [*dict.fromkeys(wanted)])


def _costly_words(
    options: argparse.Namespace, names: tuple[str, ...], cutters: Sequence["Cutter"]
) -> "Report":
    from bpelab.analysis.compare.costly_words import word_costs
    from bpelab_tui.commands.shared.compared import open_texts, short_names
    from bpelab_tui.report.comparison import WordList, words_report

    limit = _USUAL_LIMIT if options.limit is None else options.limit
    lists = []
    notes = []
    with open_texts(options, rounds=1) as texts:
        for corpus, text in zip(short_names(options.input), texts, strict=True):
            costs = word_costs(text, cutters)
            for tokenizer in range(len(cutters)):
                lists.append(WordList(tokenizer, corpus, costs.costliest(tokenizer, limit)))
                if lossy := costs.lossy_words(tokenizer):
                    notes.append(
                        f"{names[tokenizer]} drops or doesn't know some of {plural(lossy, 'word')} "
                        f"of {corpus} (*), where no other is held to its length."
                    )
    report = words_report(names, sorted(lists, key=lambda each: each.tokenizer))
    return report._replace(notes=[*report.notes, *notes])


def _width() -> int:
    is_terminal = os.isatty(STDOUT_DESCRIPTOR)
    return (os.get_terminal_size(STDOUT_DESCRIPTOR).columns if is_terminal else 0) or _USUAL_WIDTH


def _cut_text(text: str, names: Sequence[str], cutters: Sequence["Cutter"], as_json: bool) -> str:
    from bpelab_tui.wording.json_text import safe_json
    from bpelab_tui.wording.lined_up import LinedUp

    cuts = [cutter.cut(text) for cutter in cutters]
    for name, cutter in zip(names, cutters, strict=True):
        if cutter.loses_text(text):
            warn(f"{name} drops or doesn't know some of this text, which flatters it")
    if as_json:
        return safe_json(
            [
                {"tokenizer": name, "tokens": [_escaped(token.text) for token in tokens]}
                for name, tokens in zip(names, cuts, strict=True)
            ]
        )
    counts = [f"{len(tokens):,}" for tokens in cuts]
    labels = columns(list(zip(names, counts, strict=True)), "<>")
    room = max(_width() - text_width(labels[0]) - 1, _USUAL_WIDTH // 4)
    blocks = []
    for block in LinedUp(text, cuts).wrapped(room):
        rows = ("".join(cell.text for cell in cells).rstrip() for cells in block)
        blocks.append("".join(f"{label} {row}\n" for label, row in zip(labels, rows, strict=True)))
    return "\n".join(blocks)


def _escaped(text: str) -> str:
    r"""Write each byte that is only part of a character as `\xe4`, since JSON can't hold it."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _as_tables(report: "Report") -> Iterator[str]:
    for table in report.tables:
        lines = [
            visible(table.title),
            *columns([table.headings, *table.rows], table.alignments, "  "),
        ]
        yield "".join(f"{line}\n" for line in lines)
    if report.notes:
        yield "".join(f"{visible(note)}\n" for note in report.notes)


def run(options: argparse.Namespace) -> None:
    """Write the report that the flags ask for."""
    from bpelab.formats.model_folders import files_read_with
    from bpelab.io.overwrite import refuse_overwriting
    from bpelab_tui.commands.shared.compared import read_cutters, short_names
    from bpelab_tui.report import comparison as reports
    from bpelab_tui.wording.measures import ASSUMED_PARALLEL, format_of_name

    options.to = options.to or format_of_name(options.output) or "table"
    _check(options)
    refuse_overwriting(
        [options.output], [f for path in options.codes for f in files_read_with(path)]
    )
    options.input = options.input or [STDIN]
    names = short_names(options.codes)
    cutters = read_cutters(options)
    if options.text is not None:
        write_text(options.output, _cut_text(options.text, names, cutters, options.to == "json"))
        return
    if options.shared:
        from bpelab.analysis.compare.shared_tokens import SharedTokens

        report = reports.shared_report(names, SharedTokens(cutters))
    else:
        report = (_costly_words if options.words else _measured)(options, names, cutters)
    if options.to == "table":
        write_text(options.output, "\n".join(_as_tables(report)))
        return
    if options.to in ("csv", "json"):
        for note in report.notes:
            if note != ASSUMED_PARALLEL:
                warn(note)
    write_text(options.output, reports.written(report, options.to))
