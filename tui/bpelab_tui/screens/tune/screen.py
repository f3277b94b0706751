"""The Tune screen: hold an arrow key, and watch the exact result."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from bpelab.analysis.examples import holding_unit
from bpelab.analysis.queries import Listing
from bpelab.errors import BpeError, Cancelled
from bpelab.support.display import plural
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.places import SliderName, TunePlace
from bpelab_tui.flows.rereading import POLL_SECONDS, reread_changed
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune import rows as tune_rows
from bpelab_tui.screens.tune.model import (
    Outcome,
    PlotKind,
    TuneModel,
    line_lengths,
    threshold_scale,
)
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.plot import Plot
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.sliders import Scale, Slider, Sliders
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording import workspaces as wording
from bpelab_tui.wording.tuning import out_of_reach

_SLIDERS: tuple[SliderName, ...] = ("merges", "threshold")
_LISTS: dict[Listing, tuple[str, str]] = {
    "split": ("Split", "This threshold splits nothing. Press → to raise it."),
    "rare": ("Still rare", "No unit in the output is rarer than the threshold."),
    "unknown": ("Unknown", "No held-out unit is unknown. (--held-out or o adds a dev set.)"),
}


class TuneScreen(WorkbenchScreen):
    CSS_PATH = "screen.tcss"
    NAME = "tune"
    ABOUT = (
        "Units rarer than the threshold are split back into commoner ones. Types are the distinct "
        "units of the output, the model's vocabulary; tokens are its length. Rare units are still "
        "under the threshold, but can't be split. Unk. is the share of held-out units that the "
        "training output lacks. • marks what the last move changed. The numbered lines in the plot "
        "are published rules: hints, not promises."
    )
    KEYS = (
        Key("right", "→", "move(1)", "Raise the chosen slider by one", "move", "←→"),
        Key("left", "←", "move(-1)", "Lower the chosen slider by one"),
        Key("shift+right", "Shift+→", "leap(1)", "Raise it by a large step"),
        Key("shift+left", "Shift+←", "leap(-1)", "Lower it by a large step"),
        Key("s", "s", "swap", "Choose the other slider", "slider"),
        Key("t", "t", "type_threshold", "Type a threshold", "type"),
        Key("g", "g", "type_merges", "Type a merge count"),
        Key("n", "n", "type_size", "Type a vocabulary size for the chosen slider to meet", "size"),
        Key("p", "p", "pin", "Pin this setting to compare with, or unpin it", "pin"),
        Key("y", "y", "copy", "Copy the command that reproduces this setting", "copy"),
        Key("v", "v", "toggle_plot", "Plot the units' frequencies, or the curves"),
        Key("u", "u", "next_list", "List the split, the rare or the unknown units"),
        Key("", "Enter", "try_examples", "Put the selected unit's example words in the test box"),
        Key("l", "l", "line_lengths", "Measure line lengths, with a pass over the corpus"),
        Key("right_square_bracket", "]", "language(1)", "Go to the next language"),
        Key("left_square_bracket", "[", "language(-1)", "Go to the previous language"),
        Key("space", "space", "pause", "Stop learning here, if it is still running"),
    )
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox())
        self.sliders, self.plot = Sliders(), Plot("plot")
        self.effect, self.units = Rows(id="effect", selects=False), Rows(id="units")
        self._tabs, self._notice, self._command = (TextBlock(grows=True) for _ in range(3))
        self.model = TuneModel()
        self.now: Outcome | None = None
        self._extras = Latest(self.app.tasks, self._update_extras)
        self._command_checker = Latest(self.app.tasks, self._check_command)
        self._examples: list[str] = []
        self._shared: tuple[int, int] | None = None
        self._lengths: tune_rows.Lengths | None = None
        self._measuring = ""

    @property
    def place(self) -> TunePlace:
        """This screen's part of the user's place."""
        return self.workspace.place.tune

    def _move(self, place: TunePlace) -> None:
        self.move_to(replace(self.workspace.place, tune=place))

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._command_checker.request)

    def body(self) -> ComposeResult:
        yield self._tabs
        yield self.sliders
        with Horizontal(classes="part"):
            yield Vertical(self.effect, self.units, id="left", classes="part")
            yield Vertical(self.plot, self.test_box, classes="part")
        yield self._notice
        yield self._command

    def panes(self) -> list[Widget]:
        panes = [self.units, self.test_box.rows, self.effect, self.plot]
        return [self.effect, self.plot, self.units, self.test_box.rows] if self.is_small else panes

    def state(self) -> str:
        merges = plural(self.workspace.active.cursor, "merge")
        return self._measuring or (f"learning: {merges}" if self.session.is_learning else merges)

    @property
    def _plot_kind(self) -> PlotKind:
        return "frequencies" if self.place.shows_frequencies else self.place.slider

    # ---- Updating ----

    async def update(self) -> None:
        workspace = self.workspace
        if self.session.is_learning:
            self._show_nothing("Learning… Tuning starts when it ends. Space stops it here.")
            return
        if self.now is None or self.now.tuner.codes is not workspace.active.codes:
            self._show_nothing("Working out the units…")
        try:
            work = partial(self.model.outcome, workspace, self.place.listing, self.place.search)
            now = await self.app.tasks.in_thread(work)
        except BpeError as error:
            self._show_nothing(f"{error.reason[:1].upper()}{error.reason[1:]}")
            return
        if self.now is None or self.now.after != now.after:
            self.units.select(0)
        self.now = now
        self.show_alone(None)
        self._show(now)
        self._extras.request()

    def _show_nothing(self, reason: str) -> None:
        self.now = None
        self.show_alone(self.effect)
        self.effect.label("Tune")
        self.effect.show_lines(lambda width: [], reason)
        self.sliders.show([], 0)
        self._show_tabs()
        for bar in (self._notice, self._command):
            bar.show(lambda width: [])

    def _show_tabs(self) -> None:
        workspace = self.workspace
        tabs = range(len(workspace.languages))
        actions = {
            tune_rows.language_tab(workspace, at): f"language({at - workspace.place.language})"
            for at in tabs
        }
        self._tabs.show(partial(tune_rows.tabs_line, workspace, self._shared), actions)

    def _show(self, now: Outcome) -> None:
        workspace, listing = now.workspace, self.place.listing
        codes, tokenizer = workspace.active.codes, now.tuner.tokenizer
        merges = Slider("merges", Scale(0, len(codes)), now.curve.merges)
        threshold = Slider("threshold", threshold_scale(now.curve), now.threshold or 1)
        self.sliders.show([merges, threshold], _SLIDERS.index(self.place.slider))
        self.effect.label("Effect")
        self.effect.show_lines(partial(tune_rows.effect_lines, now, self._lengths))
        if (height := self.effect.count + 2) != (
            self.effect.styles.height and self.effect.styles.height.value
        ):
            self.effect.styles.height = height
        self._show_plot(now)
        self._label_units(now)
        self.units.show(
            len(now.units),
            lambda at, width: tune_rows.unit_row(now.units[at], listing, tokenizer, width),
            partial(tune_rows.unit_header, listing),
            "No unit holds that." if self.place.search else _LISTS[listing][1],
        )
        by = now.curve.filter(now.threshold)
        traces = trace_rows.traces_of(workspace.place.test_text, tokenizer, now.curve.merges, by)
        self.test_box.rows.show_lines(
            partial(trace_rows.chain_lines, traces, tokenizer, restores=False)
        )
        self._show_tabs()
        self._notice.show(
            lambda width: tune_rows.notice_lines(now, width)[: 1 if self.is_small else 4]
        )
        self._show_command(now.command)

    def _show_command(self, command: ShellCommand | NoCommand) -> None:
        most_lines = 1 if self.is_small else self.size.height // 4
        self._command.show(partial(tune_rows.fitted_command, command, most_lines))

    async def _check_command(self) -> None:
        """The files that the command names can change on disk while the setting stays."""
        now = self.now
        if now and self.workspace.place.screen == self.NAME:
            command = await self.app.tasks.in_thread(partial(self.model.command, now.workspace))
            if self.now is now:
                self._show_command(command)

    def _show_plot(self, now: Outcome) -> None:
        kind = self._plot_kind
        heading = "and the cut" if kind == "frequencies" else f"by {kind}"
        self.plot.show(heading, self.model.ready_chart(now, kind), self.model.cursor(now, kind))

    def _label_units(self, now: Outcome) -> None:
        name, threshold = _LISTS[self.place.listing][0], wording.threshold(now.threshold)
        heading = f"{name} at {threshold} · {plural(len(now.units), 'unit')}"
        examples = f"in {', '.join(self._examples)}" if self._examples else "u: next list"
        self.units.label(heading + f" · /{self.place.search}" * bool(self.place.search), examples)

    def _find_examples(self, now: Outcome, row: int) -> list[str]:
        words = now.tuner.held_out if self.place.listing == "unknown" else now.tuner.words
        if words is None or row >= len(now.units):
            return []
        by, unit = now.curve.filter(now.threshold), now.units[row].unit
        return [
            t.word for t in holding_unit(words, now.tuner.tokenizer, now.curve.merges, by, unit)
        ]

    async def _update_extras(self) -> None:
        """What may come a moment after the figures, and gives way to the next move."""
        now, kind, in_thread = self.now, self._plot_kind, self.app.tasks.in_thread
        if now is None:
            return
        if self.model.ready_chart(now, kind) is None:
            with suppress(Cancelled):
                await in_thread(
                    partial(self.model.chart, now, kind, lambda: self._is_past(now, kind))
                )
        if self.now is not now:
            return
        self._show_plot(now)
        examples = await in_thread(partial(self._find_examples, now, self.units.index))
        if self.now is now:
            self._examples = examples
            self._label_units(now)
        if self.now is now and len(now.workspace.languages) > 1:
            self._shared = await in_thread(partial(self.model.overlap, now.workspace))
            self._show_tabs()

    def _is_past(self, then: Outcome, kind: PlotKind) -> bool:
        now = self.now
        return now is None or (now.tuner, now.threshold, self._plot_kind) != (
            then.tuner,
            then.threshold,
            kind,
        )

    @on(Rows.Moved, "#units")
    def _moved(self) -> None:
        self._extras.request()

    # ---- Moving the sliders ----

    def _set(self, slider: SliderName, value: int) -> None:
        self._move(replace(self.place, slider=slider))
        workspace = self.workspace
        if not workspace.languages or self.session.is_learning:
            return
        if slider == "threshold":
            self.session.change(workspace.with_threshold(max(value, 1)))
        else:
            self.session.change(workspace.with_cursor(value))

    def _chosen(self, now: Outcome) -> tuple[Scale, int]:
        workspace = self.workspace
        if self.place.slider == "threshold":
            return threshold_scale(now.curve), workspace.languages[
                workspace.place.language
            ].threshold or 0
        return Scale(0, len(workspace.active.codes)), workspace.active.cursor

    def action_move(self, steps: int) -> None:
        if self.now and self.workspace.languages:
            scale, value = self._chosen(self.now)
            self._set(self.place.slider, min(value + steps, scale.high))

    def action_leap(self, direction: int) -> None:
        if self.now and self.workspace.languages:
            scale, value = self._chosen(self.now)
            target = scale.value(scale.share(value) + direction / 32)
            self.action_move(direction * max(abs(target - value), 5))

    def on_sliders_set(self, event: Sliders.Set) -> None:
        slider = _SLIDERS[event.row]
        if event.value is None:
            self._move(replace(self.place, slider=slider))
        else:
            self._set(slider, event.value)

    def action_swap(self) -> None:
        other: SliderName = "merges" if self.place.slider == "threshold" else "threshold"
        self._move(replace(self.place, slider=other))

    def action_type_threshold(self) -> None:
        corpus = self.workspace.language
        self.ask_number(
            "threshold", corpus.threshold if corpus else None, partial(self._set, "threshold")
        )

    def action_type_merges(self) -> None:
        self.ask_number("merges", self.workspace.active.cursor, partial(self._set, "merges"))

    def action_type_size(self) -> None:
        async def meet(now: Outcome, slider: SliderName, size: int) -> None:
            by_merges = partial(now.tuner.merges_for, size, now.threshold)
            search = partial(now.curve.threshold_for, size) if slider == "threshold" else by_merges
            if (value := await self.app.tasks.in_thread(search)) is None:
                name = "threshold" if slider == "threshold" else "merge count"
                raise BpeError(f"{out_of_reach(name, size).capitalize()}.")
            self._set(slider, value)

        if now := self.now:
            label = f"at most how many types, by {self.place.slider}"
            self.ask_number(
                label, None, lambda size: self.app.tasks.spawn(meet(now, self.place.slider, size))
            )

    # ---- Other actions ----

    def search(self) -> tuple[str, str, Callable[[str], None]]:
        def set_text(text: str) -> None:
            self.units.select(0)
            self._move(replace(self.place, search=text))

        return "a unit", self.place.search, set_text

    def action_copy(self) -> None:
        async def copy_command() -> None:
            workspace = await reread_changed(self.app, self.workspace)
            command = await self.app.tasks.in_thread(partial(self.model.command, workspace))
            if isinstance(command, NoCommand):
                raise BpeError(tune_rows.no_command_text(command))
            self._show_command(command)
            self.copy(str(command))

        if self.now:
            self.app.tasks.spawn(copy_command())

    def action_pin(self) -> None:
        self.session.change(self.workspace.with_pin_toggled())

    def action_toggle_plot(self) -> None:
        self._move(replace(self.place, shows_frequencies=not self.place.shows_frequencies))

    def action_next_list(self) -> None:
        lists = list(_LISTS)
        following = lists[(lists.index(self.place.listing) + 1) % len(lists)]
        self.units.select(0)
        self._move(replace(self.place, listing=following))

    def action_language(self, steps: int) -> None:
        if count := len(self.workspace.languages):
            language = (self.workspace.place.language + steps) % count
            self.move_to(replace(self.workspace.place, language=language))

    @on(Rows.Chosen, "#units")
    def action_try_examples(self) -> None:
        if self.now and self.units.index < len(self.now.units):
            self.set_test_text(" ".join(self._examples) or self.now.units[self.units.index].unit[0])

    def action_line_lengths(self) -> None:
        def progress(done: int, total: int | None) -> None:
            self._measuring = f"measuring lines {done / (total or done or 1):.0%}"

        async def measure(now: Outcome, limit: int) -> None:
            ticker = self.set_interval(0.3, self.redraw_header)
            try:
                before, after = [
                    await self.app.tasks.in_thread(partial(line_lengths, now, figures, progress))
                    for figures in (now.before, now.after)
                ]
                self._lengths = tune_rows.Lengths(now, limit, (before, after))
            finally:
                ticker.stop()
                self._measuring = ""
                self.redraw()

        if (now := self.now) and not self._measuring:
            limit = self._lengths.limit if self._lengths else 100
            self.ask_number(
                "count lines longer than", limit, lambda n: self.app.tasks.spawn(measure(now, n))
            )
