"""Writes what a workbook's sheets show as a document, and says what was left out."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from openpyxl.utils import get_column_letter

from citewell.documents.composer import Composer
from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.outline import Outline
from citewell.documents.symbols import with_plain_boxes
from citewell.documents.tables import RawRow
from citewell.documents.workbook.grid import Area, Cell, Grid, check_size
from citewell.language.words import counted

Rows = dict[int, dict[int, str]]

_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad) ?\d*")
_MOST_NAMED, _MOST_SHEETS = 8, 3


def outline_of(grids: Sequence[Grid]) -> Outline:
    composer, margins = Composer(), set[str]()
    check_size(sum(len(grid.rows) for grid in grids))
    for grid in grids:
        if not (grid.rows or grid.controls or grid.text_boxes or grid.unsaved_formulas):
            continue
        if grid.is_hidden:
            composer.warnings.append(f"the hidden sheet {grid.name} was not read")
            continue
        _write_sheet(composer, grid)
        composer.at(sheet=grid.name)
        for line in grid.margins:
            if line not in margins:
                composer.paragraph(line)
                margins.add(line)
    composer.warnings += _left_out([grid for grid in grids if not grid.is_hidden])
    return composer.outline()


def _write_sheet(composer: Composer, grid: Grid) -> None:
    hidden_rows = grid.hidden_rows - grid.filtered_rows
    rows, spanning = _shown(grid, hidden_rows)
    boxes = [box for box in sorted(grid.text_boxes) if box[0][0] not in hidden_rows]
    boxes = [box for box in boxes if box[0][1] not in grid.hidden_columns]
    above = bisect_left(boxes, min(rows, default=0), key=lambda box: box[0][0])
    composer.at(sheet=grid.name)
    composer.heading(1, "" if _DEFAULT_NAME.fullmatch(grid.name or "") else grid.name or "")
    _write_boxes(composer, grid, boxes[:above])
    beside = [_taken(rows, area) for area in _tables_beside_others(grid.tables)]
    for part in rows, *beside:
        composer.at(sheet=grid.name)
        composer.grid([*_raw_rows(grid, part, spanning, hidden_rows)], has_header=True)
    _write_boxes(composer, grid, boxes[above:])


def _write_boxes(composer: Composer, grid: Grid, boxes: Sequence[tuple[Cell, str]]) -> None:
    for (row, _), text in boxes:
        composer.at(sheet=grid.name, row=row)
        for line in with_plain_boxes(text).splitlines():
            composer.paragraph(line)


def _shown(grid: Grid, hidden_rows: set[int]) -> tuple[Rows, set[Cell]]:
    """Also the cells that are merged with one beside them. A merged cell's text stands in each that it covers."""
    rows: Rows = defaultdict(dict, {number: dict(cells) for number, cells in grid.rows.items()})
    for (row, column), text in grid.looks.items():
        rows[row][column] = text
    _add_controls(grid, rows)
    numbers = sorted(rows.keys() - hidden_rows)
    columns = sorted({column for cells in rows.values() for column in cells} - grid.hidden_columns)
    check_size(0, len(numbers) * len(columns))
    spanning: set[Cell] = set()
    for area in grid.merged:
        text = rows.get(area.top, {}).get(area.left, "")
        across = _covered(columns, area.left, area.right, grid.hidden_columns)
        for row in _covered(numbers, area.top, area.bottom, hidden_rows):
            if text or row in rows:  # an empty row stays a gap, merged or not
                rows[row] |= dict.fromkeys(across, text)
            spanning.update((row, column) for column in across if text and len(across) > 1)
    seen = {
        row: {column: text for column, text in cells.items() if column not in grid.hidden_columns}
        for row, cells in rows.items()
        if row not in hidden_rows
    }
    return seen, spanning


def _covered(used: Sequence[int], first: int, last: int, hidden: set[int]) -> Sequence[int]:
    """A merged cell shows as long as any of its rows and columns does."""
    if covered := used[bisect_left(used, first) : bisect_right(used, last)]:
        return covered
    return next(([at] for at in range(first, last + 1) if at not in hidden), [])


def _add_controls(grid: Grid, rows: Rows) -> None:
    placed = sorted((grid.corner(control.cell), control.left, control.text.strip()) for control in grid.controls)
    for (row, column), controls in groupby(placed, key=lambda each: each[0]):
        texts, own = [text for _, _, text in controls], rows[row].get(column, "")
        own = "" if own in ("TRUE", "FALSE") else own  # the cell in which the box keeps its state
        rows[row][column] = " ".join([*texts, own] if texts in ([TICKED], [UNTICKED]) else [own, *texts])


def _tables_beside_others(tables: Sequence[Area]) -> list[Area]:
    return [
        area
        for area in sorted(tables)
        if any(other.right < area.left and other.top <= area.bottom and area.top <= other.bottom for other in tables)
    ]


def _taken(rows: Rows, area: Area) -> Rows:
    """Takes a table out of the rows, with the title right above it."""
    title = [
        column for column, text in rows.get(area.top - 1, {}).items() if area.left <= column <= area.right and text
    ]
    area = area._replace(top=area.top - (len(title) == 1))
    return {
        row: {column: cells.pop(column) for column in [*cells] if area.left <= column <= area.right}
        for row, cells in rows.items()
        if area.top <= row <= area.bottom
    }


def _raw_rows(grid: Grid, rows: Rows, spanning: set[Cell], hidden_rows: set[int]) -> Iterator[RawRow]:
    columns = {column for cells in rows.values() for column, text in cells.items() if text.strip()}
    # One empty column stays where any show, since it sets tables and groups of columns apart.
    kept = sorted({*columns, *(_next_shown(column, grid.hidden_columns) for column in columns)})
    expected = 0
    for number, own in sorted(rows.items()):
        cells = [with_plain_boxes(own.get(column, "")) for column in kept]
        if number != expected:
            yield RawRow([])
        expected = _next_shown(number, hidden_rows)
        if any(map(str.strip, cells)):  # a row that is struck out leaves no gap
            numbers = frozenset(at for at, column in enumerate(kept) if (number, column) in grid.numbers)
            is_merged = any((number, column) in spanning for column in own)
            yield RawRow(cells, {"row": number}, number in grid.bold_rows, is_merged, numbers)


def _next_shown(at: int, hidden: set[int]) -> int:
    while (at := at + 1) in hidden:
        pass
    return at


def _left_out(grids: Sequence[Grid]) -> Iterator[str]:
    """One warning for each kind, once it is in more than a few sheets."""
    for kind, find in ("hidden column", _hidden_columns), ("hidden row", _hidden_rows), ("invisible cell", _invisible):
        found = {grid.name or "": names for grid in grids if (names := find(grid))}
        if len(found) > _MOST_SHEETS:
            yield f"the {kind}s of {_listed([*found])} were not read"
            continue
        for sheet, names in found.items():
            plural, verb = ("s", "were") if len(names) > 1 else ("", "was")
            yield f"the {kind}{plural} {_listed(names)} of {sheet} {verb} not read"
    for grid in grids:
        if unsaved := len(grid.unsaved_formulas):
            yield f"no saved result for {counted(unsaved, 'formula')} in {grid.name}. Open the file and save it again"
        if grid.unread_controls:
            yield f"{counted(grid.unread_controls, 'form control')} in {grid.name} could not be read. Save it as PDF"


def _hidden_columns(grid: Grid) -> list[str]:
    columns = grid.hidden_columns.intersection(column for cells in grid.rows.values() for column in cells)
    return [*map(get_column_letter, sorted(columns))]


def _hidden_rows(grid: Grid) -> list[str]:
    return [*map(str, sorted((grid.hidden_rows - grid.filtered_rows) & grid.rows.keys()))]


def _invisible(grid: Grid) -> list[str]:
    return [
        f"{get_column_letter(column)}{row}"
        for row, column in sorted(grid.masked - grid.struck)
        if column not in grid.hidden_columns and (row not in grid.hidden_rows or row in grid.filtered_rows)
    ]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
