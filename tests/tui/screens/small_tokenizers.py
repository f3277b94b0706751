"""Tokenisers with ids that are small enough to be run by hand."""

import json
from base64 import b64encode

from tests.conftest import put

# The ids 0 to 255 are the bytes. No merge makes `xyz`, and ` the` comes before its part ` th`.
WORDS = [b"20", b"202", b"24", b" t", b" the", b" th", b"xyz", b"\n\n", "中".encode()[:2]]


def ranks(name="small.tiktoken"):
    tokens = [bytes([byte]) for byte in range(256)] + WORDS
    return put(name, b"".join(b"%s %d\n" % (b64encode(t), id) for id, t in enumerate(tokens)))


def lowercasing(name="tokenizer.json", special="[CLS]"):
    """A tokeniser of characters, which also serves as codes."""
    vocab = ["[UNK]", "c", "a", "t", "t</w>", "a</w>", "ca", "cat</w>"]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    document = {
        "added_tokens": [{"id": 8, "content": special, "special": True, **flags}],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "BPE",
            "unk_token": "[UNK]",
            "end_of_word_suffix": "</w>",
            "vocab": {token: id for id, token in enumerate(vocab)},
            "merges": [["c", "a"], ["ca", "t</w>"]],
        },
    }
    return put(name, json.dumps(document))
