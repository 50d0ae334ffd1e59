"""Cuts the lines of an AsciiDoc table into rows and cells."""

import csv
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from citewell.documents.sourced import Cell, Piece, Pieces

# What may stand before a cell's bar: a span such as "2.3+" or a repeat such as "3*", an alignment and a style.
_SPECIFIER = re.compile(r"(?:^|(?<=\s))(?:(\d{1,2})?(?:\.(\d{1,2}))?([+*]))?[<^>]?(?:\.[<^>])?[adehlmsv]?$")
_LONGEST_SPECIFIER = 14


class Table(NamedTuple):
    """Each cell holds its lines as they are typed."""

    rows: list[list[Cell]]
    has_header: bool


def table_of(lines: Pieces, fence: str, attributes: Mapping[str, str]) -> Table:
    kind = attributes.get("format") or {",": "csv", ":": "dsv"}.get(fence[0], "psv")
    separator = attributes.get("separator", "").replace("\\t", "\t")[:1]
    if kind in ("csv", "tsv", "dsv"):
        rows = [*_separated_rows(lines, separator or {"csv": ",", "tsv": "\t", "dsv": ":"}[kind])]
    else:
        cells = [*_cells(lines, separator or fence[0])]
        on_first_line = sum(cell.across for cell in cells if cell.pieces[0].line == cells[0].pieces[0].line)
        rows = [*_rows(cells, _column_count(attributes.get("cols", "")) or on_first_line)]
    options = attributes.get("options", "")
    stands_apart = len(lines) > 1 and bool(lines[0].text) and not lines[1].text
    return Table(rows, "noheader" not in options and ("header" in options or stands_apart))


def _column_count(cols: str) -> int:
    if re.fullmatch(r"\d{1,3}", cols):
        return int(cols)
    repeats = [re.match(r"\s*(\d{1,3})\*", each) for each in re.split("[,;]", cols) if cols]
    return sum(int(repeat[1]) if repeat else 1 for repeat in repeats)


def _cells(lines: Pieces, separator: str) -> Iterator[Cell]:
    bar, current = re.compile(rf"(?<!\\){re.escape(separator)}"), Cell([])
    copies = 0
    for number, line in lines:
        parts = bar.split(line)
        for at, part in enumerate(parts, 1):
            found = _SPECIFIER.search(part, max(len(part) - _LONGEST_SPECIFIER, 0)) if at < len(parts) else None
            if found and at > 1 and not found.start():
                found = None  # in "|a|b", the "a" is a cell
            typed = part[: found.start()] if found else part
            current.pieces.append(Piece(number, typed.replace(f"\\{separator}", separator).strip()))
            if at < len(parts):
                yield from [current] * copies
                across, down, sign = found.groups() if found else (None, None, None)
                copies = int(across or 1) if sign == "*" else 1
                current = Cell([], int(across or 1), int(down or 1)) if sign == "+" else Cell([])
    yield from [current] * copies


def _rows(cells: list[Cell], width: int) -> Iterator[list[Cell]]:
    row: list[Cell] = []
    from_above: list[Cell] = []
    filled = 0
    for cell in cells:
        row.append(cell)
        if (filled := filled + cell.across) >= width:
            yield row
            from_above = [each._replace(down=each.down - 1) for each in (*from_above, *row) if each.down > 1]
            row, filled = [], sum(each.across for each in from_above)
    if row:
        yield row


def _separated_rows(lines: Pieces, separator: str) -> Iterator[list[Cell]]:
    reader, done = csv.reader((f"{line.text}\n" for line in lines), delimiter=separator, skipinitialspace=True), 0
    for row in reader:
        line, done = lines[done].line, reader.line_num
        if row:
            yield [Cell([Piece(line + at, part) for at, part in enumerate(cell.split("\n"))]) for cell in row]
