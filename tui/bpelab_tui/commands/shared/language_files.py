"""The files of the languages that a tuning command is given."""

import argparse
from typing import NamedTuple

from bpelab.workspace.names import numbered_apart


class LanguageFiles(NamedTuple):
    """A corpus or a vocabulary for each language, and held-out texts that go round them."""

    corpora: list[str]
    vocabularies: list[str]
    held_out: list[str]

    @property
    def names(self) -> list[str]:
        """A name for each language."""
        return numbered_apart(self.corpora or self.vocabularies, "{name} ({number})")

    def held_out_of(self, language: int) -> list[str]:
        """A language's held-out texts."""
        return self.held_out[language :: len(self.names)]

    def check(self) -> None:
        """Refuse files that can't be shared out among the languages."""
        languages = len(self.names)
        if not languages:
            raise argparse.ArgumentTypeError("name a corpus, or a vocabulary with --vocabulary")
        if len(self.vocabularies) not in (0, languages):
            raise argparse.ArgumentTypeError("--vocabulary takes one file for each corpus")
        if len(self.held_out) > languages and len(self.held_out) % languages:
            raise argparse.ArgumentTypeError(
                "--held-out takes one file for each language, and then perhaps another for each"
            )
