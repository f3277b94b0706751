"""The `Course`: what a workspace's active tokeniser learns from, counted and planned."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bpelab.errors import BpeError, warn
from bpelab.io.stream import Progress
from bpelab.schemes.alphabet import Alphabet
from bpelab.support.display import enumerated
from bpelab.support.memo import are_same
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import weighting_of
from bpelab.training.plan import LearningPlan
from bpelab.words import WordCounts
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workspace.languages import Language
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training

if TYPE_CHECKING:
    from bpelab.corpus.text_counts import TextCounts
    from bpelab.schemes.pipeline.word_reading import WordReading
    from bpelab.schemes.trainers.base import Start, Trainer


class CountedLanguage(NamedTuple):
    """A language's texts, as a trainer reads them."""

    training: "TextCounts"
    held_out: "TextCounts | None"


class _Settled(NamedTuple):
    """A trainer that keeps the alphabet that it has, whatever words it sees."""

    reading: "WordReading"
    settled: "Start"

    def start(self, words: WordCounts) -> "Start":
        """Return the start that was settled."""
        return self.settled


def course_inputs(workspace: Workspace) -> tuple[object, ...]:
    """Return all that a course is made from, to be compared by identity."""
    active = workspace.active
    languages = [workspace.languages[index] for index in workspace.trained_languages]
    inputs: list[object] = [workspace.balance, str(workspace.trained_languages)]
    if active.is_extendable:
        inputs += [active.codes, workspace.limits.least_count]
    elif active.base:
        inputs += [active.base.codes, workspace.limits.least_count]
    elif active.training:
        inputs.append(active.training.trainer)
    else:
        inputs.append(active.codes.convention)
        return *inputs, *(w for each in languages for w in (each.words, each.held_out.words))
    # A trainer sees more of a text than its words, so any change of the files counts.
    return *inputs, *(text for each in languages for text in (each.training, each.held_out))


def conditions_digest(workspace: Workspace) -> str:
    """Return a short text that changes with the files and settings that order the merges."""
    balance = workspace.balance_of_trained
    conditions: list[object] = [tuple(balance)]
    if balance.parity or workspace.active.is_extendable or workspace.active.base:
        conditions.append(workspace.limits.least_count)  # it decides on turns, and on letters
    for index in workspace.trained_languages:
        language = workspace.languages[index]
        texts = [language.training, *(language.held_out.texts if balance.parity else ())]
        conditions.append(
            [
                (text.paths, text.stamps, text.encoding, text.text_field, text.was_segmented)
                for text in texts
                if text
            ]
        )
    return hashlib.blake2b(ascii(conditions).encode(), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Course:
    """The plan of learning for a workspace, and the texts behind it."""

    inputs: tuple[object, ...]
    plan: LearningPlan
    training: Training | None  # of a tokeniser with ids, with its alphabet settled
    alphabet: Alphabet  # which shows the learner's symbols
    measures_held_out: bool  # the plan's lengths are of held-out texts, not of the training texts
    counted: tuple[CountedLanguage, ...] = ()  # if there is a trainer
    has_own_alphabet: bool = True  # which these texts gave, and not earlier ones
    tokens_before: int | None = None  # of the plan's words, under the tokeniser that is extended

    @property
    def is_weighted(self) -> bool:
        """Whether the learner's counts are multiples of the texts'."""
        return set(self.plan.weighting.factors) != {1}

    def fits(self, workspace: Workspace) -> bool:
        """Whether it serves this workspace too."""
        if not are_same(self.inputs, course_inputs(workspace)):
            return False
        active = workspace.active
        if self.training and active.training and active.codes:
            return active.training.seed == self.training.seed
        return self.has_own_alphabet

    @cached_property
    def _unlearned(self) -> OpenTokenizer:
        assert self.training is not None
        return OpenTokenizer.to_train(self.training)

    def subject_in(self, workspace: Workspace) -> OpenTokenizer:
        """Return the tokeniser to learn on, in a workspace that the course fits.

        That is the active one with its alphabet settled, or else an extension of it.
        """
        active = workspace.active
        if active.is_extendable:
            return self._unlearned
        if active.training and not active.codes and active.training is not self.training:
            return replace(active, training=self.training)
        return active


def _count_held_out(
    workspace: Workspace,
    language: Language,
    reading: "WordReading",
    loader: CorpusLoader,
    progress: Progress,
) -> "TextCounts | None":
    """Count a language's held-out texts. Only parity can't do without them."""
    texts = [text for text in language.held_out.texts if text.words]
    if not texts:
        return None
    try:
        return loader.text_counter(workspace.separator).together(texts, reading, progress)
    except BpeError as error:
        if workspace.balance_of_trained.parity:
            raise
        warn(f"{error}. Learning goes on without that held-out text")
        return None


def _count(
    workspace: Workspace, reading: "WordReading", loader: CorpusLoader, progress: Progress
) -> list[CountedLanguage]:
    from bpelab.workbench.text_counter import caveat_of

    counter = loader.text_counter(workspace.separator)
    languages = [workspace.languages[index] for index in workspace.trained_languages]
    corpora = [language.training for language in languages if language.training]
    if caveat := caveat_of(corpora):
        warn(caveat)
    counted: list[CountedLanguage] = []

    def report(done: int, total: int | None) -> None:
        size = total or done + 1
        progress(len(counted) * size + done, len(corpora) * size)

    def wait(done: int, total: int | None) -> None:
        report(1, 1)

    for language, corpus in zip(languages, corpora, strict=True):
        training = counter.counts(corpus, reading, report)
        held_out = _count_held_out(workspace, language, reading, loader, wait)
        counted.append(CountedLanguage(training, held_out))
    return counted


def require_dev_texts(workspace: Workspace) -> None:
    """Raise BpeError unless each language has the held-out text that parity needs."""
    lacking = [
        workspace.language_names[index]
        for index in workspace.trained_languages
        if workspace.languages[index].held_out.words is None
    ]
    if lacking:
        raise BpeError(
            "parity needs a parallel held-out text for each language, "
            f"and there is none for {enumerated(lacking)}"
        )


def _trainer_for(
    subject: OpenTokenizer, training: Training, workspace: Workspace, texts: Sequence[WordCounts]
) -> "Trainer":
    """Return the trainer that keeps the alphabet of the merges so far, or else finds one."""
    from bpelab.training.extension import Extension

    trainer = training.trainer
    if subject.codes and training.start:
        return _Settled(trainer.reading, training.start)
    least = workspace.limits.least_count
    if isinstance(trainer, Extension) and least > 1:  # which holds for letters as it does for pairs
        return Extension(
            trainer.base, least * weighting_of(workspace.balance_of_trained, texts).scale
        )
    return trainer


def _plan(
    workspace: Workspace,
    texts: Sequence[WordCounts],
    dev: Sequence[WordCounts],
    end: str = "",
    trainer: "Trainer | None" = None,
) -> LearningPlan:
    """Plan the learning. Of several languages, each one's length is followed."""
    measured = dev if len(dev) == len(texts) else texts
    balance = workspace.balance_of_trained
    if balance.parity and measured is not dev:
        raise BpeError("parity needs a held-out text with words in it for each language")
    if len(texts) == 1:
        measured = ()
    return LearningPlan(texts, end, trainer=trainer, balance=balance, measured=measured)


def _course_for_codes(workspace: Workspace) -> Course:
    texts = workspace.training_words
    held_out = (workspace.languages[index].held_out for index in workspace.trained_languages)
    dev = [each.words for each in held_out if each.words]
    alphabet = Tokenizer.of(workspace.active.codes).alphabet
    plan = _plan(workspace, texts, dev, alphabet.end)
    return Course(course_inputs(workspace), plan, None, alphabet, len(dev) == len(texts))


def _tokens_before(base: OpenTokenizer, counts: "TextCounts", words: WordCounts) -> int | None:
    """Count the tokens that a tokeniser gives these words before it is extended, if it can."""
    from bpelab.corpus.text_counts import id_counts

    pipeline = Tokenizer.of(base.codes).pipeline
    if pipeline is None:
        return None
    try:
        return id_counts(pipeline.model, counts._replace(words=words, added=Counter())).total()
    except BpeError:  # it lacks a token for some of the text
        return None


def prepare_course(workspace: Workspace, loader: CorpusLoader, progress: Progress) -> Course:
    """Count the texts as the active tokeniser reads them, and plan its learning.

    A tokeniser that has merges keeps its alphabet, and so its ids, even if the texts have changed.
    `progress` may raise Cancelled.
    """
    subject = workspace.active.extended() if workspace.active.is_extendable else workspace.active
    training = subject.training
    if workspace.balance_of_trained.parity:
        require_dev_texts(workspace)
    if training is None:
        return _course_for_codes(workspace)
    from bpelab.encoding.ids.readings import space_of
    from bpelab.schemes.trainers.symbol_alphabet import SymbolAlphabet

    counted = _count(workspace, training.trainer.reading, loader, progress)
    texts = [each.training.words for each in counted]
    dev = [each.held_out.words for each in counted if each.held_out and each.held_out.words]
    if not any(texts):
        raise BpeError("this scheme finds no text to learn from in the corpus")
    trainer = _trainer_for(subject, training, workspace, texts)
    plan = _plan(workspace, texts, dev, trainer=trainer)
    start = plan.start
    assert start is not None
    has_own_alphabet = not isinstance(trainer, _Settled)
    base = training.base
    return Course(
        course_inputs(workspace),
        plan,
        training.settled(start) if has_own_alphabet else training,
        SymbolAlphabet.of(start, space_of(start.pipeline(()))),
        len(dev) == len(texts),
        tuple(counted),
        has_own_alphabet,
        _tokens_before(base, counted[0].training, plan.words) if base else None,
    )
