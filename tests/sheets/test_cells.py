"""What a cell's type, limit and place in the form make of an answer."""

from pathlib import Path

import openpyxl
import pytest
from conftest import workbook

from citewell.language.limits import Limit, limit_in
from citewell.sheets.form import Overrides
from citewell.sheets.placing import cells_for
from citewell.sheets.reading import read_form
from citewell.sheets.writing import filled_copy

STAFF, AT_REST = "How many staff do you have?", "Do you encrypt data at rest?"


def rows_of(lines, overrides=None, **more):
    return read_form(Path(workbook(lines, **more)), overrides or Overrides()).rows


def test_a_number_is_written_as_one_only_in_a_cell_for_numbers():
    def dress(book, sheet):
        sheet.data_validation("B2", {"validate": "integer", "criteria": ">", "value": 0})
        for cell, code in ("B3", "#,##0"), ("B4", "0%"), ("B5", "@"):
            sheet.write_blank(cell, None, book.add_format({"num_format": code}))

    form = read_form(Path(workbook([["Question", "Answer"], *[[STAFF]] * 5], dress=dress)), Overrides())
    assert cells_for(form.rows[0], "We employ 1,200 people.", None) == {}
    assert [cells_for(form.rows[0], text, None) for text in ("85 staff", "85 million")] == [{(2, 2): "85"}, {}]
    assert cells_for(form.rows[0], "85. Without contractors.", None) == {(2, 2): "85"}
    Path("out.xlsx").write_bytes(filled_copy(form, [cells_for(row, "1,200", None) for row in form.rows], []))
    written = [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["B"][1:]]
    assert written == [1200, 1200, "1,200", "1,200", "1,200"]


@pytest.mark.parametrize(
    ("question", "header", "limit"),
    [
        ("Describe your backups (max. 200 characters).", "", Limit(200, "characters")),
        ("Describe your backups. Answer in 50 words or fewer.", "", Limit(50, "words")),
        ("Describe your backups.", "Response (maximum 1,000 chars)", Limit(1000, "characters")),
        ("Are passwords limited to 64 characters?", "Answer", None),
    ],
)
def test_a_limit_is_read_from_an_aside_or_a_header(question, header, limit):
    assert limit_in(question, header) == limit


def test_a_sentence_that_is_too_long_is_left_out_and_never_cut():
    def dress(_, sheet):
        sheet.data_validation("B2:B3", {"validate": "length", "criteria": "<=", "value": 20})

    verdict, fact = rows_of([["Question", "Answer"], [AT_REST], [STAFF]], dress=dress)
    assert cells_for(verdict, "Yes. We use AES-256.", "yes") == {(2, 2): "Yes. We use AES-256."}
    assert cells_for(verdict, "Yes. We encrypt it with AES-256.", "yes") == {(2, 2): "Yes"}
    assert cells_for(fact, "We employ 85 people, without contractors.", None) == {}


def test_comments_beside_yes_and_no_hold_the_answer_to_a_question_that_takes_neither():
    lines = [[STAFF, "", "85"], [STAFF, "", "Please count contractors too"], [AT_REST, "", "With AES-256"]]
    rows = rows_of([["Question", "Yes/No", "Comments"], *lines])
    assert [(row.answer, row.answer_slot.cell[1]) for row in rows] == [("85", 3), ("", 2), ("", 2)]


@pytest.mark.parametrize(
    "lines",
    [
        [["Category", "Question", "Answer"], ["People", STAFF], ["", STAFF], ["Data", AT_REST]],
        [["Question", "Answer"], ["People"], [STAFF], [STAFF], ["Data"], [AT_REST]],
    ],
)
def test_a_topic_is_a_category_or_a_sections_title(lines):
    assert [row.topic for row in rows_of(lines)] == ["People", "People", "Data"]
