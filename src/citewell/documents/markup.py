"""Walks HTML: a web page, a mail's body, a book's chapter or a converted Word file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import html

from citewell.documents.composer import Composer, tidied
from citewell.documents.tables import RawRow
from citewell.english import word_set

Element = Any

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {*_HEADINGS} | word_set(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    header hr li main nav ol p pre section summary table tbody td tfoot th thead tr ul"""
)
_UNREAD = (
    "//head|//script|//style|//noscript|//template|//svg|//select|//textarea|//del|//s|//strike|//rt|//comment()"
    "|//*[@hidden and not(@hidden='until-found')][not(@role='tabpanel' or @role='region')]"
    "|//sup[a][string-length() < 20]|//a[sup][string-length() < 6]"
)
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden|line-through", re.IGNORECASE)
_BELOW_MARKED_HEADINGS = 7
_LONGEST_BOLD_HEADING = 80
_WIDEST_SPAN = 200


def parsed(markup: str) -> Element:
    # As bytes, because lxml refuses a string that declares an encoding.
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    return html.document_fromstring((markup if markup.strip() else "<p></p>").encode(errors="replace"), parser)


def drop_unseen(root: Element) -> None:
    """And the marks of footnotes."""
    hidden = [each for each in root.xpath("//body//*[@style]") if _HIDDEN.search(each.get("style"))]
    # A script may show what a class hides, as in a folded answer. So may another screen, in an @media rule.
    has_scripts = root.find(".//script") is not None
    styles = re.sub(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}", "", "".join(root.xpath("//style/text()")))
    for selectors, _, rule in (each.partition("{") for each in styles.split("}")):
        if "line-through" in rule or (_HIDDEN.search(rule) and not has_scripts):
            for name in re.findall(r"(?:^|,)\s*\.([\w-]+)\s*(?=,|$)", selectors):
                hidden += root.find_class(name)
    for element in [*root.xpath(_UNREAD), *hidden]:
        if element.getparent() is not None:
            element.drop_tree()


def text_of(element: Element) -> str:
    """Blocks within it, as in a cell, stay apart."""
    lines = [tidied(line) for line in "".join(_pieces(element)).split("\0")]
    return "; ".join(filter(None, lines)).replace(".; ", ". ").replace(":; ", ": ").replace(",; ", ", ")


def write_markup(root: Element, composer: Composer, keeps: Callable[[str], bool] = lambda _: True) -> None:
    """`keeps` tells a page's own prose from what surrounds it."""
    _Walker(composer, keeps).walk(root, depth=0)


class _Walker:
    def __init__(self, composer: Composer, keeps: Callable[[str], bool]) -> None:
        self._composer = composer
        self._keeps = keeps
        # The list item whose first text is still to come: its depth and its number.
        self._item: tuple[int, int | None] | None = None

    def walk(self, element: Element, depth: int) -> None:
        run = [element.text or ""]
        bold = ""
        for child in element.iterchildren("*"):
            if child.tag in _BLOCKS or next(child.iterdescendants(*_BLOCKS), None) is not None:
                self._write("".join(run), bold, depth)
                run, bold = [], ""
                self._block(child, depth)
            else:
                run += _inline(child)
                bold += child.text_content() if child.tag in ("b", "strong") else ""
            run.append(child.tail or "")
        self._write("".join(run), bold, depth)

    def _block(self, element: Element, depth: int) -> None:
        if element.tag in _HEADINGS and not self._item:
            if title := text_of(element).replace("; ", " "):
                self._composer.heading(_HEADINGS[element.tag], title)
        elif element.tag == "pre":
            self._composer.code("".join(_pieces(element)).replace("\0", "\n"))
        elif element.tag == "table" and _holds_data(element):
            caption = element.find("caption")
            self._composer.grid([*_rows(element)], title="" if caption is None else text_of(caption))
        elif element.tag == "li":
            is_numbered = element.getparent().tag == "ol"
            self._item = depth, 1 + int(element.xpath("count(preceding-sibling::li)")) if is_numbered else None
            self.walk(element, depth + 1)
            self._item = None
        elif element.tag == "dt" and (definition := element.getnext()) is not None and definition.tag == "dd":
            first = next(definition.iter("p"), definition) if not (definition.text or "").strip() else definition
            first.text = f"{text_of(element).rstrip(':')}: {first.text or ''}"
        else:
            self.walk(element, depth)

    def _write(self, text: str, bold: str, depth: int) -> None:
        lines = [line for line in map(tidied, text.split("\0")) if line]
        if not lines or not self._keeps(" ".join(lines)):
            return
        is_stressed = lines[0] == tidied(bold) or (lines[0].isupper() and len(lines) == 1 and ":" not in lines[0])
        is_title = is_stressed and len(lines[0]) <= _LONGEST_BOLD_HEADING and lines[0][-1] not in ".:!"
        for at, line in enumerate(lines):
            if self._item:
                self._composer.item(line, *self._item)
                self._item = None
            elif is_title and not at and not depth:
                self._composer.heading(_BELOW_MARKED_HEADINGS, line)
            else:
                self._composer.paragraph(line, depth=depth, runs_on=at > is_title and line[0].islower())


def _pieces(element: Element) -> Iterator[str]:
    """A NUL stands for a line break."""
    yield element.text or ""
    for child in element.iterchildren("*"):
        yield from _inline(child)
        yield child.tail or ""


def _inline(element: Element) -> Iterator[str]:
    edge = "\0" if element.tag == "br" or element.tag in _BLOCKS else ""
    # Without its mark, "10²" would read as 102.
    yield "^" if element.tag == "sup" and (element.text or " ")[0] in "-0123456789" else edge
    yield from _pieces(element)
    yield edge


def _own_rows(table: Element) -> list[Element]:
    rows: list[Element] = table.xpath("thead/tr") + table.xpath("tr|tbody/tr") + table.xpath("tfoot/tr")
    return rows


def _holds_data(table: Element) -> bool:
    """Mail and old pages lay themselves out with tables."""
    rows = [row.xpath("td|th") for row in _own_rows(table)]
    is_declared = table.xpath("caption|thead|tr/th|tbody/tr/th")
    frames_more = table.get("role") == "presentation" or (not is_declared and table.xpath(".//table|.//h1|.//h2"))
    return not frames_more and max(map(len, rows), default=0) > 1


def _rows(table: Element) -> Iterator[RawRow]:
    from_above: dict[int, tuple[str, int]] = {}
    for row in _own_rows(table):
        cells = {at: text for at, (text, _) in from_above.items()}
        from_above = {at: (text, left - 1) for at, (text, left) in from_above.items() if left > 1}
        own, column = row.xpath("td|th"), 0
        for cell in own:
            text, down = text_of(cell), _span(cell, "rowspan")
            for _ in range(_span(cell, "colspan")):
                while column in cells:
                    column += 1
                cells[column] = text
                if down > 1:
                    from_above[column] = text, down - 1
        yield RawRow(
            [cells.get(at, "") for at in range(max(cells, default=-1) + 1)],
            is_marked=all(map(_is_stressed, own)),
            is_merged=any(_span(cell, "colspan") > 1 for cell in own),
        )


def _span(cell: Element, name: str) -> int:
    given = re.match(r"\s*(\d{1,4})", cell.get(name, "1"))
    return min(max(int(given[1]), 1), _WIDEST_SPAN) if given else 1


def _is_stressed(cell: Element) -> bool:
    bold = "".join(each.text_content() for each in cell.iter("b", "strong"))
    return bool(cell.tag == "th" or tidied(bold) == tidied(cell.text_content()))
