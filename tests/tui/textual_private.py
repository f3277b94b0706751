"""What the tests need of Textual's private names. No other test file uses them."""

from textual._compositor import Compositor
from textual.events import Key
from textual.keys import _character_to_key

from bpelab_tui.terminal.textual_private import _patches


def strips_of(app):
    """The rows of the top screen, as Textual would draw them now."""
    return app.screen._compositor.render_strips()


def redrawn_rows(app, regions, is_textuals_own=False):
    """The styled text of a partial frame in which these regions have changed, span by span."""
    compositor = app.screen._compositor
    ours = type(compositor)
    compositor._dirty_regions = set(regions)
    compositor.__class__ = Compositor if is_textuals_own else ours
    try:
        update = compositor.render_partial_update()
    finally:
        compositor.__class__ = ours
    return [(x, y, list(strip)) for x, y, strip in _patches(update)]


def messages_of(app):
    """The texts of the toasts that have not expired."""
    return [notification.message for notification in app._notifications]


def exception_of(app):
    """The exception that ended the app, or None."""
    return app._exception


def key_for(character):
    """The event that typing a character causes."""
    return Key(_character_to_key(character), character)
