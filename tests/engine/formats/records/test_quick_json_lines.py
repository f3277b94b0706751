"""Reading many lines of JSON at once gives what reading them one by one does."""

import random

from bpelab import BpeError
from bpelab.formats.records import jsonl
from bpelab.io.stream import Stream

USUAL = ['{"text": "a"}', '{"id": 1, "text": "\\u4e2d\\n中"}', '{"text": "", "text": "b"}\r']
ODD = [
    *("", " ", ' {"text": "a"}', '{"text": "a"} ', '\ufeff{"text": "a"}', '{"text": "a"}{}'),
    *('{"text": 1}', '{"text": null}', '{"text": ["a"]}', '{"other": "a"}', '["text"]', '"text"'),
    *('{"text": "\\ud83d"}', '{"text": "\\ude00"}', '{"text": "\\ud83d\\ude00"}', '{"text": "a"'),
    *("7", "null", '{"text": "a", "score": NaN}', '{"text": "a"}\r\r', "[" * 100_000),
]


def outcome(data):
    found = []
    try:
        for run in jsonl.JsonLinesReader(Stream.of(data, "in.jsonl")).records("text"):
            found += run.each()
    except BpeError as error:
        found.append(str(error))
    return found


def test_records_and_errors_are_the_same_either_way(monkeypatch):
    rng = random.Random(1)
    files = [
        "\n".join(rng.choice(USUAL if rng.random() < 0.75 else ODD) for _ in range(4)).encode()
        for _ in range(400)
    ]
    quickly = list(map(outcome, files))
    monkeypatch.setattr(jsonl, "_plain_texts", lambda lines, key: None)
    assert quickly == list(map(outcome, files))
