"""The table of evidence and gaps that goes with a filled form."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from citewell.documents.workbook.grid import Grid

SHEET = "Evidence and gaps"

Status = Literal["answered", "partial", "conflict", "no answer", "error", "kept", "cleared"]


class Entry(NamedTuple):
    sheet: str
    row: str
    ref: str
    question: str
    status: Status
    answer: str
    confidence: str
    remarks: str
    quotes: str
    leads: str


HEADERS = [name.capitalize() for name in Entry._fields]
# A CSV file has no second sheet, so these are added as columns.
COLUMNS = {name: f"citewell {name}" for name in ("status", "confidence", "remarks", "quotes", "leads")}


def is_evidence(grid: Grid) -> bool:
    return (grid.name or "").startswith(SHEET) and any(
        set(HEADERS[3:6]) <= {*row.values()} for row in grid.rows.values()
    )


def answered_in(sheets: Sequence[Grid]) -> set[tuple[str, str, str]]:
    """The sheet, ref and question of each row that an earlier run answered."""
    answered = set()
    for grid in sheets:
        header = next(row for row in grid.rows.values() if "Status" in row.values())
        at = {name: column for column, name in header.items()}
        for number in grid.rows:
            sheet, ref, question, status = (
                grid.text(number, at.get(n)) for n in ("Sheet", "Ref", "Question", "Status")
            )
            if was_answered(status):
                answered.add((sheet, ref, question))
    return answered


def was_answered(status: str) -> bool:
    return status in ("answered", "kept", "cleared")
