"""What `PieceTrainer` does around the merges, worked by hand."""

import msgspec
import pytest

from bpelab.corpus.text_counts import count_documents, id_counts
from bpelab.encoding.ids.readings import reading_of
from bpelab.schemes.pipeline.piece_spec import PieceConstraints
from bpelab.schemes.trainers.piece_alphabet import covering
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.schemes.trainers.spent_pairs import spent_pairs
from bpelab.training.balance import Balance
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens
from bpelab.words import WordCounts


def words_of(trainer, *lines):
    return count_documents(lines, trainer.reading).words


@pytest.mark.parametrize(
    ("options", "allowed", "refused"),
    [
        ({}, ["▁ab", "12.", "中かカー", "e\u0301a", "a" * 16], ["a▁", "▁▁", "a1", "aд", "a" * 17]),
        ({"split_digits": True}, ["a", "٣٣"], ["12", "▁1", "１２"]),
        ({"split_by_number": False}, ["a1", "a1д"], ["a."]),
        ({"split_by_unicode_script": False}, ["aд."], ["a▅", "a\x1f", "a\0"]),
        ({"split_by_whitespace": False}, ["a▁b", "▁▁b"], ["a▁"]),
        ({"treat_whitespace_as_suffix": True}, ["ab▁"], ["▁a", "a▁▁"]),
        ({"allow_whitespace_only_pieces": True}, ["▁▁▁"], ["▁▁a"]),
    ],
)
def test_what_a_piece_may_look_like(options, allowed, refused):
    assert list(filter(PieceConstraints(**options).allows, allowed + refused)) == allowed


def test_coverage_is_compared_in_32_bits():
    assert covering({"a": 10**7, "b": 1}, 1.0, "") == ["a", "b"]
    assert covering({"a": 10**8, "b": 1}, 1.0, "") == ["a"]


def test_counts_beyond_a_floats_digits_stay_exact(each_kernel):
    start = PieceTrainer().start(WordCounts.of({"a": 2**55, "b": 2**55 + 1}))
    assert start.tokens[3:] == ["b", "a"]


def test_a_pair_that_stood_only_during_a_merge_is_spent():
    merges = [("a", "b"), ("ab", "ab")]
    assert spent_pairs(WordCounts.of({"abab": 1}), merges, bool) == [("b", "a"), ("ab", "a")]


def test_the_seed_gives_the_same_start(each_kernel):
    trainer = PieceTrainer(character_coverage=0.98, user_defined_symbols=("<x>",))
    start = trainer.start(words_of(trainer, *["ab<x>\ufdd2\ufdd0 <s>"] * 20, "rare"))
    assert start.tokens[4:] == ["▁", "a", "b", "\ufdd0", "\ufdd2"]
    assert trainer.start(start.seed).pipeline([("a", "b")]) == start.pipeline([("a", "b")])


def test_the_options_survive_being_stored():
    trainer = PieceTrainer(control_symbols=("<c>",), normalization_rule_name="identity", pad_id=3)
    assert trainer.reading  # what it caches is no part of it
    assert msgspec.json.decode(msgspec.json.encode(trainer), type=PieceTrainer) == trainer


def test_an_id_beyond_the_end_is_noted():
    start = PieceTrainer(pad_id=6).start(WordCounts.of({"▁ab": 1}))
    assert start.pipeline([]).ids["<pad>"] == 6
    assert not start.pipeline([]).notes
    start = PieceTrainer(pad_id=7).start(WordCounts.of({"▁ab": 1}))
    assert "at least 8 pieces" in start.pipeline([]).notes[0]


@pytest.mark.parametrize("byte_fallback", [False, True])
def test_parity_measures_the_tokens_that_the_model_gives(each_kernel, byte_fallback):
    trainer = PieceTrainer(byte_fallback=byte_fallback, user_defined_symbols=("<x>",))
    dev = ["low 中文est<x><x> slow", "да😀 нет<x>é"]
    plan = LearningPlan(
        [words_of(trainer, "low lower lowest"), words_of(trainer, "да нет даже")],
        trainer=trainer,
        balance=Balance(parity=True),
        measured=[words_of(trainer, text) for text in dev],
    )
    learned = learn_tokens(plan, 8)
    pipeline = plan.start.pipeline(learned.merges)
    counted = [count_documents([text], reading_of(pipeline)) for text in dev]
    assert list(learned.standing.lengths) == [id_counts(pipeline.model, c).total() for c in counted]
