"""Fills a workbook by patching its XML. Saving it through a library would lose drop-downs and cached values."""

import io
from collections.abc import Sequence
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from citewell.documents.workbook.package import MAIN, Package
from citewell.documents.workbook.reading import read_grids
from citewell.sheets.evidence import SHEET, Entry, is_evidence
from citewell.sheets.form import Changes
from citewell.sheets.xlsx.cells import write_cells
from citewell.sheets.xlsx.evidence_sheet import add_evidence, remove_sheet

_BEFORE_CALCULATION = [f"{MAIN}{name}" for name in ("sheets", "functionGroups", "externalReferences", "definedNames")]


def write_workbook(data: bytes, changes: Changes, evidence: Sequence[Entry]) -> bytes:
    package = Package(data)
    if any(sheet.name.startswith(SHEET) for sheet in package.sheets()):
        for earlier in filter(is_evidence, read_grids(data)):
            remove_sheet(package, earlier.name or "")
    for sheet in package.sheets():
        if changes.get(sheet.name):
            write_cells(package.edit(sheet.part), changes[sheet.name])
    if any(changes.values()):
        _recalculate_on_opening(package)
    if evidence:
        add_evidence(package, evidence)
    return package.save()


def blank_workbook(name: str, widths: Sequence[int], rows: int) -> bytes:
    """One sheet of empty cells that wrap their text, under a bold first row."""
    book: Any = openpyxl.Workbook()
    book.active.title = name
    for column, width in enumerate(widths, 1):
        book.active.column_dimensions[get_column_letter(column)].width = width
        for row in range(1, rows + 1):
            book.active.cell(row, column).alignment = Alignment(vertical="top", wrap_text=True)
        book.active.cell(1, column).font = Font(bold=True)
    book.save(written := io.BytesIO())
    return written.getvalue()


def _recalculate_on_opening(package: Package) -> None:
    """The cached values stay, but those that depend on an answer are now behind."""
    workbook = package.edit(package.workbook)
    if workbook.find(f"{MAIN}calcPr") is None:
        [*workbook.iterchildren(*_BEFORE_CALCULATION)][-1].addnext(etree.Element(f"{MAIN}calcPr"))
    workbook.find(f"{MAIN}calcPr").set("fullCalcOnLoad", "1")
