"""Trace words merge by merge. With no words given, they are read from standard input."""

import argparse
from collections.abc import Iterator

from bpelab.approximation import approximation_note
from bpelab.codes import Codes, require_plain
from bpelab.corpus.counting import count_words
from bpelab.encoding.trace import Filter, Trace, trace, words_in
from bpelab.encoding.vocabulary_filter import VocabularySplitter
from bpelab.encoding.vocabulary_fit import fitted
from bpelab.errors import BpeError
from bpelab.formats.codes_files import read_codes
from bpelab.segmenter import kept_units
from bpelab.support.display import show_symbols
from bpelab_tui.commands import Parser, apply_bpe
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.wording import phrases

EXAMPLE = "bpelab explain -c codes lowest best"
_LONGEST_WORD = 2000  # each step repeats the word, so the trace grows with its square


def add_arguments(parser: Parser) -> None:
    parser.is_intermixed = True
    parser.add_argument("words", nargs="*", type=flags.text, metavar="WORD", help="or a sentence")
    flags.add_codes(parser)
    flags.add_codes_format(parser)
    flags.add_merges(parser)
    flags.add_separator(parser, "-s")
    apply_bpe.add_filter(parser)
    flags.add_json(parser)


def _as_json(found: Trace, separator: str, note: str | None) -> dict[str, object]:
    return {
        "word": found.word,
        "start": found.start,
        "steps": [{"rank": s.rank + 1, "merge": s.pair, "symbols": s.symbols} for s in found.steps],
        "not_fired": [
            {"rank": miss.rank + 1, "merge": miss.pair, "lost_to": miss.winner.rank + 1}
            for miss in found.misses
        ],
        "units": found.units,
        "segmented": found.segmented(separator),
        "approximate": note is not None,
        "note": note,
    }


def _as_lines(found: Trace, codes: Codes, separator: str) -> Iterator[str]:
    yield found.word
    rows = [(show_symbols(found.start, codes), "")]
    rows += [(show_symbols(s.symbols, codes), phrases.merge(s.rank, codes)) for s in found.steps]
    yield from columns(rows, "<<", "  ")
    yield from (f"  {phrases.miss(miss, codes)}" for miss in found.misses)
    yield from (f"  the vocabulary splits {phrases.split(*s, separator)}" for s in found.splits)
    sign = "≈" if approximation_note(codes) else "="
    yield f"  {sign} {phrases.segmented(found, codes, separator)}"


def run(options: argparse.Namespace) -> None:
    whole = read_codes(options.codes, format=options.codes_format)
    codes = apply_bpe.cut(whole, options.merges)
    vocabulary = fitted(apply_bpe.filter_vocabulary(options), whole, options.separator)
    by = None
    if kept := kept_units(vocabulary, options.vocabulary_threshold):
        require_plain(codes, "the vocabulary filter", options.codes)
        by = Filter(VocabularySplitter(codes), kept, options.separator)
    words = words_in(" ".join(options.words)) if options.words else [w for w, _ in count_words("-")]
    if any(len(word) > _LONGEST_WORD for word in words):
        raise BpeError(f"a word of more than {_LONGEST_WORD:,} characters is too long to trace")
    traces = [trace(word, codes, by=by) for word in words]
    note = approximation_note(codes)
    if options.json:
        show_json([_as_json(found, options.separator, note) for found in traces])
        return
    lines = [line for found in traces for line in _as_lines(found, codes, options.separator)]
    show([*lines, note] if note else lines)
