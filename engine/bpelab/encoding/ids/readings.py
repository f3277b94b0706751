"""The reading under which a corpus's words are those that a tokeniser's model gets."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from bpelab.encoding.ids.kernel_input import as_cut
from bpelab.encoding.ids.segments import user_defined_pieces
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import MergeModel, RankModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Metaspace, Split
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.pipeline.word_reading import SpaceCut, WordReading

_BYTE_TOKENS = frozenset(f"<0x{byte:02X}>" for byte in range(256))
_BYTE_TOKEN = "<0x[0-9A-F]{2}>"


def reading_of(pipeline: Pipeline) -> WordReading:
    """Return the reading under which a corpus is read as `encode` reads it.

    The model's ids for each word, times its count, and the added tokens give `encode`'s count of
    every id. That also holds for the same model with fewer tokens, as long as it keeps `▁` and its
    tokens for bytes and for unknown text. Tokenisers that read alike have equal readings.
    """
    added = [token for token in pipeline.added_tokens if token.matches_text]
    return WordReading(
        pipeline.normalizers,
        tuple(_in_one_form(pipeline.pre_tokenizers)),
        tuple(replace(token, stated_id=None) for token in added),
        user_pieces=tuple(user_defined_pieces(pipeline).values()),
        space_cut=_safe_cut(pipeline),
    )


def _matches_of(scanner: str) -> Split:
    return Split(Sought(regex=NAMED_PATTERNS[scanner], syntax="tiktoken"), "Removed", invert=True)


def _in_one_form(steps: Iterable[PreTokenizer]) -> Iterator[PreTokenizer]:
    """Yield the steps, with one spelling for those that files spell in several ways."""
    for step in steps:
        if isinstance(step, ByteLevel) and step.use_regex and not step.add_prefix_space:
            yield _matches_of("gpt2")
            yield ByteLevel(add_prefix_space=False, use_regex=False)
        elif isinstance(step, ByteLevel):
            yield replace(step, trim_offsets=True)
        elif (cut := as_cut(step)) and cut.kind == "scan":
            yield _matches_of(cut.argument)
        else:
            yield step


def space_of(pipeline: Pipeline) -> str:
    """The character that the model gets for a space, if it gets one at all."""
    for step in reversed(pipeline.normalizers + pipeline.pre_tokenizers):
        if isinstance(step, Metaspace):
            return step.replacement
        if isinstance(step, PieceNormalizer) and not step.escape_whitespaces:
            return " "
    return SpaceCut().space


def _safe_cut(pipeline: Pipeline) -> SpaceCut | None:
    """Return a cut beside spaces that changes no id, if there is one.

    No merge crosses a place whose two characters are in no token together. The space has an id, so
    no run of unknown characters crosses it either.
    """
    model = pipeline.model
    if pipeline.is_byte_level or isinstance(model, RankModel):
        return None
    last_step = pipeline.pre_tokenizers[-1] if pipeline.pre_tokenizers else None
    if isinstance(last_step, Metaspace) and last_step.split:
        return None
    space = space_of(pipeline)
    rules = model.rules()
    has_special_ends = rules.whole_word_first or rules.prefix or rules.suffix
    if has_special_ends or space not in rules.ids or space in (rules.unknown or ""):
        return None
    tokens = [token for token in model.vocab if space in token]
    pairs = {pair for token in tokens for pair in pairwise(token)}
    before = "".join(sorted(left for left, right in pairs if right == space))
    after = "".join(sorted(right for left, right in pairs if left == space))
    if len(after) < len(before):
        cut = SpaceCut("after", after, space)
    else:
        cut = SpaceCut("before", before, space)
    if isinstance(model, MergeModel) and _unknown_text_may_join(model, cut, tokens):
        return None
    return cut


def _unknown_text_may_join(model: MergeModel, cut: SpaceCut, tokens: list[str]) -> bool:
    """Whether a merge could cross the cut beside a character that has no id.

    Such a character is replaced or dropped before merging, so the space gets another neighbour.
    """
    has_all_bytes = model.byte_fallback and _BYTE_TOKENS.issubset(model.vocab)
    if model.unk_token is None and not has_all_bytes:
        return bool(cut.unless_beside)
    stand_in = _BYTE_TOKEN
    if model.unk_token is not None:
        stand_in = f"(?:{_BYTE_TOKEN}|{re.escape(model.unk_token)})"
    space = re.escape(cut.space)
    crossing = re.compile(stand_in + space if cut.side == "before" else space + stand_in)
    return any(map(crossing.search, tokens))
