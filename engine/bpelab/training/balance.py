"""How languages of different sizes share one table."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.words import MAX_COUNT, WordCounts, running_characters

_TEMPERATURE_DECIMALS = 2  # of the weights that a temperature gives
_GREATEST_WEIGHT = 1e12
_TOO_LARGE = "the weighted counts are too large: use weights that are closer, with fewer decimals"


class Balance(NamedTuple):
    """One of three ways to balance languages, or with the defaults none."""

    weights: tuple[float, ...] | None = None  # each language's counts are multiplied by its own
    temperature: float | None = None  # a language's share is its size to the power of 1 over this
    parity: bool = False  # the language whose dev text is longest chooses the next merge


NO_BALANCE = Balance()


class Weighting(NamedTuple):
    """Weights as whole numbers, so that no count is rounded: 1 and 2.5 are 2 and 5 over 2."""

    factors: tuple[int, ...]
    scale: int = 1  # the learner's counts are this many times the weighted ones

    @property
    def weights(self) -> tuple[float, ...]:
        """Each language's weight."""
        return tuple(factor / self.scale for factor in self.factors)


def check_balance(balance: Balance, languages: int) -> None:
    """Raise BpeError if this is no way to balance so many languages."""
    weights, temperature, parity = balance
    if (weights is not None) + (temperature is not None) + parity > 1:
        raise BpeError("weights, a temperature and parity are three choices: take one")
    if weights is not None and len(weights) != languages:
        given = plural(len(weights), "weight")
        raise BpeError(f"each language needs one weight: {given} for {languages:,}")
    if not all(0 < weight < math.inf for weight in weights or ()):
        raise BpeError("a weight must be a number above 0")
    if temperature is not None and not temperature > 0:
        raise BpeError("the temperature must be a number above 0")


def _weights_at(temperature: float, sizes: Sequence[int]) -> list[float]:
    """The weights that give each size a share of size ** (1 / temperature). The least is 1.

    >>> _weights_at(2, [900, 100])  # shares of 30 to 10, as 900 × 1 to 100 × 3
    [1.0, 3.0]
    """
    logarithms = {size: math.log(size) * (1 / temperature - 1) for size in sizes if size}
    least = min(logarithms.values(), default=0)
    above_least = [logarithms.get(size, least) - least for size in sizes]
    if not all(logarithm <= math.log(_GREATEST_WEIGHT) for logarithm in above_least):
        raise BpeError(f"a temperature of {temperature:g} makes the weights too far apart")
    return [round(math.exp(logarithm), _TEMPERATURE_DECIMALS) for logarithm in above_least]


def weighting_of(balance: Balance, texts: Sequence[WordCounts]) -> Weighting:
    """Work out each text's weight. A text's size is the number of letters in its running words."""
    check_balance(balance, len(texts))
    if balance.weights is None and balance.temperature is None:
        return Weighting((1,) * len(texts))
    from fractions import Fraction

    sizes = list(map(running_characters, texts))
    weights = balance.weights or _weights_at(balance.temperature or 1, sizes)
    exact = [Fraction(str(weight)) for weight in weights]
    scale = math.lcm(*(weight.denominator for weight in exact))
    factors = tuple(int(weight * scale) for weight in exact)
    if sum(size * factor for size, factor in zip(sizes, factors, strict=True)) > MAX_COUNT:
        raise BpeError(_TOO_LARGE)
    return Weighting(factors, scale)
