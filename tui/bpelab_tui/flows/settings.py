"""Changing the settings of learning."""

from bpelab.support.display import plural
from bpelab.workspace.history import with_learning_settings
from bpelab.workspace.model import Workspace
from bpelab_tui.dialogs.settings_form import SettingsForm
from bpelab_tui.flows.asking import ask
from bpelab_tui.state.app import SessionApp


async def ask_for_settings(app: SessionApp) -> None:
    """Ask for the settings, apply them, and say what they drop."""
    current = app.session.workspace
    settings = await ask(app, SettingsForm(current.limits, current.active.codes.convention))
    if settings is None:
        return

    def apply(before: Workspace) -> Workspace:
        after = with_learning_settings(before, settings.limits, settings.convention)
        lost = {
            "merge": len(before.active.codes) - len(after.active.codes),
            "pin": len(before.pins) - len(after.pins),
        }
        dropped = " and ".join(plural(count, noun) for noun, count in lost.items() if count)
        if dropped:
            app.tell(f"These settings drop {dropped}. Press u to undo that.", False)
        return after

    app.session.edit(apply)
