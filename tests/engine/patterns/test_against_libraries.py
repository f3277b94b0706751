"""Patterns match what `tokenizers` and `tiktoken` match."""

import os
import random

import pytest

from bpelab import BpeError
from bpelab.schemes.patterns import NAMED_PATTERNS, compile_pattern
from bpelab.schemes.patterns.known import SPELLINGS
from bpelab.support.unicode16 import case_variants, category_runs
from tests.engine.kernels.test_scan import PARTS
from tests.engine.patterns.libraries import (
    as_library_shows,
    library_results,
    random_pattern,
    random_texts,
    tokenizers_finder,
)

pytestmark = pytest.mark.oracle
each_syntax = pytest.mark.parametrize("syntax", ["oniguruma", "tiktoken"])

ROUNDS = int(os.environ.get("BPELAB_FUZZ_ROUNDS", "300"))
MODELS = {
    "bloom": r" ?[^(\s|[.,!?…。，、।۔،])]+",
    "clip with specials": r"<\|startoftext\|>|<\|endoftext\|>|" + NAMED_PATTERNS["clip"],
    "command r": r"\d{1,3}(?=(?:\d{3})*\b)",
    "deepseek v2 letters": r"\s?[A-Za-zµÀ-ÖØ-öø-ƺƼ-ƿǄ-ʓ𐐀-𐑏]+",
    "deepseek v2 punctuation": "\\s?[!-/:-~！-／：-～‘-‟\u3000-。]+",
    "deepseek v2 line ends": r"\s+$",
    "deepseek v3 cjk": "[一-龥\u3040-ゟ゠-ヿ]+",
    "deepseek v3": (
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
        r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "falcon": "[0-9][0-9][0-9]",
    "jais 2": r"\s*[\r\n]+|\s{512}(?!\S)|\s{4}(?!\S)|\s{1,2}(?!\S)|\s{1}",
    "kimi": r"[\p{Han}]+|"
    + NAMED_PATTERNS["o200k"].replace(r"\p{M}]", r"\p{M}&&[^\p{Han}]]").replace("/", ""),
    "laguna": r"(?:\r?\n)+(?!\r?\n)",
    "qwen 3.5": (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}"
        r"| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "runs of spaces": " {2,}",
    "whitespace": r"\w+|[^\w\s]+",
}
CLASSES = [
    *(rf"\p{{{name}}}" for name in "L Lu Ll Lo M N P S Z C Han Latin Emoji Alphabetic".split()),  # noqa: SIM905
    *(f"[[:{name}:]]" for name in ("alpha", "alnum", "punct", "print", "graph", "blank")),
    *(r"\w", r"[\w]", r"\d", r"\s", r"\h", r"\b.", "."),
]


def assert_same_matches(source, syntax, texts, expected):
    pattern = compile_pattern(source, syntax)
    for text, wanted in zip(texts, expected, strict=True):
        assert as_library_shows(pattern.spans(text), syntax, text) == wanted, (source, text)


def prose(seed):
    rng = random.Random(seed)
    parts = [*PARTS, *"(|).,。…のカ-\\", "<|endoftext|>", "\U00010d50", "\U000323b0"]
    return ["".join(rng.choices(parts, k=rng.randint(0, 8))) for _ in range(100)]


@each_syntax
def test_each_spelling_of_a_well_known_pattern(syntax, each_kernel):
    texts = prose(syntax)
    for source in SPELLINGS:
        assert_same_matches(source, syntax, texts, library_results(source, syntax, texts))


@each_syntax
@pytest.mark.parametrize("model", MODELS)
def test_the_patterns_of_other_models(syntax, model):
    source, texts = MODELS[model], prose(model)
    assert_same_matches(source, syntax, texts, library_results(source, syntax, texts))


@each_syntax
def test_random_patterns(syntax):
    rng = random.Random(syntax)
    compared = 0
    for _ in range(ROUNDS):
        source, texts = random_pattern(rng), random_texts(rng, 10)
        try:
            compile_pattern(source, syntax)
        except BpeError:
            continue  # tiktoken takes all the memory there is to compile some of these
        if (expected := library_results(source, syntax, texts)) is not None:
            assert_same_matches(source, syntax, texts, expected)
            compared += 1
    assert compared > ROUNDS / 2


def tiktoken_keeps(source, text):
    tiktoken = pytest.importorskip("tiktoken")
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("test", pat_str=source, mergeable_ranks=ranks, special_tokens={})
    return encoding.decode(encoding.encode(text))


def assert_same_on_long_text(source, syntax, text):
    pattern = compile_pattern(source, syntax)
    if syntax == "tiktoken":
        assert "".join(pattern.matches(text)) == tiktoken_keeps(source, text), source
    else:
        assert pattern.spans(text) == tokenizers_finder(source)(text)[0], source


@each_syntax
def test_classes_at_each_edge_of_a_category(syntax):
    starts, _ = category_runs()
    codes = {code for start in starts[1:] for code in (start - 1, start)} | set(range(256))
    text = "".join(chr(code) for code in sorted(codes) if not 0xD800 <= code <= 0xDFFF)
    for source in CLASSES:
        assert_same_on_long_text(f"(?:{source})+", syntax, text)


@each_syntax
def test_case_is_ignored_for_the_same_characters(syntax):
    text = "".join(case_variants()) + "İı"
    for source in ["(?i)[a-z]", r"(?i)[^\p{Lu}]", r"(?i)[^\p{Ll}]", r"(?i)\p{Lt}", "(?i)σ|ǆ|å|i"]:
        assert_same_on_long_text(source, syntax, text)
