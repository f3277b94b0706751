"""The Tune screen's two sliders: what they show, and what moving them does to the workspace."""

from bpelab.support.memo import are_same
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import SliderName
from bpelab_tui.screens.tune.model import TuneState
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.wording.scales import Scale
from bpelab_tui.wording.tuning_tables import thresholds_of
from bpelab_tui.wording.workspaces import threshold

ORDER: tuple[SliderName, ...] = ("merges", "threshold")  # from the top

_LEAPS = 32  # from one end of a slider to the other
_LEAST_LEAP = 5


def scale_of(state: TuneState, slider: SliderName) -> Scale:
    """A slider's range. A threshold's begins with off, as 0, and ends at the highest count."""
    if slider == "merges":
        return Scale(0, state.joint.merges)
    highest = state.chosen.curve.highest
    if state.workspace.place.tune.moves_all:
        highest = state.joint.highest_count(state.merges)
    return Scale(0, max(highest, 1), is_log=True)


def value_of(workspace: Workspace, slider: SliderName) -> int:
    """Where a slider stands. The threshold slider stands at the chosen language's."""
    if slider == "merges":
        return workspace.active.cursor
    return workspace.languages[workspace.place.language].threshold or 0


def sliders_of(state: TuneState) -> list[Slider]:
    """Both sliders. With several languages, the threshold's says whose it is."""
    workspace = state.workspace
    text, whose = threshold(state.chosen.threshold), ""
    if len(workspace.languages) > 1:
        whose = f"{workspace.language_names[workspace.place.language]} (a: all)"
        if workspace.place.tune.moves_all:
            text, whose = thresholds_of(workspace.setting), "all languages"
    return [
        Slider("merges", scale_of(state, "merges"), state.merges, f"{state.merges:,}"),
        Slider("threshold", scale_of(state, "threshold"), state.chosen.threshold or 0, text, whose),
    ]


def leap(scale: Scale, value: int, direction: int) -> int:
    """The size of a large step from `value`, with the sign of `direction`."""
    target = scale.value(scale.share(value) + direction / _LEAPS)
    return direction * max(abs(target - value), _LEAST_LEAP)


def moved(workspace: Workspace, slider: SliderName, value: int | None) -> Workspace:
    """The workspace with a slider at `value`. A threshold under 1 is off."""
    if slider == "merges":
        return workspace.with_cursor(value or 0)
    chosen = value if value is not None and value > 0 else None
    if workspace.place.tune.moves_all:
        everywhere = (chosen,) * len(workspace.languages)
        return workspace.with_setting(Pin(workspace.active.cursor, everywhere))
    return workspace.with_threshold(chosen)


def has_same_figures(one: Workspace, other: Workspace) -> bool:
    """Whether a search that was made in one workspace holds in the other."""

    def inputs(workspace: Workspace) -> tuple[object, ...]:
        active, place = workspace.active, workspace.place
        return active.codes, active.cursor, workspace.languages, place.language

    return are_same(inputs(one), inputs(other))
