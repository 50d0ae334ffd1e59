"""Reads CSV, with whichever separator the file has, and writes it back with only its filled cells changed."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from citewell.documents.decoding import decoded
from citewell.documents.separated import LINES_TRIED, separated
from citewell.documents.workbook.grid import Cell
from citewell.errors import DocumentError, UsageError
from citewell.sheets.evidence import COLUMNS, Entry, evidence_columns, without_traces
from citewell.sheets.fields import Fields, Line, split_fields
from citewell.sheets.letters import fitted, plain, spelled_out
from citewell.sheets.tables import header_strength


@dataclass(frozen=True)
class Delimited:
    """In `lines`, the evidence columns of an earlier run are blank. They are `ours`, and their `statuses` are by row.

    `encoding` is None for Unicode.
    """

    lines: list[list[str]]
    ours: Collection[int]
    statuses: Mapping[int, str]
    encoding: str | None
    fields: Fields
    is_ascii: bool


def read_delimited(data: bytes, encoding: str | None) -> Delimited:
    read = decoded(data, encoding)
    lines, separator, is_named = separated(read.text, lambda sample, _: _fit(sample))
    if spilling := _spilling(lines):
        raise DocumentError(
            f"row {spilling[0]} has more cells than the header. "
            f"Put quotation marks around text that holds {separator!r}"
        )
    fields = split_fields(data, encoding or read.encoding, separator)
    if [len(line.fields) for line in fields.lines[is_named:]] != [len(line) or 1 for line in lines]:
        raise DocumentError('its cells cannot be told apart without changing them. Save it as "CSV UTF-8" again')
    ours = evidence_columns(lines)
    status = next((column for column, name in ours.items() if name == "status"), None)
    return Delimited(
        [["" if column in ours else cell for column, cell in enumerate(line, 1)] for line in lines],
        [*ours],
        {at: "".join(line[status - 1 : status]) for at, line in enumerate(lines, 1)} if status else {},
        encoding,
        fields,
        is_ascii=fields.encoding == "utf-8" and data.isascii(),
    )


def new_delimited(lines: Sequence[Sequence[str]], separator: str) -> bytes:
    csv.writer(written := io.StringIO(), delimiter=separator).writerows([*map(as_text, line)] for line in lines)
    return _marked(written.getvalue().encode(errors="replace"))


def write_delimited(
    table: Delimited, changes: Mapping[Cell, str], evidence: Mapping[int, Entry], answers: Collection[Cell]
) -> bytes:
    """With no `evidence`, a quote or a remark that was pasted anywhere but into the `answers` is taken out too."""
    header, file = _header_at(table.lines), table.fields
    opening = len(file.lines) - len(table.lines)  # Excel's line that names the separator
    cells = {} if evidence else _without_quotes(table.lines, answers)
    cells |= {cell: _fitted(text, table.encoding, cell[0]) for cell, text in changes.items()}
    dropped = set(table.ours) - {column for _, column in changes}
    given_width = max(map(len, table.lines))
    width = max([given_width, *(column for _, column in changes)])
    for column, (name, title) in enumerate(COLUMNS.items() if evidence else (), width + 1):
        cells |= {(row, column): _as_evidence(getattr(entry, name), table) for row, entry in evidence.items()}
        if header is not None:
            cells[header + 1, column] = title
    lines = [
        Line(["" if column in table.ours else field for column, field in enumerate(line.fields, 1)], line.ending)
        for line in file.lines[opening:]
    ]
    quotes_all = all(field.startswith('"') for field in file.lines[opening + (header or 0)].fields)
    for (row, column), text in cells.items():
        fields = lines[row - 1].fields
        fields += [""] * (column - len(fields))
        fields[column - 1] = file.field(as_text(text), is_quoted=quotes_all or fields[column - 1].startswith('"'))
    widest = max(len(line.fields) for line in lines)
    for at, line in enumerate(lines):
        if widest > given_width and table.lines[at] and at >= (header or 0):
            line.fields += [""] * (widest - len(line.fields))
        line.fields = [field for column, field in enumerate(line.fields, 1) if column not in dropped]
    data = file.joined([*file.lines[:opening], *lines])
    return _marked(data) if table.is_ascii else data


def _marked(data: bytes) -> bytes:
    """Without the mark, Excel would take UTF-8 for its machine's old encoding."""
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _fitted(text: str, encoding: str | None, row: int) -> str:
    if (fit := fitted(text, encoding)) is None:
        raise UsageError(
            f"Row {row} has letters that the questionnaire's encoding, {encoding}, lacks. "
            "Write the copy under another name, or as XLSX."
        )
    return fit


def _as_evidence(text: str, table: Delimited) -> str:
    return spelled_out(text, table.encoding) if table.encoding else plain(text) if table.is_ascii else text


def _without_quotes(lines: Sequence[Sequence[str]], answers: Collection[Cell]) -> dict[Cell, str]:
    return {
        (row, column): rest
        for row, line in enumerate(lines, 1)
        for column, text in enumerate(line, 1)
        if (row, column) not in answers and (rest := without_traces(text)) != text
    }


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
