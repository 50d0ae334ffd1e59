"""A checklist's answers as a file. An entry's `sheet` names its document, and each document has the same questions."""

import io
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from citewell.language.replies import verdict_of
from citewell.sheets.delimited import new_delimited
from citewell.sheets.evidence import HEADERS, SHEET, Entry
from citewell.sheets.xlsx.cells import NOT_XML

_GRID = "Checklist"
_LISTED = ["Document", *HEADERS[2:-1]]
_WIDTHS = 26, 8, 46, 11, 40, 14, 40, 70, 70
_GRID_WIDTH, _LONGEST_SHOWN, _LONGEST_CELL = 26, 160, 32_000
_FILLS = {"Yes": "C6EFCE", "No": "F8D7B5", "Partial": "FFEB9C", "Conflict": "FFC7CE", "Failed": "FFC7CE"}
_GAPS = {"partial": "Partial", "conflict": "Conflict", "error": "Failed"}


def grid_lines(entries: Sequence[Entry], separator: str, *, evidence: bool) -> bytes:
    """A line for each answer."""
    lines = _listed(entries)
    return new_delimited([line if evidence else line[: _LISTED.index("Confidence")] for line in lines], separator)


def grid_workbook(entries: Sequence[Entry], *, evidence: bool) -> bytes:
    """A row for each document and a column for each question. Each cell links to its line of evidence."""
    book: Any = openpyxl.Workbook()
    grid, documents = book.active, [[*own] for _, own in groupby(entries, lambda entry: entry.sheet)]
    grid.title, width = _GRID, len(documents[0])
    header = ["Document", *(f"{each.ref} {each.question}".strip() for each in documents[0])]
    shown = [[own[0].sheet, *(_shown(each, is_short=evidence) for each in own)] for own in documents]
    _fill(grid, [header, *shown], [_GRID_WIDTH] * len(header))
    for at, entry in enumerate(entries):
        cell = grid.cell(at // width + 2, at % width + 2)
        if colour := _FILLS.get(cell.value):
            cell.fill = PatternFill("solid", fgColor=colour)
        cell.font = Font(color="000000" if entry.answer else "595959", italic=not entry.answer)
        if evidence:
            cell.hyperlink = Hyperlink(cell.coordinate, location=f"'{SHEET}'!A{at + 2}:I{at + 2}")
    if evidence:
        _fill(book.create_sheet(SHEET), _listed(entries), _WIDTHS)
    book.save(written := io.BytesIO())
    return written.getvalue()


def _listed(entries: Sequence[Entry]) -> list[list[str]]:
    return [_LISTED, *([entry.sheet, *entry[2:-1]] for entry in entries)]


def _shown(entry: Entry, *, is_short: bool) -> str:
    """With closest text, the document may well say it, so that cell must not read as if it did not."""
    if not entry.answer:
        return _GAPS.get(entry.status, "Not confirmed" if entry.closest_text else "Nothing found")
    if not is_short:
        return entry.answer
    if verdict := verdict_of(entry.answer):
        return verdict.capitalize()
    return entry.answer if len(entry.answer) <= _LONGEST_SHOWN else entry.answer[: _LONGEST_SHOWN - 1] + "…"


def _fill(sheet: Any, lines: Sequence[Sequence[str]], widths: Sequence[int]) -> None:
    wrapped = Alignment(vertical="top", wrap_text=True)
    for row, line in enumerate(lines, 1):
        for column, text in enumerate(line, 1):
            cell = sheet.cell(row, column, NOT_XML.sub("", text)[:_LONGEST_CELL])
            cell.data_type, cell.alignment = "s", wrapped  # "=1+1" stays text
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column).font, sheet.cell(1, column).fill = Font(bold=True), PatternFill("solid", fgColor="D9E1F2")
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
    sheet.page_setup.orientation = "landscape"
