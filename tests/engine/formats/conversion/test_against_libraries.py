"""What we write loads in the real libraries, and gives the ids of the source's library."""

import io
import json
import random
import unicodedata
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from bpelab.errors import BpeError, warnings_to
from bpelab.formats.conversion import to_huggingface, to_sentencepiece, to_tiktoken
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.writers import huggingface
from bpelab.schemes.patterns import NAMED_PATTERNS
from tests.conftest import ROOT, put

pytestmark = pytest.mark.oracle
tokenizers = pytest.importorskip("tokenizers")
tiktoken = pytest.importorskip("tiktoken")
sentencepiece = pytest.importorskip("sentencepiece")

LINES = (ROOT / "sample_data" / "english.tok").read_text().split("\n")[:400]
PARTS = [*"ab  ▁\n\r\t'é中😀", "  ", "the", "12345", "<s>", "<sep>", "<|end|>", "'S"]


def random_texts(count=400):
    rng = random.Random(0)

    def part():
        return rng.choice(PARTS) if rng.random() < 0.9 else chr(rng.randrange(0x20, 0xD800))

    return ["".join(part() for _ in range(rng.randrange(12))) for _ in range(count)]


TEXTS = LINES[:50] + random_texts()


def converted(module, path, pattern=None):
    """What the module makes of the file, and the losses that it names."""
    losses = []
    with warnings_to(losses.append):
        return module.convert(read_pipeline(path, pattern=pattern)), " | ".join(losses)


def as_tokenizer(path, pattern=None):
    data, losses = converted(to_huggingface, path, pattern)
    return tokenizers.Tokenizer.from_str(data.decode()), losses


def encoding(data, pattern, special_tokens):
    ranks = {b64decode(token): int(rank) for token, rank in map(bytes.split, data.splitlines())}
    return tiktoken.Encoding(
        "test", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special_tokens
    )


def byte_level_tokenizer():
    steps = tokenizers.pre_tokenizers.ByteLevel
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = steps(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<|end|>"],
        initial_alphabet=steps.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(LINES + TEXTS, trainer)
    tokenizer.save("trained.json")
    return tokenizer


def piece_model(**options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES),
        model_writer=model,
        model_type="bpe",
        vocab_size=600,
        minloglevel=2,
        **{"normalization_rule_name": "identity", **options},
    )
    return sentencepiece.SentencePieceProcessor(put("pieces.model", model.getvalue()))


def test_a_trained_tokenizer_json_is_written_back_byte_for_byte():
    byte_level_tokenizer()
    assert huggingface.render(read_pipeline("trained.json")) == Path("trained.json").read_bytes()


def test_ranks_from_a_tokenizer_json_give_its_ids():
    tokenizer = byte_level_tokenizer()
    ranks, losses = converted(to_tiktoken, "trained.json")
    assert not losses
    new = encoding(*ranks[:3])
    for text in TEXTS:
        assert new.encode(text, allowed_special="all") == tokenizer.encode(text).ids


def test_a_pattern_with_oniguruma_s_own_meanings_is_rewritten_for_tiktoken():
    tokenizer = byte_level_tokenizer()
    steps = tokenizers.pre_tokenizers
    pattern = tokenizers.Regex(r"^\S|\d{1,2}+|\S+$|\S{1,3}")
    tokenizer.pre_tokenizer = steps.Sequence(
        [steps.Split(pattern, "removed", invert=True), steps.ByteLevel(False, use_regex=False)]
    )
    tokenizer.save("trained.json")
    new = encoding(*converted(to_tiktoken, "trained.json")[0][:3])
    for text in TEXTS:
        assert new.encode(text, allowed_special="all") == tokenizer.encode(text).ids


@pytest.mark.parametrize(
    "pattern",
    [NAMED_PATTERNS["cl100k"], NAMED_PATTERNS["o200k"], r"^\s|\d{1,2}+|\p{L}+$|[^\s\d]{1,5}"],
)
def test_a_tokenizer_json_from_ranks_in_any_order_gives_their_ids(pattern):
    rng = random.Random(pattern)
    tokens = {"".join(rng.choices("ab 1234\n", k=rng.randint(2, 4))).encode() for _ in range(400)}
    tokens = [bytes([byte]) for byte in range(256)] + rng.sample(sorted(tokens), len(tokens))
    data = b"".join(b"%s %d\n" % (b64encode(token), 2 * n) for n, token in enumerate(tokens))
    old = encoding(data, pattern, {})
    new, losses = as_tokenizer(put("ranks", data), pattern)
    assert not losses
    for text in TEXTS + ["".join(rng.choices("ab 1234\n", k=20)) for _ in range(300)]:
        assert new.encode(text).ids == old.encode(text)


@pytest.mark.parametrize(
    ("byte_fallback", "add_dummy_prefix", "remove_extra_whitespaces"),
    [(True, True, False), (False, True, True), (True, False, True), (False, False, False)],
)
def test_a_sentencepiece_model_keeps_its_ids_there_and_back(
    byte_fallback, add_dummy_prefix, remove_extra_whitespaces
):
    old = piece_model(
        byte_fallback=byte_fallback,
        add_dummy_prefix=add_dummy_prefix,
        remove_extra_whitespaces=remove_extra_whitespaces,
    )
    new, losses = as_tokenizer("pieces.model")
    assert "other ids" not in losses
    if byte_fallback:
        new.model.unk_token = None  # as transformers writes it
    new.save("pieces.json")
    data, losses = converted(to_sentencepiece, "pieces.json")
    back = sentencepiece.SentencePieceProcessor(model_proto=data)
    assert not losses
    assert (back.unk_id(), back.bos_id(), back.eos_id(), back.pad_id()) == (0, 1, 2, -1)
    for text in TEXTS:
        ids = old.encode(text)
        assert new.encode(text).ids == ids == back.encode(text)
        assert back.decode(ids) == old.decode(ids)
    if byte_fallback:
        assert [new.decode(old.encode(line)) for line in LINES] == old.decode(old.encode(LINES))


def test_user_defined_pieces_and_the_character_map_lose_only_what_is_named():
    old = piece_model(user_defined_symbols=["<sep>", "a+"], normalization_rule_name="nmt_nfkc")
    new, losses = as_tokenizer("pieces.model")
    assert "user-defined" in losses and "character map" in losses
    same = sentencepiece.SentencePieceProcessor(
        model_proto=converted(to_sentencepiece, "pieces.model")[0]
    )
    for text in [*TEXTS, "<sep>", "ﬁ<sep> a+Ａ"]:
        assert same.encode(text) == old.encode(text)
        if "<sep><s>" not in text and not any(map(unicodedata.combining, text)):
            assert new.encode(text).ids == old.encode(text)


def test_pieces_that_are_split_again_are_refused():
    piece_model()
    data = Path("pieces.model").read_bytes()
    unused = b"\n\x0d\n\x04vvvv\x15\0\0\0\0\x18\x05" + b"\n\x04\n\x02vv"
    with pytest.raises(BpeError, match="1 unused piece"):
        converted(to_huggingface, put("unused.model", data + unused))


@pytest.fixture
def world_texts(shared):
    files = sorted((shared / "ntrex").glob("*.txt"))
    lines = [line for file in files for line in file.read_text().split("\n")[:40]]
    return lines + TEXTS + [f"a{' ' * size}b{' ' * size}" for size in range(50)]


def test_mistrals_tied_runs_of_spaces_keep_their_ids(real_tokenizers, world_texts):
    path = str(real_tokenizers / "mistral-v1.model")
    new, losses = as_tokenizer(path)
    assert "tied" not in losses
    ids = sentencepiece.SentencePieceProcessor(path).encode(world_texts)
    assert [each.ids for each in new.encode_batch(world_texts)] == ids


def test_cl100ks_special_tokens_keep_their_ids_beyond_a_gap(real_tokenizers, world_texts):
    path = real_tokenizers / "cl100k.tiktoken"
    specials = {"<|endoftext|>": 100257, "<|endofprompt|>": 100276}
    old = encoding(path.read_bytes(), NAMED_PATTERNS["cl100k"], specials)
    data, _ = converted(to_huggingface, path)
    new = tokenizers.Tokenizer.from_str(data.decode())
    for text in [*world_texts, *specials]:
        assert new.encode(text).ids == old.encode(text, allowed_special="all")
    assert json.loads(data)["version"] == "1.0"
    assert converted(to_tiktoken, put("cl100k.json", data))[0].data == path.read_bytes()
