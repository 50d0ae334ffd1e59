"""A file as its reader sees it, so that a person can correct the sheets and columns before any work starts."""

from collections.abc import Collection
from pathlib import Path

from citewell.documents.workbook.grid import Grid
from citewell.domain import Result
from citewell.errors import LayoutError, NoQuestionsError
from citewell.sheets.form import Columns, Form, Overrides
from citewell.sheets.reading import grids_in, parse_form
from citewell.unicode import well_formed

_ROWS_SHOWN, _COLUMNS_SHOWN, _QUESTIONS_SHOWN, _LONGEST_SHOWN = 40, 26, 40, 200


class PreviewLine(Result):
    number: int
    cells: list[str]
    is_question: bool


class PreviewSheet(Result):
    """Its first `lines`. Rows and columns count from 1. A sheet with no `questions` is left as it is."""

    name: str | None
    questions: int
    header_rows: list[int]
    question_column: int | None
    answer_columns: list[int]
    notes_column: int | None
    lines: list[PreviewLine]


class FilePreview(Result):
    """With a `problem`, the file cannot be filled until a sheet or a column is chosen."""

    questions: int
    answered: int
    first_questions: list[str]
    sheets: list[PreviewSheet]
    problem: str | None
    warnings: list[str]


def preview_file(path: Path, data: bytes, overrides: Overrides) -> FilePreview:
    try:
        form, problem = parse_form(path, data, overrides), None
    except (LayoutError, NoQuestionsError) as exc:
        form, problem = Form(path, "csv", data, [], []), exc.cause
    sheets = [
        _sheet(grid, {row.number for row in form.rows if row.sheet == grid.name}, form.columns.get(grid.name))
        for grid in grids_in(path, data, overrides.encoding)
    ]
    return FilePreview(
        questions=len(form.rows),
        answered=sum(bool(row.answer) for row in form.rows),
        first_questions=[_shown(row.question) for row in form.rows[:_QUESTIONS_SHOWN]],
        sheets=[sheet for sheet in sheets if sheet.lines],
        problem=problem,
        warnings=[*form.warnings],
    )


def _sheet(grid: Grid, asked: Collection[int], columns: Columns | None) -> PreviewSheet:
    # One more than it has, for a file that has no column for the answers yet.
    width = range(1, min(grid.width + 1, _COLUMNS_SHOWN) + 1)
    lines = [
        PreviewLine(number=number, cells=[_shown(grid.text(number, at)) for at in width], is_question=number in asked)
        for number in [*grid.rows][:_ROWS_SHOWN]
    ]
    return PreviewSheet(
        name=grid.name,
        questions=len(asked),
        header_rows=[*columns.header_rows] if columns else [],
        question_column=columns.question if columns else None,
        answer_columns=[*columns.answers] if columns else [],
        notes_column=columns.notes if columns else None,
        lines=lines,
    )


def _shown(text: str) -> str:
    return well_formed(" ".join(text.split())[:_LONGEST_SHOWN])
