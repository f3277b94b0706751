"""Keeping tokens at any setting, on the Tune screen."""

from functools import partial

from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune import id_actions, sliders
from bpelab_tui.screens.tune.id_lists import tokens_named
from bpelab_tui.screens.tune.state import NEEDS_IDS


def requires_ids(screen: WorkbenchScreen) -> bool:
    """Say whether the tokeniser is tuned by its ids. If it isn't, the user is told."""
    if screen.workspace.id_rule is None:
        screen.app.tell(NEEDS_IDS, True)
    return screen.workspace.id_rule is not None


def toggle(screen: WorkbenchScreen, spellings: list[str]) -> None:
    """Keep these tokens, or let them go again."""
    screen.session.change(id_actions.with_keeping_toggled(screen.workspace, spellings))
    screen.app.tell(id_actions.keeping_note(screen.workspace, spellings[0]))


async def _toggle_named(screen: WorkbenchScreen, name: str) -> None:
    workspace = screen.workspace
    if (pipeline := workspace.tokenizer.pipeline) is None:
        return
    with screen.session.holding_keys():  # or an export could come first, and lack it
        spellings = await screen.app.tasks.in_thread(partial(tokens_named, pipeline, name))
        if sliders.has_same_table(workspace, screen.workspace):
            toggle(screen, spellings)


def ask_for_token(screen: WorkbenchScreen) -> None:
    """Ask for a token, and keep it or let it go again."""
    label = "keep the token (a space before it counts)"
    screen.ask(label, "", lambda name: screen.app.tasks.spawn(_toggle_named(screen, name)))
