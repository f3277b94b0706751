"""Learn merges from text, and write them as a codes file."""

import argparse

from bpelab.codes import SEPARATOR
from bpelab.corpus.blocks import as_text
from bpelab.corpus.kind import CorpusKind, word_list_kind
from bpelab.errors import warn
from bpelab.formats import merge_list
from bpelab.formats.sniff import HEAD_BYTES
from bpelab.io.atomic import writing
from bpelab.io.inputs import expand
from bpelab.io.stream import open_each
from bpelab.words import WordCounts, combine
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, learning

EXAMPLE = "bpelab learn-bpe -s 32000 < train.tok > codes"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `learn-bpe`."""
    parser.inherited_flags = f"{learning.LEARNING_FLAGS} --dict-input"
    flags.add_input(parser)
    flags.add_output(parser, "the codes")
    parser.add_argument("--dict-input", action="store_true", help="the input is `word count` lines")
    learning.add_learning(parser)


def _read_word_lists(options: argparse.Namespace) -> WordCounts:
    """Add up the word-count lists, with a warning if one seems to be a vocabulary."""
    from bpelab.formats.vocabularies.vocabulary import parse_word_counts

    lists = []
    vocabularies = []
    for stream in as_text(open_each(expand(options.input), options.encoding), options.field):
        if word_list_kind(stream.peek(HEAD_BYTES), SEPARATOR) is CorpusKind.VOCABULARY:
            vocabularies.append(stream.name)
        lists.append(parse_word_counts(stream))
    if vocabularies:
        warn(CorpusKind.VOCABULARY.warning(vocabularies[0]))
    return combine(lists)


def run(options: argparse.Namespace) -> None:
    """Count the input, learn, and write the codes."""
    base = learning.starting_codes(options)
    with writing(options.output) as write:
        if options.dict_input:
            words = _read_word_lists(options)
            is_text = True
        else:
            with flags.cluster(options) as client:
                counts = flags.count_inputs(options.input, options, client)
            words = counts.words
            is_text = learning.warn_of_kinds(options, counts.heads, SEPARATOR)
        codes = learning.learn_with(options, words, base, is_text)
        write(merge_list.render(codes).encode())
