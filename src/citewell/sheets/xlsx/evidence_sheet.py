"""Adds the sheet of evidence and gaps to a workbook, and takes it out again without a trace."""

import posixpath
from collections.abc import Sequence
from copy import deepcopy
from itertools import count

from lxml import etree
from openpyxl.utils import get_column_letter

from citewell.documents.workbook.package import MAIN, RELATIONS, Element, Package, relations_of
from citewell.sheets.evidence import HEADERS, SHEET, Entry
from citewell.sheets.xlsx.cells import set_text

_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_WIDTHS = 14, 6, 11, 46, 11, 40, 12, 44, 70, 70
_FILLS = {"header": "D9E1F2", "answered": "C6EFCE", "partial": "FFEB9C", "conflict": "FFC7CE", "error": "FFC7CE"}
_LINE_POINTS, _MOST_LINES = 13.5, 14


def add_evidence(package: Package, entries: Sequence[Entry]) -> None:
    part = next(name for n in count(1) if (name := f"{_folder(package)}/sheet{n}.xml") not in package.parts)
    package.add(part, _sheet(entries, _add_styles(package)), _WORKSHEET)
    relations = package.edit(relations_of(package.workbook))
    relation = next(name for n in count(1) if (name := f"rId{n}") not in {entry.get("Id") for entry in relations})
    target = posixpath.relpath(part, posixpath.dirname(package.workbook))
    etree.SubElement(relations, relations[0].tag, Id=relation, Type=f"{RELATIONS}/worksheet", Target=target)
    sheets = package.edit(package.workbook).find(f"{MAIN}sheets")
    taken = {sheet.get("name").casefold() for sheet in sheets}
    name = next(name for n in count(1) if (name := SHEET if n == 1 else f"{SHEET} {n}").casefold() not in taken)
    number = str(max(int(sheet.get("sheetId")) for sheet in sheets) + 1)
    etree.SubElement(sheets, f"{MAIN}sheet", {"name": name, "sheetId": number, f"{{{RELATIONS}}}id": relation})


def remove_sheet(package: Package, name: str) -> None:
    workbook = package.edit(package.workbook)
    position, sheet = next((at, each) for at, each in enumerate(package.sheets()) if each.name == name)
    own_strings = _shared_strings(package.read(sheet.part))
    for kind in "comments", "threadedComment":
        for part in package.related(sheet.part, kind):
            package.remove(part)
    package.remove(sheet.part)
    relations = package.edit(relations_of(package.workbook))
    relations[:] = [entry for entry in relations if entry.get("Id") != sheet.entry.get(f"{{{RELATIONS}}}id")]
    sheet.entry.getparent().remove(sheet.entry)
    _forget_position(workbook, position)
    # Once a spreadsheet program has saved the file, the quotes are in the strings that all sheets share.
    for other in package.sheets() if own_strings else ():
        own_strings -= _shared_strings(package.read(other.part))
    for part in package.related(package.workbook, "sharedStrings") if own_strings else ():
        strings = package.edit(part)
        for index in own_strings:
            strings[index][:] = [etree.Element(f"{MAIN}t")]


def _folder(package: Package) -> str:
    return posixpath.join(posixpath.dirname(package.workbook), "worksheets")


def _shared_strings(root: Element) -> set[int]:
    return {int(value.text) for value in root.iterfind(f".//{MAIN}c[@t='s']/{MAIN}v")}


def _forget_position(workbook: Element, position: int) -> None:
    """Names and views point to a sheet by its position."""
    for names in workbook.findall(f"{MAIN}definedNames"):
        names[:] = [name for name in names if name.get("localSheetId") != str(position)]
        if not len(names):
            workbook.remove(names)
    for element in workbook.iter(f"{MAIN}definedName", f"{MAIN}workbookView"):
        for attribute in "localSheetId", "activeTab", "firstSheet":
            if (at := int(element.get(attribute, -1))) >= position:
                element.set(attribute, str(at - 1 if at > position else 0))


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
