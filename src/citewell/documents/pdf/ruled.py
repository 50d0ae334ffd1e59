"""Tables that are drawn with lines. pdfplumber finds their cells."""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any

from citewell.documents.pdf.drawing import MOST_SHAPES, Box
from citewell.documents.pdf.strips import Strip, cell_text, joined, lines_of
from citewell.documents.pdf.words import PageText, Word
from citewell.documents.tables import RawRow, is_figure

_LONGEST_CELL = 2_000
_middle = attrgetter("middle")


@dataclass(slots=True)
class PrintedTable(Strip):
    """It takes its place among the page's strips. `columns` are the left and right edges of each."""

    rows: list[RawRow] = field(default_factory=list)
    columns: list[tuple[float, float]] = field(default_factory=list)


class RuledTables:
    def __init__(self, data: bytes, password: str | None) -> None:
        self._data = data
        self._password = password

    def take_from(self, text: PageText, shapes: int, index: int) -> list[Strip]:
        """The page's tables. Their words are taken out of `text`."""
        if not (text.is_upright and 0 < shapes < MOST_SHAPES and _has_gapped_lines(text.words)):
            return []
        tables: list[Strip] = []
        for cells in sorted(self._cells(index), key=len, reverse=True):
            words = sorted((*text.words, *text.turned), key=_middle)
            inside = {cell: _words_in(cell, words) for cell in cells}
            if table := _table(inside):
                taken = {id(word) for within in inside.values() for word in within}
                text.words, text.turned = (
                    [w for w in each if id(w) not in taken] for each in (text.words, text.turned)
                )
                tables += _form_in(inside) or [table]
        return tables

    def _cells(self, index: int) -> list[list[Box]]:
        # Where this second parser fails, the tables are still found by their alignment.
        with suppress(Exception):
            page = self._pdf.pages[index]
            left, top, *_ = page.cropbox
            found = [
                [(a - left, b - top, c - left, d - top) for a, b, c, d in each.cells] for each in page.find_tables()
            ]
            page.close()
            return found
        return []

    @cached_property
    def _pdf(self) -> Any:
        import pdfplumber

        with suppress(Exception):
            return pdfplumber.open(io.BytesIO(self._data))
        return pdfplumber.open(io.BytesIO(self._data), password=self._password)


def _has_gapped_lines(words: Sequence[Word]) -> bool:
    """A quick test that spares pages of prose the slow parser."""
    lines = lines_of(words)
    gapped = (any(b.left - a.right > 0.6 * a.size for a, b in pairwise(line)) for line in lines)
    return sum(gapped) > 1


def _words_in(cell: Box, downwards: Sequence[Word]) -> list[Word]:
    first, last = (bisect_left(downwards, edge, key=_middle) for edge in (cell[1], cell[3]))
    return [word for word in downwards[first:last] if cell[0] <= (word.left + word.right) / 2 < cell[2]]


def _shared_out(words: list[Word], edges: Sequence[float]) -> list[list[Word]] | None:
    """A cell over several columns may only lack its inner lines. Then the words of its last line keep clear of them.

    A line above that one heads all of the columns.
    """
    *above, last = lines_of(words)
    shares = [
        [word for word in last if bisect_right(edges, (word.left + word.right) / 2) == at]
        for at in range(len(edges) + 1)
    ]
    gaps = [b[0].left - a[-1].right for a, b in pairwise(filter(None, shares))]
    is_clear = gaps and min(gaps) > 0.45 * last[0].size
    return (
        [[word for line in above for word in line] + share if share else [] for share in shares] if is_clear else None
    )


def _form_in(inside: dict[Box, list[Word]]) -> list[Strip]:
    """A grid whose first row is filled in has no header. Each of its cells is then one strip, on its row's line."""
    filled = {cell: words for cell, words in inside.items() if words}
    first = min(cell[1] for cell in filled)
    if not any(word.is_entry for cell, words in filled.items() if cell[1] < first + 1 for word in words):
        return []
    strips = []
    for (_, top, _, _), words in filled.items():
        whole = joined(sorted(words, key=lambda word: word.left))
        strips.append(replace(whole, text=cell_text(words), top=top, bottom=top + whole.size))
    return strips


def _table(inside: dict[Box, list[Word]]) -> PrintedTable | None:
    filled = {cell: words for cell, words in inside.items() if words}
    # An edge that starts no text, as that of a cell's shading, makes no row or column.
    lefts, tops = (sorted({round(cell[side], 0) for cell in filled}) for side in (0, 1))
    if len(lefts) < 2 or len(tops) < 2 or any(len(cell_text(words)) > _LONGEST_CELL for words in filled.values()):
        return None
    rows: list[RawRow] = []
    for top in tops:
        band = [cell for cell in filled if cell[1] - 1 <= top < cell[3] - 1]
        across = [next((cell for cell in band if cell[0] - 1 <= left < cell[2] - 1), None) for left in lefts]
        cells, is_merged = [filled[cell] if cell else [] for cell in across], False
        for cell in band:
            if len(covered := [at for at, each in enumerate(across) if each == cell]) > 1:
                shares = _shared_out(filled[cell], [lefts[at] for at in covered[1:]])
                cells[covered[0] : covered[-1] + 1] = shares or [filled[cell]] * (covered[-1] + 1 - covered[0])
                is_merged |= not shares
        rows += _rows(cells, is_merged)
    if sum(not row.is_one_text for row in rows) < 2:
        return None
    left, top, right, bottom = (best(cell[side] for cell in inside) for side, best in enumerate((min, min, max, max)))
    columns = [*zip(lefts, [*lefts[1:], right], strict=True)]
    return PrintedTable("table", left, top, right, bottom, rows=rows, columns=columns)


def _rows(cells: Sequence[list[Word]], is_merged: bool) -> Iterator[RawRow]:
    """One band between two lines may hold several rows, which shows in a column of figures, one to a line."""
    by_line = [[joined(line) for line in lines_of(words)] for words in cells]
    first = next((lines for lines in by_line if lines), [])
    figures = [lines for lines in by_line if len(lines) > 1 and all(is_figure(line.text) for line in lines)]
    leading = max(figures, key=len, default=[])
    starts = [line.top - 0.3 * line.size for line in leading[1:]] if len(first) >= len(leading) else []
    for low, high in zip([float("-inf"), *starts], [*starts, float("inf")], strict=True):
        words = [[word for word in cell if low <= word.middle < high] for cell in cells]
        is_bold = all(word.is_bold for cell in words for word in cell)
        yield RawRow([*map(cell_text, words)], is_marked=is_bold, is_merged=is_merged)
