"""The figures at a spread of settings, for plotting."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

import numpy as np

from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import JointTuner, Thresholds
from bpelab.analysis.rules import Rule, threshold_rules

USEFUL_GROWTH = 1.25  # hardly anyone would take a threshold that makes the text longer than this
_LEAST_LIMIT = 10
_THRESHOLD_POINTS = 40
_MERGE_POINTS = 25


@dataclass(frozen=True)
class Curve:
    """The figures as one setting varies. A threshold of 0 stands for off."""

    varies: Literal["merges", "threshold"]
    points: tuple[tuple[int, Figures], ...]
    rules: tuple[Rule, ...]


def round_numbers() -> Iterator[int]:
    """1, 2, 5, 10, 20, 50 and so on."""
    return (digit * 10**power for power in count() for digit in (1, 2, 5))


def round_limit(tokens: Callable[[int | None], int], highest: int, at_least: int | None) -> int:
    """The first round threshold at which `tokens` has grown too much, or else the highest count."""
    highest = max(highest, 1)
    longest = USEFUL_GROWTH * tokens(None)
    candidates = (n for n in round_numbers() if n >= max(_LEAST_LIMIT, at_least or 0))
    limit = next(candidates)
    while limit < highest and tokens(limit) < longest:
        limit = next(candidates)
    return min(limit, highest)


def useful_threshold(joint: JointTuner, merges: int, at_least: int | None) -> int:
    """A round threshold at which a plot can end, since the text has grown too long by then."""

    def tokens(threshold: int | None) -> int:
        return joint.figures(merges, joint.all_at(threshold)).shared.tokens

    return round_limit(tokens, joint.highest_count(merges), at_least)


def threshold_points(limit: int) -> list[int]:
    """The thresholds to plot, from 0 up to `limit`."""
    spread = np.geomspace(1, limit, _THRESHOLD_POINTS)
    return sorted({0, limit, *(min(round(value), limit) for value in spread.tolist())})


def merge_points(merges: int) -> list[int]:
    """The merge counts to plot. They crowd where the figures change fast."""
    spread = merges * np.linspace(0, 1, _MERGE_POINTS) ** 2
    return sorted(set(map(round, spread.tolist())))


def threshold_curve(
    joint: JointTuner, merges: int, limit: int, between_points: Callable[[], None] = lambda: None
) -> Curve:
    """The shared figures with every language at one threshold, from off up to `limit`.

    `between_points` may raise Cancelled.
    """
    points = []
    for threshold in threshold_points(limit):
        between_points()
        points.append((threshold, joint.figures(merges, joint.all_at(threshold or None)).shared))
    return Curve("threshold", tuple(points), tuple(threshold_rules(joint.highest_count(merges))))


def merges_curve(
    joint: JointTuner, thresholds: Thresholds, between_points: Callable[[], None] = lambda: None
) -> Curve:
    """The shared figures from no merges up to all."""
    points = []
    for merges in merge_points(joint.merges):
        between_points()
        points.append((merges, joint.figures(merges, thresholds).shared))
    return Curve("merges", tuple(points), tuple(joint.merge_rules))
