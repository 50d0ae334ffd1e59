"""Tables as people lay them out, and questions for one cell."""

import shutil
from pathlib import Path

import pytest
from conftest import DATA, workbook
from loopback import writing
from samples import place_of, said, statements

from citewell import Citewell
from citewell.documents.dispatch import read_document
from citewell.errors import DocumentError

READ = ["Part: Bolt, Stock: 12, Place: Bay 1.", "Part: Nut, Stock: 50, Place: Bay 2."]


def sheet(rows, dress=lambda *_: None):
    return Path(workbook(rows, dress=dress)).read_bytes()


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("above", ["", "Stock list\n\n", "Stock list,,\nExported:,1 May,\n,,\n"])
@pytest.mark.parametrize("between", ["", "\n", "Part,Stock,Place\n"])
def test_a_csv_reads_the_same_however_it_is_laid_out(separator, above, between):
    text = f"{above}Part,Stock,Place\nBolt,12,Bay 1\n{between}Nut,50,Bay 2\n".replace(",", separator)
    assert said("csv", text)[-2:] == READ
    place = place_of("csv", text, "Part: Nut")
    assert (place["row"], place.get("section", "")[:10]) == (text.count("\n"), above[:10])


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Part;Price\nBolt;1,50\nNut;2,75\n", "Part: Nut, Price: 2,75."),
        ('sep=;\nPart;Note\nNut;"a|b;\nc"\n', "Part: Nut, Note: a|b; c."),
        ("Bolt,12,7\nNut,50,9\n", "Nut: 50, 9."),
        (",2023,2024\nSales,10,20\n", "Sales, 2023: 10, 2024: 20."),
        ("Who,Who,Pay\nFirst,Last,Net\nAnn,Lee,5\n", "Who First: Ann, Who Last: Lee, Pay Net: 5."),
        ("Part,Mass,Price\n,kg,EUR\nNut,2,5\n", "Part: Nut, Mass kg: 2, Price EUR: 5."),
        ("Part,Price,Tax\n,$,%\nNut,2,5\n", "Part: Nut, Price $: 2, Tax %: 5."),
        ("```csv\nPart,Price\nNut,2\n```\n", "Part: Nut, Price: 2."),
        ("Van,Miles\nTipper,900\n\nVan,Load\nTipper,15\n", "Van: Tipper, Load: 15."),
        ("Name,City\nAnn,Oslo\n", "Name: Ann, City: Oslo."),
        ("Name,City,Floor\nAnn,Oslo,2\nBo,,\n", "Name: Bo,"),
    ],
)
def test_separators_headers_and_gaps(text, last):
    assert said("csv", text)[-1] == last


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,B\nx,1\ny,2,500\nz,3\n", "row 3 has more"),
        ('A,B\nx,"1\ny,2\n', "pair up"),
        ("a,1\n" * 100_001, "100,000 rows"),
    ],
    ids=str.__len__,
)
def test_a_csv_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("csv", text.encode())


def test_a_sheet_with_merged_headers_two_tables_and_notes():
    def dress(book, form):
        form.merge_range("B3:C3", "Sales")
        form.merge_range("D3:E3", "Costs")
        form.write("B9", 0.25, book.add_format({"num_format": "0%"}))
        form.write("A13", "Void.", book.add_format({"font_strikeout": True}))
        hidden = book.add_worksheet("Old")
        hidden.write("A1", "Stale.")
        hidden.hide()

    rows = [
        ["Results"],
        [],
        [],
        ["Region", "Q1", "Q2", "Q1", "Q2"],
        ["North", 1, 2, 3, 4],
        [],
        ["Margins"],
        ["Region", "Margin"],
        ["North"],
        [],
        ["Not audited."],
    ]
    data = sheet(rows, dress)
    assert said("xlsx", data) == [
        "Results",
        "Region: North, Sales Q1: 1, Sales Q2: 2, Costs Q1: 3, Costs Q2: 4.",
        "Margins",
        "Region: North, Margin: 25%.",
        "Not audited.",
    ]
    assert place_of("xlsx", data, "25%") == {"sheet": "Form", "row": 9, "section": "Form > Margins"}
    assert read_document("xlsx", data).warnings == ["the hidden sheet Old was not read"]


def test_html_spans_and_a_caption():
    page = """<table><caption>Fees</caption><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>Month<th>Year
    <tr><td>Pro<td>5<td rowspan=2>50<tr><td>Team<td>6</table>"""
    assert said("html", page)[-1] == "Plan: Team, Price Month: 6, Price Year: 50."
    assert place_of("html", page, "Team") == {"section": "Fees"}


def test_a_long_row_is_never_cut():
    (row,) = statements("csv", f"Id,Text,Owner\nA1,{'Many words. ' * 300},Ann\n")
    assert (row.plain[:6], row.plain[-11:]) == ("Id: A1", "Owner: Ann.")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    orders = "".join(f"INV-{1000 + n},Client {n % 7},{100 + 3 * n},open\n" for n in range(120) if n != 43)
    (folder / "orders.csv").write_text(f"Invoice,Customer,Total,Status\n{orders}INV-1042-B,Zed,999,\n")
    staff = 'Ann Lee,Oslo,51000\nAnn Leeds,Rome,62000\n"Park, Jo",Bern,48000\nBo Wu,Graz,1\nBo Wu,Linz,2\n'
    (folder / "staff.csv").write_text(f"Name,City,Base salary\n{staff}")
    (folder / "states.md").write_text("| State | Stores |\n|-|-|\n| West Virginia | 4 |\n| Texas | 9 |")
    team = "Ben Ash,31000,Nora Quinn,204\nCleo Dart,28000,Ben Ash,205\n"
    (folder / "team.csv").write_text(f"Name,Bonus,Manager,Extension\n{team}")
    (folder / "flights.csv").write_text("From,To,Fare\nPisa,Riga,210\nRiga,Kiel,90\n")
    (folder / "sales.csv").write_text("Region,Rep,Sales\nNorth,Ida,100\n,Uwe,250\n")
    with Citewell(folder / ".home") as citewell:
        citewell.ingest(folder)
        yield citewell


@pytest.mark.parametrize(
    ("question", "text", "row"),
    [
        ("What is the total of invoice INV-1042?", "226", 44),
        ("status of inv-1099", "open", 100),
        ("Who is the customer for INV-1042-B?", "Zed", 121),
        ("Which invoice has a total of 130?", "INV-1010", 12),
        ("What is Ann Lee's salary?", "Base salary: 51000", 2),
        ("What is Ben Ash's bonus?", "31000", 2),
        ("Who is the manager of Ben Ash?", "Nora Quinn", 2),
        ("Whose extension is 205?", "Cleo Dart", 3),
        ("What is the fare from Pisa to Riga?", "210", 2),
        ("Which city is Jo Park in?", "Bern", 4),
    ],
)
def test_a_question_for_one_cell_gets_it_with_its_row(tables, question, text, row):
    answer = tables.ask(question)
    header, own = answer.claims[0].citations
    assert (answer.text, own.place.row, header.place.row) == (text, row, 1)
    assert own.quote.startswith("| ") and text.split(": ")[-1] in own.quote


@pytest.mark.parametrize(
    "question",
    [
        "What is the total of invoice INV-1043?",
        "What is the total of invoice INV-104?",
        "What is the total of invoice INV-1044-B?",
        "Is invoice INV-1043 open?",
        "What is the status of INV-1042-B?",
        "Which city is Ann Leed in?",
        "which city is anne lee in",
        "How many stores are in Virginia?",
        "How many stores are in east texas?",
        "What is Nora Quinn's bonus?",
        "What is the fare from Riga to Pisa?",
        "What are the sales for North?",
        "What is Ann Lee's net salary?",
        "What is Ann Lee's phone number?",
        "In which city was Ann Lee born?",
    ],
)
def test_a_neighbouring_row_or_column_is_no_answer(tables, question):
    assert tables.ask(question).text == "I don't know."


def test_a_relation_is_not_read_backwards(tables):
    assert tables.ask("Who does Ben Ash manage?").text != "Nora Quinn"


def test_rows_of_the_same_name_are_both_shown(tables):
    answer = tables.ask("Which city is Bo Wu in?")
    assert (answer.reason, sorted(lead.place.row for lead in answer.leads)) == ("conflict", [5, 6])
    assert "Several rows fit" in answer.text


def test_a_chat_model_cannot_answer_from_the_neighbouring_row(opened, server):
    server.script(Writing=writing("The total of invoice INV-1042 is 226."))
    citewell = opened({"orders.csv": "Invoice,Total\nINV-1042,226\nINV-1044,232\n"})
    assert citewell.ask("What is the total of invoice INV-1042?").status == "answered"
    assert citewell.ask("What is the total of invoice INV-1043?").status == "no_answer"


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shown")
    for name in "units.xlsx", "contracts.xlsx", "hidden.xlsx":
        shutil.copy(DATA / "faults" / name, folder)
    (folder / "staff.csv").write_text("Name,Salary,,City,Population\nAnn,51000,,Rome,2800000\nBo,62000,,Paris,2100000")
    (folder / "vans.csv").write_text("Van,Mileage\nTipper,#REF!\nLuton,900\n")
    with Citewell(folder / ".home") as citewell:
        citewell.ingest(folder)
        yield citewell


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the retention of Logs?", "6 months"),
        ("How long is the retention for Backups?", "35 days"),
        ("What is the zip code of Backups?", "02134"),
        ("Which product has a retention of 6 months?", "Logs"),
        ("Which product has the zip code 00501?", "Logs"),
        ("What is the fee of Acme?", "1,234.50 €"),
        ("What is the monthly price of Pro?", "$24"),
        ("What is the population of Paris?", "2100000"),
        ("What is the salary of Bo?", "62000"),
        ("What is the salary of Paris?", "I don't know."),
        ("What is the population of Bo?", "I don't know."),
        ("What is the internal cost of Pro?", "I don't know."),
        ("What is the monthly price of Enterprise?", "I don't know."),
        ("What is the value of Masked?", "I don't know."),
        ("What is the mileage of the Tipper?", "I don't know."),
    ],
)
def test_an_answer_is_what_the_sheet_shows(shown, question, text):
    assert shown.ask(question).text == text
