"""Numbers along a line: where each lies, and which ones get a tick."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """A range of numbers, spread from 0 to 1 evenly, or by the logarithm of one more than each."""

    low: float
    high: float
    is_log: bool = False

    def _measure(self, value: float) -> float:
        return math.log1p(value) if self.is_log else value

    def place(self, value: float) -> float:
        """Where a value lies. One outside the range lies under 0 or over 1."""
        if self.high <= self.low:
            return 1.0
        low, high = self._measure(self.low), self._measure(self.high)
        return (self._measure(value) - low) / (high - low)

    def share(self, value: float) -> float:
        """Where a value lies, kept within 0 to 1."""
        return max(0.0, min(self.place(value), 1.0))

    def value(self, share: float) -> int:
        """The whole number nearest to a place from 0 to 1."""
        low, high = self._measure(self.low), self._measure(self.high)
        measure = low + max(0.0, min(share, 1.0)) * (high - low)
        return min(int(self.high), round(math.expm1(measure) if self.is_log else measure))

    def ticks(self, most: int) -> list[float]:
        """At most `most` round numbers in the range, which should be 2 or more."""
        if self.is_log:
            return self._log_ticks(most)
        if self.high <= self.low:
            return [self.low]
        power = math.floor(math.log10((self.high - self.low) / most))
        steps = [digit * 10.0**exponent for exponent in (power, power + 1) for digit in (1, 2, 5)]
        for step in [*steps, 10.0 ** (power + 2)]:
            # Rounded, or 0.3 / 0.1 would fall just short of 3.
            first, last = round(self.low / step, 9), round(self.high / step, 9)
            multiples = range(math.ceil(first), math.floor(last) + 1)
            if len(multiples) <= most:
                break
        return [round(multiple * step, 12) for multiple in multiples]

    def _log_ticks(self, most: int) -> list[float]:
        powers = [10**power for power in range(len(str(int(self.high))))]
        ticks: list[float] = []
        for digits in ((1, 2, 5), (1,)):
            round_numbers = [0, *(digit * power for power in powers for digit in digits)]
            ticks = [number for number in round_numbers if self.low <= number <= self.high]
            if len(ticks) <= most:
                return ticks
        return ticks[:: math.ceil(len(ticks) / most)]

    def on_rows(self, rows: int) -> "tuple[Scale, list[float]]":
        """The least even scale around this one whose ticks fall exactly on rows, and those ticks.

        There must be two rows or more. Ticks are at least two rows apart, if there is room.
        """
        span = self.high - self.low or abs(self.low) / 100 or 0.01
        power = math.floor(math.log10(span / rows))
        steps = [
            digit * 10.0**exponent for exponent in range(power, power + 4) for digit in (1, 2, 5)
        ]
        fitting = []
        for step in steps:
            first = math.floor(round(self.low / step, 9))
            for apart in range(min(2, rows - 1), rows):
                top = (first + (rows - 1) / apart) * step
                if round(top - self.low - span, 12) >= 0:
                    multiples = range(first, first + (rows - 1) // apart + 1)
                    ticks = [round(multiple * step, 12) for multiple in multiples]
                    fitting.append((Scale(ticks[0], top), ticks))
        # A scale is worth a little more width for each tick that it has.
        return min(fitting, key=lambda fit: (fit[0].high - fit[0].low) * (1 + 1 / len(fit[1])))

    def widened(self, most_ticks: int) -> "Scale":
        """The least even scale around this one that begins and ends on a tick."""
        low, high = self.low, self.high
        if high <= low:
            high = low + (abs(low) / 100 or 0.01)
        power = math.floor(math.log10((high - low) / most_ticks))
        while True:
            for digit in (1, 2, 5):
                step = digit * 10.0**power
                first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
                if last - first < max(most_ticks, 3):
                    return Scale(round(first * step, 12), round(last * step, 12))
            power += 1


def brief(number: float) -> str:
    """A tick's number in few characters: `500`, `8k`, `2.5M`."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.5g}{suffix}"
    return f"{number:.5g}"
