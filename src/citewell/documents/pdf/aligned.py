"""Tables that have no lines, found by the way their columns align."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citewell.documents.pdf.records import records_in
from citewell.documents.pdf.ruled import PrintedTable
from citewell.documents.pdf.strips import Strip, cell_text
from citewell.documents.tables import RawRow, is_figure

Line = list[Strip]
Column = tuple[float, float]

_WIDEST_ROW_GAP = 2.2
_PADDING = 0.18
_SECTION_NUMBER = re.compile(r"[\d.]+\.\d*|\(\w+\)")


def with_tables(lines: Sequence[Line]) -> Iterator[Strip]:
    """Each line as one strip, and each run of aligned lines as one table."""
    at = 0
    while at < len(lines):
        # A form's first field must not become the header of the others.
        may_start = (len(lines[at]) > 1 or _tops_a_cell(lines[at : at + 2])) and not _has_entries(lines[at])
        run = _aligned_run(lines, at) if may_start else []
        if table := _table(run):
            yield table
            at += len(run)
        else:
            yield from (strip for strip in lines[at] if isinstance(strip, PrintedTable))
            if plain := [strip for strip in lines[at] if not isinstance(strip, PrintedTable)]:
                yield from records_in(
                    plain, [line[-1] for line in (*lines[max(at - 1, 0) : at], *lines[at + 1 : at + 2])]
                )
            at += 1


def _has_entries(line: Line) -> bool:
    return any(strip.is_entry for strip in line)


def _tops_a_cell(lines: Sequence[Line]) -> bool:
    """The first line of a wrapped header stands above the headers that are centred beside it."""
    top, below = lines[0][0], lines[-1]
    return len(below) > 1 and below[0].top < top.bottom + 0.1 * top.size and top.left > below[0].right


def _aligned_run(lines: Sequence[Line], start: int) -> list[Line]:
    run: list[Line] = []
    columns: list[Column] = []
    for line in lines[start:]:
        widened = _columns([*columns, *((strip.left, strip.right) for strip in line)])
        is_far = run and line[0].top - run[-1][0].bottom > _WIDEST_ROW_GAP * line[0].size
        # A line that bridges two columns or splits one is prose, or belongs to another table.
        bridges = any(sum(left < strip.right and strip.left < right for left, right in columns) > 1 for strip in line)
        is_large = run and line[0].type_size > 1.15 * max(strip.type_size for strip in run[-1])
        is_title = is_large and len(line) == 1 and line[0].left < columns[0][1]
        splits = any(sum(left < strip.right and strip.left < right for strip in line) > 1 for left, right in columns)
        is_header = len(run) > 1 and len(line) > 1 and _is_bold(line) and not _is_bold(run[-1])
        is_far = is_far or (is_header and line[0].top - run[-1][0].bottom > line[0].size)
        if is_far or bridges or splits or is_title or any(isinstance(strip, PrintedTable) for strip in line):
            break
        run.append(line)
        columns = widened
    # A last line in the first column alone is what follows the table.
    while len(run) > 1 and len(run[-1]) == 1 and run[-1][0].left < columns[0][1] and not _goes_on(*run[-2:]):
        run.pop()
    return run


def _is_bold(line: Line) -> bool:
    return all(strip.is_bold for strip in line)


def _goes_on(above: Line, line: Line) -> bool:
    return line[0].text[0].islower() and line[0].top - above[0].bottom < 0.6 * line[0].size


def _columns(spans: Sequence[Column]) -> list[Column]:
    merged: list[Column] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _table(run: Sequence[Line]) -> PrintedTable | None:
    full = [line for line in run if len(line) > 1]
    columns = _columns([(strip.left, strip.right) for line in run for strip in line])
    are_clauses = len(columns) == 2 and all(_SECTION_NUMBER.fullmatch(line[0].text) for line in full)
    if len(columns) < 2 or len(full) < (2 if len(columns) > 2 or len(full) == len(run) else 3) or are_clauses:
        return None
    columns = _with_headers_over_values(columns, run)
    grid: list[list[list[Strip]]] = []
    gaps = [below[0].top - above[0].bottom for above, below in pairwise(run)]
    # Where rows are padded, the closer lines are those of one row, however its cells are aligned.
    is_padded = sum(gap > max(min(gaps), 0) + _PADDING * run[0][0].size for gap in gaps) > 1
    for before, line in zip([None, *run], run, strict=False):
        cells = [[strip for strip in line if left <= strip.left <= right] for left, right in columns]
        if before and is_padded:
            is_close = line[0].top - before[0].bottom <= max(min(gaps), 0) + _PADDING * line[0].size / 2
            is_wrapped = is_close and not _is_another_row(grid[-1], cells)
        else:
            is_wrapped = before is not None and _is_wrapped(grid[-1], cells, before, line)
        if is_wrapped:
            grid[-1] = [earlier + more for earlier, more in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    rows = [
        RawRow([*map(cell_text, row)], is_marked=all(strip.is_bold for cell in row for strip in cell)) for row in grid
    ]
    if len(rows) < 2:
        return None
    return PrintedTable(
        "table", columns[0][0], run[0][0].top, columns[-1][1], run[-1][0].bottom, rows=rows, columns=columns
    )


def _with_headers_over_values(columns: list[Column], run: Sequence[Line]) -> list[Column]:
    """A header set left or centred over figures set right may not overlap them, and is still their column."""
    merged: list[Column] = []
    uses = [
        {at for at, line in enumerate(run) if any(left <= s.left <= right for s in line)} for left, right in columns
    ]
    for at, column in enumerate(columns):
        if at and uses[at - 1] == {0} and 0 not in uses[at]:
            merged[-1] = merged[-1][0], column[1]
        else:
            merged.append(column)
    return merged


def _is_another_row(above: Sequence[Line], cells: Sequence[Line]) -> bool:
    pairs = [(a[-1].text, b[0].text) for a, b in zip(above, cells, strict=True) if a and b]
    has_entries = all(any(map(_has_entries, row)) for row in (above, cells))
    return (
        has_entries
        or any(is_figure(a) and is_figure(b) for a, b in pairs)
        or sum(not b[0].islower() for _, b in pairs) > 1
    )


def _is_wrapped(above: Sequence[Line], cells: Sequence[Line], before: Line, line: Line) -> bool:
    """Whether a line only carries on the cells of the row above it."""
    if line[0].top - before[0].bottom > 0.6 * line[0].size or _has_entries(line):
        return False
    filled = [at for at, cell in enumerate(cells) if cell]
    if any(not above[at] or not any(map(str.isalpha, cells[at][0].text)) for at in filled):
        return False
    are_headers = all(strip.is_bold for strip in (*before, *line)) and len(line) > 1
    goes_on = all(cells[at][0].text[0].islower() or cells[at][0].text[0] == "(" for at in filled)
    return not cells[0] or are_headers or (goes_on and len(filled) < sum(map(bool, above)))
