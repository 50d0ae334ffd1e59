"""Puts a value into a grid together with the look that its style gives it, whatever the workbook's format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.symbols import in_font
from citewell.documents.workbook.grid import Area, Cell, Grid
from citewell.documents.workbook.number_formats import GENERAL, is_date_format, shown_number, shown_text

WHITE = "FFFFFF"

_ROWS_A_STEP = 1_000
# Marlett has its tick and its cross where Webdings has them.
_ALIKE = {"Marlett": "Webdings"}
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K.{6}|\d+|.)', re.DOTALL)


class Font(NamedTuple):
    """An empty `colour` is the automatic one."""

    name: str = ""
    is_bold: bool = False
    is_struck: bool = False
    is_raised: bool = False
    colour: str = ""


class Style(NamedTuple):
    font: Font = Font()
    number_format: str = GENERAL
    fill: str = WHITE
    is_check_box: bool = False


# A run without a font has its cell's.
Runs = Sequence[tuple[str, Font | None]]


@dataclass
class Painter:
    """`recoloured` are the areas that a table's style or a conditional format may give other colours."""

    grid: Grid
    recoloured: Sequence[Area] = ()
    is_1904: bool = False
    shows_zeros: bool = True
    on_progress: Callable[[], None] = lambda: None

    def text(self, cell: Cell, runs: Runs, style: Style) -> None:
        held = "".join(text for text, _ in runs)
        shown = self._as_drawn(cell, runs, style)
        self._put(cell, held, shown_text(shown, style.number_format) if shown else "", style)
        if held.strip() and all((font or style.font).is_struck for text, font in runs if text.strip()):
            self.grid.struck.add(cell)

    def number(self, cell: Cell, value: float, style: Style) -> None:
        shown = shown_number(value, style.number_format, is_1904=self.is_1904).strip()
        self.figure(cell, shown, value, style, is_date=is_date_format(style.number_format))

    def figure(self, cell: Cell, shown: str, value: float, style: Style, *, is_date: bool = False) -> None:
        """A number that is already formatted."""
        drawn = self._as_drawn(cell, [(shown, None)], style) if value or self.shows_zeros else ""
        self._put(cell, shown or shown_number(value, GENERAL), drawn, style)
        if not value:
            self.grid.masked.discard(cell)  # nobody misses a zero that is left blank
        if style.font.is_struck:
            self.grid.struck.add(cell)
        if not is_date:
            self.grid.numbers.add(cell)

    def truth(self, cell: Cell, value: bool, style: Style) -> None:
        word = "TRUE" if value else "FALSE"
        if style.is_check_box:
            self._put(cell, word, TICKED if value else UNTICKED, style)
        else:
            self.text(cell, [(word, None)], style)
        self.grid.numbers.add(cell)

    def _put(self, cell: Cell, held: str, shown: str, style: Style) -> None:
        if not held.strip():
            return
        grid, (row, column) = self.grid, cell
        if row not in grid.rows and len(grid.rows) % _ROWS_A_STEP == 0:
            self.on_progress()
        if not style.font.is_bold:
            grid.bold_rows.discard(row)
        elif row not in grid.rows:
            grid.bold_rows.add(row)
        grid.rows.setdefault(row, {})[column] = held
        if shown != held:
            grid.looks[cell] = shown
        if not shown.strip():
            grid.masked.add(cell)

    def _as_drawn(self, cell: Cell, runs: Runs, style: Style) -> str:
        pieces = []
        for text, own in runs:
            font = own or style.font
            blends_in = font.colour == style.fill and not any(area.holds(cell) for area in self.recoloured)
            if font.is_struck or blends_in:
                text = " " * any(map(str.isspace, text))
            elif font.is_raised and len(runs) > 1:
                text = text.translate(_RAISED)
            pieces.append(in_font(text, _ALIKE.get(font.name, font.name)))
        return "".join(pieces)


def margin_lines(code: str) -> list[str]:
    """The text of a printed page's header or footer, without the parts that only count or date the pages."""
    parts = _MARGIN_CODE.sub(lambda found: _in_margin(found[0][1]), code).splitlines()
    return [part for part in parts if part.strip() and "\0" not in part]


def _in_margin(sign: str) -> str:
    return "&" if sign == "&" else "\n" if sign in "LCR" else "\0" if sign in "PNDTFAZ" else ""
