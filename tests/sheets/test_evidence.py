"""The customer's copy holds nothing of the evidence, and a workbook is sound after every change."""

import csv
import io
import json
import posixpath
from pathlib import Path

import openpyxl
import pytest
from conftest import cells, cli, questions, workbook
from forms import EVIDENCE, SELL, SSO, UNKNOWN, edited, parts, saved, saved_by_libreoffice, zipped
from forms import known as known
from lxml import etree
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.table import Table

from citewell import CitewellError
from citewell.sheets.xlsx.writing import write_workbook

NOTICE, SECRET = "How long is the notice period?", "The notice period is 30 days."
FORM = [["Question", "Answer"], [NOTICE], [UNKNOWN]]
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture
def draft(examples):
    examples.faq(workbook(FORM), "draft.xlsx")
    assert SECRET in cells("draft.xlsx", EVIDENCE)[1][8]
    return "draft.xlsx"


def sent(citewell, draft):
    """The sheets of the customer's copy, once it is seen to be clean and sound."""
    citewell.faq(draft, "customer.xlsx", evidence=False)
    content = parts("customer.xlsx")
    traces = SECRET, "handbook", "score 0.", EVIDENCE
    assert [(name, trace) for name in content for trace in traces if trace.encode() in content[name]] == []
    assert cells("customer.xlsx", "Form")[1][1] == "30 days"
    return sound("customer.xlsx").sheetnames


def sound(name):
    content = parts(name)
    assert len({*map(str.lower, content)}) == len(content)
    assert {each.get("PartName", "/_rels/.rels")[1:] for each in etree.fromstring(content["[Content_Types].xml"])} <= {
        *content
    }
    for part in (part for part in content if part.endswith(".rels")):
        for relation in etree.fromstring(content[part]):
            target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), "..", relation.get("Target")))
            assert target[1:] in content or relation.get("TargetMode")
    book, root = openpyxl.load_workbook(name), etree.fromstring(content["xl/workbook.xml"])
    assert all(int(at) < len(book.sheetnames) for at in root.xpath("//@localSheetId | //@activeTab"))
    assert book.active.sheet_state == "visible"
    return book


def with_part(name, part, kind, content, owner="xl/_rels/workbook.xml.rels"):
    relation = f'<Relationship Id="added" Type="{RELATIONS}/{kind}" Target="/{part}"/></Relationships>'
    package = parts(name)
    return zipped(
        name, package | {part: content, owner: package[owner].replace(b"</Relationships>", relation.encode())}
    )


def renamed(book):
    book[EVIDENCE].title = "Dana's notes"


def copied(book):
    book.copy_worksheet(book[EVIDENCE]).title = "Backup"


def hidden(book):
    book[EVIDENCE].sheet_state = "veryHidden"
    book[EVIDENCE].column_dimensions["I"].hidden = True
    renamed(book)


def first_and_open(book):
    book.move_sheet(EVIDENCE, -1)
    book.create_sheet("Lists", 1).sheet_state = "hidden"
    book.active = 0
    book["Form"].print_area = "A1:B3"


def in_other_words(book):
    for cell in book[EVIDENCE][1]:
        cell.value = f"Spalte {cell.column}"
    book[EVIDENCE].insert_rows(1, 2)
    renamed(book)


def cut_down(book):
    book[EVIDENCE].delete_cols(1, 3)
    book[EVIDENCE].delete_cols(2, 4)
    renamed(book)


def quoted_elsewhere(book):
    quote = book[EVIDENCE]["I2"].value
    book["Form"]["A2"].comment, book[EVIDENCE]["A2"].comment = Comment(SECRET, "Dana"), Comment(quote, "Dana")
    book["Form"]["F2"], book.properties.description = quote, quote
    book.defined_names["said"] = DefinedName("said", attr_text=f'"{SECRET}"')


def referred_to(book):
    book.defined_names["quotes"] = DefinedName("quotes", attr_text=f"'{EVIDENCE}'!$I$2:$I$3")
    book[EVIDENCE].auto_filter.ref = None
    book[EVIDENCE].add_table(Table(displayName="Found", ref="A1:J3"))
    form = book["Form"]
    form["F1"], form["F2"], form["F3"] = f"='{EVIDENCE}'!H2", "=INDEX(quotes,1)", "=COUNTA(Found[Status])"
    form["A2"].hyperlink = Hyperlink("A2", location=f"'{EVIDENCE}'!A2")
    (chart := BarChart()).add_data(Reference(book[EVIDENCE], 2, 2, 2, 3))
    form.add_chart(chart, "H2")


@pytest.mark.parametrize(
    "change", [renamed, copied, hidden, first_and_open, in_other_words, cut_down, quoted_elsewhere, referred_to]
)
def test_nothing_of_the_evidence_reaches_the_customer(examples, draft, change):
    with edited(draft) as book:
        change(book)
    assert [each.sheet for each in examples.preview(draft).questions] == ["Form"] * 2
    assert [name for name in sent(examples, draft) if name != "Lists"] == ["Form"]


def test_nor_once_libreoffice_has_saved_it_with_the_formulas_values(examples, draft):
    with edited(draft) as book:
        for change in copied, quoted_elsewhere, referred_to:
            change(book)
    assert sent(examples, saved_by_libreoffice(draft)) == ["Form"]
    assert [row[5] for row in cells(saved_by_libreoffice("customer.xlsx"))] == ["", "", 2]


def test_nor_what_a_program_left_behind_when_it_deleted_the_sheet(examples, draft):
    with edited(draft):
        pass
    content = parts(draft)
    root = etree.fromstring(content["xl/workbook.xml"])
    for element in root.xpath("//*[@name=$name or @localSheetId]", name=EVIDENCE):
        element.getparent().remove(element)
    assert sent(examples, zipped(draft, content | {"xl/workbook.xml": etree.tostring(root)})) == ["Form"]


def test_nor_a_pivot_tables_copy_of_it(examples, draft):
    source = f'<cacheSource type="worksheet"><worksheetSource ref="A1:J3" sheet="{EVIDENCE}"/></cacheSource>'
    items = f'<sharedItems><s v="{SECRET}"/></sharedItems>'
    fields = f'<cacheFields><cacheField name="Quotes">{items}</cacheField></cacheFields>'
    cache = f'<pivotCacheDefinition xmlns="{MAIN}">{source}{fields}</pivotCacheDefinition>'
    assert sent(examples, with_part(draft, "xl/pivotCache/a.xml", "pivotCacheDefinition", cache)) == ["Form"]


@pytest.mark.parametrize("kept", [range(1, 11), (1, 5, 7, 10)])
def test_nor_the_evidence_as_the_first_release_worded_it(examples, draft, kept):
    with edited(draft) as book:
        sheet = book[EVIDENCE]
        sheet.title, sheet["J1"], sheet["G2"] = "Notes", "Leads", "HIGH (0.93); default cut for 10% wrong"
        for column in {*range(1, 11)} - {*kept}:
            for row in range(1, 4):
                sheet.cell(row, column).value = None
    assert sent(examples, draft) == ["Form"]


def test_a_csv_of_the_first_release_loses_its_columns_too(examples):
    examples.faq(saved("form.csv", f"Question,Answer\n{NOTICE},\n{UNKNOWN},\n"), "draft.csv")
    saved("draft.csv", Path("draft.csv").read_bytes().replace(b"citewell closest text", b"citewell leads"))
    examples.faq("draft.csv", "customer.csv", evidence=False)
    assert Path("customer.csv").read_text("utf-8-sig") == f"Question,Answer\n{NOTICE},30 days\n{UNKNOWN},\n"


def test_a_deleted_answer_is_known_from_a_renamed_sheet(examples, draft):
    with edited(draft) as book:
        book["Form"]["B2"] = None
        in_other_words(book)
    examples.faq(Path(draft).rename("mailed.xlsx"), "out.xlsx")
    assert (cells("out.xlsx")[1][1], sound("out.xlsx").sheetnames) == ("", ["Form", EVIDENCE])


@pytest.mark.slow
def test_a_customers_own_sheet_of_that_name_is_filled_and_kept(known):
    def dress(book, _):
        own = book.add_worksheet(EVIDENCE)
        own.write_row(0, 0, ["Ref", "Question", "Status", "Answer", "Confidence", "Remarks"])
        own.write_row(1, 0, ["G1", SELL, "partial", "", "LOW"])

    known.faq(workbook([FORM[0], [SSO]], dress=dress), "draft.xlsx")
    known.faq("draft.xlsx", "customer.xlsx", evidence=False)
    assert (sound("customer.xlsx").sheetnames, cells("customer.xlsx", EVIDENCE)[1][3]) == (["Form", EVIDENCE], "No")


def test_a_form_with_the_quotes_pasted_beside_it_stays_without_them(examples, draft):
    with edited(draft) as book:
        for row in 1, 2, 3:
            book["Form"].cell(row, 3, book[EVIDENCE].cell(row, 5).value)
            book["Form"].cell(row, 4, book[EVIDENCE].cell(row, 9).value)
    assert sent(examples, draft) == ["Form"]


def filled(name):
    return [texts for row in cells(name) if (texts := [text for text in row if text])]


@pytest.mark.parametrize("evidence", [True, False])
@pytest.mark.parametrize(
    ("top", "left", "columns"),
    [(1, 4, [4, 6, 7, 8, 9]), (1, 3, range(10)), (1, 3, range(3, 9)), (4, 1, range(10)), (11, 7, range(10))],
    ids=str,
)
def test_evidence_that_is_pasted_beside_or_below_the_questions_goes(examples, draft, top, left, columns, evidence):
    with edited(draft) as book:
        for row, line in enumerate(book[EVIDENCE].values, top):
            for column, at in enumerate(columns, left):
                book["Form"].cell(row, column, line[at])
        del book[EVIDENCE]
    examples.faq(draft, "out.xlsx", evidence=evidence)
    assert filled("out.xlsx") == [FORM[0], [NOTICE, "30 days"], [UNKNOWN]]
    assert sound("out.xlsx").sheetnames == ["Form", *[EVIDENCE] * evidence]


@pytest.mark.slow
@pytest.mark.parametrize("evidence", [True, False])
def test_a_csv_draft_that_was_saved_as_a_workbook_loses_its_columns(known, evidence):
    known.faq(saved("in.csv", f"Question,Answer\n{SSO},\n{SELL},\n"), "draft.csv")
    with edited(workbook([*csv.reader(io.StringIO(Path("draft.csv").read_text("utf-8-sig")))], "draft.xlsx")) as book:
        book["Form"]["B2"] = None
        book["Form"].add_table(Table(displayName="All", ref="A1:G3"))
    known.faq("draft.xlsx", "out.xlsx", evidence=evidence)
    names = [*FORM[0], *(f"Column {letter}" for letter in "CDEFG")]
    assert (filled("out.xlsx"), sound("out.xlsx")["Form"].tables["All"].column_names) == (
        [names, [SSO], [SELL, "No"]],
        names,
    )


def test_a_remark_that_is_pasted_alone_goes(examples, draft):
    with edited(draft) as book:
        for row, text in enumerate(["Owner", "Dana", "Raj", book[EVIDENCE]["H2"].value], 1):
            book["Form"].cell(row, 3, text)
    assert (sent(examples, draft), cells("customer.xlsx")[1][2]) == (["Form"], "Dana")


def test_a_workbook_of_evidence_alone_is_refused_as_such(examples, draft):
    with edited(draft) as book:
        del book["Form"]
    with pytest.raises(CitewellError, match="was taken for citewell's evidence"):
        examples.preview(draft)


@pytest.mark.parametrize("evidence", [True, False])
def test_no_stale_list_of_formulas_is_left(examples, draft, evidence):
    with edited(draft) as book:
        book[EVIDENCE]["L1"], book["Form"]["F1"] = "=1+1", f"=COUNTA('{EVIDENCE}'!E:E)"
    with_part(draft, "xl/calcChain.xml", "calcChain", f'<calcChain xmlns="{MAIN}"><c r="L1" i="2"/></calcChain>')
    examples.faq(draft, "out.xlsx", evidence=evidence)
    assert not any(b"calcChain" in content for content in parts("out.xlsx").values())
    assert sound("out.xlsx")["Form"]["F1"].value == (f"=COUNTA('{EVIDENCE}'!E:E)" if evidence else None)


def test_the_filter_has_its_name_once(examples, draft):
    examples.faq(draft, "out.xlsx")
    names = etree.fromstring(parts("out.xlsx")["xl/workbook.xml"]).iter("{*}definedName")
    assert [(name.get("name"), name.get("localSheetId"), name.text) for name in names] == [
        ("_xlnm._FilterDatabase", "1", f"'{EVIDENCE}'!$A$1:$K$3")
    ]


@pytest.mark.slow
def test_no_two_parts_differ_only_by_letter_case(known):
    content = parts(workbook([FORM[0], [SSO]]))
    zipped("in.xlsx", {a.replace("sheet1", "Sheet1"): b.replace(b"sheet1", b"Sheet1") for a, b in content.items()})
    known.faq("in.xlsx", "out.xlsx")
    assert sound("out.xlsx").sheetnames == ["Form", EVIDENCE]


@pytest.mark.parametrize(
    ("text", "value"), [("No", False), ("FALSE", False), ("", False), ("Yes", True), ("X", True), ("Partly", "Partly")]
)
def test_a_check_box_takes_what_the_answer_says(text, value):
    form = workbook([FORM[0], [SSO]], dress=lambda _, sheet: sheet.insert_checkbox("B2", value is False))
    data = write_workbook(Path(form).read_bytes(), {"Form": {(2, 2): text}}, [])
    assert openpyxl.load_workbook(io.BytesIO(data)).active["B2"].value == value


@pytest.mark.slow
def test_a_form_of_empty_check_boxes_is_filled_and_its_gaps_are_no_answers(known):
    def boxes(_, sheet):
        for row in 1, 2, 3:
            sheet.insert_checkbox(row, 1, False)

    form = workbook([[*FORM[0], "Comments"], [SSO], [SELL], [UNKNOWN]], dress=boxes)
    for _ in range(2):
        assert [row.Answer for row in known.faq(form, "out.xlsx").results] == ["Yes. By SAML.", "No", "-"]
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx")["Form"]["B"][1:]] == [True, False, False]
    assert [each.answer for each in known.preview("out.xlsx").questions] == ["Yes. By SAML.", "No", ""]


@pytest.mark.parametrize("order", [range(7), [5, 0, 3, 1, 6, 2, 4], [0, 1, 5], [0, 1, 4]], ids=str)
@pytest.mark.parametrize(
    "titles", [["Status", "Confidence", "Remarks", "Evidence", "Notes"], [*"VWXZK"], None], ids=str
)
def test_a_csv_loses_its_evidence_columns_under_any_name_and_in_any_place(examples, order, titles):
    examples.faq(saved("in.csv", f"Question,Answer\n{NOTICE},\n{UNKNOWN},\n"), "draft.csv")
    lines = [*csv.reader(io.StringIO(Path("draft.csv").read_text("utf-8-sig")))]
    lines[0][2:] = titles or lines[0][2:]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([line[at] for at in order] for line in lines)
    examples.faq(saved("mailed.csv", text.getvalue()), "customer.csv", evidence=False)
    assert Path("customer.csv").read_text() == f"Question,Answer\n{NOTICE},30 days\n{UNKNOWN},\n"


def test_a_csv_with_no_header_loses_them_too_and_a_forms_own_status_stays(examples):
    own = f"Question,Answer,Status\n{NOTICE},30 days,answered\n"
    for given, expected in (f"{NOTICE}\n", f"{NOTICE},30 days\n"), (own.replace("30 days", ""), own):
        examples.faq(saved("in.csv", given), "draft.csv")
        examples.faq("draft.csv", "customer.csv", evidence=False)
        assert Path("customer.csv").read_text() == expected


def test_json_holds_no_quote_in_the_file_or_on_the_screen(knowing):
    knowing({"terms.txt": SECRET}).faq(questions(NOTICE), "draft.json")
    shown = cli("faq", "draft.json", "-o", "customer.json", "--no-evidence", "--json").stdout
    for text in shown, Path("customer.json").read_text():
        assert (json.loads(text)["results"][0]["Answer"], "terms.txt" in text) == ("30 days", False)


def test_a_table_that_is_quoted_in_a_cell_does_not_change_the_separator(cw):
    quoted = '"""| Ref | Question | Answer | Comments | Notes | Status |""\n""| 1 | Is it so? | Yes | | | |"""'
    Path("in.csv").write_text(f"Question,Answer,Source\nHow long is the notice period?,,{quoted}\n", "utf-8")
    assert [each.question for each in cw.preview("in.csv").questions] == ["How long is the notice period?"]
