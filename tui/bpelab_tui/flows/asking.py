"""Waiting for a dialog's answer."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from textual.screen import Screen

from bpelab.errors import BpeError, Cancelled
from bpelab_tui.state.app import SessionApp

if TYPE_CHECKING:
    from bpelab_tui.dialogs.form import Form

T = TypeVar("T")
Result = TypeVar("Result")


async def ask(app: SessionApp, dialog: Screen[T]) -> T | None:
    """Show the dialog, and return its answer; None if it is cancelled."""
    answers: asyncio.Queue[T | None] = asyncio.Queue()
    app.push_screen(dialog, answers.put_nowait)
    return await answers.get()


async def ask_until_done(
    app: SessionApp, form: "Form[T]", work: Callable[[T], Awaitable[Result]]
) -> Result | None:
    """Show the form until `work` succeeds with its answer, and return the result.

    After an error, the form shows it beside what was typed. Returns None if it is cancelled.
    """
    answers: asyncio.Queue[T | None] = asyncio.Queue()
    form.keep_open(answers.put_nowait)
    app.push_screen(form, lambda _: answers.put_nowait(None))
    while (answer := await answers.get()) is not None:
        try:
            result = await work(answer)
        except Cancelled:
            form.take_back()
        except (BpeError, OSError) as error:
            form.take_back(error)
        else:
            if not answers.empty():  # it was cancelled meanwhile
                return None
            form.close(None)
            return result
    return None


async def ask_until_allowed(
    app: SessionApp, form: "Form[T]", is_allowed: Callable[[T], Awaitable[bool]]
) -> T | None:
    """Show the form until it has an answer that is allowed, and return that; None if cancelled."""

    async def check(answer: T) -> T:
        if not await is_allowed(answer):
            raise Cancelled
        return answer

    return await ask_until_done(app, form, check)


async def confirm(app: SessionApp, title: str, question: str) -> bool:
    """Ask a question of yes or no."""
    from bpelab_tui.dialogs.messages import Confirm

    return bool(await ask(app, Confirm(title, question)))
