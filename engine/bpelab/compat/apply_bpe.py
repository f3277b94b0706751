"""`subword_nmt.apply_bpe`: segmenting text with codes."""

import argparse
import os
import random
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from functools import cached_property, partial
from typing import IO, Any

from bpelab.codes import Codes, Convention, Pair, ranks_of
from bpelab.compat import _command, _encode
from bpelab.compat._encode import encode, isolate_glossary
from bpelab.compat._files import counted_rows, line_batches, name_of, read_text, stream_of, text_of
from bpelab.compat._watched import watched
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import parse_table, read_codes
from bpelab.formats.sniff import sniff
from bpelab.formats.vocabulary import parse_vocabulary
from bpelab.io.atomic import writing
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.io.stream import STDIN, Path
from bpelab.kernels import python
from bpelab.schemes.base import Task
from bpelab.segmenter import PerThread, SegmenterConfig, check_dropout, kept_units, refusal
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary

__all__ = ["BPE", "create_parser", "encode", "isolate_glossary", "read_vocabulary"]

_EDGES = "\r\n "  # what is kept as it is at both ends of a line
_OWN_ENCODE = encode

# The attributes that the kernel is built from.
_SETTINGS = ("separator", "vocab", "glossaries")
# The attributes that are worked out when first read. Once one is changed, only `encode` can follow.
_TABLES = ("bpe_codes", "bpe_codes_reverse", "version", "glossaries_regex")
# The methods through which subword-nmt sends each line, and which other code may replace.
_STEPS = ("segment", "segment_tokens", "_isolate_glossaries")
# The attributes that a pickle leaves out.
_REBUILT = (
    *("_recipe", "_local", "_word_by_word", "_is_stale", "_takes_whole_lines"),
    *("_given_vocab", "_given_vocab_size", "_is_vocab_edited"),
)


def _parse_codes(file: IO[str]) -> Codes:
    with suppress(OSError, AttributeError):
        file.seek(0)
    lines = list(file.read().split("\n"))
    if not lines:  # not a file, not even an empty one, but a mock: subword-nmt takes that
        return Codes()
    stream = stream_of("\n".join(lines), name_of(file))
    table = parse_table(stream, sniff(stream))
    Tokenizer.of(table).require(Task.APPLY, stream.name)
    return table


class BPE:
    """Segments text with the merges in the open file `codes`, as subword-nmt's class does.

    Its attributes can be assigned or changed in place, and its methods overridden. A kernel
    segments whole lines for as long as that gives the same result; otherwise each word goes
    through the methods and `encode`. Dropout draws from the global `random`.
    """

    separator: str
    vocab: Any
    glossaries: list[str]
    cache: dict[str, Sequence[str]]

    _edited_tables: frozenset[str] = frozenset()
    _is_stale: bool  # something has changed since the kernel was built
    _takes_whole_lines: bool  # the kernel is up to date, and none of `_STEPS` is replaced
    # `vocab` is a watched copy. Of the caller's own object, only the size can be watched.
    _given_vocab: Sized
    _given_vocab_size: int
    _is_vocab_edited: bool

    def __init__(
        self,
        codes: IO[str],
        merges: int = -1,
        separator: str = "@@",
        vocab: Iterable[str] | None = None,
        glossaries: Iterable[str] | None = None,
    ) -> None:
        self._start(_parse_codes(codes), merges, separator, vocab, glossaries)

    def _start(
        self,
        table: Codes,
        merges: int,
        separator: str,
        vocab: Iterable[str] | None,
        glossaries: Iterable[str] | None,
    ) -> None:
        self._codes = table if merges == -1 else table.cut(max(merges, 0))
        self.cache = {}
        self.separator = separator
        self.vocab = vocab
        self.glossaries = list(glossaries or ())
        self._build_kernel()

    @cached_property
    def bpe_codes(self) -> dict[Pair, int]:
        """Each pair's rank, from 0."""
        return watched(self._ranks(), lambda: self._changed("bpe_codes"))

    @cached_property
    def bpe_codes_reverse(self) -> dict[str, Pair]:
        """For each symbol, the pair into which the vocabulary filter splits it."""
        makers = {left + right: (left, right) for left, right in self._ranks()}
        return watched(makers, lambda: self._changed("bpe_codes_reverse"))

    @cached_property
    def version(self) -> tuple[int, ...]:
        """The codes' version: (0, 2) if the word-end marker is attached to a word's last letter."""
        if self._codes.convention is Convention.ATTACHED:
            return _encode.ATTACHED_END
        return _encode.SEPARATE_END

    @cached_property
    def glossaries_regex(self) -> re.Pattern[str] | None:
        """The pattern of the pieces that stay whole."""
        if not self.glossaries:
            return None
        return re.compile(f"^({'|'.join(self.glossaries)})$")

    def _ranks(self) -> dict[Pair, int]:
        Tokenizer.of(self._codes).require(Task.WRITE)
        return ranks_of(self._codes)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vocab":
            value = self._adopt_vocab(value)
        elif name == "glossaries":
            value = watched(value, lambda: self._changed("glossaries"))
        super().__setattr__(name, value)
        if name in _SETTINGS or name in _TABLES or name in _STEPS:
            self._changed(name)

    def _adopt_vocab(self, vocab: Any) -> Any:
        """Return what `vocab` is kept as, and note the size of the caller's object."""
        if isinstance(vocab, Iterator):
            vocab = set(vocab)
        self._given_vocab = vocab if isinstance(vocab, Sized) else ()
        self._given_vocab_size = len(self._given_vocab)
        self._is_vocab_edited = False
        return watched(vocab, self._vocab_edited)

    def _vocab_edited(self) -> None:
        self._is_vocab_edited = True
        self._changed("vocab")

    def _changed(self, name: str) -> None:
        """Drop all that was worked out from the attribute's earlier value."""
        self._takes_whole_lines = False
        self._is_stale = True
        if name in _TABLES:
            self._edited_tables |= {name}
        if name == "glossaries" and "glossaries_regex" not in self._edited_tables:
            with suppress(AttributeError):
                del self.glossaries_regex
        with suppress(AttributeError):  # a pickle or a subclass may set `cache` last
            self.cache.clear()

    def _build_kernel(self) -> None:
        if not self._edited_tables:
            kept = frozenset(self.vocab or ())
            glossaries = tuple(self.glossaries or ())
            self._config = SegmenterConfig(
                self._codes, self.separator, kept, glossaries, layout="line"
            )
            self._local = PerThread(self._config.kernel())
            self._word_by_word: Any = None
            self._takes_whole_lines = not any(map(self._is_replaced, _STEPS))
        self._is_stale = False

    def _is_replaced(self, step: str) -> bool:
        return getattr(getattr(self, step), "__func__", None) is not _OWN_STEPS[step]

    def _catch_up(self) -> None:
        """Take in every change since the last call."""
        if len(self._given_vocab) != self._given_vocab_size:
            if self._is_vocab_edited:
                raise BpeError(
                    "the vocabulary was changed both as the attribute `vocab` and as the object "
                    "that was passed in; assign the one that is meant to `vocab`"
                )
            self.vocab = self._given_vocab
        if self._is_stale:
            self._build_kernel()

    def __getstate__(self) -> dict[str, Any]:
        self._catch_up()
        unedited = set(_TABLES) - self._edited_tables
        left_out = unedited.union(_REBUILT)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            if name in _TABLES:
                setattr(self, name, watched(value, partial(self._changed, name)))
            elif name != "cache":
                setattr(self, name, value)
        self.cache = dict(state.get("cache", ()))

    def _segment_in_kernel(self, line: str, dropout: float) -> str:
        try:
            if not dropout:
                return self._local.kernel.segment(line, 0.0, None)
            check_dropout(dropout, self._codes)
            return self._local.kernel.segment(line, dropout, random.random)
        except ValueError as error:
            raise refusal(error) from error

    def _can_skip_steps(self) -> bool:
        """Whether the kernel alone gives what the methods and `encode` would."""
        return (
            self._takes_whole_lines
            and not self.cache
            and encode is _OWN_ENCODE
            and len(self._given_vocab) == self._given_vocab_size
        )

    def process_line(self, line: str, dropout: float = 0) -> str:
        """Segment a line, keeping the spaces and the line end around it."""
        # The usual case is written out: two calls would add a fifth to the time of a line.
        is_usual = self._takes_whole_lines and encode is _OWN_ENCODE and not (self.cache or dropout)
        if is_usual and len(self._given_vocab) == self._given_vocab_size:
            try:
                return self._local.kernel.segment(line, 0.0, None)
            except ValueError as error:
                raise refusal(error) from error
        if self._can_skip_steps():
            return self._segment_in_kernel(line, dropout)
        start = len(line) - len(line.lstrip(_EDGES))
        end = max(start, len(line.rstrip(_EDGES)))
        return line[:start] + self.segment(line, dropout) + line[end:]

    def segment(self, sentence: str, dropout: float = 0) -> str:
        """Segment a sentence, dropping the spaces and the line end around it."""
        sentence = sentence.strip(_EDGES)
        if self._can_skip_steps():
            return self._segment_in_kernel(sentence, dropout)
        return " ".join(self.segment_tokens(sentence.split(" "), dropout))

    def segment_tokens(self, tokens: Iterable[str], dropout: float = 0) -> list[str]:
        """Return the units of the words, each but a word's last with the separator."""
        words = [word for word in tokens if word]
        if self._can_skip_steps() or self._kernel_serves():
            line = " ".join(words)
            has_own_spaces = line.count(" ") + self.separator.count(" ") >= len(words)
            if not has_own_spaces and line == line.strip("\r\n"):
                return self._segment_in_kernel(line, dropout).split(" ")
            units_of = self._units_in_python_kernel
        else:
            units_of = self._units_by_encode
        output = []
        for word in words:
            *inner, last = units_of(word, dropout)
            output += [unit + self.separator for unit in inner]
            output.append(last)
        return output

    def _kernel_serves(self) -> bool:
        """Catch up with any change, and say whether the kernel then cuts words rightly."""
        self._catch_up()
        if self._edited_tables or self.cache:
            return False
        return encode is _OWN_ENCODE and not self._is_replaced("_isolate_glossaries")

    def _units_in_python_kernel(self, word: str, dropout: float) -> list[str]:
        """Cut a word that holds a space or a line end, and so can't pass through a line."""
        if self._word_by_word is None:
            self._word_by_word = self._config.kernel(python)
        try:
            units: list[str] = self._word_by_word.units(word, dropout, random.random)
        except ValueError as error:
            raise refusal(error) from error
        return units

    def _units_by_encode(self, word: str, dropout: float) -> list[str]:
        units: list[str] = []
        for piece in self._isolate_glossaries(word):
            units += encode(
                piece,
                self.bpe_codes,
                self.bpe_codes_reverse,
                self.vocab,
                self.separator,
                self.version,
                self.cache,
                self.glossaries_regex,
                dropout,
            )
        return units

    def _isolate_glossaries(self, word: str) -> list[str]:
        """Cut a word around the matches of each glossary in turn."""
        pieces = [word]
        for glossary in self.glossaries or ():
            pieces = [part for piece in pieces for part in isolate_glossary(piece, glossary)]
        return pieces

    def process_lines(
        self, filename: Path, outfile: IO[str] | Path, dropout: float = 0, num_workers: int = 1
    ) -> None:
        """Segment the file `filename` into `outfile`, an open file or a path.

        CR and CRLF become LF, as in subword-nmt. `num_workers` has no effect.
        """
        if num_workers < 1:
            raise ValueError(f"num_workers must be at least 1, not {num_workers}")
        texts = _segmented(self, line_batches(filename, universal_newlines=True), dropout)
        if isinstance(outfile, str | os.PathLike):
            _write_all(texts, outfile)
        else:
            for text in texts:
                outfile.write(text)


_OWN_STEPS = {step: getattr(BPE, step) for step in _STEPS}


def _segmented(bpe: BPE, batches: Iterable[list[str]], dropout: float) -> Iterator[str]:
    for lines in batches:
        yield "".join([bpe.process_line(line, dropout) for line in lines])


def _write_all(texts: Iterable[str], path: Path) -> None:
    with writing(path) as write:
        for text in texts:
            write(text.encode(errors="surrogateescape"))


def _parse_vocabulary(text: str, name: str) -> Vocabulary:
    stream = stream_of(text, name)
    try:
        return parse_vocabulary(stream, sniff(stream))
    except BpeError:
        rows = counted_rows(text)
        if rows is None:
            raise
    # A unit that is listed twice passes a threshold if either line does.
    return Vocabulary(dict(sorted(rows, key=lambda row: row[1])))


def read_vocabulary(vocab_file: Iterable[str], threshold: int | None) -> set[str]:
    """Return the units whose count is at least `threshold`."""
    return set(_parse_vocabulary(text_of(vocab_file), name_of(vocab_file)).passing(threshold))


def _add_arguments(parser: argparse.ArgumentParser, files: _command.FileTypes) -> None:
    add = parser.add_argument
    _command.add_input_and_output(parser, files)
    add("--codes", "-c", type=files.readable, required=True, metavar="PATH", help="the merges")
    add("--merges", "-m", type=int, default=-1, metavar="N", help="use only the first N merges")
    add("--separator", "-s", default="@@", metavar="TEXT", help="marks a cut (default: @@)")
    add("--vocabulary", type=files.readable, metavar="PATH", help="split the units that it lacks")
    add("--vocabulary-threshold", type=int, metavar="N", help="and those with a count under N")
    add("--dropout", type=float, default=0, metavar="P", help="skip merges this often")
    add("--glossaries", nargs="+", metavar="REGEX", help="keep what these match whole")
    add("--seed", type=int, metavar="N", help="make dropout repeatable")
    _command.add_workers(parser)


def create_parser(subparsers: Any = None) -> argparse.ArgumentParser:
    """Make the parser of `apply-bpe`, from which fairseq and JoeyNMT get `BPE`'s arguments."""
    return _command.new_parser(subparsers, "apply-bpe", _add_arguments)


def _run(options: argparse.Namespace, *, universal_newlines: bool = False) -> None:
    refuse_overwriting([options.output], filter(None, [options.codes, options.vocabulary]))
    if not is_in_place(options.output, [options.input]):
        refuse_overwriting([options.output], [options.input])
    table = read_codes(options.codes)
    Tokenizer.of(table).require(Task.APPLY, options.codes)
    check_dropout(options.dropout, table)
    if not table:
        warn(f"{options.codes} has no merges, so every word is split into characters")
    vocabulary = None
    if options.vocabulary:
        vocabulary = _parse_vocabulary(*read_text(options.vocabulary))
    kept = kept_units(vocabulary, options.vocabulary_threshold)
    bpe = BPE.__new__(BPE)  # the codes are read already, and may have been compressed
    bpe._start(table, options.merges, options.separator, kept, options.glossaries)
    if options.seed is not None:
        random.seed(options.seed)
    batches = line_batches(options.input, universal_newlines=universal_newlines)
    _write_all(_segmented(bpe, batches, options.dropout), options.output)


def _run_as_module(options: argparse.Namespace) -> None:
    """`python -m subword_nmt.apply_bpe` keeps CR and CRLF only in a file that one worker reads."""
    _run(options, universal_newlines=options.input == STDIN or options.num_workers != 1)


if __name__ == "__main__":
    _command.run_module("apply_bpe", _add_arguments, _run_as_module)
