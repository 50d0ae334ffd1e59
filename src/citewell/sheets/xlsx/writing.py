"""Fills a workbook by patching its XML. Saving it through a library would lose drop-downs and cached values."""

import io
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from citewell.documents.workbook.grid import Cell
from citewell.documents.workbook.package import Package
from citewell.documents.workbook.styles import Styles
from citewell.sheets.evidence import Entry
from citewell.sheets.form import Changes
from citewell.sheets.xlsx.cells import write_cells
from citewell.sheets.xlsx.evidence_sheet import add_evidence, evidence_in, free_name, section_of
from citewell.sheets.xlsx.removal import remove_cells, remove_sheet, sweep
from citewell.sheets.xlsx.traces import remove_traces


def write_workbook(
    data: bytes,
    changes: Changes,
    evidence: Sequence[Entry],
    answers: Mapping[str | None, Collection[Cell]] | None = None,
) -> bytes:
    """With no `evidence`, nothing of an earlier run's is left either, but for what a person put in the `answers`."""
    package = Package(data)
    sheets, pasted = evidence_in(package)
    for grid in pasted:
        remove_cells(package, grid)
    # A copy that a reviewer made of the evidence is theirs to keep in a draft.
    earlier = sheets[: 1 if evidence else None]
    name = free_name({sheet.name for sheet in package.sheets()} - {grid.name for grid in earlier})
    styles = Styles(package)
    for sheet in package.sheets():
        if changes.get(sheet.name):
            write_cells(package.edit(sheet.part), changes[sheet.name], styles)
    for grid in earlier:
        remove_sheet(package, grid, comes_back=bool(evidence) and grid.name == name)
    if not evidence:
        remove_traces(package, earlier + pasted, answers or {})
    if earlier or pasted or not evidence:
        sweep(package)
    if earlier or pasted or any(changes.values()):
        # The cached values stay, but those that depend on an answer are now behind.
        section_of(package.edit(package.workbook), "calcPr").set("fullCalcOnLoad", "1")
    if evidence:
        add_evidence(package, evidence, name)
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
