"""Measures and calibrates one collection, and keeps the reviews that a calibration can rest on."""

import logging
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from citewell import remedies
from citewell.confidence.thresholds import Threshold
from citewell.domain import AnswerReview, HistoryEntry
from citewell.errors import NotFoundError, UsageError
from citewell.evaluation.calibrating import calibrated, check_count, fewest_labels, independent
from citewell.evaluation.keys import Labelled, has_other_figure
from citewell.evaluation.labels import MAX_LABELS, read_labels
from citewell.evaluation.measures import measure
from citewell.evaluation.report import check_report_path, write_report
from citewell.evaluation.results import CalibrationReport, EvalReport
from citewell.evaluation.reviewed import Reviewed, from_all_reviews, from_sample
from citewell.evaluation.trials import Examiner, OnProgress, Trial
from citewell.language.words import counted
from citewell.sheets.form import Overrides
from citewell.store.approvals import Approvals
from citewell.store.calibrations import Calibrations
from citewell.store.history import History
from citewell.store.reviews import Reviews
from citewell.unicode import well_formed

_LONGEST_CORRECTION = 10_000

_log = logging.getLogger("citewell")


@dataclass(frozen=True)
class LabelFile:
    """With a `limit`, only a seeded sample of its questions is used. `as_rows` asks them as `faq` would."""

    path: Path
    layout: Overrides
    limit: int | None
    as_rows: bool

    def read(self) -> tuple[list[Labelled], list[str]]:
        if self.limit is not None and self.limit < 1:
            raise UsageError(f"Cannot use {self.limit} questions. Give a limit of 1 or more.")
        labels, notes = read_labels(self.path, self.layout)
        chosen = random.Random(0).sample(range(len(labels)), min(self.limit or MAX_LABELS, len(labels)))
        return [replace(labels[at], is_row=self.as_rows) for at in sorted(chosen)], notes


@dataclass(frozen=True)
class Evaluator:
    """`examiner` checks that questions can be answered now, and gives the means to."""

    collection: str
    history: History
    approvals: Approvals
    reviews: Reviews
    calibrations: Calibrations
    examiner: Callable[[], Examiner]

    def evaluate(self, file: LabelFile, threshold: Threshold, page: Path | None, on_progress: OnProgress) -> EvalReport:
        (labels, notes), examiner = file.read(), self.examiner()
        if page:
            check_report_path(page, file.path)
        report = measure(trials := examiner.examine(labels, threshold, on_progress), threshold, self.collection)
        report.warnings.extend(notes + _other_figures_in(trials))
        if threshold.calibration and report.curve and _is_same_set(threshold, report):
            report.warnings.append("The threshold seems fitted on these very questions, so the figures flatter it.")
        if page:
            report.warnings.extend(write_report(report, file.path, self.collection, page))
        return report.model_copy(update={"report": page})

    def calibrate(self, file: LabelFile | None, max_error: float, on_progress: OnProgress) -> CalibrationReport:
        labels, notes = file.read() if file else ([], [])
        reviewed = Reviewed(labels, is_random=True) if file else self._reviewed(max_error)
        reviewed = reviewed._replace(labels=independent(reviewed.labels))
        check_count(reviewed, max_error, from_file=file is not None)
        trials = self.examiner().examine(reviewed.labels, Threshold(max_error), on_progress)
        calibration, report = calibrated(trials, reviewed, max_error, self.collection)
        self.calibrations.save(calibration.ladders, is_random=calibration.is_random)
        report.warnings.extend(notes + _other_figures_in(trials))
        return report

    def forget(self) -> None:
        if not any(self.calibrations.stamp()):
            _log.info(f"'{self.collection}' has no calibration. For another collection, give --docs or --collection.")
        self.calibrations.forget()
        self.reviews.forget_sample()

    def review(self, answer_id: str, is_right: bool | None, correction: str) -> AnswerReview:
        entry = self.history.by_id([answer_id]).get(answer_id)
        if entry is None or entry.kind == "explain":
            raise NotFoundError(f"The history has no answer with that id. {remedies.LIST_HISTORY()}")
        if len(correction) > _LONGEST_CORRECTION:
            raise UsageError(f"The correction is longer than {_LONGEST_CORRECTION:,} characters. Shorten it.")
        if correction.strip() and is_right is not False:
            raise UsageError("Only a wrong answer takes a correction. Mark it wrong, or leave the correction out.")
        self.reviews.put(entry, is_right, well_formed(correction).replace("\0", "").strip())
        unreviewed = AnswerReview(answer_id=answer_id, right=None, correction="", in_sample=False)
        return next(iter(self.reviews.all([answer_id])), unreviewed)

    def sample(self, size: int) -> list[HistoryEntry]:
        if not 1 <= size <= MAX_LABELS:
            raise UsageError(f"Cannot draw {size} questions. Give a size from 1 to {MAX_LABELS:,}.")
        self.reviews.draw(size)
        drawn = [review for review in self.reviews.all() if review.in_sample]
        if not drawn:
            raise UsageError("A sample is drawn from the questions asked so far, and there are none. Ask some first.")
        if len(drawn) < size:
            _log.info(f"Only {counted(len(drawn), 'question')} could be drawn. 10% needs {fewest_labels(0.1)} or more.")
        entries = self.history.by_id([review.answer_id for review in drawn])
        return [entries[review.answer_id] for review in drawn if review.right is None]

    def _reviewed(self, max_error: float) -> Reviewed:
        """The random sample once it is large enough, since only that gives a guarantee. Else every review."""
        reviews = self.reviews.all()
        entries = self.history.by_id([review.answer_id for review in reviews])
        sample = from_sample(reviews, entries)
        if len(sample.labels) - sample.skipped >= max(fewest_labels(max_error), sample.skipped):
            return sample
        return from_all_reviews(reviews, entries, self.approvals.all())


def _other_figures_in(trials: list[Trial]) -> list[str]:
    doubted = [
        t.label.id for t in trials if t.answer.status == "answered" and has_other_figure(t.answer.text, t.label.key)
    ]
    warning = (
        f"Counted as wrong: {counted(len(doubted), 'answer')} with another figure than its label "
        f'({", ".join(doubted[:5])}). If both are right, list both under "answers".'
    )
    return [warning] if doubted else []


def _is_same_set(threshold: Threshold, report: EvalReport) -> bool:
    assert threshold.calibration
    fitted = [(point.given, point.wrong / point.given) for point in threshold.calibration.curve]
    return fitted == [(point.given, point.wrong_share) for point in report.curve]
