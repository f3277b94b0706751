"""Each count that a tuner gives is the real library's, with the file that is written for it."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from bpelab.analysis.pruning.setting import Setting
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.output import plan_output
from bpelab.workbench.pruned_files import write_pruned
from tests.conftest import put
from tests.engine.analysis.pruning.samples import random_piece_model, random_words, tuner_for
from tests.engine.encoding.ids.random_pipelines import random_document, random_text
from tests.engine.kernels.test_fuzz import ROUNDS
from tests.engine.real_tokenizers import ranks_in, real_tokenizer, sample_texts

pytestmark = pytest.mark.oracle


def library_encoder(written):
    """The function by which the file's own library encodes."""
    path = Path(written.paths[0])
    if path.suffix != ".tiktoken":
        return real_tokenizer(path).encode
    special, pattern = (eval(line.partition(": ")[2]) for line in written.usage[:2])
    real = pytest.importorskip("tiktoken").Encoding(
        "", pat_str=pattern, mergeable_ranks=ranks_in(path), special_tokens=special
    )
    return lambda text: real.encode(text, allowed_special="all")


def assert_library_agrees(tuner, setting, source, name, texts, language=0):
    """`texts` are a language's training documents, and its held-out ones."""
    output = plan_output(name, tuner.table.pipeline, source=source)
    encode = library_encoder(write_pruned(tuner, setting, output, "map.json", language))
    old_id = {new: int(old) for old, new in json.loads(Path("map.json").read_text()).items()}
    figures = tuner.figures(setting).languages[language]
    assert sorted(old_id) == list(range(figures.vocab_size))
    lengths = figures.tokens, figures.held_out_tokens
    counts = tuner.counts(setting)[language]
    for documents, by_row, length in zip(texts, counts, lengths, strict=True):
        found = Counter(old_id[number] for text in documents for number in encode(text))
        assert found == Counter(dict(zip(tuner.table.ids, by_row.tolist(), strict=True))), setting
        assert found.total() == length


def random_settings(rng, tuner):
    """Settings that are counted alone, along the thresholds, and along the merges."""
    table = tuner.table
    merges = rng.choice([None, rng.randint(0, table.merges)])
    yield Setting(merges, (rng.randint(0, 4),))
    tuner.follow_thresholds(merges)
    yield Setting(merges, (rng.randint(0, 9),))
    if tuner.rule == "prune":
        yield Setting(merges, (), rng.randint(table.smallest_size, table.size))
    setting = Setting(rng.randint(0, table.merges), (rng.choice([None, 2]),))
    tuner.follow_merges(setting)
    yield setting


def test_random_json_files(each_kernel):
    pytest.importorskip("tokenizers")
    rng = random.Random(1)
    for _ in range(ROUNDS // 40):
        document = random_document(rng) | {"post_processor": None}
        # Of two tokens that are normalised alike, the library finds either, by chance.
        document["added_tokens"] = [t for t in document["added_tokens"] if t["content"] != "Cat"]
        source = put("in.json", json.dumps(document))
        texts = [[random_text(rng) for _ in range(12)] for _ in range(2)]
        tuner = tuner_for(read_pipeline(source), texts[:1], texts[1:])
        for setting in random_settings(rng, tuner):
            assert_library_agrees(tuner, setting, source, "out.json", texts)


@pytest.mark.parametrize("rule", ["prune", "split"])
def test_random_piece_models(each_kernel, rule):
    pytest.importorskip("sentencepiece")
    rng = random.Random(2)
    for _ in range(ROUNDS // 60):
        source = put("in.model", random_piece_model(rng))
        first, second, held_out = (random_words(rng) for _ in range(3))
        tuner = tuner_for(read_pipeline(source), [first, second], [held_out, first], rule)
        for setting in random_settings(rng, tuner):
            assert_library_agrees(tuner, setting, source, "out.model", [first, held_out])
        assert_library_agrees(tuner, setting, source, "out.model", [second, first], 1)


@pytest.mark.parametrize(
    ("name", "rule", "setting", "output"),
    [
        ("gpt2.json", "prune", Setting(vocab_size=1000), "out.json"),
        ("llama3.tiktoken", "prune", Setting(thresholds=(2,)), "out.tiktoken"),
        ("llama3.tiktoken", "prune", Setting(60_000, (1,)), "out.json"),
        ("mistral-v1.model", "prune", Setting(thresholds=(3,)), "out.model"),
        ("mistral-v1.model", "split", Setting(thresholds=(3,)), "out.model"),
    ],
)
def test_real_tokenizers(native, real_tokenizers, shared, name, rule, setting, output):
    documents = sample_texts(shared, lines=40)
    texts = documents[::2], documents[1::2]
    source = real_tokenizers / name
    tuner = tuner_for(read_pipeline(source), texts[:1], texts[1:], rule)
    tuner.follow_thresholds(setting.merges)
    assert_library_agrees(tuner, setting, source, output, texts)
