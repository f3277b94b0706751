"""Converting to tiktoken's ranks, and finding what must be passed to tiktoken beside them."""

from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.errors import BpeError, warn
from bpelab.formats.conversion.last_merges import last_merges, require_same
from bpelab.formats.conversion.probes import verify
from bpelab.formats.tokenizers.ranked_pipeline import ranked_pipeline
from bpelab.formats.writers.tiktoken import render
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.patterns.translation import translated
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, RankModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split
from bpelab.support.display import enumerated, plural

_CANT = "the ids can't be kept"
_ALL_TEXT = r"[\s\S]+"
_BYTES = frozenset(from_bytes(bytes(range(256))))
_BYTES_OF_UTF8 = frozenset(from_bytes(bytes([*range(0xC0), *range(0xC2, 0xF5)])))


class Ranks(NamedTuple):
    """A file of ranks, and the two arguments of `tiktoken.Encoding` that it doesn't hold."""

    data: bytes
    pattern: str | None  # None if no single pattern splits text as the source does
    special_tokens: dict[str, int]
    is_exact: bool  # whether tiktoken then gives the source's ids for every text


def _rank_model(source: Pipeline) -> RankModel:
    """The ranks that merge as the source's model does."""
    model = source.model
    if isinstance(model, RankModel):
        return model
    if not (isinstance(model, MergeModel) and source.is_byte_level):
        raise BpeError(f"{_CANT}: tiktoken merges bytes, and this tokenizer merges characters")
    if marker := model.end_of_word_suffix or model.continuing_subword_prefix:
        raise BpeError(f"{_CANT}: tiktoken's tokens can't have a marker such as {marker}")
    if len(set(model.vocab.values())) < len(model.vocab):
        raise BpeError(f"{_CANT}: two tokens share an id, and ranks can't")
    added = {token.content for token in source.added_tokens}

    def ranks_for(merges: tuple[tuple[str, str], ...]) -> RankModel:
        # tiktoken would look up a token that the source can't reach, so that is left out.
        kept = {*_BYTES, *map("".join, merges)}
        if model.ignore_merges:
            kept |= model.vocab.keys() - added
        return RankModel(
            {t: number for t, number in model.vocab.items() if t in kept and _BYTES.issuperset(t)}
        )

    ranks = ranks_for(model.merges)
    if last_merges(ranks) != model.merges:  # which saves finding the source's last merges
        merges = last_merges(model)
        ranks = ranks_for(merges)
        require_same(merges, last_merges(ranks), "tiktoken merges in the order of the ids")
    if left_out := model.vocab.keys() - ranks.vocab.keys() - added:
        warn(f"left out {plural(len(left_out), 'token')} that no text gives; no other id moves")
    return ranks


def _split_pattern(step: Split) -> tuple[str | None, bool]:
    """The step's pattern for tiktoken, if it has one, and whether it splits exactly alike."""
    pattern = step.pattern.pattern
    drops_gaps = step.behavior == "Removed" and step.invert
    if not (drops_gaps or step.behavior == "Isolated"):
        return None, False
    translation = pattern.source, True
    if pattern.syntax != "tiktoken":
        if not (other := translated(pattern.source, pattern.syntax)):
            return None, False
        translation = other
    source, is_exact = translation
    if not is_exact:
        warn(r"a class of the pattern, such as \w, differs in tiktoken: some text gets other ids")
    if not drops_gaps and pattern.scanner in (None, "clip"):
        warn("tiktoken drops any text that the pattern doesn't match, and the source keeps it")
        is_exact = False
    return source, is_exact


def _pattern(source: Pipeline) -> tuple[str | None, bool]:
    """The pattern that stands for all the pre-tokenizers, and whether it does so exactly."""
    match source.pre_tokenizers:
        case [ByteLevel(add_prefix_space=False, use_regex=use_regex)]:
            return NAMED_PATTERNS["gpt2"] if use_regex else _ALL_TEXT, True
        case [Split() as step, ByteLevel(add_prefix_space=False, use_regex=False)]:
            return _split_pattern(step)
    return None, False


def _warn_of_losses(source: Pipeline, has_pattern: bool) -> None:
    if source.normalizers:
        names = enumerated([step.name for step in source.normalizers])
        warn(f"tiktoken has no normalizer: text gets other ids unless you apply {names} first")
    if not has_pattern:
        names = enumerated([step.name for step in source.pre_tokenizers] or ["no pre-tokenizer"])
        warn(
            f"no pattern is known that does what {names} do here: text gets other ids unless you "
            "split it in that way, and encode each word by itself"
        )
    added = source.added_tokens
    if picky := [t for t in added if t.lstrip or t.rstrip or t.single_word]:
        warn(
            f"tiktoken has no lstrip, rstrip or single_word, so text around {picky[0].content} "
            "can get other ids"
        )
    if plain := [token for token in added if not token.special]:
        warn(
            f"{plural(len(plain), 'added token')} must be passed as special, and be allowed. "
            "Where one begins another, tiktoken may take the shorter, which gives other ids"
        )
    if unmatched := [token for token in added if not token.matches_text]:
        warn(f"left out {plural(len(unmatched), 'special token')} that the source finds in no text")
    if source.template != Template():
        warn("the post-processor is left out: tiktoken puts no tokens around a text")


def _finds_alike(source: Pipeline) -> bool:
    """Whether tiktoken finds the added tokens in text just where the source does."""
    added = [token for token in source.added_tokens if token.matches_text]
    if any(token.lstrip or token.rstrip or token.single_word for token in added):
        return False
    contents = sorted(token.content for token in added)
    return not any(later.startswith(earlier) for earlier, later in pairwise(contents))


def convert(source: Pipeline) -> Ranks:
    """The ranks that give the same ids."""
    model = _rank_model(source)
    pattern, is_exact = _pattern(source)
    _warn_of_losses(source, pattern is not None)
    missing = _BYTES_OF_UTF8 - model.vocab.keys()
    if missing:
        warn(f"the ranks lack {plural(len(missing), 'byte')}: tiktoken fails on text that has one")
    pipeline = replace(source, model=model)
    if pattern and is_exact:
        steps = ranked_pipeline(model.vocab, pattern).pre_tokenizers
        pipeline = replace(pipeline, pre_tokenizers=steps)
    verify(source, pipeline, lambda text: not missing.isdisjoint(from_bytes(text.encode())))
    specials = {token.content: token.id for token in source.added_tokens if token.matches_text}
    is_exact = is_exact and not (missing or source.normalizers) and _finds_alike(source)
    return Ranks(render(pipeline), pattern, specials, is_exact)
