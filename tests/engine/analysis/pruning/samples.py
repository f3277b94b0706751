"""Tuners for texts that are at hand, and random SentencePiece models."""

from bpelab.analysis.pruning.setting import Language
from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.pruning.tuners import id_tuner
from bpelab.corpus.text_counts import count_documents
from bpelab.encoding.ids.readings import reading_of
from tests.engine.formats import piece_models
from tests.engine.formats.piece_models import BYTE_PIECES, CONTROL, NORMAL, UNKNOWN, UNUSED


def tuner_for(pipeline, training, held_out=(), rule="prune", keep=()):
    """A tuner for a list of documents in each language. The first languages have held-out ones."""
    reading = reading_of(pipeline)
    held = [count_documents(texts, reading) for texts in held_out]
    languages = [
        Language(count_documents(texts, reading), *held[place : place + 1])
        for place, texts in enumerate(training)
    ]
    return id_tuner(TokenTable(pipeline, keep), languages, rule)


def random_words(rng, letters="aaabbc  é"):
    return ["".join(rng.choices(letters, k=rng.randint(0, 16))) for _ in range(12)]


def random_piece_model(rng):
    """A model whose scores tie, and some of whose pieces are unused or can't be reached."""
    letters = ["a", "b", "▁", *rng.sample("cé", rng.randint(0, 2))]
    texts = [*letters, "é"]
    for _ in range(40):
        texts.append("".join(rng.choices(texts[: rng.randint(1, len(texts))], k=2)))
    kinds = rng.choice([[NORMAL], [NORMAL] * 4 + [UNUSED]])
    longer = [text for text in dict.fromkeys(texts) if 1 < len(text) < 8]
    pieces = [
        ("<unk>", 0, UNKNOWN),
        *rng.choice([[], BYTE_PIECES]),
        *((text, -rng.randint(0, rng.choice([3, 50])), rng.choice(kinds)) for text in longer),
        *((letter, -99, NORMAL) for letter in letters),
        ("<s>", 0, CONTROL),
    ]
    return piece_models.piece_model(pieces, piece_models.normalizer_spec(remove_extra=False))
