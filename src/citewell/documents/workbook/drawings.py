"""What lies over the cells of an XLSX sheet: text boxes, notes that always show, and form controls."""

import re
from collections.abc import Callable

from lxml import etree
from openpyxl.utils import coordinate_to_tuple

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.workbook.grid import LAST_COLUMN, Control, Grid
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.documents.workbook.styles import is_on, related_roots

_USUAL_POINTS, _USUAL_CHARACTERS = 15, 9.14
_PIXELS_A_POINT, _PIXELS_A_CHARACTER = 4 / 3, 7
# From a control's left edge to the middle of its box.
_BOX_PIXELS = 9


def add_drawings(grid: Grid, package: Package, part: str, root: Element, listed: Callable[[str], list[str]]) -> None:
    """`listed` gives the values in a range of cells."""
    for drawing in related_roots(package, part, "drawing"):
        for anchor in drawing.iter("{*}twoCellAnchor", "{*}oneCellAnchor", "{*}absoluteAnchor"):
            row, column = (1 + int(anchor.findtext(f"{{*}}from/{{*}}{name}", 0)) for name in ("row", "col"))
            grid.text_boxes += [((row, column), text) for shape in anchor.iter("{*}sp") if (text := _text_in(shape))]
    notes = {
        coordinate_to_tuple(note.get("ref")): "".join(text.text or "" for text in note.iter(f"{MAIN}t"))
        for comments in related_roots(package, part, "comments")
        for note in comments.iter(f"{MAIN}comment")
    }
    grid.unread_controls = len(package.related(part, "control"))
    drawn = [package.parts.get(name) for name in package.related(part, "vmlDrawing")]
    ruler = _Ruler(root) if drawn else None
    # Excel's own VML is not always well formed.
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    for vml in (etree.fromstring(data.replace(b"<br>", b" "), parser) for data in drawn if data):
        for data in () if vml is None else vml.iter("{*}ClientData"):
            if "visibility:hidden" in data.getparent().get("style", "").replace(" ", ""):
                continue
            if data.get("ObjectType") == "Note":
                cell = 1 + int(data.findtext("{*}Row", 0)), 1 + int(data.findtext("{*}Column", 0))
                grid.text_boxes += (
                    [(cell, notes[cell])] if cell in notes and data.find("{*}Visible") is not None else []
                )
            elif ruler and (text := _shown_by(data, listed)) and (anchor := data.findtext("{*}Anchor")):
                grid.controls.append(ruler.placed([*map(int, re.findall(r"-?\d+", anchor))], text))


def _text_in(shape: Element) -> str:
    """A fallback only stands in for what an older program cannot draw."""
    groups = [shape, *shape.iterancestors("{*}grpSp")]
    if any(is_on(name.get("hidden")) for each in groups for name in each.iterfind("*/{*}cNvPr")):
        return ""
    if next(shape.iterancestors("{*}Fallback"), None) is not None:
        return ""
    lines = ("".join(map(_run_text, line.iterchildren("{*}r", "{*}fld", "{*}br"))) for line in shape.iter("{*}p"))
    return "\n".join(lines).strip()


def _run_text(run: Element) -> str:
    is_struck = any(style.get("strike", "noStrike") != "noStrike" for style in run.iterfind("{*}rPr"))
    return "" if is_struck else str(run.findtext("{*}t", "\n"))


def _shown_by(control: Element, listed: Callable[[str], list[str]]) -> str:
    kind = control.get("ObjectType")
    label = " ".join("".join(box.itertext()) for box in control.getparent().iter("{*}textbox"))
    if kind in ("Checkbox", "Radio"):
        return f"{TICKED if control.findtext('{*}Checked', '').strip() == '1' else UNTICKED} {label}"
    if kind in ("Drop", "List"):
        chosen = int(control.findtext("{*}Sel") or 0)
        return "".join(listed(control.findtext("{*}FmlaRange", "").strip())[chosen - 1 : chosen]) if chosen else ""
    return label.strip() if kind == "Label" else ""


class _Ruler:
    """The sizes of a sheet's rows and columns, in pixels."""

    def __init__(self, root: Element) -> None:
        self._heights = {row.get("r"): float(row.get("ht")) for row in root.iter(f"{MAIN}row") if row.get("ht")}
        self._widths = {
            column: float(span.get("width", _USUAL_CHARACTERS))
            for span in root.iter(f"{MAIN}col")
            for column in range(int(span.get("min")), min(int(span.get("max")), LAST_COLUMN) + 1)
        }

    def placed(self, anchor: list[int], text: str) -> Control:
        """A control often starts a little outside its cell, so it belongs where the middle of its box is."""
        column, indent, top, down, _, _, bottom, further = anchor
        middle = (top + down / self._height(top + 1) + bottom + further / self._height(bottom + 1)) / 2
        width = self._widths.get(column + 1, _USUAL_CHARACTERS) * _PIXELS_A_CHARACTER or 1
        left = column + min((indent + _BOX_PIXELS) / width, 1)
        return Control((int(middle) + 1, int(left) + 1), left, text)

    def _height(self, row: int) -> float:
        return self._heights.get(str(row), _USUAL_POINTS) * _PIXELS_A_POINT or 1
