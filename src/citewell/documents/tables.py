"""Finds the tables in rows of cells: each one's title, its header, and the rows that belong to it."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from citewell.documents.rows import RawRow, is_figure
from citewell.documents.side_by_side import one_after_another

__all__ = ["RawRow", "Table", "is_figure", "tables_in"]

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b.{0,25}"
    rf"|(?:\w+, )?(?:\d\d?[-. ]+)?{_MONTH}[-. ]+(?:\d\d?, )?\d\d(?:\d\d)?\b.{{0,12}}"
)
_ROWS_SAMPLED = 12
_HEADER_LEVELS = 3
_LONGEST_UNIT = 10
_UNIT_SIGNS = frozenset("$€£¥₹%")
_LONGEST_LABEL, _LONGEST_TITLE_LINE = 100, 120


@dataclass
class Table:
    """Each row comes with the label of the group that it stands in, if the table has such."""

    title: str
    header: RawRow | None
    rows: list[tuple[RawRow, str]] = field(default_factory=list)


def tables_in(given: Sequence[RawRow], *, has_header: bool) -> Iterator[Table | RawRow]:
    """A row that is given back alone is a note."""
    width = max((len(row.cells) for row in given), default=0)
    rows = [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in given]
    title: list[str] = []
    for part in one_after_another(rows):
        title = yield from _stacked(part, title, has_header=has_header)


def _stacked(rows: list[RawRow], title: list[str], *, has_header: bool) -> Generator[Table | RawRow, None, list[str]]:
    """The tables that stand below each other. Returns the title that the last one has."""
    after_gap = {id(row) for before, row in pairwise(rows) if not before.filled}
    rows, at = [row for row in rows if row.filled], 0
    while at < len(rows):
        start = _first_full_row(rows, at)
        above = rows[at:start]
        if start == len(rows):
            yield from above
            break
        levels = [above.pop()] if above and _is_upper_level(above[-1], rows[start]) else []
        yield from above
        # A later table with a short title of its own, such as a year, still stands under the first one's.
        own = [text for row in above if len(text := _text_of(row)) <= _LONGEST_TITLE_LINE]
        title = own if len(own) >= len(title) else title[: -len(own) or None] + own
        if _is_header(rows[start], rows[start + 1 : start + _ROWS_SAMPLED], has_header=has_header or bool(levels)):
            levels.append(rows[start])
            while (start := start + 1) < len(rows) - 1 and _is_lower_level(levels, *rows[start : start + 2]):
                levels.append(rows[start])
        table = Table(", ".join(title), _joined(levels) if levels else None)
        at = _take_rows(table, levels, rows, start, after_gap)
        yield _without_empty_columns(table)
    return title


def _first_full_row(rows: Sequence[RawRow], start: int) -> int:
    """Past titles, and past lines such as "Exported on: 1 May" that fill fewer cells than the table does."""
    for at in range(start, len(rows)):
        if rows[at].is_one_text:
            continue
        following = [row for row in rows[at + 1 : at + _ROWS_SAMPLED] if not row.is_one_text]
        widest = max((len(row.filled) for row in following), default=0)
        count = len(rows[at].filled)
        is_short_line = count <= 2 and widest > count and (rows[at].filled != {1, 2} or widest > 3)
        wider = next((row for row in following if len(row.filled) > count), None)
        # Only what stands above another row of labels is passed over.
        if not ((is_short_line or 2 * count <= widest) and wider and not wider.figures):
            return at
    return len(rows)


def _is_header(row: RawRow, below: Sequence[RawRow], *, has_header: bool) -> bool:
    if not below:
        return False
    if row.is_marked and not all(other.is_marked for other in below):
        return True
    dated = any(_DATE.fullmatch(cell) for cell in row.cells) and len(row.filled - row.figures) > 1
    has_dates_below = any(
        _DATE.fullmatch(b) and _DATE.fullmatch(a) for a, b in zip(row.cells, below[0].cells, strict=True)
    )
    if row.figures & below[0].figures or (dated and has_dates_below) or max(map(len, row.cells)) > 2 * _LONGEST_LABEL:
        return False
    if all(each.cells[min(each.filled)].endswith(":") for each in (row, below[0])):
        return False
    if len(row.filled | below[0].filled) > 2:
        return True
    # Two columns may as well be names with their values. Read so, a header loses little; the reverse would mislead.
    return has_header or all(other.figures for other in below if not other.is_one_text)


def _is_upper_level(row: RawRow, header: RawRow) -> bool:
    first = min(header.filled | row.filled)
    labels = {row.cells[at] for at in row.filled - {first}}
    return not row.figures and (
        len(labels) > 1
        or (row.is_merged and len(labels) == 1 and len(row.filled) < len(header.filled) and not row.cells[first])
    )


def _is_lower_level(levels: Sequence[RawRow], row: RawRow, below: RawRow) -> bool:
    """Whether the row tells apart the columns that share a label in the row above, or gives their units."""
    above = levels[-1]
    if len(levels) >= _HEADER_LEVELS or (row.figures and not row.is_marked) or (row.is_one_text and row.cells[0]):
        return False
    shared = [at for at in row.filled if at and above.cells[at] in ("", above.cells[at - 1])]
    first = min(above.filled | row.filled)
    names_figures = any(re.search(r"[^\W\d]", row.cells[at]) for at in below.figures)
    has_signs = any(row.cells[at] in _UNIT_SIGNS for at in below.figures)
    are_units = (
        (names_figures or has_signs) and not row.cells[first] and all(len(cell) <= _LONGEST_UNIT for cell in row.cells)
    )
    are_labels = row.is_marked or row.cells[first] in ("", above.cells[first]) or names_figures
    all_span = all(above.cells.count(cell) > 1 for cell in above.cells if cell) or (
        above.is_merged and not above.cells[first]
    )
    return are_units or (bool(shared) and (are_labels or all_span))


def _joined(levels: Sequence[RawRow]) -> RawRow:
    spread = [_spread(level, levels[-1]) for level in levels[:-1]] + [levels[-1].cells]
    labels = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*spread, strict=True)]
    return levels[-1]._replace(cells=labels)


def _spread(upper: RawRow, lower: RawRow) -> list[str]:
    """An upper label that is not merged still covers its group: the columns between two empty ones, or to its right."""
    cells = [*upper.cells]
    if upper.is_merged:
        return cells
    for is_used, columns in groupby(range(1, len(cells)), key=lambda at: bool(lower.cells[at])):
        group = [*columns] if is_used else []
        labels = [cells[at] for at in group if cells[at]]
        is_set_apart = len(labels) == 1 and len(group) < len(lower.filled - {0})
        label = labels[0] if is_set_apart else ""
        for at in group:
            cells[at] = label = cells[at] or label
    return cells


def _take_rows(table: Table, levels: Sequence[RawRow], rows: Sequence[RawRow], start: int, after_gap: set[int]) -> int:
    """Returns where the table ends: at its notes, or at the next table's title or header."""
    group, at = "", start
    while at < len(rows):
        row = rows[at]
        upcoming = _first_full_row(rows, at) if row.is_one_text or id(row) in after_gap else at
        is_apart = any(id(each) in after_gap for each in rows[at : upcoming + 1])
        may_end = table.rows and upcoming < len(rows) and (is_apart or upcoming > at)
        if may_end and _starts_another(table, rows[upcoming], is_titled=upcoming > at, is_apart=is_apart):
            return at
        # In a column of sentences, one more is a row whose other cells are empty.
        above = (each.cells[min(row.filled)] for each, _ in table.rows[-_ROWS_SAMPLED:])
        is_note = row.is_merged or is_apart or (_is_sentence(_text_of(row)) and not any(map(_is_sentence, above)))
        if table.rows and row.is_one_text and upcoming == len(rows) and is_note:
            return at
        if row.is_one_text and (row.is_merged or row.is_marked) and upcoming < len(rows):
            group = _text_of(row)[:_LONGEST_LABEL]
            table.rows.append((row._replace(cells=[_text_of(row)] + [""] * (len(row.cells) - 1)), ""))
        elif all(row.cells != level.cells for level in levels):  # a header may be repeated on each page
            table.rows.append((row, group))
        at += 1
    return at


def _is_sentence(text: str) -> bool:
    return len(text) > _LONGEST_LABEL or (text.endswith(".") and len(text.split()) > 2)


def _starts_another(table: Table, row: RawRow, *, is_titled: bool, is_apart: bool) -> bool:
    body = [each for each, _ in table.rows[-_ROWS_SAMPLED:] if not each.is_one_text]
    if row.figures or max(map(len, row.cells)) > _LONGEST_LABEL or not body:
        return False
    if table.header and all(table.header.cells[at].endswith(row.cells[at]) for at in row.filled):
        return is_titled
    always_figures = set.intersection(*(each.figures for each in body))
    names_figures = any(
        re.search(r"\w\w", row.cells[at]) and row.cells[at].lower() not in ("none", "tbd") for at in always_figures
    )
    first = min(row.filled)
    if is_apart and table.header and row.cells[first] == table.header.cells[first]:
        return True
    has_other_columns = row.filled - set.union(
        *(each.filled for each in body), table.header.filled if table.header else set()
    )
    is_styled = row.is_marked and not any(each.is_marked for each in body[:-1] or body)
    return bool(has_other_columns or is_styled or (names_figures and (is_apart or len(always_figures) > 1)))


def _without_empty_columns(table: Table) -> Table:
    used = sorted(set().union(*(row.filled for row, _ in table.rows), table.header.filled if table.header else ()))

    def narrowed(row: RawRow) -> RawRow:
        return row._replace(cells=[row.cells[at] for at in used])

    return Table(
        table.title, table.header and narrowed(table.header), [(narrowed(row), group) for row, group in table.rows]
    )


def _text_of(row: RawRow) -> str:
    return " ".join(dict.fromkeys(filter(None, row.cells)))
