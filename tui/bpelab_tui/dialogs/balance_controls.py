"""The rows of the settings form that balance the languages."""

from bpelab.training.balance import NO_BALANCE, Balance, check_balance
from bpelab.workbench.course import require_dev_texts
from bpelab.workspace.model import Workspace
from bpelab_tui.dialogs.form import Control
from bpelab_tui.widgets.inputs import Choice, Field, real_number
from bpelab_tui.wording.learning import trained_names

_USUAL_TEMPERATURE = 5.0
_HINTS = {
    "none": "The commonest pair of all the text merges, so a small language gets few merges.",
    "weights": "Each language's counts are multiplied by its weight.",
    "temperature": "Each language's share is its size to the power 1/T: above 1, they even out.",
    "parity": "The language whose held-out text is longest chooses each merge. "
    "Those texts must be translations of each other.",
}


def _way_of(balance: Balance) -> str:
    if balance.parity:
        return "parity"
    if balance.weights:
        return "weights"
    return "temperature" if balance.temperature else "none"


def _typed(number: float) -> str:
    return repr(number).removesuffix(".0")


class BalanceControls:
    """The controls for the balance, which start as the workspace has it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._names = trained_names(workspace)
        balance = workspace.balance_of_trained
        self._way = Choice({way: way for way in _HINTS}, _way_of(balance))
        self._weights = Field(" ".join(map(_typed, balance.weights or [1.0] * len(self._names))))
        self._temperature = Field(_typed(balance.temperature or _USUAL_TEMPERATURE))
        self.rows: list[tuple[str, Control]] = [
            ("balance", self._way),
            ("  weights", self._weights),
            ("  temperature", self._temperature),
        ]

    def hidden(self) -> list[Control]:
        """List the controls that mean nothing now. One language needs none."""
        if len(self._names) < 2:
            return [control for _, control in self.rows]
        fields = {"weights": self._weights, "temperature": self._temperature}
        return [field for way, field in fields.items() if way != self._way.value]

    @property
    def hints(self) -> dict[Control, str]:
        """What to say of each control."""
        return {
            self._way: _HINTS[self._way.value],
            self._weights: f"One for each of {', '.join(self._names)}, with spaces between.",
            self._temperature: _HINTS["temperature"],
        }

    def _of_trained(self) -> Balance:
        way = self._way.value
        if way == "weights":
            return Balance(weights=tuple(map(real_number, self._weights.value.split())))
        if way == "temperature":
            return Balance(temperature=real_number(self._temperature.value))
        return Balance(parity=True) if way == "parity" else NO_BALANCE

    def balance(self) -> Balance:
        """Return the balance, as a workspace keeps it. Raises BpeError if it can't be had."""
        workspace = self._workspace
        balance = self._of_trained()
        if balance == workspace.balance_of_trained:
            return workspace.balance
        check_balance(balance, len(self._names))
        if balance.parity:
            require_dev_texts(workspace)
        if balance.weights is None:
            return balance
        weights = dict(zip(workspace.trained_languages, balance.weights, strict=True))
        return Balance(tuple(weights.get(index, 1.0) for index in range(len(workspace.languages))))
