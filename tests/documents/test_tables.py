"""Tables as people lay them out."""

from pathlib import Path

import pytest
from conftest import workbook
from samples import place_of, said, statements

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
