"""A comparison's counts equal those of the real tokenisers' own libraries."""

import random
from collections import Counter

import pytest

from bpelab.analysis.compare.alignment import token_ends
from bpelab.analysis.compare.costly_words import word_costs
from bpelab.analysis.compare.cutters import IdCutter, Token
from bpelab.analysis.compare.shared_tokens import SharedTokens
from bpelab.analysis.compare.texts import Text
from bpelab.formats.pipeline_files import read_pipeline
from tests.conftest import put
from tests.engine.real_tokenizers import ranks_in, real_tokenizer, sample_texts

NAMES = ("gpt2.json", "smollm2.json", "llama3.tiktoken", "mistral-v1.model", "clip.merges.txt.gz")


@pytest.fixture(scope="module", params=NAMES)
def rivals(request, real_tokenizers):
    path = real_tokenizers / request.param
    return IdCutter(read_pipeline(path)), real_tokenizer(path)


@pytest.fixture
def lines(shared):
    texts = sample_texts(shared, lines=10)
    return [line for text in texts for line in text.replace("\r", "").split("\n")]


def text_of(lines):
    return Text((put("text", "".join(f"{line}\n" for line in lines)),))


@pytest.mark.oracle
def test_tokens_and_types_are_the_librarys(rivals, lines):
    cutter, library = rivals
    ids = Counter(number for line in lines for number in library.encode(line))
    tally = cutter.tally(text_of(lines))
    assert (tally.tokens, tally.types) == (ids.total(), set(ids))
    joined = "".join(lines)
    assert tally.size[:3] == (len(lines), len(joined.encode()), len(joined))


@pytest.mark.oracle
def test_a_word_costs_what_it_adds_to_a_sentence(rivals, lines):
    cutter, library = rivals
    prose = lines[:120]
    counts = Counter(word for line in prose for word in line.split(" ") if word)
    added = {w: len(library.encode(f"the {w}")) - len(library.encode("the")) for w in counts}
    listed = word_costs(text_of(prose), [cutter]).costliest(0, len(counts))
    extras = {word: (added[word] - 1) * counts[word] for word in counts if added[word] > 1}
    assert {each.word: each.extra for each in listed} == extras
    assert [each.extra for each in listed] == sorted(extras.values(), reverse=True)


@pytest.mark.oracle
def test_fallback_and_partial_tokens_are_those_that_sentencepiece_calls_bytes(
    real_tokenizers, lines
):
    path = real_tokenizers / "mistral-v1.model"
    library = pytest.importorskip("sentencepiece").SentencePieceProcessor(str(path))
    ids = [number for line in lines for number in library.encode(line)]
    values = [int(library.id_to_piece(n)[1:-1], 16) for n in ids if library.is_byte(n)]
    tally = IdCutter(read_pipeline(path)).tally(text_of(lines))
    assert tally.byte_fallback == len(values) > 0
    assert tally.partial == sum(value > 0x7F for value in values)
    assert (tally.lost_bytes, tally.normalized_away) == (0, 0)


@pytest.mark.oracle
def test_lost_bytes_are_those_that_the_library_drops(real_tokenizers):
    path = real_tokenizers / "smollm2.json"
    library = real_tokenizer(path)
    line = "a\x04b \x13\x14 c"
    lost = len(line) - len(library.decode(library.encode(line)))
    assert IdCutter(read_pipeline(path)).tally(text_of([line])).lost_bytes == lost == 3


def test_shared_tokens_are_the_equal_lines_of_two_files_of_ranks(real_tokenizers):
    paths = [real_tokenizers / name for name in ("cl100k.tiktoken", "llama3.tiktoken")]
    one, other = (ranks_in(path).keys() for path in paths)
    shared = SharedTokens([IdCutter(read_pipeline(path)) for path in paths])
    assert shared.pairs == [[len(one), len(one & other)], [len(one & other), len(other)]]
    assert list(map(set, shared.own)) == [one - other, other - one]


def tokens(*parts):
    return [Token("", part, ends_word=part.endswith(b" ")) for part in parts]


def test_tokens_are_placed_in_a_text_that_they_do_not_spell_exactly():
    assert token_ends(tokens(b" a", b"b", b" c"), "ab c") == [1, 2, 4]  # an added space
    assert token_ends(tokens(b"ab ", b"c "), "AB  C") == [2, 5]  # lower case, and word ends
    assert token_ends(tokens(b"a", b"", b"b"), "a中文b") == [1, 7, 8]  # an unknown token
    assert token_ends(tokens(b"\xe4\xb8", b"\xad"), "中") == [2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_ends_never_fall_or_leave_the_text(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("aA é中İ", k=12))
    parts = chance.choices([b"a", b"a ", b" ", b"", b"\xe4", "é".encode()], k=chance.randrange(9))
    ends = token_ends(tokens(*parts), text)
    assert len(ends) == len(parts) and ends == sorted(ends)
    assert all(0 <= end <= len(text.encode()) for end in ends)
