"""A workspace keeps how a tokeniser is learned, in a form that later releases must still read."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab import BpeError, WordCounts
from bpelab.codes import with_merges
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.training.balance import Balance
from bpelab.training.learner import LearningLimits
from bpelab.workspace.model import Checkpoint, Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training
from tests.engine.storage.test_stored_pipelines import opened

EXAMPLE = Path(__file__).with_name("version-2-training.workspace")


def learned(training, *merges):
    blank = OpenTokenizer.to_train(training)
    codes = with_merges(blank.codes, merges, (5,) * len(merges))
    return replace(blank, codes=codes, cursor=1, turns=(1, -1)[: len(merges)], learned_from="0a")


BASE = opened(Pipeline(MergeModel({"a": 0, "b": 1, "ab": 2}, (("a", "b"),))))
PIECES = PieceTrainer(normalization_rule_name="identity", user_defined_symbols=("<u>",))
TOKENIZERS = (
    learned(
        Training(ByteLevelTrainer("o200k", ("<s>",)), seed=WordCounts()), ("a", "b"), ("c", "d")
    ),
    learned(Training(PIECES, seed=WordCounts.of({"a": 2, "b": 3})), ("a", "b")),
    learned(Training.extending(BASE, WordCounts.of({"\ufdd2=c": 4})), ("ab", "c")),
)
WORKSPACE = Workspace(
    TOKENIZERS,
    limits=LearningLimits(10, 1, 300),
    balance=Balance(parity=True),
    undo_stack=(Checkpoint(0, OpenTokenizer(), LearningLimits(), Balance((1.0, 2.5))),),
)


def test_the_stored_example_opens_with_its_ids():
    workspace = parse_workspace(EXAMPLE.read_bytes(), "example")
    assert workspace == WORKSPACE
    bytes_, pieces, extended = (each.tokenizer().pipeline.ids for each in workspace.tokenizers)
    assert (bytes_["<s>"], bytes_["ab"], len(bytes_)) == (0, 257, 258)
    assert list(pieces) == ["<unk>", "<s>", "</s>", "<u>", "ab", "b", "a"]
    assert extended == {"a": 0, "b": 1, "ab": 2, "c": 3, "abc": 4}


def test_what_is_written_is_the_stored_example_key_for_key():
    written = json.loads(WorkspaceWriter().render(WORKSPACE))
    stored = json.loads(EXAMPLE.read_text())
    for key in ("codes", "tokenizers", "limits", "balance", "undo"):
        assert written[key] == stored[key]


@pytest.mark.parametrize(
    ("old", "new"),
    [('"byte-level"', '"unigram"'), ("2.5", "-1"), ('"o200k"', '"("'), ("0.9995", "0.5")],
)
def test_damaged_settings_are_refused(old, new):
    with pytest.raises(BpeError, match="damaged"):
        parse_workspace(EXAMPLE.read_text().replace(old, new).encode(), "saved")
