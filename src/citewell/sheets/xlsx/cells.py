"""Writes text into the cells of a sheet's XML, and touches nothing else."""

import re
from collections.abc import Mapping

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from citewell.documents.workbook.grid import Cell
from citewell.documents.workbook.package import MAIN, Element
from citewell.documents.workbook.reading import numbered_cells

_LONGEST_TEXT = 32_000
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def set_text(cell: Element, text: str) -> None:
    """An inline string is never read as a number, a date or a formula."""
    text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + " …"
    cell[:] = []
    cell.set("t", "inlineStr")
    content = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
    content.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    content.text = _LOOKS_ESCAPED.sub("_x005F_", _NOT_XML.sub(" ", text))


def write_cells(root: Element, changes: Mapping[Cell, str]) -> None:
    """Only into rows that the sheet has, which every row with a question is."""
    rows = {number: (row, cells) for number, row, cells in numbered_cells(root)}
    for (number, column), text in changes.items():
        row, cells = rows[number]
        if column not in cells:
            position = sum(other < column for other in cells)
            cells[column] = etree.Element(f"{MAIN}c", _inherited_style(root, row, column))
            row.insert(position, cells[column])
            row.attrib.pop("spans", None)
            for at, cell in cells.items():
                cell.set("r", f"{get_column_letter(at)}{number}")
            _widen(root, column)
        if cells[column].get("t") == "b":  # a checkbox
            cells[column].find(f"{MAIN}v").text = "1" if text else "0"
        else:
            set_text(cells[column], text)


def _inherited_style(root: Element, row: Element, column: int) -> dict[str, str]:
    if row.get("customFormat") in ("1", "true") and row.get("s"):
        return {"s": row.get("s")}
    spans = [span for span in root.iter(f"{MAIN}col") if int(span.get("min")) <= column <= int(span.get("max"))]
    return {"s": spans[0].get("style")} if spans and spans[0].get("style") else {}


def _widen(root: Element, column: int) -> None:
    """Some readers stop at the size that the sheet claims."""
    dimension = root.find(f"{MAIN}dimension")
    if dimension is not None:
        _, _, right, bottom = range_boundaries(dimension.get("ref"))
        if right and column > right:
            dimension.set("ref", f"A1:{get_column_letter(column)}{bottom}")
