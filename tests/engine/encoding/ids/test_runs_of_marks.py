"""Unicode normalisation of very many marks in a row."""

import unicodedata
from random import Random

import pytest

from bpelab.schemes.pipeline.normalizers import NFC, NFD, NFKC, NFKD

# Of several classes, 0 among them; some decompose, and some only in the compatibility forms.
MARKS = "\u0301\u0323\u0308\u0327\u0344\u0345\u0f73\u0f77\u09c7\u09be\u3099\uff9e\u034f"


@pytest.mark.parametrize("step", [NFC(), NFD(), NFKC(), NFKD()])
def test_long_runs_come_out_as_python_gives_them(step):
    rng = Random(0)
    for _ in range(100):
        marks = rng.choices(rng.sample(MARKS, 4), k=rng.randrange(50, 200))
        text = rng.choice(["", "a", "ṩ", "ｶ", "α"]) + "".join(marks) + "e\u0301"
        assert step.apply(text) == unicodedata.normalize(step.name, text)


def test_python_is_left_no_long_run_to_sort(monkeypatch):
    given = []
    normalize = unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: given.append(text) or normalize(form, text)
    )
    in_order = "\u3099" * 500 + "\u0323" * 500 + "\u0301" * 500
    assert NFKC().apply("\u0301\uff9e\u0323" * 500) == in_order
    assert max(given, key=len) == in_order
