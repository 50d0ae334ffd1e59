"""Word forms come back with only the answers added, and a PDF's questions are answered into a workbook."""

import io
import zipfile

import openpyxl
import pytest
from conftest import pdf, require
from word_files import control, field, item, level, lines_of, lists, para, run, saved_by_libreoffice, table, word_file

from citewell import CitewellError

NOTICE, SHARED, CHEF = "How long is the notice period?", "Are shared accounts allowed?", "Who is the head chef?"
NUMBERS = lists(level(0, "%1."))
PROMPT = run("Click or tap here to enter text.", '<w:rStyle w:val="PlaceholderText"/>')
CHOICES = '<w:dropDownList><w:listItem w:value="Yes"/><w:listItem w:value="No"/></w:dropDownList><w:showingPlcHdr/>'
BOX = control('<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>', run("☐"))
OLD_BOX = field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/></w:checkBox>')
SYMBOL = '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>'


@pytest.fixture
def fill(examples, tmp_path):
    def filled(*body, **options):
        (given := tmp_path / "form.docx").write_bytes(word_file(*body, numbering=NUMBERS))
        report = examples.faq(given, tmp_path / "out.docx", **options)
        again = examples.preview(report.output).questions
        assert [each.question for each in again] == [each.Question for each in report.results]
        return lines_of("docx", report.output.read_bytes()), [each.answer for each in again]

    return filled


def test_a_table_is_filled_and_a_persons_answer_stays(fill):
    cover = table(["Company", ""], ["Date", ""])
    form = table(["Ref", "Question", "Response"], ["1", NOTICE, ""], ["2", CHEF, ""], ["3", SHARED, "Never."])
    _, answers = fill(cover, para("Please answer in English."), form)
    assert "30 days" in answers[0]
    assert answers[1:] == ["", "Never."]


def test_nothing_but_the_main_part_changes_and_the_evidence_stands_beside_it(fill, tmp_path):
    lines, _ = fill(item(NOTICE), item(CHEF))
    given, filled = (zipfile.ZipFile(tmp_path / name) for name in ("form.docx", "out.docx"))
    assert [name for name in given.namelist() if given.read(name) != filled.read(name)] == ["word/document.xml"]
    assert (lines[0], lines[2:]) == (f"1. {NOTICE}", [f"2. {CHEF}"])
    rows = [*openpyxl.load_workbook(tmp_path / "out.evidence.xlsx")["Evidence and gaps"].values]
    assert "handbook.md" in str(rows[1:])


def test_the_customers_copy_has_no_evidence_beside_it(fill, tmp_path):
    fill(item(NOTICE), evidence=False)
    assert not (tmp_path / "out.evidence.xlsx").exists()


@pytest.mark.parametrize(
    ("below", "starts"),
    [
        ([para()], ""),
        ([para("_" * 30)], ""),
        ([para(run("Answer:", "<w:b/>"), " ________")], "Answer: "),
        ([para("(Give it in days.)"), para("Response:")], "Response: "),
        ([para(control("<w:showingPlcHdr/><w:text/>", PROMPT))], ""),
        ([control("<w:showingPlcHdr/>", para(PROMPT))], ""),
        ([para(field("FORMTEXT", "\u2002" * 5, form="<w:textInput/>"))], ""),
        ([table([""])], ""),
    ],
)
def test_an_answer_goes_where_the_form_leaves_room(fill, below, starts):
    lines, answers = fill(para(f"1. {NOTICE}"), *below, para(f"2. {CHEF}"))
    assert "30 days" in answers[0]
    assert lines[-2].strip("| ") == starts + answers[0]


@pytest.mark.parametrize("box", [run("☐"), BOX, OLD_BOX, SYMBOL])
def test_boxes_are_ticked_and_keep_their_labels(fill, box):
    boxes = para(box, " Yes ", box, " No")
    lines, answers = fill(table(["Question", "Answer"], [SHARED, boxes]), item(SHARED), boxes)
    assert answers == ["No", "No"]
    assert "☐ Yes ☑ No" in lines[-1]


def test_boxes_may_follow_the_question_and_their_labels(fill):
    lines, answers = fill(item(f"{SHARED} Yes ☐ No ☐"), para("Comments:"))
    assert lines[0].endswith("Yes ☐ No ☑")
    assert answers[0].startswith("No. ")
    assert lines[1].startswith("Comments: ")


def test_columns_of_boxes_and_drop_downs(fill):
    ticks = table(["Question", "Yes", "No"], [SHARED, para(BOX), para(BOX)])
    listed = table(["Question", "Answer"], [SHARED, para(control(CHOICES, run("Choose an item.")))])
    assert fill(ticks, para(), listed)[1] == ["No", "No"]


def test_a_reviewers_edit_in_the_draft_is_kept(examples, fill, tmp_path):
    fill(item(NOTICE), item(CHEF))
    (tmp_path / "out.docx").write_bytes(word_file(item(NOTICE), para("Ask us."), item(CHEF), numbering=NUMBERS))
    report = examples.faq(tmp_path / "form.docx", tmp_path / "out.docx")
    assert report.results[0].Answer == "Ask us."


def test_a_pdf_is_answered_into_a_workbook(examples, tmp_path):
    page = ["# Supplier review", "Please answer by Friday.", f"1. {NOTICE}", "Answer: ______", f"2. {SHARED} Yes / No"]
    (given := tmp_path / "form.pdf").write_bytes(pdf(page))
    report = examples.faq(given, tmp_path)
    rows = [*openpyxl.load_workbook(io.BytesIO(report.output.read_bytes())).active.values]
    assert [row[:2] for row in rows[1:]] == [("1", NOTICE), ("2", SHARED)]
    assert rows[2][2].startswith("No")


@pytest.mark.parametrize(
    ("name", "data", "output", "cause"),
    [
        ("a.docx", b"PK broken", None, "damaged"),
        ("a.docx", word_file(para("Our policy is short.")), None, "Found no questions"),
        ("a.txt", NOTICE.encode(), "out.docx", "Only a Word form"),
    ],
    ids=["damaged", "a policy", "not a form"],
)
def test_bad_input_names_its_cause(examples, tmp_path, name, data, output, cause):
    (given := tmp_path / name).write_bytes(data)
    with pytest.raises(CitewellError, match=cause):
        examples.faq(given, tmp_path / (output or "out.json"))


def test_libreoffice_opens_a_filled_form(fill, tmp_path):
    require("soffice")
    fill(table(["Question", "Answer"], [SHARED, para(BOX, " Yes ", BOX, " No")]), item(NOTICE))
    (saved,) = saved_by_libreoffice(tmp_path / "out.docx", "odt")
    text = " ".join(lines_of("odt", saved))
    assert "☑ No" in text
    assert "30 days" in text
