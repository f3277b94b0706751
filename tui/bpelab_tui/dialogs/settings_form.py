"""The form for the settings of learning."""

from dataclasses import replace

from typing_extensions import override

from bpelab.codes import Convention
from bpelab.schemes.trainers.registry import SUBWORD_NMT, USUAL_SIZES, scheme_name, usual_trainer
from bpelab.tokenizer import Tokenizer
from bpelab.training.learner import LearningLimits
from bpelab.training.sized_run import check_size
from bpelab.workspace.model import Workspace
from bpelab.workspace.settings import LearningSettings, settings_of
from bpelab_tui.dialogs.balance_controls import BalanceControls
from bpelab_tui.dialogs.form import Control, Form
from bpelab_tui.dialogs.trainer_controls import TrainerControls
from bpelab_tui.widgets.inputs import Choice, Field, whole_number

_EXTEND = "extend"  # in the place of a scheme's name
_WORD_ENDS = {
    Convention.ATTACHED: "attached, as subword-nmt: l o w</w>",
    Convention.TEXTBOOK: "none, as in the textbook: l o w",
    Convention.SEPARATE: "apart, as it was opened: l o w </w>",
}
_LEARNABLE = (Convention.ATTACHED, Convention.TEXTBOOK)
_NO_MINIMUM = 1  # as for the reference trainers of tokenisers with ids
_USUAL_NOTE = "Merges that the new settings rule out are dropped: u brings them back."
_SCHEME_NOTE = (
    "subword-nmt learns codes from tokenised text. The others learn from raw text, and give ids. "
    "Another scheme starts from the first merge: u goes back."
)


def _scheme_of(settings: LearningSettings) -> str:
    if settings.extends:
        return _EXTEND
    return scheme_name(settings.trainer) if settings.trainer else SUBWORD_NMT


class _SchemeControls:
    """The rows of one scheme. They show the settings if it is in force, and else its defaults."""

    def __init__(self, scheme: str, now: LearningSettings) -> None:
        is_in_force = scheme == _scheme_of(now)
        size = now.limits.merge_limit
        size_label = "new merges" if scheme == _EXTEND else "merge limit"
        self.options: TrainerControls | None = None
        if scheme in USUAL_SIZES:
            size = now.limits.vocab_size if now.trainer else USUAL_SIZES[scheme]
            size_label = "size in tokens"
            in_force = now.trainer if is_in_force else None
            self.options = TrainerControls(in_force or usual_trainer(scheme))
        usual_minimum = LearningLimits().min_frequency if scheme == SUBWORD_NMT else _NO_MINIMUM
        self.size = Field(str(size))
        self.minimum = Field(str(now.limits.min_frequency if is_in_force else usual_minimum))
        self.rows: list[tuple[str, Control]] = [
            (size_label, self.size),
            ("min. frequency", self.minimum),
            *(self.options.rows(are_usual=True) if self.options else ()),
        ]
        self.more_rows = self.options.rows(are_usual=False) if self.options else []

    def limits(self, before: LearningLimits) -> LearningLimits:
        """Return the limits that are filled in."""
        size = whole_number(self.size.value)
        limits = replace(before, min_frequency=whole_number(self.minimum.value))
        if self.options:
            return replace(limits, vocab_size=size)
        return replace(limits, merge_limit=size)


class SettingsForm(Form[LearningSettings]):
    """Asks what is learned, with which options, and when that stops."""

    AUTO_FOCUS = "#size"

    def __init__(self, workspace: Workspace) -> None:
        now = self._now = settings_of(workspace)
        active = workspace.active
        schemes = {scheme: scheme for scheme in (SUBWORD_NMT, *USUAL_SIZES)}
        if now.extends or Tokenizer.of(active.codes).pipeline:
            schemes[f"extend {(active.base or active).name}"] = _EXTEND
        self._scheme = Choice(schemes, _scheme_of(now))
        self._controls = {scheme: _SchemeControls(scheme, now) for scheme in schemes.values()}
        self._controls[self._scheme.value].size.id = "size"
        convention = now.convention if _scheme_of(now) == SUBWORD_NMT else Convention.ATTACHED
        offered = {_WORD_ENDS[option]: option for option in (*_LEARNABLE, convention)}
        self._convention = Choice(offered, convention)
        self._controls[SUBWORD_NMT].rows.append(("word end", self._convention))
        self._balance = BalanceControls(workspace)
        self._restarts = Choice({"keep them": False, "learn again from the first": True})
        self._has_learned = bool(active.codes) and not active.name
        self._shows_all = Choice({"hidden": False, "shown": True})
        super().__init__(
            "Learning settings",
            {"scheme": self._scheme},
            *(row for controls in self._controls.values() for row in controls.rows),
            *self._balance.rows,
            ("merges so far", self._restarts),
            ("more options", self._shows_all),
            *(row for controls in self._controls.values() for row in controls.more_rows),
        )

    @property
    def _chosen(self) -> _SchemeControls:
        return self._controls[self._scheme.value]

    @override
    def hidden_controls(self) -> list[Control]:
        hidden = self._balance.hidden()
        for controls in self._controls.values():
            if controls is not self._chosen:
                hidden += [control for _, control in controls.rows]
            if controls is not self._chosen or not self._shows_all.value:
                hidden += [control for _, control in controls.more_rows]
        if not self._chosen.more_rows:
            hidden.append(self._shows_all)
        if not self._has_learned or self._scheme.value != _scheme_of(self._now):
            hidden.append(self._restarts)
        return hidden

    @override
    def note(self) -> str:
        hints = {self._scheme: _SCHEME_NOTE, **self._balance.hints}
        if self._chosen.options:
            hints |= self._chosen.options.hints
        return next((hint for control, hint in hints.items() if control.has_focus), _USUAL_NOTE)

    @override
    def answer(self) -> LearningSettings:
        scheme = self._scheme.value
        limits = self._chosen.limits(self._now.limits)
        trainer = self._chosen.options.trainer() if self._chosen.options else None
        if trainer:
            check_size(trainer, limits.vocab_size)
        return LearningSettings(
            limits,
            self._convention.value if scheme == SUBWORD_NMT else self._now.convention,
            trainer,
            extends=scheme == _EXTEND,
            balance=self._balance.balance(),
            restarts=self._restarts.value,
        )
