"""A workspace's corpora, as the rows of a comparison."""

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from bpelab.analysis.compare.texts import Text
from bpelab.corpus.counting import ReadOptions
from bpelab.corpus.documents import DocumentOptions
from bpelab.errors import BpeError
from bpelab.io.inputs import PLAIN
from bpelab.workbench.text_counter import documents_of, kept_text
from bpelab.workspace.languages import Corpus, names_of
from bpelab.workspace.model import Workspace

_AT_HAND = DocumentOptions("utf-8", field=PLAIN)


class Row(NamedTuple):
    """A corpus, and the place of its language in the workspace."""

    name: str
    language: int
    corpus: Corpus

    @property
    def key(self) -> Hashable:
        """What its counts depend on."""
        corpus = self.corpus
        reading = corpus.encoding, corpus.text_field, corpus.is_word_list, corpus.is_gone
        source = corpus.paths, corpus.stamps, corpus.cache_key, corpus.first_lines
        return self.language, corpus.words is None, reading, source

    @property
    def stored_size(self) -> int:
        """The bytes of its files; 0 if it has none."""
        return sum(stamp.size for stamp in self.corpus.stamps if stamp)

    def text(self) -> Text:
        """Its running text if that can be had, and otherwise its words."""
        corpus = self.corpus
        if corpus.words is None:
            raise BpeError("it could not be read. Press o to open it again", self.name)
        if corpus.is_rereadable and not corpus.was_segmented:
            return Text(corpus.paths, documents_of(corpus))
        if not (corpus.paths or corpus.is_word_list or corpus.was_segmented):
            with suppress(BpeError):  # only the start of a long pipe is kept
                return Text(reading=_AT_HAND, data=kept_text(corpus, ReadOptions()).read_all())
        return Text(reading=_AT_HAND, listed=corpus.words)

    @property
    def why_listed(self) -> str:
        """Why it would have no running text, to follow its name."""
        if self.corpus.is_word_list:
            return "is a list of word counts"
        if self.corpus.was_segmented:
            return "was already segmented"
        return "has gone" if self.corpus.is_gone else "came through a pipe"


def shows_held_out(workspace: Workspace) -> bool:
    """Whether the rows are the held-out texts. Unless the user has chosen, all must have one."""
    has_some = [bool(language.held_out.texts) for language in workspace.languages]
    chosen = workspace.place.compare.shows_held_out
    if not any(has_some):
        return False
    if not any(language.training for language in workspace.languages):
        return True
    return all(has_some) if chosen is None else chosen


def rows_of(workspace: Workspace) -> list[Row]:
    """Either the corpora or the held-out texts, with the first language's first."""
    is_held_out = shows_held_out(workspace)
    texts = [
        (index, corpus)
        for index, language in enumerate(workspace.languages)
        for corpus in (language.held_out.texts if is_held_out else [language.training])
        if corpus is not None
    ]
    names = names_of([corpus for _, corpus in texts])
    rows = [Row(name, index, corpus) for name, (index, corpus) in zip(names, texts, strict=True)]
    return sorted(rows, key=lambda row: row.language != workspace.place.compare.first_language)
