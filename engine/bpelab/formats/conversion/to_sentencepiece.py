"""Converting to SentencePiece's `.model`, from a `tokenizer.json` in Llama's or Gemma's style."""

from itertools import product

from msgspec.structs import replace

from bpelab.errors import BpeError, warn
from bpelab.formats.conversion import piece_steps
from bpelab.formats.conversion.last_merges import last_merges, require_same
from bpelab.formats.conversion.probes import verify
from bpelab.formats.rows import excerpt
from bpelab.formats.writers.sentencepiece import render
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, Piece, PieceKind, PieceModel
from bpelab.schemes.pipeline.piece_decoder import UNKNOWN_SURFACE, PieceDecoder
from bpelab.schemes.pipeline.pre_tokenizers import Metaspace, Split
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.sentencepiece import PIECE_SPACE
from bpelab.support.display import enumerated, plural

_CANT = "the ids can't be kept"
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


def _without_pre_tokenizers(source: Pipeline, model: MergeModel) -> Pipeline:
    """The source with normalizers that do what its Metaspace does, but for a loss that is named."""
    match source.pre_tokenizers:
        case []:
            return source
        case [Split(pattern=sought)] if sought == Sought(" ") and source.normalizers:
            # Gemma's splits at spaces, of which its normalizer has left none.
            return replace(source, pre_tokenizers=())
        case [Metaspace() as step] if step.replacement == PIECE_SPACE:
            crossing = [right for _, right in model.merges if right.startswith(PIECE_SPACE)]
            if step.split and crossing:
                raise BpeError(f"{_CANT}: Metaspace splits before each ▁, and some merges cross it")
            has_prefix = step.prepend_scheme != "never"
            if has_prefix:
                warn(
                    "SentencePiece puts ▁ before a text that starts with a space too, and "
                    "Metaspace doesn't: such a text gets other ids"
                )
            steps = piece_steps.normalizer_steps(PieceNormalizer(b"", (), has_prefix, False))
            return replace(source, normalizers=source.normalizers + steps, pre_tokenizers=())
    names = enumerated([step.name for step in source.pre_tokenizers])
    raise BpeError(f"{_CANT}: SentencePiece has no pre-tokenizer like {names}")


def _normalizer(source: Pipeline) -> PieceNormalizer:
    """The normalizer of SentencePiece's that does what the source's normalizers do."""
    first = source.normalizers[0] if source.normalizers else None
    character_map = first.precompiled_charsmap if isinstance(first, Precompiled) else b""
    for adds_prefix, removes_extra in product([True, False], repeat=2):
        normalizer = PieceNormalizer(character_map, (), adds_prefix, removes_extra)
        if piece_steps.normalizer_steps(normalizer) == source.normalizers:
            return normalizer
    names = enumerated([step.name for step in source.normalizers] or ["no normalizer"])
    raise BpeError(f"{_CANT}: SentencePiece can't treat text as this does, with {names}")


def _reserved(source: Pipeline, model: MergeModel) -> dict[str, PieceKind]:
    """The kind of each token that isn't a normal piece."""
    # With byte fallback no text is unknown, so a file need not say which token is for that.
    unknown = model.unk_token or ("<unk>" if model.byte_fallback else None)
    if unknown is None or unknown not in source.ids:
        raise BpeError(f"{_CANT}: SentencePiece needs an unknown token, and this has none")
    kinds: dict[str, PieceKind] = {
        token.content: "control" if token.special else "user-defined"
        for token in source.added_tokens
    }
    if model.byte_fallback:
        if not all(token in model.vocab for token in _BYTE_TOKENS):
            raise BpeError(f"{_CANT}: SentencePiece's byte fallback needs all 256 byte tokens")
        kinds |= dict.fromkeys(_BYTE_TOKENS, "byte")
    elif not model.fuse_unk:
        warn("SentencePiece gives one id for a run of unknown characters, and this one for each")
    kinds[unknown] = "unknown"
    return kinds


def _pieces(source: Pipeline, model: MergeModel) -> PieceModel:
    """Score the tokens in the order of their merges."""
    if marker := model.end_of_word_suffix or model.continuing_subword_prefix:
        raise BpeError(f"{_CANT}: SentencePiece's pieces can't have a marker such as {marker}")
    tokens = sorted(source.ids, key=source.ids.__getitem__)
    if [source.ids[token] for token in tokens] != list(range(len(tokens))):
        raise BpeError(f"{_CANT}: SentencePiece's ids can neither be skipped nor shared")
    if unfit := [token for token in tokens if not token or "\0" in token]:
        raise BpeError(f"{_CANT}: SentencePiece can't have the piece {excerpt(unfit[0])}")
    kinds = _reserved(source, model)
    if any(kinds.get(part) in ("byte", "unknown") for merge in model.merges for part in merge):
        raise BpeError(f"{_CANT}: SentencePiece never merges a byte token or the unknown token")
    merges = last_merges(model)
    made = dict.fromkeys(map("".join, merges))
    unmade = [token for token in tokens if token not in made and token not in kinds]
    # A token such as `<s>` that nothing makes or finds is a control piece in all but name.
    kinds |= dict.fromkeys([token for token in unmade if token in ("<s>", "</s>")], "control")
    if model.ignore_merges and any(len(token) > 1 for token in unmade):
        raise BpeError(f"{_CANT}: it looks up whole words, and SentencePiece doesn't")
    scores = {token: float(-place) for place, token in enumerate([*made, *unmade])}
    pieces = PieceModel(
        tuple(
            Piece(token, 0.0, kinds[token]) if token in kinds else Piece(token, scores[token])
            for token in tokens
        ),
        model.byte_fallback,
    )
    kept = [merge for merge in merges if "".join(merge) not in kinds]
    require_same(kept, last_merges(pieces), "SentencePiece joins any two pieces that spell a third")
    return pieces


def _warn_of_losses(source: Pipeline, normalizer: PieceNormalizer) -> None:
    if normalizer.character_map:
        warn(piece_steps.CHARACTER_MAP_LOSS)
    if special := [token for token in source.added_tokens if token.special]:
        warn(
            f"SentencePiece never finds these in text: {plural(len(special), 'special token')}, "
            f"such as {special[-1].content}"
        )
    if plain := [token for token in source.added_tokens if not token.special]:
        warn(
            f"{plural(len(plain), 'added token')}, such as {plain[0].content}, will be "
            "user-defined: the spaces around one can get other ids"
        )
    if source.template != Template():
        warn("the post-processor is left out: ask SentencePiece for add_bos or add_eos")


def convert(source: Pipeline) -> bytes:
    """The `.model` that gives the same ids."""
    model = source.model
    if isinstance(model, PieceModel):
        return render(source)
    if source.is_byte_level or not isinstance(model, MergeModel):
        raise BpeError(f"{_CANT}: SentencePiece merges characters, and this tokenizer merges bytes")
    source = _without_pre_tokenizers(source, model)
    normalizer = _normalizer(source)
    pieces = _pieces(source, model)
    _warn_of_losses(source, normalizer)
    normalizer = replace(normalizer, protected=tuple(pieces.texts_of("user-defined")))
    decoder = PieceDecoder(
        tuple(pieces.texts_of("control")),
        pieces.texts_of("unknown")[0],
        UNKNOWN_SURFACE,
        pieces.byte_fallback,
        normalizer.add_dummy_prefix,
        normalizer.remove_extra_whitespaces,
    )
    pipeline = Pipeline(pieces, normalizers=(normalizer,), decoders=(decoder,))

    def is_exempt(text: str) -> bool:
        normalized = normalizer.apply(text)
        if any(t.content in text or t.content in normalized for t in source.added_tokens):
            return True
        return piece_steps.maps_differently(normalizer, text)

    verify(replace(source, model=replace(model, fuse_unk=True)), pipeline, is_exempt)
    return render(pipeline)
