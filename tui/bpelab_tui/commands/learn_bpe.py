"""Learn merges from text, and write them as a codes file."""

import argparse
from collections.abc import Iterable

from bpelab.codes import SEPARATOR, Codes, Convention
from bpelab.corpus.counting import Head
from bpelab.corpus.kind import CorpusKind, corpus_kind
from bpelab.errors import BpeError, warn
from bpelab.formats import merge_list
from bpelab.io.atomic import writing
from bpelab.io.stream import open_each
from bpelab.schemes.base import Task
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.training.log import learn_with_log
from bpelab.words import WordCounts, combine, frequent
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import meter, say, say_raw

EXAMPLE = "bpelab learn-bpe -s 32000 < train.tok > codes"
LEARNING_FLAGS = (
    "--input --output --symbols --min-frequency --total-symbols --num-workers --verbose --help"
)


def add_learning(parser: Parser) -> None:
    add = parser.add_argument
    add("--symbols", "-s", type=int, default=10_000, metavar="N", help="merges (default: 10000)")
    add(
        "--min-frequency",
        type=int,
        default=2,
        metavar="N",
        help="stop when no pair occurs N times (default: 2)",
    )
    add("--total-symbols", "-t", action="store_true", help="--symbols counts the characters too")
    add("--verbose", "-v", action="store_true", help="log each merge with its frequency")
    add("--textbook", action="store_true", help="learn with no word-end marker")
    add("--extend", metavar=flags.PATH, help="keep these codes, and learn --symbols more")
    flags.add_codes_format(parser, " (for --extend)")
    add(
        "--min-word-count",
        type=flags.count,
        default=0,
        metavar="N",
        help="save memory by dropping words rarer than N first; the codes may then differ",
    )
    flags.add_reading(parser)


def add_arguments(parser: Parser) -> None:
    parser.inherited_flags = f"{LEARNING_FLAGS} --dict-input"
    flags.add_input(parser)
    flags.add_output(parser, "the codes")
    parser.add_argument("--dict-input", action="store_true", help="the input is `word count` lines")
    add_learning(parser)


def base_of(options: argparse.Namespace) -> Codes:
    if not options.extend:
        return Codes((), Convention.TEXTBOOK if options.textbook else Convention.ATTACHED)
    from bpelab.formats.codes_files import read_codes

    base = read_codes(options.extend, format=options.codes_format)
    Tokenizer.of(base).require(Task.LEARN, options.extend)
    if options.textbook and base.convention is not Convention.TEXTBOOK:
        raise BpeError("these codes mark word ends, which --textbook would not", options.extend)
    return base


def _warn_of_kinds(heads: Iterable[Head], separator: str) -> set[CorpusKind]:
    """Warn once of each kind of file that isn't tokenised text, and return those kinds."""
    kinds = set()
    for head in heads:
        kind = corpus_kind(head.data, separator)
        if kind is not None and kind not in kinds:
            kinds.add(kind)
            warn(kind.warning(head.file))
    return kinds


def learn_with(
    options: argparse.Namespace, words: WordCounts, base: Codes, heads: Iterable[Head] = ()
) -> Codes:
    """Learn as the options say. `heads` are the first bytes of the files that were counted."""
    kinds = _warn_of_kinds(heads, getattr(options, "separator", SEPARATOR))
    kept = frequent(words, options.min_word_count) if options.min_word_count > 1 else words
    if dropped := len(words) - len(kept):
        warn(
            f"dropped {dropped:,} of {plural(len(words), 'distinct word')} as too rare, "
            "so the codes may differ from those of the whole text"
        )
    with meter("learning", "merges", options.progress, not options.verbose) as progress:
        codes = learn_with_log(
            kept,
            base,
            options.symbols,
            options.min_frequency,
            total_symbols=options.total_symbols,
            verbose=options.verbose,
            say=say_raw,
            progress=progress,
            is_text=kinds <= {CorpusKind.UNTOKENISED},
        )
    if options.extend:
        from bpelab.analysis.comparison import changed_words

        changes = changed_words(Tokenizer.of(base), Tokenizer.of(codes), words, 0)
        say(
            f"added {plural(len(codes) - len(base), 'merge')} to {len(base):,}: {changes.words:,} "
            f"of {plural(len(words), 'distinct word')} now segment differently"
        )
    return codes


def _read_lists(options: argparse.Namespace) -> WordCounts:
    from bpelab.formats.vocabulary import parse_word_counts
    from bpelab.io.inputs import expand

    return combine(map(parse_word_counts, open_each(expand(options.input), options.encoding)))


def run(options: argparse.Namespace) -> None:
    base = base_of(options)
    with writing(options.output) as write:
        if options.dict_input:
            codes = learn_with(options, _read_lists(options), base)
        else:
            with flags.cluster(options) as client:
                census = flags.census(options.input, options, client)
            codes = learn_with(options, census.words, base, census.heads)
        write(merge_list.render(codes).encode())
