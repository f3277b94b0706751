"""List the units of a text by falling count, as `unit count` lines or as a model's dictionary.

With -c, list the tokens that `encode` gives, as SentencePiece's `piece<TAB>count` lines.
"""

import argparse
from collections import Counter
from collections.abc import Mapping

from bpelab.corpus.blocks import as_text
from bpelab.errors import warn
from bpelab.formats.vocabularies.vocabulary import VOCABULARY_FORMATS, render_counts
from bpelab.io.atomic import writing
from bpelab.io.inputs import expand, reporting_to
from bpelab.io.stream import open_each
from bpelab.words import WordCounts, ranked
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags
from bpelab_tui.commands.shared.console import meter

EXAMPLE = """\
bpelab get-vocab < train.bpe > vocab
bpelab get-vocab --to fairseq -i train.en.bpe train.de.bpe -o dict.txt
bpelab get-vocab -c tokenizer.model < train.en > vocab.en"""
_PLAIN = "vocab"


def add_arguments(parser: Parser) -> None:
    """Add the command's arguments."""
    parser.inherited_flags = "--input --output --help"
    add = parser.add_argument
    flags.add_input(parser)
    flags.add_output(parser, "the vocabulary")
    add(
        "--to",
        choices=VOCABULARY_FORMATS,
        default=_PLAIN,
        help="a toolkit's dictionary, of the tokens as it splits them (default: vocab)",
    )
    add(
        "--every-character",
        action="store_true",
        help="in a dictionary: list each character with and without the separator",
    )
    id_flags.add_tokenizer(parser, "list this tokenizer's tokens in raw text", required=False)
    flags.add_separator(parser)
    flags.add_reading(parser)


def _count_units(options: argparse.Namespace) -> WordCounts:
    with flags.cluster(options) as client:
        return flags.count_inputs(options.input, options, client).words


def _count_for_marian(options: argparse.Namespace) -> Counter[str]:
    from bpelab.formats.vocabularies.dictionaries import count_for_marian

    if options.columns:
        raise argparse.ArgumentTypeError("Marian splits at spaces alone, so --columns can't apply")
    if options.cluster:
        warn("Marian's tokens are counted in this process, not on the cluster")
    with meter("counting", "MB", options.progress) as progress:
        files = expand(options.input)
        streams = as_text(open_each(files, options.encoding), options.field)
        return count_for_marian(streams, reporting_to(progress, files))


def _dictionary(options: argparse.Namespace) -> str:
    from bpelab.formats.vocabularies.dictionaries import (
        MARIAN,
        render_dictionary,
        with_every_character,
    )
    from bpelab.schemes.notation import Notation

    units: Mapping[str, int]
    units = _count_for_marian(options) if options.to == MARIAN else dict(_count_units(options))
    if options.every_character:
        units = with_every_character(units, Notation(options.separator))
    return render_dictionary(units, options.to)


def _piece_counts(options: argparse.Namespace) -> bytes:
    from bpelab.corpus.text_counts import id_counts
    from bpelab.encoding.ids.readings import reading_of
    from bpelab.formats.model_folders import files_read_with
    from bpelab.formats.vocabularies.piece_counts import render_piece_counts
    from bpelab.io.overwrite import refuse_overwriting
    from bpelab_tui.commands.shared import ids, training

    if options.to != _PLAIN or options.columns:
        raise argparse.ArgumentTypeError(
            "with -c, neither --to nor --columns can apply; "
            "`bpelab convert TOKENIZER --to fairseq` writes a tokenizer's dictionary"
        )
    refuse_overwriting([options.output], files_read_with(options.codes))
    pipeline = ids.tokenizer(options, options.input)
    (text,) = training.count_texts(options, [options.input], reading_of(pipeline))
    return render_piece_counts(pipeline, id_counts(pipeline.model, text))


def run(options: argparse.Namespace) -> None:
    """Count the input, and write its vocabulary."""
    if options.every_character and options.to == _PLAIN:
        raise argparse.ArgumentTypeError("--every-character needs --to fairseq, marian or sockeye")
    if options.pattern is not None and options.codes is None:
        raise argparse.ArgumentTypeError("--pattern needs a tokenizer, named with -c")
    with writing(options.output) as write:
        if options.codes is not None:
            write(_piece_counts(options))
        elif options.to == _PLAIN:
            write(render_counts(ranked(_count_units(options))))
        else:
            write(_dictionary(options).encode())
