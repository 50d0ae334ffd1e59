"""Shows a stored document, a part or a page at a time, with a quote or a search's matches marked in it."""

import re
import threading
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from citewell.documents.display import Display, Piece, parts_of
from citewell.documents.formats import has_ocr
from citewell.documents.outline import Outline, Span
from citewell.domain import Result
from citewell.errors import NotFoundError, PasswordError, UsageError
from citewell.store.shelf import Shelf

if TYPE_CHECKING:
    from citewell.documents.pdf.locating import Located
    from citewell.documents.pdf.pictures import Pages

MOST_MATCHES = 1_000

_AROUND = 20_000
_BETWEEN_WORDS = r"(?:[\s*_`|\[>~]|\]\([^()\s]*\)|</?\w+>)+"
_MOST_PAGES = 5
_DOCUMENTS_KEPT, _PAGES_KEPT = 4, 32

# Left, top, width and height, as shares of the page.
Area = tuple[float, float, float, float]


class MarkedPage(Result):
    """Each box is a left, top, width and height, as shares of the page."""

    number: int
    boxes: list[Area]


class SourceView(Result):
    """The stored text around a quote. `pages` are those of a PDF or a scan that the quote stands on."""

    before: str
    quote: str
    after: str
    is_whole: bool
    pages: list[MarkedPage]


class Stretch(Result):
    """A span of the stored text, with the parts and the pages that it lies in. Both count from 1."""

    start: int
    end: int
    text: str
    parts: list[int]
    pages: list[int]


class Contents(Result):
    """`parts` gives about how many lines each has, and `pages` the height of each as a share of its width."""

    parts: list[int]
    pages: list[float]
    needs_password: bool
    quote: Stretch


class _Document(NamedTuple):
    outline: Outline
    parts: list[range]
    printed: bytes | None
    reader: str

    def pages(self, password: str | None) -> "Pages":
        from citewell.documents.pdf.pictures import Pages

        if not self.printed:
            raise NotFoundError("This document has no pages. Only a PDF or a scan has.")
        return Pages(self.printed, self.reader.startswith("pdf"), password)

    def page_spans(self, start: int, end: int) -> list[tuple[int, Span]]:
        """A lone picture has no page's number in its text."""
        return self.outline.page_spans(start, end) or [(1, (start, end))] if self.printed else []

    def stretch(self, start: int, end: int) -> Stretch:
        outline, last = self.outline, max(end - 1, start)
        if not 0 <= start <= end <= len(outline.text):
            raise UsageError(
                f"That is no part of the document. Give a start and an end from 0 to {len(outline.text):,}."
            )
        # A heading is shown with the block after it.
        blocks = ((index := outline.block_at(at)) + (at >= outline.blocks[index].end) for at in (start, last))
        first, final = (bisect_right(self.parts, block, key=lambda part: part.start) for block in blocks)
        pages = [*dict.fromkeys(page for page, _ in self.page_spans(start, last + 1))]
        return Stretch(
            start=start, end=end, text=outline.text[start:end], parts=[*range(first, final + 1)], pages=pages
        )


class Showing:
    """The password of a protected file is not kept, so it comes with each request for its pages."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._locating = shelf, threading.Lock()
        self._loaded: Callable[[str, str], _Document] = lru_cache(_DOCUMENTS_KEPT)(self._load)
        self._located: dict[tuple[str, str, int], Located] = {}

    def around(self, version: str, start: int, end: int, password: str | None = None) -> SourceView:
        document, pages = self._document(version), list[MarkedPage]()
        quote, text = document.stretch(start, end), document.outline.text
        with suppress(PasswordError):
            for number in quote.pages[:_MOST_PAGES]:
                pages.append(MarkedPage(number=number, boxes=self.boxes(version, number, [(start, end)], password)[0]))
        return SourceView(
            before=text[max(start - _AROUND, 0) : start],
            quote=quote.text,
            after=text[end : end + _AROUND],
            is_whole=start <= _AROUND and len(text) - end <= _AROUND,
            pages=pages,
        )

    def contents(self, version: str, start: int, end: int, password: str | None = None) -> Contents:
        document = self._document(version)
        blocks = document.outline.blocks
        lines = [sum(2 + (blocks[at].end - blocks[at].start) // 80 for at in part) for part in document.parts]
        try:
            pages, is_locked = document.pages(password).shapes() if document.printed else [], False
        except PasswordError:
            pages, is_locked = [], True
        return Contents(parts=lines, pages=pages, needs_password=is_locked, quote=document.stretch(start, end))

    def part(self, version: str, number: int, spans: Sequence[Span]) -> list[Piece]:
        document = self._document(version)
        if not 1 <= number <= len(document.parts):
            raise NotFoundError(f"There is no such part. Give one from 1 to {len(document.parts):,}.")
        display, blocks = Display(document.outline, spans), document.parts[number - 1]
        return [display.as_typed(blocks)] if document.reader.startswith("text") else [*display.pieces(blocks)]

    def matches(self, version: str, phrase: str) -> list[Stretch]:
        """In any letter case, and across line ends and Markdown's emphasis and links."""
        document = self._document(version)
        pattern = _BETWEEN_WORDS.join(re.escape(word).replace(r"\&", "&(?:amp;)?") for word in phrase.split())
        found = (each.span() for each in re.finditer(pattern, document.outline.text, re.IGNORECASE) if each[0])
        shown = (span for span in (found if pattern else ()) if _is_shown(document.outline, span))
        return [document.stretch(*span) for span in islice(shown, MOST_MATCHES)]

    def page(self, version: str, number: int, password: str | None = None) -> bytes:
        return self._document(version).pages(password).png(number)

    def boxes(self, version: str, number: int, spans: Sequence[Span], password: str | None = None) -> list[list[Area]]:
        """For each span. A scan is read again for them, which takes some seconds the first time."""
        document = self._document(version)
        with self._locating:
            if (located := self._located.pop(key := (version, document.reader, number), None)) is None:
                located = _locate(document, number, password)
            self._located = dict([*self._located.items(), (key, located)][-_PAGES_KEPT:])
        return [[(x, y, right - x, bottom - y) for x, y, right, bottom in located.boxes(span)] for span in spans]

    def _document(self, version: str) -> _Document:
        return self._loaded(version, self._shelf.reader_of(version) or "")

    def _load(self, version: str, reader: str) -> _Document:
        if not (stored := self._shelf.content(version)):
            raise NotFoundError("This version of the document is no longer stored. Ask again to quote today's.")
        return _Document(stored[0], parts_of(stored[0]), stored[1], reader)


def _locate(document: _Document, number: int, password: str | None) -> "Located":
    from citewell.documents.pdf.locating import Located

    pages, text = document.pages(password), document.outline.text
    spans = [span for page, span in document.page_spans(0, len(text)) if page == number]
    lines = [line.span() for span in spans for line in re.compile(".+").finditer(text, *span)]
    located = Located(text, lines, pages.printed_letters(number))
    return Located(text, lines, pages.scanned_letters(number)) if located.share_found < 0.5 and has_ocr() else located


def _is_shown(outline: Outline, span: Span) -> bool:
    """Markdown also holds comments and the addresses of links."""
    if not outline.markdown and "|" in outline.text[slice(*span)]:  # plain text shows a table's bars
        return True
    index = outline.block_at(span[0])
    if (block := outline.blocks[index]).start <= span[0] < block.end:
        return not outline.markdown or bool(outline.plain(span))
    titles = [title for each in outline.blocks[index : index + 2] for title in each.headings]
    return any(outline.text[slice(*span)] in title for title in titles)
