"""Makes the filled copy of a form."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from citewell.documents.workbook.grid import Cell
from citewell.errors import UsageError
from citewell.sheets.delimited import new_delimited, read_delimited, write_delimited
from citewell.sheets.docx.writing import write_word_form
from citewell.sheets.evidence import Entry
from citewell.sheets.form import Form, Format, Row, Slot
from citewell.sheets.placing import whole_answer
from citewell.sheets.xlsx.writing import blank_workbook, write_workbook

_NEW_SHEET = "Questions"
_NEW_COLUMNS = {"Ref": 10, "Question": 60, "Answer": 70}


def converted(form: Form, wanted: Format, separator: str) -> Form:
    """The form as a plain table of another format. JSON is written from the results, so it needs none."""
    if wanted in (form.format, "json"):
        return form
    if wanted == "docx":
        raise UsageError("Only a Word form can be filled as a Word file. Write the answers as XLSX, CSV or JSON.")
    lines = [[*_NEW_COLUMNS]]
    lines += [["" if row.ref is None else str(row.ref), row.question, whole_answer(row)] for row in form.rows]
    sheet = _NEW_SHEET if wanted == "xlsx" else None
    if sheet:
        cells = {(row, at): text for row, line in enumerate(lines, 1) for at, text in enumerate(line, 1) if text}
        data = write_workbook(blank_workbook(sheet, [*_NEW_COLUMNS.values()], len(lines)), {sheet: cells}, [])
    else:
        data = new_delimited(lines, separator)
    rows = [
        Row(
            number,
            row.question,
            row.ref,
            sheet,
            whole_answer(row),
            was_cleared=row.was_cleared,
            answer_slot=Slot((number, len(lines[0]))),
            topic=row.topic,
        )
        for number, row in enumerate(form.rows, 2)
    ]
    return replace(form, format=wanted, data=data, rows=rows, headers={}, encoding=None)


def evidence_workbook(form: Form, evidence: Sequence[Entry]) -> bytes:
    """For a form that has no place for its evidence."""
    answered = [replace(row, answer=entry.answer, notes="") for row, entry in zip(form.rows, evidence, strict=True)]
    table = converted(replace(form, rows=answered), "xlsx", "")
    entries = [entry._replace(sheet=_NEW_SHEET, row=str(number)) for number, entry in enumerate(evidence, 2)]
    return filled_copy(table, [{}] * len(evidence), entries)


def filled_copy(form: Form, cells: Sequence[Mapping[Cell, str]], evidence: Sequence[Entry]) -> bytes:
    """`cells`, and `evidence` unless it is empty, have one entry for each row."""
    changes = {sheet: dict(headers) for sheet, headers in form.headers.items()}
    for row, written in zip(form.rows, cells, strict=True):
        changes.setdefault(row.sheet, {}).update(written)
    if form.format == "docx":  # it has no place for the evidence
        return write_word_form(form.data, changes)
    # What a person put in these is their answer, whatever it looks like.
    answers: dict[str | None, set[Cell]] = defaultdict(set)
    for row in form.rows:
        answers[row.sheet] |= {slot.cell for slot in (row.answer_slot, row.notes_slot) if slot}
    if form.format == "xlsx":
        return write_workbook(form.data, changes, evidence, answers)
    entries = {row.number: entry for row, entry in zip(form.rows, evidence, strict=False)}
    return write_delimited(read_delimited(form.data, form.encoding), changes[None], entries, answers[None])
