"""Writing SentencePiece's `.model`. The numbers are those of its protobuf fields."""

from collections.abc import Iterator

from bpelab.errors import BpeError
from bpelab.formats.tokenizers.protobuf_fields import Value, message
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import Piece, PieceModel
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder

_BPE = 2
_KINDS = {"normal": 1, "unknown": 2, "control": 3, "user-defined": 4, "unused": 5, "byte": 6}
_NO_ID = -1


def _piece(piece: Piece) -> bytes:
    fields: list[tuple[int, Value]] = [(1, piece.text), (2, float(piece.score))]
    if piece.kind != "normal":
        fields.append((3, _KINDS[piece.kind]))
    return message(fields)


def _normalizer_spec(normalizer: PieceNormalizer) -> bytes:
    name = "user_defined" if normalizer.character_map else "identity"
    return message(
        [
            (1, name),
            (2, normalizer.character_map),
            (3, normalizer.add_dummy_prefix),
            (4, normalizer.remove_extra_whitespaces),
            (5, normalizer.escape_whitespaces),
        ]
    )


def _roles(model: PieceModel) -> Iterator[tuple[int, Value]]:
    """Yield the fields that name the pieces for a text's start and end, and for padding."""
    controls = {p.text: number for number, p in enumerate(model.pieces) if p.kind == "control"}
    roles = [
        (41, 46, ["<s>", "<bos>"]),
        (42, 47, ["</s>", "<eos>"]),
        (43, 48, ["<pad>"]),
    ]
    for id_field, piece_field, names in roles:
        name = next((name for name in names if name in controls), names[0])
        yield id_field, controls.get(name, _NO_ID)
        yield piece_field, name


def _trainer_spec(model: PieceModel, normalizer: PieceNormalizer, decoder: PieceDecoder) -> bytes:
    fields: list[tuple[int, Value]] = [
        (3, _BPE),
        (4, len(model.pieces)),
        (24, normalizer.treat_whitespace_as_suffix),
        (35, model.byte_fallback),
        (40, model.vocab[decoder.unknown_piece]),
        (44, decoder.unknown_surface),
        (45, decoder.unknown_piece),
        *_roles(model),
    ]
    return message(sorted(fields, key=lambda field: field[0]))


def render(pipeline: Pipeline) -> bytes:
    """The file of a pipeline that has pieces, and SentencePiece's own normalizer and decoder."""
    match pipeline.model, pipeline.normalizers, pipeline.decoders:
        case PieceModel() as model, [PieceNormalizer() as normalizer], [PieceDecoder() as decoder]:
            fields: list[tuple[int, Value]] = [(1, _piece(piece)) for piece in model.pieces]
            fields.append((2, _trainer_spec(model, normalizer, decoder)))
            fields.append((3, _normalizer_spec(normalizer)))
            if decoder.denormalizer:
                fields.append((5, _normalizer_spec(decoder.denormalizer)))
            return message(fields)
    raise BpeError("a SentencePiece model needs pieces, and its own normalizer and decoder")
