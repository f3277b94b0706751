"""`learn-bpe --extend` on a tokeniser with ids."""

import argparse

from bpelab.analysis.savings import SavingsMeter
from bpelab.corpus.text_counts import TextCounts, combined
from bpelab.encoding.ids.readings import reading_of
from bpelab.errors import BpeError, warn
from bpelab.formats.saving.output import Output, plan_output
from bpelab.formats.saving.side_file import SideFile
from bpelab.io.atomic import STDOUT
from bpelab.io.inputs import PLAIN, expand, require_files
from bpelab.io.overwrite import is_in_place
from bpelab.io.stream import name_of
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.display import plural
from bpelab.training.balance import NO_BALANCE, weighting_of
from bpelab.training.extension import Extension, ExtensionStart
from bpelab.training.plan import LearningPlan
from bpelab.training.token_parts import render_parts, token_parts
from bpelab_tui.commands.shared import balancing, extension_report, learning, training
from bpelab_tui.commands.shared.console import say
from bpelab_tui.commands.shared.extension_base import all_texts
from bpelab_tui.commands.shared.parts_file import parts_path
from bpelab_tui.commands.shared.tokenizer_output import say_notes
from bpelab_tui.wording import extension as wording


def _room(options: argparse.Namespace, base: Pipeline) -> int | None:
    """The ids that --vocab-size leaves for new tokens."""
    size: int | None = options.vocab_size
    if size is None:
        return None
    if size <= base.vocab_size:
        raise BpeError(
            f"its vocabulary's size is {base.vocab_size:,} already, so --vocab-size {size:,} "
            "leaves no room: it counts the old tokens too, and -s counts new merges",
            name_of(options.extend),
        )
    return size - base.vocab_size


def _output(options: argparse.Namespace, base: Pipeline) -> Output:
    return plan_output(
        options.output,
        base,
        source=options.extend,
        form=options.to,
        inputs=all_texts(options),
        may_replace_source=is_in_place(options.output, [options.extend]),
    )


def _plan(
    options: argparse.Namespace, base: Pipeline, languages: training.Languages, room: int | None
) -> LearningPlan:
    """The plan, under which --min-frequency holds for letters as it does for pairs."""
    balance = balancing.balance_of(options)
    if balance == NO_BALANCE:
        languages = languages._replace(training=[combined(*languages.training)])
    min_count = 1
    if (options.min_frequency or 1) > 1:
        texts = [text.words for text in languages.training]
        min_count = options.min_frequency * weighting_of(balance, texts).scale
    return training.plan_of(options, Extension(base, min_count, room), languages)


def _warn_of_letters(options: argparse.Namespace, start: ExtensionStart, room: int | None) -> None:
    """Say which missing letters get no token, and if the others leave no room for merges."""
    left_out = wording.letters(len(start.missing) - len(start.letters), start.base)
    if len(start.letters) == room:
        warn(
            f"the text has {wording.letters(len(start.missing), start.base)}, and the commonest "
            f"take all {room:,} new ids, so no merge is learned: raise --vocab-size, or leave out "
            "rare ones with --min-frequency"
        )
    elif len(start.missing) > len(start.letters):
        say(f"left out {left_out} below --min-frequency {options.min_frequency:,}")


def _is_rereadable(paths: list[str]) -> bool:
    try:
        require_files(expand(paths), "")
    except BpeError:
        return False
    return True


def _as_encoded(
    options: argparse.Namespace, base: Pipeline, counted: list[TextCounts]
) -> list[TextCounts]:
    """The inputs as `encode` and `stats` read them, which is without their line ends."""
    reading = reading_of(base)
    if reading == Extension(base).reading or options.field not in (None, PLAIN):
        return counted
    if not _is_rereadable(options.input):
        say("a pipe can't be read again, so the input's figures include its line ends")
        return counted
    return training.count_texts(options, extension_report.reported_inputs(options), reading)


def run(options: argparse.Namespace, base: Pipeline) -> None:
    """Count the input, learn on from `base`, write the tokeniser and its parts, and report."""
    for note in base.notes:
        warn(f"{options.extend}: {note}")
    room = _room(options, base)
    inputs = extension_report.reported_inputs(options)
    output = _output(options, base)
    parts = parts_path(options, output, all_texts(options))
    with SideFile(parts, output) as parts_file:
        held_out_inputs = extension_report.held_out_inputs(options)
        held_out = training.count_texts(options, held_out_inputs, reading_of(base))
        languages = training.count_languages(options, Extension(base).reading, inputs)
        plan = _plan(options, base, languages, room)
        start = plan.start
        assert isinstance(start, ExtensionStart)
        _warn_of_letters(options, start, room)
        if room is not None:
            wanted = room - len(start.letters)
        else:
            wanted = learning.USUAL_SYMBOLS if options.symbols is None else options.symbols
        merges = training.learn_with_progress(options, plan, wanted).merges
        if len(merges) < wanted:
            warn(
                f"this text gives only {plural(len(merges), 'new merge')}, not {wanted:,}: "
                f"{training.why_learning_stopped(options)}"
            )
        extended = start.pipeline(merges)
        # Before the output exists, since it may lie in a folder that is an input.
        texts = [*_as_encoded(options, base, languages.training), *held_out]
        draft = output.draft(extended)
        written = parts_file.write_with(draft, render_parts(token_parts(start, merges)))
    say(wording.added(start, extended))
    extension_report.say_savings(options, list(map(SavingsMeter(base, extended).measure, texts)))
    if not parts:
        say("note: the new tokens' parts are not written: name a file for them with --parts")
    elif parts != STDOUT:
        say(f"the new tokens' parts are in {parts}")
    say_notes(written)
