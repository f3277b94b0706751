"""Two small `tokenizer.json` files, whose ids can be worked out by hand."""

import json

from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
_FLAGS = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False}


def _document(tokens, merges, specials, model, **steps):
    vocab = {token: number for number, token in enumerate(tokens)}
    added = [{"id": vocab[token], "content": token, "special": True} | _FLAGS for token in specials]
    single = [
        {"SpecialToken": {"id": "<s>", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    ]
    template = {
        "type": "TemplateProcessing",
        "single": single,
        "pair": single,
        "special_tokens": {"<s>": {"id": "<s>", "ids": [vocab["<s>"]], "tokens": ["<s>"]}},
    }
    model = {"type": "BPE", "vocab": vocab, "merges": merges, **model}
    document = {"version": "1.0", "added_tokens": added, "post_processor": template, "model": model}
    return json.dumps(document | steps)


# In the manner of Llama 3. A byte's id is its value. The others are:
SPACE_C, AT, SPACE_CAT, N20, N24, N202, DOG, START, END = range(256, 265)
BYTES = _document(
    [
        *(from_bytes(bytes([byte])) for byte in range(256)),
        *("Ġc", "at", "Ġcat", "20", "24", "202", "dog", "<s>", "</s>"),
    ],
    ["Ġ c", "a t", "Ġc at", "2 0", "2 4", "20 2"],
    ["<s>", "</s>"],
    {"ignore_merges": True},
    pre_tokenizer={
        "type": "Sequence",
        "pretokenizers": [
            {
                "type": "Split",
                "pattern": {"Regex": NAMED_PATTERNS["llama3"]},
                "behavior": "Isolated",
                "invert": False,
            },
            _BYTE_LEVEL | {"use_regex": False},
        ],
    },
    decoder=_BYTE_LEVEL,
)

# In the manner of Llama 2, but with the bytes of `é` alone. A token's id is its place here.
PIECE_TOKENS = ["<unk>", "<s>", "<0xC3>", "<0xA9>", "▁", "a", "c", "t", "▁c", "at", "▁cat", "ca"]
PIECES = _document(
    PIECE_TOKENS,
    ["▁ c", "a t", "▁c at", "c a"],
    ["<unk>", "<s>"],
    {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True},
    normalizer={
        "type": "Sequence",
        "normalizers": [
            {"type": "Prepend", "prepend": "▁"},
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
        ],
    },
    decoder={
        "type": "Sequence",
        "decoders": [
            {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
            {"type": "ByteFallback"},
            {"type": "Fuse"},
            {"type": "Strip", "content": " ", "start": 1, "stop": 0},
        ],
    },
)
