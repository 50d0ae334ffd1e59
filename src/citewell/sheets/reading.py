"""Opens a file of questions, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from citewell import remedies
from citewell.documents.decoding import checked_encoding, decoded
from citewell.documents.workbook.grid import Grid
from citewell.documents.workbook.package import Package
from citewell.documents.workbook.reading import read_grids
from citewell.errors import DocumentError, NoQuestionsError, UsageError, reading
from citewell.language.words import counted
from citewell.sheets.delimited import as_typed, read_delimited
from citewell.sheets.docx.reading import read_word_form, word_grids
from citewell.sheets.evidence import answered_in, cells_of, was_answered, without_cells
from citewell.sheets.form import Form, Format, Overrides, Row
from citewell.sheets.layout import Layout, find_layout
from citewell.sheets.lists import read_json, read_text_list
from citewell.sheets.placing import answered_in_notes, may_be_answered_in_notes
from citewell.sheets.printed import read_printed
from citewell.sheets.wording import asks
from citewell.sheets.xlsx.evidence_sheet import evidence_in

MAX_QUESTIONS = 5_000
_FEWEST_IN_A_DOCUMENT = 3
MAX_BYTES = {"xlsx": 50_000_000, "csv": 20_000_000, "json": 50_000_000, "text": 5_000_000}
MAX_BYTES |= dict.fromkeys(("docx", "pdf"), MAX_BYTES["xlsx"])
FORMATS: dict[str, Format] = {
    **dict.fromkeys((".json", ".jsonl"), "json"),
    **dict.fromkeys((".txt", ".md"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".docx": "docx",
    ".pdf": "pdf",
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
        if name not in ("csv", "xlsx", "docx") and overrides.names_a_place:
            raise UsageError("Only CSV, XLSX and DOCX files have sheets, headers and columns. Leave out those flags.")
        if name in _PACKED:
            layout, encoding, warnings = _PACKED[name](data, overrides), None, list[str]()
        else:
            text, encoding, warnings = decoded_form(data, overrides.encoding)
            layout = _text_layout(name, data, text, encoding, overrides)
    if not layout.rows:
        cause = f"Found no questions in {path}"
        if name in ("csv", "xlsx"):
            raise NoQuestionsError(f"{cause}. {remedies.POINT_AT_QUESTIONS()}")
        fix = "Put them in a table, or number them, and end each with a ?" if name in _PACKED else "Add some"
        raise DocumentError(f"{cause}. {fix}.")
    if name != "json" and not any(each.header_rows for each in layout.columns.values()):
        asking = sum(asks(row.question) for row in layout.rows)
        if 2 * asking < len(layout.rows) >= _FEWEST_IN_A_DOCUMENT:
            warnings.append(
                f"This looks like a document, not a questionnaire: {asking} of its {len(layout.rows)} lines ask "
                "something. To answer from it, add it to your documents."
            )
    if len(layout.rows) > MAX_QUESTIONS:
        raise DocumentError(f"{path} has {len(layout.rows):,} questions, and the limit is {MAX_QUESTIONS:,}. Split it.")
    if cleared := sum(row.was_cleared for row in layout.rows):
        layout.found.append(f"Left blank, since a reviewer deleted the answer: {counted(cleared, 'row')}.")
    rows, found = layout.rows, layout.found
    return Form(path, name, data, rows, found, layout.headers, encoding, warnings, layout.omissions, layout.columns)


def grids_in(path: Path, data: bytes, encoding: str | None) -> list[Grid]:
    """Its sheets or tables, if it has any."""
    with reading(path):
        if (name := format_of(path, lambda: len(data))) == "csv":
            return [Grid.of(None, read_delimited(data, decoded_form(data, encoding)[1]).lines)]
        return read_grids(data) if name == "xlsx" else word_grids(data) if name == "docx" else []


def format_of(path: Path, size: Callable[[], int]) -> Format:
    if (name := FORMATS.get(path.suffix.lower())) is None:
        raise DocumentError("it is not a JSON, TXT, CSV, XLSX, DOCX or PDF file. Save it as one of those")
    if size() > MAX_BYTES[name]:
        raise DocumentError(f"it is larger than the limit of {MAX_BYTES[name] / 1e6:.0f} MB. Split it")
    return name


def decoded_form(data: bytes, named: str | None) -> tuple[str, str | None, list[str]]:
    """The text, its encoding unless that is Unicode, and a warning where the encoding is a guess."""
    named = checked_encoding(named) if named else None
    text, encoding, warnings = decoded(data, named)
    if named and data.isascii() and encoding == "utf-8":  # an answer may yet add other letters
        encoding = named
    notes = [f"The file was {warning}." for warning in warnings]
    return text, None if encoding.startswith("utf") else encoding, notes


def _text_layout(name: Format, data: bytes, text: str, encoding: str | None, overrides: Overrides) -> Layout:
    if name != "csv":
        return (read_json if name == "json" else read_text_list)(text)
    table = read_delimited(data, encoding)
    _check_length(len(table.lines) - sum(not "".join(line).strip() for line in table.lines))
    layout = find_layout([Grid.of(None, [[*map(as_typed, line)] for line in table.lines])], overrides)
    rows = (_once_answered(row) if was_answered(table.statuses.get(row.number, "")) else row for row in layout.rows)
    layout.rows = [replace(row, encoding=encoding) for row in rows]
    return layout


def _workbook_layout(data: bytes, overrides: Overrides) -> Layout:
    grids = read_grids(data)
    ours, pasted = evidence_in(Package(data))
    gone, names = {each.name: cells_of(each) for each in pasted}, {each.name for each in ours}
    layout = find_layout(
        [without_cells(grid, gone.get(grid.name, ())) for grid in grids if grid.name not in names], overrides
    )
    if ours and not layout.rows:
        raise DocumentError(
            f'the sheet "{ours[0].name}" was taken for citewell\'s evidence, and no other has questions. '
            "If the evidence was pasted among the questions, delete it there"
        )
    if not ours and pasted:
        # Columns that stand beside the questions do not repeat them.
        asked = {row.number: {0: row.question} for row in layout.rows if row.sheet == pasted[0].name}
        ours = [Grid(None, {number: cells | asked.get(number, {}) for number, cells in pasted[0].rows.items()})]
    # With no evidence to say so, an empty box is a "No" only once a person has ticked others.
    has_ticks = any(row.answer == "TRUE" for row in layout.rows)
    answered = answered_in(ours[0], layout.rows) if ours else [row.is_unticked and has_ticks for row in layout.rows]
    layout.rows = [_once_answered(row) if was else row for row, was in zip(layout.rows, answered, strict=True)]
    return layout


def _once_answered(row: Row) -> Row:
    """A row that an earlier run answered, as it stands now."""
    if row.answer:
        return row
    if may_be_answered_in_notes(row):
        return answered_in_notes(row)
    return replace(row, answer="No") if row.is_unticked else replace(row, was_cleared=True)


_PACKED: dict[Format, Callable[[bytes, Overrides], Layout]] = {
    "xlsx": _workbook_layout,
    "docx": read_word_form,
    "pdf": lambda data, _: read_printed(data),
}


def _check_length(rows: int) -> None:
    if rows > 2 * MAX_QUESTIONS:
        raise DocumentError(f"it has {rows:,} rows, and the limit is {MAX_QUESTIONS:,} questions. Split it")
