"""A sheet of a workbook, or a CSV file, as cells of text. Rows and columns count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Cell = tuple[int, int]


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def holds(self, cell: Cell) -> bool:
        return self.top <= cell[0] <= self.bottom and self.left <= cell[1] <= self.right


@dataclass
class Grid:
    """`rows` has only the cells that are not blank. A drop-down whose values cannot be read has none."""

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
