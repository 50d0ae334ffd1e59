"""Opens a file of questions, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from citewell.documents.decoding import decode_text
from citewell.documents.workbook.grid import Grid
from citewell.documents.workbook.reading import read_grids
from citewell.english import counted
from citewell.errors import DocumentError, UsageError, reading
from citewell.sheets.delimited import as_typed, read_delimited
from citewell.sheets.evidence import answered_in, is_evidence, was_answered
from citewell.sheets.form import Form, Format, Overrides
from citewell.sheets.layout import Layout, find_layout
from citewell.sheets.lists import read_json, read_text_list

MAX_QUESTIONS = 5_000
MAX_BYTES = {"xlsx": 50_000_000, "csv": 20_000_000, "json": 50_000_000, "text": 5_000_000}
FORMATS: dict[str, Format] = {
    **dict.fromkeys((".json", ".jsonl"), "json"),
    **dict.fromkeys((".txt", ".md"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}


def read_form(path: Path, overrides: Overrides) -> Form:
    with reading(path):
        format_of(path, lambda: path.stat().st_size)
        data = path.read_bytes()
    return parse_form(path, data, overrides)


def parse_form(path: Path, data: bytes, overrides: Overrides) -> Form:
    """`path` only names the form, and tells its format."""
    with reading(path):
        name = format_of(path, lambda: len(data))
        layout = _layout(name, data, overrides)
    if not layout.rows:
        fix = "Say where they are with --header-row and --question-column" if name in ("csv", "xlsx") else "Add some"
        raise DocumentError(f"Found no questions in {path}. {fix}.")
    if len(layout.rows) > MAX_QUESTIONS:
        raise DocumentError(f"{path} has {len(layout.rows):,} questions, and the limit is {MAX_QUESTIONS:,}. Split it.")
    if cleared := sum(row.was_cleared for row in layout.rows):
        layout.found.append(f"Left blank, since a reviewer deleted the answer: {counted(cleared, 'row')}.")
    return Form(path, name, data, layout.rows, layout.found, layout.headers)


def format_of(path: Path, size: Callable[[], int]) -> Format:
    if (name := FORMATS.get(path.suffix.lower())) is None:
        raise DocumentError("it is not a JSON, TXT, CSV or XLSX file. Save it as one of those")
    if size() > MAX_BYTES[name]:
        raise DocumentError(f"it is larger than the limit of {MAX_BYTES[name] / 1e6:.0f} MB. Split it")
    return name


def _layout(name: Format, data: bytes, overrides: Overrides) -> Layout:
    if name in ("json", "text"):
        if any(overrides):
            raise UsageError("Only CSV and XLSX files have sheets, headers and columns. Leave out those flags.")
        return (read_json if name == "json" else read_text_list)(decode_text(data))
    if name == "csv":
        table = read_delimited(data)
        _check_length(len(table.lines) - sum(not "".join(line).strip() for line in table.lines))
        layout = find_layout([Grid.of(None, [[*map(as_typed, line)] for line in table.lines])], overrides)
        answered = [was_answered(table.statuses.get(row.number, "")) for row in layout.rows]
    else:
        grids = read_grids(data)
        layout = find_layout([grid for grid in grids if not is_evidence(grid)], overrides)
        earlier = answered_in([*filter(is_evidence, grids)])
        answered = [(row.sheet.strip(), row.ref or "", row.question) in earlier for row in layout.rows if row.sheet]
    layout.rows = [
        replace(row, was_cleared=was and not row.answer) for row, was in zip(layout.rows, answered, strict=True)
    ]
    return layout


def _check_length(rows: int) -> None:
    if rows > 2 * MAX_QUESTIONS:
        raise DocumentError(f"it has {rows:,} rows, and the limit is {MAX_QUESTIONS:,} questions. Split it")
