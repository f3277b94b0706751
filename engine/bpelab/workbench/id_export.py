"""Writing a workspace's tokeniser with ids at its setting, with the map from old ids to new."""

import os
from functools import partial

from bpelab.errors import BpeError
from bpelab.formats.saving.destination import ID_MAP_NAME, PARTS_IN_FOLDER
from bpelab.formats.saving.forms import FORMS, Form
from bpelab.formats.saving.output import Output, Written, plan_output
from bpelab.formats.saving.side_file import SideFile
from bpelab.io.overwrite import refuse_overwriting
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.support.display import enumerated
from bpelab.training.extension import ExtensionStart
from bpelab.training.token_parts import parts_beside, render_parts, token_parts
from bpelab.workbench.corpus_places import corpus_clash
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.export_paths import apart_from_inputs, codes_stem, file_stem, language_stems
from bpelab.workbench.id_tuners import IdTuners
from bpelab.workbench.pruned_files import write_pruned
from bpelab.workspace.model import ExportPlan, Workspace

_SUFFIXES: dict[Form, str] = {
    "huggingface": "tokenizer.json",
    "tiktoken": "tiktoken",
    "tekken": "tekken.json",
    "sentencepiece": "model",
}


def _pipeline(workspace: Workspace) -> Pipeline:
    pipeline = workspace.tokenizer.pipeline
    if pipeline is None:
        raise BpeError("this tokeniser has no ids")
    return pipeline


def _source(workspace: Workspace) -> str | None:
    """The file or folder that the tokeniser was opened from, or that it extends."""
    return (workspace.active.base or workspace.active).path


def default_form(workspace: Workspace) -> Form:
    """The form that keeps most of a tokeniser. Ranks would lose the pattern and special tokens."""
    source, pipeline = _source(workspace), _pipeline(workspace)
    if source and os.path.isdir(source) and workspace.id_rule == "prune":
        return "transformers"
    if isinstance(pipeline.model, PieceModel):
        return "sentencepiece"
    is_tekken = not all(token.matches_text for token in pipeline.added_tokens)
    return "tekken" if is_tekken else "huggingface"


def _base_name(workspace: Workspace) -> str:
    """The tokeniser's name and its setting, as `gpt2.t10`."""
    active, setting = workspace.active, workspace.setting
    name = (active.base or active).name or f"{codes_stem(workspace)}.{active.size_in_force}"
    for suffix in (".json", ".tokenizer", ".tiktoken", ".model"):
        name = name.removesuffix(suffix)
    parts = [file_stem(name), *(["extended"] if active.base else [])]
    if setting.pruning.merges is not None:
        parts.append(f"m{setting.pruning.merges}")
    threshold = setting.thresholds[workspace.place.language] if workspace.languages else None
    if workspace.id_rule == "prune" and setting.pruning.size is not None:
        parts.append(str(setting.pruning.size))
    elif threshold is not None:
        if workspace.id_rule == "split" and len(workspace.languages) > 1:
            parts.append(language_stems(workspace)[workspace.place.language])
        parts.append(f"t{threshold}")
    return ".".join(parts)


def default_path(workspace: Workspace, form: Form) -> str:
    """The file, or the folder with a final slash, that an export proposes."""
    if form in _SUFFIXES:
        return apart_from_inputs(workspace, _base_name(workspace), _SUFFIXES[form])
    return apart_from_inputs(workspace, _base_name(workspace), "tokenizer") + os.sep


def default_plan(workspace: Workspace) -> ExportPlan:
    """What an export writes if its form is left as it opens."""
    form = default_form(workspace)
    return ExportPlan(os.path.abspath(default_path(workspace, form)), form)


def _keeps_ids(workspace: Workspace) -> bool:
    """Whether every token stays, under the id that it has."""
    is_only_split = workspace.id_rule == "split" and workspace.active.pruning.merges is None
    return is_only_split or not workspace.is_tuned


def id_map_path(workspace: Workspace, plan: ExportPlan) -> str | None:
    """Where the map of ids goes beside a single file, if ids change. A folder holds its own."""
    form = form_of(plan)
    if form not in _SUFFIXES or _keeps_ids(workspace):
        return None
    base = plan.path.removesuffix(f".{_SUFFIXES[form]}").removesuffix(".json")
    return f"{base}.id_map.json"


def _extension(workspace: Workspace) -> ExtensionStart | None:
    """The extension whose new tokens are written with their parts. Tuning would change those."""
    training = workspace.active.training
    start = training.start if training and not workspace.is_tuned else None
    return start if isinstance(start, ExtensionStart) else None


def parts_path(workspace: Workspace, plan: ExportPlan) -> str | None:
    """Where an extension's parts go beside a single file. A folder holds its own."""
    is_apart = _extension(workspace) and form_of(plan) in _SUFFIXES
    return parts_beside(plan.path) if is_apart else None


def paths_beside(workspace: Workspace, plan: ExportPlan) -> list[str]:
    """The files that go beside a single one."""
    return [path for path in (id_map_path(workspace, plan), parts_path(workspace, plan)) if path]


def form_of(plan: ExportPlan) -> Form:
    """The form that a plan names."""
    for form in FORMS:
        if form == plan.codes_format:
            return form
    raise BpeError(f"a tokeniser with ids can't be written as {plan.codes_format or 'codes'}")


def _output(workspace: Workspace, plan: ExportPlan) -> Output:
    paths = [plan.path, *paths_beside(workspace, plan)]
    if form_of(plan) not in _SUFFIXES:
        paths = [os.path.join(plan.path, ID_MAP_NAME)]
    if clash := corpus_clash(workspace, paths):
        raise BpeError(clash)
    return plan_output(
        plan.path,
        (workspace.active.base or workspace.active).tokenizer().pipeline or _pipeline(workspace),
        source=_source(workspace),
        form=form_of(plan),
        inputs=workspace.input_paths,
    )


def _write_untuned(
    workspace: Workspace, plan: ExportPlan, output: Output, progress: NamedProgress
) -> Written:
    """Write the tokeniser as it is, and an extension's parts with it, as `learn-bpe` does."""
    active = workspace.active
    draft = output.draft(_pipeline(workspace))
    extension = _extension(workspace)
    progress("", 0, None)  # the last chance to give up
    if extension is None:
        return draft.write()
    parts = render_parts(token_parts(extension, active.codes.merges[: active.cursor]))
    path = parts_path(workspace, plan) or os.path.join(plan.path, PARTS_IN_FOLDER)
    refuse_overwriting([path], output.inputs)
    with SideFile(path, output) as side_file:
        return side_file.write_with(draft, parts)


def export_with_ids(
    workspace: Workspace, plan: ExportPlan, tuners: IdTuners, progress: NamedProgress
) -> Written:
    """Write the tokeniser whose figures Tune shows for the chosen language, once it is checked."""
    notes = _pipeline(workspace).notes
    if workspace.active.is_sized and notes:  # its ids aren't yet the ones that were asked for
        raise BpeError(notes[0])
    output = _output(workspace, plan)
    if not workspace.is_tuned:
        return _write_untuned(workspace, plan, output, progress)
    tuning = tuners.tuning(workspace, progress)
    language = tuning.place_of(workspace.place.language) if workspace.id_rule == "split" else 0
    setting, checking = tuning.setting(workspace.setting), partial(progress, "and checking")
    map_path = id_map_path(workspace, plan)
    written = write_pruned(tuning.tuner, setting, output, map_path, language, checking)
    if tuning.failures and workspace.id_rule == "prune":
        names = enumerated([workspace.language_names[index] for index in tuning.failures])
        note = f"it was pruned without regard to {names}, for lack of text"
        return written._replace(notes=(note, *written.notes))
    return written
