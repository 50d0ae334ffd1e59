"""A filled form with a reviewer's edits laid over it: row by row, and as a file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from citewell.domain import Basis, Citation, Confidence, Lead, Result
from citewell.errors import UsageError
from citewell.questionnaires.checklist import checklist_file
from citewell.questionnaires.fill import as_json, report_of
from citewell.questionnaires.results import RowResult, kept_result, result_of
from citewell.questionnaires.run import RowOutcome
from citewell.sheets.evidence import Status
from citewell.sheets.form import WITH_CELLS, Form, Format, Row
from citewell.sheets.placing import can_hold, choices_of, edited_cells, held_in, lacks_letters, whole_answer
from citewell.sheets.writing import converted, filled_copy
from citewell.unicode import well_formed

_LONGEST_CELL = 32_000
_NOT_YET = RowOutcome(error="Not answered yet.")


class Edit(Result):
    """An empty answer leaves the row blank."""

    answer: str = Field(max_length=_LONGEST_CELL)
    notes: str = Field("", max_length=_LONGEST_CELL)


class ReviewRow(Result):
    """`answer` and `notes` are what the row's cells will hold. `choices` are all that its answer may be, if listed."""

    position: int
    sheet: str | None
    document: str | None
    label: str
    question: str
    status: Status | Literal["waiting", "edited"]
    answer: str
    notes: str
    choices: list[str]
    takes_notes: bool
    is_edited: bool
    is_approved: bool
    confidence: Confidence | None
    score: float | None
    max_error: float | None
    calibrated: bool
    basis: Basis | None
    remarks: str
    citations: list[Citation]
    leads: list[Lead]


@dataclass(frozen=True)
class Review:
    form: Form
    outcomes: Mapping[int, RowOutcome]
    edits: Mapping[int, Edit]

    def rows(self, approved: Collection[int]) -> list[ReviewRow]:
        return [self._described(at, at in approved) for at in range(len(self.form.rows))]

    def as_reviewed(self) -> Form:
        return replace(self.form, rows=[*map(self._as_it_stands, range(len(self.form.rows)))])

    def fitted(self, at: int, edit: Edit) -> Edit:
        """The edit in the form's own spelling. Refuses one that the row's cells cannot take."""
        row = self.form.rows[at]
        answer, notes = (well_formed(text).strip() for text in (edit.answer, edit.notes))
        if answer and (choices := choices_of(row)):
            answer = next((each for each in choices if each.strip().casefold() == answer.casefold()), "")
            if not answer:
                raise UsageError(f"That is none of the row's choices. Give one of: {', '.join(choices)[:300]}.")
        if answer and not (row.answer_slot or row.ticks) and self._has_cells:
            raise UsageError("This row has no cell that an answer can be written in. Fill it in your spreadsheet.")
        if notes and not row.notes_slot:
            raise UsageError("This row has no cell for notes. Put them in the answer.")
        if not can_hold(row, answer, notes):
            raise UsageError(f"Your text {lacks_letters(row)}")
        return Edit(answer=answer, notes=notes)

    def copy(self, wanted: Format | None, *, evidence: bool) -> tuple[str, bytes]:
        """The filled file's name and content."""
        given = self.form
        if given.is_a_checklist:
            path = Path(f"{given.path.stem}-by-document.{wanted or 'xlsx'}")
            results = [self._result(at, row, has_cells=False) for at, row in enumerate(given.rows)]
            return path.name, checklist_file(results, path, evidence=evidence)
        wanted = wanted or ("xlsx" if given.format in ("text", "pdf") else given.format)
        suffix = given.path.suffix if wanted == given.format else f".{wanted}"
        name = f"{given.path.stem}-filled{suffix}"
        form = converted(given, wanted, ",")
        results = [self._result(at, row, has_cells=wanted != "json") for at, row in enumerate(form.rows)]
        if wanted == "json":
            return name, as_json(report_of(results, given.path, []), evidence=evidence)
        entries = [result.as_evidence() for result in results] if evidence else []
        return name, filled_copy(form, [result.cells for result in results], entries)

    @property
    def _has_cells(self) -> bool:
        return self.form.format in WITH_CELLS and not self.form.is_a_checklist

    def _result(self, at: int, row: Row, *, has_cells: bool) -> RowResult:
        """`row` is the form's own, or that of its copy in another format."""
        if (edit := self.edits.get(at)) is None:
            if not row.is_open:
                return kept_result(row, None)
            return result_of(row, self.outcomes.get(at, _NOT_YET), has_cells=has_cells)
        edited = replace(row, answer=edit.answer, notes=edit.notes)
        if not row.notes_slot:
            edited = replace(edited, answer=whole_answer(edited), notes="")
        if not edited.answer:
            return replace(kept_result(edited, None), cells=edited_cells(row, edited))
        remarks = "A reviewer wrote this answer. citewell has not checked it."
        return RowResult(replace(edited, citations=()), "kept", remarks, None, edited_cells(row, edited))

    def _as_it_stands(self, at: int) -> Row:
        row = self.form.rows[at]
        result = self._result(at, row, has_cells=self._has_cells)
        if result.status != "answered":
            return result.row
        return held_in(row, result.cells) if self._has_cells else replace(row, answer=result.text)

    def _described(self, at: int, is_approved: bool) -> ReviewRow:
        row, edit = self._as_it_stands(at), self.edits.get(at)
        result = self._result(at, self.form.rows[at], has_cells=self._has_cells)
        # An edited row is still reviewed beside what the run found.
        found = replace(self, edits={})._result(at, self.form.rows[at], has_cells=self._has_cells)
        own = result.answer if result.status == "answered" else None
        is_waiting = result.status == "error" and at not in self.outcomes
        return ReviewRow(
            position=at,
            sheet=row.sheet,
            document=row.document or None,
            label=well_formed(row.label),
            question=well_formed(row.question),
            status="waiting" if is_waiting else "edited" if edit and edit.answer else result.status,
            answer=well_formed(row.answer),
            notes=row.notes,
            choices=choices_of(row),
            takes_notes=row.notes_slot is not None,
            is_edited=edit is not None,
            is_approved=is_approved,
            confidence=own.confidence if own else None,
            score=own.score if own else None,
            max_error=own.max_error if own else None,
            calibrated=bool(own and own.calibrated),
            basis=own.basis if own else None,
            remarks=result.remarks,
            citations=found.citations,
            leads=found.answer.leads if found.answer else [],
        )
