"""Which tokens a tokeniser can be given: the letters that it lacks, and the merges it can take."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate

from bpelab.encoding.ids.readings import space_of
from bpelab.encoding.ids.word_tokens import WordTokens
from bpelab.kernels.id_rules import IdRules
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.schemes.trainers.token_symbols import TokenSymbols

_BYTE_TOKEN = re.compile("<0x[0-9A-Fa-f]{2}>")
_IN_NO_PIECE = "\0"  # SentencePiece refuses a model in which a piece holds it


def letters_of(word: str, rules: IdRules) -> list[str]:
    """The tokens that a word starts as: its characters, with any prefix and suffix."""
    letters = [word[0], *(rules.prefix + char for char in word[1:])]
    letters[-1] += rules.suffix
    return letters


def _gains_from_a_token(letter: str, rules: IdRules, merged_bytes: set[str]) -> bool:
    """Whether a token of its own serves a missing letter better than its bytes do."""
    tokens = [f"<0x{byte:02X}>" for byte in letter.encode()]
    if not (rules.byte_fallback and all(token in rules.ids for token in tokens)):
        return True
    return len(tokens) > 1 and merged_bytes.isdisjoint(tokens)


def missing_letters(base: Pipeline, words: Iterable[tuple[str, int]]) -> Counter[str]:
    """Count the letters of the words that have no token, and would gain from one."""
    rules = base.model.rules()
    is_marked = bool(rules.prefix or rules.suffix)
    known = set(base.ids)
    if isinstance(base.model, PieceModel):
        known.add(_IN_NO_PIECE)
    missing: Counter[str] = Counter()
    for word, count in words:
        letters = letters_of(word, rules) if is_marked else word
        if known.issuperset(letters) or (rules.whole_word_first and word in rules.ids):
            continue
        for letter in letters:
            if letter not in known:
                missing[letter] += count
    merged_bytes: set[str] = set()
    if rules.byte_fallback and missing:
        parts = (part for pair in rules.merges or () for part in pair)
        merged_bytes.update(filter(_BYTE_TOKEN.fullmatch, parts))
    gaining = (letter for letter in missing if _gains_from_a_token(letter, rules, merged_bytes))
    return Counter({letter: missing[letter] for letter in gaining})


def _waking_tokens(rules: IdRules) -> set[str]:
    """The tokens that would let a ranked model make an old token which it can't make now.

    Say that `abc` is a token, but `ab` and `bc` are not. With a new token `ab`, the model would
    join `ab c` at once, by the old rank, and later merges that count on `ab` or `c` would miss.
    """
    if rules.ranks is None:
        return set()
    ids = dict.fromkeys([*rules.ranks, *set("".join(rules.ranks))], 0)
    waking: set[str] = set()
    for parts in WordTokens(IdRules(ids, ranks=rules.ranks)).of(rules.ranks):
        if len(parts) > 2:
            waking.update(accumulate(parts[2:-1], initial=parts[0] + parts[1]))
            waking.add("".join(parts[1:]))
    return waking


def _constraints(pipeline: Pipeline) -> Callable[[str], bool]:
    """The test of a new token's shape.

    SentencePiece's models record theirs. Another model that takes whole lines may keep words apart
    only by having no token that spans two. Then no new token does either.
    """
    model = pipeline.model
    if isinstance(model, PieceModel):
        return model.constraints.allows
    space = re.escape(space_of(pipeline))
    spans_words = re.compile(f"[^{space}]{space}").search
    if pipeline.is_byte_level or any(map(spans_words, model.vocab)):
        return lambda token: True
    return lambda token: not spans_words(token)


class NewTokenRule:
    """Says which symbols a merge may make, so that each is new and the model does make it."""

    def __init__(self, pipeline: Pipeline) -> None:
        rules = pipeline.model.rules()
        self._symbols = TokenSymbols(rules.prefix, rules.suffix)
        self._taken = pipeline.ids.keys() | _waking_tokens(rules)
        self._unknown = rules.unknown
        self._has_byte_tokens = rules.byte_fallback
        self._constraints = _constraints(pipeline)

    def allows(self, symbol: str) -> bool:
        """Whether a merge may make this symbol. Bytes and the unknown token never merge."""
        token = self._symbols.token(symbol)
        if token in self._taken or (self._unknown and self._unknown in token):
            return False
        if self._has_byte_tokens and _BYTE_TOKEN.search(token):
            return False
        if self._symbols.symbol(token) != symbol:  # dropped characters can leave a marker's text
            return False
        return self._constraints(token)
