"""The `learn-bpe` command that writes what has been learned in a workspace, byte for byte."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from bpelab.codes import Convention
from bpelab.errors import BpeError
from bpelab.formats.model_folders import table_stamps
from bpelab.io.inputs import expand
from bpelab.io.shell import quote, quote_path
from bpelab.io.stamps import stamps_of
from bpelab.schemes.base import Task
from bpelab.schemes.trainers.registry import SENTENCEPIECE, options_of, scheme_name, usual_trainer
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE
from bpelab.training.learner import LearningLimits
from bpelab.workbench.course import conditions_digest
from bpelab.workbench.shell_command import CodesFile, ShellCommand, reading_options
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training

_COMMA_LISTS = ("control_symbols", "user_defined_symbols")  # options that a comma would divide
_PLAIN_NAMES = {"huggingface": ("tokenizer.json",), "sentencepiece": (".model",)}


class Unreproducible(NamedTuple):
    """No command would write the same, for this reason."""

    reason: str


def _option(flag: str, *values: str) -> list[str]:
    """Return a flag with its values, none of which may be taken for another flag."""
    if any(value.startswith("-") for value in values):
        return [f"{flag}={quote(value)}" for value in values]
    return [f"{flag} {quote(values[0])}", *map(quote, values[1:])]


def _paths_option(flag: str, paths: Sequence[str]) -> list[str]:
    return [f"{flag} {quote_path(paths[0])}", *map(quote_path, paths[1:])]


def _as_one_item(symbol: str) -> str:
    return '"' + symbol.replace('"', '""') + '"' if "," in symbol else symbol


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _new_tokenizer_options(active: OpenTokenizer, training: Training) -> list[str]:
    """Return the scheme, the size, and each option that isn't the usual one."""
    scheme = scheme_name(training.trainer)
    size = active.size_in_force
    if active.cursor and active.with_cursor(active.cursor - 1).size_in_force == size:
        raise BpeError("the last merge makes a special token, and so no size ends there")
    options = [f"--scheme {scheme}", f"--vocab-size {size}"]
    usual = options_of(usual_trainer(scheme))
    for name, value in options_of(training.trainer).items():
        flag = name.replace("_", "-")
        if value == usual[name]:
            continue
        if isinstance(value, bool):
            options.append(f"--{flag}" if value else f"--no-{flag}")
        elif isinstance(value, tuple):
            items = map(_as_one_item, value) if name in _COMMA_LISTS else value
            options += _option(f"--{flag}", *items)
        else:
            options += _option(f"--{flag}", str(value))
    return options


def _is_in_file(base: OpenTokenizer, path: str) -> bool:
    if base.stamps == table_stamps(path):
        return True
    found = CodesFile(path, base.read_as, base.pattern).read()
    return found is not None and Tokenizer.of(found).pipeline == base.tokenizer().pipeline


def _extension_options(base: OpenTokenizer, merges: int) -> list[str]:
    if base.path is None or not _is_in_file(base, base.path):
        raise BpeError(f"no file holds {base.name} as it was opened")
    options = _paths_option("--extend", [base.path])
    if base.read_as:
        options += _option("--codes-format", base.read_as)
    if base.pattern is not None:
        options += _option("--pattern", base.pattern)
    if base.tokenizer().can(Task.LEARN):  # it would be extended as codes
        options.append(f"--scheme {SENTENCEPIECE}")
    return [*options, f"-s {merges}"]


def _minimum_options(workspace: Workspace) -> list[str]:
    """Return --min-frequency, if the command's default would give other merges."""
    active, balance = workspace.active, workspace.balance_of_trained
    usual = 1 if active.training else LearningLimits().min_frequency
    least = usual
    if balance.parity or active.base:
        least = workspace.limits.least_count
    elif balance != NO_BALANCE or min(active.codes.frequencies[: active.cursor], default=0) < usual:
        least = 1
    return [] if least == usual else [f"--min-frequency {least}"]


def _check_texts(texts: Sequence[Corpus]) -> None:
    for text in texts:
        if text.is_word_list:
            raise BpeError(f"{text.name} is a list of word counts")
        if text.was_segmented:
            raise BpeError(f"{text.name} was restored from segmented text")
        if not text.is_rereadable:
            raise BpeError(f"{text.name} is in no file")
        if stamps_of(text.paths) != text.stamps:
            raise BpeError(f"{text.name} has changed on disk")
    if len({(text.encoding, text.text_field) for text in texts}) > 1:
        raise BpeError("the texts differ in their field or their encoding")


def _one_input(texts: Sequence[Corpus]) -> str:
    """Return the file or the folder that holds just these texts."""
    paths = [path for text in texts for path in text.paths]
    place = os.path.commonpath(paths)
    is_one_place = paths == [place] or (
        os.path.dirname(paths[0]) == place and expand(place) == paths
    )
    if not is_one_place:
        raise BpeError(f"balancing takes one file or folder for {texts[0].name}'s language")
    return place


def _text_options(workspace: Workspace) -> list[str]:
    """Return the inputs, how they are read, and their balance."""
    balance = workspace.balance_of_trained
    languages = [workspace.languages[index] for index in workspace.trained_languages]
    texts = [language.training for language in languages if language.training]
    dev = [language.held_out.texts for language in languages] if balance.parity else []
    _check_texts([*texts, *(text for held_out in dev for text in held_out)])
    if balance == NO_BALANCE:
        options = _paths_option("-i", [path for text in texts for path in text.paths])
    else:
        options = _paths_option("-i", [_one_input([text]) for text in texts])
    options += reading_options(texts[0])
    if balance.weights:
        options += _option("--weights", *map(_number, balance.weights))
    if balance.temperature:
        options += _option("--temperature", _number(balance.temperature))
    if balance.parity:
        options += _paths_option("--parity", list(map(_one_input, dev)))
    return options


def _options(workspace: Workspace) -> list[str]:
    active = workspace.active
    if active.name or not active.codes:
        raise BpeError("no merge has been learned here yet")
    if chosen := [rank for rank in active.chosen if rank < active.cursor]:
        raise BpeError(f"merge {min(chosen) + 1:,} was made out of turn")
    if active.learned_from != conditions_digest(workspace):
        raise BpeError("not all the merges were learned from these files as they are now")
    if active.base:
        options = _extension_options(active.base, active.cursor)
    elif active.training:
        options = _new_tokenizer_options(active, active.training)
    else:
        options = [f"-s {active.cursor}"]
        if active.codes.convention is Convention.TEXTBOOK:
            options.append("--textbook")
    return [*options, *_minimum_options(workspace), *_text_options(workspace)]


def learning_command(workspace: Workspace) -> ShellCommand | Unreproducible:
    """Return the command for the merges in force, less its output. It may read a base's file."""
    try:
        return ShellCommand(("bpelab learn-bpe", *_options(workspace)))
    except BpeError as error:
        return Unreproducible(str(error))


def with_output(command: ShellCommand, path: str, form: str | None = None) -> ShellCommand:
    """Complete a command with its output, and with that one's form unless the name says it."""
    groups = (*command.groups, f"-o {quote_path(path)}")
    if form is None or path.endswith(_PLAIN_NAMES.get(form, ())):
        return ShellCommand(groups)
    return ShellCommand((*groups, f"--to {form}"))
