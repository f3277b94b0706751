"""`learn-bpe --scheme`: learning a tokeniser with ids from raw text."""

import argparse

from bpelab.errors import warn
from bpelab.formats.saving.output import plan_output
from bpelab.schemes.trainers.registry import USUAL_SIZES
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.support.display import plural
from bpelab.training.sized_run import check_size, room_for_merges
from bpelab.words import WordCounts
from bpelab_tui.commands.shared import balancing, scheme_flags, training
from bpelab_tui.commands.shared.console import say
from bpelab_tui.commands.shared.tokenizer_output import say_notes


def run(options: argparse.Namespace) -> None:
    """Count the input, learn, and write the tokeniser."""
    trainer = scheme_flags.trainer_of(options)
    reading = trainer.reading
    size = options.vocab_size
    if size is None and options.symbols is None:
        size = USUAL_SIZES[options.scheme]
    # What can be refused without the text is refused before it is read.
    bare = trainer.start(WordCounts())
    if size is not None:
        check_size(trainer, size)
    inputs = balancing.language_inputs(options)
    protected = [*options.input, *(options.parity or ())]
    output = plan_output(options.output, bare.pipeline(()), form=options.to, inputs=protected)

    plan = training.plan_of(options, trainer, training.count_languages(options, reading, inputs))
    start = plan.start or bare
    wanted = options.symbols if size is None else room_for_merges(size, start.tokens)
    learned = training.learn_with_progress(options, plan, wanted)
    pipeline = start.pipeline(learned.merges)
    if isinstance(trainer, PieceTrainer):
        trainer.check_size(pipeline.vocab_size)
    if learned.spare:
        warn(
            f"this text has pairs for only {pipeline.vocab_size - learned.spare:,} tokens: as in "
            f"SentencePiece, pieces that it never uses fill {learned.spare:,} more"
        )
    if learned.new_tokens < wanted:
        warn(
            f"this text reaches only {pipeline.vocab_size:,} tokens, not "
            f"{len(start.tokens) + wanted:,}: {training.why_learning_stopped(options)}"
        )
    written = output.draft(pipeline).write()
    say(f"learned {plural(len(learned.merges), 'merge')}: {pipeline.vocab_size:,} tokens in all")
    say_notes(written)
