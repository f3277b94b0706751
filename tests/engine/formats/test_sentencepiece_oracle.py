"""Trained and made-up SentencePiece models give the ids and the text that sentencepiece gives."""

import io
import random

import pytest

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.schemes.pipeline.character_map import Precompiled
from tests.conftest import put
from tests.engine.formats import piece_models as kinds
from tests.engine.formats.piece_models import normalizer_spec, piece_model
from tests.engine.real_tokenizers import random_unicode

sentencepiece = pytest.importorskip("sentencepiece")
pytestmark = pytest.mark.oracle

RULES = ("identity", "nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf", "custom")
CUSTOM_RULES = {"ab": "X", "abc": "", "c": "  c  ", "q": " ", "a ": "b", "é": "e ", "中文": "▁"}
FRAGMENTS = [
    *"aaabbbcccqxAé中文▁ \t\n\0\x01\u200b\u3000¨ﬁＡ😀\ufffd",
    *[" "] * 9,
    *["e\u0301", "\u0323", "\u1112\u1161", "\u11ab", "ｶﾞ", "\r\n", "<s>", "<unk>", "<u>", "<0x41>"],
]
SYMBOLS = ["<u>", "ab", "a b", "a  b", "Ａ", "▁▁", "\n", "ba", " ", "x▁"]


def random_text(chance, most=12):
    return "".join(chance.choices(FRAGMENTS, k=chance.randint(0, most)))


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    """Trains a small model with one of RULES, and returns its file's bytes."""
    rules = tmp_path_factory.mktemp("rules") / "rules.tsv"
    code_points = lambda text: " ".join(f"{ord(char):X}" for char in text)  # noqa: E731
    put(rules, "".join(f"{code_points(a)}\t{code_points(b)}\n" for a, b in CUSTOM_RULES.items()))
    chance = random.Random(1)
    lines = [random_text(chance, 30) for _ in range(200)]

    def run(rule, denormalizes=False, **options):
        if rule == "custom":
            options["normalization_rule_tsv"] = str(rules)
        else:
            options["normalization_rule_name"] = rule
        if denormalizes:
            options["denormalization_rule_tsv"] = str(rules)
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=400,
            hard_vocab_limit=False,
            character_coverage=0.98,
            num_threads=1,
            minloglevel=2,
            **options,
        )
        return model.getvalue()

    return run


@pytest.fixture(scope="module")
def character_maps(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "model"
    return {r: read_pipeline(put(path, train(r))).normalizers[0].character_map for r in RULES}


def compare(model, chance, texts=25):
    real = sentencepiece.SentencePieceProcessor(model_proto=model)
    pipeline = read_pipeline(put("tokenizer.model", model))
    encoder = Encoder(pipeline)
    for _ in range(texts):
        text = random_text(chance, chance.choice([3, 12]))
        ids = real.encode(text)
        assert encoder.encode(text) == ids, (text, real.normalize(text))
        assert encoder.decode(ids) == real.decode(ids), text
    every = range(real.get_piece_size())
    no_bytes = [number for number in every if not real.is_byte(number)]
    odd = [n for n in no_bytes if real.id_to_piece(n) in ("▁", "▁▁", "<s>", "<unk>")]
    some_bytes = [real.piece_to_id(f"<0x{byte:02X}>") for byte in " a▁é".encode()]
    for _ in range(texts):
        pools = chance.choices([every, no_bytes, odd, some_bytes], k=chance.randint(0, 6))
        ids = list(map(chance.choice, pools))
        assert encoder.decode(ids) == real.decode(ids), list(map(real.id_to_piece, ids))


@pytest.mark.parametrize("seed", range(12))
def test_trained_models(seed, train, each_kernel):
    chance = random.Random(seed)
    switches = (
        "denormalizes byte_fallback add_dummy_prefix remove_extra_whitespaces split_by_whitespace "
        "treat_whitespace_as_suffix allow_whitespace_only_pieces split_by_unicode_script"
    )
    options = {name: chance.random() < 0.5 for name in switches.split()}
    options["user_defined_symbols"] = chance.sample(["<u>", "ab", "Ａ", "▁▁"], chance.randint(0, 3))
    options["control_symbols"] = ["<c>"]
    options["unk_surface"] = chance.choice(["?", " ⁇ "])
    compare(train(RULES[seed % len(RULES)], **options), chance, texts=60)


def made_up_model(chance, character_maps):
    """A model that no trainer would write: with tied scores, unused pieces and odd symbols."""
    flag = lambda: chance.random() < 0.5  # noqa: E731
    pieces = {"<unk>": kinds.UNKNOWN, "<s>": kinds.CONTROL}
    pieces |= dict.fromkeys(chance.sample(SYMBOLS, chance.randint(0, 3)), kinds.USER_DEFINED)
    texts = chance.sample("abcxXAeé中▁ ", 9)
    for _ in range(40):
        texts.append((chance.choice(texts) + chance.choice([*texts, *"ab▁q"]))[:5])
    usual_kinds = [kinds.NORMAL] * 12 + [kinds.UNUSED] * 3 + [kinds.CONTROL]
    for text in texts:
        pieces.setdefault(text, chance.choice(usual_kinds))
    listed = [(text, -chance.randrange(20), kind) for text, kind in pieces.items()]
    maps = [*character_maps.values(), character_maps["custom"], b""]
    return piece_model(
        listed + kinds.BYTE_PIECES if flag() else listed,
        normalizer_spec(chance.choice(maps), flag(), flag(), flag() or flag()),
        normalizer_spec(chance.choice(maps), flag(), flag(), flag()) if flag() and flag() else b"",
        as_suffix=flag(),
        surface=chance.choice([None, "", "▁?"]),
    )


def test_made_up_models(character_maps, each_kernel):
    for seed in range(80):
        chance = random.Random(seed)
        compare(made_up_model(chance, character_maps), chance)


@pytest.mark.parametrize("rule", RULES[1:])
def test_character_maps_in_both_libraries(rule, character_maps):
    tokenizers = pytest.importorskip("tokenizers")
    data = character_maps[rule]
    model = piece_model(
        [("<unk>", 0, kinds.UNKNOWN), ("a", 0, kinds.NORMAL)], normalizer_spec(data)
    )
    real = sentencepiece.SentencePieceProcessor(model_proto=model)
    [normalizer] = read_pipeline(put("tokenizer.model", model)).normalizers
    precompiled = tokenizers.normalizers.Precompiled(data)
    chance = random.Random(rule)
    for text in [*(random_text(chance) for _ in range(300)), *random_unicode(rule, 300)]:
        assert normalizer.apply(text) == real.normalize(text), text
        assert Precompiled(data).apply(text) == precompiled.normalize_str(text), text
