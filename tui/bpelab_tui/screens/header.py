"""The first line of every screen: the tabs, the palette's button, what is open and its state."""

from bpelab.support.display import plural
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import ScreenName
from bpelab_tui.screens import SCREENS
from bpelab_tui.screens.common_keys import PALETTE
from bpelab_tui.widgets.spans import Line, apart, width_of
from bpelab_tui.wording.learning import short_names

_TABS = {name: f" {number} {name.title()} " for number, (name, _) in enumerate(SCREENS, 1)}
_SHORT_TABS = {name: f" {number} " for number, (name, _) in enumerate(SCREENS, 1)}
_MENU = " ≡ "
ACTIONS = {
    **{text: f"app.show('{name}')" for name, text in (*_TABS.items(), *_SHORT_TABS.items())},
    _MENU: PALETTE,
}
_TITLE_MARGIN = 2  # the dot after the workspace's title; the tabs end in a space
_SHORTEST_TITLE = 8  # characters; a title that would have to be shorter is left out


def _titles(workspace: Workspace) -> list[str]:
    """Name what is open in ever fewer words, none of them cut."""
    label = workspace.active.label
    names = workspace.language_names
    ways = [names]
    if len(names) > 1:
        ways += [short_names(names), [plural(len(names), "language")]]
    titles = [" + ".join(filter(None, [label, *way])) for way in ways]
    if label and names:
        titles += [label, *(" + ".join(way) for way in ways)]
    return titles


def _title(workspace: Workspace, width: int) -> str:
    """Return the fullest title that fits in `width` cells, or else the end of a long name."""
    titles = _titles(workspace)
    for title in titles:
        if width_of([(title, "")]) <= width:
            return title
    title = min(titles, key=len)
    while title and width_of([(title, "")]) > width:
        title = f"…{title[2:]}" if len(title) > _SHORTEST_TITLE else ""
    return title


def _tabs(current: ScreenName | None, width: int) -> Line:
    """Draw the tabs. Where `width` is short, the other screens have only numbers, or nothing."""
    for others in (_TABS, _SHORT_TABS, {}):
        labels = {**others, current: _TABS[current]} if current else others
        tabs = [
            (text, "accent bold reverse" if name == current else "dim")
            for name, text in labels.items()
        ]
        tabs.append((_MENU, "accent bold"))
        if width_of(tabs) <= width:
            break
    return tabs


def header_line(screen: ScreenName, workspace: Workspace, state: str, width: int) -> Line:
    """Lay out the header. No tab is marked until something is open: any of them may follow."""
    end = [(f" {state} ", "bold")]
    tabs = _tabs(screen if workspace.title else None, width - width_of(end))
    title = _title(workspace, width - width_of(tabs) - width_of(end) - _TITLE_MARGIN)
    return apart(tabs, [(f"{title} ·" if title else "", "dim"), *end], width)
