"""The recipe's steps for the codes: learned again if that is found to give them, or else copied."""

from collections.abc import Callable, Sequence
from typing import Literal

from bpelab.codes import Codes, Convention
from bpelab.errors import BpeError, warnings_to
from bpelab.formats.vocabularies.vocabulary import parse_word_counts, render_counts
from bpelab.io.stream import Stream
from bpelab.schemes.base import Task
from bpelab.tokenizer import Tokenizer
from bpelab.training.learner import Learning, LearningLimits, learning_alphabet
from bpelab.training.plan import LearningPlan
from bpelab.words import WordCounts, combine, ranked
from bpelab.workbench.folder.layout import CODES
from bpelab.workbench.folder.recipe import Recipe, format_options
from bpelab.workbench.shell_command import CodesFile
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace

CodesOrigin = Literal["learned", "converted", "embedded"]


def _is_learned(
    codes: Codes, words: WordCounts, min_frequency: int, progress: Callable[[int, int], None]
) -> bool:
    """Whether learning from the words gives these codes. It stops at the first difference."""
    done = 0
    base = Codes((), codes.convention)
    plan = LearningPlan([words], learning_alphabet(base).end)
    for merges in Learning(plan, min_frequency, base).run(len(codes)):
        pairs = tuple((left, right) for left, right, _ in merges)
        if pairs != codes.merges[done : done + len(pairs)]:
            return False
        done += len(pairs)
        progress(done, len(codes))
    return done == len(codes)


def _are_read_alike(corpora: Sequence[Corpus]) -> bool:
    """Whether one `learn-bpe` can read them all. What is restored first is plain by then."""
    ways = {(c.is_word_list, () if c.was_segmented else tuple(format_options(c))) for c in corpora}
    return len(ways) == 1


def _can_be_listed(corpus: Corpus) -> bool:
    """Whether it is a UTF-8 word-count list, or `get-vocab` makes one of it that reads back."""
    if corpus.is_word_list or corpus.words is None:
        return not format_options(corpus)
    words = ranked(corpus.words)
    try:
        with warnings_to(lambda message: None):
            return parse_word_counts(Stream.of(render_counts(words), corpus.name)) == words
    except BpeError:
        return False


def _learning_inputs(recipe: Recipe, corpora: Sequence[Corpus]) -> list[str]:
    """Return the options with which `learn-bpe` reads the corpora, and add the steps for those."""
    files: list[str] = []
    if _are_read_alike(corpora):
        for corpus in corpora:
            files += [recipe.restored(corpus)] if corpus.was_segmented else corpus.paths
        options = ["--dict-input"] if corpora[0].is_word_list else []
        if not corpora[0].was_segmented:
            options += format_options(corpora[0])
        return ["-i", *files, *options]
    for number, corpus in enumerate(corpora, 1):
        if corpus.is_word_list:
            files += corpus.paths
        else:
            files.append(f"_words.{number}")
            recipe.run("get-vocab", *recipe.reading(corpus), "-o", files[-1])
    return ["-i", *files, "--dict-input"]


def _corpora_to_try(workspace: Workspace) -> list[list[Corpus]]:
    """Return the sets of training corpora that the codes may have been learned from."""
    candidates = []
    for indexes in dict.fromkeys([workspace.active.learned_on, workspace.trained_languages]):
        texts = [workspace.languages[index].training for index in indexes]
        corpora = [text for text in texts if text and text.words and text.paths]
        if not corpora or len(corpora) < len(texts) or any(text.is_gone for text in corpora):
            continue
        if _are_read_alike(corpora) or all(map(_can_be_listed, corpora)):
            candidates.append(corpora)
    return candidates


def _add_learning(
    recipe: Recipe, workspace: Workspace, codes: Codes, progress: Callable[[int, int], None]
) -> bool:
    """Add the steps that learn the codes, if there are any that do; say whether there are."""
    if not Tokenizer.of(codes).can(Task.LEARN):
        return False
    for corpora in _corpora_to_try(workspace):
        words = combine(corpus.words for corpus in corpora if corpus.words)
        # The limit may have been raised since the merges were learned.
        for min_frequency in dict.fromkeys([workspace.limits.least_count, 1]):
            if not _is_learned(codes, words, min_frequency, progress):
                continue
            options = ["-s", str(len(codes))]
            if min_frequency != LearningLimits().min_frequency:
                options += ["--min-frequency", str(min_frequency)]
            if codes.convention is Convention.TEXTBOOK:
                options.append("--textbook")
            recipe.run("learn-bpe", *options, *_learning_inputs(recipe, corpora), "-o", CODES)
            return True
    return False


def add_codes_steps(
    recipe: Recipe, workspace: Workspace, text: str, progress: Callable[[int, int], None]
) -> CodesOrigin:
    """Add the steps that write the codes in force, whose file is `text`; say which way they go."""
    active = workspace.active
    codes = active.codes.cut(active.cursor)
    recipe.heading("The codes")
    if _add_learning(recipe, workspace, codes, progress):
        return "learned"
    if active.path and CodesFile(active.path, active.read_as).holds(codes):
        format = ["--codes-format", active.read_as] if active.read_as else []
        options = [*format, "--to", _format_of(codes), "-m", str(len(codes))]
        recipe.run("convert", active.path, *options, "-o", CODES)
        return "converted"
    recipe.embed(CODES, text)
    return "embedded"


def _format_of(codes: Codes) -> str:
    """Return the name of the format in which `learn-bpe` would write these codes."""
    return "textbook" if codes.convention is Convention.TEXTBOOK else "subword-nmt"


def reading_options(path: str, codes: Codes) -> list[str]:
    """Return the options that read the exported codes, now at `path`, back as what they are."""
    if CodesFile(path).holds(codes):
        return []
    if CodesFile(path, _format_of(codes)).holds(codes):
        return ["--codes-format", _format_of(codes)]
    raise BpeError("these merges would not be read back from a codes file as they are")
