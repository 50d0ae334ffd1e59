"""Finds the characters that are in a PDF but do not show on its page.

Drawing a page is slow, so only text that gives cause for doubt is tested: the page is drawn with it and without it.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pypdfium2 import raw

from citewell.documents.pdf.drawing import (
    Box,
    Drawing,
    Drawn,
    Picture,
    address,
    area_of,
    fill_of,
    holds,
    is_filled,
    is_invisible,
)

BAR = "█"

_SCALE = 2
_FAINT, _DOUBTFUL, _DARK = 12, 40, 60
_MOST_LAYERS = 8


def unseen_characters(drawing: Drawing, text: Any, characters: Sequence[str]) -> dict[int, str]:
    """By their places, each with what shows there: a space, or a black bar."""
    covers = [path for path in drawing.paths if _is_broad(path.box) and is_filled(path)]
    doubted = _doubted(drawing, covers)
    if not doubted:
        return {}
    layer_of = {address(each.handle): layer for layer, texts in enumerate(doubted) for each in texts}
    places: dict[int, list[int]] = defaultdict(list)
    holders = [address(raw.FPDFText_GetTextObject(text.raw, at)) for at in range(len(characters))]
    for at, holder in enumerate(holders):
        if holder in layer_of and characters[at].strip():
            places[layer_of[holder]].append(at)
    # Of two copies in one place PDFium gives only the first, though it may be the second that shows.
    given = {*holders}
    copies = [each for each in drawing.texts if address(each.handle) not in given]
    whole, unseen = Picture(drawing.page, _SCALE), {}
    for layer, own in places.items():
        without = Picture(drawing.page, _SCALE, [*doubted[layer], *_near(copies, doubted[layer])])
        for at in own:
            box = _core(text.get_charbox(at), characters[at])
            if (shades := whole.within(box)).size and abs(shades - without.within(box)).max() < _FAINT:
                unseen[at] = box
    # OCR's text lies unseen on a picture of the same words, or under it, and not always exactly.
    shown, patches = {}, [cover.box for cover in covers if area_of(cover.box) < area_of(drawing.page.get_bbox()) / 2]
    for at, box in unseen.items():
        shades = whole.within(text.get_charbox(at, loose=True))
        is_on_picture = any(holds(image.box, box) for image in drawing.images)
        is_covered = any(holds(patch, box) for patch in patches)
        if whole.within(box).max() < _DARK and (is_covered or not is_on_picture):
            shown[at] = BAR
        elif not (is_on_picture and (np.ptp(shades) > _DOUBTFUL or (drawing.has_ocr_layer and not is_covered))):
            shown[at] = " "
    # One thin character within a word is too small to be sure of.
    return {
        at: each
        for at, each in shown.items()
        if {at - 1, at + 1} & shown.keys() or characters[at].isdigit() or not "".join(characters[at - 1 : at]).strip()
    }


def _doubted(drawing: Drawing, covers: Sequence[Drawn]) -> list[list[Drawn]]:
    """In layers, since one that is off may lie on one that is on."""
    layers: dict[object, list[Drawn]] = defaultdict(list)
    grounds = sorted([*covers, *(() if drawing.has_ocr_layer else drawing.images)], key=lambda each: each.order)
    edges = np.array([(*each.box, each.order) for each in grounds]).reshape(-1, 5).T
    for each in drawing.texts:
        left, bottom, right, top = each.box
        middle = (bottom + top) / 2
        met: Any = []
        if grounds:
            met = np.flatnonzero((edges[0] < right) & (edges[2] > left) & (edges[1] < middle) & (edges[3] > middle))
        is_covered = len(met) and grounds[met[-1]].order > each.order
        if drawing.has_ocr_layer and is_invisible(each) and not len(met):
            continue
        shade, opacity = fill_of(each)
        ground = fill_of(grounds[met[-1]])[0] if len(met) else 255
        layer = b"".join(_layer_names(each.handle))
        if is_covered or is_invisible(each) or opacity < _DOUBTFUL or abs(shade - ground) < _DOUBTFUL:
            layers[layer, "blends in"].append(each)
        elif raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(each.handle)) > 0:
            layers[layer, "may be cut off"].append(each)
        elif layer or each.group:
            layers[layer, "may be turned off"].append(each)
    found = [*layers.values()]
    rest = [each for layer in found[_MOST_LAYERS:] for each in layer]
    return [*found[:_MOST_LAYERS], rest] if rest else found


def _near(copies: Sequence[Drawn], texts: Sequence[Drawn]) -> list[Drawn]:
    boxes = {each.box for each in texts}
    return [each for each in copies if each.box in boxes]


def _layer_names(handle: Any) -> Iterator[bytes]:
    for at in range(raw.FPDFPageObj_CountMarks(handle)):
        mark, name, length = raw.FPDFPageObj_GetMark(handle, at), (raw.FPDF_WCHAR * 64)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name).startswith("OC\0".encode("utf-16-le")):
            raw.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, ctypes.sizeof(name), length)
            yield bytes(name)


def _is_broad(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) > 3


def _core(box: Box, character: str) -> Box:
    """The top and the tail of a letter may peep out from under a bar."""
    left, bottom, right, top = box
    margin = (top - bottom) / 4 if character.isascii() and character.isalnum() else 0
    return left, bottom + margin, right, top - margin
