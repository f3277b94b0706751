"""New tiktoken ranks, which are refused unless tiktoken can be made to give the same ids."""

import json
import re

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


def usage(ranks: Ranks) -> list[str]:
    """Say what tiktoken and bpelab must be told beside the file. The values are JSON."""
    lines = [f"special_tokens for tiktoken: {json.dumps(ranks.special_tokens)}"]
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
