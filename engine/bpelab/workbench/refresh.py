"""Reading a workspace's files again: all of them on resuming, and later those that change."""

from collections.abc import Sequence
from dataclasses import replace

from bpelab.errors import BpeError, warn
from bpelab.formats.vocabularies.vocabulary import read_vocabulary
from bpelab.io.stamps import stamps_of
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.shell_command import CodesFile
from bpelab.workspace.languages import Corpus, GivenVocabulary, HeldOut, Language, Source, field_of
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab.workspace.places import NO_PACE_YET

Replacements = Sequence[tuple[Source, Source]]  # each old source, and the one that takes its place


def changed_sources(workspace: Workspace) -> list[Source]:
    """The texts and vocabularies whose files aren't as they were when they were read."""
    return [source for source in workspace.sources if stamps_of(source.paths) != source.stamps]


def _read_again(source: Source, loader: CorpusLoader) -> Source:
    if isinstance(source, GivenVocabulary):
        stamps = stamps_of(source.paths)
        return replace(source, units=read_vocabulary(source.paths[0]), stamps=stamps)
    corpus = loader.reload(source)
    if not corpus.words:
        raise BpeError("the file is empty: it has no words", source.name)
    return corpus


def _unreadable(source: Source) -> Source:
    """The source as it was, marked so that it is tried again only when its files change."""
    stamps = stamps_of(source.paths)
    if isinstance(source, Corpus):
        return replace(source, stamps=stamps, is_gone=True)
    return replace(source, stamps=stamps)


def reread(source: Source, loader: CorpusLoader) -> Source:
    """Read a source that has changed, with a warning that says what became of it."""
    try:
        fresh = _read_again(source, loader)
    except BpeError as error:
        warn(f"{error}. The figures are those of {source.name} as it was")
        return _unreadable(source)
    if fresh != source:
        warn(f"{source.name} has changed on disk, and was read again")
        return fresh
    # The old objects stay, so that nothing that was worked out from them is worked out again.
    if isinstance(source, Corpus):
        return replace(source, stamps=fresh.stamps, is_gone=False)
    return replace(source, stamps=fresh.stamps)


def with_sources_replaced(workspace: Workspace, replacements: Replacements) -> Workspace:
    """Put each new source in the place of its old one."""
    corpora = {id(old): new for old, new in replacements if isinstance(new, Corpus)}
    vocabularies = {id(old): new for old, new in replacements if isinstance(new, GivenVocabulary)}

    def updated(language: Language) -> Language:
        held_out = language.held_out
        if any(id(text) in corpora for text in held_out.texts):
            held_out = HeldOut(tuple(corpora.get(id(text), text) for text in held_out.texts))
        return replace(
            language,
            training=corpora.get(id(language.training), language.training),
            vocabulary=vocabularies.get(id(language.vocabulary), language.vocabulary),
            held_out=held_out,
        )

    return replace(workspace, languages=tuple(map(updated, workspace.languages)))


def _is_loaded(source: Source) -> bool:
    return (source.words if isinstance(source, Corpus) else source.units) is not None


def _checked_against_file(tokenizer: OpenTokenizer) -> OpenTokenizer:
    """The tokeniser without its path if its file has changed, and else with the file's pipeline."""
    if tokenizer.training and tokenizer.base:
        base = _checked_against_file(tokenizer.base)
        if base is tokenizer.base:
            return tokenizer
        return replace(tokenizer, training=replace(tokenizer.training, base=base))
    if tokenizer.path is None:
        return tokenizer
    file = CodesFile(tokenizer.path, tokenizer.read_as, tokenizer.pattern)
    found = file.read()
    if found is not None and file.holds(tokenizer.codes):
        saved = Tokenizer.of(tokenizer.codes).pipeline
        fresh = Tokenizer.of(found)
        if saved is None and len(found) == len(tokenizer.codes):  # it was saved without one
            return replace(tokenizer, codes=found) if fresh.pipeline or fresh.refusal else tokenizer
        if saved is None or saved == fresh.pipeline:
            return tokenizer
    warn(f"{tokenizer.name} has changed or gone; the workspace has the merges as they were")
    return replace(tokenizer, path=None)


def resume(saved: Workspace, loader: CorpusLoader, at_hand: Sequence[Source] = ()) -> Workspace:
    """A saved workspace with its files read again. It still opens without those that have gone.

    Sources that are `at_hand` have just been read, and aren't read a second time.
    """
    loader = replace(loader, separator=saved.separator)

    def loaded(source: Source) -> Source:
        for known in at_hand:
            is_same_file = (type(known), known.paths) == (type(source), source.paths)
            if known.paths and is_same_file and field_of(known) == field_of(source):
                return known
        try:
            fresh = _read_again(source, loader)
        except BpeError as error:
            warn(f"{error}; the workspace opens without it")
            return _unreadable(source)
        if isinstance(fresh, Corpus) and fresh.saved_size not in (None, fresh.size):
            warn(
                f"{source.name} has changed since the workspace was saved, and so have its figures"
            )
        return fresh

    missing = [source for source in saved.sources if not _is_loaded(source)]
    workspace = with_sources_replaced(saved, [(source, loaded(source)) for source in missing])
    workspace = replace(workspace, tokenizers=tuple(map(_checked_against_file, saved.tokenizers)))
    if workspace.place.learn.pace == NO_PACE_YET:
        workspace = workspace.with_fitting_pace()
    if workspace.training_words:
        return workspace
    if workspace.place.screen == "learn":
        workspace = workspace.with_place(replace(workspace.place, screen="inspect"))
    return replace(workspace, is_learning=False)
