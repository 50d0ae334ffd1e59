"""A sheet of a workbook, or a CSV file, as cells of text. Rows and columns count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell.errors import DocumentError

Cell = tuple[int, int]

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
MAX_ROWS, MAX_CELLS = 100_000, 10_000_000


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def holds(self, cell: Cell) -> bool:
        return self.top <= cell[0] <= self.bottom and self.left <= cell[1] <= self.right


class Control(NamedTuple):
    """A check box, a radio button or a list that lies over a cell. `left` orders those of one cell."""

    cell: Cell
    left: float
    text: str


@dataclass
class Grid:
    """`rows` has all the cells that hold something, seen or not. A drop-down whose values cannot be read has none.

    `looks` has what a cell shows, where that differs. `filtered_rows` are those of `hidden_rows` that a filter hides.
    """

    name: str | None
    rows: dict[int, dict[int, str]]
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    formulas: set[Cell] = field(default_factory=set)
    unsaved_formulas: set[Cell] = field(default_factory=set)
    struck: set[Cell] = field(default_factory=set)
    bold_rows: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)
    drop_downs: list[tuple[Area, list[str]]] = field(default_factory=list)
    takes_numbers: list[Area] = field(default_factory=list)
    longest_texts: list[tuple[Area, int]] = field(default_factory=list)
    filtered_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    looks: dict[Cell, str] = field(default_factory=dict)
    masked: set[Cell] = field(default_factory=set)
    numbers: set[Cell] = field(default_factory=set)
    tables: list[Area] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    unread_controls: int = 0
    text_boxes: list[tuple[Cell, str]] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str | None, lines: Sequence[Sequence[str]]) -> "Grid":
        rows = {
            number: {column: text for column, text in enumerate(line, 1) if text.strip()}
            for number, line in enumerate(lines, 1)
        }
        return cls(name, {number: cells for number, cells in rows.items() if cells})

    @property
    def width(self) -> int:
        return max(map(max, self.rows.values()), default=0)

    def text(self, row: int, column: int | None) -> str:
        return self.rows.get(row, {}).get(column or 0, "").strip()

    def choices(self, cell: Cell) -> list[str] | None:
        return next((values for area, values in self.drop_downs if area.holds(cell)), None)

    def corner(self, cell: Cell) -> Cell:
        """The cell that shows in this one's place, if it is merged with others."""
        return next(((area.top, area.left) for area in self.merged if area.holds(cell)), cell)


def check_size(rows: int, cells: int = 0) -> None:
    for count, limit, name in (rows, MAX_ROWS, "rows"), (cells, MAX_CELLS, "cells"):
        if count > limit:
            raise DocumentError(f"more than {limit:,} {name}, which is the limit. Split it")
