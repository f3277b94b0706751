"""What each new token of an extended tokeniser is made of, to initialise its embedding from."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from bpelab.codes import Pair
from bpelab.encoding.ids.word_tokens import WordTokens
from bpelab.schemes.pipeline.appending import joined
from bpelab.training.extension import ExtensionStart


class TokenParts(NamedTuple):
    """A new token. The names are the keys in the file."""

    id: int
    token: str  # as the vocabulary spells it
    parts: tuple[int, ...]  # the two tokens that its merge joins, old or new; a letter has none
    old_ids: tuple[int, ...]  # what the old tokeniser has for its text; none for a dropped letter


def _old_ids_of_parts(start: ExtensionStart, pairs: Sequence[Pair]) -> dict[str, tuple[int, ...]]:
    """What the base gives for each new letter, and for each old token that is a part."""
    rules = start.base.model.rules()
    ids = start.base.ids
    found: dict[str, tuple[int, ...]] = {}
    for letter in start.letters:
        tokens = [f"<0x{byte:02X}>" for byte in letter.encode()]
        if not (rules.byte_fallback and all(token in rules.ids for token in tokens)):
            tokens = [] if rules.unknown is None else [rules.unknown]
        found[letter] = tuple(ids[token] for token in tokens if token in ids)
    old_parts = {part for pair in pairs for part in pair if part in ids}
    found |= {part: (ids[part],) for part in old_parts}
    if unused := sorted(old_parts & rules.unused):  # the base never gives those, but their parts
        for part, tokens in zip(unused, WordTokens(rules).of(unused), strict=True):
            found[part] = tuple(ids[token] for token in tokens)
    return found


def token_parts(start: ExtensionStart, merges: Sequence[Pair]) -> list[TokenParts]:
    """The new tokens of `start.pipeline(merges)` in order of id, so each comes after its parts."""
    pairs = start.token_pairs(merges)
    ids = start.pipeline(merges).ids
    old_ids = _old_ids_of_parts(start, pairs)
    found = [TokenParts(ids[letter], letter, (), old_ids[letter]) for letter in start.letters]
    for left, right in pairs:
        token = joined(start.base.model, (left, right))
        old_ids[token] = old_ids[left] + old_ids[right]
        found.append(TokenParts(ids[token], token, (ids[left], ids[right]), old_ids[token]))
    return found


def parts_beside(path: str) -> str:
    """The usual path of the parts of a tokeniser's file: `ta.parts.json` for `ta.model`."""
    return os.path.splitext(path)[0] + ".parts.json"


def render_parts(tokens: Sequence[TokenParts]) -> bytes:
    """The file of parts: a JSON list with one token on each line."""
    lines = (json.dumps(token._asdict(), ensure_ascii=False) for token in tokens)
    return ("[" + ",".join(f"\n  {line}" for line in lines) + "\n]\n").encode()
