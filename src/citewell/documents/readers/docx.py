"""Reads a Word file as it stands with all changes accepted."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

from citewell.documents.dispatch import read_attachment
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.slides.charts import office_chart
from citewell.documents.word.body import Walker
from citewell.documents.word.numbering import Numbering
from citewell.documents.word.package import Package, W, is_on, properties
from citewell.documents.word.story import Cell, Grid, Paragraph, Piece, charted, story_outline
from citewell.errors import DocumentError


def read_docx(data: bytes, reading: Reading) -> Outline:
    return _Document(Package(data), reading).outline()


class _Document:
    def __init__(self, package: Package, reading: Reading) -> None:
        self._package = package
        self._reading = reading
        self._numbering = Numbering(package)
        self._warnings: list[str] = []
        self._notes = {
            (f"{W}{kind}Reference", note.get(f"{W}id")): (part, note)
            for kind in ("footnote", "endnote")
            for part in package.related(package.main, f"{kind}s")
            for note in package.root(part)
        }

    def outline(self) -> Outline:
        body = self._package.root(self._package.main).find(f"{W}body")
        if body is None:
            raise DocumentError("not a Word document, though it is an Office file. Give it its own ending")
        pieces = self._pieces(self._package.main, body)
        return story_outline(pieces, [*self._margins(body, "header")], [*self._margins(body, "footer")], self._warnings)

    def _pieces(self, part: str, holder: Any) -> list[Piece]:
        return Walker(self._package, self._numbering, partial(self._embedded, part)).pieces(holder)

    def _margins(self, body: Any, kind: str) -> Iterator[Piece]:
        """A file keeps the headers for first and for even pages even while they are switched off."""
        has_even = is_on(properties(self._package.beside_main("settings")), "evenAndOddHeaders")
        in_force: dict[str, str | None] = {}
        shown: list[str | None] = []
        for section in body.iter(f"{W}sectPr"):
            for reference in section.iterchildren(f"{W}{kind}Reference"):
                in_force[reference.get(f"{W}type", "default")] = self._package.target(self._package.main, reference)
            pages = ["first"] * is_on(properties(section), "titlePg") + ["default"] + ["even"] * has_even
            shown += map(in_force.get, pages)
        for part in dict.fromkeys(filter(None, shown)):
            yield from self._pieces(part, self._package.root(part))

    def _embedded(self, part: str, element: Any) -> list[Piece]:
        """A footnote goes right after the paragraph that it qualifies, so that the two are found together."""
        name = element.tag.rpartition("}")[2]
        if note := self._notes.pop((element.tag, element.get(f"{W}id")), None):
            return self._pieces(*note)
        if name == "chart" and (target := self._package.target(part, element)):
            return [charted(each.rows, each.title) for each in office_chart(self._package.root(target))]
        if name == "relIds" and (target := self._package.target(part, element, "dm")):
            lines = ("".join(each.itertext("{*}t")) for each in self._package.root(target).iter("{*}p"))
            return [Paragraph(line, label="•", series=target) for line in lines]
        if name == "altChunk" and (target := self._package.target(part, element)):
            return [*self._inserted(target)]
        return []

    def _inserted(self, part: str) -> Iterator[Piece]:
        """A file of another format, which Word shows as a part of this one."""
        name = PurePath(part).name.lower().replace(".mhtml", ".eml").replace(".mht", ".eml")
        try:
            outline = read_attachment(name, self._package.read(part), self._reading)
        except DocumentError as exc:
            self._warnings.append(f"an inserted part was not read: {exc}")
            return
        headings: tuple[str, ...] = ()
        table = Grid([])
        for index, block in enumerate(outline.blocks):
            if block.kind != "row":
                new = [(at, title) for at, title in enumerate(block.headings) if headings[at : at + 1] != (title,)]
                yield from (Paragraph(title, heading=at + 2) for at, title in new)
                text, label = outline.text[block.start : block.end], "•" * (block.kind == "item")
                yield Paragraph(text, label=label, is_code=block.kind == "code")
                headings, table = block.headings, Grid([])
                continue
            if not table.rows or outline.children(index):
                yield (table := Grid([], header_rows=bool(outline.children(index))))
            table.rows.append([Cell([Paragraph(outline.plain(cell))]) for cell in outline.cells(index)])
