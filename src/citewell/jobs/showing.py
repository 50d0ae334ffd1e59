"""Shows a quote where it stands in its document."""

from collections.abc import Iterator
from contextlib import suppress

from citewell.documents.outline import Outline
from citewell.domain import Result
from citewell.errors import NotFoundError, PasswordError, UsageError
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
    outline, pdf = _stored(shelf, version)
    text = outline.text
    if not 0 <= start <= end <= len(text):
        raise UsageError(f"That is no part of the document. Give a start and an end from 0 to {len(text):,}.")
    return SourceView(
        before=text[max(start - _AROUND, 0) : start],
        quote=text[start:end],
        after=text[end : end + _AROUND],
        is_whole=start <= _AROUND and len(text) - end <= _AROUND,
        pages=[*_marked_pages(outline, pdf, start, end)] if pdf else [],
    )


def page_picture(shelf: Shelf, version: str, number: int) -> bytes:
    from citewell.documents.pdf.pictures import page_image

    if not (pdf := _stored(shelf, version)[1]):
        raise NotFoundError("This document has no pages. Only a PDF has.")
    return page_image(pdf, number)


def _stored(shelf: Shelf, version: str) -> tuple[Outline, bytes | None]:
    if stored := shelf.content(version):
        return stored
    raise NotFoundError("This version of the document is no longer stored. Ask again to quote today's.")


def _marked_pages(outline: Outline, pdf: bytes, start: int, end: int) -> Iterator[MarkedPage]:
    from citewell.documents.pdf.pictures import boxes_of

    # The password of a protected file is not kept, so only its text can be shown.
    with suppress(PasswordError):
        for number, (opens, closes) in outline.page_spans(start, max(end, start + 1))[:_MOST_PAGES]:
            before = "".join(
                outline.text[slice(*span)] for page, span in outline.page_spans(0, opens) if page == number
            )
            yield MarkedPage(number=number, boxes=boxes_of(pdf, number, outline.text[opens:closes], before))
