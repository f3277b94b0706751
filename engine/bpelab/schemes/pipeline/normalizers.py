"""The normalizers of `tokenizer.json`, which rewrite text before it is divided into words."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Literal

from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import WHITESPACE
from bpelab.schemes.pipeline.character_sets import members, new_lowercase, one_of
from bpelab.schemes.pipeline.step import Segment, Sought, Step

_NMT_REMOVED = [*range(0x01, 0x09), 0x0B, *range(0x0E, 0x20), 0x7F, 0x8F, 0x9F]
_NMT_SPACES = "\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd"
_NMT_TABLE = dict.fromkeys(_NMT_REMOVED, "") | dict.fromkeys(map(ord, _NMT_SPACES), " ")
_BERT_IDEOGRAPH = (
    "[\u4e00-\u9fff\u3400-\u4dbf\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\uf900-\ufaff\U0002f800-\U0002fa1f]"
)
_MANY_MARKS = 64  # in a row
_HALFWIDTH_SOUND_MARKS = "\uff9e\uff9f"  # letters, which NFKC and NFKD turn into marks

_Form = Literal["NFC", "NFD", "NFKC", "NFKD"]


@cache
def _run_of_many_marks() -> re.Pattern[str]:
    return re.compile(f"[{members('marks')}{_HALFWIDTH_SOUND_MARKS}]{{{_MANY_MARKS},}}")


def _in_canonical_order(form: _Form, marks: str) -> str:
    """Decompose marks and sort them, as normalising would. No mark passes one of class 0."""
    decomposition: _Form = "NFKD" if "K" in form else "NFD"
    decomposed = "".join(unicodedata.normalize(decomposition, mark) for mark in marks)
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) == 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def _normalized_by_python(form: _Form, text: str) -> str:
    """Normalise text. Long runs of marks are sorted first: Python takes quadratic time for that."""
    if len(text) >= _MANY_MARKS:
        text = _run_of_many_marks().sub(lambda run: _in_canonical_order(form, run[0]), text)
    return unicodedata.normalize(form, text)


def _normalized(form: _Form, text: str) -> str:
    """Normalise text as Unicode 9 does: newer characters stay, and nothing moves across them."""
    if unicodedata.is_normalized(form, text):
        return text
    parts = one_of("too_new_to_normalize").split(text)
    parts[::2] = [_normalized_by_python(form, part) for part in parts[::2]]
    return "".join(parts)


class BaseNormalizer(Step, frozen=True):
    """A step that rewrites text."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        raise NotImplementedError

    def lead_after(self, segment: Segment) -> int:
        """What the segment's `lead` is once it is rewritten."""
        return len(self.apply(segment.text[: segment.lead]))


class NFC(BaseNormalizer, frozen=True, tag=True):
    """Unicode's canonical composition."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return _normalized("NFC", text)


class NFD(BaseNormalizer, frozen=True, tag=True):
    """Unicode's canonical decomposition."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return _normalized("NFD", text)


class NFKC(BaseNormalizer, frozen=True, tag=True):
    """Unicode's compatibility composition."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return _normalized("NFKC", text)


class NFKD(BaseNormalizer, frozen=True, tag=True):
    """Unicode's compatibility decomposition."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return _normalized("NFKD", text)


class Lowercase(BaseNormalizer, frozen=True, tag=True):
    """Lowers each character by itself, so that a word never gets a final sigma."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        text = text.replace("Σ", "σ").lower()
        return text if text.isascii() else text.translate(new_lowercase())


class StripAccents(BaseNormalizer, frozen=True, tag=True):
    """Removes combining marks. It doesn't decompose `é` first."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return one_of("marks").sub("", text)


class Strip(BaseNormalizer, frozen=True, tag=True):
    """Removes whitespace at the ends."""

    strip_left: bool
    strip_right: bool

    def apply(self, text: str) -> str:
        """The rewritten text."""
        if self.strip_left:
            text = text.lstrip(WHITESPACE)
        return text.rstrip(WHITESPACE) if self.strip_right else text

    def lead_after(self, segment: Segment) -> int:
        """What the segment's `lead` is once it is rewritten."""
        head = segment.text[: segment.lead]
        return len(head.lstrip(WHITESPACE) if self.strip_left else head)


class Prepend(BaseNormalizer, frozen=True, tag=True):
    """Puts a string before any text that isn't empty."""

    prepend: str

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return self.prepend + text if text else text


class Replace(BaseNormalizer, frozen=True, tag=True):
    """Puts `content` in the place of every match."""

    pattern: Sought
    content: str

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return self.pattern.replace(text, self.content)

    def lead_after(self, segment: Segment) -> int:
        """What the segment's `lead` is. A replacement stems from its match's last character."""
        lead = segment.lead
        for start, end in self.pattern.pattern.spans(segment.text):
            if end <= segment.lead:
                lead += len(self.content) - (end - start)
            elif start < segment.lead:
                lead -= segment.lead - start
        return lead


class Nmt(BaseNormalizer, frozen=True, tag=True):
    """Removes control characters, and turns line ends and invisible separators into spaces."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return text.translate(_NMT_TABLE)


class SpellBytes(BaseNormalizer, frozen=True, tag="ByteLevel"):
    """Spells each byte as a printable character."""

    def apply(self, text: str) -> str:
        """The rewritten text."""
        return from_bytes(text.encode())


class BertNormalizer(BaseNormalizer, frozen=True, tag=True):
    """BERT's four steps, which GPT-1 and XLM use too. `strip_accents` defaults to `lowercase`."""

    clean_text: bool
    handle_chinese_chars: bool
    lowercase: bool
    strip_accents: bool | None = None

    def apply(self, text: str) -> str:
        """The rewritten text."""
        if self.clean_text:
            text = re.sub(f"[{WHITESPACE}]", " ", one_of("bert_controls").sub("", text))
        if self.handle_chinese_chars:
            text = re.sub(_BERT_IDEOGRAPH, r" \g<0> ", text)
        if self.lowercase if self.strip_accents is None else self.strip_accents:
            text = one_of("bert_accents").sub("", _normalized("NFD", text))
        return Lowercase().apply(text) if self.lowercase else text
