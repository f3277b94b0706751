"""Write a merge table, a tokenizer or a vocabulary in another format, and say what is lost.

A byte-level or SentencePiece tokenizer keeps its ids, or is refused. `--to vocab-merges` writes
vocab.json and merges.txt into the folder -o, and `--to merges` writes the merges alone.
`--to fairseq`, `marian` or `sockeye` lists all its tokens as that toolkit's dictionary.
"""

import argparse

from bpelab.analysis.usage import prune
from bpelab.codes import Codes
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import parse_table_as
from bpelab.formats.codes_writer import TABLE_FORMATS, render_codes
from bpelab.formats.model_folders import open_table
from bpelab.formats.sniff import VOCABULARIES, Kind, sniff
from bpelab.formats.tokenizers import huggingface, huggingface_codes
from bpelab.formats.vocabularies.dictionaries import DICTIONARY_FORMATS, characters_of
from bpelab.formats.vocabularies.vocabulary import parse_vocabulary_file, read_vocabulary
from bpelab.formats.vocabularies.vocabulary_writer import VOCABULARY_FORMATS, convert_vocabulary
from bpelab.io.atomic import write_text
from bpelab.io.stream import Stream
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Notation
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.words import packed
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.applying import first_merges
from bpelab_tui.commands.shared.console import say
from bpelab_tui.commands.shared.corpora import read_corpus

EXAMPLE = """\
bpelab convert codes -o tokenizer.json --to huggingface --alphabet train.tok
bpelab convert vocab.en -o dict.en.txt --to fairseq
bpelab convert tokenizer.model -o tokenizer.json --to huggingface
bpelab convert joint.model -o dict.txt --to fairseq"""

_ID_FORMATS = ("tiktoken", "sentencepiece", "vocab-merges", "merges")
_KINDS_WITH_IDS = (Kind.SENTENCEPIECE, Kind.JSON, Kind.TIKTOKEN)
_NOT_A_VOCABULARY = (
    "this is a merge table, not a vocabulary: `get-vocab --to` lists the units of the text that "
    "it has segmented, and --ids lists a tokenizer.json's own tokens"
)


def add_arguments(parser: Parser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("source", metavar=flags.PATH, help="a merge table, a tokenizer or a vocabulary")
    flags.add_output(parser, "the converted file")
    formats = TABLE_FORMATS + _ID_FORMATS + VOCABULARY_FORMATS
    add(
        "--to",
        choices=formats,
        metavar="FORMAT",
        help=f"{', '.join(formats)} (default: as bpelab writes it)",
    )
    flags.add_codes_format(parser)
    flags.add_pattern(parser)
    add("--ids", action="store_true", help="keep a character-level tokenizer.json's ids too")
    flags.add_merges(parser)
    add("--prune", metavar=flags.PATH, help="drop the merges that never fire on this text")
    add("--alphabet", metavar=flags.PATH, help="for huggingface: include this text's characters")
    add(
        "--alphabet-from",
        nargs="+",
        default=[],
        metavar=flags.PATH,
        help="for huggingface: include the characters of these vocabularies",
    )
    add(
        "--special-tokens",
        action="store_true",
        help="for huggingface: add <pad>, <unk>, <s> and </s>, and pad batches; or mark "
        "SentencePiece's and Tekken's own as special",
    )
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)


def _is_for_vocabulary(stream: Stream, options: argparse.Namespace) -> bool:
    if options.to in DICTIONARY_FORMATS:
        return sniff(stream, options.separator) not in _KINDS_WITH_IDS
    if options.to:
        return options.to in VOCABULARY_FORMATS
    return not options.codes_format and sniff(stream, options.separator) in VOCABULARIES


def _convert_vocabulary(stream: Stream, options: argparse.Namespace) -> str:
    if options.prune or options.alphabet or options.merges != -1 or options.codes_format:
        raise argparse.ArgumentTypeError(
            "--merges, --prune, --alphabet and --codes-format are for tables"
        )
    if options.pattern is not None or options.ids:
        raise argparse.ArgumentTypeError("--pattern and --ids are for tokenizers")
    source = parse_vocabulary_file(stream, sniff(stream, options.separator))
    return convert_vocabulary(source, options.to or "vocab")


def _warn_of_losses(codes: Codes, format: str | None) -> None:
    """Name what the source's file holds besides its merges, and the output won't."""
    if codes.frequencies and format != "fastbpe":
        warn("the merges' frequencies are left out: only the fastbpe format holds them")
    if codes.format == huggingface.FORMAT:
        if format == "huggingface":
            warn("the token ids are renumbered, so a model trained with the old ones won't fit")
        else:
            warn("the token ids are left out; converted back, they would be renumbered")


def _characters_of_vocabularies(options: argparse.Namespace) -> str:
    units = (unit for path in options.alphabet_from for unit in read_vocabulary(path).counts)
    return characters_of(units, Notation(options.separator))


def _keeps_ids(tokenizer: Tokenizer, options: argparse.Namespace, file: str) -> bool:
    """Whether a tokeniser is converted with its ids, and not as codes."""
    if options.to in _ID_FORMATS:
        return True
    has_ids = tokenizer.pipeline or tokenizer.refusal
    if not options.ids and (tokenizer.can(Task.WRITE) or not has_ids):
        if options.to in DICTIONARY_FORMATS:
            raise BpeError(_NOT_A_VOCABULARY, file)
        return False
    if options.to not in ("huggingface", *DICTIONARY_FORMATS):
        choices = ", ".join(("huggingface", *_ID_FORMATS, *DICTIONARY_FORMATS))
        raise BpeError(f"for a tokenizer with ids, --to must be one of {choices}", file)
    return True


def run(options: argparse.Namespace) -> None:
    """Read the source, and write it in the other format."""
    if (options.special_tokens or options.alphabet_from) and options.to != "huggingface":
        raise argparse.ArgumentTypeError(
            "--special-tokens and --alphabet-from are for --to huggingface"
        )
    with open_table(options.source) as stream:
        if _is_for_vocabulary(stream, options):
            write_text(options.output, _convert_vocabulary(stream, options))
            return
        codes = parse_table_as(stream, options.codes_format, options.pattern)
    if _keeps_ids(Tokenizer.of(codes), options, stream.name):
        from bpelab_tui.commands.shared import id_conversion

        id_conversion.convert(Tokenizer.of(codes), options, stream.name)
        return
    codes = first_merges(codes, options.merges)
    Tokenizer.of(codes).require(Task.WRITE, stream.name)
    if words := read_corpus(options.prune, options):
        before, codes = len(codes), prune(Tokenizer.of(codes), words)
        say(f"dropped {before - len(codes):,} of {plural(before, 'merge')}, which never fire there")
    words = read_corpus(options.alphabet, options) or words
    characters = packed(words)[0].decode().replace("\n", "") if words else ""
    characters += _characters_of_vocabularies(options)
    if options.special_tokens:
        text = huggingface_codes.write_for_training(codes, characters)
    else:
        text = render_codes(codes, options.to, characters)
    _warn_of_losses(codes, options.to)
    write_text(options.output, text)
