"""Adds trials up to a report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from citewell.confidence.calibration import Rung, risk_curve
from citewell.confidence.thresholds import Threshold
from citewell.evaluation.keys import Verdict
from citewell.evaluation.results import Cause, CurvePoint, EvalReport, Outcome, ScoreBin, Scored, Tally, share_of
from citewell.evaluation.trials import Trial
from citewell.language.question import parse_question

_BINS = 10
_FEW_ANSWERS = 30
_KINDS = {"value": "fact", "reason": "why", "steps": "how", "yes_no": "yesno"}
_NO_ROWS = 'yesno, key "No"'


def measure(everything: Sequence[Trial], threshold: Threshold, collection: str) -> EvalReport:
    trials = [trial for trial in everything if not trial.label.is_arguable]
    arguable = [trial.answer.status == "answered" for trial in everything if trial.label.is_arguable]
    by_kind = defaultdict(list)
    for trial in trials:
        by_kind[_kind(trial)].append(trial)
        if trial.label.key == Verdict("no"):
            by_kind[_NO_ROWS].append(trial)
    has_verdicts = any(isinstance(trial.label.key, Verdict) for trial in trials)
    not_yes = [trial.label.key != Verdict("yes") for trial in by_kind.get("yesno", []) if has_verdicts]
    shown = threshold.calibration.chance if threshold.calibration else float
    whole = tally(trials)
    bins = reliability([Rung(shown(rung.score), rung.is_right) for trial in trials for rung in trial.ladder])
    warnings = [threshold.warning] if threshold.warning else []
    if 0 < whole.wrong_share.of < _FEW_ANSWERS:
        warnings.append("With so few answers the wrong share is rough. Go by its interval, or label more questions.")
    return EvalReport(
        **dict(whole),
        collection=collection,
        max_error=threshold.max_error,
        calibrated=threshold.calibration is not None,
        by_kind={kind: tally(by_kind[kind]) for kind in sorted(by_kind)},
        always_yes=share_of(sum(not_yes), len(not_yes)),
        arguable_answered=share_of(sum(arguable), len(arguable)),
        misses=dict(Counter[Cause](trial.cause for trial in trials if trial.cause).most_common()),
        calibration_error=calibration_error(bins),
        curve=[
            CurvePoint(
                cut=round(shown(point.threshold), 4),
                given=point.given,
                wrong_share=point.wrong / point.given,
                coverage=point.right / max(whole.coverage.of, 1),
            )
            for point in risk_curve([trial.ladder for trial in trials])
        ],
        reliability=bins,
        results=[*map(_scored, everything)],
        warnings=warnings,
    )


def tally(trials: Sequence[Trial]) -> Tally:
    given, right = sum(trial.answer.status == "answered" for trial in trials), sum(trial.is_right for trial in trials)
    answerable = sum(trial.label.key is not None for trial in trials)
    wrong_share, coverage = share_of(given - right, given), share_of(right, answerable)
    return Tally(questions=len(trials), wrong_share=wrong_share, coverage=coverage)


def reliability(answers: Sequence[Rung]) -> list[ScoreBin]:
    bins = defaultdict(list)
    for answer in sorted(answers):
        bins[min(int(answer.score * _BINS), _BINS - 1)].append(answer)
    return [
        ScoreBin(
            score=fmean(answer.score for answer in alike),
            right=share_of(sum(answer.is_right for answer in alike), len(alike)),
        )
        for alike in bins.values()
    ]


def calibration_error(bins: Sequence[ScoreBin]) -> float | None:
    """The mean gap between an answer's score and how often such answers are right."""
    total = sum(each.right.of for each in bins)
    return sum(abs(each.score * each.right.of - each.right.count) for each in bins) / total if total else None


def _kind(trial: Trial) -> str:
    if trial.label.kind or isinstance(trial.label.key, Verdict):
        return trial.label.kind or "yesno"
    shape = parse_question(" ".join(trial.label.question.split())).shape
    return _KINDS.get(shape, shape)


def _scored(trial: Trial) -> Scored:
    label, answer = trial.label, trial.answer
    cited = [citation for claim in answer.claims for citation in claim.citations] if answer.reason is None else []
    refusal: Outcome = "refused" if label.key else "rightly_refused"
    given: Outcome = "right" if trial.is_right else "wrong"
    return Scored(
        id=label.id,
        question=answer.question,
        kind=_kind(trial),
        outcome="arguable" if label.is_arguable else given if answer.status == "answered" else refusal,
        cause=trial.cause,
        expected=label.expected,
        text=answer.text,
        score=answer.score,
        reason=answer.reason,
        quote=" ".join(dict.fromkeys(citation.quote for citation in cited)),
        source=", ".join(dict.fromkeys(citation.source for citation in cited)),
    )
