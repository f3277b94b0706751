"""Hand-made SentencePiece models."""

import pytest

from bpelab import BpeError, read_codes
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.tokenizer import Tokenizer
from tests.conftest import put
from tests.engine.formats.piece_models import (
    BYTE_PIECES,
    NORMAL,
    UNKNOWN,
    UNUSED,
    normalizer_spec,
    piece_model,
)

PIECES = [("<unk>", 0, UNKNOWN), *((char, -9, NORMAL) for char in "▁ab"), ("ab", -1, NORMAL)]


def test_an_unused_piece_is_split_again_and_unknown_characters_are_one_token(each_kernel):
    path = put("model", piece_model([*PIECES, ("▁a", 0, UNUSED)]))
    encoder = Encoder(Tokenizer.of(read_codes(path)).pipeline)
    assert encoder.encode("  ab  xyab ") == [1, 2, 3, 1, 0, 4]
    assert encoder.decode([1, 4, 0]) == "ab ⁇ "


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (piece_model([*PIECES, ("a", 0, NORMAL)]), "the piece 'a' is listed twice"),
        (piece_model(PIECES[1:]), "0 pieces for unknown text"),
        (piece_model(PIECES + BYTE_PIECES[:9]), "all 256 byte pieces"),
        (piece_model([*PIECES, ("c", float("nan"), NORMAL)]), "not a finite number"),
        (piece_model(PIECES, normalizer_spec(b"\xff" * 9)), "character map"),
    ],
    ids=range(5),
)
def test_a_faulty_model_opens_as_codes_but_is_not_run(model, reason):
    tokenizer = Tokenizer.of(read_codes(put("model", model)))
    assert tokenizer.codes.merges == (("a", "b"),)
    assert reason in tokenizer.refusal
    with pytest.raises(BpeError, match=f"model: .*{reason}"):
        read_pipeline("model")


def test_a_model_that_leaves_its_scores_of_zero_out_is_recognised():
    pieces = [("<unk>", None, UNKNOWN), ("a", None, NORMAL), ("▁", None, NORMAL)]
    assert Encoder(read_pipeline(put("model", piece_model(pieces)))).encode("a") == [2, 1]
