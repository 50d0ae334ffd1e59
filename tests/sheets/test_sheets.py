"""Questionnaires as people have them: how they are read, and what the filled copy keeps."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from conftest import cells, cli, workbook
from forms import EVIDENCE, SELL, SSO, SUM, UNKNOWN, VERSION, parts, saved, saved_by_libreoffice
from forms import known as known

from citewell import CitewellError
from citewell.sheets.xlsx.writing import write_workbook

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c6360606060000000050001a5f645400000000049454e44ae426082"
)


def asked(citewell, name, **layout):
    return [each.question for each in citewell.preview(name, **layout).questions]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", f'\ufeff[{{"id": "a", "QUESTION": "{SSO}"}}, {{"question": "{SELL}"}}]'),
        ("a.json", f'{{"questions": ["{SSO}", "{SELL}"]}}'.encode("utf-16")),
        ("a.jsonl", f'{{"Question": "{SSO}"}}\n\n{{"Question": "{SELL}"}}\n'),
        ("a.txt", f"Vendor review\n\nPlease answer all rows.\n\n1. {SSO}\n2) Do you\n   sell data?\n"),
        ("a.csv", f"Ref,Question,Answer\r\n1,{SSO},\r\n,,\r\n2,{SELL},\r\n"),
        ("a.CSV", f"Vendor review;;\n\nNO.; question ;Vendor response\n1;ACCESS;\n1.1;{SSO};\n1.2;{SELL};\n"),
        ("a.tsv", f"Question\tAnswer\n{SSO}\n{SELL}\n".encode("utf-16")),
        ("a.csv", f"sep=;\nQuestion;Answer\n{SSO};\n{SELL};\n"),
        ("a.csv", f"{SSO}\n{SELL}\n"),
        ("a.md", f"# FAQ\n\n## {SSO}\n\nWe do, on every plan that we sell.\n\n## {SELL}\n"),
    ],
)
def test_the_questions_are_found_however_the_file_was_saved(known, name, content):
    assert asked(known, saved(name, content)) == [SSO, SELL]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"Question": "Why?",]', "not valid JSON"),
        ("a.json", '[{"name": "Why?"}]', 'no item has a "Question"'),
        ("a.json", "[]", "Found no questions"),
        ("a.json", "[" + '"Why?",' * 5000 + '"Why?"]', "limit is 5,000"),
        ("a.csv", f"Question,Answer 2025,Answer 2026\n{SSO},,\n", "--answer-column B"),
        ("a.csv", f'Question,Answer\n"{SSO},\n{SELL},\n', "quotation marks"),
        ("a.csv", "Question,Answer\nDo you log, audit, alert?,\n", "row 2 has more cells"),
        ("a.xlsx", "not a workbook", "Save it as XLSX"),
        ("a.xls", "old", "Save it as one of those"),
    ],
    ids=range(9),
)
def test_a_file_that_is_broken_or_ambiguous_is_refused_with_the_cause(known, name, content, message):
    with pytest.raises(CitewellError, match=message):
        known.preview(saved(name, content))


@pytest.mark.slow
@pytest.mark.parametrize(("text", "ref"), [("Question,ID\n{},1.10\n", "1.10"), ("Question,Ref,Answer\n{},,\n", None)])
def test_ids_may_stand_to_the_right_of_the_questions(known, text, ref):
    assert known.preview(saved("a.csv", text.format(SSO))).questions[0].ref == ref


@pytest.mark.slow
def test_a_form_may_run_from_right_to_left(known):
    found = known.preview(saved("a.csv", f"Notes,Answer,Question\n,,{SSO}\n")).found
    assert 'answers in B ("Answer"); notes in A ("Notes")' in found[0]


def test_a_dry_run_says_what_was_found_and_flags_override_it():
    workbook([["Review"], ["Frage", "Alt", "Antwort"], [SSO], [SELL]])
    assert "--answer-column" in cli("faq", "in.xlsx", "--dry-run").stderr
    result = cli("faq", "in.xlsx", "--dry-run", "--sheet", "form", "--header-row", 2, "--answer-column", "antwort")
    assert '2 questions in column A ("Frage"); answers in C ("Antwort"); header in row 2' in result.stdout
    assert not Path("outputs").exists()


@pytest.mark.slow
def test_sections_instructions_summaries_and_hidden_sheets_are_passed_over(known):
    def dress(book, sheet):
        summary = book.add_worksheet("Summary")
        summary.write_row(0, 0, ["Question", "Answer"])
        summary.write_row(1, 0, [SSO, "=Form!C4"])
        hidden = book.add_worksheet("Old")
        hidden.write_column(0, 0, ["Question", UNKNOWN])
        hidden.hide()

    header = ["General Questions", "", "Answer", "Notes"]
    rows = [["Vendor review"], header, ["", "Instructions: answer every row."], ["AC-01", SSO], header, ["DA-01", SELL]]
    assert asked(known, workbook(rows, dress=dress)) == [SSO, SELL]


def dressed_form():
    def dress(book, sheet):
        sheet.merge_range("A1:D1", "Vendor review", book.add_format({"bold": True, "bg_color": "#DDEEFF"}))
        sheet.write_blank("B3", None, book.add_format({"italic": True, "border": 1}))
        sheet.write_formula("D3", '=IF(B3="","open","done")', None, "open")
        sheet.data_validation("B3:B5", {"validate": "list", "source": "=Lists!$A$1:$A$3"})
        sheet.insert_image("F1", "logo.png", {"image_data": io.BytesIO(PIXEL)})
        lists = book.add_worksheet("Lists")
        lists.write_column(0, 0, ["YES", "NO", "N/A"])
        lists.hide()

    rows = [
        [],
        ["Question", "Answer", "Comments", "State"],
        [SSO],
        [SELL, "N/A"],
        [VERSION],
        [SUM],
        [UNKNOWN],
        [VERSION],
    ]
    return workbook(rows, dress=dress)


@pytest.mark.slow
def test_only_the_answer_and_notes_cells_change(known):
    given = Path(dressed_form()).read_bytes()
    known.faq("in.xlsx", "out.xlsx", evidence=False)
    assert Path("in.xlsx").read_bytes() == given
    assert [row[1:] for row in cells("out.xlsx")[2:]] == [
        ["YES", "By SAML.", "open"],
        ["N/A", "", ""],
        ["", "", ""],
        ["=1+1", "", ""],
        ["", "", ""],
        ["1.10", "", ""],
    ]
    before, after = parts("in.xlsx"), parts("out.xlsx")
    assert ([*before], [name for name in before if before[name] != after[name]]) == (
        [*after],
        ["xl/worksheets/sheet1.xml", "xl/workbook.xml"],
    )
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["D3"].data_type, sheet["B6"].data_type, sheet["B3"].font.i) == ("f", "s", True)
    assert (len(sheet.data_validations.dataValidation), len(sheet.merged_cells.ranges)) == (1, 1)


@pytest.mark.slow
def test_the_evidence_sheet_marks_every_row_and_can_be_taken_out_again(known):
    known.faq(dressed_form(), "out.xlsx")
    evidence = cells("out.xlsx", EVIDENCE)
    assert [row[4] for row in evidence[1:]] == ["answered", "kept", "no answer", "answered", "no answer", "answered"]
    assert ("a.txt (approved)" in evidence[1][8], "YES, NO, N/A" in evidence[3][7]) == (True, True)
    assert openpyxl.load_workbook("out.xlsx")[EVIDENCE].print_options.gridLines
    known.faq("out.xlsx", "customer.xlsx", evidence=False)
    assert openpyxl.load_workbook("customer.xlsx").sheetnames == ["Form", "Lists"]
    assert cells("customer.xlsx") == cells("out.xlsx")
    assert not any(b"approved" in content for content in parts("customer.xlsx").values())


@pytest.mark.slow
def test_a_drop_down_that_is_stored_as_an_extension_is_respected_and_kept(known):
    content = parts(workbook([["Question", "Answer"], [SSO], [SELL], ["", "", "", "Y"], ["", "", "", "Maybe"]]))
    extension = (
        b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" xmlns:x14="urn:x14" xmlns:xm="urn:xm">'
        b'<x14:dataValidations><x14:dataValidation type="list"><x14:formula1><xm:f>Form!$D$4:$D$5</xm:f></x14:formula1>'
        b"<xm:sqref>B2:B3</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>"
    )
    with zipfile.ZipFile("in.xlsx", "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data.replace(b"</worksheet>", extension))
    known.faq("in.xlsx", "out.xlsx")
    assert extension[extension.index(b"<x14:dataValidation ") :] in parts("out.xlsx")["xl/worksheets/sheet1.xml"]
    assert [each.answer for each in known.preview("out.xlsx").questions] == ["Yes", ""]


@pytest.mark.slow
def test_tick_columns_get_one_mark_and_never_not_applicable(known):
    rows = [["Question", "Yes", "No", "N/A", "Remarks"], [SSO], [SELL], [UNKNOWN], [SSO, "", "", "x"]]
    known.faq(workbook(rows), "out.xlsx")
    marks = [row[1:] for row in cells("out.xlsx")[1:]]
    assert marks == [["X", "", "", "By SAML."], ["", "X", "", ""], ["", "", "", ""], ["", "", "x", ""]]


@pytest.mark.slow
def test_a_reviewers_edits_to_the_output_survive_the_same_command(known):
    known.faq(workbook([["Question", "Answer"], [SSO], [SELL], [UNKNOWN], [VERSION]]), "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["B2"], book.active["B3"], book.active["B4"] = "Only on Pro", None, "Leeds"
    book.save("out.xlsx")
    for _ in range(2):
        known.faq("in.xlsx", "out.xlsx")
        assert [row[1] for row in cells("out.xlsx")[1:]] == ["Only on Pro", "", "Leeds", "1.10"]


@pytest.mark.slow
def test_an_answer_taken_out_of_the_draft_leaves_the_customers_copy(known):
    for answer in "Leeds", "":
        known.faq(workbook([["Question", "Answer"], [SSO], [UNKNOWN, answer]]), "customer.xlsx", evidence=False)
        assert cells("customer.xlsx")[2][1] == answer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "given", "filled"),
    [
        (["Response", "Compliance"], ["No, not for guests."], ["No, not for guests.", ""]),
        (["Response", "Compliance"], [], ["By SAML.", "Yes"]),
        (["Yes", "Partial", "No"], ["", "x"], ["", "x", ""]),
        (["Answer", "Comments (internal use only)"], ["Yes / No"], ["Yes. By SAML.", ""]),
        (["Response (assessor use only)", "Response"], ["", "<enter answer>"], ["", "Yes. By SAML."]),
    ],
)
def test_the_answer_goes_where_the_vendor_would_put_it(known, header, given, filled):
    known.faq(workbook([["Question", *header], [SSO, *given]]), "out.xlsx")
    assert cells("out.xlsx")[1][1:] == filled


@pytest.mark.slow
def test_a_number_is_read_as_the_sheet_shows_it(known):
    shown = {"0.0%": (0.999, "99.9%"), '"$"#,##0': (5e6, "$5,000,000"), "0.00": (1.1, "1.10"), "General": (2.5, "2.5")}

    def dress(book, sheet):
        for row, (pattern, (value, _)) in enumerate(shown.items(), 1):
            sheet.write(row, 1, value, book.add_format({"num_format": pattern}))

    found = known.preview(workbook([["Question", "Answer"], *[[SUM]] * len(shown)], dress=dress))
    assert [each.answer for each in found.questions] == [text for _, text in shown.values()]


@pytest.mark.slow
def test_a_csv_keeps_its_form_and_no_cell_becomes_a_formula(known):
    known.faq(saved("in.csv", f"Ref;Question;Answer\r\n1.10;{SUM};\r\n2;{SELL};Nö\r\n"), "out.csv", evidence=False)
    assert Path("out.csv").read_bytes().decode() == f"Ref;Question;Answer\r\n1.10;{SUM};'=1+1\r\n2;{SELL};Nö\r\n"
    known.faq("in.csv", "out.csv")
    rows = [*csv.DictReader(io.StringIO(Path("out.csv").read_text("utf-8")), delimiter=";")]
    assert [row["citewell status"] for row in rows] == ["answered", "kept"]


def test_any_text_can_be_written_to_a_cell():
    text = "a\x00b <&> _x000A_ 😀"
    data = write_workbook(Path(workbook([["Question"], [SSO]])).read_bytes(), {"Form": {(2, 2): text}}, [])
    assert openpyxl.utils.escape.unescape(cells(io.BytesIO(data))[1][1]) == text.replace("\x00", " ")


@pytest.mark.slow
def test_libreoffice_opens_the_filled_workbook(known):
    known.faq(dressed_form(), "out.xlsx")
    saved_by_libreoffice("out.xlsx")
    assert [row[1] for row in cells("again/out.xlsx")[2:8]] == ["YES", "N/A", "", "=1+1", "", "1.10"]
    known.faq("again/out.xlsx", "customer.xlsx", evidence=False)
    assert not any(b"approved" in content for content in parts("customer.xlsx").values())
