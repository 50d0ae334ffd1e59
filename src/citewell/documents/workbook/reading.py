"""Reads an XLSX workbook's cells, with what hides them and what decides where an answer may go."""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from zipfile import BadZipFile

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from citewell.documents.formats import Reading
from citewell.documents.forms import UNTICKED
from citewell.documents.workbook.drawings import add_drawings
from citewell.documents.workbook.grid import LAST_COLUMN, LAST_ROW, Area, Cell, Control, Grid, check_size
from citewell.documents.workbook.number_formats import ISO_DATE, is_date_format
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.documents.workbook.painting import Painter, margin_lines
from citewell.documents.workbook.styles import Styles, is_on, related_roots
from citewell.errors import DocumentError

_REFERENCE = re.compile(r"(?:'?(?P<sheet>.+?)'?!)?(?P<area>\$?[A-Z]{1,3}\$?\d*(?::\$?[A-Z]{1,3}\$?\d*)?)")
_FILLED_ROWS = etree.XPath("count(s:sheetData/s:row[s:c/s:v/text() or s:c/s:is])", namespaces={"s": MAIN.strip("{}")})
# A row or a column that was dragged almost shut shows nothing.
_LEAST_POINTS, _LEAST_CHARACTERS = 2, 0.3


def read_grids(data: bytes, reading: Reading | None = None) -> list[Grid]:
    """With `reading` it is read as a document, which has a limit of rows."""
    try:
        grids = _grids(Package(data), reading)
    except (BadZipFile, zlib.error, OSError, LookupError, ValueError, TypeError, SyntaxError, RuntimeError) as exc:
        raise DocumentError("it is damaged, has a password, or is no XLSX workbook. Save it as XLSX again") from exc
    if not grids:
        raise DocumentError('it has no sheet that can be read. Save it as "Excel Workbook", not as "Strict Open XML"')
    return grids


def _grids(package: Package, reading: Reading | None) -> list[Grid]:
    book, styles = package.read(package.workbook), Styles(package)
    is_1904 = any(is_on(each.get("date1904")) for each in book.iter(f"{MAIN}workbookPr"))
    names = {name.get("name"): name.text for name in book.iter(f"{MAIN}definedName")}
    grids, roots = dict[str, Grid](), {}
    for sheet in package.sheets():
        if (root := package.read(sheet.part)).tag != f"{MAIN}worksheet":
            continue
        if reading:  # before the slow work of formatting
            check_size(sum(len(each.rows) for each in grids.values()) + int(_FILLED_ROWS(root)))
        grid = grids[sheet.name] = Grid(sheet.name, {}, is_hidden=sheet.entry.get("state", "visible") != "visible")
        tables = related_roots(package, sheet.part, "table")
        _add_structure(grid, root, tables)
        shows_zeros = all(is_on(view.get("showZeros", "1")) for view in root.iterfind(f"*/{MAIN}sheetView"))
        painter = Painter(grid, _recoloured(grid, root), is_1904, shows_zeros, (reading or Reading()).on_progress)
        _add_cells(painter, root, styles)
        grid.filtered_rows = _filtered_rows(grid, root, tables)
        etree.strip_elements(root, f"{MAIN}c")  # they take much memory
        roots[sheet.name] = sheet.part, root
    for name, (part, root) in roots.items():
        listed = partial(_listed, grid=grids[name], grids=grids, names=names)
        grids[name].drop_downs = [*_drop_downs(root, listed)]
        grids[name].takes_numbers = number_areas(root)
        grids[name].longest_texts = [*_longest_texts(root)]
        add_drawings(grids[name], package, part, root, listed)
    return [*grids.values()]


def numbered_cells(root: Element) -> Iterator[tuple[int, Element, dict[int, Element]]]:
    """Each row with its number and its cells by column. A writer may leave out the addresses that follow in turn."""
    number = 0
    for row in root.iterfind(f"{MAIN}sheetData/{MAIN}row"):
        number, column, cells = int(row.get("r", number + 1)), 0, {}
        for cell in row.iterfind(f"{MAIN}c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        yield number, row, cells


def _add_cells(painter: Painter, root: Element, styles: Styles) -> None:
    grid = painter.grid
    for number, row, cells in numbered_cells(root):
        if is_on(row.get("hidden")) or float(row.get("ht", _LEAST_POINTS)) < _LEAST_POINTS:
            grid.hidden_rows.add(number)
        for column, cell in cells.items():
            if not len(cell):
                if styles.of(cell).is_check_box:
                    grid.controls.append(Control((number, column), column, UNTICKED))
                continue
            _add_value(painter, (number, column), cell, styles)
            if cell.find(f"{MAIN}f") is not None:
                grid.formulas.add((number, column))
                if not cell.findtext(f"{MAIN}v") and cell.get("t") != "str":
                    grid.unsaved_formulas.add((number, column))


def _add_value(painter: Painter, at: Cell, cell: Element, styles: Styles) -> None:
    kind, style, value = cell.get("t", "n"), styles.of(cell), cell.findtext(f"{MAIN}v")
    if kind == "inlineStr" and (string := cell.find(f"{MAIN}is")) is not None:
        painter.text(at, styles.runs(string), style)
    elif not value or value.isspace():
        return
    elif kind == "s":
        painter.text(at, styles.strings[int(value)], style)
    elif kind == "b":
        painter.truth(at, is_on(value), style)
    elif kind == "d":
        epoch = CALENDAR_MAC_1904 if painter.is_1904 else CALENDAR_WINDOWS_1900
        days = to_excel(from_ISO8601(value), epoch)  # type: ignore[no-untyped-call]
        painter.number(
            at, days, style if is_date_format(style.number_format) else style._replace(number_format=ISO_DATE)
        )
    elif kind == "n":
        painter.number(at, float(value), style)
    else:
        painter.text(at, [(unescape(value), None)], style)


def _add_structure(grid: Grid, root: Element, tables: Sequence[Element]) -> None:
    grid.merged = [_area(merge.get("ref")) for merge in root.iterfind(f"{MAIN}mergeCells/{MAIN}mergeCell")]
    grid.tables = [_area(table.get("ref")) for table in tables]
    for margin in root.iterfind(f"{MAIN}headerFooter/*"):
        grid.margins += margin_lines(unescape(margin.text or "")) if margin.tag.startswith(f"{MAIN}odd") else []
    for span in root.iterfind(f"{MAIN}cols/{MAIN}col"):
        if is_on(span.get("hidden")) or float(span.get("width", _LEAST_CHARACTERS)) < _LEAST_CHARACTERS:
            grid.hidden_columns.update(range(int(span.get("min")), min(int(span.get("max")), LAST_COLUMN) + 1))


def _filtered_rows(grid: Grid, root: Element, tables: Sequence[Element]) -> set[int]:
    """Rows that are hidden under a filter with no condition were hidden by hand."""
    filters = [each for holder in (root, *tables) for each in holder.iterfind(f"{MAIN}autoFilter")]
    areas = [_area(each.get("ref")) for each in filters if each.find(f"{MAIN}filterColumn/*") is not None]
    if not areas and any(is_on(each.get("filterMode")) for each in root.iterfind(f"{MAIN}sheetPr")):
        return {*grid.hidden_rows}  # an advanced filter
    return {row for row in grid.hidden_rows if any(area.top < row <= area.bottom for area in areas)}


def _recoloured(grid: Grid, root: Element) -> list[Area]:
    if root.find(f"{MAIN}picture") is not None:
        return [Area(1, 1, LAST_COLUMN, LAST_ROW)]
    ranges = (each.get("sqref") or each.findtext("{*}sqref", "") for each in root.iter("{*}conditionalFormatting"))
    return grid.tables + [_area(cells) for listed in ranges for cells in listed.split()]


def _drop_downs(root: Element, listed: Callable[[str], list[str]]) -> Iterator[tuple[Area, list[str]]]:
    # The wildcards take in the drop-downs that are stored as extensions.
    for rule in root.iter("{*}dataValidation"):
        if rule.get("type") == "list" and (formula := rule.find("{*}formula1")) is not None:
            source = "".join(formula.itertext()).strip().removeprefix("=")
            source = re.sub(r'^INDIRECT\("([^"]+)"\)$', r"\1", source)
            values = listed(source)
        elif rule.get("type") in ("whole", "decimal", "date", "time"):
            values = []  # such a cell takes no text
        else:
            continue
        yield from ((area, values) for area in _areas_of(rule))


def number_areas(root: Element) -> list[Area]:
    """Where a sheet's rules allow nothing but a number."""
    rules = (rule for rule in root.iter("{*}dataValidation") if rule.get("type") in ("whole", "decimal"))
    return [area for rule in rules for area in _areas_of(rule)]


def _longest_texts(root: Element) -> Iterator[tuple[Area, int]]:
    for rule in root.iterfind(".//{*}dataValidation[@type='textLength']"):
        operator = rule.get("operator", "between")
        most = rule.findtext("{*}formula2" if operator == "between" else "{*}formula1", "")
        if most.isdecimal() and operator in ("between", "lessThan", "lessThanOrEqual"):
            yield from ((area, int(most) - (operator == "lessThan")) for area in _areas_of(rule))


def _areas_of(rule: Element) -> list[Area]:
    return [*map(_area, (rule.get("sqref") or rule.findtext("{*}sqref")).split())]


def _listed(source: str, grid: Grid, grids: Mapping[str, Grid], names: Mapping[str, str]) -> list[str]:
    source = names.get(source) or source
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
    return Area(left or 1, top or 1, right or LAST_COLUMN, bottom or LAST_ROW)
