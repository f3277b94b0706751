"""`subword_nmt.apply_bpe`: segmenting text with codes."""

import argparse
import os
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from bpelab.codes import SEPARATOR, Codes
from bpelab.compat import _command
from bpelab.compat._attributes import ALL_MERGES, STEPS, BpeAttributes
from bpelab.compat._encode import encode, isolate_glossary
from bpelab.compat._files import line_batches, name_of, read_text, stream_of, text_of
from bpelab.compat._vocabulary import parse_for_threshold
from bpelab.errors import warn
from bpelab.formats.codes_files import parse_table, read_codes
from bpelab.formats.sniff import sniff
from bpelab.io.atomic import writing
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.io.stream import STDIN, Path
from bpelab.kernels import python
from bpelab.schemes.base import Task
from bpelab.segmenter import check_dropout, kept_units, refusal
from bpelab.tokenizer import Tokenizer

__all__ = ["BPE", "create_parser", "encode", "isolate_glossary", "read_vocabulary"]

_EDGES = "\r\n "  # what is kept as it is at both ends of a line
_OWN_ENCODE = encode


def _parse_codes(file: IO[str]) -> Codes:
    with suppress(OSError, AttributeError):
        file.seek(0)
    lines = list(file.read().split("\n"))
    if not lines:  # not a file, not even an empty one, but a mock: subword-nmt takes that
        return Codes()
    stream = stream_of("\n".join(lines), name_of(file))
    codes = parse_table(stream, sniff(stream))
    Tokenizer.of(codes).require(Task.APPLY, stream.name)
    return codes


def _split_edges(line: str) -> tuple[str, str, str]:
    """Split a line into its leading spaces, its sentence, and its trailing spaces and line end."""
    start = len(line) - len(line.lstrip(_EDGES))
    end = max(start, len(line.rstrip(_EDGES)))
    return line[:start], line[start:end], line[end:]


class BPE(BpeAttributes):
    """Segments text with the merges in the open file `codes`, as subword-nmt's class does.

    Its attributes can be assigned or changed in place, and its methods overridden. A kernel
    segments whole lines for as long as that gives the same result; otherwise each word goes
    through the methods and `encode`. Dropout draws from the global `random`.
    """

    def __init__(
        self,
        codes: IO[str],
        merges: int = ALL_MERGES,
        separator: str = SEPARATOR,
        vocab: Iterable[str] | None = None,
        glossaries: Iterable[str] | None = None,
    ) -> None:
        self._start(_parse_codes(codes), merges, separator, vocab, glossaries)

    def _is_replaced(self, step: str) -> bool:
        return getattr(getattr(self, step), "__func__", None) is not _OWN_STEPS[step]

    def _segment_in_kernel(self, line: str, dropout: float) -> str:
        try:
            if not dropout:
                return self._local.kernel.segment(line, 0.0, None)
            check_dropout(dropout, self._codes)
            return self._local.kernel.segment(line, dropout, random.random)
        except UnicodeError:
            return self._segment_with_surrogates(line, dropout)
        except ValueError as error:
            raise refusal(error) from error

    def _segment_with_surrogates(self, line: str, dropout: float) -> str:
        """Segment a line that UTF-8 can't spell, as `errors="surrogateescape"` gives."""
        leading, sentence, trailing = _split_edges(line)
        words = filter(None, sentence.split(" "))
        units = self._printed_units(words, self._units_in_python_kernel, dropout)
        return leading + " ".join(units) + trailing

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
            except UnicodeError:
                return self._segment_with_surrogates(line, dropout)
            except ValueError as error:
                raise refusal(error) from error
        if self._can_skip_steps():
            return self._segment_in_kernel(line, dropout)
        leading, _, trailing = _split_edges(line)
        return leading + self.segment(line, dropout) + trailing

    def segment(self, sentence: str, dropout: float = 0) -> str:
        """Segment a sentence, dropping the spaces and the line end around it."""
        sentence = sentence.strip(_EDGES)
        if self._can_skip_steps():
            return self._segment_in_kernel(sentence, dropout)
        return " ".join(self.segment_tokens(sentence.split(" "), dropout))

    def segment_tokens(self, tokens: Iterable[str], dropout: float = 0) -> list[str]:
        """Return the units of the words, each but a word's last with the separator."""
        words = [word for word in tokens if word]
        if not (self._can_skip_steps() or self._kernel_serves()):
            return self._printed_units(words, self._units_by_encode, dropout)
        line = " ".join(words)
        has_own_spaces = line.count(" ") + self.separator.count(" ") >= len(words)
        if has_own_spaces or line != line.strip("\r\n"):
            return self._printed_units(words, self._units_in_python_kernel, dropout)
        return self._segment_in_kernel(line, dropout).split(" ")

    def _printed_units(
        self, words: Iterable[str], units_of: Callable[[str, float], list[str]], dropout: float
    ) -> list[str]:
        """Cut each word with `units_of`, and add the separators."""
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
        """Cut a word that can't pass through a line: it holds a space, line end or surrogate."""
        if self._word_by_word is None:
            self._word_by_word = self._config.kernel(python)
        try:
            units: list[str] = self._word_by_word.units(word, dropout, random.random)
        except ValueError as error:
            raise refusal(error) from error
        return units

    def _units_by_encode(self, word: str, dropout: float) -> list[str]:
        units: list[str] = []
        for part in self._isolate_glossaries(word):
            units += encode(
                part,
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
        parts = [word]
        for glossary in self.glossaries or ():
            parts = [smaller for part in parts for smaller in isolate_glossary(part, glossary)]
        return parts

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


_OWN_STEPS = {step: getattr(BPE, step) for step in STEPS}


def _segmented(bpe: BPE, batches: Iterable[list[str]], dropout: float) -> Iterator[str]:
    for lines in batches:
        yield "".join([bpe.process_line(line, dropout) for line in lines])


def _write_all(texts: Iterable[str], path: Path) -> None:
    with writing(path) as write:
        for text in texts:
            write(text.encode(errors="surrogateescape"))


def read_vocabulary(vocab_file: Iterable[str], threshold: int | None) -> set[str]:
    """Return the units whose count is at least `threshold`."""
    vocabulary = parse_for_threshold(text_of(vocab_file), name_of(vocab_file), threshold)
    return set(vocabulary.passing(threshold))


def _add_arguments(parser: argparse.ArgumentParser, files: _command.FileTypes) -> None:
    add = parser.add_argument
    _command.add_input_and_output(parser, files)
    add("--codes", "-c", type=files.readable, required=True, metavar="PATH", help="the merges")
    add(
        "--merges",
        "-m",
        type=int,
        default=ALL_MERGES,
        metavar="N",
        help="use only the first N merges",
    )
    _command.add_separator(parser, "-s")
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
    codes = read_codes(options.codes)
    Tokenizer.of(codes).require(Task.APPLY, options.codes)
    check_dropout(options.dropout, codes)
    if not codes:
        warn(f"{options.codes} has no merges, so every word is split into characters")
    vocabulary = None
    if options.vocabulary:
        vocabulary = parse_for_threshold(
            *read_text(options.vocabulary), options.vocabulary_threshold
        )
    kept = kept_units(vocabulary, options.vocabulary_threshold)
    bpe = BPE.__new__(BPE)  # the codes are read already, and may have been compressed
    bpe._start(codes, options.merges, options.separator, kept, options.glossaries)
    if options.seed is not None:
        random.seed(options.seed)
    batches = line_batches(options.input, universal_newlines=universal_newlines)
    _write_all(_segmented(bpe, batches, options.dropout), options.output)


def _run_as_module(options: argparse.Namespace) -> None:
    """Run as `python -m subword_nmt.apply_bpe`, which keeps CR only if one worker reads a file."""
    _run(options, universal_newlines=options.input == STDIN or options.num_workers != 1)


if __name__ == "__main__":
    _command.run_module("apply_bpe", _add_arguments, _run_as_module)
