"""The pane that shows each language's length as learning goes on."""

from collections import Counter
from collections.abc import Sequence

from bpelab.engine import PlanSnapshot
from bpelab.support.display import text_width, visible
from bpelab.training.languages import Standing
from bpelab.training.stepper import NO_TURN
from bpelab_tui.widgets.spans import Line, bar, fit, right, width_of

_LONGEST_NAME = 12
_SHORTEST_NAME = 3


class LanguageRows:
    """One row for each language: its tokens, a figure with its bar, and under parity its merges.

    Held-out texts are compared with the shortest. Training texts differ in size, so their figure
    is tokens per word.
    """

    def __init__(self, now: PlanSnapshot, names: Sequence[str], are_held_out: bool) -> None:
        self._now = now
        self._names = names
        self._are_held_out = are_held_out
        self._takes_turns = now.turn != NO_TURN
        self._turns = Counter(now.turns[: now.cursor])
        standing = Standing(now.lengths, floors=now.floors)
        self._held_back = standing.held_back() if self._takes_turns else []
        divisors = [min(now.lengths, default=1)] * len(names) if are_held_out else now.floors
        self._figures = [
            length / max(divisor, 1) for length, divisor in zip(now.lengths, divisors, strict=True)
        ]

    @property
    def heading(self) -> str:
        """The pane's title."""
        return f"{'Held-out' if self._are_held_out else 'Training'} tokens"

    @property
    def footing(self) -> str:
        """What the columns after the tokens are."""
        if self._takes_turns:
            return "× shortest · merges · ◂ next"
        return "× the shortest" if self._are_held_out else "per word"

    def __len__(self) -> int:
        return len(self._names) + (1 if self._held_back else 0)

    def row(self, language: int, width: int) -> Line:
        """Draw a language's row, or after the last what `!` means."""
        if language == len(self._names):
            return [("! has too many words to catch up", "warn")]
        now = self._now
        is_next = language == now.turn and not now.stopped
        figure = self._figures[language]
        line: Line = []
        if self._held_back:
            line.append(("!" if language in self._held_back else " ", "warn bold"))
        line.append((" ", ""))
        line.append(right(f"{now.lengths[language]:,}", len(f"{max(now.lengths):,}")))
        line.append(right(f"{figure:.2f}", len(f" {max(self._figures):.2f}"), "dim"))
        if self._takes_turns:
            line.append(right(f"{self._turns[language]:,}", len(f"{now.cursor:,}") + 1))
            line.append(("◂" if is_next else " ", "accent bold"))
        widest = max(text_width(visible(name)) for name in self._names)
        name_width = min(widest, _LONGEST_NAME, max(_SHORTEST_NAME, width - width_of(line)))
        line = [
            *fit([(self._names[language], "accent bold" if is_next else "")], name_width),
            *line,
        ]
        room = width - width_of(line) - 1
        if room > 0:
            line.append((f" {bar(figure / (max(self._figures) or 1), room)}", "second"))
        return line
