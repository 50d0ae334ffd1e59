"""The least score that an answer needs, for the error rate that the user chose."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from citewell import remedies
from citewell.confidence.calibration import Calibration
from citewell.confidence.scores import fitted
from citewell.language.words import counted, percent
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.store.calibrations import Calibrations

# Answers that share a default threshold. "narrowed" is a verdict from chosen documents, which are often silent.
Group = Literal["formal", "narrowed", "row", "written", "other"]

# The least score of a HIGH answer, and the most of one that did not pass first time.
HIGH, BELOW_HIGH = 0.95, 0.94

# Error rates and their thresholds. No writer was fitted, so at the default rate the checks of its claims alone decide.
_WRITTEN = [0, 0.02, 0.05, DEFAULT_MAX_ERROR], [1, 0.9, 0.7, 0]
_DIGITS = 4
OUTDATED = (
    "This collection was calibrated with other models or settings, or by another version of citewell, "
    "so the default threshold applies."
)


@dataclass(frozen=True)
class Threshold:
    """An answer needs `least_score` and, unless this `replaces_defaults`, the default for its group too.

    Scores are compared as the check gives them, and shown as the `calibration` corrects them.
    """

    max_error: float = DEFAULT_MAX_ERROR
    least_score: float = 0
    replaces_defaults: bool = False
    calibration: Calibration | None = None
    warning: str | None = None

    @classmethod
    def at(cls, least_score: float) -> "Threshold":
        return cls(least_score=least_score, replaces_defaults=True)

    def passes(self, group: Group, score: float) -> bool:
        return round(score, _DIGITS) >= self.needed(group)

    def needed(self, group: Group) -> float:
        if self.replaces_defaults:
            return self.least_score
        defaults = {"written": _WRITTEN, "row": fitted("rows")["thresholds"], **fitted("answers")["thresholds"]}
        return max(self.least_score, float(np.interp(self.max_error, *defaults[group])))

    def shown(self, group: Group, score: float) -> float | None:
        """A written answer's score only ranks it, until a calibration makes it a chance."""
        score = round(score, _DIGITS)
        if self.calibration:
            return round(self.calibration.chance(score), _DIGITS)
        return None if group == "written" and not self.replaces_defaults else score

    def described(self, group: Group, score: float) -> str:
        has, needs = (self.calibration.chance(x) if self.calibration else x for x in (score, self.needed(group)))
        return f"score {has:.2f}, needs {needs:.2f}"


# For what must not depend on the rate, such as whether an answer is credible enough to count as a rival.
DEFAULT_THRESHOLD = Threshold()


class Thresholds:
    """The thresholds of one collection, with one set of models."""

    def __init__(self, calibrations: Calibrations, default_rate: float) -> None:
        self._calibrations = calibrations
        self._default_rate = default_rate
        self._fitted = lru_cache(32)(self._fit)

    def for_rate(self, max_error: float | None) -> Threshold:
        rate = self._default_rate if max_error is None else max_error
        stamp, has_other = self._calibrations.stamp()
        if stamp:
            return self._fitted(stamp, rate)
        return Threshold(rate, warning=f"{OUTDATED} {remedies.CALIBRATE_AGAIN()}" if has_other else None)

    def _fit(self, _stamp: str, rate: float) -> Threshold:
        return threshold_from(Calibration.of(*self._calibrations.load()), rate)


def threshold_from(calibration: Calibration, rate: float) -> Threshold:
    labels = counted(len(calibration.ladders), "label")
    if point := calibration.certified(rate):
        if calibration.is_random:
            return Threshold(rate, point.threshold, replaces_defaults=True, calibration=calibration)
        # People review what catches their eye, so their reviews may only make the threshold stricter.
        warning = f"The threshold was fitted on {labels} that were not drawn at random, so it guarantees nothing."
        return Threshold(rate, point.threshold, calibration=calibration, warning=warning)
    lowest = calibration.lowest_rate()
    strictest = calibration.certified(lowest) if lowest else None
    shown = f" The strictest rate that they can promise is {lowest:.0%}." if lowest else ""
    warning = (
        f"The {counted(len(calibration.ladders), 'question')} that this collection was calibrated on do not show that "
        f"{percent(rate)} holds, so it is not promised.{shown} {remedies.DRAW_SAMPLE()}"
    )
    return Threshold(rate, strictest.threshold if strictest else 0, warning=warning)
