"""The app under Textual's Pilot, with waits that end when its work does."""

import asyncio
from contextlib import asynccontextmanager

from textual.events import Key
from textual.keys import key_to_character

from bpelab import Convention
from bpelab.storage.state_folder import StateFolder
from bpelab.training.learner import LearningLimits
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.roles import TEXTBOOK, Request
from bpelab_tui.app import Workbench
from bpelab_tui.state.app import Launch
from tests.tui.textual_private import key_for, messages_of, strips_of

PATIENCE = 3000


def make_app(*items, resume=False, symbols=10_000, convention=Convention.ATTACHED, **more):
    """An item is a path, or a role and its value. `more` are fields of the request."""
    items = tuple(item if isinstance(item, tuple) else ("auto", str(item)) for item in items)
    request = Request(items or TEXTBOOK, LearningLimits(symbols), convention, **more)
    return Workbench(Launch(request, CorpusLoader(), StateFolder().latest() if resume else None))


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def workspace(self):
        return self.app.session.workspace

    @property
    def text(self):
        return "\n".join(strip.text for strip in strips_of(self.app))

    @property
    def messages(self):
        return " ".join(messages_of(self.app))

    def pane(self, selector):
        region = self.app.screen.query_one(selector).region
        strips = strips_of(self.app)[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text for strip in strips)

    def rows(self, selector):
        """A pane's lines inside its border, with single spaces."""
        lines = self.pane(selector).split("\n")[1:-1]
        return [row for line in lines if (row := " ".join(line.strip("│▸┃ ").split()))]

    async def until(self, condition):
        for _ in range(PATIENCE):
            if condition in self.text if isinstance(condition, str) else condition():
                return
            await self.pilot.pause(0.01)
        raise AssertionError(f"never saw {condition!r} in:\n{self.text}")

    async def settle(self):
        """Until all work is done, or it waits for an answer or for the next paced merge."""

        def is_waiting():
            app = self.app
            is_asking = len(app.screen_stack) > 1 and type(app.screen).__name__ != "Loading"
            is_paced = app.session.is_learning and self.workspace.place.learn.pace
            is_drawn = not (app.has_pending_messages or app.has_queued_input or app.is_acting)
            return is_drawn and (app.tasks.is_idle or is_asking or is_paced)

        # Finished work can post a message that starts more, so the calm must last a turn.
        await self.pilot.pause()
        while True:
            await self.until(is_waiting)
            await self.pilot.pause(0.01)
            if is_waiting():
                return

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    def burst(self, keys):
        for key in keys:
            self.app.post_message(Key(key, key_to_character(key)))

    async def type(self, text, key="enter"):
        for char in text:
            self.app.post_message(key_for(char))
            await asyncio.sleep(0)
        await self.settle()
        await self.press(*filter(None, [key]))


@asynccontextmanager
async def using(*items, size=(80, 24), **settings):
    async with make_app(*items, **settings).run_test(size=size, notifications=False) as pilot:
        user = User(pilot)
        await user.until(
            lambda: user.workspace.languages or user.workspace.active.name or user.app.is_leaving
        )
        await user.settle()
        yield user
