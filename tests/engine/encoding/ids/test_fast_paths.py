"""Whatever the `Encoder` leaves to the kernel, it gives the ids that the plain steps give."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain
from random import Random
from threading import Barrier

import pytest

from bpelab import BpeError
from bpelab.encoding.ids.encoder import EncodeOptions, Encoder
from bpelab.encoding.ids.explanation import Explainer
from bpelab.encoding.ids.kernel_input import KernelInput
from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.normalizers import NFC, NFKD, Lowercase, Prepend, Replace, Strip
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Digits, Metaspace, Split, Whitespace
from bpelab.schemes.pipeline.step import Sought
from tests.engine.encoding.ids.random_pipelines import FRAGMENTS, random_text

GPT2 = ByteLevel(add_prefix_space=False)
BYTES = ByteLevel(add_prefix_space=False, use_regex=False)
NEW_NUMERAL = "\U00011de0"  # one to Digits, but not to the patterns


def split_by(name, behavior="Isolated", invert=False):
    return Split(Sought(regex=NAMED_PATTERNS[name], syntax="tiktoken"), behavior, invert)


# Each with whether the kernel runs all of it.
PRE_TOKENIZERS = [
    ((), True),
    ((GPT2,), True),
    ((Digits(individual_digits=True), GPT2), True),
    ((split_by("clip", "Removed", invert=True), GPT2), True),
    ((split_by("llama3"),), True),
    ((split_by("qwen2", invert=True), BYTES), True),
    *(((split_by(name, "Removed", invert=True), BYTES), True) for name in NAMED_PATTERNS),
    ((Digits(individual_digits=False), GPT2), False),
    ((split_by("clip"), BYTES), False),
    ((split_by("clip", "Removed"), BYTES), False),
    ((split_by("gpt2", "Contiguous"), BYTES), False),
    ((split_by("llama3"), ByteLevel(add_prefix_space=True)), False),
    ((GPT2, Digits(individual_digits=True)), False),
    ((GPT2, Digits(individual_digits=False), Split(Sought(regex="[0-9]{3}"))), False),
    ((Whitespace(), Metaspace("▁", "first"), Digits(individual_digits=True)), False),
    ((Metaspace("▁", "always", split=False),), False),
    ((Metaspace("^"), BYTES), False),
]
NORMALIZERS = [
    (),
    (NFC(),),
    (NFKD(), Lowercase()),
    (Strip(strip_left=True, strip_right=True),),
    (Prepend("▁"), Replace(Sought(" "), "▁")),
]
ADDED_TOKENS = [
    AddedToken(90_000, "<s>"),
    AddedToken(90_001, "<mask>", lstrip=True),
    AddedToken(90_002, "  ", normalized=True, special=False),
    AddedToken(90_003, "   ", normalized=True, special=False),
    AddedToken(90_004, "cat", normalized=True, special=False),
    AddedToken(90_005, "a\nb"),
]


@pytest.fixture(scope="module")
def model():
    """Every character and byte, and many pairs and triples, so that a misplaced cut shows."""
    random = Random(0)
    tokens = [from_bytes(bytes([byte])) for byte in range(256)]
    texts = [random_text(random, 3) + random.choice(["", NEW_NUMERAL]) for _ in range(300)]
    for text in [*FRAGMENTS, *texts]:
        for form in (text, NFKD().apply(text).lower(), text.replace(" ", "▁")):
            for spelled in (form, NFC().apply(form), from_bytes(form.encode())):
                tokens += [spelled[at : at + n] for at in range(len(spelled)) for n in (1, 2, 3)]
    return RankModel({token: rank for rank, token in enumerate(dict.fromkeys(tokens))})


def random_lines(random):
    texts = [random_text(random, 8) + random.choice(["", NEW_NUMERAL]) for _ in range(3)]
    return [line.replace("\r", "") for text in texts for line in text.split("\n")]


def as_lists(encoded):
    return encoded.ids.tolist(), encoded.ends.tolist()


def joined(documents):
    return list(chain(*documents)), list(accumulate(map(len, documents)))


@pytest.mark.parametrize(("seed", "steps"), list(enumerate(steps for steps, _ in PRE_TOKENIZERS)))
def test_lines_and_documents_get_the_ids_of_their_explanations(each_kernel, model, seed, steps):
    random = Random(seed)
    for normalizers in NORMALIZERS:
        added = tuple(random.sample(ADDED_TOKENS, random.choice([0, 2, 6])))
        pipeline = Pipeline(model, added, normalizers, steps)
        encoder, explainer = Encoder(pipeline), Explainer(pipeline)
        for _ in range(6):
            options = EncodeOptions(special=random.random() < 0.7, before=(1,), after=(2, 3))
            lines = random_lines(random)
            documents = [*lines, "\r\n".join(lines)]
            explained = [explainer.explain(text, options.special) for text in documents]
            ids = [[1, *(token.id for token in tokens), 2, 3] for tokens in explained]
            block = "".join(line + random.choice(["\n", "\r\n"]) for line in lines).encode()
            assert as_lists(encoder.encode_lines(block, options)) == joined(ids[:-1]), block
            assert as_lists(encoder.encode_documents(documents, options)) == joined(ids), block


@pytest.mark.parametrize(("steps", "is_all_in_kernel"), PRE_TOKENIZERS)
def test_the_common_steps_are_left_to_the_kernel(model, steps, is_all_in_kernel):
    pipeline = Pipeline(model, tuple(ADDED_TOKENS), (Lowercase(),), steps)
    kernel_input = KernelInput(pipeline, DocumentDivider(pipeline))
    assert kernel_input.ready_lines("A 1\nDog") == ("a 1\ndog" if is_all_in_kernel else None)
    assert kernel_input.ready_lines("A 1\nCat") is None


def test_under_dropout_a_line_gets_the_same_ids_in_a_block_as_alone(each_kernel, model):
    encoder = Encoder(Pipeline(model, tuple(ADDED_TOKENS[:1]), (), (GPT2,)))
    for lines in (["then the cat"] * 9, ["then the cat", "the cat<s> then"] * 5):
        options = EncodeOptions(before=(1,), dropout=0.3, seed=(1 << 64) - 2)
        alone = [
            encoder.encode(line, options._replace(seed=seed))
            for seed, line in enumerate(lines, options.seed)
        ]
        assert as_lists(encoder.encode_lines("\n".join(lines).encode(), options)) == joined(alone)
        assert len(set(map(tuple, alone))) > 2


@pytest.mark.parametrize("block", [b"a\n\xff", b"\xed\xa0\x80\n", b"<s>\xe4\xb8\n"])
def test_a_block_that_is_not_utf8_is_refused(each_kernel, model, block):
    encoder = Encoder(Pipeline(model, tuple(ADDED_TOKENS), (), (GPT2,)))
    with pytest.raises(ValueError, match=r"(?i)utf-8"):
        encoder.encode_lines(block, EncodeOptions())


def test_byte_level_tokens_are_decoded_together():
    model = RankModel({"Ġa": 0, "Ã": 1, "©": 2})
    encoder = Encoder(Pipeline(model, (AddedToken(3, "<中>"),), decoders=(decoders.ByteLevel(),)))
    assert encoder.decode([0, 1, 2, 3, 1, 0]) == " aé<中>\ufffd a"
    with pytest.raises(BpeError, match="no token with the id 4"):
        encoder.decode([0, 4])


def test_an_encoder_can_be_pickled(each_kernel):
    encoder = Encoder(Pipeline(RankModel({"a": 0, "aa": 1})))
    assert pickle.loads(pickle.dumps(encoder)).encode("aaa") == [1, 0]


def test_threads_can_share_one_encoder(each_kernel, model):
    random = Random(1)
    pipeline = Pipeline(model, tuple(ADDED_TOKENS[:1]), (), (GPT2,))
    texts = ["".join(random_text(random) for _ in range(120)) for _ in range(3)]
    blocks = [text.replace("<s>", random.choice(["", "<s>"])).encode() for text in texts]
    jobs = [(block, EncodeOptions(dropout=dropout)) for block in blocks for dropout in (0.0, 0.2)]
    expected = [Encoder(pipeline).encode_lines(*job).lines() for job in jobs]
    shared = Encoder(pipeline)
    all_started = Barrier(4)

    def run(_):
        all_started.wait(timeout=60)
        return [shared.encode_lines(*job).lines() for job in jobs]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(4))) == [expected] * 4
