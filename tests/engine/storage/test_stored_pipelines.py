"""A workspace keeps a tokeniser with ids whole, in a form that later releases must still read."""

import json
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest

from bpelab import BpeError, Codes, Convention
from bpelab.analysis.queries import Query
from bpelab.codes import Dialect
from bpelab.schemes.pipeline import decoders, definition, normalizers, pre_tokenizers
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import PieceNormalizer, Precompiled
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, Model, Piece, PieceModel, RankModel
from bpelab.schemes.pipeline.piece_decoder import PieceDecoder
from bpelab.schemes.pipeline.step import Sought
from bpelab.storage import conversion
from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab.workspace.places import InspectPlace, Place

EXAMPLE = Path(__file__).with_name("version-2-pipelines.workspace")
VOCAB = {"a": 0, "b": 1, "ab": 2}
PIECE_NORMALIZER = PieceNormalizer(b"", ("<u>",), True, False, False, True)
EVERY_STEP = Pipeline(
    MergeModel(VOCAB, (("a", "b"),), "b", "", "", True, True, True),
    (AddedToken(3, "<s>", True, True, True, True, False, False),),
    (
        normalizers.BertNormalizer(True, False, True, False),
        normalizers.Lowercase(),
        normalizers.NFC(),
        normalizers.NFD(),
        normalizers.NFKC(),
        normalizers.NFKD(),
        normalizers.Nmt(),
        normalizers.Prepend("▁"),
        normalizers.Replace(Sought(string=" "), "▁"),
        normalizers.SpellBytes(),
        normalizers.Strip(True, False),
        normalizers.StripAccents(),
        Precompiled(b""),
    ),
    (
        pre_tokenizers.BertPreTokenizer(),
        pre_tokenizers.ByteLevel(True, False, False),
        pre_tokenizers.CharDelimiterSplit("-"),
        pre_tokenizers.Digits(True),
        pre_tokenizers.FixedLength(3),
        pre_tokenizers.Metaspace("▁", "first", False),
        pre_tokenizers.Punctuation("Removed"),
        pre_tokenizers.Split(Sought(regex=r"\s+"), "Contiguous", True),
        pre_tokenizers.Whitespace(),
        pre_tokenizers.WhitespaceSplit(),
    ),
    Template((3,), (0, 1)),
    (
        decoders.BPEDecoder("</w>"),
        decoders.ByteFallback(),
        decoders.ByteLevel(False, False, False),
        decoders.Fuse(),
        decoders.Metaspace("▁", "never", False),
        decoders.Replace(Sought(string="▁"), " "),
        decoders.Strip(" ", 1, 0),
        decoders.WordPiece("##", True),
    ),
    ("A note.",),
)
RANKS = Pipeline(
    RankModel(VOCAB),
    pre_tokenizers=(pre_tokenizers.Split(Sought(regex=r"\w+", syntax="tiktoken")),),
)
PIECES = Pipeline(
    PieceModel((Piece("<unk>", 0.0, "unknown"), Piece("a", -1.5), Piece("<u>", 0, "user-defined"))),
    normalizers=(PIECE_NORMALIZER,),
    decoders=(PieceDecoder(("<s>",), "<unk>", " ⁇ ", True, True, False, PIECE_NORMALIZER),),
)
PIPELINES = [EVERY_STEP, RANKS, PIECES]


def opened(pipeline):
    dialect = Dialect("bytes", pipeline=pipeline)
    codes = Codes((("a", "b"),), Convention.TEXTBOOK, _dialect=dialect)
    return OpenTokenizer(codes, 1, name="model", pattern=r"\w+" if pipeline is RANKS else None)


WORKSPACE = Workspace(
    tuple(map(opened, PIPELINES)),
    place=Place(
        "inspect",
        test_text="a\tb\r\n\n  ab",
        inspect=InspectPlace(Query("a"), True, Query("Ġb", finding="special", order="use"), 2),
    ),
)


def test_the_stored_example_holds_every_kind_of_step():
    held = {
        type(step)
        for each in PIPELINES
        for step in (each.model, *each.normalizers, *each.pre_tokenizers, *(each.decoders or ()))
    }
    unions = (Model, definition.Normalizer, definition.PreTokenizer, definition.Decoder)
    assert held == {kind for union in unions for kind in get_args(union)}


def test_the_stored_example_opens_whole():
    workspace = parse_workspace(EXAMPLE.read_bytes(), "example")
    assert workspace == WORKSPACE
    assert [Tokenizer.of(each.codes).pipeline for each in workspace.tokenizers] == PIPELINES


def test_what_is_written_is_the_stored_example_key_for_key():
    written = json.loads(WorkspaceWriter().render(WORKSPACE))
    stored = json.loads(EXAMPLE.read_text())
    for key in ("codes", "tokenizers", "place"):
        assert written[key] == stored[key]


def test_a_key_press_does_not_render_the_pipelines_again(monkeypatch):
    writer = WorkspaceWriter()
    writer.render(WORKSPACE)
    monkeypatch.delattr(conversion, "saved_codes")
    typed = WORKSPACE.with_place(replace(WORKSPACE.place, test_text="other"))
    again = parse_workspace(writer.render(typed).encode(), "saved")
    assert (again.place.test_text, again.tokenizer.pipeline) == ("other", EVERY_STEP)


def test_a_large_tokeniser_is_written_in_slices_and_read_back_whole():
    numerals = list(map(str, range(10_001)))
    tokens = ["Ġ", *numerals, *(f"Ġ{numeral}" for numeral in numerals)]
    vocab = {token: number for number, token in enumerate(tokens)}
    pipeline = Pipeline(MergeModel(vocab, tuple(("Ġ", numeral) for numeral in numerals)))
    text = WorkspaceWriter().render(Workspace((opened(pipeline),)))
    assert parse_workspace(text.encode(), "saved").tokenizer.pipeline == pipeline


def test_a_pipeline_whose_merges_lack_a_token_is_refused():
    damaged = EXAMPLE.read_text().replace('"ab":2', '"ba":2')
    with pytest.raises(BpeError, match=r"damaged.*'ab'"):
        parse_workspace(damaged.encode(), "saved")
