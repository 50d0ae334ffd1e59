"""What the marks of the random sample show so far. No question is asked again for it."""

import math
from collections.abc import Mapping, Sequence
from itertools import count

from citewell.confidence.calibration import RISK, Calibration, Rung, most_wrong
from citewell.domain import AnswerReview, HistoryEntry, Result
from citewell.evaluation.calibrating import fewest_labels
from citewell.evaluation.results import Share, share_of
from citewell.evaluation.reviewed import reached_in

RATES = 0.01, 0.02, 0.05, 0.1, 0.2, 0.3


class AtARate(Result):
    """Of `questions`, so many would be answered rightly and wrongly. It `holds` if there are enough to show that."""

    max_error: float
    questions: int
    right: int
    wrong: int
    holds: bool


class SampleTally(Result):
    """`needed` is about how many more marks would show that `max_error` holds. It is null if no number would.

    The `rates` rest on the calibration if there is one, and else on the marks, which know nothing of looser rates.
    """

    max_error: float
    drawn: int
    marked: int
    wrong_share: Share
    needed: int | None
    can_calibrate: bool
    has_calibration: bool
    calibrated: bool
    rates: list[AtARate]


def tally_of(
    reviews: Sequence[AnswerReview], entries: Mapping[str, HistoryEntry], fitted: Calibration, max_error: float
) -> SampleTally:
    reached = [(review, entries[review.answer_id]) for review in reached_in(reviews) if review.answer_id in entries]
    marked = [(review, entry) for review, entry in reached if review.right is not None]
    given = [review for review, entry in marked if entry.status == "answered"]
    # As in a calibration, an answer that was passed over counts as wrong. A chat model's has no score yet.
    ladders = [[Rung(entry.score or 1, bool(review.right))] * (entry.status == "answered") for review, entry in reached]
    seen, fewest = Calibration(ladders, is_random=True), fewest_labels(max_error)
    wrong_share = share_of(sum(not review.right for review in given), len(given))
    enough = len(marked) if seen.certified(max_error) else seen.labels_needed(max_error) if given else fewest
    if enough is None and (wrong_share.low or 0) < max_error:  # the first few may have been bad luck
        answers = next(
            n for n in count(len(given), max(fewest // 20, 1)) if most_wrong(n, max_error, RISK) >= wrong_share.count
        )
        enough = math.ceil(answers * len(marked) / len(given))
    known = fitted if fitted.ladders else seen
    return SampleTally(
        max_error=max_error,
        drawn=sum(review.in_sample for review in reviews),
        marked=len(marked),
        wrong_share=wrong_share,
        needed=enough and max(enough - len(marked), not given),
        can_calibrate=len(marked) >= fewest,
        has_calibration=bool(fitted.ladders),
        calibrated=fitted.is_random and fitted.certified(max_error) is not None,
        rates=_rates(sorted({*RATES, max_error}), known) if known.curve else [],
    )


def _rates(rates: Sequence[float], calibration: Calibration) -> list[AtARate]:
    """An estimate flatters, so it is held to what the next looser rate gives."""
    found = [_at(rates[-1], calibration)]
    for each in (_at(rate, calibration) for rate in reversed(rates[:-1])):
        is_too_good = not each.holds and each.right > found[0].right
        found.insert(
            0, each.model_copy(update=found[0].model_dump(include={"right", "wrong"})) if is_too_good else each
        )
    return found


def _at(rate: float, calibration: Calibration) -> AtARate:
    certified = calibration.certified(rate)
    within = (each for each in calibration.curve if each.wrong <= rate * each.given)
    point = certified or max(within, key=lambda each: (each.right, each.threshold), default=None)
    return AtARate(
        max_error=rate,
        questions=len(calibration.ladders),
        right=point.right if point else 0,
        wrong=point.wrong if point else 0,
        holds=calibration.is_random and certified is not None,
    )
