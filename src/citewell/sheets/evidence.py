"""The table of evidence and gaps that goes with a filled form, and how it is known again whatever its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from citewell.documents.workbook.grid import Cell, Grid
from citewell.sheets.form import Row
from citewell.sheets.tables import header_strength
from citewell.sheets.wording import role_of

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
    closest_text: str
    topic: str = ""


HEADERS = [name.replace("_", " ").capitalize() for name in Entry._fields]
# A CSV file has no second sheet, so these are added as columns.
COLUMNS = {
    name: f"citewell {name.replace('_', ' ')}" for name in ("status", "confidence", "remarks", "quotes", "closest_text")
}
# The first release's titles. Its drafts are still to be cleaned for the customer.
_RETITLED = {"Leads": "Closest text", "citewell leads": COLUMNS["closest_text"]}

# A quote as the evidence gives it: in quotation marks, then a dash and the name of a file or the address of a page.
QUOTE = re.compile(
    r'[“"](?P<said>[^\n]{1,4000})[”"] [—-] '
    r"(?:https?://|[^\n]{1,250}?\.[A-Za-z]\w{1,7}(?: \(approved\))?(?=,|\s*$))[^\n]*",
    re.MULTILINE,
)

# Fewer could be anyone's.
_FEWEST_PRIVATE_WORDS = 3
_FORMS_OWN = "question", "answer", "verdict"
_FORMS = {
    "quotes": QUOTE,
    "status": re.compile(rf"\A(?:{'|'.join(get_args(Status))})\Z"),
    "confidence": re.compile(r"\A(?:HIGH|MEDIUM|LOW)(?: \([\d.]+\))?(?:; (?:check the quote|\w+ (?:cut )?for .+))?\Z"),
    "remarks": re.compile(
        r"\(score [\d.]+, needs|\AApproved on [\d-]+, as the answer to|\APartial\. Supported: "
        r'|Choose for yourself\. Found: |\AThe answer has letters .*\. Found: |Left for a person: "'
        r"|\A(?:No passage answers the question|No (?:draft|answer) passed the check|The file already had this answer"
        r"|Left blank, since a reviewer|A reviewer wrote this answer|It applies only after a|Not answered yet)"
    ),
}


def evidence_among(grids: Sequence[Grid]) -> list[Grid]:
    """Our sheet and its copies, by what they hold. The one that still has our name comes first."""
    ours = [grid for grid in grids if _is_evidence(grid, [other for other in grids if other is not grid])]
    return sorted(ours, key=lambda grid: not re.fullmatch(rf"{SHEET}(?: \d+)?", grid.name or ""))


def _is_evidence(grid: Grid, others: Sequence[Grid]) -> bool:
    """A form into which the evidence was pasted is still a form."""
    if _pasted_table(grid):
        return False
    header = max(
        ({*map(_title, cells.values())} for cells in grid.rows.values()),
        key=lambda row: len(row & {*HEADERS}),
        default={""},
    )
    ours, names_quotes = header & {*HEADERS}, bool(header & {"Quotes", "Closest text"})
    if names_quotes and len(ours) >= len(HEADERS) - 2:
        return True
    columns = _columns(grid).values()
    kinds = {*map(_kind_of, columns)}
    names = {other.name for other in others}
    names_a_sheet = any(texts[1:] and {*texts[1:]} <= names for texts in columns)
    if not kinds & {"quotes", "remarks"}:
        return names_a_sheet and {"status", "confidence"} <= kinds and (names_quotes or not ours)
    is_marked = names_a_sheet or {"Sheet", "Row"} <= ours or (grid.name or "").startswith(SHEET)
    if None not in kinds or ("status" in kinds and is_marked):
        return True
    questions = {text for texts in columns if texts[0] == "Question" for text in texts[1:]}
    repeats_a_form = any(
        not any(_kind_of(texts) == "quotes" for texts in _columns(other).values())
        and questions & {" ".join(text.split()) for cells in other.rows.values() for text in cells.values()}
        for other in others
    )
    return names_quotes and 2 * len(ours) > len(header) and (repeats_a_form or not questions)


def evidence_within(form: Grid) -> Grid:
    """The cells of a form that are ours: the columns of a CSV draft, or what was pasted beside or below its rows."""
    table = _pasted_table(form)
    rest = without_cells(form, table)
    top = next((number for number, cells in rest.rows.items() if header_strength([*cells.values()]) > 1), 0)
    rest.rows = {number: cells for number, cells in rest.rows.items() if number >= top}
    columns = _evidence_columns(rest, form.width)
    # Quotes alone may be a person's notes.
    ours = columns if {*columns.values()} - {"quotes"} else {}
    rows = {
        number: {at: text for at, text in cells.items() if (number, at) in table or (number >= top and at in ours)}
        for number, cells in form.rows.items()
    }
    return Grid(form.name, {number: cells for number, cells in rows.items() if cells})


def _pasted_table(grid: Grid) -> set[Cell]:
    """The cells under our headers, if the questions in them are also asked elsewhere on the sheet."""
    table, questions, pending = set[Cell](), set[str](), list[int]()
    columns: dict[str, int] = {}
    for number, cells in grid.rows.items() if not (grid.name or "").startswith(SHEET) else ():
        for start in (at - HEADERS.index("Quotes") for at, text in cells.items() if text == "Quotes"):
            found = {name: at for at, name in enumerate(HEADERS, start) if _title(cells.get(at, "")) == name}
            if {"Question", "Status"} <= {*found}:
                columns, pending = found, []
        pending.append(number)
        if any(form.search(cells.get(at, "")) for at in columns.values() for form in _FORMS.values()):
            table |= {(row, at) for row in pending for at in columns.values()}
            questions.add(cells.get(columns["Question"], ""))
            pending = []
    rest = without_cells(grid, table).rows.values() if table else ()
    return table if any(" ".join(text.split()) in questions for cells in rest for text in cells.values()) else set()


def without_cells(grid: Grid, gone: Collection[Cell]) -> Grid:
    rows = {row: {at: text for at, text in cells.items() if (row, at) not in gone} for row, cells in grid.rows.items()}
    return replace(grid, rows={number: cells for number, cells in rows.items() if cells})


def cells_of(grid: Grid) -> set[Cell]:
    return {(number, at) for number, cells in grid.rows.items() for at in cells}


def without_traces(text: str) -> str:
    """A cell's text, less any quote or remark that was pasted into it."""
    if not (QUOTE.search(text) or _FORMS["remarks"].search(text)):
        return text
    return "\n".join(line for line in QUOTE.sub("", text).splitlines() if not _FORMS["remarks"].search(line)).strip()


def private_texts(evidence: Sequence[Grid]) -> list[str]:
    """Its remarks and its quotes, with and without their sources. The longest come first."""
    texts = {
        text
        for grid in evidence
        for column in _columns(grid).values()
        if column[0] == "Remarks" or _kind_of(column) in ("quotes", "remarks")
        for cell in column
        for text in (*cell.splitlines(), *(quote["said"] for quote in QUOTE.finditer(cell)))
    }
    return sorted((text for text in texts if len(text.split()) >= _FEWEST_PRIVATE_WORDS), key=len, reverse=True)


def answered_in(evidence: Grid, rows: Sequence[Row]) -> list[bool]:
    """For each row, whether the run that wrote the evidence answered it. Its columns may be in any order."""
    lines: dict[str, list[set[str]]] = defaultdict(list)
    for cells in evidence.rows.values():
        line = {" ".join(text.split()) for text in cells.values()}
        for text in line:
            lines[text].append(line)
    asked = Counter(row.question for row in rows)

    def was_answered_there(row: Row) -> bool:
        # Of the lines on a question that is asked twice, the row's own has its sheet, its ref and its number.
        place = {(row.sheet or "").strip(), str(row.ref), str(row.number)} if asked[row.question] > 1 else set()
        own = max(lines.get(row.question, []), key=lambda line: len(line & place), default=set())
        return any(map(was_answered, own))

    return [*map(was_answered_there, rows)]


def was_answered(status: str) -> bool:
    return status in ("answered", "kept", "cleared")


def evidence_columns(lines: Sequence[Sequence[str]]) -> dict[int, str]:
    """Which columns of a CSV file are an earlier run's, and what each holds. They count from 1."""
    return _evidence_columns(Grid.of(None, lines), max(map(len, lines), default=0))


def _evidence_columns(grid: Grid, width: int) -> dict[int, str]:
    titles, columns = {title: name for name, title in COLUMNS.items()}, _columns(grid)
    ours = {at: titles[text] for at, texts in columns.items() for text in map(_title, texts) if text in titles}
    if len(ours) == len(COLUMNS):
        return ours
    others = [at for at, texts in columns.items() if at not in ours and role_of(texts[0]) not in _FORMS_OWN]
    kinds = {at: kind for at in others if (kind := _kind_of(columns[at]))}
    ours |= {at: kind for at, kind in kinds.items() if kind in ("quotes", "remarks")}
    # The form may have a "Status" of its own.
    for kind in {"confidence", "status"} - {*ours.values()} if ours else ():
        if alike := [at for at in kinds if kinds[at] == kind]:
            ours[min(alike, key=lambda at: min(abs(at - other) for other in ours))] = kind
    status = next((at for at, name in ours.items() if name == "status"), None)
    if status is None:
        return ours
    # A chat model's remarks have no fixed form, and a column may be empty. These are known by their places.
    for at, name in enumerate(COLUMNS, status):
        is_full = len(columns.get(at, [])) >= len(columns[status]) and at in others
        fits = is_full if name == "remarks" else len(columns.get(at, [])) <= 1
        if fits and name not in ours.values() and at - 1 in ours and at <= width:
            ours.setdefault(at, name)
    if "remarks" not in ours.values():
        full = [at for at in others if at not in ours and len(columns[at]) == len(columns[status])]
        ours |= {at: "remarks" for at in full if any(map(_FORMS["remarks"].search, columns[at]))}
    return ours


def _title(text: str) -> str:
    return _RETITLED.get(text, text)


def _columns(grid: Grid) -> dict[int, list[str]]:
    columns = defaultdict(list)
    for cells in grid.rows.values():
        for column, text in cells.items():
            columns[column].append(text.strip())
    return dict(columns)


def _kind_of(texts: Sequence[str]) -> str | None:
    """The kind of evidence that most of a column's cells are. Its first may be a header."""
    for kind, form in _FORMS.items():
        fitting = sum(bool(form.search(text)) for text in texts)
        if 2 * fitting > len(texts) - (not form.search(texts[0])):
            return kind
    return None
