"""Learn merges from text, and write them as a codes file or as a tokenizer with ids."""

import argparse

from bpelab.codes import SEPARATOR, Codes
from bpelab.corpus.blocks import as_text
from bpelab.corpus.kind import CorpusKind, word_list_kind
from bpelab.errors import warn
from bpelab.formats import merge_list
from bpelab.formats.sniff import HEAD_BYTES
from bpelab.io.atomic import writing
from bpelab.io.inputs import expand
from bpelab.io.stream import open_each
from bpelab.schemes.trainers.registry import SUBWORD_NMT
from bpelab.words import WordCounts, combine
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import balancing, flags, learning, scheme_flags
from bpelab_tui.commands.shared.scheme_flags import refuse_flags
from bpelab_tui.commands.shared.tokenizer_output import add_form

EXAMPLE = """\
bpelab learn-bpe -s 32000 < train.tok > codes
bpelab learn-bpe --scheme byte-level --vocab-size 32000 -i raw.txt -o tokenizer.json
bpelab learn-bpe --extend tokenizer.json -s 4000 -i tamil.txt -o extended.json"""

_FLAGS_FOR_IDS = "--vocab-size --pattern --special-tokens --to"
_NAMES_OF_TOKENIZERS = (".json", ".tiktoken", "tokenizer.model")


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `learn-bpe`."""
    parser.inherited_flags = f"{learning.LEARNING_FLAGS} --dict-input"
    flags.add_input(parser)
    flags.add_output(parser, "the codes or the tokenizer")
    parser.add_argument("--dict-input", action="store_true", help="the input is `word count` lines")
    learning.add_learning(parser)
    add = parser.add_argument
    add(
        "--held-out",
        nargs="+",
        metavar=flags.PATH,
        help="with --extend: report how these texts change, which aren't learned from",
    )
    add(
        "--parts",
        metavar=flags.PATH,
        help="with --extend: list each new token's parts here (default: beside the output)",
    )
    add_form(scheme_flags.add_scheme(parser))
    parser.set_defaults(symbols=None, min_frequency=None)  # their defaults depend on the scheme


def _read_word_lists(inputs: list[str], options: argparse.Namespace) -> WordCounts:
    """Add up the word-count lists, with a warning if one seems to be a vocabulary."""
    from bpelab.formats.vocabularies.vocabulary import parse_word_counts

    lists = []
    vocabularies = []
    for stream in as_text(open_each(expand(inputs), options.encoding), options.field):
        if word_list_kind(stream.peek(HEAD_BYTES), SEPARATOR) is CorpusKind.VOCABULARY:
            vocabularies.append(stream.name)
        lists.append(parse_word_counts(stream))
    if vocabularies:
        warn(CorpusKind.VOCABULARY.warning(vocabularies[0]))
    return combine(lists)


def _learn_codes(options: argparse.Namespace, base: Codes) -> None:
    """Count the input, learn, and write subword-nmt's codes."""
    if options.symbols is None:
        options.symbols = learning.USUAL_SYMBOLS
    if options.min_frequency is None:
        options.min_frequency = learning.USUAL_MIN_FREQUENCY
    if options.scheme is None and options.output.endswith(_NAMES_OF_TOKENIZERS):
        warn(f"{options.output} gets subword-nmt's codes: --scheme learns a tokenizer with ids")
    languages = balancing.language_inputs(options)
    held_out_inputs = []
    if options.extend:
        from bpelab_tui.commands.shared import extension_report

        languages = extension_report.reported_inputs(options)
        held_out_inputs = extension_report.held_out_inputs(options)
    with writing(options.output) as write:
        with flags.cluster(options) as client:
            dev_texts = learning.count_dev_texts(options, client)
            held_out = [flags.count_inputs(paths, options, client) for paths in held_out_inputs]
            if options.dict_input:
                texts = [_read_word_lists(inputs, options) for inputs in languages]
                is_text = True
            else:
                counted = [flags.count_inputs(inputs, options, client) for inputs in languages]
                texts = [counts.words for counts in counted]
                heads = [head for counts in counted for head in counts.heads]
                is_text = learning.warn_of_kinds(options, heads, SEPARATOR)
        codes = learning.learn_with(options, texts, dev_texts, base, is_text)
        write(merge_list.render(codes).encode())
    if options.extend:
        texts += [counts.words for counts in held_out]
        extension_report.say_codes_savings(options, base, codes, texts)


def _check_flags_for_ids(options: argparse.Namespace) -> None:
    """Refuse the flags that mean nothing for a tokeniser with ids."""
    refuse_flags(options, "--textbook --columns --dict-input", "is for subword-nmt's codes")
    refuse_flags(options, "--total-symbols", "is for subword-nmt's codes: use --vocab-size")
    if options.vocab_size is not None:
        refuse_flags(options, "--symbols", "counts merges, and --vocab-size tokens: give one")
    if (options.symbols or 0) < 0:
        raise argparse.ArgumentTypeError("--symbols can't be negative")


def _extend(options: argparse.Namespace) -> None:
    """Learn on from codes, or from a tokeniser with ids."""
    from bpelab_tui.commands.shared import extension_base

    base = extension_base.read_base(options)
    if isinstance(base, Codes):
        _learn_codes(options, base)
        return
    from bpelab_tui.commands.shared import extending

    _check_flags_for_ids(options)
    extending.run(options, base)


def run(options: argparse.Namespace) -> None:
    """Learn codes, or a tokeniser with ids."""
    scheme_flags.check_piece_flags(options)
    if options.extend:
        _extend(options)
        return
    refuse_flags(options, "--held-out --parts", "is for --extend")
    if options.scheme in (None, SUBWORD_NMT):
        refuse_flags(options, _FLAGS_FOR_IDS, "needs --scheme byte-level or --scheme sentencepiece")
        _learn_codes(options, learning.starting_codes(options))
        return
    from bpelab_tui.commands.shared import new_tokenizer

    _check_flags_for_ids(options)
    refuse_flags(options, "--codes-format", "is for --extend")
    new_tokenizer.run(options)
