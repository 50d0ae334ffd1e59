"""Uploaded questionnaires: taken on, read back and downloaded."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from citewell.documents.outline import Outline
from citewell.domain import Claim, HistoryEntry
from citewell.jobs.reviewing import Reviewing
from citewell.questionnaires import run
from citewell.questionnaires.checklist import for_each
from citewell.questionnaires.context import standing_alone
from citewell.questionnaires.edits import Edit
from citewell.questionnaires.fill import preview_of
from citewell.questionnaires.library import Library
from citewell.questionnaires.review import Review
from citewell.questionnaires.review_rows import closest_in
from citewell.sheets.form import Form, Format, Overrides
from citewell.sheets.reading import parse_form
from citewell.store.jobs import File, Job, Jobs
from citewell.store.tables import UNFINISHED

_FORMS_KEPT, _OUTLINES_KEPT, _ROWS_KEPT = 8, 64, 20_000
_MOST_LISTED = 200


class Questionnaire(Job):
    """`found` says how the file was read. `failed` counts the rows that ended in an error."""

    found: list[str]
    failed: int


class Choices(NamedTuple):
    """How its rows are to be answered."""

    closed_book: bool = False
    max_error: float | None = None
    style: str | None = None


@dataclass
class Questionnaires:
    """`filling` checks that rows can be answered now, and gives the means to."""

    jobs: Jobs
    library: Library
    filling: Callable[[Form, bool, run.OnEvent, float | None, str | None], run.Job]
    form_of: Callable[[str], Form] = field(init=False)

    def __post_init__(self) -> None:
        # A large workbook takes seconds to read, and neither it nor a version of a document ever changes.
        self.form_of = lru_cache(_FORMS_KEPT)(self._read)
        self._added: tuple[File, Overrides, Form] | None = None
        self._questions_of = lru_cache(_FORMS_KEPT)(lambda job_id: standing_alone(self.form_of(job_id)))
        self._outline_of = lru_cache(_OUTLINES_KEPT)(self._outline)
        self._sentences: dict[str, list[Claim]] = {}

    def add(
        self, file: File, layout: Overrides, choices: Choices, documents: Sequence[str], *, check_ready: bool
    ) -> Questionnaire:
        """With `documents`, it is a checklist for each of them."""
        form = _form_in(file, layout, documents)
        self._added = None if documents else (file, layout, form)
        if check_ready:
            self.filling(form, choices.closed_book, lambda _: None, choices.max_error, choices.style)
        options = {"layout": layout._asdict(), "documents": documents, "found": preview_of(form).found}
        total = sum(row.is_open for row in form.rows)
        return self.get(self.jobs.add(file.name, [file], total, options | choices._asdict(), len(form.rows)))

    def get(self, job_id: str) -> Questionnaire:
        job, found = self.jobs.get(job_id), self.jobs.options(job_id)["found"]
        return Questionnaire(**dict(job), found=found, failed=self.jobs.failed_rows(job_id))

    def newest(self) -> list[Job]:
        return [Job(**dict(job)) for job in self.jobs.newest(_MOST_LISTED)]

    def refill(self, job_id: str) -> Questionnaire:
        self.jobs.restart(job_id)
        return self.get(job_id)

    def reviewing(self, job_id: str, only: Collection[int] | None = None) -> Reviewing:
        """With `only`, it knows the answers of those rows alone."""
        job, stored = self.jobs.get(job_id), self.jobs.rows(job_id).all()
        rows = {at: row for at, row in enumerate(stored) if only is None or at in only}
        entries = self.library.approver.history.by_id(
            [x for row in rows.values() for x in (row.answer_id, row.edit_id) if x]
        )
        review = Review(
            self.form_of(job_id),
            {
                at: run.RowOutcome(entries.get(row.answer_id or ""), row.error)
                for at, row in rows.items()
                if row.answer_id or row.error
            },
            {at: Edit.model_validate(row.edit) for at, row in rows.items() if row.edit},
            {at: entries[row.edit_id] for at, row in rows.items() if row.edit_id in entries},
        )
        return Reviewing(
            job, review, stored, self._questions_of(job_id), self._closest, self.library, self.jobs.rows(job_id)
        )

    def download(self, job_id: str, wanted: Format | None, *, evidence: bool) -> File:
        reviewing = self.reviewing(job_id)
        is_finished = reviewing.job.status not in UNFINISHED
        return File(*reviewing.review.copy(wanted, evidence=evidence, is_finished=is_finished))

    def _read(self, job_id: str) -> Form:
        options, file = self.jobs.options(job_id), self.jobs.file(job_id, 0)
        assert file
        layout, documents, added = Overrides(**options["layout"]), options.get("documents", ()), self._added
        return (
            added[2] if added and added[:2] == (file, layout) and not documents else _form_in(file, layout, documents)
        )

    def _outline(self, version: str) -> Outline | None:
        stored = self.library.approver.approved.shelf.content(version)
        return stored[0] if stored else None

    def _closest(self, entry: HistoryEntry) -> list[Claim]:
        if len(self._sentences) > _ROWS_KEPT:
            self._sentences = {}
        if (sentences := self._sentences.get(entry.id)) is None:
            sentences = self._sentences[entry.id] = closest_in(entry.leads, self._outline_of)
        return sentences


def _form_in(file: File, layout: Overrides, documents: Sequence[str]) -> Form:
    form = parse_form(Path(file.name), file.data, layout)
    return for_each(form, documents) if documents else form
