"""What `learn-bpe` and `learn-joint-bpe-and-vocab` share: their flags, and the learning itself."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bpelab.codes import Codes, Convention
from bpelab.corpus.counting import Head
from bpelab.corpus.kind import SYNTAX_KINDS, CorpusKind, corpus_kind
from bpelab.errors import BpeError, warn
from bpelab.io.inputs import expand
from bpelab.io.stream import name_of
from bpelab.schemes.base import Task
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE
from bpelab.training.log import learn_with_log
from bpelab.training.plan import LearningPlan
from bpelab.words import WordCounts, combine, frequent
from bpelab_tui.commands.shared import balancing, flags
from bpelab_tui.commands.shared.console import meter, say, say_raw

if TYPE_CHECKING:
    from distributed import Client

USUAL_SYMBOLS = 10_000
USUAL_MIN_FREQUENCY = 2
# Those that subword-nmt's two commands share.
LEARNING_FLAGS = (
    "--input --output --symbols --min-frequency --total-symbols --num-workers --verbose --help"
)


def add_learning(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how much to learn, and from what."""
    add = parser.add_argument
    add(
        "--symbols",
        "-s",
        type=int,
        default=USUAL_SYMBOLS,
        metavar="N",
        help="merges (default: 10000)",
    )
    add(
        "--min-frequency",
        type=int,
        default=USUAL_MIN_FREQUENCY,
        metavar="N",
        help="stop when no pair occurs N times (default: 2)",
    )
    add("--total-symbols", "-t", action="store_true", help="--symbols counts the characters too")
    add("--verbose", "-v", action="store_true", help="log each merge with its frequency")
    add("--textbook", action="store_true", help="learn with no word-end marker")
    add("--extend", metavar=flags.PATH, help="keep this table, and learn --symbols more")
    flags.add_codes_format(parser, " (for --extend)")
    add(
        "--min-word-count",
        type=flags.count,
        default=0,
        metavar="N",
        help="save memory by dropping words rarer than N first; the codes may then differ",
    )
    flags.add_reading(parser)
    balancing.add_balance(parser)


def starting_codes(options: argparse.Namespace) -> Codes:
    """Return the codes that learning goes on from: those of --extend, or none."""
    if not options.extend:
        return Codes((), Convention.TEXTBOOK if options.textbook else Convention.ATTACHED)
    from bpelab.formats.codes_files import read_codes

    return learnable(options, read_codes(options.extend, format=options.codes_format))


def learnable(options: argparse.Namespace, base: Codes) -> Codes:
    """Return the codes that --extend names, or refuse them if learning can't go on from them."""
    Tokenizer.of(base).require(Task.LEARN, options.extend)
    if options.textbook and base.convention is not Convention.TEXTBOOK:
        raise BpeError("these codes mark word ends, which --textbook would not", options.extend)
    return base


def warn_of_kinds(options: argparse.Namespace, heads: Sequence[Head], separator: str) -> bool:
    """Warn once of each kind of input that isn't tokenised text; return whether all of it is text.

    `heads` are the first bytes of the first few files, which were kept as they were counted.
    """
    kinds: set[CorpusKind] = set()
    for head in heads:
        kind = corpus_kind(head.data, separator)
        if options.field is not None and kind in SYNTAX_KINDS:
            continue
        if kind is not None and kind not in kinds:
            kinds.add(kind)
            warn(kind.warning(head.file))
    seen = {head.file for head in heads}
    later_files = [path for path in expand(options.input) if name_of(path) not in seen]
    if later_files and options.field is None:
        from bpelab.corpus.strays import stray_warnings

        for warning in stray_warnings(later_files, options.encoding, separator, known=kinds):
            warn(warning)
    return kinds <= {CorpusKind.UNTOKENISED}


def without_rare_words(options: argparse.Namespace, texts: list[WordCounts]) -> list[WordCounts]:
    """Drop from each text the words that --min-word-count rules out, with a warning."""
    if options.min_word_count <= 1:
        return texts
    kept = [frequent(words, options.min_word_count) for words in texts]
    distinct = sum(map(len, texts))
    if dropped := distinct - sum(map(len, kept)):
        warn(
            f"dropped {dropped:,} of {plural(distinct, 'distinct word')} as too rare, "
            "so the codes may differ from those of the whole text"
        )
    return kept


def count_dev_texts(options: argparse.Namespace, client: "Client | None") -> list[WordCounts]:
    """Count the dev texts of --parity."""
    counted = [flags.count_inputs(path, options, client) for path in options.parity or ()]
    balancing.check_dev_texts(options, [(len(text.words), text.lines) for text in counted])
    return [text.words for text in counted]


def learn_with(
    options: argparse.Namespace,
    texts: list[WordCounts],
    dev_texts: list[WordCounts],
    base: Codes,
    is_text: bool,
) -> Codes:
    """Learn on from `base` as the options say, with subword-nmt's log on standard error."""
    balance = balancing.balance_of(options)
    if balance == NO_BALANCE:
        texts = [combine(texts)]
    end = Tokenizer.of(base).alphabet.end
    kept = without_rare_words(options, texts)
    plan = LearningPlan(kept, end, balance=balance, measured=dev_texts)
    balancing.say_weights(options, plan)
    with meter("learning", "merges", options.progress, not options.verbose) as progress:
        codes = learn_with_log(
            plan,
            base,
            options.symbols,
            options.min_frequency,
            total_symbols=options.total_symbols,
            verbose=options.verbose,
            say=say_raw,
            progress=progress,
            is_text=is_text,
            say_standing=partial(balancing.say_standing, options) if dev_texts else None,
        )
    if options.extend:
        from bpelab.analysis.comparison import changed_words

        words = combine(texts)
        changes = changed_words(Tokenizer.of(base), Tokenizer.of(codes), words, 0)
        say(
            f"added {plural(len(codes) - len(base), 'merge')} to {len(base):,}: {changes.words:,} "
            f"of {plural(len(words), 'distinct word')} now segment differently"
        )
    return codes
