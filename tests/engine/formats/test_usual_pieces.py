"""The quick way to read SentencePiece's pieces gives what the general way does."""

import random

from bpelab import BpeError
from bpelab.formats.tokenizers import sentencepiece
from bpelab.formats.tokenizers.protobuf_fields import message
from bpelab.io.stream import Stream


def random_model(rng):
    pieces = [[(1, "<unk>"), (2, 0.0), (3, 2)]]
    for text in rng.sample(["a", "\n", "\x15bcde", "中文", "x" * 118, "y" * 121, "z" * 200], 4):
        kind = rng.choice([[], [], [(3, 1)], [(3, 4)], [(3, 5)]])
        pieces.append([(1, text), (2, -rng.random()), *kind])
    data = message([*((1, message(fields)) for fields in pieces), (2, message([(3, 2)]))])
    at = rng.randrange(len(data))
    changed = data[:at] + bytes([rng.choice([0, 1, 7, 10, 21, 24, 127, 255])]) + data[at + 1 :]
    return rng.choice([data, data[:at], changed, changed])


def outcome(data):
    try:
        return sentencepiece.parse_pipeline(Stream.of(data, "in.model"))
    except BpeError as error:
        return str(error)


def test_pieces_and_errors_are_the_same_either_way(monkeypatch):
    rng = random.Random(1)
    models = [random_model(rng) for _ in range(1000)]
    quickly = list(map(outcome, models))
    monkeypatch.setattr(sentencepiece, "_leading_pieces", lambda data: ([], 0))
    assert quickly == list(map(outcome, models))
    assert 200 < sum(isinstance(each, str) for each in quickly) < 800
