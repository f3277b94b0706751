"""Greeting a tokeniser with ids that was just opened: its notes, or the question of its pattern."""

from dataclasses import replace
from functools import partial

from bpelab.errors import BpeError
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.opening import with_tokens_in_view
from bpelab.workbench.patterns import lacks_pattern, with_pattern
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab_tui.flows.asking import ask
from bpelab_tui.state.app import SessionApp


async def ask_for_pattern(app: SessionApp, opened: OpenTokenizer) -> None:
    """Ask for the pattern of a file of ranks, and give that tokeniser its ids."""
    from bpelab_tui.dialogs.pattern_form import PatternForm

    pattern = await ask(app, PatternForm(opened.name))
    if pattern is None:
        return
    try:
        whole = await app.tasks.in_thread(partial(with_pattern, opened, pattern))
    except BpeError as error:  # the merges stay open
        app.tell(str(error), True)
        return
    workspace = app.session.workspace
    tokenizers = tuple(whole if each is opened else each for each in workspace.tokenizers)
    app.session.change(with_tokens_in_view(replace(workspace, tokenizers=tokenizers)))


async def greet(app: SessionApp, opened: OpenTokenizer) -> None:
    """Show what the reader assumed of a tokeniser, or ask what it could not know."""
    pipeline = Tokenizer.of(opened.codes).pipeline
    if pipeline and pipeline.notes:
        app.tell(f"{opened.name}: {'; '.join(pipeline.notes)}")
    elif lacks_pattern(opened):
        await ask_for_pattern(app, opened)
