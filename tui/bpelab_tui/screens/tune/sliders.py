"""The Tune screen's sliders: which there are, and what moving them does to the workspace."""

from dataclasses import replace

from bpelab.support.memo import are_same
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import SliderName
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.wording.scales import Scale
from bpelab_tui.wording.tuning_tables import thresholds_of
from bpelab_tui.wording.workspaces import threshold

_LEAPS = 32  # from one end of a slider to the other
_LEAST_LEAP = 5


def names(workspace: Workspace) -> tuple[SliderName, ...]:
    """The sliders that the workspace's tokeniser has, from the top."""
    if workspace.id_rule == "prune":
        return "merges", "size", "threshold"
    return "merges", "threshold"


def chosen(workspace: Workspace) -> SliderName:
    """The slider that the arrow keys move."""
    slider = workspace.place.tune.slider
    return slider if slider in names(workspace) else "threshold"


def how_to_lose(workspace: Workspace) -> str:
    """Name a key that begins to split or to remove units, with the slider that is chosen."""
    if chosen(workspace) == "threshold":
        return "Press → to raise the threshold."
    if chosen(workspace) == "size":
        return "Press ← to lower the size."
    return "Press t to type a threshold."


def moves_all(workspace: Workspace) -> bool:
    """Whether the threshold slider moves every language's. Pruning has only one threshold."""
    return workspace.place.tune.moves_all or workspace.id_rule == "prune"


def threshold_scale(highest: int) -> Scale:
    """A threshold's range, which begins with off, as 0."""
    return Scale(0, max(highest, 1), is_log=True)


def filter_slider(workspace: Workspace, highest: int) -> Slider:
    """The slider of the chosen language's threshold. Among several, it says whose that is."""
    value = workspace.languages[workspace.place.language].threshold
    text, whose = threshold(value), ""
    if len(workspace.languages) > 1:
        whose = f"{workspace.language_names[workspace.place.language]} (a: all)"
        if workspace.place.tune.moves_all:
            text, whose = thresholds_of(workspace.setting), "all languages"
    return Slider("threshold", threshold_scale(highest), value or 0, text, whose)


def leap(scale: Scale, value: int, direction: int) -> int:
    """The size of a large step from `value`, with the sign of `direction`."""
    target = scale.value(scale.share(value) + direction / _LEAPS)
    return direction * max(abs(target - value), _LEAST_LEAP)


def moved(workspace: Workspace, slider: SliderName, value: int | None) -> Workspace:
    """The workspace with a slider at `value`. A threshold under 1 is off.

    For a tokeniser with ids, None is the whole table. A size and a threshold replace each other.
    """
    setting, languages = workspace.setting, len(workspace.languages)
    if slider == "merges" and workspace.id_rule is None:
        return workspace.with_cursor(value or 0)
    if slider == "merges":
        return workspace.with_pruning(replace(setting.pruning, merges=value))
    if slider == "size":
        pruning = replace(setting.pruning, size=value)
        return workspace.with_setting(Pin(setting.merges, (None,) * languages, pruning))
    positive = value if value is not None and value > 0 else None
    if moves_all(workspace):
        pruning = replace(setting.pruning, size=None)
        return workspace.with_setting(Pin(setting.merges, (positive,) * languages, pruning))
    return workspace.with_threshold(positive)


def has_same_table(one: Workspace, other: Workspace) -> bool:
    """Whether both tune the same tokeniser by the same rule, and so have the same sliders."""
    return one.tokenizer.codes is other.tokenizer.codes and one.id_rule == other.id_rule


def has_same_figures(one: Workspace, other: Workspace) -> bool:
    """Whether a search that was made in one workspace holds in the other."""

    def inputs(workspace: Workspace) -> tuple[object, ...]:
        active, place = workspace.active, workspace.place
        return (
            active.codes,
            active.cursor,
            active.pruning,
            active.kept_tokens,
            workspace.languages,
            place.language,
        )

    return are_same(inputs(one), inputs(other))
