"""Turns the sheets of a file into its rows of questions, and says what it found and what it passed over."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from citewell import remedies
from citewell.documents import forms
from citewell.documents.workbook.grid import Cell, Grid
from citewell.errors import LayoutError, UsageError
from citewell.language.limits import Limit, limit_in
from citewell.language.words import counted, words
from citewell.sheets.form import Columns, Overrides, Row, Slot
from citewell.sheets.placing import answered_in_notes, takes_only_a_verdict
from citewell.sheets.tables import Table, bare_table, find_tables, listed, title_of
from citewell.sheets.topics import topics_of
from citewell.sheets.wording import UNTICKED, asks, asks_for_words, is_instruction, is_sentence, role_of

_PROMPT = re.compile(
    r"\W*(?:please )?(?:select|choose)(?: one| an? \w+)?\W*|\W*(?:click|tap)\b.* to enter \w+\W*"
    r"|[<\[(]?(?:please )?(?:enter|type|insert|add) (?:your |an? )?(?:answer|response|text|comments?)(?: here)?\W*"
    r"|[☐□( \[\])]*y(?:es)? ?(?:[/|]|or|[☐□]|\[ ?\]) ?no?(?: ?[/|☐□] ?n/?a)?[ )\]]*",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"\by(?:es)?\W+(?:or )?no?\b", re.IGNORECASE)
_VERDICTS = {"yes": "Yes", "no": "No", "n/a": "N/A"}
_ROWS_NAMED = 8


@dataclass
class Layout:
    rows: list[Row] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    headers: dict[str | None, dict[Cell, str]] = field(default_factory=dict)
    omissions: list[str] = field(default_factory=list)
    columns: dict[str | None, Columns] = field(default_factory=dict)

    def describe(self, read: str, left_out: str) -> None:
        self.found.append(read + left_out)
        if left_out:
            self.omissions.append(read + left_out)


def find_layout(grids: Sequence[Grid], overrides: Overrides) -> Layout:
    chosen = _chosen(grids, overrides.sheets)
    tables = {grid.name: find_tables(grid, overrides.for_sheet(grid.name)) for grid in chosen}
    # Beside a real form, a sheet with no header or no place for answers is a reference or a cover.
    has_form = any(table.answer_columns for each in tables.values() for table in each) and not overrides.sheets
    layout, passed_over = Layout(), [grid for grid in grids if grid not in chosen and grid.rows]
    for grid in chosen:
        own, said = tables[grid.name], overrides.for_sheet(grid.name)
        if not own and (said != overrides or not has_form) and not said.header_row:
            own = [*filter(None, [bare_table(grid, said)])]
        if (has_form and said == overrides) or any(table.answer_columns for table in own):
            own = [table for table in own if table.answer_columns]
        if not _add_sheet(layout, grid, [_with_answer_column(layout, grid, table) for table in own]) and grid.rows:
            passed_over.append(grid)
    if passed_over and layout.rows:
        names = ", ".join(f'"{grid.name}"' + " (hidden)" * grid.is_hidden for grid in grids if grid in passed_over)
        layout.found.append(f"Sheets left as they are: {names}. {remedies.NAME_SHEET()}")
    return layout


def is_prompt(text: str) -> bool:
    return bool(_PROMPT.fullmatch(text))


def _chosen(grids: Sequence[Grid], names: Sequence[str]) -> list[Grid]:
    by_name = {(grid.name or "").strip().casefold(): grid for grid in grids}
    for name in names:
        if name.strip().casefold() not in by_name:
            known = ", ".join(f'"{grid.name}"' for grid in grids if grid.name)
            fix = f"The sheets are {known}." if known else remedies.NO_SHEETS()
            raise UsageError(f'There is no sheet "{name}". {fix}')
    wanted = {name.strip().casefold() for name in names}
    return [grid for key, grid in by_name.items() if key in wanted or not (wanted or grid.is_hidden)]


def _with_answer_column(layout: Layout, grid: Grid, table: Table) -> Table:
    if table.answer_columns or table.header_row is None:
        return table
    header = grid.rows[table.header_row]
    others = [column for column in header if column > table.question and column != table.notes]
    if empty := [column for column in others if not all(grid.text(row, column) for row in table.rows[-3:])]:
        raise LayoutError(
            f'{title_of(grid)} has no column named like "Answer" or "Response", and {listed(header, empty)} may be '
            f"meant for it. {remedies.NAME_ANSWER_COLUMN()}"
        )
    layout.headers.setdefault(grid.name, {})[table.header_row, grid.width + 1] = "Answer"
    return replace(table, answer=grid.width + 1)


def _add_sheet(layout: Layout, grid: Grid, tables: list[Table]) -> bool:
    rows: list[Row] = []
    skipped: dict[str, list[int]] = defaultdict(list)
    for table in [*map(_with_rows_above, [grid], tables[:1]), *tables[1:]]:
        numbers = [number for number in table.rows if grid.text(number, table.question)]
        questions = _questions_among(grid, table, numbers)
        topics = topics_of(grid, table, questions)
        for number in numbers:
            if number not in questions:
                skipped["titles or instructions"].append(number)
            elif number in grid.hidden_rows:
                skipped["hidden"].append(number)
            elif any((number, column) in grid.formulas for column in table.answer_columns):
                skipped["answered by a formula"].append(number)
            elif all(grid.corner((number, column))[0] != number for column in table.answer_columns):
                skipped["sharing the answer cell above"].append(number)
            else:
                rows.append(replace(_row(grid, table, number), topic=topics[number]))
    # A summary sheet copies the answers by formula.
    if not rows or len(skipped.get("answered by a formula", [])) > 4 * len(rows):
        return False
    layout.rows += rows
    main, header_rows = max(tables, key=lambda each: len(each.rows)), (each.header_row for each in tables)
    columns = Columns([*filter(None, header_rows)], main.question, main.answer_columns, main.notes)
    layout.columns[grid.name] = columns
    layout.describe(*_described(grid, main, columns.header_rows, rows, skipped))
    return True


def _with_rows_above(grid: Grid, table: Table) -> Table:
    """A first section may have no header of its own. Its rows are numbered like the rest."""

    def shape(row: int) -> str:
        return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "A", grid.text(row, table.ref)))

    shapes = {shape(row) for row in table.rows if re.fullmatch(r"A\W?0\S*", shape(row))}
    above = [row for row in grid.rows if row < (table.header_row or 0) and shape(row) in shapes]
    return replace(table, rows=above + table.rows)


def _questions_among(grid: Grid, table: Table, numbers: Sequence[int]) -> Collection[int]:
    texts = {number: grid.text(number, table.question) for number in numbers}
    refs = {number: grid.text(number, table.ref).rstrip(".") for number in numbers}
    mostly_asks = 2 * sum(asks(text) or is_sentence(text) for text in texts.values()) > len(texts)

    def is_question(number: int, following: int | None) -> bool:
        text, cells = texts[number], [(number, column) for column in table.answer_columns]
        if any(grid.corner(cell)[1] <= table.question < cell[1] for cell in cells):
            return False
        if is_instruction(text) and not refs[number]:
            return False
        if asks(text) or any(grid.text(*cell) for cell in cells):
            return True
        if (
            following
            and refs[number]
            and re.match(rf"{re.escape(refs[number].removesuffix('.0'))}[.-]", refs[following])
        ):
            return is_sentence(text) and not text.endswith(":")
        if any(refs.values()):
            return bool(refs[number]) or (is_sentence(text) and any(map(grid.choices, cells)))
        return is_sentence(text) or not mostly_asks or len(grid.rows[number]) > 1

    return {row for row, following in zip(numbers, [*numbers[1:], None], strict=False) if is_question(row, following)}


def _row(grid: Grid, table: Table, number: int) -> Row:
    box, question = _box_in(grid, (number, table.answer or 0)), " ".join(grid.text(number, table.question).split())

    def slot(column: int | None) -> Slot | None:
        cell = number, column or 0
        is_free = column and cell not in grid.formulas and grid.corner(cell) == cell
        choices = ["Yes", "No"] if column == table.answer and box else grid.choices(cell)
        limit = next((Limit(most, "characters") for area, most in grid.longest_texts if area.holds(cell)), None)
        limit = limit or limit_in("", grid.text(table.header_row or 0, column))
        return Slot(cell, choices, any(area.holds(cell) for area in grid.takes_numbers), limit) if is_free else None

    answer, notes = grid.text(number, table.answer), grid.text(number, table.notes)
    heading = grid.text(table.header_row or 0, table.answer)
    ticked = [name for name, column in table.ticks.items() if grid.text(number, column).lower() not in UNTICKED]
    if is_prompt(answer) or box == forms.UNTICKED:
        answer = ""
    if is_prompt(notes):
        notes = ""
    # A person may have answered in the column beside, or ticked "Partly".
    beside = next((at for at in table.also_answers if grid.text(number, at).lower() not in UNTICKED), None)
    if beside and beside != table.notes and not (answer or ticked):
        is_tick = len(words(grid.text(number, beside))) <= 1
        answer = grid.text(table.header_row or 0, beside) if is_tick else grid.text(number, beside)
    row = Row(
        number,
        question,
        ref=grid.text(number, table.ref) or None,
        sheet=grid.name,
        answer=answer or " / ".join(_VERDICTS[name] for name in ticked),
        notes=notes,
        answer_slot=slot(table.answer),
        notes_slot=slot(table.notes),
        wants_verdict=bool(_YES_OR_NO.search(heading)) or role_of(heading) == "verdict",
        is_unticked=box == forms.UNTICKED,
        ticks={name: free for name, column in table.ticks.items() if (free := slot(column))},
    )
    is_guidance = asks(notes) or is_instruction(notes) or notes.lower().startswith(("please", "e.g", "(", "["))
    is_the_only_place = takes_only_a_verdict(row) and asks_for_words(question) and not is_guidance
    is_answer = notes and not row.answer and (beside == table.notes or is_the_only_place)
    return answered_in_notes(row) if is_answer else row


def _box_in(grid: Grid, cell: Cell) -> str | None:
    is_box = grid.text(*cell) in ("TRUE", "FALSE") and grid.looks.get(cell) in (forms.TICKED, forms.UNTICKED)
    return grid.looks[cell] if is_box else None


def _described(
    grid: Grid, table: Table, header_rows: Sequence[int], rows: Sequence[Row], skipped: dict[str, list[int]]
) -> tuple[str, str]:
    header = grid.rows.get(table.header_row or 0, {})
    added = " (a new column)" * (table.answer == grid.width + 1 and bool(header))
    parts = [
        f"{counted(len(rows), 'question')} in column {listed(header, [table.question])}",
        f"{'ticks' if table.ticks else 'answers'} in {listed(header, table.answer_columns)}{added}",
        *([f"notes in {listed(header, [table.notes])}"] if table.notes else []),
        f"header in {_rows_named(header_rows)}" if header else "no header",
    ]
    left = "".join(f" Skipped {_rows_named(numbers)}: {why}." for why, numbers in skipped.items())
    used = {table.question, table.notes, *table.answer_columns}
    if unread := [
        column for column, text in header.items() if role_of(text) == "question" and column not in used | {table.ref}
    ]:
        left += f" Not read: {listed(header, unread)}. {remedies.READ_OTHER_COLUMN()}"
    return (f'Sheet "{grid.name}": ' if grid.name else "") + f"{'; '.join(parts)}.", left


def _rows_named(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - _ROWS_NAMED} more" if len(numbers) > _ROWS_NAMED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more}"
