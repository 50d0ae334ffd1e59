"""Finds the tables of a sheet: their headers, and which column holds what."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from openpyxl.utils import column_index_from_string, get_column_letter

from citewell import remedies
from citewell.documents.workbook.grid import Grid
from citewell.errors import LayoutError
from citewell.sheets.form import Overrides
from citewell.sheets.wording import RESERVED, Role, asks, is_sentence, role_of

Header = dict[int, str]

_LAST_COLUMN = 16_384
_LONGEST_REF = 16
_NEW_COLUMNS = 10


@dataclass(frozen=True)
class Table:
    """`header_row` is None for a bare list. With no `answer` and no `ticks`, there is no column to answer in."""

    header_row: int | None
    rows: list[int]
    question: int
    answer: int | None
    notes: int | None
    ref: int | None
    ticks: dict[str, int] = field(default_factory=dict)
    also_answers: Sequence[int] = ()

    @property
    def answer_columns(self) -> list[int]:
        return [*filter(None, [self.answer]), *self.ticks.values()]


def find_tables(grid: Grid, overrides: Overrides) -> list[Table]:
    """Each header starts a table, since long forms repeat theirs with every section."""
    headers = dict(_headers(grid, overrides))
    if not headers:
        return []
    tables = []
    for start, end in zip(headers, [*list(headers)[1:], max(grid.rows) + 1], strict=True):
        rows = [number for number in grid.rows if start < number < end]
        if rows and (table := _Columns(grid, headers[start], rows, overrides, _reserved(grid, start)).table(start)):
            tables.append(table)
    return tables


def bare_table(grid: Grid, overrides: Overrides) -> Table | None:
    """For a sheet in which no header is known: the row above the first question serves, if there is one."""
    columns = _Columns(grid, {}, [*grid.rows], overrides)
    if not (question := columns.question()):
        return None
    first = next((number for number in grid.rows if asks(grid.text(number, question))), 0)
    above = [number for number in grid.rows if number < first and len(grid.rows[number]) > 1]
    if not above:
        return columns.table(None)
    rows = [number for number in grid.rows if number > above[-1]]
    return _Columns(grid, grid.rows[above[-1]], rows, overrides).table(above[-1])


def header_strength(cells: Sequence[str]) -> int:
    """How many of the cells are known headers, if together they can head a table of questions."""
    roles = {role for role in map(role_of, cells) if role}
    if any(asks(cell) and is_sentence(cell) and not role_of(cell) for cell in cells):
        return 0
    heads = roles & {"question", "answer"} or {"yes", "no"} <= roles or {"requirement", "verdict"} <= roles
    return len(roles) if heads else 0


def _headers(grid: Grid, overrides: Overrides) -> Iterator[tuple[int, Header]]:
    if overrides.header_row:
        if overrides.header_row in grid.rows:
            yield overrides.header_row, grid.rows[overrides.header_row]
        return
    named = {_plain(name) for name in (overrides.question_column, overrides.answer_column) if name and len(name) > 3}
    found = {
        number: cells
        for number, cells in grid.rows.items()
        if header_strength([*cells.values()]) or named & {*map(_plain, cells.values())}
    }
    # A lone "Questions" is a title wherever a fuller header stands.
    found = {number: cells for number, cells in found.items() if len(cells) > 1} or dict([*found.items()][:1])
    strongest = 0
    for number, cells in found.items():
        strength = header_strength([*cells.values()])
        # A row of a section named "Incident response" is no header.
        if strength == 1 < strongest:
            continue
        strongest = max(strongest, strength)
        is_second_line = number - 1 in found and not any(role_of(cell) == "question" for cell in cells.values())
        yield number, found[number - 1] | cells if is_second_line else cells


def _reserved(grid: Grid, header_row: int) -> set[int]:
    """The columns that their header, or a band above it, keeps for the form's own readers."""
    bands = {column: grid.corner((header_row - 1, column)) for column in grid.rows[header_row]}
    return {
        column
        for column, band in bands.items()
        if RESERVED.search(grid.text(header_row, column)) or (band[1] > 1 and RESERVED.search(grid.text(*band)))
    }


def _plain(header: str) -> str:
    return " ".join(header.casefold().replace("_", " ").replace("-", " ").split())


@dataclass(frozen=True)
class _Columns:
    grid: Grid
    header: Header
    rows: list[int]
    overrides: Overrides
    reserved: Collection[int] = ()

    def table(self, header_row: int | None) -> Table | None:
        if not (question := self.question()):
            return None
        answer, ticks = self._named(self.overrides.answer_column, "--answer-column"), {}
        if not answer:
            ticks = self._ticks()
            answer = None if ticks else self._answer(question)
        taken = {question, answer, *ticks.values()}
        notes = self._named(self.overrides.notes_column, "--notes-column")
        if answer == question or (notes and notes in taken):
            raise LayoutError(f"The question, answer and notes columns must differ. {remedies.SEPARATE_COLUMNS()}")
        # Beside a Yes/No column, "Response" is where the explanation goes.
        beside = self._with("answer") if ticks or answer in self._with("verdict") else []
        last = max(filter(None, taken))
        beside = [column for column in beside if column > question]
        # Notes that come before the answer, in the form's own direction, are the customer's guidance.
        after = [column for column in self._with("notes") if column > last or column < (answer or 0) < question]
        notes = notes or next(iter(beside or after), None)
        also = [*beside, *(self._with("partly") if ticks else [])]
        return Table(header_row, self.rows, question, answer, notes, self._ref(question), ticks, also)

    def question(self) -> int | None:
        if named := self._named(self.overrides.question_column, "--question-column"):
            return named
        # A section's title, such as "General Questions", may stand above the ids.
        labelled = [column for column in self._with("question") if self._texts(column) and not self._holds_refs(column)]
        if len(labelled) == 1:
            return labelled[0]
        first_answer = min(self._with("answer", "verdict", "yes"), default=_LAST_COLUMN)
        columns = labelled or [column for column in range(1, self.grid.width + 1) if column < first_answer]
        asking = {column: sum(map(asks, self._texts(column))) for column in columns}
        counts = asking
        if self._with("requirement", "answer", "verdict", "yes") and not any(asking.values()):
            counts = {column: sum(len(text.split()) - 1 for text in self._texts(column)) for column in columns}
        likely = [column for column, count in counts.items() if count > 0.7 * max(counts.values())]
        if len(likely) > 1:
            self._refuse(likely, "hold the questions", "--question-column")
        if not likely or (not self.header and 2 * asking[likely[0]] < len(self._texts(likely[0]))):
            return None
        return likely[0]

    def _answer(self, question: int) -> int | None:
        if not self.header:
            return question + 1
        labelled = [column for column in self._with("verdict") or self._with("answer") if column != question]
        # A summary of other sheets has formulas for answers, and needs no choice.
        labelled = [column for column in labelled if not self._is_computed(column)] or labelled[:1]
        if len(labelled) > 1:
            with_lists = [column for column in labelled if any(self.grid.choices((row, column)) for row in self.rows)]
            return with_lists[0] if len(with_lists) == 1 else self._refuse(labelled, "take answers", "--answer-column")
        return labelled[0] if labelled else None

    def _is_computed(self, column: int) -> bool:
        filled = [row for row in self.rows if (row, column) in self.grid.formulas or self.grid.text(row, column)]
        return 2 * sum((row, column) in self.grid.formulas for row in filled) > len(filled)

    def _ticks(self) -> dict[str, int]:
        yes = self._with("yes")
        near = {role_of(self.header[at]): at for at in self._with("no", "n/a") if yes and abs(at - yes[0]) <= 3}
        return {"yes": yes[0], **{str(role): at for role, at in near.items()}} if "no" in near else {}

    def _ref(self, question: int) -> int | None:
        labelled = [column for column in self._with("ref", "no") if column < question]
        # To the right, an empty "Reference" asks for a source.
        others = [*range(question - 1, 0, -1), *(column for column in self._with("ref") if column > question)]
        return next(iter(labelled or filter(self._holds_refs, others)), None)

    def _holds_refs(self, column: int) -> bool:
        texts = self._texts(column)
        return 2 * sum(len(text) <= _LONGEST_REF and bool(re.search(r"\d[^?]*$", text)) for text in texts) > len(texts)

    def _with(self, *roles: Role) -> list[int]:
        return [
            column
            for column, text in sorted(self.header.items())
            if role_of(text) in roles and column not in self.reserved
        ]

    def _texts(self, column: int) -> list[str]:
        return [text for row in self.rows if (text := self.grid.text(row, column))]

    def _named(self, name: str | None, flag: str) -> int | None:
        if not name:
            return None
        if matching := [column for column, text in self.header.items() if _plain(text) == _plain(name)]:
            return matching[0] if len(matching) == 1 else self._refuse(matching, f'be "{name}"', flag)
        if re.fullmatch(r"[A-Za-z]{1,2}", name) and column_index_from_string(name) <= self.grid.width + _NEW_COLUMNS:
            return column_index_from_string(name)
        if name.isdecimal() and 0 < int(name) <= _LAST_COLUMN:
            return int(name)
        known = f". Its headers are {listed(self.header, [*self.header])}" if self.header else ""
        raise LayoutError(f'{title_of(self.grid)} has no column "{name}"{known}. {remedies.GIVE_COLUMN(flag[2:])}')

    def _refuse(self, columns: Sequence[int], purpose: str, flag: str) -> NoReturn:
        raise LayoutError(
            f"{title_of(self.grid)} has several columns that may {purpose}: {listed(self.header, columns)}. "
            + remedies.NAME_COLUMN(f"{flag[2:]} {get_column_letter(columns[0])}")
        )


def title_of(grid: Grid) -> str:
    return f'The sheet "{grid.name}"' if grid.name else "The file"


def listed(header: Header, columns: Sequence[int]) -> str:
    names = {column: " ".join(header.get(column, "").split())[:40] for column in columns}
    return ", ".join(get_column_letter(column) + (f' ("{name}")' if name else "") for column, name in names.items())
