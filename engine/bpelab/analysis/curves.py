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


def useful_threshold(joint: JointTuner, merges: int, at_least: int | None) -> int:
    """A round threshold at which a plot can end, since the text has grown too long by then."""
    highest = max(joint.highest_count(merges), 1)
    longest = USEFUL_GROWTH * joint.figures(merges, joint.all_at(None)).shared.tokens
    candidates = (n for n in round_numbers() if n >= max(_LEAST_LIMIT, at_least or 0))
    limit = next(candidates)
    while limit < highest and joint.figures(merges, joint.all_at(limit)).shared.tokens < longest:
        limit = next(candidates)
    return min(limit, highest)


def threshold_curve(
    joint: JointTuner, merges: int, limit: int, between_points: Callable[[], None] = lambda: None
) -> Curve:
    """The shared figures with every language at one threshold, from off up to `limit`.

    `between_points` may raise Cancelled.
    """
    spread = np.geomspace(1, limit, _THRESHOLD_POINTS)
    points = []
    for threshold in sorted({0, limit, *(min(round(value), limit) for value in spread.tolist())}):
        between_points()
        points.append((threshold, joint.figures(merges, joint.all_at(threshold or None)).shared))
    return Curve("threshold", tuple(points), tuple(threshold_rules(joint.highest_count(merges))))


def merges_curve(
    joint: JointTuner, thresholds: Thresholds, between_points: Callable[[], None] = lambda: None
) -> Curve:
    """The shared figures from no merges up to all. The points crowd where they change fast."""
    spread = joint.merges * np.linspace(0, 1, _MERGE_POINTS) ** 2
    points = []
    for merges in sorted(set(map(round, spread.tolist()))):
        between_points()
        points.append((merges, joint.figures(merges, thresholds).shared))
    return Curve("merges", tuple(points), tuple(joint.merge_rules))
