"""Writing SentencePiece's `.model`. The numbers are those of its protobuf fields."""

import struct
from collections.abc import Iterator

from bpelab.errors import BpeError
from bpelab.formats.tokenizers.piece_specs import trainer_fields
from bpelab.formats.tokenizers.protobuf_fields import Value, message
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import Piece, PieceModel
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder
from bpelab.schemes.pipeline.piece_spec import PieceConstraints, PieceSpec

_BPE = 2
_KINDS = {"normal": 1, "unknown": 2, "control": 3, "user-defined": 4, "unused": 5, "byte": 6}
_NO_ID = -1
_BESIDE_TEXT = 7  # bytes of a normal piece: the text's tag and size, and the score with its tag
_ONE_BYTE_SIZES = 128


def _stored_piece(piece: Piece) -> bytes:
    """A piece as a field of the model. The usual one is written directly, which is quicker."""
    text = piece.text.encode()
    if piece.kind == "normal" and len(text) + _BESIDE_TEXT < _ONE_BYTE_SIZES:
        score = struct.pack("<f", piece.score)
        return b"\x0a%c\x0a%c%b\x15%b" % (len(text) + _BESIDE_TEXT, len(text), text, score)
    fields: list[tuple[int, Value]] = [(1, text), (2, float(piece.score))]
    if piece.kind != "normal":
        fields.append((3, _KINDS[piece.kind]))
    return message([(1, message(fields))])


def _normalizer_spec(normalizer: PieceNormalizer, name: str = "") -> bytes:
    return message(
        [
            (1, name or ("user_defined" if normalizer.character_map else "identity")),
            (2, normalizer.character_map),
            (3, normalizer.add_dummy_prefix),
            (4, normalizer.remove_extra_whitespaces),
            (5, normalizer.escape_whitespaces),
        ]
    )


def _guessed_spec(model: PieceModel, normalizer: PieceNormalizer) -> PieceSpec:
    """The settings for a model that has none. Gemma's names for the start and end are known."""
    controls = model.texts_of("control")
    return PieceSpec(
        PieceConstraints(treat_whitespace_as_suffix=normalizer.treat_whitespace_as_suffix),
        bos_piece="<bos>" if "<bos>" in controls and "<s>" not in controls else "<s>",
        eos_piece="<eos>" if "<eos>" in controls and "</s>" not in controls else "</s>",
    )


def _reserved(model: PieceModel, spec: PieceSpec) -> Iterator[tuple[int, Value]]:
    """Yield the symbols, and the ids of the pieces for a text's start and end and for padding."""
    roles = {41: spec.bos_piece, 42: spec.eos_piece, 43: spec.pad_piece}
    controls = model.texts_of("control")
    user_defined = model.texts_of("user-defined")
    ids = model.vocab
    for field, text in roles.items():
        yield field, ids[text] if text in controls or text in user_defined else _NO_ID
    yield from ((30, text) for text in controls if text not in roles.values())
    yield from ((31, text) for text in user_defined)


def _trainer_spec(model: PieceModel, spec: PieceSpec, decoder: PieceDecoder) -> bytes:
    fields: list[tuple[int, Value]] = [
        (3, _BPE),
        (4, len(model.pieces)),
        (35, model.byte_fallback),
        (40, model.vocab[decoder.unknown_piece]),
        (44, decoder.unknown_surface),
        (45, decoder.unknown_piece),
        *_reserved(model, spec),
        *trainer_fields(spec),
    ]
    return message(sorted(fields, key=lambda field: field[0]))


def render(pipeline: Pipeline) -> bytes:
    """The file of a pipeline that has pieces, and SentencePiece's own normalizer and decoder."""
    match pipeline.model, pipeline.normalizers, pipeline.decoders:
        case PieceModel() as model, [PieceNormalizer() as normalizer], [PieceDecoder() as decoder]:
            spec = model.spec or _guessed_spec(model, normalizer)
            fields: list[tuple[int, Value]] = [(2, _trainer_spec(model, spec, decoder))]
            fields.append((3, _normalizer_spec(normalizer, spec.normalization_rule_name)))
            if decoder.denormalizer:
                fields.append((5, _normalizer_spec(decoder.denormalizer)))
            return b"".join(map(_stored_piece, model.pieces)) + message(fields)
    raise BpeError("a SentencePiece model needs pieces, and its own normalizer and decoder")
