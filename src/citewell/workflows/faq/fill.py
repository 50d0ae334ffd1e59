"""Fills a file of questions, from reading it to writing the copy."""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path

from citewell.domain import FaqReport, FormPreview, FormQuestion
from citewell.english import counted
from citewell.sheets.form import Form, Overrides, Row
from citewell.sheets.placing import copied_cells, whole_answer
from citewell.sheets.writing import converted, filled_copy
from citewell.workflows.faq.context import plan_of
from citewell.workflows.faq.output import Output
from citewell.workflows.faq.provenance import Provenance
from citewell.workflows.faq.results import RowResult, kept_result, result_of
from citewell.workflows.faq.run import Job, Run
from citewell.workflows.outputs import check_writable


def preview_of(form: Form) -> FormPreview:
    kept = sum(bool(row.answer) for row in form.rows)
    already = [f"Already answered, and left as they are: {counted(kept, 'row')}."] if kept else []
    return FormPreview(found=[*form.found, *already], questions=[*map(described, form.rows)])


def described(row: Row) -> FormQuestion:
    return FormQuestion(sheet=row.sheet, row=row.number, ref=row.ref, question=row.question, answer=whole_answer(row))


def fill(job: Job, given: Form, overrides: Overrides, named: Path | None, *, evidence: bool) -> FaqReport:
    output = Output(given, named)
    check_writable(output.path)
    form = converted(given, output.format, "\t" if output.path.suffix.lower() == ".tsv" else ",")
    edited = output.reviewed_rows(form, overrides if output.format == given.format else Overrides(), job.history)
    # The customer's copy must say what its input says, even where an answer was taken out of the input.
    reviewed = {at: row for at, row in edited.items() if evidence and form.rows[at].is_open}
    warnings = []
    if reviewed:
        warnings.append(f"Kept your edits in {output.path} to {_named(reviewed.values())}.")
    if differing := [row for at, row in edited.items() if at not in reviewed]:
        warnings.append(f"{output.path} differed from the input, and now follows it, in {_named(differing)}.")
    rows = [reviewed.get(at, row) for at, row in enumerate(form.rows)]
    provenance = Provenance(job.history, [row for row in rows if row.answer])
    outcomes = Run(job, plan_of(rows)).outcomes()
    results = [
        result_of(row, outcomes[at], has_cells=output.format != "json")
        if at in outcomes
        else kept_result(row, provenance.written(row))
        for at, row in enumerate(rows)
    ]
    report = report_of(results, output.path, warnings)
    if output.format == "json":
        data = as_json(report, evidence=evidence)
    else:
        cells = [
            {**(copied_cells(form.rows[at], reviewed[at]) if at in reviewed else {}), **result.cells}
            for at, result in enumerate(results)
        ]
        data = filled_copy(form, cells, [result.as_evidence() for result in results] if evidence else [])
    if saved := sum(outcome.was_saved for outcome in outcomes.values()):
        report.warnings.append(f"Taken from an earlier run: {counted(saved, 'row')}. To ask again, add --fresh.")
    if backup := output.write(data, [result.row.question for result in results if result.status == "error"]):
        report.warnings.append(f"There was an earlier {output.path}. A copy of it is {backup}.")
    return report


def report_of(results: Sequence[RowResult], output: Path, warnings: list[str]) -> FaqReport:
    entries = [result.in_faq_format(position) for position, result in enumerate(results, 1)]
    now = datetime.now(UTC).replace(microsecond=0)
    return FaqReport(totalQuestions=len(results), processedAt=now, results=entries, output=output, warnings=warnings)


def _named(rows: Collection[Row]) -> str:
    return f"{counted(len(rows), 'row')} ({', '.join(row.label for row in rows)[:200]})"


def as_json(report: FaqReport, *, evidence: bool) -> bytes:
    content = report.model_dump(mode="json")
    for result in [] if evidence else content["results"]:
        result |= {"remarks": "", "citations": []}
    return json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
