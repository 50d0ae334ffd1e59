"""Fills a file of questions, from reading it to writing the copy."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from citewell.documents.workbook.grid import Cell
from citewell.domain import FaqReport, FormPreview, FormQuestion, RecheckReport
from citewell.errors import CitewellError
from citewell.language.words import counted
from citewell.questionnaires.context import plan_of
from citewell.questionnaires.output import Output, with_deletions
from citewell.questionnaires.provenance import Provenance
from citewell.questionnaires.results import RowResult, kept_result, result_of
from citewell.questionnaires.run import Job, RowOutcome, Run
from citewell.sheets.evidence import QUOTE
from citewell.sheets.form import Form, Overrides, Row
from citewell.sheets.placing import edited_cells, lacks_letters, whole_answer
from citewell.sheets.writing import evidence_workbook, filled_copy

Recheck = Callable[[Form], RecheckReport]


def preview_of(form: Form) -> FormPreview:
    kept = sum(bool(row.answer) for row in form.rows)
    already = [f"Already answered, and left as they are: {counted(kept, 'row')}."] if kept else []
    return FormPreview(found=[*form.found, *form.warnings, *already], questions=[*map(described, form.rows)])


def described(row: Row) -> FormQuestion:
    return FormQuestion(sheet=row.sheet, row=row.number, ref=row.ref, question=row.question, answer=whole_answer(row))


def fill(
    job: Job, given: Form, overrides: Overrides, named: Path | None, recheck: Recheck, *, evidence: bool
) -> FaqReport:
    output = Output(with_deletions(given), overrides, named, evidence=evidence)
    form, earlier = output.form, output.earlier()
    planned = [earlier.edits.get(at, row) if row.is_open else row for at, row in enumerate(form.rows)]
    outcomes = Run(job, plan_of(planned)).outcomes()
    earlier = output.since(earlier)
    carried = {at: row for at, row in earlier.edits.items() if form.rows[at].is_open}
    base = earlier.form if earlier.form and earlier.is_base else form
    rows = [_in_place_of(base.rows[at], carried.get(at, row)) for at, row in enumerate(planned)]
    provenance = Provenance(job.history, [row for row in rows if row.answer])
    results = [
        result_of(row, outcomes[at], has_cells=output.format != "json")
        if row.is_open
        else kept_result(row, provenance.written(row))
        for at, row in enumerate(rows)
    ]
    report = report_of(results, output.path, [*given.warnings, *_on_stale(replace(form, rows=rows), recheck)])
    if carried:
        report.warnings.append(f"Kept your edits in {output.path} to {_named(carried.values())}.")
    if differing := [row for at, row in earlier.edits.items() if at not in carried]:
        report.warnings.append(f"{output.path} differed from the input, and now follows it, in {_named(differing)}.")
    if unwritten := [result.row for result in results if result.lacks_letters]:
        report.warnings.append(f"Left blank in {_named(unwritten)}: the answer {lacks_letters(unwritten[0])}")
    if output.format == "json":
        data = as_json(report, evidence=evidence)
    else:
        cells = [
            {**_changed_cells(held, row), **result.cells}
            for held, row, result in zip(base.rows, rows, results, strict=True)
        ]
        data = filled_copy(base, cells, [result.as_evidence() for result in results] if evidence else [])
    if quoting := [row for row in rows if not evidence and QUOTE.search(f"{row.answer}\n{row.notes}")]:
        report.warnings.append(f"A quote from the evidence was pasted into the answer or notes of {_named(quoting)}.")
    report.warnings.extend(on_saved(outcomes.values()))
    report.warnings.extend(output.write(data, earlier, [*carried]))
    if evidence and output.format == "docx":
        report.warnings.extend(output.write_evidence(evidence_workbook(base, [each.as_evidence() for each in results])))
    return report


def on_saved(outcomes: Collection[RowOutcome]) -> list[str]:
    saved = sum(outcome.was_saved for outcome in outcomes)
    return [f"Taken from an earlier run: {counted(saved, 'row')}. To ask again, add --fresh."] if saved else []


def _on_stale(form: Form, recheck: Recheck) -> list[str]:
    """A kept answer is never replaced, though the text behind it may have been."""
    try:
        stale = {(each.sheet, each.row) for each in recheck(form).stale} if any(row.answer for row in form.rows) else ()
    except CitewellError as exc:
        return [f"The answers that the file already had could not be held to the documents. {exc}"]
    if not (rows := [row for row in form.rows if (row.sheet, row.number) in stale]):
        return []
    return [
        f"Stale answers were kept in {_named(rows)}: the text behind them has changed, gone or been contradicted. "
        "Correct them before you send the file. citewell recheck on it gives the new wording."
    ]


def _in_place_of(held: Row, row: Row) -> Row:
    """The row, with the cells of the file that is written into."""
    said = {name: getattr(row, name) for name in ("question", "ref", "answer", "notes", "was_cleared", "citations")}
    return replace(held, **said)


def _changed_cells(held: Row, row: Row) -> dict[Cell, str]:
    return {} if (held.answer, held.notes) == (row.answer, row.notes) else edited_cells(held, row)


def report_of(results: Sequence[RowResult], output: Path, warnings: list[str]) -> FaqReport:
    documents = groupby(results, lambda result: result.row.document)
    entries = [result.in_faq_format(position) for _, own in documents for position, result in enumerate(own, 1)]
    now = datetime.now(UTC).replace(microsecond=0)
    return FaqReport(totalQuestions=len(results), processedAt=now, results=entries, output=output, warnings=warnings)


def _named(rows: Collection[Row]) -> str:
    return f"{counted(len(rows), 'row')} ({', '.join(row.label for row in rows)[:200]})"


def without_evidence(report: FaqReport) -> FaqReport:
    results = [result.model_copy(update={"remarks": "", "citations": []}) for result in report.results]
    return report.model_copy(update={"results": results})


def as_json(report: FaqReport, *, evidence: bool) -> bytes:
    content = (report if evidence else without_evidence(report)).model_dump(mode="json")
    return json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
