"""Reads and writes CSV, with whichever separator the file has."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from citewell.documents.decoding import decode_text
from citewell.documents.separated import LINES_TRIED, separated
from citewell.documents.workbook.grid import Cell
from citewell.errors import DocumentError
from citewell.sheets.evidence import COLUMNS, Entry
from citewell.sheets.tables import header_strength


@dataclass(frozen=True)
class Delimited:
    """`lines` are without the evidence columns of an earlier run, whose `statuses` are by row."""

    lines: list[list[str]]
    separator: str = ","
    ending: str = "\r\n"
    encoding: str = "utf-8"
    statuses: Mapping[int, str] = field(default_factory=dict)
    names_its_separator: bool = False


def read_delimited(data: bytes) -> Delimited:
    text = decode_text(data)
    lines, separator, is_named = separated(text, lambda sample, _: _fit(sample))
    if spilling := _spilling(lines):
        raise DocumentError(
            f"row {spilling[0]} has more cells than the header. "
            f"Put quotation marks around text that holds {separator!r}"
        )
    ours = {column: name for line in lines for column, name in enumerate(line) if name in COLUMNS.values()}
    status = next((column for column, name in ours.items() if name == COLUMNS["status"]), None)
    return Delimited(
        [[cell for column, cell in enumerate(line) if column not in ours] for line in lines],
        separator,
        "\r\n" if b"\r" in data else "\n",
        # Without the mark, Excel would take a file that was not UTF-8 for its old encoding.
        "utf-8" if text.encode() == data.replace(b"\r\n", b"\n") or text.encode() == data else "utf-8-sig",
        {} if status is None else {at: "".join(line[status : status + 1]) for at, line in enumerate(lines, 1)},
        is_named,
    )


def write_delimited(table: Delimited, changes: Mapping[Cell, str], evidence: Mapping[int, Entry]) -> bytes:
    lines = [[*line] for line in table.lines]
    cells = dict(changes)
    width = max([*map(len, lines), *(column for _, column in changes)])
    header = _header_at(lines)
    for column, (name, title) in enumerate(COLUMNS.items() if evidence else (), width + 1):
        cells |= {(row, column): getattr(entry, name) for row, entry in evidence.items()}
        if header is not None:
            cells[header + 1, column] = title
    for (row, column), text in cells.items():
        lines[row - 1] += [""] * (column - len(lines[row - 1]))
        lines[row - 1][column - 1] = as_text(text)
    widest = max(map(len, lines))
    written = io.StringIO()
    if table.names_its_separator:
        written.write(f"sep={table.separator}{table.ending}")
    csv.writer(written, delimiter=table.separator, lineterminator=table.ending).writerows(
        line + [""] * (widest - len(line)) if line and at >= (header or 0) else line for at, line in enumerate(lines)
    )
    return written.getvalue().encode(table.encoding, errors="replace")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_typed(cell: str) -> str:
    return cell[1:] if as_text(cell[1:]) == cell else cell


def _header_at(lines: Sequence[Sequence[str]]) -> int | None:
    strengths = [header_strength(line) for line in lines[:LINES_TRIED]]
    return strengths.index(max(strengths)) if any(strengths) else None


def _spilling(lines: Sequence[Sequence[str]]) -> list[int]:
    header = _header_at(lines)
    if header is None:
        return []
    return [at for at, line in enumerate(lines, 1) if at > header and "".join(line[len(lines[header]) :]).strip()]


def _fit(lines: list[list[str]]) -> tuple[int, int, int]:
    """The right separator shows the header's names, and gives rows of one length."""
    if (header := _header_at(lines)) is not None:
        return header_strength(lines[header]), len(lines[header]), -len(_spilling(lines))
    widths = Counter(len(line) for line in lines if "".join(line).strip())
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    is_even = width > 1 and count >= 0.8 * widths.total() and max(widths) == width
    return 0, width if is_even else 0, -max(widths, default=0)
