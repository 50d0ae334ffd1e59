"""Reads a workbook's cells, with the merges, formulas and drop-downs that decide where an answer may go."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from datetime import datetime, time
from typing import Any
from zipfile import BadZipFile

import openpyxl
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from citewell.documents.workbook.grid import Area, Grid
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.errors import DocumentError

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_REFERENCE = re.compile(r"(?:'?(?P<sheet>.+?)'?!)?(?P<area>\$?[A-Z]{1,3}\$?\d*(?::\$?[A-Z]{1,3}\$?\d*)?)")
_DIGITS = re.compile(r"(?<![\w.-])(#,##)?0(?:\.(0+))?(?![0-9E.#])")
_CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$")


def read_grids(data: bytes) -> list[Grid]:
    try:
        package = Package(data)
        grids = _values(data)
        names = {name.get("name"): name.text for name in package.read(package.workbook).iter(f"{MAIN}definedName")}
        for sheet in package.sheets():
            if grid := grids.get(sheet.name):
                root = package.read(sheet.part)
                _add_structure(grid, root)
                grid.drop_downs = [*_drop_downs(root, grid, grids, names)]
    except (BadZipFile, zlib.error, OSError, LookupError, ValueError, TypeError, SyntaxError, RuntimeError) as exc:
        raise DocumentError("it is damaged, has a password, or is no XLSX workbook. Save it as XLSX again") from exc
    if not grids:
        raise DocumentError('it has no sheet that can be read. Save it as "Excel Workbook", not as "Strict Open XML"')
    return [*grids.values()]


def _values(data: bytes) -> dict[str, Grid]:
    grids = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about what openpyxl would lose in saving, which it is never asked to do
        sheet: Any
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # a sheet may claim any size
            grid = grids[sheet.title] = Grid(sheet.title, {}, is_hidden=sheet.sheet_state != "visible")
            for number, line in enumerate(sheet.iter_rows(), 1):
                if cells := [(cell, text) for cell in line if (text := _shown(cell)).strip()]:
                    grid.rows[number] = {cell.column: text for cell, text in cells}
                    grid.struck |= {(number, cell.column) for cell, _ in cells if cell.font and cell.font.strike}
                    grid.bold_rows |= {number} if all(cell.font and cell.font.b for cell, _ in cells) else set()
    return grids


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float) and (digits := _DIGITS.search(pattern := cell.number_format.partition(";")[0])):
        sign, percent = _CURRENCY.search(pattern), "%" * ("%" in pattern)
        number = format(value * 100 if percent else value, f"{',' * bool(digits[1])}.{len(digits[2] or '')}f")
        return (sign[0] if sign else "") + number + percent
    return "" if value is None else unescape(str(value))


def numbered_cells(root: Element) -> Iterator[tuple[int, Element, dict[int, Element]]]:
    """Each row with its number and its cells by column. A writer may leave out the addresses that follow in turn."""
    number = 0
    for row in root.iterfind(f"{MAIN}sheetData/{MAIN}row"):
        number, column, cells = int(row.get("r", number + 1)), 0, {}
        for cell in row.iterfind(f"{MAIN}c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        yield number, row, cells


def _add_structure(grid: Grid, root: Element) -> None:
    for number, row, cells in numbered_cells(root):
        if row.get("hidden") in ("1", "true"):
            grid.hidden_rows.add(number)
        for column, cell in cells.items():
            if cell.find(f"{MAIN}f") is not None:
                grid.formulas.add((number, column))
                if not cell.findtext(f"{MAIN}v") and cell.get("t") != "str":
                    grid.unsaved_formulas.add((number, column))
    grid.merged = [_area(merge.get("ref")) for merge in root.iter(f"{MAIN}mergeCell")]


def _drop_downs(
    root: Element, grid: Grid, grids: Mapping[str, Grid], names: Mapping[str, str]
) -> Iterator[tuple[Area, list[str]]]:
    # The wildcards take in the drop-downs that are stored as extensions.
    for rule in root.iter("{*}dataValidation"):
        if rule.get("type") == "list" and (formula := rule.find("{*}formula1")) is not None:
            source = "".join(formula.itertext()).strip().removeprefix("=")
            source = re.sub(r'^INDIRECT\("([^"]+)"\)$', r"\1", source)
            values = _listed(names.get(source) or source, grid, grids)
        elif rule.get("type") in ("whole", "decimal", "date", "time"):
            values = []  # such a cell takes no text
        else:
            continue
        yield from ((_area(cells), values) for cells in (rule.get("sqref") or rule.findtext("{*}sqref")).split())


def _listed(source: str, grid: Grid, grids: Mapping[str, Grid]) -> list[str]:
    if source.startswith('"'):
        return [value.strip() for value in source[1:-1].replace('""', '"').split(",") if value.strip()]
    found = _REFERENCE.fullmatch(source)
    origin = grids.get(found["sheet"].replace("''", "'")) if found and found["sheet"] else grid
    if not (found and origin):
        return []
    area = _area(found["area"].replace("$", ""))
    return [text for row, cells in origin.rows.items() for column, text in cells.items() if area.holds((row, column))]


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(left or 1, top or 1, right or _LAST_COLUMN, bottom or _LAST_ROW)
