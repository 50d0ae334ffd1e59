"""Questions for one cell of a table."""

import shutil

import pytest
from conftest import DATA
from loopback import writing

from citewell import Citewell


@pytest.fixture(scope="module")
def tables(examples, tmp_path_factory):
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
    assert tables.ask("Who does Ben Ash manage?").text == "I don't know."


def test_rows_of_the_same_name_are_both_shown(tables):
    answer = tables.ask("Which city is Bo Wu in?")
    assert (answer.reason, sorted(lead.place.row for lead in answer.leads)) == ("conflict", [5, 6])
    assert "Several rows fit" in answer.text


@pytest.mark.parametrize(("phone", "text"), [("", "I don't know."), ("555 0100", "Several rows fit")])
def test_a_blank_cell_is_no_answer_and_hides_no_second_row(knowing, phone, text):
    cw = knowing({"a.csv": f"Name,Team,Phone\nAnn Lee,Sales,{phone}\nAnn Lee,Legal,TBD\nBo Wu,Legal,555 0101\n"})
    assert text in cw.ask("What is the phone of Ann Lee?").text


def test_a_sentence_settles_what_rows_leave_open(knowing):
    rows = "Plan,Country,Price\nPro,Japan,$30\nPro,Brazil,$18\n"
    cw = knowing({"a.md": "The price of the Pro plan is $24.", "b.csv": rows})
    assert cw.ask("What is the price of the Pro plan?").text == "$24"


def test_a_chat_model_cannot_answer_from_the_neighbouring_row(opened, server):
    server.script(Writing=writing("The total of invoice INV-1042 is 226."))
    citewell = opened({"orders.csv": "Invoice,Total\nINV-1042,226\nINV-1044,232\n"})
    assert citewell.ask("What is the total of invoice INV-1042?").status == "answered"
    assert citewell.ask("What is the total of invoice INV-1043?").status == "no_answer"


@pytest.fixture(scope="module")
def shown(examples, tmp_path_factory):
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
