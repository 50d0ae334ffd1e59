"""The pages of a PDF or a scan as pictures, and where each letter stands on them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pypdfium2
from PIL import Image

from citewell.documents.pdf.annotations import annotations_of
from citewell.documents.pdf.locating import Box, Letter, spread_over
from citewell.documents.pdf.ocr import LONGER_SIDE_PX, on_paper, words_seen
from citewell.documents.pdf.words import characters_of, opened_pdf
from citewell.errors import NotFoundError

_SHOWN_PX = 1800
_GRID = 10_000


@dataclass(frozen=True)
class Pages:
    data: bytes
    is_pdf: bool
    password: str | None = None

    def shapes(self) -> list[float]:
        """Each page's height, as a share of its width."""
        if self.is_pdf:
            with opened_pdf(self.data, self.password) as pdf:
                sizes = [pdf.get_page_size(index) for index in range(len(pdf))]
        else:
            sizes = [self._frame(number).size for number in range(1, self._frames() + 1)]
        return [round(height / max(width, 1), 4) for width, height in sizes]

    def png(self, number: int) -> bytes:
        self._picture(number, _SHOWN_PX).save(png := io.BytesIO(), "PNG", compress_level=3)
        return png.getvalue()

    def printed_letters(self, number: int) -> list[Letter]:
        if not self.is_pdf:
            return []
        with self._page(number) as page:
            to_grid, text = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0)).to_bitmap, page.get_textpage()

            def shown(box: Box) -> Box:
                xs, ys = zip(to_grid(*box[:2]), to_grid(*box[2:]), strict=True)
                return min(xs) / _GRID, min(ys) / _GRID, max(xs) / _GRID, max(ys) / _GRID

            characters = enumerate(characters_of(text))
            pieces = [(each, text.get_charbox(at, loose=True)) for at, each in characters if each.isalnum()]
            # A field's value is no part of the page's own text.
            pieces += [(each.value, each.box) for each in annotations_of(page.raw, page.formenv).fields if each.value]
            return [letter for piece, box in pieces for letter in spread_over(piece, shown(box))]

    def scanned_letters(self, number: int) -> list[Letter]:
        words = words_seen(self._picture(number, LONGER_SIDE_PX))
        return [letter for word, box in words for letter in spread_over(word, box)]

    def _picture(self, number: int, longer_side: int) -> Any:
        if not self.is_pdf:
            return self._frame(number).convert("RGB")
        with self._page(number) as page:
            return page.render(scale=longer_side / max(*page.get_size(), 1)).to_pil().copy()

    def _frames(self) -> int:
        with Image.open(io.BytesIO(self.data)) as image:
            return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1

    def _frame(self, number: int) -> Any:
        _check(number, self._frames())
        with Image.open(io.BytesIO(self.data)) as image:
            image.seek(number - 1)
            return on_paper(image)

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        with opened_pdf(self.data, self.password) as pdf:
            _check(number, len(pdf))
            yield pdf[number - 1]


def _check(number: int, pages: int) -> None:
    if not 1 <= number <= pages:
        raise NotFoundError(f"There is no such page. Give one from 1 to {pages:,}.")
