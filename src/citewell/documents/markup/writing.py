"""Writes the blocks of parsed HTML through a composer."""

import re
from collections.abc import Callable, Iterator

from citewell.documents.composer import Composer, tidied
from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.markup.numbering import labels_of
from citewell.documents.markup.tree import BLOCKS, HEADINGS, Element, breaks_line
from citewell.documents.tables import RawRow

_BELOW_MARKED_HEADINGS = 7
_LONGEST_BOLD_HEADING = 80
_WIDEST_SPAN = 200
_FRAMED = ".//table|.//h1|.//h2|.//pre[contains(., '\n')][not(ancestor::tr[1]/td[3])]"
_OF_A_FORM = re.compile(f"{TICKED}|{UNTICKED}|{EMPTY_FIELD}")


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
        # The list item whose first text is still to come: its depth and its label.
        self._item: tuple[int, str | None] | None = None
        self._labels: dict[Element, str | None] = {}

    def walk(self, element: Element, depth: int) -> None:
        run = [element.text or ""]
        bold = ""
        for child in element.iterchildren("*"):
            if child.tag in BLOCKS or next(child.iterdescendants(*BLOCKS), None) is not None:
                self._write("".join(run), bold, depth)
                run, bold = [], ""
                self._block(child, depth)
            else:
                run += _inline(child)
                bold += child.text_content() if child.tag in ("b", "strong") else ""
            run.append(child.tail or "")
        self._write("".join(run), bold, depth)

    def _block(self, element: Element, depth: int) -> None:
        if element.tag in HEADINGS and not self._item:
            if title := text_of(element).replace("; ", " "):
                self._composer.heading(HEADINGS[element.tag], title)
        elif element.tag == "pre":
            self._composer.code(_code_in(element))
        elif element.tag == "table" and holds_data(element):
            caption = element.find("caption")
            self._composer.grid([*_rows(element)], title="" if caption is None else text_of(caption))
        elif element.tag == "li":
            if element not in self._labels:
                self._labels |= labels_of(next(element.iterancestors("ol", "ul", "menu"), element))
            self._item = depth, self._labels.get(element)
            self.walk(element, depth + 1)
            self._item = None
        elif (tab := element.get("data-tab-name")) and not depth:
            self._composer.heading(_BELOW_MARKED_HEADINGS - 1, tab)
            self.walk(element, depth)
            self._composer.heading(_BELOW_MARKED_HEADINGS - 1, "")
        elif element.tag == "dt" and (definition := element.getnext()) is not None and definition.tag == "dd":
            first = next(definition.iter("p"), definition) if not (definition.text or "").strip() else definition
            first.text = f"{text_of(element).rstrip(':')}: {first.text or ''}"
        else:
            self._write(tab or "", "", depth)
            self.walk(element, depth)

    def _write(self, text: str, bold: str, depth: int) -> None:
        lines = [line for line in map(tidied, text.split("\0")) if line]
        if not lines or not self._keeps(" ".join(lines)):
            return
        is_stressed = lines[0] == tidied(bold) or (lines[0].isupper() and len(lines) == 1 and ":" not in lines[0])
        is_title = is_stressed and len(lines[0]) <= _LONGEST_BOLD_HEADING and lines[0][-1] not in ".:!"
        is_title = is_title and not _OF_A_FORM.search(lines[0])
        for at, line in enumerate(lines):
            if self._item:
                (level, label), self._item = self._item, None
                if label:
                    self._composer.labelled(label, line, level)
                else:
                    self._composer.item(line, level)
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
    edge = "\0" * breaks_line(element)
    yield edge
    if element.tag == "li" and (label := labels_of(element.getparent()).get(element)):
        yield f"{label} "
    yield from _pieces(element)
    yield edge


def _code_in(element: Element) -> str:
    """A highlighter may put each line in a block of its own."""
    code = element.text or ""
    for child in element.iterchildren("*"):
        inner, tail = "\n" if child.tag == "br" else _code_in(child), child.tail or ""
        if child.tag in BLOCKS:
            inner = "\n" * (code[-1:] not in "\n") + inner.removesuffix("\n") + "\n"
            tail = tail.removeprefix("\n")
        code += inner + tail
    return str(code).replace("\xa0", " ")


def _own_rows(table: Element) -> list[Element]:
    rows: list[Element] = table.xpath("thead/tr") + table.xpath("tr|tbody/tr") + table.xpath("tfoot/tr")
    return rows


def holds_data(table: Element) -> bool:
    """Mail and old pages lay themselves out with tables."""
    rows = [row.xpath("td|th") for row in _own_rows(table)]
    is_declared = table.xpath("caption|thead|tr/th|tbody/tr/th")
    frames_more = table.get("role") == "presentation" or (not is_declared and table.xpath(_FRAMED))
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
