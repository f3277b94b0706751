"""However a corpus arrives, its words under a reading are those of a naive count, in order."""

import gzip
import json
import os
import threading
from random import Random

import pytest

from bpelab import BpeError
from bpelab.corpus import documents, line_blocks, text_counts
from bpelab.corpus.counted_batches import BatchCounter
from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.text_counts import combined, count_documents, count_text, true_words
from bpelab.corpus.word_lists import count_word_list
from bpelab.errors import Cancelled
from bpelab.io import stream
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens
from bpelab.words import WordCounts
from tests.conftest import put
from tests.engine.corpus.naive_counts import (
    RANDOM_READINGS,
    naive_counts,
    naive_line_counts,
    plain,
    random_text,
)
from tests.engine.formats.records.files import MAKERS, TEXTS, made, zipped

pytestmark = pytest.mark.usefixtures("each_kernel")
each_kind = pytest.mark.parametrize("random_reading", RANDOM_READINGS.values(), ids=RANDOM_READINGS)

LINES = DocumentOptions()
BYTES = ByteLevelTrainer().reading
PIECES = PieceTrainer(normalization_rule_name="identity").reading
ROUNDS = int(os.environ.get("BPELAB_COUNT_ROUNDS", "12"))


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(stream, "CHUNK", 61)
    monkeypatch.setattr(documents, "BATCH_CHARACTERS", 40)


def test_a_small_text_by_hand():
    put("in", "to be\r\n\nnot  to ▅\nbe")
    words = [("to", 1), ("Ġbe", 1), ("čĊ", 1), ("Ċ", 2), ("not", 1), ("Ġ", 1), ("Ġto", 1)]
    words += [("Ġâĸħ", 1), ("be", 1)]
    assert plain(count_text("in", BYTES, LINES)) == (words, {}, 4, 22, 20, 0, 0)
    words = [("▁to", 1), ("▁be\r", 1), ("▁be", 1)]
    assert plain(count_text("in", PIECES, LINES)) == (words, {}, 3, 8, 8, 0, 1)


@each_kind
def test_the_result_depends_on_neither_blocks_nor_threads(random_reading, monkeypatch):
    for seed in range(ROUNDS):
        random = Random(seed)
        reading = random_reading(random)
        texts = [random_text(random, 250), "", random_text(random, 50)]
        files = [put(f"{number}.txt", text) for number, text in enumerate(texts)]
        expected = naive_line_counts(texts, reading)
        for workers, chunk in (1, 1 << 20), (1, 7), (4, 61):
            monkeypatch.setattr(stream, "CHUNK", chunk)
            assert plain(count_text(files, reading, LINES, workers)) == expected, (seed, chunk)


@each_kind
@pytest.mark.filterwarnings("ignore::bpelab.errors.BpeWarning")
def test_records_and_the_lines_in_an_archive_are_documents(random_reading, tiny_blocks):
    for seed in range(ROUNDS):
        random = Random(seed)
        reading = random_reading(random)
        texts = [random_text(random, 20) for _ in range(8)]
        expected = naive_counts(texts, reading)
        assert plain(count_documents(texts, reading)) == expected, seed
        put("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
        assert plain(count_text("in.jsonl", reading, LINES, 3)) == expected, seed
        text = "".join(texts).replace("\x04", "").replace("\x1c", "")
        expected = naive_line_counts([text], reading)
        put("in.zip", zipped({"a.txt": text.encode()}))
        assert plain(count_text("in.zip", reading, LINES, 3)) == expected, seed


@each_kind
def test_a_long_line_or_a_whole_file_is_counted_in_parts(random_reading, monkeypatch):
    for module in (line_blocks, text_counts):
        monkeypatch.setattr(module, "LONG_LINE_BYTES", 1500)
    later_parts = []
    add_part = BatchCounter.add_part

    def noting(counter, part, number):
        later_parts.append(part.number > 0)
        return add_part(counter, part, number)

    monkeypatch.setattr(BatchCounter, "add_part", noting)
    for seed in range(ROUNDS // 2):
        random = Random(seed)
        reading = random_reading(random)
        long_line = random_text(random, 1500).replace("\n", " x").replace("▅", "")
        text = "a b\n" + long_line + random.choice(["\r\nb c", "\n", ""])
        put("in", text)
        expected = naive_line_counts([text], reading)
        assert plain(count_text("in", reading, LINES, 3)) == expected, seed
        whole = count_text("in", reading, DocumentOptions(whole=True), 3)
        assert plain(whole) == naive_counts([text], reading), seed
    assert any(later_parts)


@pytest.mark.parametrize("name", MAKERS)
def test_each_format_of_records_gives_the_words_of_its_texts(name):
    if name.endswith(("parquet", "gz")):
        pytest.importorskip("pyarrow")
    texts = [text for text in TEXTS if text and text == text.strip()]
    options = DocumentOptions(field=MAKERS[name][1])
    for reading in (BYTES, PIECES):
        counts = count_text(put(name, made(name, texts)), reading, options)
        assert plain(counts) == naive_counts(texts, reading)


@pytest.mark.parametrize("reading", [BYTES, PIECES], ids=["bytes", "pieces"])
def test_a_pipe_and_a_file_as_people_save_it_give_the_clean_files_counts(reading, tiny_blocks):
    text = random_text(Random(0), 300)
    expected = naive_line_counts([text], reading)
    for data in (text.encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())):
        assert plain(count_text(put("in", data), reading, LINES)) == expected
    os.mkfifo("pipe")
    writer = threading.Thread(target=put, args=("pipe", text), daemon=True)
    writer.start()
    assert plain(count_text("pipe", reading, LINES, 3)) == expected
    writer.join()


@pytest.mark.parametrize("reading", [BYTES, PIECES], ids=["bytes", "pieces"])
def test_a_segmented_text_gives_the_words_that_it_had(reading):
    put("in", "lo@@ w low@@ er\nlo@@ w@@\n")
    counts = count_text("in", reading, LINES, restore="@@")
    assert plain(counts) == naive_line_counts(["low lower\nlow\n"], reading)


def test_progress_reaches_the_size_of_all_the_files_and_can_cancel(tiny_blocks):
    files = [put("a", "one two\n" * 50), put("b", "three\n" * 50)]
    seen = []
    count_text(files, BYTES, LINES, 1, progress=lambda *state: seen.append(state))
    assert seen == sorted(seen) and len(set(seen)) > 4 and seen[-1] == (700, 700)

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        count_text(files, BYTES, LINES, 2, progress=cancel)


def test_a_bad_byte_is_placed_whatever_block_it_is_in(tiny_blocks):
    put("in", b"one two three\n" * 70 + b"caf\xe9 noir\n" + b"more\n" * 70)
    with pytest.raises(BpeError, match="in, line 71: byte 4"):
        count_text("in", BYTES, LINES, 3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in", "a\nb\nc " + "é" * 300_000 + " d\ne\n"),  # too long only as it is spelled
        ("in", "a\nb\nc " + "x" * 1_100_000 + " d\ne\n"),
        ("in.jsonl", '{"text": "a"}\n' * 2 + json.dumps({"text": "x" * 1_100_000})),
    ],
    ids=["spelled", "line", "record"],
)
def test_a_word_over_one_mebibyte_is_refused_with_its_line(name, text):
    options = DocumentOptions(field="text" if name == "in.jsonl" else None)
    with pytest.raises(BpeError, match=f"{name}, line 3: a word is longer than 1 MiB"):
        count_text(put(name, text), BYTES, options)


@pytest.mark.parametrize("reading", [BYTES, PIECES], ids=["bytes", "pieces"])
def test_half_of_a_surrogate_pair_is_refused(reading):
    with pytest.raises(BpeError, match="not valid text"):
        count_documents(["a\ud800"], reading)


def test_a_character_map_that_is_cut_off_is_refused():
    reading = WordReading((PieceNormalizer(b"\xff\0\0\0", (), True, True),))
    with pytest.raises(BpeError, match="character map is cut off"):
        count_text(put("in", "a"), reading, LINES)


@pytest.mark.parametrize(
    ("trainer", "space"),
    [(ByteLevelTrainer(), "Ġ"), (PieceTrainer(normalization_rule_name="identity"), "▁")],
    ids=["bytes", "pieces"],
)
def test_counts_above_32_bits_survive_adding_and_learning(trainer, space):
    # Cut to 32 bits, `a` would have 2 and `b` 14.
    listed = count_word_list(WordCounts.of({"b": 7, "a": 2**32 + 1}), trainer.reading)
    counts = combined(listed, listed)
    assert dict(true_words(counts.words)) == {f"{space}b": 14, f"{space}a": 2**33 + 2}
    assert counts.bytes == 2 * (2**33 + 16)
    merges = []
    learn_tokens(LearningPlan([counts.words], trainer=trainer), 1, 1, merges.extend)
    assert merges == [(space, "a", 2**33 + 2)]
