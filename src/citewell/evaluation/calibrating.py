"""Fits a collection's threshold on trials, or says why they do not suffice."""

from collections.abc import Sequence

from citewell import remedies
from citewell.confidence.calibration import RISK, Calibration
from citewell.confidence.thresholds import threshold_from
from citewell.errors import CalibrationError
from citewell.evaluation.keys import Labelled
from citewell.evaluation.results import CalibrationReport, share_of
from citewell.evaluation.reviewed import Reviewed
from citewell.evaluation.trials import Trial
from citewell.language.words import counted, percent
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.store.approvals import key_of


def fewest_labels(max_error: float) -> int:
    """If every question gets an answer, and every answer is right."""
    return Calibration([], True).labels_needed(max_error) or 0


def independent(labels: Sequence[Labelled]) -> list[Labelled]:
    """A question that is repeated is still one piece of evidence."""
    scored = [label for label in labels if not label.is_arguable]
    return [*{(key_of(label.question), label.is_confined and label.source): label for label in scored}.values()]


def check_count(reviewed: Reviewed, max_error: float, *, from_file: bool) -> None:
    """Before the questions are asked, which takes minutes."""
    if len(reviewed.labels) < (fewest := fewest_labels(max_error)):
        fix = "Label more questions" if from_file else remedies.DRAW_SAMPLE()
        raise CalibrationError(
            f"Too few labels for {percent(max_error)}: there are {len(reviewed.labels)}. It needs at least {fewest} "
            f"if all are answered rightly, and often {round(10 * fewest, -2)} or so. {fix}"
        )


def calibrated(
    trials: Sequence[Trial], reviewed: Reviewed, max_error: float, collection: str
) -> tuple[Calibration, CalibrationReport]:
    calibration = Calibration([trial.ladder for trial in trials], reviewed.is_random)
    if (point := calibration.certified(max_error)) is None:
        raise CalibrationError(f"{_why_not(calibration, max_error)} Nothing was changed.")
    warnings = []
    if not reviewed.is_random:
        warnings.append(
            "These reviews were not drawn at random, so they guarantee nothing, and can only make the default "
            f"threshold stricter. {remedies.DRAW_SAMPLE()}"
        )
    if max_error != DEFAULT_MAX_ERROR:
        usual = threshold_from(calibration, DEFAULT_MAX_ERROR)
        right = max((each.right for each in calibration.curve if each.threshold >= usual.least_score), default=0)
        answerable = sum(trial.label.key is not None for trial in trials)
        held = "" if usual.calibration else ", and that rate is not promised"
        warnings.append(
            f"These labels also set the threshold for the default rate of {percent(DEFAULT_MAX_ERROR)}. "
            f"At that rate, {right} of the {answerable} answerable questions get their right answer{held}."
        )
    if reviewed.skipped:
        warnings.append(f"Passed over in the sample, and so counted as wrong: {counted(reviewed.skipped, 'question')}.")
    if reviewed.waiting:
        warnings.append(f"Not yet reviewed, and so left out: {counted(reviewed.waiting, 'question')}.")
    return calibration, CalibrationReport(
        collection=collection,
        max_error=max_error,
        cut=round(calibration.chance(point.threshold), 4),
        labels=len(trials),
        guaranteed=reviewed.is_random,
        confidence=1 - RISK,
        wrong_share=share_of(point.wrong, point.given),
        coverage=share_of(point.right, sum(trial.label.key is not None for trial in trials)),
        lowest_max_error=calibration.lowest_rate(),
        warnings=warnings,
    )


def _why_not(calibration: Calibration, max_error: float) -> str:
    count, rate = len(calibration.ladders), percent(max_error)
    if not calibration.curve:
        return f"None of the {count} questions got an answer. Check that they are about this collection's documents."
    lowest = calibration.lowest_rate()
    instead = f" {remedies.LOOSER_RATE(lowest)}" if lowest else ""
    if needed := calibration.labels_needed(max_error):
        return f"Too few labels for {rate}: there are {count}, and it needs about {needed:,} like them.{instead}"
    return (
        f"No threshold holds {rate} on these {count} questions, and more like them would not change that. "
        f"{remedies.SEE_MISSES()}{instead}"
    )
