"""The form for the settings of learning."""

from typing import NamedTuple

from typing_extensions import override

from bpelab.codes import Convention
from bpelab.training.learner import LearningLimits
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice, Field, whole_number

_WORD_ENDS = {
    Convention.ATTACHED: "attached, as subword-nmt: l o w</w>",
    Convention.TEXTBOOK: "none, as in the textbook: l o w",
    Convention.SEPARATE: "apart, as it was opened: l o w </w>",
}
_LEARNABLE = (Convention.ATTACHED, Convention.TEXTBOOK)


class LearningSettings(NamedTuple):
    """The form's answer."""

    limits: LearningLimits
    convention: Convention


class SettingsForm(Form[LearningSettings]):
    """Asks when learning stops, and how words end."""

    def __init__(self, limits: LearningLimits, convention: Convention) -> None:
        self._merge_limit = Field(str(limits.merge_limit))
        self._min_frequency = Field(str(limits.min_frequency))
        offered = {_WORD_ENDS[option]: option for option in (*_LEARNABLE, convention)}
        self._convention = Choice(offered, convention)
        super().__init__(
            "Learning settings",
            {
                "merge limit": self._merge_limit,
                "min. frequency": self._min_frequency,
                "word end": self._convention,
            },
        )

    @override
    def note(self) -> str:
        return "Merges that the new settings rule out are dropped: u brings them back."

    @override
    def answer(self) -> LearningSettings:
        merge_limit = whole_number(self._merge_limit.value)
        min_frequency = whole_number(self._min_frequency.value)
        return LearningSettings(LearningLimits(merge_limit, min_frequency), self._convention.value)
