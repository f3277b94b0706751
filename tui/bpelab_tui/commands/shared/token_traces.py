"""What `explain` prints for a tokeniser with ids: its real tokens, and the way to each."""

import argparse
from collections.abc import Iterable, Iterator, Sequence

from bpelab.codes import Pair
from bpelab.corpus.line_blocks import Lines, line_blocks
from bpelab.encoding.ids.explanation import ExplainedToken
from bpelab.encoding.ids.word_traces import WordTrace, WordTracer, with_first_merges
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import read_table
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.io.stream import STDIN, open_stream
from bpelab.schemes.notation import Notation
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab_tui.commands.shared.applying import merge_count
from bpelab_tui.commands.shared.console import columns, say, show, show_json
from bpelab_tui.wording.tokens import boundary_words, origin_words, shown_text, shown_token


def _number(rank: int | None) -> int | None:
    """A merge's rank as people count it."""
    return None if rank is None else rank + 1


def _merge_name(rank: int | None) -> str:
    return "merge" if rank is None else f"merge {rank + 1:,}"


class _Report:
    """One text's traces, as lines or as JSON."""

    def __init__(self, tracer: WordTracer, text: str, special: bool, longest_word: int) -> None:
        self._tracer = tracer
        self._text = text
        self._normalized = tracer.normalized(text, special)
        self._refuse_long(tracer.unmerged_words(text, special), longest_word)
        words = list(tracer.words(text, special))
        # A token that spans a space makes one word of several.
        self._refuse_long((word for word, _ in words), longest_word)
        self._removed = tracer.removed(text, special)
        self._traces = [tracer.trace(word, tokens) for word, tokens in words]
        self.tokens = [token for trace in self._traces for token in trace.tokens]

    def _refuse_long(self, words: Iterable[str], longest_word: int) -> None:
        if any(len(self._tracer.texts.text(word)) > longest_word for word in words):
            raise BpeError(f"a word of more than {longest_word:,} characters is too long to trace")

    def shown(self, spellings: Iterable[str]) -> str:
        """Symbols as people read them, with a space between each two."""
        return " ".join(shown_token(self._tracer.texts, spelling) for spelling in spellings)

    @property
    def segmented(self) -> str:
        """The tokens as people read them."""
        return self.shown(token.spelling for token in self.tokens)

    def lines(self) -> Iterator[str]:
        """The text, each token with its merges, and then all tokens and their ids."""
        yield self._text
        if self._normalized != self._text:
            yield f"  normalised: {shown_text(self._normalized)}"
        if self._removed:
            yield f"  dropped by the pattern: {' '.join(map(shown_text, self._removed))}"
        for trace in self._traces:
            yield from self._lines_of(trace)
        yield f"  = {self.segmented}"
        yield f"  ids: {' '.join(str(token.id) for token in self.tokens)}"

    def _lines_of(self, trace: WordTrace) -> Iterator[str]:
        for place, token in enumerate(trace.tokens):
            yield f"  {self.shown([token.spelling])} (id {token.id}): {boundary_words(token)}"
            rows = [
                (self.shown(join.symbols), f"{_merge_name(join.rank)}: {self.shown(join.pair)}")
                for join in trace.joins
                if join.token == place
            ]
            if rows:
                yield from columns([(self.shown(trace.starts[place]), ""), *rows], "<<", "    ")
            else:
                yield f"    {origin_words(token)}"
        for rank, pair, winner in trace.misses:
            yield (
                f"  {self.shown(pair)} ({_merge_name(rank)}) did not fire: "
                f"{self.shown(winner.pair)} ({_merge_name(winner.rank)}) outranks it"
            )
        if trace.dropped:
            yield f"  dropped, for lack of a token: {self.shown(trace.dropped)}"

    def as_json(self, separator: str) -> list[dict[str, object]]:
        """An object for each word, with the keys that codes have and more."""
        return [self._json_of(trace, separator) for trace in self._traces]

    def _json_of(self, trace: WordTrace, separator: str) -> dict[str, object]:
        start, *states = trace.states()
        units = list(map(self._unit, trace.tokens))
        return {
            "word": trace.text.removeprefix(" ") if trace.text.strip(" ") else trace.text,
            "start": start,
            "steps": [
                {"rank": _number(join.rank), "merge": join.pair, "symbols": symbols}
                for join, symbols in zip(trace.joins, states, strict=True)
            ],
            "not_fired": [
                {"rank": _number(rank), "merge": pair, "lost_to": _number(winner.rank)}
                for rank, pair, winner in trace.misses
            ],
            "units": units,
            "segmented": Notation(separator).join(units),
            "approximate": False,
            "note": None,
            "ids": [token.id for token in trace.tokens],
            "tokens": [token.spelling for token in trace.tokens],
            "origins": [token.origin for token in trace.tokens],
            "boundaries": [_boundary_name(token) for token in trace.tokens],
            "dropped": list(trace.dropped),
        }

    def _unit(self, token: ExplainedToken) -> str:
        if token.origin == "added":
            return token.spelling
        return self._tracer.texts.text(self._tracer.bare(token.spelling))


def _boundary_name(token: ExplainedToken) -> str:
    return token.boundary if isinstance(token.boundary, str) else token.boundary.name


def _lines_of_standard_input() -> Iterator[str]:
    with open_stream(STDIN) as stream:
        for block in line_blocks(stream):
            if not isinstance(block, Lines):
                raise BpeError("this line is too long to trace", stream.name, block.line)
            text = block.text(stream.name).replace("\r\n", "\n")
            yield from filter(None, text.split("\n"))


def _hint_at_space(tracer: WordTracer, word: str) -> None:
    """Say so if a word that was given alone would have other tokens in a sentence."""

    def tokens(text: str) -> list[str]:
        return [token.spelling for _, run in tracer.words(text, True) for token in run]

    alone, spaced = tokens(word), tokens(f" {word}")
    if alone and alone != spaced and not tracer.texts.text(alone[0]).startswith(" "):
        shown = " ".join(shown_token(tracer.texts, spelling) for spelling in spaced)
        say(f"Inside a sentence the word has a space before it, and is: {shown}")


def read_whole(options: argparse.Namespace) -> tuple[Pipeline, Sequence[Pair]]:
    """Read the tokeniser and its merges, even if those could not be read as codes."""
    pipeline = read_pipeline(options.codes, pattern=options.pattern)
    if isinstance(pipeline.model, MergeModel):
        return pipeline, pipeline.model.merges
    return pipeline, read_table(options.codes, options.codes_format, options.pattern).merges


def explain_tokens(
    options: argparse.Namespace, pipeline: Pipeline, merges: Sequence[Pair], longest_word: int
) -> None:
    """Explain the text of the arguments, or else each line of standard input."""
    if options.vocabulary:
        raise argparse.ArgumentTypeError("--vocabulary filters codes, not a tokenizer with ids")
    kept_merges = merge_count(options.merges, len(merges))
    for note in pipeline.notes:
        warn(f"{options.codes}: {note}")
    tracer = WordTracer(with_first_merges(pipeline, merges, kept_merges), merges)
    texts = [" ".join(options.words)] if options.words else list(_lines_of_standard_input())
    reports = [_Report(tracer, text, not options.no_special, longest_word) for text in texts]
    if options.json:
        show_json([word for report in reports for word in report.as_json(options.separator)])
        return
    show(line for report in reports for line in report.lines())
    if len(texts) == 1 and texts[0].isalpha():
        _hint_at_space(tracer, texts[0])
