"""What is drawn on a PDF's page, and how it then looks. Boxes are the file's own: left, bottom, right and top."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import PdfMatrix, raw

Box = tuple[float, float, float, float]

# With more, the page is a map or a plan, on which the search for cells and boxes would take minutes.
MOST_SHAPES = 12_000
_DEEPEST = 15
_LONGEST_SIDE_PX = 3000


class Drawn(NamedTuple):
    """`order` is that of painting. `group` is the outermost form object that holds it, as a number, or 0."""

    handle: Any
    box: Box
    order: int
    group: int


class Drawing:
    def __init__(self, page: Any) -> None:
        self.page = page
        self.texts: list[Drawn] = []
        self.paths: list[Drawn] = []
        self.images: list[Drawn] = []
        kinds = {
            raw.FPDF_PAGEOBJ_TEXT: self.texts,
            raw.FPDF_PAGEOBJ_PATH: self.paths,
            raw.FPDF_PAGEOBJ_IMAGE: self.images,
        }
        top_level = (raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
        edges = left, bottom, right, top = [ctypes.c_float() for _ in range(4)]
        for order, (handle, kind, matrix, group) in enumerate(_leaves(top_level, None, 0, 0)):
            is_wanted = kind in kinds and (kind != raw.FPDF_PAGEOBJ_PATH or len(self.paths) < MOST_SHAPES)
            if is_wanted and raw.FPDFPageObj_GetBounds(handle, *edges):
                box = left.value, bottom.value, right.value, top.value
                kinds[kind].append(Drawn(handle, matrix.on_rect(*box) if matrix else box, order, group))

    @cached_property
    def has_ocr_layer(self) -> bool:
        """Whether most of its text is invisible on a picture, or lies under one."""
        if not self.images:
            return False
        scan = max(self.images, key=lambda image: area_of(image.box))
        unseen = (is_invisible(each) or (each.order < scan.order and holds(scan.box, each.box)) for each in self.texts)
        return 2 * sum(unseen) > len(self.texts)


class Picture:
    """The page in shades of grey from 0 to 255, without its annotations and without the objects `left_out`."""

    def __init__(self, page: Any, scale: float, left_out: Sequence[Drawn] = ()) -> None:
        self._left, _, _, self._top = page.get_bbox()
        self.scale: float = min(scale, _LONGEST_SIDE_PX / max(*page.get_size(), 1))
        for each in left_out:
            raw.FPDFPageObj_SetIsActive(each.handle, False)
        rotation = -page.get_rotation() % 360
        bitmap = page.render(self.scale, rotation, may_draw_forms=False, draw_annots=False, grayscale=True)
        self.shades: Any = np.asarray(bitmap.to_pil().convert("L"))
        for each in left_out:
            raw.FPDFPageObj_SetIsActive(each.handle, True)

    def in_pixels(self, box: Box) -> Box:
        """Left, top, right and bottom."""
        left, bottom, right, top = box
        across, down = (left - self._left, right - self._left), (self._top - top, self._top - bottom)
        return across[0] * self.scale, down[0] * self.scale, across[1] * self.scale, down[1] * self.scale

    def in_points(self, box: Box) -> Box:
        left, top, right, bottom = (edge / self.scale for edge in box)
        return self._left + left, self._top - bottom, self._left + right, self._top - top

    def within(self, box: Box) -> Any:
        left, top, right, bottom = (max(int(edge), 0) for edge in self.in_pixels(box))
        return self.shades[top : bottom + 1, left : right + 1].astype(int)


def address(handle: Any) -> int:
    """Two handles of one object are not equal, but their addresses are."""
    return ctypes.addressof(handle.contents) if handle else 0


def fill_of(each: Drawn) -> tuple[float, int]:
    """Its shade and its opacity, both from 0 to 255."""
    red, green, blue, opacity = parts = [ctypes.c_uint() for _ in range(4)]
    if not raw.FPDFPageObj_GetFillColor(each.handle, *parts):
        return 0, 255
    return 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value, opacity.value


def is_invisible(text: Drawn) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
    return mode in (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


def is_filled(path: Drawn) -> bool:
    raw.FPDFPath_GetDrawMode(path.handle, mode := ctypes.c_int(), ctypes.c_int())
    return bool(mode.value)


def area_of(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def holds(box: Box, inner: Box) -> bool:
    """Whether the middle of `inner` lies in the box."""
    return box[0] <= (inner[0] + inner[2]) / 2 <= box[2] and box[1] <= (inner[1] + inner[3]) / 2 <= box[3]


def _leaves(handles: Iterator[Any], matrix: Any, group: int, depth: int) -> Iterator[tuple[Any, int, Any, int]]:
    for handle in handles:
        if (kind := raw.FPDFPageObj_GetType(handle)) != raw.FPDF_PAGEOBJ_FORM:
            yield handle, kind, matrix, group
        elif depth < _DEEPEST and raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX()):
            inner = (raw.FPDFFormObj_GetObject(handle, at) for at in range(raw.FPDFFormObj_CountObjects(handle)))
            placed = PdfMatrix.from_raw(own).multiply(matrix or PdfMatrix())
            yield from _leaves(inner, placed, group or address(handle), depth + 1)
