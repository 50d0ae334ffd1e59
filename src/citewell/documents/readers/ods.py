"""Reads an OpenDocument spreadsheet. Its cells are saved with the text that they show."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import cache, partial
from typing import Any

from openpyxl.utils import range_boundaries

from citewell.documents.formats import Reading
from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.outline import Outline
from citewell.documents.workbook.grid import LAST_COLUMN, LAST_ROW, Area, Cell, Grid, check_size
from citewell.documents.workbook.number_formats import GENERAL, shown_number, unambiguous
from citewell.documents.workbook.ods_drawings import Ruler, add_drawings, margins_of
from citewell.documents.workbook.painting import WHITE, Font, Painter, Runs, Style
from citewell.documents.workbook.writing import outline_of
from citewell.errors import DocumentError

_CELLS = tag("table:table-cell"), tag("table:covered-table-cell")
_SPACES = tag("text:s"), tag("text:tab"), tag("text:line-break")
_RANGE = re.compile(r"(?:'(?:[^']|'')*'|[^ .']*)\.\$?([A-Z]+\$?\d+)(?::(?:'(?:[^']|'')*'|[^ .']*)\.\$?([A-Z]+\$?\d+))?")
_HIDES_ZEROS = b'"ShowZeroValues" config:type="boolean">false'


def read_ods(data: bytes, reading: Reading) -> Outline:
    document = OpenDocument(data)
    if (body := document.content.find("office:body/office:spreadsheet", NAMESPACES)) is None:
        raise DocumentError("it is another kind of OpenDocument file. Give it its own suffix, such as .odt")
    return outline_of([*map(_Book(document, reading).grid, body.iterchildren(tag("table:table")))])


class _Book:
    def __init__(self, document: OpenDocument, reading: Reading) -> None:
        self._document = document
        self._on_progress = reading.on_progress
        self._formats = {
            style.get(tag("style:name")): style
            for root in (document.styles, document.content)
            for style in root.iterfind("*/number:*", NAMESPACES)
        }
        has_settings = "settings.xml" in document.archive.namelist()
        self._shows_zeros = not (has_settings and _HIDES_ZEROS in document.archive.read("settings.xml"))
        self._rows = self._cells = 0
        self._style = cache(self._read_style)

    def grid(self, table: Any) -> Grid:
        name, style = table.get(tag("table:name")), table.get(tag("table:style-name"))
        grid = Grid(name, {}, is_hidden=self._document.setting("table", style, "table:display") == "false")
        ruler, usual = Ruler(self._document, table), dict[int, str | None]()
        for column, numbers in ruler.columns:
            usual |= dict.fromkeys(numbers, column.get(tag("table:default-cell-style-name")))
            grid.hidden_columns.update(numbers if ruler.is_hidden(column) else ())
        ranges = table.xpath("*[local-name()='conditional-formats']/*/@*[local-name()='target-range-address']")
        painter = Painter(
            grid,
            [area for each in ranges for area in _areas(each)],
            shows_zeros=self._shows_zeros,
            on_progress=self._on_progress,
        )
        for row, numbers in ruler.rows:
            self._add_row(painter, row, numbers, usual)
        last = max(grid.rows, default=0)
        for row, numbers in ruler.rows:
            hidden = numbers[: max(last + 1 - numbers.start, 1)] if ruler.is_hidden(row) else ()
            grid.hidden_rows.update(hidden)
            grid.filtered_rows.update(hidden if row.get(tag("table:visibility")) == "filter" else ())
        for each in table.getparent().iterfind("table:database-ranges/*", NAMESPACES):
            address = each.get(tag("table:target-range-address"), "")
            is_own = address.replace("'", "").startswith(f"{name}.".replace("'", ""))
            grid.tables += _areas(address) if is_own else []
        add_drawings(grid, self._document, table, ruler)
        grid.margins = margins_of(self._document, style)
        return grid

    def _add_row(self, painter: Painter, row: Any, numbers: range, usual: dict[int, str | None]) -> None:
        """A row or a cell may stand for a million empty ones, so only what is filled is repeated."""
        start, is_counted = 1, False
        for element in row.iterchildren(*_CELLS):
            stop = start + int(element.get(tag("table:number-columns-repeated"), 1))
            columns, start = range(start, min(stop, LAST_COLUMN + 1)), stop
            across, down = (int(element.get(tag(f"table:number-{each}-spanned"), 1)) for each in ("columns", "rows"))
            is_filled = len(element) or element.get(tag("office:value-type")) or element.get(tag("table:formula"))
            if not is_filled:
                continue
            self._rows, self._cells = (
                self._rows + len(numbers) * (not is_counted),
                self._cells + len(numbers) * len(columns),
            )
            is_counted = True
            check_size(self._rows, self._cells)
            own = element.get(tag("table:style-name")) or row.get(tag("table:default-cell-style-name"))
            for cell in ((number, column) for number in numbers for column in columns):
                self._add_value(painter, cell, element, own or usual.get(cell[1]))
                if across * down > 1:
                    bottom = min(cell[0] + down - 1, LAST_ROW)
                    painter.grid.merged.append(Area(cell[1], cell[0], cell[1] + across - 1, bottom))

    def _add_value(self, painter: Painter, cell: Cell, element: Any, name: str | None) -> None:
        style, number_format = self._style(name)
        kind, runs = element.get(tag("office:value-type")), self._runs(element, style.font)
        shown = "".join(text for text, _ in runs).strip()
        if element.get(tag("table:formula")) and not kind and not runs:
            painter.grid.unsaved_formulas.add(cell)
        elif kind == "boolean" and shown in ("", "TRUE", "FALSE"):
            painter.truth(cell, element.get(tag("office:boolean-value")) == "true", style)
        elif kind == "date":
            date = _date(element.get(tag("office:date-value"), ""), shown, number_format)
            painter.figure(cell, date, 1, style, is_date=True)
        elif kind == "time":
            painter.figure(cell, shown, 1, style, is_date=True)
        elif kind in ("float", "percentage", "currency") and not shown.startswith(("#", "Err:")):
            value = float(element.get(tag("office:value"), 0))
            if (kind == "float" and _is_general(number_format)) or not (shown or _may_mask(number_format)):
                shown = shown_number(value, "0.00%" if kind == "percentage" else GENERAL)
            painter.figure(cell, shown, value, style)
        elif shown or not (held := element.get(tag("office:string-value"))):
            painter.text(cell, runs, style)
        else:
            painter.text(cell, [(held, None)], style._replace(number_format=";;;" * _may_mask(number_format)))

    def _runs(self, cell: Any, font: Font) -> Runs:
        runs: list[tuple[str, Font | None]] = []
        for paragraph in cell.iterchildren(tag("text:p"), tag("text:h")):
            runs += [("\n", None)] * bool(runs) + [(paragraph.text or "", None)]
            for child in paragraph.iterchildren("*"):
                own = self._font("text", child.get(tag("text:style-name")), font)
                runs += [
                    (" " if child.tag in _SPACES else self._document.shown_text(child), own),
                    (child.tail or "", None),
                ]
        return [run for run in runs if run[0]]

    def _read_style(self, name: str | None) -> tuple[Style, Any]:
        fill = self._document.setting("table-cell", name, "fo:background-color") or "transparent"
        font = self._font("table-cell", name, Font())
        style = Style(font, fill=WHITE if fill == "transparent" else fill.lstrip("#").upper())
        return style, self._formats.get(self._document.setting("table-cell", name, "style:data-style-name"))

    def _font(self, family: str, name: str | None, usual: Font) -> Font:
        said = partial(self._document.setting, family, name)
        face, colour = said("style:font-name") or said("fo:font-family"), said("fo:color")
        line = said("style:text-line-through-style") or said("style:text-line-through-type")
        return Font(
            re.sub(r"(?<! )\d+$", "", face) if face else usual.name,  # a font that is declared twice gets a number
            is_bold=said("fo:font-weight") in ("bold", "700", "800", "900"),
            is_struck=line != "none" if line else usual.is_struck,
            is_raised=bool(re.match("super|[1-9]", said("style:text-position") or "")),
            colour=colour.lstrip("#").upper() if colour else usual.colour,
        )


def _areas(addresses: str) -> Iterator[Area]:
    for first, last in _RANGE.findall(addresses):
        yield Area(*(each or 1 for each in range_boundaries(f"{first}:{last or first}")))


def _is_general(number_format: Any) -> bool:
    parts = [] if number_format is None else [*number_format]
    plain = {tag("number:min-integer-digits"): "1"}
    return number_format is None or (len(parts) == 1 and dict(parts[0].attrib) == plain)


def _may_mask(number_format: Any) -> bool:
    """A program may also save a value without its text."""
    if number_format is None:
        return False
    return number_format.find("style:map", NAMESPACES) is not None or all(
        part.tag in (tag("number:text"), tag("style:text-properties")) for part in number_format
    )


def _date(value: str, shown: str, number_format: Any) -> str:
    if not shown and _may_mask(number_format):
        return ""
    is_local = number_format is None or number_format.get(tag("number:automatic-order")) == "true"
    if not re.match(r"\d{4}-\d\d-\d\d", value) or (shown and not (is_local and re.match(r"\d+([-/.])\d+\1\d", shown))):
        return unambiguous(shown, value[:10]) if value[8:10].isdigit() else shown
    moment = datetime.fromisoformat(value)
    return f"{moment:%Y-%m-%d %H:%M}" if ":" in shown or (not shown and moment.time() != time()) else value[:10]
