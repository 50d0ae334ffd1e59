"""A file of questions, whatever its format: its rows, and where each one's answer goes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from citewell.documents.workbook.grid import Cell
from citewell.domain import Citation
from citewell.language.limits import Limit, limit_in

Format = Literal["json", "text", "csv", "xlsx", "docx", "pdf"]
# Those whose answers are written into the file itself.
WITH_CELLS = "csv", "xlsx", "docx"
# The new text of each cell, by the name of its sheet.
Changes = Mapping[str | None, Mapping[Cell, str]]


class Overrides(NamedTuple):
    """What the user said about the layout. A column is its letter, its number or its header.

    `by_sheet` has a header's row and columns that hold for one sheet alone.
    """

    sheet: str | Sequence[str] | None = None
    header_row: int | None = None
    question_column: str | None = None
    answer_column: str | None = None
    notes_column: str | None = None
    encoding: str | None = None
    by_sheet: Mapping[str, Mapping[str, Any]] | None = None

    def for_sheet(self, name: str | None) -> "Overrides":
        return self._replace(**(self.by_sheet or {}).get(name or "", {}))

    @property
    def names_a_place(self) -> bool:
        return any(self._replace(encoding=None))

    @property
    def sheets(self) -> Sequence[str]:
        return [self.sheet] if isinstance(self.sheet, str) else self.sheet or ()


class LayoutHints(TypedDict, total=False):
    """`Overrides`, as the keywords of the public methods."""

    sheet: str | Sequence[str] | None
    header_row: int | None
    question_column: str | None
    answer_column: str | None
    notes_column: str | None
    encoding: str | None


class Slot(NamedTuple):
    """A cell that may be written. `choices` are the values of its drop-down."""

    cell: Cell
    choices: list[str] | None = None
    takes_a_number: bool = False
    limit: Limit | None = None


class Columns(NamedTuple):
    """How a sheet was read."""

    header_rows: Sequence[int]
    question: int
    answers: Sequence[int]
    notes: int | None


@dataclass(frozen=True)
class Row:
    """`answer` and `notes` are what the file already says. `was_cleared` is for an answer that a reviewer deleted."""

    number: int
    question: str
    ref: Any = None
    sheet: str | None = None
    answer: str = ""
    notes: str = ""
    was_cleared: bool = False
    answer_slot: Slot | None = None
    notes_slot: Slot | None = None
    # The answer's column is headed "Yes/No", and takes nothing more.
    wants_verdict: bool = False
    ticks: Mapping[str, Slot] = field(default_factory=dict)
    citations: Sequence[Citation] = ()
    # Its answer's cell is a check box with no tick, which may be a "No" or no answer yet.
    is_unticked: bool = False
    # That of a CSV file, where it has only some letters.
    encoding: str | None = None
    # In a checklist, the one document that is asked.
    document: str = ""
    topic: str = ""

    @property
    def label(self) -> str:
        own = f"row {self.number}" if self.ref is None else str(self.ref)
        return f"{self.document}, {own}" if self.document else own

    @property
    def is_open(self) -> bool:
        return not self.answer and not self.was_cleared

    @property
    def limit(self) -> Limit | None:
        """That of the cell which takes the answer's sentences."""
        slot = self.notes_slot or self.answer_slot
        return (slot and slot.limit) or limit_in(self.question, "")


@dataclass(frozen=True)
class Form:
    """`found` tells the user how the file was read. `headers` are those of columns that the answers need added.

    `encoding` is None for a workbook and for Unicode. `omissions` are the lines of `found` on what was not read.
    """

    path: Path
    format: Format
    data: bytes
    rows: list[Row]
    found: list[str]
    headers: Changes = field(default_factory=dict)
    encoding: str | None = None
    warnings: Sequence[str] = ()
    omissions: Sequence[str] = ()
    columns: Mapping[str | None, Columns] = field(default_factory=dict)

    @property
    def is_a_checklist(self) -> bool:
        return any(row.document for row in self.rows[:1])
