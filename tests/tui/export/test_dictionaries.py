"""The exported texts, dictionaries and tokenizer.json are what each toolkit expects."""

import importlib.util
import io
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml
from subword_nmt.apply_bpe import BPE, read_vocabulary

from bpelab.errors import warnings_to
from bpelab.formats.vocabularies.dictionaries import MarianCounter
from bpelab.workbench.export import export
from bpelab.workspace.model import ExportPlan
from tests.conftest import C, put
from tests.tui.export.folders import (
    exported,
    learned,
    opened,
    prose,
    text_of,
    two_languages,
    with_thresholds,
)

# PyTorch is imported by Sockeye's modules, but not used by its vocabularies.
SOCKEYE = """
import json, sys
from unittest.mock import MagicMock
sys.modules["torch"] = sys.modules["torch.distributed"] = MagicMock()
from sockeye import vocab
ours, texts = vocab.vocab_from_json(sys.argv[1]), sys.argv[2:]
tokens = [token for text in texts for token in vocab.count_tokens_for_path(text)]
unknown = [token for token in tokens if token not in ours]
print(json.dumps({"unknown": unknown, "same_ids": ours == vocab.build_from_paths(texts)}))
"""


def test_the_texts_are_those_of_subword_nmt(cli):
    workspace = learned(opened(put("train", prose(1)), ("held-out", put("dev", prose(2)))))
    exported(cli, with_thresholds(workspace, 6))
    vocabulary = read_vocabulary(io.StringIO(text_of("out/train.vcb")), 6)
    oracle = BPE(io.StringIO(text_of("out/codes")), vocab=vocabulary)
    for name in ("train", "dev"):
        expected = "".join(map(oracle.process_line, text_of(name).splitlines(True)))
        assert text_of(f"out/{name}.bpe") == expected


def test_fairseq_gets_tokens_split_at_any_whitespace(cli):
    result = exported(cli, two_languages(4, None), "--joint")
    tokens = Counter((text_of("out/en_train.bpe") + text_of("out/de_train.bpe")).split())
    rows = [line.split(" ") for line in text_of("out/dict.txt").splitlines()]
    assert {token: int(count) for token, count in rows if count != "0"} == tokens
    assert f"so dict.txt has {len(tokens)} of its tokens where bpelab counts" in result.err


@pytest.mark.parametrize(
    "format, tokens",
    [
        ("fairseq", ["cat", "dog", "@@"]),
        ("sockeye", ["cat", "dog", "@@"]),
        ("marian", ["cat", "cat\rdog", "\xa0@@", "dog", "\u2028cat"]),
    ],
)
def test_each_toolkit_splits_in_its_own_way_in_either_export(cli, format, tokens):
    workspace = opened(put("given", C), put("t", "cat\rdog \xa0dog \u2028cat cat\r\n"))
    exported(cli, workspace, "--dictionary", format)
    warnings = []
    with warnings_to(warnings.append):
        export(workspace, ExportPlan("e.codes", None, format), lambda *progress: None)
    (folder_file,), (e_file,) = Path("out").glob("dict*"), Path().glob("t.4.*")
    text = text_of(folder_file)
    assert text_of(e_file) == text
    listed = text.split()[::2] if format == "fairseq" else yaml.safe_load(text)
    assert {token for token in listed if not token.startswith(("<", "madeup"))} == set(tokens)
    assert len(warnings) == 1 and "where bpelab counts 4 types" in warnings[0]


def test_marians_tokens_do_not_depend_on_how_the_text_is_cut():
    text = "a é\r\n\r\nb\r\r\n  a\rb é\r".encode()
    for cut in range(len(text)):
        counter = MarianCounter()
        counter.feed(text[:cut])
        counter.feed(text[cut:])
        assert counter.finish() == {"a": 1, "é": 2, "b\r": 1, "a\rb": 1}


def test_every_character_is_listed_in_both_forms(cli):
    result = cli("get-vocab", "--to", "fairseq", "--every-character", stdin="ab@@ a a\n")
    assert result.out.startswith("a 2\nab@@ 1\na@@ 0\nb 0\nb@@ 0\nmadeupword0000 0\n")
    assert cli("get-vocab", "--every-character").status == 2


def test_fairseqs_padding_repeats_no_token(cli):
    result = cli("get-vocab", "--to", "fairseq", stdin="madeupword0000 a b\n")
    assert result.out == "a 1\nb 1\nmadeupword0000 1\nmadeupword0001 0\n"


@pytest.mark.parametrize("text", [b"caf\xe9\n", b"\0\1\2\0\0\0\0"])
def test_marians_count_refuses_what_is_not_text(cli, text):
    assert cli("get-vocab", "--to", "marian", "-i", put("bad", text)).refused("bad")


def sockeye_on(dictionary, *texts):
    if importlib.util.find_spec("sockeye") is None:
        pytest.skip("sockeye is not installed")
    command = [sys.executable, "-c", SOCKEYE, dictionary, *map(str, texts)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.oracle
def test_sockeye_finds_no_unknown_token_and_would_give_the_same_ids(cli):
    exported(cli, two_languages(5, None), "--dictionary", "sockeye")
    for name in ("en_train", "de_train"):
        found = sockeye_on(f"out/dict.{name}.json", f"out/{name}.bpe")
        assert found == {"unknown": [], "same_ids": True}


@pytest.mark.oracle
def test_sockeye_finds_no_unknown_token_in_real_text(cli, shared):
    texts = [shared / "ntrex" / f"{name}.txt" for name in ("deu", "rus", "jpn")]
    workspace = with_thresholds(learned(opened(*texts), 2000), 10, None, 3)
    exported(cli, workspace, "--dictionary", "sockeye", "--joint")
    found = sockeye_on("out/dict.json", *Path("out").glob("*.bpe"))
    assert found == {"unknown": [], "same_ids": True}


@pytest.mark.oracle
def test_tokenizer_json_pads_and_gives_the_exported_tokens(cli):
    tokenizers = pytest.importorskip("tokenizers")
    exported(cli, two_languages(), "--tokenizer-json")
    tokenizer = tokenizers.Tokenizer.from_file("out/tokenizer.json")
    segmented = text_of("out/en_train.bpe").replace("\u2028", "\u2028 ").replace("\r", " ")
    units = list(filter(None, segmented.replace("\n", " ").split(" ")))
    expected = [unit[:-2] if unit.endswith("@@") else f"{unit}</w>" for unit in units]
    assert tokenizer.encode(text_of("en/train.txt")).tokens == expected

    short, _ = tokenizer.encode_batch(["a", "a a a"])
    assert (short.tokens, short.attention_mask) == (["a</w>", "<pad>", "<pad>"], [1, 0, 0])
    assert tokenizer.decode(short.ids) == "a"
    tokenizer.enable_padding(length=2)
    assert tokenizer.id_to_token(tokenizer.encode("a").ids[1]) == "<pad>"
    assert tokenizer.encode("<s>ж</s>").ids == [2, 1, 3]


def test_tokenizer_json_is_read_back_with_only_the_true_caveat(cli):
    exported(cli, opened(put("given", C), put("t", "cat dog\n")), "--tokenizer-json")
    result = cli("apply-bpe", "-c", "out/tokenizer.json", stdin="cats\n")
    assert result.out == "ca@@ t@@ s\n"
    assert result.err.endswith(
        "tokenizer's special tokens (only where the text holds <pad>, <unk>, <s> or </s>).\n"
    )


def test_a_special_token_in_the_text_is_pointed_out(cli):
    result = exported(cli, opened(put("given", C), put("t", "cat <s>dog\n")), "--tokenizer-json")
    assert "The text holds <s>. tokenizer.json takes that for a special token" in result.err


def test_tokenizer_json_is_refused_with_a_threshold(cli):
    exported(cli, two_languages(None, 1))
    result = cli("export", "saved.workspace", "-o", "new", "--tokenizer-json")
    assert result.refused("can't carry a threshold", "de/train.txt")
    assert not os.path.exists("new")
