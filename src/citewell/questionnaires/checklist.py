"""One list of questions, asked of each document alone. Each pair is a row, and runs like any questionnaire's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from citewell.domain import FaqReport
from citewell.errors import UsageError
from citewell.language.words import counted
from citewell.outputs import check_output, write_output
from citewell.questionnaires.context import plan_of
from citewell.questionnaires.fill import as_json, on_saved, report_of
from citewell.questionnaires.results import RowResult, result_of
from citewell.questionnaires.run import Job, Run
from citewell.sheets.form import Form, Row
from citewell.sheets.grid_of_answers import grid_lines, grid_workbook

MAX_CELLS = 20_000
_SUFFIXES = ".xlsx", ".csv", ".tsv", ".json"


def for_each(form: Form, documents: Sequence[str]) -> Form:
    """Any answers that the file has are about none of these documents, and are left out."""
    size = f"{counted(len(form.rows), 'question')} for each of {counted(len(documents), 'document')}"
    if len(form.rows) * len(documents) > MAX_CELLS:
        raise UsageError(f"That is {size}, and the limit is {MAX_CELLS:,} answers. Choose fewer documents.")
    rows = [Row(row.number, row.question, row.ref, row.sheet, document=name) for name in documents for row in form.rows]
    return replace(form, rows=rows, found=[f"{size}.", *form.omissions], headers={})


def fill_checklist(job: Job, form: Form, named: Path | None, *, evidence: bool) -> FaqReport:
    name = f"{form.path.stem}-by-document.xlsx"
    path = Path("outputs", name) if named is None else named / name if named.is_dir() else named
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"Cannot write {path}. End its name with .xlsx, .csv or .json.")
    check_output(path, form.path)
    outcomes = Run(job, plan_of(form.rows)).outcomes()
    results = [result_of(row, outcomes[at], has_cells=False) for at, row in enumerate(form.rows)]
    report = report_of(results, path, [*form.warnings, *on_saved(outcomes.values())])
    data = checklist_file(results, path, evidence=evidence)
    # A run on other documents, or one without the evidence, is no newer copy of the same table.
    subject = repr([str(form.path.resolve()), sorted({row.document for row in form.rows}), evidence])
    report.warnings.extend(write_output(path, data, subject))
    return report


def checklist_file(results: Sequence[RowResult], path: Path, *, evidence: bool) -> bytes:
    """In the format that the path's suffix names."""
    if (suffix := path.suffix.lower()) == ".json":
        return as_json(report_of(results, path, []), evidence=evidence)
    entries = [result.as_evidence()._replace(sheet=result.row.document) for result in results]
    if suffix == ".xlsx":
        return grid_workbook(entries, evidence=evidence)
    return grid_lines(entries, "\t" if suffix == ".tsv" else ",", evidence=evidence)
