"""What the tests need of Textual's private names. No other test file uses them."""

from textual.events import Key
from textual.keys import _character_to_key


def strips_of(app):
    """The rows of the top screen, as Textual would draw them now."""
    return app.screen._compositor.render_strips()


def messages_of(app):
    """The texts of the toasts that have not expired."""
    return [notification.message for notification in app._notifications]


def exception_of(app):
    """The exception that ended the app, or None."""
    return app._exception


def key_for(character):
    """The event that typing a character causes."""
    return Key(_character_to_key(character), character)
