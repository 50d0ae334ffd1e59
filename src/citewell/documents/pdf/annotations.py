"""What lies on top of a PDF's page: a form's fields, typed-on text, stamps, and lines that strike text out."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pypdfium2 import raw

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.pdf.drawing import Box

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PAINTED = (
    *(raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK),
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_POLYLINE),
)
_BUTTONS = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
_CHOICES = raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX


class Field(NamedTuple):
    """`value` is None for what is not read. If it `is_formatted`, its appearance may say "8.5%" for 0.085."""

    box: Box
    value: str | None
    is_formatted: bool = False
    name: str = ""


@dataclass
class Annotations:
    fields: list[Field] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)
    typed_on: list[Box] = field(default_factory=list)
    are_painted: bool = False


def annotations_of(page: Any, form: Any) -> Annotations:
    """Also marks those that say nothing of the page as hidden, so that flattening it leaves them out."""
    found = Annotations()
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, at):
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            is_shown = not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN
            if is_shown:
                _note(annotation, kind, form, found)
            if is_shown and kind in _PAINTED:
                found.are_painted = True
            else:
                raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _note(annotation: Any, kind: int, form: Any, found: Annotations) -> None:
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    box = left, bottom, right, top
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        for each in [*_marked_boxes(annotation)] or [box]:
            found.strokes.append((each[0], middle := (each[1] + each[3]) / 2, each[2], middle))
    elif min(right - left, top - bottom) < 2:
        return
    elif kind == raw.FPDF_ANNOT_WIDGET:
        found.fields.append(_field(annotation, form, box))
    elif kind == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
        found.fields.append(Field(box, _string(annotation, b"Contents") or None))
    elif kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP):
        found.typed_on.append(box)


def _marked_boxes(annotation: Any) -> Iterator[Box]:
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, corners := raw.FS_QUADPOINTSF())
        xs, ys = ([getattr(corners, f"{axis}{corner}") for corner in "1234"] for axis in "xy")
        yield min(xs), min(ys), max(xs), max(ys)


def _field(annotation: Any, form: Any, box: Box) -> Field:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind < 0:  # the form's list of fields was lost, as when pages are merged
        return Field(box, *_orphan(annotation))
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    if kind in _BUTTONS:
        return Field(box, UNTICKED if _state(annotation, form) in ("", "Off") else TICKED, name=name)
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at))
        labels = [_text(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen]
        return Field(box, ", ".join(labels) or value, name=name)
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return Field(box, "signed" * raw.FPDFAnnot_HasKey(annotation, b"V"), is_formatted=True, name=name)
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON or is_password:
        return Field(box, None)
    script = _text(raw.FPDFAnnot_GetFormAdditionalActionJavaScript, form, annotation, raw.FPDF_ANNOT_AACTION_FORMAT)
    return Field(box, value, bool(script), name)


def _state(button: Any, form: Any) -> str:
    """That of its appearance, which is what a viewer shows. A group's value says nothing of one of its buttons."""
    if raw.FPDFAnnot_GetFormControlCount(form, button) > 1:
        return _string(button, b"AS")
    return _string(button, b"AS") or _string(button, b"V")


def _orphan(annotation: Any) -> tuple[str | None, bool]:
    if state := _string(annotation, b"AS"):
        return UNTICKED if state == "Off" else TICKED, False
    raw.FPDFAnnot_GetNumberValue(annotation, b"Ff", flags := ctypes.c_float())
    is_unread = int(flags.value) & raw.FPDF_FORMFLAG_TEXT_PASSWORD or _string(annotation, b"FT") == "Btn"
    return None if is_unread else _string(annotation, b"V"), True


def _string(annotation: Any, key: bytes) -> str:
    return _text(raw.FPDFAnnot_GetStringValue, annotation, key)


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    length = getter(*arguments, None, 0)
    getter(*arguments, buffer := (raw.FPDF_WCHAR * (length // 2 + 1))(), length)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())
