"""The least score that an answer needs, for the error rate that the user chose."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from citewell.answerers import assurance
from citewell.confidence import scores as score
from citewell.confidence.calibration import Calibration
from citewell.language.words import counted
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.store.calibrations import Calibrations

# No writer's answers were fitted. So at the default rate, the checks of its claims alone decide.
_WRITTEN = [0, 0.02, 0.05, DEFAULT_MAX_ERROR], [1, 0.9, 0.7, 0]
_DIGITS = 4
OUTDATED = (
    "This collection was calibrated with other models or settings, or by another version of citewell, "
    "so the default cut applies. Run citewell calibrate again."
)


@dataclass(frozen=True)
class Cut:
    """With no `least`, each group of answers has its shipped cut. `is_sole` sets those aside.

    Scores are compared as the checks give them, and shown as the `calibration` corrects them.
    """

    max_error: float = DEFAULT_MAX_ERROR
    least: float = 0
    is_sole: bool = False
    calibration: Calibration | None = None
    warning: str | None = None

    @classmethod
    def at(cls, least: float) -> "Cut":
        return cls(least=least, is_sole=True)

    def passes(self, group: str, chance: float) -> bool:
        return round(chance, _DIGITS) >= self.needed(group)

    def needed(self, group: str) -> float:
        if self.is_sole:
            return self.least
        curve = _WRITTEN if group == "written" else assurance.cuts() if group == "row" else score.cuts(group)
        return max(self.least, float(np.interp(self.max_error, *curve)))

    def shown(self, group: str, chance: float) -> float | None:
        chance = round(chance, _DIGITS)
        if self.calibration:
            return round(self.calibration.chance(chance), _DIGITS)
        return None if group == "written" and not self.is_sole else chance

    def described(self, group: str, chance: float) -> str:
        has, needs = (self.calibration.chance(x) if self.calibration else x for x in (chance, self.needed(group)))
        return f"score {has:.2f}, needs {needs:.2f}"


# What counts as a rival, or as a part of an answer, must not depend on the rate: a stricter one would hide it.
USUAL = Cut()


class Cuts:
    """The cuts of one collection, with one set of models."""

    def __init__(self, calibrations: Calibrations, default_rate: float) -> None:
        self._calibrations = calibrations
        self._default_rate = default_rate
        self._fitted = lru_cache(32)(self._fit)

    def for_rate(self, max_error: float | None) -> Cut:
        rate = self._default_rate if max_error is None else max_error
        stamp, has_other = self._calibrations.stamp()
        if stamp:
            return self._fitted(stamp, rate)
        return Cut(rate, warning=OUTDATED if has_other else None)

    def _fit(self, _stamp: str, rate: float) -> Cut:
        labels, is_random = self._calibrations.load()
        return cut_from(Calibration.of(labels, is_random), rate)


def cut_from(calibration: Calibration, rate: float) -> Cut:
    labels = counted(len(calibration.ladders), "label")
    if point := calibration.certified(rate):
        if calibration.is_random:
            return Cut(rate, point.cut, is_sole=True, calibration=calibration)
        # People review what catches their eye, so their reviews may only make the cut stricter.
        warning = f"The cut was fitted on {labels} that were not drawn at random, so it guarantees nothing."
        return Cut(rate, point.cut, calibration=calibration, warning=warning)
    lowest = calibration.lowest_rate()
    strictest = calibration.certified(lowest) if lowest else None
    shown = f" They support {lowest:.0%}, and that cut applies if it is stricter than the default." if lowest else ""
    warning = f"This collection's {labels} do not show that {percent(rate)} holds, so it is not promised.{shown}"
    return Cut(rate, strictest.cut if strictest else 0, warning=warning)


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"
