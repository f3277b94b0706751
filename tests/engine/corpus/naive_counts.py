"""Readings of every kind, and what they find in a text when each step is run by itself."""

import re
from collections import Counter
from itertools import pairwise

from bpelab.corpus.text_counts import true_words
from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.word_reading import SpaceCut, WordReading
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from tests.engine.encoding.ids.random_pipelines import FRAGMENTS
from tests.engine.encoding.ids.test_fast_paths import ADDED_TOKENS, NORMALIZERS, PRE_TOKENIZERS

PATTERNS = [*(name for name in NAMED_PATTERNS if name != "clip"), r"\p{L}+|\d", r"\s*\S+"]
SPACE_CUTS = [None, SpaceCut(), SpaceCut("after"), SpaceCut("before", "▁a"), SpaceCut(space=" ")]
# With the marks that escape words, the one for which a line is skipped, and a lone CR.
_FRAGMENTS = [*FRAGMENTS, "\ufdd0", "\ufdd1", "\ufdd2", "▅", "\r", "<S>", "\ufeff", " a b "]


def random_text(random, size):
    """It starts with a letter, so that it is taken neither for records nor for a marked file."""
    fragments = [fragment for fragment in _FRAGMENTS if fragment != "\0"]
    return "a" + "".join(random.choices(fragments, k=size))


def _flag(random):
    return random.random() < 0.5


def random_piece_trainer(random):
    return PieceTrainer(
        normalization_rule_name=random.choice(["nmt_nfkc", "identity"]),
        add_dummy_prefix=_flag(random),
        remove_extra_whitespaces=_flag(random),
        max_sentence_length=random.choice([40, 4192, 1 << 30]),
        split_by_whitespace=random.random() < 0.8,
        treat_whitespace_as_suffix=_flag(random),
        allow_whitespace_only_pieces=_flag(random),
        user_defined_symbols=random.choice([(), (), ("a▁b",)]),
    )


def _byte_level_training(random):
    return ByteLevelTrainer(random.choice(PATTERNS)).reading


def _piece_training(random):
    return random_piece_trainer(random).reading


def _piece_model(random):
    pieces = random.sample(["ﬁ", "a▁b", "<mask>", "  ", "Ａ"], random.choice([0, 2]))
    return WordReading(
        (random_piece_trainer(random).normalizer(pieces),),
        user_pieces=tuple(AddedToken(n, piece, special=False) for n, piece in enumerate(pieces)),
        space_cut=random.choice(SPACE_CUTS),
    )


def _tokenizer_json(random):
    pre_tokenizers, _ = random.choice(PRE_TOKENIZERS)
    if random.random() < 0.2:
        pre_tokenizers = ()
    return WordReading(
        random.choice(NORMALIZERS),
        pre_tokenizers,
        tuple(random.sample(ADDED_TOKENS, random.choice([0, 2, 6]))),
        keeps_line_ends=_flag(random),
        space_cut=None if pre_tokenizers else random.choice(SPACE_CUTS),
    )


RANDOM_READINGS = {
    "byte-level training": _byte_level_training,
    "piece training": _piece_training,
    "piece model": _piece_model,
    "tokenizer.json": _tokenizer_json,
}


def lines_of(text, reading):
    lines = re.findall("[^\n]*\n|[^\n]+", text)
    if reading.keeps_line_ends:
        return lines
    return [re.sub("\n" if reading.keeps_carriage_returns else "\r?\n", "", line) for line in lines]


def _cut_at_spaces(word, cut):
    places = [at for at in range(1, len(word)) if cut and cut.cuts_between(word[at - 1], word[at])]
    return [word[start:end] for start, end in pairwise([0, *places, len(word)]) if start < end]


def naive_counts(documents, reading):
    """The fields of `TextCounts`, as `plain` gives them."""
    if reading.splits_records:
        documents = [line for document in documents for line in lines_of(document, reading) or [""]]
    longest, mark = reading.longest_document, reading.skipped_if_holds
    short = [text for text in documents if longest is None or len(text.encode()) <= longest]
    kept = [text for text in short if not (mark and mark in text)]
    steps = Pipeline(
        MergeModel({}, ()), reading.added_tokens, reading.normalizers, reading.pre_tokenizers
    )
    divider = DocumentDivider(steps, reading.user_pieces)
    words, added = Counter(), Counter()
    for part in (part for text in kept for part in divider.divide(text)):
        if isinstance(part, AddedToken):
            added[part.id] += 1
            continue
        for word in pre_tokenize(part, reading.pre_tokenizers):
            words.update(_cut_at_spaces(word.text, reading.space_cut))
    text = "".join(kept)
    skipped = len(documents) - len(short), len(short) - len(kept)
    return list(words.items()), added, len(kept), len(text.encode()), len(text), *skipped


def naive_line_counts(texts, reading):
    """The same for the lines of files."""
    lines = [line for text in texts for line in lines_of(text, reading)]
    return naive_counts(lines, reading)


def plain(counts):
    """`TextCounts` as a tuple, whose words are a list in their order."""
    return list(true_words(counts.words)), *counts[1:]
