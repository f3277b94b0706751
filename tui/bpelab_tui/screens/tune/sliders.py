"""The Tune screen's sliders: which there are, and what moving them does to the workspace."""

from dataclasses import replace

from bpelab.support.memo import are_same
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import SliderName
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.wording.scales import Scale
from bpelab_tui.wording.tuning_tables import thresholds_of
from bpelab_tui.wording.workspaces import threshold

_LEAPS = 32  # from one end of a slider to the other
_LEAST_LEAP = 5


def names(workspace: Workspace) -> tuple[SliderName, ...]:
    """The sliders that the workspace's tokeniser has, from the top."""
    return "merges", "threshold"


def chosen(workspace: Workspace) -> SliderName:
    """The slider that the arrow keys move."""
    slider = workspace.place.tune.slider
    return slider if slider in names(workspace) else names(workspace)[0]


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
    """The workspace with a slider at `value`. A threshold under 1 is off."""
    if slider == "merges":
        return workspace.with_cursor(value or 0)
    positive = value if value is not None and value > 0 else None
    if workspace.place.tune.moves_all:
        everywhere = (positive,) * len(workspace.languages)
        return workspace.with_setting(replace(workspace.setting, thresholds=everywhere))
    return workspace.with_threshold(positive)


def has_same_figures(one: Workspace, other: Workspace) -> bool:
    """Whether a search that was made in one workspace holds in the other."""

    def inputs(workspace: Workspace) -> tuple[object, ...]:
        active, place = workspace.active, workspace.place
        return active.codes, active.cursor, workspace.languages, place.language

    return are_same(inputs(one), inputs(other))
