"""Adds the sheet of evidence and gaps to a workbook, and finds it again."""

import posixpath
from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import count

from lxml import etree
from openpyxl.utils import get_column_letter

from citewell.documents.workbook.grid import Grid
from citewell.documents.workbook.package import MAIN, RELATIONS, Element, Package, relations_of
from citewell.documents.workbook.reading import numbered_cells
from citewell.sheets.evidence import HEADERS, SHEET, Entry, evidence_among, evidence_within
from citewell.sheets.xlsx.cells import set_text, shared_strings, stored_in

_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_WIDTHS = 14, 6, 11, 46, 11, 40, 12, 44, 70, 70, 24
_FILLS = {"header": "D9E1F2", "answered": "C6EFCE", "partial": "FFEB9C", "conflict": "FFC7CE", "error": "FFC7CE"}
_SECTIONS = "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr"
_LINE_POINTS, _MOST_LINES = 13.5, 14


def add_evidence(package: Package, entries: Sequence[Entry], name: str) -> None:
    folder = posixpath.dirname(package.workbook)
    targets = (f"worksheets/sheet{n}.xml" for n in count(1))
    target = next(target for target in targets if not package.has(posixpath.join(folder, target)))
    package.add(posixpath.join(folder, target), _sheet(entries, _add_styles(package)), _WORKSHEET)
    relations = package.edit(relations_of(package.workbook))
    relation = next(key for n in count(1) if (key := f"rId{n}") not in {entry.get("Id") for entry in relations})
    tag = etree.QName(etree.QName(relations).namespace, "Relationship")
    etree.SubElement(relations, tag, Id=relation, Type=f"{RELATIONS}/worksheet", Target=target)
    workbook, others = package.edit(package.workbook), package.sheets()
    number = str(max(int(sheet.entry.get("sheetId")) for sheet in others) + 1)
    entry = {"name": name, "sheetId": number, f"{{{RELATIONS}}}id": relation}
    etree.SubElement(workbook.find(f"{MAIN}sheets"), f"{MAIN}sheet", entry)
    # Excel keeps a filter's range under this name, and expects it.
    area = _element("definedName", name="_xlnm._FilterDatabase", localSheetId=str(len(others)), hidden="1")
    area.text = f"'{name}'!$A$1:${get_column_letter(len(HEADERS))}${len(entries) + 1}"
    section_of(workbook, "definedNames").append(area)


def free_name(taken: Collection[str]) -> str:
    names = (SHEET if n == 1 else f"{SHEET} {n}" for n in count(1))
    return next(name for name in names if name.casefold() not in {*map(str.casefold, taken)})


def evidence_in(package: Package) -> tuple[list[Grid], list[Grid]]:
    """The sheets that are ours, and our part of each other sheet that has one."""
    grids = _stored_grids(package)
    ours = evidence_among(grids)
    return ours, [part for grid in grids if grid not in ours and (part := evidence_within(grid)).rows]


def _stored_grids(package: Package) -> list[Grid]:
    """With all that is stored in them, since what is hidden leaks too."""
    shared = shared_strings(package)
    return [
        Grid(
            sheet.name,
            {
                number: texts
                for number, _, cells in numbered_cells(package.read(sheet.part))
                if (texts := {at: text for at, cell in cells.items() if (text := stored_in(cell, shared).strip())})
            },
        )
        for sheet in package.sheets()
    ]


def section_of(workbook: Element, name: str) -> Element:
    """It is added if the workbook has none, where the format wants it."""
    if workbook.find(f"{MAIN}{name}") is None:
        before = [f"{MAIN}{each}" for each in _SECTIONS[: _SECTIONS.index(name)]]
        [*workbook.iterchildren(*before)][-1].addnext(etree.Element(f"{MAIN}{name}"))
    return workbook.find(f"{MAIN}{name}")


def _add_styles(package: Package) -> dict[str, str]:
    """New styles go after the workbook's own, whose numbers stay as they are. "" is that of a plain cell."""
    parts = package.related(package.workbook, "styles")
    styles = package.edit(parts[0]) if parts else etree.Element("none")
    fonts, fills, formats = (styles.find(f"{MAIN}{name}") for name in ("fonts", "fills", "cellXfs"))
    if fonts is None or fills is None or formats is None:
        return {}

    def appended(parent: Element, child: Element) -> str:
        # An earlier run may have added the very same.
        wanted = etree.tostring(child, method="c14n", exclusive=True)
        known = [etree.tostring(each, method="c14n", exclusive=True) for each in parent]
        if wanted in known:
            return str(known.index(wanted))
        parent.append(child)
        parent.set("count", str(len(parent)))
        return str(len(parent) - 1)

    plain = _element("font", _element("sz", val="10"), _element("name", val="Arial"))
    bold = _element("font", _element("b"), *deepcopy(plain))
    numbers = {}
    for name, colour in {"": "", **_FILLS}.items():
        pattern = _element("patternFill", _element("fgColor", rgb=f"FF{colour}"), patternType="solid")
        style = _element(
            "xf",
            _element("alignment", vertical="top", wrapText="1"),
            numFmtId="49",  # text
            fontId=appended(fonts, deepcopy(bold if name == "header" else plain)),
            fillId=appended(fills, _element("fill", pattern)) if colour else "0",
            borderId="0",
            **dict.fromkeys(("applyNumberFormat", "applyFont", "applyFill", "applyAlignment"), "1"),
        )
        numbers[name] = appended(formats, style)
    return numbers


def _sheet(entries: Sequence[Entry], styles: dict[str, str]) -> Element:
    rows = []
    for number, line in enumerate([HEADERS, *entries], 1):
        lines = max(
            sum(1 + len(part) // width for part in text.split("\n")) for text, width in zip(line, _WIDTHS, strict=True)
        )
        row = _element("row", r=str(number), ht=str(_LINE_POINTS * min(lines, _MOST_LINES) + 4), customHeight="1")
        for column, (text, header) in enumerate(zip(line, HEADERS, strict=True), 1):
            look = "header" if number == 1 else text if header == "Status" else ""
            cell = _element("c", r=f"{get_column_letter(column)}{number}", s=styles.get(look, styles.get("", "0")))
            row.append(cell)
            if text:
                set_text(cell, text)
        rows.append(row)
    whole = f"A1:{get_column_letter(len(HEADERS))}{len(rows)}"
    frozen = _element("pane", ySplit="1", topLeftCell="A2", activePane="bottomLeft", state="frozen")
    widths = [_element("col", min=str(n), max=str(n), width=str(w), customWidth="1") for n, w in enumerate(_WIDTHS, 1)]
    return _element(
        "worksheet",
        _element("sheetPr", _element("pageSetUpPr", fitToPage="1")),
        _element("dimension", ref=whole),
        _element("sheetViews", _element("sheetView", frozen, workbookViewId="0")),
        _element("cols", *widths),
        _element("sheetData", *rows),
        _element("autoFilter", ref=whole),
        _element("printOptions", gridLines="1"),
        _element("pageSetup", orientation="landscape", fitToHeight="0"),
    )


def _element(tag: str, *children: Element, **attributes: str) -> Element:
    element = etree.Element(f"{MAIN}{tag}", attributes, nsmap={None: MAIN[1:-1]})
    element.extend(children)
    return element
