"""What `learn-bpe` does for any trainer of a tokeniser with ids: counting, and learning."""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.text_counts import TextCounts, count_text
from bpelab.errors import BpeError, warn
from bpelab.io.stream import name_of
from bpelab.kernels import CountedPair
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.schemes.trainers.base import Trainer
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import Learned, learn_tokens
from bpelab_tui.commands.shared import balancing, flags, learning
from bpelab_tui.commands.shared.console import meter, say
from bpelab_tui.wording.skipped_lines import skipped_lines


def count_texts(
    options: argparse.Namespace, texts: Sequence[list[str]], reading: WordReading
) -> list[TextCounts]:
    """Count each of several texts, which may each be several inputs, as the flags say."""
    documents = DocumentOptions(options.encoding, field=options.field)
    counted = []
    with flags.cluster(options) as client:
        for inputs in texts:
            with meter("counting", "MB", options.progress) as progress:
                workers = options.num_workers
                counted.append(count_text(inputs, reading, documents, workers, client, progress))
    return counted


class Languages(NamedTuple):
    """The counted inputs, and the dev texts of --parity."""

    training: list[TextCounts]
    dev: list[TextCounts]


def count_languages(
    options: argparse.Namespace, reading: WordReading, inputs: list[list[str]]
) -> Languages:
    """Count each language's inputs, after the dev texts, whose faults should be found early."""
    dev_inputs = [[path] for path in options.parity or ()]
    counted = count_texts(options, [*dev_inputs, *inputs], reading)
    for paths, text in zip([*dev_inputs, *inputs], counted, strict=True):
        for warning in skipped_lines(text, reading):
            warn(f"{name_of(paths[0])}: {warning}" if len(paths) == 1 else warning)
    dev, training = counted[: len(dev_inputs)], counted[len(dev_inputs) :]
    balancing.check_dev_texts(options, [(len(text.words), text.documents) for text in dev])
    if not any(text.words for text in training):
        raise BpeError("the input has no text to learn from")
    for paths, text in zip(inputs, training, strict=True):
        if not text.words:
            warn(f"{name_of(paths[0])} has no text to learn from")
    return Languages(training, dev)


def plan_of(options: argparse.Namespace, trainer: Trainer, languages: Languages) -> LearningPlan:
    """Return the plan for learning from these languages, balanced as the flags say."""
    plan = LearningPlan(
        learning.without_rare_words(options, [text.words for text in languages.training]),
        trainer=trainer,
        balance=balancing.balance_of(options),
        measured=[text.words for text in languages.dev],
    )
    balancing.say_weights(options, plan)
    return plan


def learn_with_progress(options: argparse.Namespace, plan: LearningPlan, wanted: int) -> Learned:
    """Learn until merges have added `wanted` tokens, with progress or the log of --verbose."""
    done = 0
    with meter("learning", "merges", options.progress, not options.verbose) as progress:

        def show(merges: list[CountedPair]) -> None:
            nonlocal done
            if options.verbose:
                for rank, (left, right, count) in enumerate(merges, done):
                    say(f"pair {rank}: {left} {right} -> {left}{right} (frequency {count})")
            done += len(merges)
            if progress:
                progress(min(done, wanted), wanted)

        learned = learn_tokens(plan, wanted, options.min_frequency or 1, show)
    balancing.say_standing(options, learned.standing)
    return learned


def why_learning_stopped(options: argparse.Namespace) -> str:
    """Say why a text gave fewer merges than were asked for."""
    if (options.min_frequency or 1) > 1:
        return f"the remaining pairs are rarer than --min-frequency {options.min_frequency:,}"
    return "no pair is left to merge"
