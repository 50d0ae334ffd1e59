"""The rows and columns of an ODS sheet with their sizes, and what lies over them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.workbook.grid import LAST_COLUMN, LAST_ROW, Cell, Control, Grid

_POINTS = {"pt": 1, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_USUAL_POINTS = {"row": 12.8, "column": 64.0}
_LEAST_POINTS = 2
# From a control's left edge to the middle of its box.
_BOX_POINTS = 7
_FIELD_NAMES = "page-number", "page-count", "sheet-name", "date", "time", "file-name", "title"
_FIELDS = [tag(f"text:{name}") for name in _FIELD_NAMES]

Spans = list[tuple[Any, range]]


class Ruler:
    """`rows` and `columns` have each element with the numbers that it stands for."""

    def __init__(self, document: OpenDocument, table: Any) -> None:
        self._document = document
        self.rows: Spans = [*_numbered(table, "row", LAST_ROW)]
        self.columns: Spans = [*_numbered(table, "column", LAST_COLUMN)]

    def is_hidden(self, element: Any) -> bool:
        is_folded = any(group.get(tag("table:display")) == "false" for group in element.iterancestors())
        is_shut = self._size(element) < _LEAST_POINTS
        return is_folded or is_shut or element.get(tag("table:visibility"), "visible") != "visible"

    def moved(self, spans: Spans, start: int, points: float) -> float:
        """The row or column, with its fraction, that lies so far from where another one starts."""
        for element, numbers in spans[max(bisect_right(spans, start, key=lambda span: span[1].start) - 1, 0) :]:
            size, first = 0 if self.is_hidden(element) else self._size(element), max(start, numbers.start)
            if points < (length := size * (numbers.stop - first)):
                return first + max(points, 0) / (size or 1)
            points -= length
        return spans[-1][1].stop if spans else start

    def _size(self, element: Any) -> float:
        kind, side = ("row", "height") if element.tag == tag("table:table-row") else ("column", "width")
        size = self._document.setting(f"table-{kind}", element.get(tag("table:style-name")), f"style:{kind}-{side}")
        return _points(size) if size else _USUAL_POINTS[kind]


def add_drawings(grid: Grid, document: OpenDocument, table: Any, ruler: Ruler) -> None:
    controls = {each.get(tag("form:id")): each for each in table.iterfind("office:forms//*[@form:id]", NAMESPACES)}
    for (row, column), shape in _shapes(table, ruler):
        x, y, height = (_points(shape.get(tag(f"svg:{name}"), "")) for name in ("x", "y", "height"))
        if shape.tag == tag("office:annotation"):
            if shape.get(tag("office:display")) == "true":
                grid.text_boxes.append(((row, column), _text_in(document, shape)))
        elif shape.tag == tag("draw:control"):
            left = ruler.moved(ruler.columns, column, x + _BOX_POINTS)
            cell = int(ruler.moved(ruler.rows, row, y + height / 2)), int(left)
            control = controls.get(shape.get(tag("draw:control")))
            if control is not None and (text := _shown_by(control)):
                grid.controls.append(Control(cell, left, text))
        elif text := _text_in(document, shape):
            cell = int(ruler.moved(ruler.rows, row, y)), int(ruler.moved(ruler.columns, column, x))
            grid.text_boxes.append((cell, text))


def margins_of(document: OpenDocument, table_style: str | None) -> list[str]:
    """The text of a printed page's header and footer, without the parts that only count or date the pages."""
    name = document.setting("table", table_style, "style:master-page-name")
    path = "*/style:master-page[@style:name=$name]/*[self::style:header or self::style:footer]"
    lines = document.styles.xpath(
        f"{path}[not(@style:display='false')]//text:p", name=name or "", namespaces=NAMESPACES
    )
    return [document.shown_text(line) for line in lines if next(line.iter(*_FIELDS), None) is None]


def _numbered(table: Any, kind: str, last: int) -> Iterator[tuple[Any, range]]:
    own = [each for each in table.iter(tag(f"table:table-{kind}")) if next(each.iterancestors(table.tag)) is table]
    stops = accumulate((int(each.get(tag(f"table:number-{kind}s-repeated"), 1)) for each in own), initial=1)
    start = next(stops)
    for element, stop in zip(own, stops, strict=True):
        if start <= last:
            yield element, range(start, min(stop, last + 1))
        start = stop


def _shapes(table: Any, ruler: Ruler) -> Iterator[tuple[Cell, Any]]:
    """Each with the cell that its place is measured from."""
    holders = [((1, 1), each) for each in table.iterchildren(tag("table:shapes"))]
    for row, numbers in ruler.rows:
        column = 1
        for cell in row if row.xpath("*/draw:* | */office:annotation", namespaces=NAMESPACES) else ():
            holders.append(((numbers.start, column), cell))
            column += int(cell.get(tag("table:number-columns-repeated"), 1))
    groups = "self::draw:g or self::draw:a"
    path = f"(. | .//*[{groups}])/*[self::draw:* or self::office:annotation][not({groups})]"
    for cell, holder in holders:
        shapes = holder.xpath(f"{path}[not(ancestor-or-self::*[@draw:display='none'])]", namespaces=NAMESPACES)
        yield from ((cell, shape) for shape in shapes)


def _shown_by(control: Any) -> str:
    def said(name: str) -> str:
        return str(control.get(tag(f"form:{name}"), ""))

    if control.tag in (tag("form:checkbox"), tag("form:radio")):
        is_ticked = said("current-state") == "checked" or said("current-selected") == "true"
        return f"{TICKED if is_ticked else UNTICKED} {said('label')}"
    if control.tag == tag("form:listbox"):
        return ", ".join(control.xpath("*[@form:current-selected='true']/@form:label", namespaces=NAMESPACES))
    if control.tag in (tag("form:text"), tag("form:textarea"), tag("form:combobox")):
        return said("current-value") or EMPTY_FIELD
    return said("label") if control.tag == tag("form:fixed-text") else said("current-value")


def _text_in(document: OpenDocument, shape: Any) -> str:
    return "\n".join(map(document.shown_text, shape.iter(tag("text:p"), tag("text:h")))).strip()


def _points(length: str) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)(\w\w)", length)
    return float(found[1]) * _POINTS.get(found[2], 1) if found else 0
