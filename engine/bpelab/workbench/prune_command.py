"""The `bpelab prune` command that gives the figures of a workspace's setting, and its file."""

import os
from collections.abc import Sequence

from bpelab.formats.model_folders import table_stamps
from bpelab.io.shell import quote, quote_path
from bpelab.io.stamps import stamps_of
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.memo import Memo
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.id_export import default_plan, id_map_path
from bpelab.workbench.id_tuners import IdTuning
from bpelab.workbench.shell_command import (
    CodesFile,
    NoCommand,
    ShellCommand,
    reading_options,
)
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace


@Memo
def _are_equal(one: Pipeline | None, other: Pipeline | None) -> bool:
    """Whether two pipelines are equal. Each move of a slider asks."""
    return one == other


def _is_in_file(workspace: Workspace) -> bool:
    """Whether the active tokeniser's file, as it is now, holds that tokeniser."""
    active = workspace.active
    if active.path is None or active.training:
        return False
    if active.read_as is None and active.stamps == table_stamps(active.path):
        return True
    found = CodesFile(active.path, None, active.pattern).read()
    pipeline = workspace.tokenizer.pipeline
    return found is not None and _are_equal(Tokenizer.of(found).pipeline, pipeline)


def _obstacle(workspace: Workspace, texts: Sequence[Corpus]) -> NoCommand | None:
    if not _is_in_file(workspace):
        return NoCommand(reason="no file holds this tokeniser as it is. e exports the setting")
    for text in texts:
        if not text.is_rereadable or text.was_segmented:
            return NoCommand(reason=f"{text.name} is not plain running text in a file")
        if stamps_of(text.paths) != text.stamps:
            return NoCommand(text.name, is_input=True)
    if len({tuple(reading_options(text)) for text in texts}) > 1:
        return NoCommand(reason="the texts differ in their encodings or their fields")
    return None


def _paths(texts: Sequence[Corpus]) -> list[str]:
    return [quote_path(path) for text in texts for path in text.paths]


def _output_options(workspace: Workspace) -> list[str]:
    """Where the command writes. It replaces nothing, and so has no output if the name is taken."""
    plan = default_plan(workspace)
    map_path = id_map_path(workspace, plan)
    if any(map(os.path.lexists, filter(None, [plan.path, map_path]))):
        return []
    options = [f"-o {quote_path(plan.path)}"]
    if plan.codes_format == "transformers":
        options.append("--to transformers")
    return [*options, f"--id-map {quote_path(map_path)}"] if map_path else options


def prune_command(workspace: Workspace, tuning: IdTuning) -> ShellCommand | NoCommand:
    """The command for all the languages together, or under the split rule for the chosen one."""
    active, tuner = workspace.active, tuning.tuner
    setting, place = tuning.setting(workspace.setting), 0
    languages = [workspace.languages[index] for index in tuning.members]
    if tuner.rule == "split":
        place = tuning.place_of(workspace.place.language)
        languages = [languages[place]]
    training = [language.training for language in languages if language.training]
    held_out = [text for each in languages for text in each.held_out.texts if text.words]
    if obstacle := _obstacle(workspace, [*training, *held_out]):
        return obstacle

    groups = ["bpelab prune", f"-c {quote_path(active.path or '')}", *_paths(training)]
    if held_out:
        first, *others = _paths(held_out)
        groups += [f"--held-out {first}", *others]
    groups += reading_options(training[0])
    if active.pattern is not None:
        groups.append(f"--pattern={quote(active.pattern)}")
    if tuner.rule == "split":
        groups.append("--rule split")
    given = languages[0].vocabulary
    if given and tuner.languages[place].vocabulary is not None and setting.merges is None:
        if given.path is None:
            return NoCommand(reason=f"the vocabulary {given.name} is not in a file")
        if stamps_of(given.paths) != given.stamps:
            return NoCommand(given.name, is_input=True)
        groups.append(f"--vocabulary {quote_path(given.path)}")
    numbers = {
        "-m": setting.merges,
        "--vocabulary-threshold": setting.thresholds[place],
        "--vocab-size": setting.vocab_size,
        "--width": workspace.embedding_width,
    }
    groups += [f"{flag} {number}" for flag, number in numbers.items() if number is not None]
    kept = (token for token in active.kept_tokens if token in tuner.table.pipeline.ids)
    groups += [f"--keep={quote(token)}" for token in kept]
    if workspace.is_tuned:
        groups += _output_options(workspace)
    return ShellCommand(tuple(groups))
