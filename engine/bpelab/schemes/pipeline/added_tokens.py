"""Added tokens, which are found in the text as they stand and never merge."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from bpelab.schemes.patterns import WHITESPACE
from bpelab.schemes.pipeline.character_sets import one_of
from bpelab.schemes.pipeline.models import TokenId
from bpelab.schemes.pipeline.step import Segment


class AddedToken(Struct, frozen=True):
    """A token beside the model's, such as `<|endoftext|>`."""

    id: TokenId
    content: str
    single_word: bool = False  # it must not touch a word character
    lstrip: bool = False  # it swallows the whitespace before it
    rstrip: bool = False  # and after it
    normalized: bool = False  # it is looked for after the normalizers have run
    special: bool = True
    matches_text: bool = True  # if not, only its id can put it in a sequence, as with Tekken's
    stated_id: TokenId | None = None  # the id that its file states, if that is not the one it gets


class TokenFinder:
    """Finds added tokens in text: the leftmost, and of those that start there the longest."""

    def __init__(self, tokens: Mapping[str, AddedToken]) -> None:
        """`tokens` has each token under the text that it is found by."""
        self.tokens = {text: token for text, token in tokens.items() if text}
        longest_first = sorted(self.tokens, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def could_touch(self, left: str, right: str) -> bool:
        """Whether a token could end between these two neighbouring characters, or cover both."""
        return any(text.endswith(left) or left + right in text for text in self.tokens)

    def divide(self, segment: Segment, special: bool) -> Iterator[Segment | AddedToken]:
        """Yield the tokens and the text between them. Special ones are text unless `special`."""
        text = segment.text
        done = 0
        swallowed_to = 0  # so that tokens inside a run of whitespace don't each walk to its end
        for match in self._pattern.finditer(text) if self.tokens else ():
            token = self.tokens[match[0]]
            start, end = match.span()
            if token.special and not special:
                continue
            neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
            if token.single_word and one_of("word").search(neighbours):
                continue
            while token.lstrip and start > done and text[start - 1] in WHITESPACE:
                start -= 1
            if token.rstrip:
                end = max(end, swallowed_to)
                while end < len(text) and text[end] in WHITESPACE:
                    end += 1
                swallowed_to = end
            if token.lstrip and end <= done:
                continue  # the token before has swallowed all of it
            if done < start:
                yield segment.part(done, start)
            yield token
            done = end
        if done < len(text):
            yield segment.part(done, len(text))
