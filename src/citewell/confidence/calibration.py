"""Finds a threshold that labelled questions show to hold an error rate: Learn then Test."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The chance that the labels were so lucky that a threshold is certified which does not hold.
RISK = 0.1

# The first threshold that is tested may hold so many wrong answers, and answers this share of the questions.
_FIRST_ALLOWS, _FIRST_ANSWERS = 3, 0.1
_SCALE_PRIOR = 2.0
_MOST_LABELS = 100_000


class Rung(NamedTuple):
    """An answer that a question gets at every threshold up to its score, unless a lower rung's is given first."""

    score: float
    is_right: bool


# A question's answers by rising score. A stricter threshold fails the first, and a retry may then find the next.
Ladder = Sequence[Rung]


class Point(NamedTuple):
    threshold: float
    given: int
    wrong: int

    @property
    def right(self) -> int:
        return self.given - self.wrong


def risk_curve(ladders: Sequence[Ladder]) -> list[Point]:
    """What each threshold would give, from the strictest to the loosest."""
    changes: dict[float, tuple[int, int]] = {}
    for ladder in ladders:
        for rung, above in zip(ladder, [*ladder[1:], None], strict=False):
            given, wrong = changes.get(rung.score, (0, 0))
            was_wrong = above is not None and not above.is_right
            changes[rung.score] = given + (above is None), wrong + (not rung.is_right) - was_wrong
    points, given, wrong = [], 0, 0
    for threshold in sorted(changes, reverse=True):
        given, wrong = given + changes[threshold][0], wrong + changes[threshold][1]
        points.append(Point(threshold, given, wrong))
    return points


def most_wrong(given: int, max_error: float, risk: float) -> int:
    """The most wrong answers among so many that still show the rate to hold. -1 if even none would not."""
    wrong = np.arange(given)
    steps = np.log((given - wrong) / (wrong + 1)) + math.log(max_error / (1 - max_error))
    chances = np.exp(given * math.log1p(-max_error) + np.cumsum([0, *steps]))
    return int(np.searchsorted(np.cumsum(chances), risk, side="right")) - 1


@dataclass(frozen=True)
class Calibration:
    """`is_random` says whether the questions are a fair sample, without which nothing is guaranteed."""

    ladders: Sequence[Ladder]
    is_random: bool

    @classmethod
    def of(cls, stored: Sequence[Sequence[tuple[float, bool]]], is_random: bool) -> "Calibration":
        return cls([[Rung(*rung) for rung in ladder] for ladder in stored], is_random)

    @cached_property
    def curve(self) -> list[Point]:
        return risk_curve(self.ladders)

    def certified(self, max_error: float) -> Point | None:
        """Of the thresholds that pass their test, the strictest that gives the most right answers."""
        passed = [*takewhile(lambda p: p.wrong <= most_wrong(p.given, max_error, RISK), self._sequence(max_error))]
        return max(passed, key=lambda point: (point.right, point.threshold), default=None)

    def _sequence(self, max_error: float) -> Iterator[Point]:
        """The thresholds to test, until one fails. They are chosen without a look at which answers are right.

        One is worth its risk of failing only if it may hold one more wrong answer, or is the last. The strictest
        would fail by bad luck alone, so they are left out unless they give half of all the answers.
        """
        allowed = -1
        for point in self.curve:
            most, is_last = most_wrong(point.given, max_error, RISK), point is self.curve[-1]
            is_sturdy = most >= _FIRST_ALLOWS and point.given >= _FIRST_ANSWERS * len(self.ladders)
            if is_last or (most > allowed and (is_sturdy or 2 * point.given >= self.curve[-1].given)):
                yield point
            allowed = max(allowed, most)
        # If even the last has passed, those that were passed over cost nothing to test, and one may do as well.
        yield from reversed(self.curve[:-1])

    def lowest_rate(self) -> float | None:
        """The lowest error rate, in whole per cent, that some threshold is shown to hold."""
        return next((rate / 100 for rate in range(1, 100) if self.certified(rate / 100)), None)

    def labels_needed(self, max_error: float) -> int | None:
        """About how many labels would do, if they turn out like these. None if no number would."""
        count, curve = max(len(self.ladders), 1), self.curve or [Point(0, 1, 0)]
        if all(point.wrong >= max_error * point.given for point in curve):
            return None
        needed = count
        while (needed := math.ceil(needed * 1.1)) < _MOST_LABELS:
            # A few right answers at the top of the curve say too little to extrapolate from.
            for point in curve[len(curve) // 4 :: max(len(curve) // 20, 1)] + curve[-1:]:
                given, wrong = point.given * needed // count, math.ceil(point.wrong * needed / count)
                if wrong <= most_wrong(given, max_error, RISK / 2):
                    return needed
        return None

    def chance(self, score: float) -> float:
        """The chance that an answer with this score is right, in this collection."""
        slope, shift = self._scale
        return float(_sigmoid(slope * _log_odds([score]) + shift)[0])

    @cached_property
    def _scale(self) -> NDArray[np.float64]:
        """Platt scaling, drawn towards no change so that a few labels cannot swing it."""
        rungs = [rung for ladder in self.ladders for rung in ladder]
        design = np.column_stack([_log_odds([rung.score for rung in rungs]), np.ones(len(rungs))])
        labels, unchanged = np.array([rung.is_right for rung in rungs]), np.array([1.0, 0.0])
        # A bound on the curvature, with which each step is sure to improve the fit.
        step = np.linalg.inv(design.T @ design / 4 + _SCALE_PRIOR * np.eye(2))
        weights = unchanged
        for _ in range(200):
            gradient = design.T @ (_sigmoid(design @ weights) - labels) + _SCALE_PRIOR * (weights - unchanged)
            weights = np.maximum(weights - step @ gradient, [0.05, -np.inf])
        return weights


def _log_odds(scores: Sequence[float]) -> NDArray[np.float64]:
    bounded = np.clip(scores, 1e-3, 1 - 1e-3)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _sigmoid(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
