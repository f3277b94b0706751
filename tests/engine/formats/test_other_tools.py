"""Each reader and each export, against the format's own tool."""

import base64
import json
from pathlib import Path

import pytest

from bpelab import Segmenter, count_words, read_codes, read_tokenizer, write_codes
from bpelab.encoding.trace import symbols_at, trace
from bpelab.schemes import byte_level
from bpelab.tokenizer import Tokenizer
from tests.oracles import reference_apply

pytestmark = [pytest.mark.oracle, pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")]


def tool(name):
    return pytest.importorskip(name, reason=f"{name} is not installed (.ci/run installs it)")


@pytest.fixture
def words(shared):
    english = [word for word, _ in count_words(shared / "snmt/corpus.en")]
    return [*english[:2500], "Déclaration", "ÉTÉ", "naïve", "非洲", "😀", "aaaaaaa"]


def ours(word, codes):
    return list(symbols_at(word, Tokenizer.of(codes), len(codes)))


@pytest.mark.parametrize("name", ["tiny_bpe.tokenizer.json", "pairs.tokenizer.json"])
def test_tokenizer_json_is_traced_as_tokenizers_does(shared, words, name):
    document = json.loads((shared / "hf" / name).read_text())
    document["model"]["ignore_merges"] = False  # a look-up of whole words, before any merging
    model, codes = (
        tool("tokenizers").Tokenizer.from_str(json.dumps(document)).model,
        read_codes(shared / "hf" / name),
    )
    known = [
        word
        for word in words
        if set(Tokenizer.of(codes).alphabet.spell(word)) <= document["model"]["vocab"].keys()
    ]
    assert len(known) > 2000
    for word in known:
        assert ours(word, codes) == [
            t.value for t in model.tokenize("".join(Tokenizer.of(codes).alphabet.spell(word)))
        ]


@pytest.mark.parametrize("name", ["gpt2-trainedby", "whisper-multi-noheader", "torchtune", "clip"])
def test_merges_txt_is_traced_as_tokenizers_does(shared, words, name):
    tokenizers, path = tool("tokenizers"), shared / "bytelevel" / f"{name}.merges.txt"
    merges = [
        tuple(line.split(" ")) for line in path.read_text().splitlines() if "#version" not in line
    ]
    end = "</w>" * (name == "clip")
    letters = [
        c + mark for c in tokenizers.pre_tokenizers.ByteLevel.alphabet() for mark in ("", end)
    ]
    ids = {token: id for id, token in enumerate(dict.fromkeys([*letters, *map("".join, merges)]))}
    model, codes = tokenizers.models.BPE(ids, merges, end_of_word_suffix=end), read_codes(path)
    to_bytes = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=not end, use_regex=False)
    for word in words:
        assert ours(word, codes) == [
            t.value for t in model.tokenize(to_bytes.pre_tokenize_str(word)[0][0])
        ]


@pytest.mark.parametrize("name", ["gpt2.tiktoken", "tiktoken_small.model"])
def test_tiktoken_is_traced_as_tiktoken_does(shared, words, name):
    rows = map(str.split, (shared / "bytelevel" / name).read_text().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in rows}
    encoding = tool("tiktoken").Encoding(
        name, pat_str=".+", mergeable_ranks=ranks, special_tokens={}
    )
    codes = read_codes(shared / "bytelevel" / name)
    for word in words:
        expected = encoding.decode_tokens_bytes(encoding.encode(f" {word}"))
        assert list(map(byte_level.to_bytes, ours(word, codes))) == expected


def test_sentencepiece_is_traced_as_sentencepiece_does(shared, words):
    path = shared / "spm/akkadian-bpe.model"
    processor, codes = tool("sentencepiece").SentencePieceProcessor(str(path)), read_codes(path)
    pieces = [processor.id_to_piece(id).strip("▁") for id in range(3, 900)]
    candidates = [*words, *(f"{a}-{b}{a}" for a, b in zip(pieces, reversed(pieces), strict=True))]
    known = [word for word in candidates if processor.unk_id() not in processor.encode(word)]
    assert len(known) > 1500
    for word in known:
        assert ours(word, codes) == processor.encode(word, out_type=str)


@pytest.mark.parametrize(
    "name", ["lua-v3-suffix.fr", "lua-v3-prefix.fr", "lua-v3-nofix.fr", "lua-v3-caseinsens.fr"]
)
def test_lua_codes_are_applied_as_pyonmttok_does(shared, words, name):
    path = shared / "codes" / name
    tokenizer, codes = (
        tool("pyonmttok").Tokenizer("space", bpe_model_path=str(path)),
        read_codes(path),
    )
    segmenter = Segmenter(codes, separator="")
    for word in words:
        expected = tokenizer.tokenize(word)[0]
        assert (
            list(trace(word, Tokenizer.of(codes)).units)
            == segmenter.segment(word).split(" ")
            == expected
        )


@pytest.fixture(params=["snmt/bpe.ref", "codes/fastbpe-biogpt.codes"])
def export(request, shared, cli):
    """Converts a table, and gives the corpus's lines with our segmentation of them."""

    def convert(format):
        source, corpus = shared / request.param, shared / "snmt/corpus.en"
        assert cli("convert", source, "-o", "out", "--to", format, "--alphabet", corpus).status == 0
        lines = corpus.read_text().splitlines()
        return lines, list(map(Segmenter(read_codes(source)).segment, lines))

    return convert


def test_our_export_segments_alike_in_subword_nmt(export):
    lines, expected = export("subword-nmt")
    assert reference_apply(Path("out").read_text(), "\n".join(lines)).split("\n") == expected


def test_our_export_segments_alike_in_fastbpe(export):
    lines, expected = export("fastbpe")
    assert tool("fastBPE").fastBPE("out").apply(lines) == expected


def test_our_export_segments_alike_in_tokenizers(export):
    lines, expected = export("huggingface")
    tokenizer = tool("tokenizers").Tokenizer.from_file("out")
    for line, segmented in zip(lines, expected, strict=True):
        encoding = tokenizer.encode(line)
        units = (
            t.removesuffix("</w>") if t.endswith("</w>") else f"{t}@@" for t in encoding.tokens
        )
        assert " ".join(units) == segmented
        assert tokenizer.decode(encoding.ids) == line


def test_the_ids_of_an_export_are_those_that_tokenizers_gives(export):
    lines, _ = export("huggingface")
    theirs = tool("tokenizers").Tokenizer.from_file("out")
    ours = read_tokenizer("out")
    for line in [*lines[:200], "an unknown 非 character"]:
        assert ours.encode(line) == theirs.encode(line).ids


def test_an_export_with_repeats_keeps_the_first_rank_in_tokenizers():
    Path("codes").write_text("#version: 0.2\na b\nb c</w>\na b\n")
    write_codes(read_codes("codes"), "out", "huggingface")
    assert tool("tokenizers").Tokenizer.from_file("out").encode("abc").tokens == ["ab", "c</w>"]
