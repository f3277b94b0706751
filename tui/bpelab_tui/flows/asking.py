"""Waiting for a dialog's answer."""

import asyncio
from typing import TypeVar

from textual.screen import Screen

from bpelab_tui.state.app import SessionApp

T = TypeVar("T")


async def ask(app: SessionApp, dialog: Screen[T]) -> T | None:
    """Show the dialog, and return its answer; None if it is cancelled."""
    answers: asyncio.Queue[T | None] = asyncio.Queue()
    app.push_screen(dialog, answers.put_nowait)
    return await answers.get()


async def confirm(app: SessionApp, title: str, question: str) -> bool:
    """Ask a question of yes or no."""
    from bpelab_tui.dialogs.messages import Confirm

    return bool(await ask(app, Confirm(title, question)))
