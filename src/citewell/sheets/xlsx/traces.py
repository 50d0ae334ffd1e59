"""Takes the evidence's quotes out of wherever else in a workbook they have got to."""

import re
from collections.abc import Collection, Mapping, Sequence

from citewell.documents.workbook.grid import Cell, Grid
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.documents.workbook.reading import numbered_cells
from citewell.sheets.evidence import QUOTE, private_texts, without_traces
from citewell.sheets.xlsx.cells import set_text, shared_strings, stored_in
from citewell.sheets.xlsx.removal import xml_parts

# Their text may be split into runs.
_PARAGRAPHS = f"{MAIN}text", "{http://schemas.openxmlformats.org/drawingml/2006/main}p"


def remove_traces(package: Package, evidence: Sequence[Grid], answers: Mapping[str | None, Collection[Cell]]) -> None:
    """Comments, text boxes, names, properties and pasted cells. The `answers` stay as a person wrote them."""
    shared, private = shared_strings(package), private_texts(evidence)
    for sheet in package.sheets():
        root = package.read(sheet.part)
        for number, _, cells in numbered_cells(root):
            for column, cell in cells.items():
                text = stored_in(cell, shared)
                if (rest := without_traces(text)) != text and (number, column) not in answers.get(sheet.name, ()):
                    had_formula = cell.find(f"{MAIN}f") is not None
                    set_text(cell, rest)
                    package.put(sheet.part, root)
                    package.unlink(package.related(package.workbook, "calcChain") if had_formula else ())
    of_cells = package.related(package.workbook, "sharedStrings")
    for part in xml_parts(package):
        if part not in of_cells and _scrubbed(root := package.read(part), private):
            package.put(part, root)
    if evidence:  # it is a picture of the sheet that was open
        package.unlink(package.related("", "thumbnail"))


def _scrubbed(root: Element, private: Sequence[str]) -> bool:
    def without(text: str) -> str:
        text = QUOTE.sub("", text)
        for each in private if " " in text else ():
            text = text.replace(each, "")
        return text

    is_changed = False
    for section in (each for each in root if each.tag != f"{MAIN}sheetData"):
        for paragraph in section.iter(*_PARAGRAPHS):
            runs = [*paragraph.iter("{*}t")]
            whole = "".join(run.text or "" for run in runs)
            if (rest := without(whole)) != whole:
                for run in runs:
                    run.text, rest, is_changed = rest, "", True
        for element in section.iter("{*}*"):
            text = element.text or ""
            # A formula would be left broken.
            is_formula = element.tag == f"{MAIN}definedName" or re.search(r"\}formula\d?$", element.tag)
            if (rest := without(text)) != text:
                element.text, is_changed = '""' if is_formula else rest, True
            for name, value in element.items():
                if name != "name" and (rest := without(value)) != value:  # a sheet or a column needs its name
                    element.set(name, rest)
                    is_changed = True
    return is_changed
