"""From the files that someone names to a workspace."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from bpelab.codes import Codes, Convention
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import parse_table, parse_table_as
from bpelab.formats.model_folders import table_stamps
from bpelab.formats.sniff import TABLES, Kind
from bpelab.formats.vocabularies.vocabulary import parse_vocabulary
from bpelab.io.stamps import stamps_of
from bpelab.io.stream import open_stream
from bpelab.schemes.base import Task
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE, check_balance
from bpelab.training.log import UNSPACED_HINT
from bpelab.words import WordCounts, looks_unspaced, ranked, slices
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.course import require_dev_texts
from bpelab.workbench.roles import (
    TEXTBOOK,
    OpenFile,
    Request,
    Role,
    is_parallel_sample,
    open_item,
    role_of,
)
from bpelab.workbench.samples import language_paths
from bpelab.workspace.languages import Corpus, GivenVocabulary, HeldOut, Language
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training
from bpelab.workspace.places import ScreenName

if TYPE_CHECKING:
    from bpelab.formats.records import FieldNeeded

T = TypeVar("T")

_TEXTBOOK_TEST_WORD = "best"
_FIRST_TEST_TEXT = "In 2024, tokenisers weren't naïve."  # for a tokeniser with ids
_LONGEST_TEST_WORD = 9  # characters
_TEST_WORD_MERGES = 2000
_TEST_WORD_CANDIDATES = 4000  # bytes of the commonest words


class FieldQuestion(BpeError):
    """The item at `place` needs a field. The request can be made again with one chosen."""

    place: int
    need: "FieldNeeded"


@dataclass
class _Contents:
    """What the named files turned out to hold."""

    tokenizers: list[OpenTokenizer] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)
    vocabularies: list[GivenVocabulary] = field(default_factory=list)
    held_out: list[Corpus] = field(default_factory=list)
    sample_languages: list[Language] = field(default_factory=list)  # which come whole


def _read_tokenizer(file: OpenFile, request: Request, files: list[OpenFile]) -> OpenTokenizer:
    """Read a table. Among several, a pattern is for those that are ranks, if any is."""
    format, pattern = request.codes_format, request.pattern
    if file.kind is not Kind.TIKTOKEN and any(each.kind is Kind.TIKTOKEN for each in files):
        pattern = None
    stamps = table_stamps(file.path) if file.path else ()
    if format:
        codes = parse_table_as(file.stream, format, pattern)
    else:
        codes = parse_table(file.stream, file.kind, pattern)
    return OpenTokenizer(
        codes,
        len(codes),
        name=file.name,
        path=file.path,
        read_as=format,
        pattern=pattern,
        stamps=stamps,
    )


def _read_vocabulary(file: OpenFile, has_codes: bool) -> GivenVocabulary:
    if not has_codes:
        raise BpeError(
            "this is a vocabulary: open it with its codes, as `bpelab CODES VOCABULARY`, "
            "or as word counts with --dict-input",
            file.stream.name,
        )
    stamps = stamps_of([file.path] if file.path else [])
    return GivenVocabulary(file.name, parse_vocabulary(file.stream, file.kind), file.path, stamps)


def _read_corpus(file: OpenFile, role: Role, request: Request, loader: CorpusLoader) -> Corpus:
    is_word_list = role == "counts" or (role == "held-out" and file.kind is Kind.COUNTS)
    is_utf8 = file.stream.encoding == "utf-8" and not file.stream.container
    encoding = None if is_utf8 else request.encoding
    stream, paths = file.stream, file.paths
    return loader.load(file.name, stream, paths, is_word_list, encoding, file.field, guess=True)


@contextmanager
def _asking_for_field(place: int, files: list[OpenFile]) -> Iterator[None]:
    """Turn the want of a field into a question, unless a pipe forbids a second try."""
    try:
        yield
    except BpeError as error:
        from bpelab.formats.records import FieldNeeded

        if isinstance(error, FieldNeeded) and error.fields and all(file.paths for file in files):
            question = FieldQuestion(error.reason, error.file, error.line)
            question.place = place
            question.need = error
            raise question from error
        raise


def _read(
    files: list[OpenFile], base: Workspace, request: Request, loader: CorpusLoader
) -> _Contents:
    names_codes = any(file.kind in TABLES or file.role == "codes" for file in files)
    has_codes = names_codes or not base.active.is_blank
    splits_at_spaces = not has_codes and base.active.training is None
    if request.pattern is not None and not names_codes:
        raise BpeError(
            "--pattern is for a tokenizer's file, and none is named; to learn one, add "
            "--scheme byte-level"
        )
    contents = _Contents()
    for place, file in enumerate(files):
        role = role_of(file, has_codes, base.separator)
        if role == "codes":
            contents.tokenizers.append(_read_tokenizer(file, request, files))
        elif role == "vocabulary":
            contents.vocabularies.append(_read_vocabulary(file, has_codes))
        elif role == "held-out":
            with _asking_for_field(place, files):
                contents.held_out.append(_read_corpus(file, role, request, loader))
        else:
            with _asking_for_field(place, files):
                corpus = _read_corpus(file, role, request, loader)
            if splits_at_spaces and corpus.words and looks_unspaced(corpus.words):
                warn(UNSPACED_HINT)
            contents.corpora.append(corpus)
    return contents


def _read_parallel_samples(request: Request, loader: CorpusLoader) -> list[Language]:
    """Read each language of the request's parallel samples, with its held-out text."""

    def corpus(path: str) -> Corpus:
        with open_stream(path) as stream:
            return loader.load(os.path.basename(path), stream, [path], False, None)

    languages = []
    for name in (value for role, value in request.items if is_parallel_sample(role, value)):
        pairs = zip(language_paths(name, "train"), language_paths(name, "dev"), strict=True)
        for training, held_out in pairs:
            languages.append(Language(corpus(training), held_out=HeldOut((corpus(held_out),))))
    return languages


def _give_out(
    languages: list[Language],
    parts: Sequence[T],
    lacks: Callable[[Language], bool],
    give: Callable[[Language, T], Language],
) -> None:
    """Give each part to the first language that lacks one, or else to a new language."""
    for part in parts:
        if not any(map(lacks, languages)):
            languages.append(Language())
        index = next(index for index, language in enumerate(languages) if lacks(language))
        languages[index] = give(languages[index], part)


def _give_held_out(languages: list[Language], texts: list[Corpus], chosen: int) -> None:
    """One text goes to the chosen language. Several go round the languages, in their order."""
    if texts and not languages:
        raise BpeError("each held-out text needs a corpus or a vocabulary to go with")
    if len(texts) > len(languages) and len(texts) % len(languages):
        raise BpeError(
            f"{len(texts)} held-out texts can't be shared among {len(languages)} languages: "
            "name one for each language, and then another for each"
        )
    for turn, text in enumerate(texts):
        index = chosen if len(texts) == 1 else turn % len(languages)
        held_out = HeldOut((*languages[index].held_out.texts, text))
        languages[index] = replace(languages[index], held_out=held_out)


def _with_languages(workspace: Workspace, contents: _Contents) -> Workspace:
    languages = list(workspace.languages)
    _give_out(
        languages,
        contents.corpora,
        lacks=lambda language: language.training is None,
        give=lambda language, corpus: replace(language, training=corpus),
    )
    _give_out(
        languages,
        contents.vocabularies,
        lacks=lambda language: language.vocabulary is None,
        give=lambda language, vocabulary: replace(language, vocabulary=vocabulary),
    )
    chosen = workspace.place.language
    lacking = [index for index, each in enumerate(languages) if not each.held_out.texts]
    if lacking and chosen not in lacking:
        chosen = lacking[0]
    _give_held_out(languages, contents.held_out, chosen)
    return replace(workspace, languages=(*languages, *contents.sample_languages))


def _with_tokenizers(
    workspace: Workspace, added: list[OpenTokenizer], request: Request
) -> Workspace:
    """The first takes the place of a blank one. The next is compared with the active one.

    A scheme that was chosen stays active, if it has a text to learn from.
    """
    awaits_learning = workspace.active.training and workspace.training_words
    if added and workspace.active.is_blank and not awaits_learning:
        first, *added = added
        limits = workspace.limits
        # The limit of a tokeniser with ids counts only its new merges.
        if first.is_extendable or (request.extends and not first.tokenizer().can(Task.LEARN)):
            limits = replace(limits, min_frequency=request.min_frequency_with_ids)
        elif request.extends:
            limits = replace(limits, merge_limit=limits.merge_limit + len(first.codes))
        else:
            limits = replace(limits, merge_limit=max(limits.merge_limit, len(first.codes)))
        workspace = replace(workspace.with_active(first), limits=limits)
    if not added:
        return workspace
    tokenizers = (*workspace.tokenizers, *added)
    return replace(workspace, tokenizers=tokenizers, compared_index=len(workspace.tokenizers))


def _test_word(words: WordCounts) -> str:
    """A common word that is long enough to show a few merges."""
    commonest = next(slices(ranked(words), _TEST_WORD_CANDIDATES))
    candidates = [word for word, _ in commonest if len(word) <= _LONGEST_TEST_WORD]
    return max(candidates, key=lambda word: len(word.encode()), default="")


def _word_of_table(tokenizer: Tokenizer) -> str:
    """The same for codes without a corpus: one of the word ends that their first merges make."""
    alphabet = tokenizer.alphabet
    merges = tokenizer.codes.merges[:_TEST_WORD_MERGES] if tokenizer.can(Task.APPLY) else ()
    ends = (alphabet.text(left + right) for left, right in merges if alphabet.ends_word(right))
    return max((end for end in ends if len(end) <= _LONGEST_TEST_WORD), key=len, default="")


def _with_test_words(workspace: Workspace) -> Workspace:
    """Give a test word of its own to each language that has words, and no test text yet."""
    place, languages = workspace.place, list(workspace.languages)
    for index, language in enumerate(languages):
        if index != place.language and language.words and language.test_text is None:
            languages[index] = replace(language, test_text=_test_word(language.words))
    if not place.test_text and workspace.training_words:
        words = languages[place.language].words or workspace.training_words[0]
        place = replace(place, test_text=_test_word(words))
    elif not place.test_text and workspace.tokenizer.pipeline is None:
        place = replace(place, test_text=_word_of_table(workspace.tokenizer))
    return replace(workspace, languages=tuple(languages), place=place)


def _first_screen(workspace: Workspace, contents: _Contents) -> ScreenName:
    if workspace.place.screen == "compare":  # from which something was added
        return "compare"
    if workspace.active.is_blank:
        return "learn"
    is_comparing = bool(contents.tokenizers) and workspace.compared is not None
    has_ids = any(opened.tokenizer().pipeline for opened in workspace.tokenizers)
    if is_comparing and has_ids and workspace.languages:
        return "compare"
    can_tune = bool(workspace.languages) and (
        workspace.id_rule or workspace.tokenizer.can(Task.TUNE)
    )
    return "tune" if can_tune and not is_comparing else "inspect"


def with_tokens_in_view(workspace: Workspace) -> Workspace:
    """If the active tokeniser has ids, give it a test text, and have Inspect list its tokens.

    Two tables are compared by their merges.
    """
    if workspace.tokenizer.pipeline is None:
        return workspace
    place = workspace.place
    inspect = replace(place.inspect, lists_tokens=workspace.compared is None)
    text = place.test_text or _FIRST_TEST_TEXT
    return workspace.with_place(replace(place, test_text=text, inspect=inspect))


def _with_contents(base: Workspace, contents: _Contents, request: Request) -> Workspace:
    workspace = _with_tokenizers(_with_languages(base, contents), contents.tokenizers, request)
    workspace = _with_test_words(workspace)
    place = replace(workspace.place, screen=_first_screen(workspace, contents))
    workspace = replace(workspace, place=place, is_learning=workspace.active.is_blank)
    if request.extends:
        workspace = replace(workspace, place=replace(place, screen="learn"), is_learning=True)
    if contents.tokenizers:
        workspace = with_tokens_in_view(workspace)
    has_new_text = contents.corpora or contents.sample_languages
    return workspace.with_fitting_pace() if has_new_text else workspace


def _blank_workspace(request: Request) -> Workspace:
    convention = Convention.TEXTBOOK if request.items == TEXTBOOK else request.convention
    blank = OpenTokenizer(Codes((), convention))
    limits = request.limits
    if request.trainer:
        blank = OpenTokenizer.to_train(Training(request.trainer))
        limits = replace(limits, min_frequency=request.min_frequency_with_ids)
    return Workspace((blank,), limits=limits, separator=request.separator, balance=request.balance)


def _check_learning(workspace: Workspace, request: Request) -> None:
    """Refuse a request to extend or to balance that the files don't allow."""
    if request.extends and not workspace.training_words:
        raise BpeError("--extend needs a corpus to learn from")
    if request.balance == NO_BALANCE:
        return
    if len(workspace.trained_languages) < 2:
        raise BpeError("balancing needs a corpus for each of two or more languages")
    check_balance(request.balance, len(workspace.trained_languages))
    if request.balance.parity:
        require_dev_texts(workspace)


def _resume_file(file: OpenFile, loader: CorpusLoader) -> Workspace:
    from bpelab.storage.workspace_file import read_workspace
    from bpelab.workbench.refresh import resume

    return resume(read_workspace(file.stream), loader)


def open_workspace(
    request: Request, loader: CorpusLoader, base: Workspace | None = None
) -> Workspace:
    """Open the request's items; with `base`, add them to what that has."""
    loader = replace(loader, separator=request.separator)
    with ExitStack() as stack:
        files = [
            open_item(role, value, replace(request, field=request.field_of(place)), stack)
            for place, (role, value) in enumerate(request.items)
            if not is_parallel_sample(role, value)
        ]
        for file in files:
            if file.kind is Kind.WORKSPACE and file.role == "auto":
                if len(files) > 1 or base:
                    raise BpeError("a saved workspace is opened by itself", file.stream.name)
                return _resume_file(file, loader)
        start = base or _blank_workspace(request)
        contents = _read(files, start, request, loader)
    contents.sample_languages = _read_parallel_samples(request, loader)
    workspace = _with_contents(start, contents, request)
    _check_learning(workspace, request)
    if base is None and request.items == TEXTBOOK:
        place = replace(workspace.place, test_text=_TEXTBOOK_TEST_WORD)
        return replace(workspace, place=place, is_learning=False)
    if base is None and all(role == "typed" for role, _ in request.items):
        return replace(workspace, is_learning=False)  # a few words are for stepping through
    return workspace
