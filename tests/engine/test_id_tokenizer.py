"""The public `Tokenizer`."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from bpelab import BpeError, Tokenizer, read_tokenizer
from tests.conftest import put
from tests.toy_tokenizers import BYTES, PIECES

STORED = Path(__file__).with_name("stored") / "tokenizer-1.pickle"


@pytest.fixture
def tokenizer(each_kernel):
    return read_tokenizer(Path(put("bytes.json", BYTES)))


def test_it_encodes_and_decodes(tokenizer):
    assert tokenizer.encode("a cat</s>", template=True) == [263, 97, 258, 264]
    assert tokenizer.encode("</s>", special=False) == list(b"</s>")
    assert tokenizer.encode_batch(iter(["2024", "", "dog"])) == [[261, 52], [], [262]]
    assert tokenizer.decode(np.array([97, 258, 264, 195], np.uint16)) == "a cat</s>\ufffd"


def test_it_looks_tokens_up(tokenizer):
    assert tokenizer.vocab_size == 265
    assert (tokenizer.id_to_token(258), tokenizer.token_to_id("Ġcat")) == ("Ġcat", 258)
    assert (tokenizer.id_to_token(-1), tokenizer.token_to_id(" cat")) == (None, None)


def test_dropout_repeats_only_with_a_seed(tokenizer):
    text = " cat" * 200
    first, again, other = (tokenizer.encode(text, dropout=0.5, seed=seed) for seed in (-1, -1, 9))
    assert first == again != other and tokenizer.decode(first) == text
    assert tokenizer.encode(text, dropout=0.5) != tokenizer.encode(text, dropout=0.5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.encode(b"a"), TypeError, "text must be a str, not bytes"),
        (lambda t: t.encode("a\ud800"), BpeError, "text is not valid text"),
        (lambda t: t.encode("a", special="no"), TypeError, "special must be a bool"),
        (lambda t: t.encode("a", dropout=float("nan")), BpeError, "dropout must be from 0 to 1"),
        (lambda t: t.encode("a", dropout=0.1, seed="x"), TypeError, "seed must be"),
        (lambda t: t.encode_batch("abc"), TypeError, "texts must be a list of strings"),
        (lambda t: t.encode_batch(["a", "\udc80"]), BpeError, r"texts\[1\] is not valid"),
        (lambda t: t.encode_batch({"text": ["a"]}), TypeError, "list of strings, not dict"),
        (lambda t: t.decode({97: 2}), TypeError, "list of whole numbers, not dict"),
        (lambda t: t.decode(97), TypeError, "ids must be a list"),
        (lambda t: t.decode([[97]]), TypeError, "an id must be a whole number, not list"),
        (lambda t: t.decode([1 << 70]), BpeError, "no token with the id"),
        (lambda t: t.token_to_id(7), TypeError, "token must be a str"),
        (lambda t: Tokenizer("bytes.json"), TypeError, "read_tokenizer"),
        (lambda t: read_tokenizer(None), TypeError, "source must be"),
        (lambda t: read_tokenizer("missing.json"), BpeError, "missing.json"),
    ],
)
def test_a_wrong_argument_is_named(tokenizer, call, error, message):
    with pytest.raises(error, match=message):
        call(tokenizer)


def test_threads_share_one(tokenizer):
    def encode(times):
        return tokenizer.encode(f" cat{'at' * times}" * 5)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(encode, range(30)))
    assert found == [[258, *[257] * times] * 5 for times in range(30)]


def test_a_pickle_needs_no_file_and_the_first_form_still_loads(each_kernel):
    fresh = pickle.dumps(read_tokenizer(put("pieces.json", PIECES)))
    Path("pieces.json").unlink()
    for data in (fresh, STORED.read_bytes()):
        tokenizer = pickle.loads(data)
        assert tokenizer.encode("cat é", template=True) == [1, 10, 4, 2, 3]
        assert tokenizer.decode([10, 4, 2, 3]) == "cat é"


def test_a_later_form_of_pickle_is_refused():
    with pytest.raises(BpeError, match="later version"):
        Tokenizer.__new__(Tokenizer).__setstate__((2, b""))
