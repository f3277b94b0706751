"""Searches that follow one another find what each would by itself."""

import random

from bpelab.analysis.text_search import TextSearch


def test_a_search_does_not_depend_on_the_earlier_ones():
    rng = random.Random(0)
    rows = ["".join(rng.choices("abc中", k=rng.randrange(7))) for _ in range(300)]
    search = TextSearch(rows)
    for _ in range(500):
        text = "".join(rng.choices("abc中", k=rng.randrange(5)))
        assert search.find(text) == [place for place, row in enumerate(rows) if text in row]
