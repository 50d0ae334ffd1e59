"""What an evaluation and a calibration report."""

import math
from pathlib import Path
from typing import Literal

from citewell.domain import Reason, Result

Cause = Literal["retrieval", "reading", "gate", "unknown"]
Outcome = Literal["right", "wrong", "refused", "rightly_refused", "arguable"]

_Z = 1.96


class Share(Result):
    """`low` and `high` are its 95% Wilson interval. All three are None for a share of nothing."""

    count: int
    of: int
    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "none"
        return f"{self.value:.1%} ({self.count:,} of {self.of:,}; {self.low:.0%} to {self.high:.0%})"


def share_of(count: int, of: int) -> Share:
    if not of:
        return Share(count=count, of=of)
    middle = (count + _Z**2 / 2) / (of + _Z**2)
    half = _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4) / (of + _Z**2)
    return Share(count=count, of=of, value=count / of, low=max(middle - half, 0), high=min(middle + half, 1))


class Tally(Result):
    """`wrong_share` is of the answers given. `coverage` is right answers, of the questions that have one."""

    questions: int
    wrong_share: Share
    coverage: Share


class CurvePoint(Result):
    cut: float
    given: int
    wrong_share: float
    coverage: float


class ScoreBin(Result):
    """Answers of about the same score, and how many of them are right."""

    score: float
    right: Share


class Scored(Result):
    """One question. `cause` is set for a miss: a wrong answer, or a refusal where there is an answer."""

    id: str
    question: str
    kind: str
    outcome: Outcome
    cause: Cause | None
    expected: str
    text: str
    score: float | None
    reason: Reason | None
    quote: str
    source: str


class EvalReport(Tally):
    """`always_yes` is the wrong share of saying "Yes" to every yes/no question."""

    collection: str
    max_error: float
    calibrated: bool
    by_kind: dict[str, Tally]
    always_yes: Share
    arguable_answered: Share
    misses: dict[Cause, int]
    calibration_error: float | None
    curve: list[CurvePoint]
    reliability: list[ScoreBin]
    results: list[Scored]
    warnings: list[str]
    report: Path | None = None


class CalibrationReport(Result):
    """The shares are those of the labels themselves, at the threshold `cut`."""

    collection: str
    max_error: float
    cut: float
    labels: int
    guaranteed: bool
    confidence: float
    wrong_share: Share
    coverage: Share
    lowest_max_error: float | None
    warnings: list[str]
