"""Shows a quote where it stands in its document."""

from bisect import bisect_right
from collections.abc import Iterator

from citewell.documents.outline import Outline
from citewell.domain import Result
from citewell.errors import NotFoundError, UsageError
from citewell.store.shelf import Shelf

_AROUND = 20_000
_MOST_PAGES = 5


class MarkedPage(Result):
    """Each box is a left, top, width and height, as shares of the page."""

    number: int
    boxes: list[tuple[float, float, float, float]]


class SourceView(Result):
    """The stored text around a quote. `pages` are those of a PDF that the quote stands on."""

    before: str
    quote: str
    after: str
    is_whole: bool
    pages: list[MarkedPage]


def source_view(shelf: Shelf, version: str, start: int, end: int) -> SourceView:
    outline, original = _stored(shelf, version)
    text = outline.text
    if not 0 <= start <= end <= len(text):
        raise UsageError(f"That is no part of the document. Give a start and an end from 0 to {len(text):,}.")
    return SourceView(
        before=text[max(start - _AROUND, 0) : start],
        quote=text[start:end],
        after=text[end : end + _AROUND],
        is_whole=start <= _AROUND and len(text) - end <= _AROUND,
        pages=[*_marked_pages(outline, original, start, end)] if outline.page_starts else [],
    )


def page_picture(shelf: Shelf, version: str, number: int) -> bytes:
    from citewell.documents.pdf_pages import page_image

    outline, original = _stored(shelf, version)
    if not outline.page_starts:
        raise NotFoundError("This document has no pages. Only a PDF has.")
    return page_image(original, number)


def _stored(shelf: Shelf, version: str) -> tuple[Outline, bytes]:
    if stored := shelf.content(version):
        return stored
    raise NotFoundError("This version of the document is no longer stored. Ask again to quote today's.")


def _marked_pages(outline: Outline, original: bytes, start: int, end: int) -> Iterator[MarkedPage]:
    from citewell.documents.pdf_pages import boxes_of

    text, bounds = outline.text, [*outline.page_starts, len(outline.text)]
    first, last = (bisect_right(outline.page_starts, at) for at in (start, max(end - 1, start)))
    for number in range(first, last + 1)[:_MOST_PAGES]:
        opens, closes = max(start, bounds[number - 1]), min(end, bounds[number])
        boxes = boxes_of(original, number, text[opens:closes], text[bounds[number - 1] : opens])
        yield MarkedPage(number=number, boxes=boxes)
