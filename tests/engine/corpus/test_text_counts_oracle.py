"""The counted words are those that the real libraries find, and give the ids that they give."""

import json
from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.text_counts import count_documents, count_text, id_counts, true_words
from bpelab.encoding.ids.readings import reading_of
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.schemes.patterns.choice import pattern_for_tokenizers
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from tests.conftest import put
from tests.engine.corpus.naive_counts import PATTERNS, lines_of, random_piece_trainer, random_text
from tests.engine.encoding.ids import random_pipelines
from tests.engine.real_tokenizers import random_unicode, real_tokenizer

pytestmark = pytest.mark.oracle


@pytest.mark.parametrize("pattern", PATTERNS)
def test_byte_level_words_are_those_of_the_librarys_pre_tokenizer(each_kernel, pattern):
    tokenizers = pytest.importorskip("tokenizers")
    steps = tokenizers.pre_tokenizers
    split = steps.Split(tokenizers.Regex(pattern_for_tokenizers(pattern)), "isolated")
    library = steps.Sequence([split, steps.ByteLevel(add_prefix_space=False, use_regex=False)])
    reading = ByteLevelTrainer(pattern, ("<s>",)).reading
    text = random_text(Random(0), 2000)
    lines = lines_of(text, reading)
    expected = Counter(word for line in lines for word, _ in library.pre_tokenize_str(line))
    counts = count_text(put("in", text), reading, DocumentOptions())
    assert list(true_words(counts.words)) == list(expected.items())


def test_text_is_normalized_as_sentencepiece_does_it(each_kernel):
    sentencepiece = pytest.importorskip("sentencepiece")
    random = Random(0)
    for _ in range(8):
        trainer = random_piece_trainer(random)
        library = sentencepiece.SentencePieceNormalizer(
            rule_name=trainer.normalization_rule_name,
            add_dummy_prefix=trainer.add_dummy_prefix,
            escape_whitespaces=True,
            remove_extra_whitespaces=trainer.remove_extra_whitespaces,
        )
        # Its normalizer by itself has no option for a space at the end.
        reading = WordReading((replace(trainer.normalizer(), treat_whitespace_as_suffix=False),))
        texts = [*random_unicode(random.random(), 60), *(random_text(random, 9) for _ in range(60))]
        expected = Counter(filter(None, map(library.normalize, texts)))
        assert dict(true_words(count_documents(texts, reading).words)) == expected


def test_the_words_under_a_random_pipeline_give_the_librarys_ids(each_kernel):
    tokenizers = pytest.importorskip("tokenizers")
    for seed in range(60):
        random = Random(seed)
        document = random_pipelines.random_document(random)
        library = tokenizers.Tokenizer.from_str(json.dumps(document))
        pipeline = pipeline_of(document, "random.json")
        reading = reading_of(pipeline)
        text = random_text(random, 200)
        encoded = [
            library.encode(line, add_special_tokens=False) for line in lines_of(text, reading)
        ]
        counts = count_text(put("in", text), reading, DocumentOptions())
        expected = Counter(number for line in encoded for number in line.ids)
        assert id_counts(pipeline.model, counts) == expected, seed


@pytest.mark.parametrize("name", ["pythia.json", "llama3.tiktoken", "mistral-v1.model"])
def test_the_words_under_a_real_tokeniser_give_its_librarys_ids(real_tokenizers, name):
    pipeline, library = (
        read_pipeline(real_tokenizers / name),
        real_tokenizer(real_tokenizers / name),
    )
    reading = reading_of(pipeline)
    text = random_text(Random(0), 2000) + "\n".join(random_unicode(0, 200)).replace("\0", "")
    expected = Counter(n for line in lines_of(text, reading) for n in library.encode(line))
    counts = count_text(put("in", text), reading, DocumentOptions("utf-8"))
    assert id_counts(pipeline.model, counts) == expected
