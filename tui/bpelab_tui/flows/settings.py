"""Changing the settings of learning."""

from bpelab.support.display import plural
from bpelab.workspace.model import Workspace
from bpelab.workspace.settings import with_learning_settings
from bpelab_tui.dialogs.settings_form import SettingsForm
from bpelab_tui.flows.asking import ask
from bpelab_tui.state.app import SessionApp


def _losses(before: Workspace, after: Workspace) -> str:
    """Name what a change of settings has dropped, if anything."""
    old, new = before.active, after.active
    if new.base is old:  # which keeps all its merges
        return ""
    if old.label and not new.label and (old.has_trainer or new.has_trainer):
        return old.label
    lost = {"merge": len(old.codes) - len(new.codes), "pin": len(before.pins) - len(after.pins)}
    return " and ".join(plural(count, noun) for noun, count in lost.items() if count)


async def ask_for_settings(app: SessionApp) -> None:
    """Ask for the settings, apply them, and say what they drop."""
    settings = await ask(app, SettingsForm(app.session.workspace))
    if settings is None:
        return

    def apply(before: Workspace) -> Workspace:
        after = with_learning_settings(before, settings)
        if dropped := _losses(before, after):
            app.tell(f"These settings drop {dropped}. Press u to undo that.", False)
        return after

    app.session.edit(apply)
