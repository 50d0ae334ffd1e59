"""One list of questions, asked of each document alone."""

import json
from pathlib import Path

import openpyxl
import pytest
from conftest import cli

from citewell import CitewellError

FEE, PETS = "What is the monthly rent?", "Are pets allowed?"
LEASES = {
    "lease.md": "The monthly rent is $400. Pets are allowed.",
    "old/lease.md": "The monthly rent is $900. Pets are not allowed.",
    "=[1].md": "The garden is mown in May.",
}


@pytest.fixture
def leases(knowing):
    Path("list.txt").write_text(f"{FEE}\n{PETS}\n")
    return knowing(LEASES)


def test_each_document_answers_for_itself_alone(leases):
    leases.faq("list.txt", "out.json", each_document=True)
    results = json.loads(Path("out.json").read_bytes())["results"]
    assert [(each["document"], each["faqQuestion"], each["Answer"].partition(".")[0]) for each in results] == [
        ("=[1].md", 1, "-"),
        ("=[1].md", 2, "-"),
        ("lease.md", 1, "$400"),
        ("lease.md", 2, "Yes"),
        ("old/lease.md", 1, "$900"),
        ("old/lease.md", 2, "No"),
    ]


def test_the_workbook_is_a_grid_whose_cells_lead_to_their_quotes(leases):
    book = openpyxl.load_workbook(leases.faq("list.txt", each_document=True).output)
    grid, quotes = book.worksheets
    assert [*grid.values][1:] == [
        ("=[1].md", "Nothing found", "Nothing found"),
        ("lease.md", "$400", "Yes"),
        ("old/lease.md", "$900", "No"),
    ]
    assert grid["A2"].data_type == "s"
    (line,) = quotes[grid["C4"].hyperlink.location.partition("!")[2]]
    assert "“Pets are not allowed.” — old/lease.md" in line[-2].value


def test_without_evidence_no_quote_is_named(leases):
    leases.faq("list.txt", "out.csv", each_document=True, evidence=False)
    assert Path("out.csv").read_text("utf-8-sig").splitlines()[0] == "Document,Ref,Question,Status,Answer"
    assert openpyxl.load_workbook(leases.faq("list.txt", each_document=True, evidence=False).output).sheetnames == [
        "Checklist"
    ]


def test_a_run_carries_on_and_asks_only_what_is_new(leases, tmp_path):
    leases.faq("list.txt", each_document=True)
    (tmp_path / "new.md").write_text("The monthly rent is $50.")
    leases.ingest(tmp_path / "new.md")
    assert "Taken from an earlier run: 6 rows" in leases.faq("list.txt", each_document=True).warnings[0]


@pytest.mark.slow
def test_the_command_narrows_by_source(write):
    docs = write(LEASES)
    Path("list.txt").write_text(FEE)
    result = cli("faq", "list.txt", "--each-document", "--source", "old", "--docs", docs, "--json")
    assert [(each["document"], each["Answer"]) for each in json.loads(result.stdout)["results"]] == [
        ("old/lease.md", "$900")
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sources": "old"}, "Give both"),
        ({"each_document": True, "sources": "none"}, "No document matches"),
        ({"each_document": True, "closed_book": True}, "closed book"),
        ({"each_document": True, "output": "out.docx"}, "End its name"),
    ],
)
def test_what_cannot_be_done_is_named(leases, options, cause):
    with pytest.raises(CitewellError, match=cause):
        leases.faq("list.txt", **options)
