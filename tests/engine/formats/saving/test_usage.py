"""What tiktoken must be told beside a file of ranks."""

import pytest

from bpelab.formats.conversion.to_tiktoken import Ranks
from bpelab.formats.saving.ranks import usage
from bpelab.formats.tokenizers import known_ranks


def printed(special_tokens):
    ranks = Ranks(data=b"", pattern=None, special_tokens=special_tokens, is_exact=True)
    (line,) = usage(ranks)
    return line.removeprefix("special_tokens for tiktoken: ")


@pytest.mark.parametrize(
    ("tokens", "longest"),
    [
        (known_ranks._llama3_tokens(), 500),
        (known_ranks._llama4_tokens(), 2000),
        (known_ranks._qwen_tokens(), 200),
    ],
)
def test_numbered_special_tokens_are_short_python_that_gives_them_all(tokens, longest):
    assert len(printed(tokens)) < longest
    assert eval(printed(tokens)) == tokens


def test_gaps_padded_numbers_and_odd_characters_stay_exact():
    tokens = {f"<a{n}>": n for n in range(30) if n != 15}
    tokens |= {f"<b{n:03}>": 100 + n for n in range(20)}
    tokens |= {f"<c{n}>": 200 + 2 * n for n in range(20)}
    tokens |= {f'{{"\\{n}': 300 + n for n in range(20)} | {"😀\x1b": 400}
    assert eval(printed(tokens)) == tokens
    assert printed(tokens).isprintable()
