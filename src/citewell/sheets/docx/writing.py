"""Fills a Word form by patching its main part. Every other part keeps its bytes."""

import io
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from lxml import etree

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.symbols import in_font, with_plain_boxes
from citewell.documents.word.package import STRICT, W
from citewell.sheets.docx.document import BOX, LABEL, Place, WordForm
from citewell.sheets.form import Changes
from citewell.sheets.xlsx.cells import NOT_XML

_CROSSED = "☒"
_INDENT_OF_A_LIST = "720"  # twentieths of a point


def write_word_form(data: bytes, changes: Changes) -> bytes:
    form = WordForm(data)
    for table, cells in changes.items():
        for cell, text in cells.items():
            if (place := form.place(table, cell)).boxes:
                _tick(place, text)
            elif place.paragraphs:
                _write(place, text)
            elif text:
                _paragraph_after(form.paragraphs[cell[0] - 1]).append(_run(text, None))
    main = etree.tostring(form.root, xml_declaration=True, encoding="UTF-8", standalone=True)
    if STRICT in form.package.read(form.package.main):
        main = main.replace(W[1:-1].encode(), STRICT)
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(written := io.BytesIO(), "w") as copy:
        for entry in given.infolist():
            is_main = entry.filename.lower().replace("\\", "/") == form.package.main.lower()
            copy.writestr(entry, main if is_main else given.read(entry))
    return written.getvalue()


def _write(place: Place, text: str) -> None:
    """Into its field if it has one, and otherwise in the place of all but its label."""
    first, control = place.elements[0], place.control
    runs = [run for each in place.elements for run in each.iter(f"{W}r")]
    if control is not None:
        runs = [*control.find(f"{W}sdtContent").iter(f"{W}r")]
        # Word would show the prompt again, or the value that the control is bound to.
        etree.strip_elements(control.find(f"{W}sdtPr"), f"{W}showingPlcHdr", f"{W}dataBinding")
    elif marks := [at for at, run in enumerate(runs) if run.find(f"{W}fldChar") is not None][1:3]:
        runs = runs[marks[0] : marks[-1]]  # an old form field's result
    pieces = [each for run in runs for each in run.iterchildren(f"{W}t", f"{W}br", f"{W}tab")]
    label = LABEL.match("".join(each.text or "" for each in pieces))
    kept = len(label[0].rstrip()) if label else 0
    for piece in pieces:
        if kept and piece.text:
            piece.text, kept = piece.text[:kept], max(kept - len(piece.text), 0)
        else:
            piece.getparent().remove(piece)
    own = [run for run in runs if first in run.iterancestors()]
    # A prompt is grey and a label is bold, so the paragraph's own look is the answer's.
    new = _run(" " * bool(label and text) + text, first.find(f"{W}pPr/{W}rPr"))
    if own:
        own[-1].addnext(new)
    else:
        (control.find(f"{W}sdtContent") if control is not None and first in control.iterancestors() else first).append(
            new
        )
    for run in (run for run in runs if all(each.tag == f"{W}rPr" for each in run)):
        run.getparent().remove(run)


def _run(text: str, look: Any) -> Any:
    run = etree.Element(f"{W}r")
    if look is not None:
        run.append(own := deepcopy(look))
        own[:] = [each for each in own if etree.QName(each).localname in ("rFonts", "sz", "szCs", "lang")]
    for at, line in enumerate(NOT_XML.sub("", text).split("\n")):
        if at:
            etree.SubElement(run, f"{W}br")
        etree.SubElement(run, f"{W}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = line
    return run


def _paragraph_after(question: Any) -> Any:
    """In the usual style, in line with the question's text."""
    question.element.addnext(new := etree.Element(f"{W}p"))
    if indent := str(question.indent or "") or _INDENT_OF_A_LIST * bool(question.label):
        etree.SubElement(etree.SubElement(new, f"{W}pPr"), f"{W}ind", {f"{W}left": indent})
    return new


def _tick(place: Place, choice: str) -> None:
    states = iter([each == choice for each in place.choices or []])
    for element in [*_boxes_in(place)]:
        if element.tag == f"{W}t":
            _tick_glyphs(element, states)
        elif element.tag == f"{W}sym":
            if next(states, False):
                element.attrib.update({f"{W}font": "Wingdings", f"{W}char": "F0FE"})
            elif _shown_by(element) == TICKED:
                element.attrib.update({f"{W}font": "Wingdings", f"{W}char": "F0A8"})
        else:
            etree.strip_elements(element, f"{W}checked")
            etree.SubElement(element, f"{W}checked", {f"{W}val": str(int(next(states, False)))})


def _boxes_in(place: Place) -> Iterator[Any]:
    """Typed boxes, symbols, and the boxes of old form fields. A check-box control holds one of the first two."""
    for paragraph in place.elements:
        for each in paragraph.iter(f"{W}t", f"{W}sym", f"{W}checkBox"):
            if each.tag == f"{W}checkBox" or BOX.search(_shown_by(each)):
                yield each


def _shown_by(element: Any, text: str | None = None) -> str:
    if element.tag == f"{W}sym":
        text, font = chr(int(element.get(f"{W}char", "20"), 16)), element.get(f"{W}font", "")
    else:
        fonts = element.getparent().find(f"{W}rPr/{W}rFonts")
        text, font = text or element.text or "", "" if fonts is None else fonts.get(f"{W}ascii", "")
    return with_plain_boxes(in_font(text, font)).strip()


def _tick_glyphs(element: Any, states: Iterator[bool]) -> None:
    letters = [*element.text]
    for at, letter in enumerate(letters):
        if BOX.fullmatch(box := _shown_by(element, letter)) and (is_on := next(states, False)) != (box == TICKED):
            letters[at] = _CROSSED if is_on else UNTICKED
            for control in element.iterancestors(f"{W}sdt"):
                for state in control.iterfind(f"{W}sdtPr/{{*}}checkbox/{{*}}checked"):
                    state.attrib.update(dict.fromkeys(state.keys(), str(int(is_on))))
    element.text = "".join(letters)
