"""A PDF's page as a picture, and the place of a quote on it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from typing import Any

import pypdfium2
from rapidfuzz import fuzz

from citewell.documents.pdf.annotations import annotations_of
from citewell.documents.pdf.words import characters_of, opened_pdf
from citewell.errors import NotFoundError

# Left, top, width and height, as shares of the page.
Box = tuple[float, float, float, float]

_LONGER_SIDE_PX = 1800
_GRID = 10_000


def page_image(data: bytes, number: int) -> bytes:
    with _opened(data, number) as page:
        picture = page.render(scale=_LONGER_SIDE_PX / max(*page.get_size(), 1)).to_pil().copy()
    picture.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


def boxes_of(data: bytes, number: int, quote: str, before: str) -> list[Box]:
    """`before` is the page's text up to the quote, which tells it from an earlier copy of the same words.

    Only letters and digits are compared, since reading a page changes its spaces and hyphens.
    """
    wanted = _letters(quote)
    with _opened(data, number) as page:
        text = page.get_textpage()
        characters = characters_of(text)
        inked = [at for at, character in enumerate(characters) if _letters(character)]
        found = []
        if span := _span_of(wanted, _letters("".join(characters)), len(_letters(before))):
            first, last = inked[span[0]], inked[span[1] - 1]
            found = [*map(text.get_rect, range(text.count_rects(first, last - first + 1)))]
        # A field's value is no part of the page's own text.
        found += [
            each.box
            for each in annotations_of(page.raw, page.formenv).fields
            if each.value and each.value in quote and (not found or any(_are_level(each.box, box) for box in found))
        ]
        to_grid = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0)).to_bitmap
        boxes = []
        for left, bottom, right, top in found:
            xs, ys = zip(to_grid(left, bottom), to_grid(right, top), strict=True)
            boxes.append((min(xs) / _GRID, min(ys) / _GRID, abs(xs[0] - xs[1]) / _GRID, abs(ys[0] - ys[1]) / _GRID))
        return boxes


def _span_of(wanted: str, letters: str, near: int) -> tuple[int, int] | None:
    """The page may have more in it, such as the numbers of its lines, or less, such as a field's value."""
    if starts := [found.start() for found in re.finditer(re.escape(wanted), letters)] if wanted else []:
        start = min(starts, key=lambda at: abs(at - near))
        return start, start + len(wanted)
    if not (alike := fuzz.partial_ratio_alignment(wanted, letters)):
        return None
    start = max(alike.dest_start - len(wanted) // 4, 0)
    around = letters[start : alike.dest_end + len(wanted) // 4]
    shared = [each for each in SequenceMatcher(None, wanted, around, False).get_matching_blocks() if each.size > 3]
    if 2 * sum(each.size for each in shared) <= len(wanted):
        return None
    return start + shared[0].b, start + shared[-1].b + shared[-1].size


def _are_level(one: Box, other: Box) -> bool:
    return one[1] < other[3] and other[1] < one[3]


def _letters(text: str) -> str:
    return re.sub(r"[\W_\U00010000-\U0010ffff]", "", text)


@contextmanager
def _opened(data: bytes, number: int) -> Iterator[Any]:
    with opened_pdf(data) as pdf:
        if not 1 <= number <= len(pdf):
            raise NotFoundError(f"There is no such page. Give one from 1 to {len(pdf):,}.")
        yield pdf[number - 1]
