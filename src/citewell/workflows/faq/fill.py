"""Fills a file of questions, from reading it to writing the copy."""

import json
from datetime import UTC, datetime
from pathlib import Path

from citewell.domain import FaqEvent, FaqReport, FormPreview, FormQuestion
from citewell.english import counted
from citewell.sheets.form import Form, Overrides, Row
from citewell.sheets.placing import copied_cells, whole_answer
from citewell.sheets.writing import converted, filled_copy
from citewell.workflows.faq.output import Output
from citewell.workflows.faq.provenance import Provenance
from citewell.workflows.faq.results import kept_result, result_of
from citewell.workflows.faq.run import Job, Run


def preview_of(form: Form) -> FormPreview:
    kept = sum(bool(row.answer) for row in form.rows)
    already = [f"Already answered, and left as they are: {counted(kept, 'row')}."] if kept else []
    return FormPreview(found=[*form.found, *already], questions=[*map(described, form.rows)])


def described(row: Row) -> FormQuestion:
    return FormQuestion(sheet=row.sheet, row=row.number, ref=row.ref, question=row.question, answer=whole_answer(row))


def fill(job: Job, given: Form, overrides: Overrides, named: Path | None, *, evidence: bool) -> FaqReport:
    output = Output(given, named)
    output.check_writable()
    form = converted(given, output.format, "\t" if output.path.suffix.lower() == ".tsv" else ",")
    reviewed = output.reviewed_rows(form, overrides if output.format == given.format else Overrides(), job.history)
    if reviewed:
        job.on_event(
            FaqEvent(kind="note", text=f"Keeping your edits to {counted(len(reviewed), 'row')} of {output.path}.")
        )
    rows = [reviewed.get(at, row) for at, row in enumerate(form.rows)]
    provenance = Provenance(job.history, [row for row in rows if row.answer])
    outcomes = Run(job, rows).outcomes()
    results = [
        result_of(row, outcomes[at], has_cells=output.format != "json")
        if at in outcomes
        else kept_result(row, provenance.written(row))
        for at, row in enumerate(rows)
    ]
    entries = [result.in_faq_format(position) for position, result in enumerate(results, 1)]
    now = datetime.now(UTC).replace(microsecond=0)
    report = FaqReport(totalQuestions=len(rows), processedAt=now, results=entries, output=output.path, warnings=[])
    if output.format == "json":
        data = _as_json(report, evidence=evidence)
    else:
        cells = [
            {**(copied_cells(form.rows[at], reviewed[at]) if at in reviewed else {}), **result.cells}
            for at, result in enumerate(results)
        ]
        data = filled_copy(form, cells, [result.as_evidence() for result in results] if evidence else [])
    if saved := sum(outcome.was_saved for outcome in outcomes.values()):
        report.warnings.append(f"Taken from an earlier run: {counted(saved, 'row')}. To ask again, add --fresh.")
    if backup := output.write(data):
        report.warnings.append(f"{output.path} held work that citewell did not write. A copy of it is {backup}.")
    return report


def _as_json(report: FaqReport, *, evidence: bool) -> bytes:
    content = report.model_dump(mode="json")
    for result in [] if evidence else content["results"]:
        result |= {"remarks": "", "citations": []}
    return json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
