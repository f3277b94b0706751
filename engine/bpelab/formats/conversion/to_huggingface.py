"""Converting to `tokenizer.json`."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.encoding.ids.segments import pre_tokenize
from bpelab.errors import BpeError, warn
from bpelab.formats.conversion import piece_steps
from bpelab.formats.conversion.last_merges import last_merges, unordered_ties
from bpelab.formats.conversion.probes import verify
from bpelab.formats.rows import excerpt
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.formats.tokenizers.model_settings import some_of
from bpelab.formats.writers.huggingface import render
from bpelab.schemes.patterns.translation import translated
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import MergeModel, Model, PieceModel, RankModel
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder
from bpelab.schemes.pipeline.pre_tokenizers import Split
from bpelab.schemes.pipeline.step import Segment, Sought
from bpelab.schemes.sentencepiece import PIECE_SPACE
from bpelab.support.display import plural

_CANT = "the ids can't be kept"


class _Draft(NamedTuple):
    """The steps for the new file, and a test for the texts that its named losses touch."""

    pipeline: Pipeline
    is_exempt: Callable[[str], bool]


def merge_model(model: Model) -> MergeModel:
    """The model with a list of merges that merges as this one does."""
    if isinstance(model, MergeModel):
        return model
    vocab, merges = model.vocab, last_merges(model)
    for left, right in merges:
        if left not in vocab or right not in vocab:
            raise BpeError(f"{_CANT}: a part of the token {excerpt(left + right)} has no id")
    if isinstance(model, RankModel):
        return MergeModel(vocab, merges, ignore_merges=True)
    if unused := set(model.texts_of("unused")).intersection(map("".join, merges)):
        raise BpeError(
            f"{_CANT}: only SentencePiece can make a piece and split it again, as this model does "
            f"with {plural(len(unused), 'unused piece')}"
        )
    if ties := unordered_ties(model, merges):
        warn(
            f"{len(ties):,} pieces have tied scores, which a list of merges can't have: "
            "text in which two of them overlap can get other ids"
        )
    unknown = model.texts_of("unknown")[0]
    return MergeModel(vocab, merges, unknown, fuse_unk=True, byte_fallback=model.byte_fallback)


def _in_oniguruma(step: PreTokenizer) -> tuple[PreTokenizer, bool]:
    """The step with its pattern as `tokenizers` reads patterns, and whether that is exact."""
    if not isinstance(step, Split) or step.pattern.syntax == "oniguruma":
        return step, True
    if step.pattern.regex is None:
        return replace(step, pattern=Sought(step.pattern.string)), True
    translation = translated(step.pattern.regex, step.pattern.syntax)
    if translation is None:
        raise BpeError(f"{_CANT}: the pattern means something else in tokenizers' syntax")
    if not translation.is_exact:
        warn(r"a class of the pattern, such as \w, differs in tokenizers: some text gets other ids")
    pattern = Sought(regex=translation.source)
    if step.invert and step.behavior == "Removed" and pattern.pattern.scanner not in (None, "clip"):
        return Split(pattern), True  # it leaves no gaps to remove, and this is the usual form
    return replace(step, pattern=pattern), translation.is_exact


def _from_patterns(source: Pipeline) -> _Draft:
    """The steps for any model but SentencePiece's."""
    steps = [_in_oniguruma(step) for step in source.pre_tokenizers]
    pre_tokenizers = tuple(step for step, _ in steps)
    is_exact = all(is_exact for _, is_exact in steps)

    def is_exempt(text: str) -> bool:
        if is_exact:
            return False
        segment = Segment(text)
        return pre_tokenize(segment, source.pre_tokenizers) != pre_tokenize(segment, pre_tokenizers)

    model = merge_model(source.model)
    return _Draft(replace(source, model=model, pre_tokenizers=pre_tokenizers), is_exempt)


def _warn_of_rewritten_pieces(pieces: list[str], normalizer: PieceNormalizer) -> None:
    """Name the user-defined pieces that SentencePiece protects from its map, and we can't."""
    if not normalizer.character_map:
        return
    mapped = Precompiled(normalizer.character_map).apply
    spaced = {piece: piece.replace(PIECE_SPACE, " ") for piece in pieces}
    if lost := [piece for piece, text in spaced.items() if mapped(text) != text]:
        warn(
            "a tokenizer.json normalizes text first, so it never finds these user-defined pieces, "
            f"which a .model does: {some_of(lost)}"
        )


def _from_pieces(source: Pipeline, pieces: PieceModel) -> _Draft:
    """The steps for a SentencePiece model."""
    model = merge_model(pieces)
    (normalizer,) = source.normalizers
    assert isinstance(normalizer, PieceNormalizer)
    if normalizer.treat_whitespace_as_suffix and normalizer.add_dummy_prefix:
        raise BpeError(f"{_CANT}: tokenizer.json has no step that puts a space after the text")
    if normalizer.character_map:
        warn(piece_steps.CHARACTER_MAP_LOSS)
    if any(isinstance(s, PieceDecoder) and s.denormalizer for s in source.decoders or ()):
        warn("the denormalizer is left out, so decoding gives normalized text")

    # As added tokens, user-defined pieces would upset the dummy prefix. So they are split off,
    # and looked up whole. But lookup also finds the pieces that merging never makes.
    pre_tokenizers: tuple[PreTokenizer, ...] = ()
    looked_up: set[str] = set()
    if own := sorted(pieces.texts_of("user-defined"), key=len, reverse=True):
        escaped = (re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", piece) for piece in own)
        pre_tokenizers = (Split(Sought(regex="|".join(escaped))),)
        model = replace(model, ignore_merges=True)
        made = {*own, *map("".join, model.merges)}
        looked_up = {token for token in model.vocab if len(token) > 1 and token not in made}
        warn(
            f"text that just spells a piece such as {pieces.texts_of('unknown')[0]}, alone or "
            "between user-defined pieces, becomes that one token, where SentencePiece would split "
            "it up. That is the cost of keeping the user-defined pieces whole"
        )
        _warn_of_rewritten_pieces(own, normalizer)

    def is_exempt(text: str) -> bool:
        normalized = normalizer.apply(text)
        is_looked_up = any(token in normalized for token in looked_up)
        return is_looked_up or piece_steps.maps_differently(normalizer, text)

    reserved = sorted(source.special_ids)
    pipeline = Pipeline(
        model,
        tuple(AddedToken(n, source.spellings[n], matches_text=False) for n in reserved),
        piece_steps.normalizer_steps(normalizer),
        pre_tokenizers,
        source.template,
        piece_steps.decoder_steps(normalizer, model.byte_fallback),
    )
    return _Draft(pipeline, is_exempt)


def _with_fixed_ids(pipeline: Pipeline, marks_specials: bool) -> Pipeline:
    """Put the added tokens into the vocabulary, if `tokenizers` would give them other ids.

    Tokens that are never found in text go there too, and nowhere else unless `marks_specials`.
    """
    added, model = pipeline.added_tokens, pipeline.model
    if unmatched := [token for token in added if not token.matches_text]:
        tokens = f"{plural(len(unmatched), 'special token')}, such as {unmatched[-1].content}"
        if marks_specials:
            warn(
                "text that spells a special token now becomes that token, where the source's "
                f"library reads it as plain text: this goes for {tokens}"
            )
        else:
            warn(
                f"these keep their ids, but aren't marked as special: {tokens}. With "
                "--special-tokens they are, and tokenizers then finds them in text"
            )
            added = tuple(token for token in added if token.matches_text)
    outside = [token.id for token in pipeline.added_tokens if token.content not in model.vocab]
    following = list(range(len(model.vocab), len(model.vocab) + len(outside)))
    if unmatched or outside != following:
        model = replace(model, vocab=pipeline.ids)
    return replace(pipeline, model=model, added_tokens=added)


def convert(source: Pipeline, marks_specials: bool = False) -> bytes:
    """The `tokenizer.json` that gives the same ids.

    With `marks_specials`, special tokens that the source never finds in text are found there.
    """
    if isinstance(source.model, PieceModel):
        pipeline, is_exempt = _from_pieces(source, source.model)
    else:
        pipeline, is_exempt = _from_patterns(source)
    data = render(_with_fixed_ids(pipeline, marks_specials))
    marked = [t.content for t in pipeline.added_tokens if marks_specials and not t.matches_text]
    written = pipeline_of(json.loads(data), "the new tokenizer.json")
    verify(source, written, lambda text: is_exempt(text) or any(t in text for t in marked))
    return data
