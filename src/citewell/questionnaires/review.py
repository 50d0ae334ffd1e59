"""A filled form with a reviewer's edits laid over it: row by row, and as a file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from citewell.domain import HistoryEntry
from citewell.questionnaires.checklist import checklist_file
from citewell.questionnaires.edits import UNCHECKED, Edit
from citewell.questionnaires.fill import as_json, report_of
from citewell.questionnaires.results import RowResult, kept_result, result_of
from citewell.questionnaires.run import RowOutcome
from citewell.sheets.form import WITH_CELLS, Form, Format, Row
from citewell.sheets.placing import answered_in_notes, edited_cells, held_in, may_be_answered_in_notes, whole_answer
from citewell.sheets.writing import converted, filled_copy

_NOT_YET = RowOutcome(error="Not answered yet.")


@dataclass(frozen=True)
class Review:
    """All go by the row's position. `entries` have the evidence of the `edits`."""

    form: Form
    outcomes: Mapping[int, RowOutcome]
    edits: Mapping[int, Edit]
    entries: Mapping[int, HistoryEntry]

    @property
    def has_cells(self) -> bool:
        return self.form.format in WITH_CELLS and not self.form.is_a_checklist

    def result(self, at: int) -> RowResult:
        return self._result(at, self.form.rows[at], has_cells=self.has_cells)

    def found(self, at: int) -> RowResult:
        """Before any edit."""
        return self._found(at, self.form.rows[at], has_cells=self.has_cells)

    def cells(self, at: int) -> Row:
        """The row with what its cells will hold."""
        row, edit = self.form.rows[at], self.edits.get(at)
        if edit:
            return replace(row, answer=edit.answer, notes=edit.notes)
        if (found := self.found(at)).status != "answered":
            return row
        return held_in(row, found.cells) if self.has_cells else replace(row, answer=found.text)

    def said(self, at: int) -> Row:
        """The same, but that an answer which stands in the notes counts as its answer."""
        row = self.cells(at)
        if row.answer or row.notes == self.form.rows[at].notes:
            return row
        found = self.found(at)
        has_no_verdict = found.status == "answered" and found.answer and not found.answer.yes_no
        return answered_in_notes(row) if row.notes and (has_no_verdict or may_be_answered_in_notes(row)) else row

    def copy(self, wanted: Format | None, *, evidence: bool, is_finished: bool) -> tuple[str, bytes]:
        """The filled file's name and content."""
        given, state = self.form, "-unfinished" * (not is_finished)
        if given.is_a_checklist:
            path = Path(f"{given.path.stem}-by-document{'-with-evidence' * evidence}{state}.{wanted or 'xlsx'}")
            results = [self._result(at, row, has_cells=False) for at, row in enumerate(given.rows)]
            return path.name, checklist_file(results, path, evidence=evidence)
        wanted = wanted or ("xlsx" if given.format in ("text", "pdf") else given.format)
        suffix = given.path.suffix if wanted == given.format else f".{wanted}"
        name = f"{given.path.stem}-{'with-evidence' if evidence and wanted != 'docx' else 'filled'}{state}{suffix}"
        form = converted(given, wanted, ",")
        results = [self._result(at, row, has_cells=wanted != "json") for at, row in enumerate(form.rows)]
        if wanted == "json":
            return name, as_json(report_of(results, given.path, []), evidence=evidence)
        entries = [result.as_evidence() for result in results] if evidence else []
        return name, filled_copy(form, [result.cells for result in results], entries)

    def _found(self, at: int, row: Row, *, has_cells: bool) -> RowResult:
        if not row.is_open:
            return kept_result(row, None)
        return result_of(row, self.outcomes.get(at, _NOT_YET), has_cells=has_cells)

    def _result(self, at: int, row: Row, *, has_cells: bool) -> RowResult:
        """`row` is the form's own, or that of its copy in another format."""
        found = self._found(at, row, has_cells=has_cells)
        if (edit := self.edits.get(at)) is None:
            return found
        said, entry = self.said(at), self.entries.get(at)
        answer, notes = (edit.answer, edit.notes) if row.notes_slot else (whole_answer(said), "")
        cells = edited_cells(row, replace(row, answer=answer, notes=notes))
        edited = replace(row, answer=said.answer, notes=said.notes, citations=())
        if said.answer:
            return RowResult(edited, "kept", entry.remarks if entry else UNCHECKED, entry, cells)
        return replace(kept_result(edited, None) if found.text else found, cells=cells)
