"""Compare two merge tables: shared, missing and moved merges, and the words that change."""

import argparse
from collections.abc import Iterator

from bpelab.analysis.comparison import Comparison, WordChanges, changed_words, compare
from bpelab.codes import Codes
from bpelab.errors import warn
from bpelab.formats.codes_files import read_codes
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.commands.shared.corpora import read_corpus, usable_with
from bpelab_tui.wording import phrases
from bpelab_tui.wording.approximation import approximation_note

EXAMPLE = "bpelab diff old.codes new.codes dev.tok"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `diff`."""
    parser.is_intermixed = True
    parser.add_argument("a", metavar=flags.PATH, help="table A")
    parser.add_argument("b", metavar=flags.PATH, help="table B")
    parser.add_argument(
        "corpus", nargs="?", metavar=flags.PATH, help="a text, to see which words change"
    )
    flags.add_codes_format(parser, "; given twice, for A and then B", action="append")
    flags.add_limit(parser)
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)
    flags.add_json(parser)


def _as_json(a: Codes, b: Codes, found: Comparison, changes: WordChanges | None) -> object:
    fields = ("word", "count", "a", "b")
    return {
        "shared": found.shared,
        "diverges_at": None if found.diverges_at is None else found.diverges_at + 1,
        "same_convention": found.same_convention,
        "only_a": [{"rank": rank + 1, "merge": a.merges[rank]} for rank in found.only_a],
        "only_b": [{"rank": rank + 1, "merge": b.merges[rank]} for rank in found.only_b],
        "moved": [
            {"merge": a.merges[in_a], "a": in_a + 1, "b": in_b + 1} for in_a, in_b in found.moved
        ],
        "reordered": found.reordered,
        "changed_words": changes and changes.words,
        "changed_occurrences": changes and changes.occurrences,
        "words": changes and [dict(zip(fields, row, strict=True)) for row in changes.commonest],
    }


def _lists(a: Tokenizer, b: Tokenizer, found: Comparison, limit: int) -> Iterator[str]:
    def pair(tokenizer: Tokenizer, rank: int) -> str:
        return tokenizer.alphabet.show(*tokenizer.codes.merges[rank])

    lists = {
        "only in A": [(f"{rank + 1:,}", pair(a, rank)) for rank in found.only_a[:limit]],
        "only in B": [(f"{rank + 1:,}", pair(b, rank)) for rank in found.only_b[:limit]],
        "moved farthest": [
            (f"{in_a + 1:,} → {in_b + 1:,}", pair(a, in_a)) for in_a, in_b in found.moved[:limit]
        ],
    }
    for title, rows in lists.items():
        if rows:
            yield from ["", f"{title}:", *columns(rows, "><", "  ")]


def _other_differences(a: Tokenizer, b: Tokenizer) -> list[str]:
    """What differs between two tokenisers with ids, apart from their merges."""
    first, second = a.pipeline, b.pipeline
    if first is None or second is None:
        return []
    parts = {
        "added tokens": (first.added_tokens, second.added_tokens),
        "normalizers": (first.normalizers, second.normalizers),
        "pre-tokenizers": (first.pre_tokenizers, second.pre_tokenizers),
        "templates": (first.template, second.template),
    }
    differences = [name for name, (in_a, in_b) in parts.items() if in_a != in_b]
    shared = first.ids.keys() & second.ids.keys()
    if renumbered := sum(first.ids[token] != second.ids[token] for token in shared):
        differences.append(f"the ids of {plural(renumbered, 'shared token')}")
    return differences


def run(options: argparse.Namespace) -> None:
    """Print the comparison."""
    formats = options.codes_format or [None]
    if len(formats) > 2:
        raise argparse.ArgumentTypeError("--codes-format is given once, or once for each table")
    a = Tokenizer.of(read_codes(options.a, format=formats[0]), options.separator)
    b = Tokenizer.of(read_codes(options.b, format=formats[-1]), options.separator)
    words = read_corpus(usable_with(options.corpus, a, b), options)
    for path, tokenizer in ((options.a, a), (options.b, b)):
        if words and (note := approximation_note(tokenizer)):
            warn(f"{path}: {note}")
    if differences := _other_differences(a, b):
        warn(f"only the merges are compared, but the files also differ in {', '.join(differences)}")
    found = compare(a, b)
    changes = changed_words(a, b, words, options.limit) if words else None
    if options.json:
        show_json(_as_json(a.codes, b.codes, found, changes))
        return
    headings = [
        (label, f"{path}: {codes.format}, {plural(len(codes), 'merge')}")
        for label, path, codes in (("A", options.a, a.codes), ("B", options.b, b.codes))
    ]
    lines = columns([*headings, *phrases.comparison(a, b, found, changes)], "<<")
    lines += _lists(a, b, found, options.limit)
    if changes and changes.commonest:
        rows = [
            (f"{count:,}", under_a, under_b) for _, count, under_a, under_b in changes.commonest
        ]
        lines += [
            "",
            "commonest words that change:",
            *columns([("count", "A", "B"), *rows], "><<", "  "),
        ]
    show(lines)
