"""Reads an OpenDocument presentation: each slide's text, tables, charts and speaker's notes."""

import cmath
import re
from collections.abc import Iterator
from typing import Any

from citewell.documents.formats import Reading
from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.outline import Outline
from citewell.documents.slides.deck import ODDITIES, Frame, Grid, Shape, Slide, deck_outline, plain_text
from citewell.documents.slides.odp_charts import opendocument_chart
from citewell.documents.slides.odp_text import Texts
from citewell.documents.tables import RawRow
from citewell.errors import DocumentError

_UNITS = {"in": 914_400, "cm": 360_000, "mm": 36_000, "pt": 12_700, "pc": 152_400, "px": 9_525}
_LENGTH = re.compile(rf"(-?[\d.]+(?:[eE]-?\d+)?)({'|'.join(_UNITS)})")
_MOST_REPEATS = 100


def read_odp(data: bytes, reading: Reading) -> Outline:
    document = OpenDocument(data)
    if (body := document.content.find("office:body/office:presentation", NAMESPACES)) is None:
        raise DocumentError("an OpenDocument file, but no presentation. Give it the ending of its kind, such as .odt")
    deck = _Deck(data, document, body)
    return deck_outline(map(deck.slide, body.iterfind("draw:page", NAMESPACES)))


class _Deck:
    def __init__(self, data: bytes, document: OpenDocument, body: Any) -> None:
        self._data, self._document, self._texts = data, document, Texts(document)
        self._declared = {(each.tag, each.get(tag("presentation:name"))): each for each in body.iterchildren("*")}
        holders = document.styles.iter(tag("style:master-page"), tag("style:page-layout"))
        self._named = {(each.tag, each.get(tag("style:name"))): each for each in holders}
        layers = document.styles.iter(tag("draw:layer"))
        self._hidden_layers = {each.get(tag("draw:name")) for each in layers if _is_hidden(each)}

    def slide(self, page: Any) -> Slide:
        def setting(name: str) -> str | None:
            return self._document.setting("drawing-page", page.get(tag("draw:style-name")), f"presentation:{name}")

        master = self._named.get((tag("style:master-page"), page.get(tag("draw:master-page-name"))))
        slide, size = Slide(is_hidden=setting("visibility") == "hidden"), self._size(master)
        for element in self._leaves(page):
            try:
                shape, role = self._shape(element), element.get(tag("presentation:class"))
            except ODDITIES:
                slide.unread += 1
                continue
            if role == "title" and not slide.title:
                slide.title = shape.text
            elif role in ("footer", "header", "date-time") and shape.frame.is_on(size):
                slide.footers += [shape.text] * (element.find(".//text:date", NAMESPACES) is None)
            elif role != "page-number" and shape.frame.is_on(size):
                slide.shapes.append(shape)
        for kind in "footer", "date-time":
            key = tag(f"presentation:{kind}-decl"), page.get(tag(f"presentation:use-{kind}-name"))
            if key in self._declared and setting(f"display-{kind}") != "false":
                slide.footers.append(self._declared[key].text or "")
        for element in (
            self._leaves(master) if master is not None and setting("background-objects-visible") != "false" else ()
        ):
            if not element.get(tag("presentation:class")) and _frame(element).is_on(size):
                slide.footers.append(plain_text(self._texts.paragraphs_in(element)))
        for element in (
            each for notes in page.iterfind("presentation:notes", NAMESPACES) for each in self._leaves(notes)
        ):
            if element.get(tag("presentation:class"), "notes") == "notes":
                slide.notes += self._texts.paragraphs_in(element)
        return slide

    def _size(self, master: Any) -> Frame:
        name = None if master is None else master.get(tag("style:page-layout-name"))
        for each in self._named.get((tag("style:page-layout"), name), ()):
            if each.tag == tag("style:page-layout-properties"):
                return Frame(0, 0, *(_length(each.get(tag(f"fo:page-{side}"))) for side in ("width", "height")))
        return Frame()

    def _leaves(self, holder: Any) -> Iterator[Any]:
        for element in holder.iterchildren(f"{{{NAMESPACES['draw']}}}*"):
            if _is_hidden(element) or element.get(tag("draw:layer")) in self._hidden_layers:
                continue
            if element.tag in (tag("draw:g"), tag("draw:a")):
                yield from self._leaves(element)
            elif element.get(tag("presentation:placeholder")) != "true":
                yield element

    def _shape(self, element: Any) -> Shape:
        grids = [Grid([*self._rows(table)]) for table in element.iterfind("table:table", NAMESPACES)]
        for embedded in element.iterfind("draw:object[@xlink:href]", NAMESPACES):
            folder = embedded.get(tag("xlink:href")).removeprefix("./").rstrip("/")
            grids += opendocument_chart(OpenDocument(self._data, f"{folder}/"))
        return Shape(_frame(element), self._texts.paragraphs_in(element), grids)

    def _rows(self, table: Any) -> Iterator[RawRow]:
        spans: dict[tuple[int, int], str] = {}
        for top, row in enumerate(table.iter(tag("table:table-row"))):
            cells = [each for each in row.iterchildren("*") for _ in range(_count(each, "columns-repeated"))]
            for left, cell in enumerate(cells):
                text = spans.setdefault((top, left), plain_text(self._texts.paragraphs_in(cell)))
                for down in range(_count(cell, "rows-spanned")):
                    spans |= {(top + down, left + at): text for at in range(_count(cell, "columns-spanned"))}
            is_marked = top == 0 and table.get(tag("table:use-first-row-styles")) == "true" and len(cells) > 2
            is_merged = any(_count(cell, "columns-spanned") > 1 for cell in cells)
            yield RawRow([spans[top, left] for left in range(len(cells))], is_marked=is_marked, is_merged=is_merged)


def _count(cell: Any, what: str) -> int:
    return min(int(cell.get(tag(f"table:number-{what}"), 1)), _MOST_REPEATS)


def _is_hidden(element: Any) -> bool:
    return any(name.endswith("}display") and value in ("none", "printer") for name, value in element.items())


def _frame(element: Any) -> Frame:
    """A shape that is turned is given as it would lie if it were turned back about its middle."""
    left, top, width, height = (_length(element.get(tag(f"svg:{name}"))) for name in ("x", "y", "width", "height"))
    if moved := re.search(r"translate ?\((\S+?)[ ,]+(\S+?)\)", element.get(tag("draw:transform"), "")):
        turned = re.search(r"rotate ?\((\S+?)\)", element.get(tag("draw:transform")))
        middle = complex(width, height) / 2 * cmath.exp(-1j * float(turned[1] if turned else 0))
        left, top = _length(moved[1]) + middle.real - width / 2, _length(moved[2]) + middle.imag - height / 2
    return Frame(left, top, width, height)


def _length(given: str | None) -> float:
    return float(found[1]) * _UNITS[found[2]] if (found := _LENGTH.fullmatch(given or "")) else 0
