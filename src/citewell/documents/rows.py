"""A row of cells as a reader finds it, before it is known which table it belongs to."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from citewell.documents.forms import TICKED, UNTICKED

_FIGURE = re.compile(r"[-–−+(]?\s?(?:[A-Z]{0,3}[$€£¥₹]\s?)?[-−(]?\d[\d,.'’ ]*\s?(?:%|[$€£¥₹]|[kKmM])?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_BOXES = TICKED, UNTICKED


class RawRow(NamedTuple):
    """A merged cell's text stands in every cell that it covers. `is_marked` is for a row styled as a header.

    `numbers` are the cells that hold a number, whatever they look like.
    """

    cells: list[str]
    place: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    is_marked: bool = False
    is_merged: bool = False
    numbers: frozenset[int] = frozenset()

    @property
    def filled(self) -> set[int]:
        return {at for at, cell in enumerate(self.cells) if cell}

    @property
    def is_one_text(self) -> bool:
        return len(self.filled) == 1 or (self.is_merged and len({*self.cells} - {""}) == 1)

    @property
    def figures(self) -> set[int]:
        """The cells that are plainly values. A year may be a column's name, so it is not counted."""
        return {
            at
            for at, cell in enumerate(self.cells)
            if cell
            and (at in self.numbers or is_figure(cell) or cell.startswith(_BOXES) or cell.endswith(_BOXES))
            and not _YEAR.fullmatch(cell)
        }

    def only(self, columns: Sequence[int]) -> "RawRow":
        cells = [self.cells[at] for at in columns]
        is_merged = self.is_merged and any(cell and cell == other for cell, other in pairwise(cells))
        numbers = frozenset(at for at, column in enumerate(columns) if column in self.numbers)
        return RawRow(cells, self.place, self.is_marked, is_merged, numbers)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))
