"""New tiktoken ranks, which are refused unless tiktoken can be made to give the same ids."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.errors import BpeError, warn, warnings_to
from bpelab.formats.conversion import to_tiktoken
from bpelab.formats.conversion.probes import verify
from bpelab.formats.conversion.to_tiktoken import Ranks
from bpelab.formats.tokenizers.ranked_pipeline import ranked_pipeline
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.pre_tokenizers import Split

_NAMED_GROUP_OR_REFERENCE = r"\\[1-9kg]|\(\?P|\(\?<\w"  # which can't be stated twice
_NUMBERED_TOKEN = r"([\w<|\[]*?)(0|[1-9][0-9]{0,8})([|>\]]*)"  # nothing here needs an escape
_SHORTEST_RUN = 8  # of numbered tokens, that is written as a loop


def _with_gaps_matched(pipeline: Pipeline) -> Pipeline:
    """Make the pattern match the text between its matches too, which tiktoken would drop."""
    match pipeline.pre_tokenizers:
        case [Split(behavior="Isolated") as step, *rest] if step.pattern.pattern.scanner is None:
            regex = step.pattern.pattern.source
            if not re.search(_NAMED_GROUP_OR_REFERENCE, regex):
                whole = rf"(?:{regex})|(?:(?!{regex})[\s\S])+"
                split = Split(replace(step.pattern, string=None, regex=whole), "Removed", True)
                changed = replace(pipeline, pre_tokenizers=(split, *rest))
                verify(pipeline, changed)
                return changed
    return pipeline


def exact_ranks(pipeline: Pipeline) -> Ranks:
    """The ranks and their pattern. Ranks that needed other steps, as Qwen's do, still may."""
    losses: list[str] = []
    with warnings_to(losses.append):
        ranks = to_tiktoken.convert(_with_gaps_matched(pipeline))
    if ranks.pattern is None or not (ranks.is_exact or isinstance(pipeline.model, RankModel)):
        causes = "; ".join(losses) or "one special token begins another"
        raise BpeError(f"as ranks the ids could differ, so write a tokenizer.json: {causes}")
    for loss in losses:
        warn(loss)
    return ranks


class _Place(NamedTuple):
    """A token's place in a series, such as `<|extra_0|>`, `<|extra_1|>`, whose ids rise by one."""

    series: tuple[str, str, int]  # the text before the number and after it, and the id of number 0
    number: int


def _place(token: str, token_id: int) -> _Place | None:
    match = re.fullmatch(_NUMBERED_TOKEN, token)
    if match is None:
        return None
    number = int(match[2])
    return _Place((match[1], match[3], token_id - number), number)


def _entries(special_tokens: Mapping[str, int]) -> Iterator[str]:
    """Yield the entries of a Python dict of the tokens. A long run of a series is one entry."""
    places = {token: _place(token, token_id) for token, token_id in special_tokens.items()}

    def run_of(item: tuple[int, str]) -> object:
        index, token = item
        place = places[token]
        return (place.series, place.number - index) if place else token

    for _, run in groupby(enumerate(special_tokens), run_of):
        tokens = [token for _, token in run]
        first = places[tokens[0]]
        if first and len(tokens) >= _SHORTEST_RUN:
            before, after, offset = first.series
            numbers = f"range({first.number}, {first.number + len(tokens)})"
            yield f'**{{f"{before}{{n}}{after}": {offset} + n for n in {numbers}}}'
        else:
            for token in tokens:
                literal = json.dumps(token) if token.isascii() else repr(token)
                yield f"{literal}: {special_tokens[token]}"


def usage(ranks: Ranks) -> list[str]:
    """Say what tiktoken and bpelab must be told beside the file. The values are Python."""
    entries = ", ".join(_entries(ranks.special_tokens))
    lines = [f"special_tokens for tiktoken: {{{entries}}}"]
    if ranks.pattern is not None:
        lines.append(f"pat_str for tiktoken: {json.dumps(ranks.pattern)}")
        names = [name for name, pattern in NAMED_PATTERNS.items() if pattern == ranks.pattern]
        lines += [f"for bpelab: --pattern {name}" for name in names]
    return lines


def refuse_mistaken(ranks: Ranks, guessed: Pipeline, pipeline: Pipeline) -> None:
    """Refuse ranks that the reader takes for a well-known tokeniser with other steps or tokens."""
    has_same_steps = (
        guessed.pre_tokenizers == ranked_pipeline({}, ranks.pattern or "").pre_tokenizers
        and guessed.normalizers == pipeline.normalizers
        and {token.content: token.id for token in guessed.added_tokens} == ranks.special_tokens
    )
    if not has_same_steps:
        raise BpeError(
            "these ranks would be taken for a well-known tokenizer's, whose pattern or special "
            "tokens are others: write a tokenizer.json"
        )
