"""Trace words merge by merge. With no words given, they are read from standard input.

A byte-level or SentencePiece tokenizer gets the text exactly as it is given, and shows its real
tokens and ids.
"""

import argparse
from collections.abc import Iterator

from bpelab.corpus.counting import count_words
from bpelab.encoding.trace import Trace, trace
from bpelab.encoding.vocabulary_filter import Makers, VocabularyFilter
from bpelab.encoding.vocabulary_fit import fitted
from bpelab.errors import BpeError
from bpelab.formats.codes_files import read_table
from bpelab.io.stream import STDIN
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Notation
from bpelab.segmenter import kept_units
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags
from bpelab_tui.commands.shared.applying import add_filter, filter_vocabulary, first_merges
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.wording import phrases
from bpelab_tui.wording.approximation import approximation_note

EXAMPLE = """\
bpelab explain -c codes lowest best
bpelab explain -c tokenizer.json 'In 2024'"""
_LONGEST_WORD = 2000  # each step repeats the word, so the trace grows with its square


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `explain`."""
    parser.is_intermixed = True
    parser.add_argument("words", nargs="*", type=flags.text, metavar="WORD", help="or a sentence")
    flags.add_codes(parser)
    flags.add_codes_format(parser)
    flags.add_merges(parser)
    flags.add_separator(parser, "-s")
    add_filter(parser)
    flags.add_pattern(parser)
    id_flags.add_no_special(parser)
    parser.add_argument(
        "--ids",
        action="store_true",
        help="run every step of a character-level tokenizer.json, and don't take it as codes",
    )
    flags.add_json(parser)


def _as_json(found: Trace, separator: str, note: str | None) -> dict[str, object]:
    return {
        "word": found.word,
        "start": found.start,
        "steps": [
            {"rank": step.rank + 1, "merge": step.pair, "symbols": step.symbols}
            for step in found.steps
        ],
        "not_fired": [
            {"rank": miss.rank + 1, "merge": miss.pair, "lost_to": miss.winner.rank + 1}
            for miss in found.misses
        ],
        "units": found.units,
        "segmented": Notation(separator).join(found.units),
        "approximate": note is not None,
        "note": note,
    }


def _as_lines(found: Trace, tokenizer: Tokenizer) -> Iterator[str]:
    spelled = tokenizer.alphabet.show
    yield found.word
    rows = [(spelled(*found.start), "")]
    rows += [(spelled(*step.symbols), phrases.merge(step.rank, tokenizer)) for step in found.steps]
    yield from columns(rows, "<<", "  ")
    for miss in found.misses:
        yield f"  {phrases.miss(miss, tokenizer)}"
    for unit, parts in found.splits:
        yield f"  the vocabulary splits {phrases.split(unit, parts, tokenizer)}"
    sign = "≈" if approximation_note(tokenizer) else "="
    yield f"  {sign} {phrases.segmented(found, tokenizer)}"


def run(options: argparse.Namespace) -> None:
    """Print each word's trace."""
    if options.ids:
        from bpelab_tui.commands.shared.token_traces import explain_tokens, read_whole

        explain_tokens(options, *read_whole(options), _LONGEST_WORD)
        return
    codes = read_table(options.codes, options.codes_format, options.pattern)
    whole = Tokenizer.of(codes)
    # A character-level tokenizer.json can be applied as codes, and so it is taken for them.
    if not whole.can(Task.APPLY) and whole.pipeline is not None:
        from bpelab_tui.commands.shared.token_traces import explain_tokens

        if options.vocabulary:
            whole.require(Task.FILTER, options.codes)
        explain_tokens(options, whole.pipeline, codes.merges, _LONGEST_WORD)
        return
    tokenizer = Tokenizer.of(first_merges(codes, options.merges), options.separator)
    vocabulary = fitted(filter_vocabulary(options), tokenizer)
    vocabulary_filter = None
    if kept := kept_units(vocabulary, options.vocabulary_threshold):
        tokenizer.require(Task.FILTER, options.codes)
        vocabulary_filter = VocabularyFilter(Makers(tokenizer), kept)
    if options.words:
        words = tokenizer.words(" ".join(options.words))
    else:
        words = [word for word, _ in count_words(STDIN)]
    if any(len(word) > _LONGEST_WORD for word in words):
        raise BpeError(f"a word of more than {_LONGEST_WORD:,} characters is too long to trace")
    traces = [trace(word, tokenizer, filter=vocabulary_filter) for word in words]
    note = approximation_note(tokenizer)
    if options.json:
        show_json([_as_json(found, options.separator, note) for found in traces])
        return
    lines = [line for found in traces for line in _as_lines(found, tokenizer)]
    show([*lines, note] if note else lines)
