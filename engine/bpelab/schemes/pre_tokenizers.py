"""How text is divided into words, inside which merges are made."""

from dataclasses import dataclass
from typing import Protocol

from bpelab.kernels.rules import word_pattern


class PreTokenizer(Protocol):
    """Divides text into words. It is frozen data, so that word counts can be kept for each."""

    def words(self, text: str) -> list[str]:
        """The words of the text, in order."""


@dataclass(frozen=True)
class Spaces:
    """A word is what stands between spaces and line ends. The kernels divide files in this way."""

    def words(self, text: str) -> list[str]:
        """The words of the text, in order."""
        return word_pattern().findall(text)
