"""Collects the paragraphs of an RTF text into cells, rows and tables."""

from bisect import bisect_right
from dataclasses import dataclass, field

from citewell.documents.word.rtf_syntax import Word
from citewell.documents.word.story import Cell, Grid, Paragraph, Piece

# Edges of cells that lie this close, in twentieths of a point, are one.
_SAME_EDGE = 40
_MERGES = "clmrg", "clvmrg"


@dataclass
class Flow:
    _pieces: list[Piece] = field(default_factory=list)
    _cell: list[Piece] = field(default_factory=list)
    _cells: list[list[Piece]] = field(default_factory=list)
    # For each cell of the row, its right edge and how it is merged.
    _layout: list[tuple[int, str]] = field(default_factory=list)
    _rows: list[list[tuple[int, Cell]]] = field(default_factory=list)
    _merge: str = ""
    _is_header: bool = False
    _header_rows: int = 0

    def add(self, paragraph: Paragraph, *, in_table: bool) -> None:
        (self._cell if in_table else self.pieces()).append(paragraph)

    def obey(self, word: Word) -> None:
        if word.name == "trowd":
            self._layout, self._is_header = [], False
        elif word.name == "trhdr":
            self._is_header = True
        elif word.name in _MERGES:
            self._merge = word.name
        elif word.name == "cellx":
            self._layout.append((word.number or 0, self._merge))
            self._merge = ""
        elif word.name == "cell":
            self._cells.append(self._cell)
            self._cell = []
        elif word.name == "row":
            self._end_row()

    def pieces(self) -> list[Piece]:
        """All so far. It ends any table."""
        self._end_row()
        edges = sorted({edge for row in self._rows for edge, _ in row})
        edges = [edge for at, edge in enumerate(edges) if not at or edge - edges[at - 1] > _SAME_EDGE]
        for row in self._rows:
            column = 0
            for edge, cell in row:
                cell.across = max(bisect_right(edges, edge) - column, 1)
                column += cell.across
        if self._rows:
            self._pieces.append(Grid([[cell for _, cell in row] for row in self._rows], self._header_rows))
        self._pieces += self._cell
        self._rows, self._cell, self._header_rows = [], [], 0
        return self._pieces

    def _end_row(self) -> None:
        row: list[tuple[int, Cell]] = []
        for at, pieces in enumerate(self._cells):
            edge, merge = self._layout[at] if at < len(self._layout) else (0, "")
            row.append((edge, row.pop()[1] if row and merge == "clmrg" else Cell(pieces, continues=merge == "clvmrg")))
        if row:
            self._header_rows += self._is_header and self._header_rows == len(self._rows)
            self._rows.append(row)
        self._cells = []
