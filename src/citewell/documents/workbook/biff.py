"""The records of an XLS sheet that xlrd passes over: filters, text boxes, form controls, headers and footers."""

import re
from collections.abc import Iterator
from itertools import takewhile
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.workbook.grid import Area, Control, Grid
from citewell.documents.workbook.painting import margin_lines

_BEGIN, _END, _CONTINUE, _PASSWORD, _SHEET = 0x809, 0x0A, 0x3C, 0x2F, 0x85
_HEADER, _FOOTER, _FILTER_MODE, _CONDITIONAL = 0x14, 0x15, 0x9B, 0x1B0
_DRAWING, _OBJECT, _TEXT = 0xEC, 0x5D, 0x1B6
_BUTTON, _CHECK_BOX, _RADIO, _LIST, _DROP_DOWN, _NOTE = 0x07, 0x0B, 0x0C, 0x12, 0x14, 0x19
_BOX, _BOX_STATE, _IS_EXCELS_OWN = 0x0A, 0x12, 0x100
_VISIBILITY, _IS_HIDDEN = 0x3BF, 0x20002
_ANCHOR = re.compile(rb"\x00\x00\x10\xf0\x12\x00\x00\x00(.{18})", re.DOTALL)
_PROPERTIES = re.compile(rb"(..)\x0b\xf0....", re.DOTALL)
# From here on in a cell's width, a control's box lies in the next cell.
_CELLS_EDGE = 0.87


class Record(NamedTuple):
    kind: int
    data: bytes


def is_encrypted(stream: bytes) -> bool:
    return any(record.kind == _PASSWORD for record in _records(stream, 0))


def sheet_records(stream: bytes) -> Iterator[list[Record]]:
    """For each worksheet in turn. Charts and macros are no worksheets."""
    for kind, data in _records(stream, 0):
        if kind == _SHEET and data[5] == 0:
            yield [*_records(stream, unpack_from("<I", data)[0])]


def is_filtered(records: list[Record]) -> bool:
    return any(record.kind == _FILTER_MODE for record in records)


def recoloured(records: list[Record]) -> list[Area]:
    bounds = (unpack_from("<4H", data, 4) for kind, data in records if kind == _CONDITIONAL)
    return [Area(left + 1, top + 1, right + 1, bottom + 1) for top, bottom, left, right in bounds]


def add_drawings(grid: Grid, records: list[Record]) -> None:
    """A shape is a drawing with its place, then an object with its kind, and then perhaps its text."""
    place, is_hidden = Control((1, 1), 0, ""), False
    for at, (kind, data) in enumerate(records):
        if kind in (_HEADER, _FOOTER) and data:
            grid.margins += margin_lines(_decoded(data[2:]))
        elif kind in (_DRAWING, _CONTINUE) and _PROPERTIES.search(data):
            place, is_hidden = _place(data) or place, _is_hidden(data)
        elif kind == _OBJECT and not is_hidden:
            shape, _, flags = unpack_from("<3H", data, 4)
            text = _text_after(records, at)
            if shape in (_CHECK_BOX, _RADIO):
                grid.controls.append(place._replace(text=f"{TICKED if _is_ticked(data) else UNTICKED} {text}"))
            elif shape in (_LIST, _DROP_DOWN):
                grid.unread_controls += not flags & _IS_EXCELS_OWN
            elif text and shape not in (_BUTTON, _NOTE):
                grid.text_boxes.append((place.cell, text))


def _records(stream: bytes, at: int) -> Iterator[Record]:
    """Up to the end of the part that begins there, and without the charts that lie in it."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<2H", stream, at)
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        if depth == 1:
            yield Record(kind, stream[at + 4 : at + 4 + size])
        at += 4 + size


def _place(drawing: bytes) -> Control | None:
    if not (anchor := _ANCHOR.search(drawing)):
        return None
    _, column, indent, top, down, _, _, bottom, further = unpack_from("<9H", anchor[1])
    left, middle = column + indent / 1024, (top + bottom + (down + further) / 256) / 2
    return Control((int(middle) + 1, column + 1 + (indent / 1024 > _CELLS_EDGE)), left, "")


def _is_hidden(drawing: bytes) -> bool:
    for found in _PROPERTIES.finditer(drawing):
        listed = drawing[found.end() :][: 6 * (int.from_bytes(found[1], "little") >> 4)]
        properties = dict(iter_unpack("<HI", listed[: len(listed) // 6 * 6]))
        if properties.get(_VISIBILITY, 0) & _IS_HIDDEN == _IS_HIDDEN:
            return True
    return False


def _is_ticked(data: bytes) -> bool:
    """LibreOffice writes the state only with the box itself."""
    at, states = 0, {}
    while at + 6 <= len(data):
        kind, size, state = unpack_from("<3H", data, at)
        states[kind] = state
        at += 4 + size
    return bool(states.get(_BOX_STATE, states.get(_BOX)) == 1)


def _text_after(records: list[Record], at: int) -> str:
    if len(records) < at + 3 or records[at + 2].kind != _TEXT:
        return ""
    length, text = unpack_from("<H", records[at + 2].data, 10)[0], ""
    following = (records[each] for each in range(at + 3, len(records)))
    for record in takewhile(lambda record: record.kind == _CONTINUE, following):
        text += _decoded(record.data) if len(text) < length else ""
    return text[:length]


def _decoded(string: bytes) -> str:
    return string[1:].decode("utf-16-le" if string[0] & 1 else "latin-1", errors="replace")
