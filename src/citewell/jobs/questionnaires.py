"""Uploaded questionnaires: taken on, then reviewed, approved and downloaded."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from citewell.domain import ApprovalReport
from citewell.errors import NotFoundError, UsageError
from citewell.questionnaires import run
from citewell.questionnaires.approve import approved_positions, standing_alone
from citewell.questionnaires.checklist import for_each
from citewell.questionnaires.fill import preview_of
from citewell.questionnaires.review import Edit, Review, ReviewRow
from citewell.sheets.form import Form, Format, Overrides
from citewell.sheets.reading import parse_form
from citewell.store.approvals import Approvals
from citewell.store.history import History
from citewell.store.jobs import File, Job, Jobs

_FORMS_KEPT = 8
_MOST_LISTED = 200


class Questionnaire(Job):
    """`found` says how the file was read. `failed` counts the rows that ended in an error."""

    found: list[str]
    failed: int


@dataclass
class Questionnaires:
    """`filling` checks that rows can be answered now, and gives the means to."""

    jobs: Jobs
    history: History
    approvals: Approvals
    filling: Callable[[Form, bool, run.OnEvent, float | None], run.Job]
    approving: Callable[[Form, str], ApprovalReport]
    form_of: Callable[[str], Form] = field(init=False)

    def __post_init__(self) -> None:
        # A large workbook takes seconds to read, and its file never changes.
        self.form_of = lru_cache(_FORMS_KEPT)(self._read)

    def add(
        self,
        file: File,
        layout: Overrides,
        max_error: float | None,
        documents: Sequence[str],
        *,
        closed_book: bool,
        check_ready: bool,
    ) -> Questionnaire:
        """With `documents`, it is a checklist for each of them."""
        form = _form_in(file, layout, documents)
        if check_ready:
            self.filling(form, closed_book, lambda _: None, max_error)
        options = {
            "layout": layout._asdict(),
            "closed_book": closed_book,
            "max_error": max_error,
            "documents": documents,
            "found": preview_of(form).found,
        }
        total = sum(row.is_open for row in form.rows)
        return self.get(self.jobs.add(file.name, [file], total, options, len(form.rows)))

    def get(self, job_id: str) -> Questionnaire:
        job, found = self.jobs.get(job_id), self.jobs.options(job_id)["found"]
        return Questionnaire(**dict(job), found=found, failed=self.jobs.failed_rows(job_id))

    def newest(self) -> list[Job]:
        return [Job(**dict(job)) for job in self.jobs.newest(_MOST_LISTED)]

    def refill(self, job_id: str) -> Questionnaire:
        self.jobs.restart(job_id)
        return self.get(job_id)

    def rows(self, job_id: str) -> list[ReviewRow]:
        review = self._review(job_id)
        return review.rows(approved_positions(review.as_reviewed(), self.approvals))

    def edit(self, job_id: str, position: int, edit: Edit | None) -> ReviewRow:
        """None gives the row its own answer back. What was approved from this row must not outlive its answer."""
        review = self._review(job_id)
        self._check_positions(review, [position])
        self.jobs.edit_row(job_id, position, review.fitted(position, edit).model_dump() if edit else None)
        was_approved = position in approved_positions(review.as_reviewed(), self.approvals)
        if not (row := self.rows(job_id)[position]).is_approved and was_approved:
            self.approvals.withdraw(standing_alone(review.form)[position], _path_of(review.form))
        return row

    def withdraw(self, job_id: str, position: int) -> ReviewRow:
        review = self._review(job_id)
        self._check_positions(review, [position])
        self.approvals.withdraw(standing_alone(review.form)[position], None)
        return self.rows(job_id)[position]

    def approve(self, job_id: str, positions: Collection[int] | None) -> ApprovalReport:
        review = self._review(job_id)
        self._check_positions(review, positions or ())
        form = review.as_reviewed()
        chosen = range(len(form.rows)) if positions is None else positions
        if not any(form.rows[at].answer for at in chosen):
            raise UsageError("There is no answer to approve. Write one first.")
        # The other rows stay, without their answers, since an "If so" needs the question before it.
        rows = [row if at in chosen else replace(row, answer="", notes="") for at, row in enumerate(form.rows)]
        report = self.approving(replace(form, rows=rows), _path_of(form))
        others = {row.label for at, row in enumerate(rows) if at not in chosen}
        return report.model_copy(update={"skipped": [each for each in report.skipped if each.source not in others]})

    def download(self, job_id: str, wanted: Format | None, *, evidence: bool) -> File:
        return File(*self._review(job_id).copy(wanted, evidence=evidence))

    def _read(self, job_id: str) -> Form:
        options, file = self.jobs.options(job_id), self.jobs.file(job_id, 0)
        assert file
        return _form_in(file, Overrides(**options["layout"]), options.get("documents", ()))

    def _review(self, job_id: str) -> Review:
        self.jobs.get(job_id)
        stored = self.jobs.rows(job_id)
        answers = self.history.by_id([row.answer_id for row in stored if row.answer_id])
        outcomes = {
            at: run.RowOutcome(answers.get(row.answer_id or ""), row.error)
            for at, row in enumerate(stored)
            if row.answer_id or row.error
        }
        return Review(
            self.form_of(job_id), outcomes, {at: Edit(**row.edit) for at, row in enumerate(stored) if row.edit}
        )

    def _check_positions(self, review: Review, positions: Collection[int]) -> None:
        if any(not 0 <= at < len(review.form.rows) for at in positions):
            raise NotFoundError(f"There is no such row. Give a position from 0 to {len(review.form.rows) - 1}.")


def _form_in(file: File, layout: Overrides, documents: Sequence[str]) -> Form:
    form = parse_form(Path(file.name), file.data, layout)
    return for_each(form, documents) if documents else form


def _path_of(form: Form) -> str:
    return f"uploads/{form.path.name}"
