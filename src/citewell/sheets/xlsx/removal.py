"""Takes a sheet out of a workbook, with all that pointed to it, so that the rest opens without a repair."""

import re
from collections.abc import Collection

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from citewell.documents.workbook.grid import Grid
from citewell.documents.workbook.package import MAIN, RELATIONS, Element, Package
from citewell.documents.workbook.styles import Styles
from citewell.sheets.evidence import cells_of, private_texts
from citewell.sheets.xlsx.cells import set_text, shared_strings, stored_in, write_cells

_ID = f"{{{RELATIONS}}}id"
_FORMULAS = "{*}f", "{*}formula", "{*}formula1", "{*}formula2"


def remove_sheet(package: Package, grid: Grid, *, comes_back: bool) -> None:
    """Where a sheet of its name `comes_back`, what refers to it by that name stays."""
    workbook = package.edit(package.workbook)
    position, sheet = next((at, each) for at, each in enumerate(package.sheets()) if each.name == grid.name)
    tables = [package.read(part).get("displayName") for part in package.related(sheet.part, "table")]
    sheet.entry.getparent().remove(sheet.entry)
    package.unlink([sheet.part])
    _forget_position(package, workbook, position, sheet.entry.get("sheetId"))
    sheets = [] if comes_back else [sheet.name]
    if sheets or tables:
        _remove_pivots(package, sheets, tables)
        _cut_references(package, _reference_to(sheets, [*tables, *_remove_names(workbook, sheets, tables)]), grid)
    # It lists every formula by its sheet, and Excel builds it again.
    package.unlink(package.related(package.workbook, "calcChain"))
    for part in package.related("", "extended-properties"):
        _drop([*package.edit(part).iterchildren("{*}TitlesOfParts", "{*}HeadingPairs")])


def remove_cells(package: Package, grid: Grid) -> None:
    """The cells are emptied, so that nothing else moves."""
    part = next(sheet.part for sheet in package.sheets() if sheet.name == grid.name)
    changes = dict.fromkeys(cells_of(grid), "")
    # Excel wants a header over each column of a table, and the same name in the table's own part.
    for table in map(package.edit, package.related(part, "table")):
        left, top, _, _ = range_boundaries(table.get("ref"))
        for at, column in enumerate(table.iter(f"{MAIN}tableColumn"), left or 1):
            if (cell := (top or 1, at)) in changes:
                changes[cell] = f"Column {get_column_letter(at)}"
                column.set("name", changes[cell])
    write_cells(package.edit(part), changes, Styles(package))
    package.unlink(package.related(package.workbook, "calcChain"))


def sweep(package: Package) -> None:
    """Once a spreadsheet program has saved the file, a sheet's text is in the strings that all sheets share."""
    package.unlink({*package.related(package.workbook, "worksheet")} - {sheet.part for sheet in package.sheets()})
    package.remove_orphans()
    values = (
        value for sheet in package.sheets() for value in package.read(sheet.part).iterfind(".//{*}c[@t='s']/{*}v")
    )
    used = {int(value.text) for value in values if value.text}
    if unused := [at for at, text in enumerate(shared_strings(package)) if text and at not in used]:
        strings = package.edit(package.related(package.workbook, "sharedStrings")[0]).findall(f"{MAIN}si")
        for at in unused:
            strings[at][:] = [etree.Element(f"{MAIN}t")]


def xml_parts(package: Package) -> list[str]:
    return [part for part in package.parts if part.lower().endswith(".xml") and _is_xml(package, part)]


def _is_xml(package: Package, part: str) -> bool:
    try:
        package.read(part)
    except etree.XMLSyntaxError:
        return False
    return True


def _forget_position(package: Package, workbook: Element, position: int, number: str) -> None:
    """Names and views point to a sheet by its position, and custom views by its number."""
    _drop([name for name in workbook.iter(f"{MAIN}definedName") if name.get("localSheetId") == str(position)])
    left = [sheet.entry for sheet in package.sheets()]
    shown = next((at for at, entry in enumerate(left) if entry.get("state", "visible") == "visible"), 0)
    left[shown].attrib.pop("state", None)  # a workbook must show one sheet
    for element in workbook.iter(f"{MAIN}definedName", f"{MAIN}workbookView"):
        for attribute in "localSheetId", "activeTab", "firstSheet":
            if (at := int(element.get(attribute, -1))) >= position:
                element.set(attribute, str(at - 1 if at > position else shown))
    for view in workbook.iter(f"{MAIN}workbookView"):
        if position == 0 and "activeTab" not in view.attrib:
            view.set("activeTab", str(shown))
    for view in workbook.iter(f"{MAIN}customWorkbookView"):
        if view.get("activeSheetId") == number:
            view.set("activeSheetId", left[shown].get("sheetId"))


def _reference_to(sheets: Collection[str], names: Collection[str]) -> re.Pattern[str]:
    """To a cell of one of the sheets, or to a defined name or a table."""
    spellings = [re.escape(each) for sheet in sheets for each in ("'" + sheet.replace("'", "''") + "'", sheet)]
    patterns = [rf"{sheet}![$\w:]*" for sheet in spellings]
    patterns += [rf"{re.escape(name)}(?![\w.(!'\"])(?:\[(?:[^\[\]]|\[[^\]]*\])*\])?" for name in names]
    return re.compile(rf"(?<![\w.'\"\]])(?:{'|'.join(patterns)})", re.IGNORECASE)


def _remove_names(workbook: Element, sheets: Collection[str], tables: Collection[str]) -> list[str]:
    """The defined names that lead to the sheet, also by way of each other."""
    removed: list[str] = []
    while found := [
        name
        for name in workbook.iter(f"{MAIN}definedName")
        if _reference_to(sheets, [*tables, *removed]).search(name.text or "")
    ]:
        removed += [name.get("name") for name in found]
        _drop(found)
    return removed


def _remove_pivots(package: Package, sheets: Collection[str], tables: Collection[str]) -> None:
    """A pivot table keeps a copy of all that it was made from."""
    caches = [
        part
        for part in package.related(package.workbook, "pivotCacheDefinition")
        for source in package.read(part).iter(f"{MAIN}worksheetSource")
        if source.get("sheet") in sheets or source.get("name") in tables
    ]
    pivots = [
        part
        for sheet in package.sheets()
        for part in package.related(sheet.part, "pivotTable")
        if {*package.related(part, "pivotCacheDefinition")} & {*caches}
    ]
    keys = package.unlink([*caches, *pivots])
    _drop([cache for cache in package.edit(package.workbook).iter(f"{MAIN}pivotCache") if cache.get(_ID) in keys])


def _cut_references(package: Package, reference: re.Pattern[str], grid: Grid) -> None:
    """A cell keeps its last value, unless that holds a quote or a remark."""
    shared, private = shared_strings(package), private_texts([grid])
    for part in xml_parts(package):
        root = package.read(part)
        formulas = [each for each in root.iter(*_FORMULAS) if reference.search(each.text or "")]
        links = [each for each in root.iter(f"{MAIN}hyperlink") if reference.match(each.get("location", ""))]
        if not (formulas or links):
            continue
        package.put(part, root)
        _drop(links)
        # The cells that share a formula have only its number.
        groups = {each.get("si") for each in formulas if each.get("t") == "shared"}
        formulas += [each for each in root.iter(f"{MAIN}f") if each.get("si") in groups and not each.text]
        for formula in formulas:
            cell = formula.getparent()
            if cell.tag != f"{MAIN}c":
                formula.text = reference.sub("#REF!", formula.text)
                cell[:] = [each for each in cell if not str(each.tag).endswith(("Cache", "lvl"))]  # a chart's values
            elif cell.get("t") in ("s", "str"):
                value = stored_in(cell, shared)
                set_text(cell, "" if any(text in value for text in private) else value)
            else:
                cell.remove(formula)
                cell.attrib.pop("cm", None)


def _drop(elements: Collection[Element]) -> None:
    """A list of names, links or caches may not be empty, so it goes with its last."""
    for element in elements:
        parent = element.getparent()
        parent.remove(element)
        if not len(parent) and parent.getparent() is not None:
            parent.getparent().remove(parent)
