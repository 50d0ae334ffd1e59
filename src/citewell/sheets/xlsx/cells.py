"""Reads and writes the text of cells in a sheet's XML, and touches nothing else."""

import re
from collections.abc import Mapping, Sequence

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from citewell.documents.workbook.grid import Cell
from citewell.documents.workbook.number_formats import is_date_format
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.documents.workbook.reading import number_areas, numbered_cells
from citewell.documents.workbook.styles import Styles
from citewell.language.replies import SPELLINGS
from citewell.sheets.placing import NUMBER
from citewell.sheets.wording import MARKS, UNTICKED

_LONGEST_TEXT = 32_000
NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def shared_strings(package: Package) -> list[str]:
    parts = package.related(package.workbook, "sharedStrings")
    return [_text_of(item) for part in parts for item in package.read(part).iterfind(f"{MAIN}si")]


def stored_in(cell: Element, shared: Sequence[str]) -> str:
    value: str = cell.findtext(f"{MAIN}v") or ""
    return shared[int(value)] if value and cell.get("t") == "s" else value or _text_of(cell)


def _text_of(element: Element) -> str:
    return "".join(piece.text or "" for piece in element.iter(f"{MAIN}t"))


def empty(cell: Element) -> None:
    """Only its address and its style stay."""
    cell[:] = []
    for attribute in set(cell.attrib) - {"r", "s"}:
        del cell.attrib[attribute]


def set_text(cell: Element, text: str) -> None:
    """An inline string is never read as a number, a date or a formula."""
    text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + " …"
    empty(cell)
    if not text:
        return
    cell.set("t", "inlineStr")
    content = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
    content.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    content.text = _LOOKS_ESCAPED.sub("_x005F_", NOT_XML.sub(" ", text))


def write_cells(root: Element, changes: Mapping[Cell, str], styles: Styles) -> None:
    """Only into rows that the sheet has, which every row with a question is."""
    rows = {number: (row, cells) for number, row, cells in numbered_cells(root)}
    numeric = number_areas(root)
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
        cell, style = cells[column], styles.of(cells[column])
        is_numeric = _is_for_numbers(style.number_format) or any(area.holds((number, column)) for area in numeric)
        if (cell.get("t") == "b" or style.is_check_box) and (is_ticked := _as_tick(text)) is not None:
            _set_value(cell, "b", str(int(is_ticked)))
        elif is_numeric and NUMBER.fullmatch(text):
            _set_value(cell, "n", text.replace(",", ""))
        else:
            set_text(cell, text)


def _set_value(cell: Element, kind: str, value: str) -> None:
    empty(cell)
    cell.set("t", kind)
    etree.SubElement(cell, f"{MAIN}v").text = value


def _is_for_numbers(code: str) -> bool:
    """A percentage or a date would show the number as something else."""
    return bool(re.search("[0#]", code)) and "%" not in code and not is_date_format(code)


def _as_tick(text: str) -> bool | None:
    """None for a text that says more than a box can."""
    word = text.strip().rstrip(".").lower()
    return True if word in (*MARKS, *SPELLINGS["yes"]) else False if word in (*UNTICKED, *SPELLINGS["no"]) else None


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
