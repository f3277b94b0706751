"""Texts on which a converted tokeniser must give the ids of its source."""

import random
from collections.abc import Callable, Iterator

from bpelab.encoding.ids.encoder import Encoder
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts

_TEXTS = (
    "",
    " ",
    "It's 2024: we'LL pay $1234567.89, won't we?",
    "  two  spaces,\ta tab,\r\n\n  line ends \n and the end  ",
    "def f(x):\n        return x**2  # camelCase/snake_case\n",
    "Zürich, Ελλάδα, Россия, भारत, 中华人民共和国, ภาษาไทย, 한국어, العربية",
    "e\u0301 ﬁ Ａ① ſ\u00a0\u2028\u3000\u200b▁x \x00\x04\x7f 👩\u200d🔬🇩🇪 \U000e0041\U0010fffd",
    *(f"a{' ' * size}b" for size in range(2, 40)),
)
_RANDOM_TEXTS = 400
_MOST_TOKENS = 6  # of a random text
_MOST_ADDED_TOKENS = 100


def _probes(pipeline: Pipeline) -> Iterator[str]:
    """Yield some hard texts, and random ones made of the pipeline's own tokens."""
    yield from _TEXTS
    for token in pipeline.added_tokens[:_MOST_ADDED_TOKENS]:
        yield token.content
        yield f"a {token.content} b{token.content}c"
    texts = TokenTexts(pipeline)
    spellings = [" ", *pipeline.spellings.values()]
    rng = random.Random(0)
    for _ in range(_RANDOM_TEXTS):
        tokens = rng.choices(spellings, k=rng.randint(1, _MOST_TOKENS))
        yield "".join(map(texts.text, tokens)).encode(errors="ignore").decode()


def _ids(encoder: Encoder, text: str) -> list[int] | None:
    try:
        return encoder.encode(text)
    except BpeError:  # a byte that has no token
        return None


def verify(
    source: Pipeline, converted: Pipeline, is_exempt: Callable[[str], bool] = lambda text: False
) -> None:
    """Refuse a conversion that changes a probe's ids. A loss that is named exempts its texts."""
    old, new = Encoder(source), Encoder(converted)
    for text in _probes(source):
        if is_exempt(text):
            continue
        ids = _ids(old, text)
        if ids is not None and ids != _ids(new, text):
            raise BpeError(f"the ids can't be kept: the text {excerpt(text)} would get others")
