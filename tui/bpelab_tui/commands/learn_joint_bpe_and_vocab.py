"""Learn one merge table on several texts, and write each text's vocabulary under it."""

import argparse
from contextlib import ExitStack

from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.vocabularies.vocabulary import render_vocabulary
from bpelab.io.atomic import writing
from bpelab.segmenter import vocabulary_of
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import balancing, flags, learning

EXAMPLE = """\
bpelab learn-joint-bpe-and-vocab -i train.en train.de -s 32000 -o codes \\
    --write-vocabulary vocab.en vocab.de"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `learn-joint-bpe-and-vocab`."""
    parser.inherited_flags = f"{learning.LEARNING_FLAGS} --separator --write-vocabulary"
    flags.add_input(parser, required=True, help="one file, folder or quoted glob for each language")
    flags.add_output(parser, "the codes", required=True)
    parser.add_argument(
        "--write-vocabulary",
        nargs="+",
        required=True,
        metavar=flags.PATH,
        help="one vocabulary for each input",
    )
    flags.add_separator(parser)
    learning.add_learning(parser)


def run(options: argparse.Namespace) -> None:
    """Count the inputs, learn, and write the codes and the vocabularies."""
    if len(options.input) != len(options.write_vocabulary):
        raise BpeError("the number of input files and vocabulary files must match")
    balancing.balance_of(options)  # a fault in it is found before the counting
    base = learning.starting_codes(options)
    with ExitStack() as stack:
        write_codes = stack.enter_context(writing(options.output))
        writers = [stack.enter_context(writing(path)) for path in options.write_vocabulary]
        with flags.cluster(options) as client:
            dev_texts = learning.count_dev_texts(options, client)
            counted = [flags.count_inputs(path, options, client) for path in options.input]
        languages = [counts.words for counts in counted]
        heads = [head for counts in counted for head in counts.heads]
        is_text = learning.warn_of_kinds(options, heads, options.separator)
        codes = learning.learn_with(options, languages, dev_texts, base, is_text)
        write_codes(merge_list.render(codes).encode())
        tokenizer = Tokenizer.of(codes, options.separator)
        for words, write in zip(languages, writers, strict=True):
            write(render_vocabulary(vocabulary_of(words, tokenizer)).encode())
