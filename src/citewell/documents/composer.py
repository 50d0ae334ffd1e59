"""Writes what a reader finds as one text with its blocks and places, so that every format ends up alike."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.lines import Line, build_blocks
from citewell.documents.outline import Mark, Outline
from citewell.documents.tables import RawRow, Table, tables_in
from citewell.errors import DocumentError
from citewell.unicode import well_formed

MAX_CHARACTERS = 20_000_000

_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
_MENDED = str.maketrans(_LIGATURES | dict.fromkeys("\xad\u200b\ufeff\0", ""))
_INDENT = 4
_LONGEST_TITLE = 200


def tidied(text: str) -> str:
    return " ".join(well_formed(text.translate(_MENDED)).split())


def _says_something(text: str) -> bool:
    return text == EMPTY_FIELD or TICKED in text or UNTICKED in text or any(map(str.isalnum, text))


class Composer:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._pieces: list[str] = []
        self._length = 0
        self._lines: list[Line] = []
        self._marks: list[Mark] = []
        self._place: dict[str, Any] = {}

    def at(self, **place: Any) -> None:
        """What follows stands at this page, slide, sheet and row, or line."""
        self._place = place

    def heading(self, level: int, title: str) -> None:
        """An empty title only ends the section before it."""
        title = tidied(title)
        self._add(title, role="heading", level=level, title=title[:_LONGEST_TITLE])

    def paragraph(self, text: str, *, depth: int = 0, runs_on: bool = False, joint: str = " ") -> None:
        """`runs_on` adds it to the paragraph before, after `joint`."""
        if _says_something(text := tidied(text)):
            self._add(text, joint if runs_on else None, indent=_INDENT * depth, continues=runs_on)

    def item(self, text: str, depth: int, number: int | None = None) -> None:
        if _says_something(text := tidied(text)):
            marker = "-" if number is None or number > 999 else f"{number}."
            self._add(f"{'  ' * depth}{marker} {text}", "\n", indent=_INDENT * depth)

    def labelled(self, label: str, text: str, depth: int) -> None:
        """An item under its number as the document shows it, such as "4.2", "(b)" or "Article IV"."""
        if _says_something(text := tidied(text)):
            self._add(f"{'  ' * depth}{tidied(label)} {text}", "\n", indent=_INDENT * depth, is_numbered=True)

    def code(self, text: str) -> None:
        if text.strip():
            self._add(text.strip("\n").replace("\0", ""), role="code")

    def grid(self, rows: Sequence[RawRow], *, title: str = "", has_header: bool = False) -> None:
        """Cells as they lie: tables with the titles and notes around them. `has_header` settles a doubtful case."""
        place = self._place
        for found in tables_in([row._replace(cells=[*map(tidied, row.cells)]) for row in rows], has_header=has_header):
            if isinstance(found, Table):
                self._table(found, ", ".join(filter(None, [tidied(title), found.title]))[:_LONGEST_TITLE], place)
            else:
                self._place = place | found.place
                self.paragraph(" ".join(dict.fromkeys(filter(None, found.cells))))
        self._place = place

    def outline(self) -> Outline:
        text = "".join(self._pieces)
        return Outline(text, build_blocks(text, self._lines), self._marks, warnings=self.warnings)

    def _table(self, table: Table, title: str, place: dict[str, Any]) -> None:
        if table.header:
            self._place = place | table.header.place
            self._add(_as_row(table.header.cells), role="header", title=title)
        for at, (row, group) in enumerate(table.rows):
            self._place, joint = place | row.place, "\n" if at or table.header else None
            named = ", ".join(filter(None, [title, group]))
            self._add(_as_row(row.cells), joint, role="row" if table.header else "lone row", title=named)

    def _add(self, text: str, joint: str | None = None, **line: Any) -> None:
        joint = ("\n\n" if joint is None else joint) if self._length and text else ""
        start = self._length + len(joint)
        if text and self._place != (self._marks[-1][1] if self._marks else {}):
            self._marks.append((start, self._place))
        self._pieces += joint, text
        self._length = start + len(text)
        self._lines.append(Line(start, self._length, **line))
        if self._length > MAX_CHARACTERS:
            raise DocumentError(f"more than {MAX_CHARACTERS:,} characters of text, which is the limit. Split it")


def with_attachments(body: Outline, attachments: Sequence[tuple[str, Outline]]) -> Outline:
    """Each attachment is a section under its name, and keeps its own pages, slides or rows."""
    text, blocks, marks, warnings = body.text, [*body.blocks], [*body.marks], [*body.warnings]
    for name, attached in attachments:
        text += f"\n\n{name}\n\n"
        shift, first = len(text), len(blocks)
        text += attached.text
        marks += [(shift, {}), *((shift + offset, place) for offset, place in attached.marks)]
        warnings += [type(warning)(f"{name}: {warning}") for warning in attached.warnings]
        for block in attached.blocks:
            parent = None if block.parent is None else first + block.parent
            start, end, headings = shift + block.start, shift + block.end, (name, *block.headings)
            blocks.append(replace(block, start=start, end=end, headings=headings, parent=parent))
    return Outline(text, blocks, marks, any(each.markdown for _, each in attachments), warnings)


def _as_row(cells: Sequence[str]) -> str:
    return re.sub("  +", " ", "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
