"""Reads an OpenDocument text as it stands with all changes accepted."""

import re
from collections.abc import Iterator
from typing import Any

from citewell.documents.archive import xml_part
from citewell.documents.formats import Reading
from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.outline import Outline
from citewell.documents.slides.odp_charts import opendocument_chart
from citewell.documents.symbols import in_font
from citewell.documents.word.equations import equation_text
from citewell.documents.word.odt_fields import show_fields
from citewell.documents.word.odt_lists import Lists, twips
from citewell.documents.word.story import (
    MOST_COLUMNS,
    Cell,
    Grid,
    Paragraph,
    Piece,
    charted,
    is_monospace,
    raised,
    story_outline,
)

_PARAGRAPHS = tag("text:p"), tag("text:h")
_UNREAD = {
    *map(tag, ("text:tracked-changes", "office:forms", "office:annotation", "text:table-of-content")),
    *(tag(f"text:{kind}-index") for kind in ("alphabetical", "illustration", "table", "object", "user")),
}
_HIDING = {"text:display": "none", "draw:display": "none", "text:is-hidden": "true", "style:display": "false"}
_SHAPES = f"{{{NAMESPACES['draw']}}}"
_RAISED = re.compile(r"super|[1-9]")
_MOST_REPEATS = 20


def read_odt(data: bytes, reading: Reading) -> Outline:
    return _Text(data).outline()


class _Text(OpenDocument):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._data = data
        self._lists = Lists(self)
        # For each piece of the paragraph in hand, whether it is bold and whether it is in a typewriter's font.
        self._looks: list[tuple[bool, bool]] = []
        faces = (face for root in (self.styles, self.content) for face in root.iter(tag("style:font-face")))
        self._fonts = {face.get(tag("style:name")): face.get(tag("svg:font-family"), "") for face in faces}

    def outline(self) -> Outline:
        (body,) = self.content.iterfind("office:body/office:text", NAMESPACES)
        pages = self._pages(body)
        for root in body, *pages:
            show_fields(root)
        headers, footers = (
            [piece for page in pages for margin in page if kind in margin.tag for piece in self._piece(margin)]
            for kind in ("}header", "}footer")
        )
        return story_outline([*self._blocks(body)], headers, footers)

    def _pages(self, body: Any) -> list[Any]:
        """The page styles that the text uses. A file keeps others too."""
        pages = {page.get(tag("style:name")): page for page in self.styles.iter(tag("style:master-page"))}
        used = [
            self.setting("table", each.get(tag("table:style-name")), "style:master-page-name")
            or self.setting("paragraph", each.get(tag("text:style-name")), "style:master-page-name")
            for each in body.iter(*_PARAGRAPHS, tag("table:table"))
        ]
        first = next(iter(used), None) or ("Standard" if "Standard" in pages else next(iter(pages), None))
        names = [name for name in dict.fromkeys([first, *used]) if name in pages]
        for name in names:
            if (following := pages[name].get(tag("style:next-style-name"))) in pages and following not in names:
                names.append(following)
        return [pages[name] for name in names]

    def _blocks(self, holder: Any) -> Iterator[Piece]:
        for child in holder.iterchildren("*"):
            yield from self._piece(child)

    def _piece(self, element: Any) -> Iterator[Piece]:
        if element.tag in _UNREAD or _is_hidden(element):
            return
        if element.tag in _PARAGRAPHS:
            yield from self._paragraph(element)
        elif element.tag == tag("table:table"):
            yield self._table(element)
        elif element.tag == tag("draw:object"):
            yield from self._embedded(element.get(tag("xlink:href"), "").removeprefix("./").rstrip("/"))
        else:
            yield from self._blocks(element)

    def _paragraph(self, element: Any) -> Iterator[Piece]:
        style = element.get(tag("text:style-name"))
        names = [each.get(tag("style:name")) for each in self.lineage("paragraph", style)]
        if any(map(_is_hidden, element.iterfind(".//text:hidden-paragraph", NAMESPACES))):
            return
        self._looks = []
        paragraph = Paragraph(self.shown_text(element))
        if not paragraph.text.strip() and self.text_setting(element, "text:display") == "none":
            return
        paragraph.is_bold, paragraph.is_code = map(all, zip(*self._looks or [(False, False)], strict=True))
        level = element.get(tag("text:outline-level"), "1") if element.tag == tag("text:h") else None
        level = level or self.setting("paragraph", style, "style:default-outline-level")
        paragraph.heading = 1 if "Title" in names[:2] else int(level) + 1 if level else 0
        self._lists.label(element, paragraph)
        paragraph.indent = twips(self.setting("paragraph", style, "fo:margin-left")) or paragraph.indent
        paragraph.after = [*self._anchored(element)]
        yield paragraph

    def _anchored(self, holder: Any) -> Iterator[Piece]:
        """Notes, frames and shapes."""
        for child in holder.iterchildren("*"):
            if child.tag != tag("text:note") and not child.tag.startswith(_SHAPES):
                yield from () if child.tag in _UNREAD else self._anchored(child)
            elif self.text_setting(holder, "text:display") != "none":
                yield from self._piece(child)

    def _as_shown(self, text: str, holder: Any) -> str:
        font = self.text_setting(holder, "style:font-name")
        font = self._fonts.get(font) or font or self.text_setting(holder, "fo:font-family") or ""
        text = in_font(super()._as_shown(text, holder), font)
        if text.strip():
            is_bold = self.text_setting(holder, "fo:font-weight") in ("bold", "600", "700", "800", "900")
            self._looks.append((is_bold, is_monospace(font)))
        return raised(text) if _RAISED.match(self.text_setting(holder, "style:text-position") or "") else text

    def _table(self, table: Any) -> Grid:
        grid = Grid([])
        for row in table.xpath("table:table-row | */table:table-row", namespaces=NAMESPACES):
            if row.get(tag("table:visibility")) in ("collapse", "filter"):
                continue
            cells, covered = [], 0
            for cell in row.iterchildren(tag("table:table-cell"), tag("table:covered-table-cell")):
                pieces = [*self._blocks(cell)]
                for _ in range(min(int(cell.get(tag("table:number-columns-repeated"), 1)), MOST_COLUMNS)):
                    if cell.tag == tag("table:table-cell"):
                        covered = int(cell.get(tag("table:number-columns-spanned"), 1)) - 1
                        cells.append(Cell(pieces, covered + 1))
                    elif (covered := covered - 1) < 0:
                        cells.append(Cell(continues=True))
            grid.header_rows += row.getparent().tag == tag("table:table-header-rows")
            grid.rows += [cells] * min(int(row.get(tag("table:number-rows-repeated"), 1)), _MOST_REPEATS)
        return grid

    def _embedded(self, folder: str) -> Iterator[Piece]:
        """An equation or a chart."""
        if f"{folder}/content.xml" not in self.archive.namelist():
            return
        root = xml_part(self.archive, f"{folder}/content.xml")
        if root.tag.endswith("}math"):
            yield Paragraph(equation_text(root))
        elif root.find("*/office:chart", NAMESPACES) is not None:
            grids = opendocument_chart(OpenDocument(self._data, f"{folder}/"))
            yield from (charted(each.rows, each.title) for each in grids)


def _is_hidden(element: Any) -> bool:
    return any(element.get(tag(name)) == said for name, said in _HIDING.items())
