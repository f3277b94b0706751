"""Each downloaded tokeniser as its own library runs it, and texts to compare on.

What a file doesn't hold is restated here from its makers' code, apart from bpelab's own tables.
"""

import base64
import gzip
import json
import random
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import pytest

from tests.conftest import ROOT

JSON_FILES = ("gpt2.json", "roberta.json", "smollm2.json", "pythia.json")
RANK_FILES = ("cl100k.tiktoken", "o200k.tiktoken", "llama3.tiktoken", "qwen.tiktoken")
NAMES = (*JSON_FILES, *RANK_FILES, "tekken.json", "mistral-v1.model", "clip.merges.txt.gz")

CONTRACTIONS = "'s|'t|'re|'ve|'m|'ll|'d"
LLAMA3_PATTERN = (
    rf"(?i:{CONTRACTIONS})|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{{1,3}}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
SPECIAL_TEXTS = ["<|endoftext|>", "<|im_start|>", "<|eot_id|>", "<s>", "</s>", "<mask>", "[INST]"]


class RealTokenizer(NamedTuple):
    """It finds special tokens in text, keeps them in decoding, and adds no template."""

    encode: Callable[[str], list[int]]
    decode: Callable[[list[int]], str]


def of_tokenizers(tokenizer):
    """Wrap a `tokenizers.Tokenizer`."""
    return RealTokenizer(
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
        lambda ids: tokenizer.decode(ids, skip_special_tokens=False),
    )


def ranks_in(path):
    rows = (line.split() for line in path.read_bytes().splitlines())
    return {base64.b64decode(token): int(rank) for token, rank in rows}


def _openai_settings(name, ranks):
    """The settings in tiktoken's own code, with these ranks in the place of a download."""
    public = pytest.importorskip("tiktoken_ext.openai_public")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(public, "load_tiktoken_bpe", lambda *_, **__: ranks)
        return public.ENCODING_CONSTRUCTORS[name]()


def _tiktoken(path):
    tiktoken = pytest.importorskip("tiktoken")
    ranks = ranks_in(path)
    if path.stem == "llama3":
        pattern = LLAMA3_PATTERN
        special = {"<|begin_of_text|>": 128000, "<|end_of_text|>": 128001, "<|eot_id|>": 128009}
    elif path.stem == "qwen":
        pattern = LLAMA3_PATTERN.replace("{1,3}", "")
        special = {"<|endoftext|>": 151643, "<|im_start|>": 151644, "<|im_end|>": 151645}
    else:
        settings = _openai_settings(f"{path.stem}_base", ranks)
        pattern, special = settings["pat_str"], settings["special_tokens"]
    real = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special)

    def encode(text):
        if path.stem == "qwen":
            text = unicodedata.normalize("NFC", text)
        return real.encode(text, allowed_special="all")

    return RealTokenizer(encode, real.decode)


def _tekken(path):
    """What mistral-common does with tiktoken. It decodes no special token here."""
    tiktoken = pytest.importorskip("tiktoken")
    document = json.loads(path.read_bytes())
    config = document["config"]
    first = config["default_num_special_tokens"]
    tokens = document["vocab"][: config["default_vocab_size"] - first]
    ranks = {base64.b64decode(token["token_bytes"]): token["rank"] for token in tokens}
    real = tiktoken.Encoding(
        "", pat_str=config["pattern"], mergeable_ranks=ranks, special_tokens={}
    )
    return RealTokenizer(
        lambda text: [rank + first for rank in real.encode(text)],
        lambda ids: real.decode([number - first for number in ids]),
    )


def clip_tokenizer(vocab, merges):
    """The `tokenizers.Tokenizer` that transformers builds for CLIP."""
    tokenizers = pytest.importorskip("tokenizers")
    normalizers, pre_tokenizers = tokenizers.normalizers, tokenizers.pre_tokenizers
    special = ["<|startoftext|>", "<|endoftext|>"]
    model = tokenizers.models.BPE(vocab, merges, end_of_word_suffix="</w>", unk_token=special[1])
    real = tokenizers.Tokenizer(model)
    spaces = normalizers.Replace(tokenizers.Regex(r"\s+"), " ")
    real.normalizer = normalizers.Sequence([normalizers.NFC(), spaces, normalizers.Lowercase()])
    words = rf"<\|startoftext\|>|<\|endoftext\|>|{CONTRACTIONS}|[\p{{L}}]+|[\p{{N}}]"
    words += r"|[^\s\p{L}\p{N}]+"
    split = pre_tokenizers.Split(tokenizers.Regex(words), "removed", invert=True)
    spell = pre_tokenizers.ByteLevel(add_prefix_space=False)
    real.pre_tokenizer = pre_tokenizers.Sequence([split, spell])
    real.decoder = tokenizers.decoders.ByteLevel()
    real.add_special_tokens(special)
    return real


def _clip(path):
    tokenizers = pytest.importorskip("tokenizers")
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")
    merges = [tuple(line.split()) for line in lines[1:48895]]
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = [*letters, *(letter + "</w>" for letter in letters), *map("".join, merges)]
    vocab = {token: n for n, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}
    return of_tokenizers(clip_tokenizer(vocab, merges))


def real_tokenizer(path):
    """The real library's tokeniser for one of NAMES, in the folder of `real_tokenizers`."""
    if path.name == "tekken.json":
        return _tekken(path)
    if path.suffix == ".json":
        return of_tokenizers(pytest.importorskip("tokenizers").Tokenizer.from_file(str(path)))
    if path.suffix == ".tiktoken":
        return _tiktoken(path)
    if path.suffix == ".model":
        real = pytest.importorskip("sentencepiece").SentencePieceProcessor(str(path))
        return RealTokenizer(real.encode, real.decode)
    return _clip(path)


@cache
def _old_characters():
    """The characters of Unicode 3.2, on which all versions of the libraries agree."""
    characters = map(chr, range(0x10000))
    old = unicodedata.ucd_3_2_0
    return [char for char in characters if old.category(char) not in ("Cn", "Cs", "Co")]


def random_unicode(seed, count):
    """Texts of rare characters, whitespace, digits, emoji and special tokens."""
    chance = random.Random(seed)
    common = [*"  \n\t\r\u00a0\u3000aZé1'.", "\r\n", "'S", "2024", "😀", "👩\u200d💻", "e\u0301"]
    pools = [common, common, _old_characters(), _old_characters()[:2000], SPECIAL_TEXTS]
    return [
        "".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(0, 24)))
        for _ in range(count)
    ]


def sample_texts(shared, lines=6, random_texts=60):
    """Some lines of each language of ntrex, some source code, and random Unicode."""
    texts = []
    for path in sorted((shared / "ntrex").glob("*.txt")):
        texts += path.read_text(encoding="utf-8").split("\n")[:lines]
    source = (ROOT / "tests" / "conftest.py").read_text(encoding="utf-8")
    return [*texts, source, *random_unicode(15, random_texts)]
