"""PDFs as they are printed, and scans."""

import os

import pypdfium2
import pytest
from conftest import boxes_of, cli, pdf, require
from fpdf import FPDF
from samples import lines, picture, place_of, png, printed, said, saved

from citewell.documents import formats
from citewell.documents.composer import tidied
from citewell.documents.dispatch import read_document

LEFT = "Every visitor must wear", "a badge while they are", "in the building. Badges are", "returned at the desk when"
RIGHT = "the visit is over. Parking", "is free for all staff who", "arrive before nine."
SENTENCES = [
    "Every visitor must wear a badge while they are in the building.",
    "Badges are returned at the desk when the visit is over.",
    "Parking is free for all staff who arrive before nine.",
]
ROWS = [("Part", "Stock", "Place"), ("Bolt", "12", "Bay 1"), ("Nut", "50", "Bay 2")]
READ_ROWS = ["Part: Bolt, Stock: 12, Place: Bay 1.", "Part: Nut, Stock: 50, Place: Bay 2."]


@pytest.mark.parametrize("stored", [lambda text: text[1], lambda text: -text[0]], ids=["row by row", "right first"])
@pytest.mark.parametrize("offset", [0, 2])
def test_two_columns_are_read_one_after_the_other(stored, offset):
    page = sorted([*lines(20, 50, *LEFT), *lines(80, 50 + offset, *RIGHT)], key=stored)
    data = printed([(20, 35, "House rules for the whole of the building", 18), *page])
    assert said("pdf", data) == SENTENCES
    assert place_of("pdf", data, "Parking")["section"] == "House rules for the whole of the building"


@pytest.mark.parametrize("columns", [2, 3])
def test_justified_columns_give_whole_sentences(columns):
    document = FPDF()
    document.add_page()
    document.set_font("Helvetica", size=13)
    sentences = [*SENTENCES, "Telecommunications representatives need extraordinary authorisation."] * 30
    with document.text_columns(ncols=columns, gutter=6, text_align="J") as flow:
        flow.write(" ".join(sentences))
    assert said("pdf", bytes(document.output())) == sentences


def test_a_page_that_is_shown_turned_reads_the_same():
    document = pypdfium2.PdfDocument(printed([*lines(20, 50, *LEFT), *lines(80, 50, *RIGHT)]))
    document[0].set_rotation(90)
    assert said("pdf", saved(document)) == SENTENCES


def test_a_sentence_crosses_a_page_past_its_foot_and_head(knowing):
    def page(number, *body):
        return [(20, 12, "Larchway staff rules"), *body, (20, 285, f"Internal - Page {number} of 3")]

    note = 20, 270, "1 A footnote in small type.", 7
    data = printed(
        page(1, *lines(20, 250, *LEFT[:2], "in the building. The notice"), note),
        page(2, *lines(20, 30, "period is 30 days. The office", "opens at 8 am.")),
        page(3, (20, 30, "Pets stay at home.")),
    )
    assert said("pdf", data) == [
        SENTENCES[0],
        "The notice period is 30 days.",
        "The office opens at 8 am.",
        note[2],
        "Pets stay at home.",
        "Larchway staff rules",
        "Internal",
    ]
    cw = knowing({"rules.pdf": data})
    asked = "How long is the notice period?", "When does the office open?"
    assert [cw.ask(each).claims[0].citations[-1].place.page for each in asked] == [1, 2]
    assert cw.search("office opens", k=1)[0].place.page == 2


def test_facts_at_the_top_of_each_page_are_no_running_head():
    pages = [[(20, 15, f"Locker {number} is blue."), (20, 100, "More text.")] for number in range(1, 5)]
    assert sum("Locker" in each for each in said("pdf", printed(*pages))) == 4


def test_hyphens_and_ligatures_are_mended():
    page = lines(
        20, 50, "Our staff get reim-", "bursement for a self-", "locking door, e-mail and e-", "mail in mid-", "May."
    )
    assert said("pdf", printed(page)) == [
        "Our staff get reimbursement for a self-locking door, e-mail and e-mail in mid-May."
    ]
    assert tidied("oﬃce ﬁles") == "office files"


@pytest.mark.parametrize(
    ("before", "raised", "read"),
    [
        *(("$250", "1", "$250"), ("$10", "2", "$10"), ("30", "1", "30"), ("free", "12", "free"), ("5%", "2,3", "5%")),
        *(("10", "2", "10^2"), ("30 m", "2", "30 m^2"), ("10", "-3", "10^-3"), ("1", "st", "1st")),
    ],
)
def test_a_footnotes_mark_is_no_text_but_a_power_is(before, raised, read):
    document = FPDF()
    document.add_page()
    document.set_font("Helvetica", size=11)
    document.write_html(f"It is {before}<sup>{raised}</sup>, or $250¹ for 9 m².")
    assert said("pdf", bytes(document.output())) == [f"It is {read}, or $250 for 9 m²."]


@pytest.mark.parametrize("borders", ["ALL", "NONE", "HORIZONTAL_LINES"])
def test_a_tables_rows_keep_their_headers_and_title_on_every_page(borders):
    document = FPDF()
    document.add_page()
    document.set_font("Helvetica", size=11)
    document.cell(text="Table 1: Stock in May", new_x="LMARGIN", new_y="NEXT", h=12)
    with document.table(
        [*ROWS, *((f"Pin {n}", str(n), "Yard") for n in range(60))], borders_layout=borders, repeat_headings=0
    ):
        pass
    data = bytes(document.output())
    assert said("pdf", data)[1:3] == READ_ROWS
    assert place_of("pdf", data, "Part: Pin 59, Stock: 59, Place: Yard.") == {
        "page": 2,
        "section": "Table 1: Stock in May",
    }


def test_a_table_stored_column_by_column_with_a_wrapped_cell():
    columns = [lines(x, 50, *texts) for x, texts in zip((20, 60, 100), zip(*ROWS, strict=True), strict=True)]
    page = [
        *columns[2],
        (100, 65, "by the door"),
        *columns[0],
        *columns[1],
        (20, 80, "That is all that we have in stock today."),
    ]
    assert said("pdf", printed(page))[:2] == [READ_ROWS[0], "Part: Nut, Stock: 50, Place: Bay 2 by the door."]


def test_wrapped_cells_that_are_centred_stay_in_their_row():
    document = FPDF()
    document.add_page()
    document.set_font("Helvetica", size=11)
    rows = [
        ("Course", "Content", "Fee"),
        ("First aid", "Wounds,\nburns and\nchoking", "95"),
        ("Fire", "Exits", "70"),
        ("Ladders", "Safe\nangles", "60"),
    ]
    with document.table(
        rows, borders_layout="HORIZONTAL_LINES", v_align="M", padding=2, line_height=4.5, text_align="L"
    ):
        pass
    expected = [f"Course: {a}, Content: {' '.join(b.split())}, Fee: {c}." for a, b, c in rows[1:]]
    assert said("pdf", bytes(document.output())) == expected


def test_struck_text_is_not_read_but_underlined_text_is():
    document = FPDF()
    document.add_page()
    for style, text in ("U", "The charge is "), ("S", "25%"), ("", " 10%."):
        document.set_font("Helvetica", style, 11)
        document.write(text=text)
    assert said("pdf", bytes(document.output())) == ["The charge is 10%."]


@pytest.mark.slow
def test_a_protected_file_opens_with_its_password_which_is_not_stored(cw, write, home):
    folder = write({"pay.pdf": pdf(["Payday is Friday."], password="sesame77"), "open.pdf": pdf(["Free."])})
    os.utime(folder / "pay.pdf", (1e9, 1e9))
    assert "--password" in cw.ingest(folder).skipped[0].reason
    assert "password is wrong" in cw.ingest(folder, password="no").skipped[0].reason
    assert "1 added" in cli("ingest", folder, "--password", "sesame77").stdout
    assert cw.ingest(folder).unchanged == ["open.pdf", "pay.pdf"]
    assert cw.ask("Who is the mayor?").warnings == []
    assert not any(b"sesame77" in file.read_bytes() for file in home.rglob("*") if file.is_file())


SCANS = {
    "mixed.pdf": printed([(20, 50, "The office opens at nine.")], picture("The notice period", "is 30 days."), []),
    "sign.png": png(picture("The gate code is 4711.").rotate(90, expand=True)),
}


def test_scanned_pages_and_pictures_go_through_ocr(knowing):
    require("rapidocr")
    cw = knowing(SCANS)
    (citation,) = cw.ask("How long is the notice period?").claims[0].citations
    assert (citation.quote, citation.place.page) == ("The notice period is 30 days.", 2)
    assert "4711" in cw.ask("What is the gate code?").text


@pytest.mark.slow
def test_without_ocr_the_unread_pages_are_named_at_ingest_and_beside_a_refusal(cw, write, tmp_path, monkeypatch):
    require("rapidocr")
    folder = write(SCANS | {"scan.pdf": printed(picture("Some more words stand here."))})
    with monkeypatch.context() as patch:
        # The readers' process starts with this module, which hides the package as if it were not installed.
        (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
        patch.syspath_prepend(tmp_path)
        patch.setattr(formats, "has_ocr", lambda: False)
        report = cw.ingest(folder)
        assert report.warnings[0].startswith("mixed.pdf: no text layer on page 2, which")
        assert [source for source, reason in report.skipped if ".[ocr]" in reason] == ["scan.pdf", "sign.png"]
        warnings = cw.ask("How long is the notice period?").warnings
        assert warnings == [*report.warnings, *(": ".join(each) for each in report.skipped)]
    report = cw.ingest(folder)
    assert (report.updated, report.added) == (["mixed.pdf"], ["scan.pdf", "sign.png"])
    assert cw.ask("Who is the mayor?").warnings == []


def typed(*texts, pitch=5):
    document = FPDF()
    document.add_page()
    document.set_font("Courier", size=11)
    for at, text in enumerate(texts):
        document.text(20, 40 + pitch * at, text)
    return bytes(document.output())


RECEIPT = typed(
    "CORNER MARKET",
    "--------------------------------",
    "Milk 2L                    2.49",
    "Organic wholemeal loaves   7.98",
    "Free range eggs, two dozen 9.10",
    "Subtotal                  19.57",
    "Sales tax at the till (8.5%) 1.66",
    "TOTAL                     21.23",
    "thank you for shopping with us",
)


def test_a_receipt_keeps_each_amount_with_its_label(knowing):
    assert [each.replace(":", "").rstrip(".") for each in said("pdf", RECEIPT)][-7:-1] == [
        *("Milk 2L 2.49", "Organic wholemeal loaves 7.98", "Free range eggs, two dozen 9.10"),
        *("Subtotal 19.57", "Sales tax at the till (8.5%) 1.66", "TOTAL 21.23"),
    ]
    assert "21.23" in knowing({"receipt.pdf": RECEIPT}).ask("What is the total?").text


def test_a_receipts_first_line_is_no_header():
    data = typed("Server          Ann", "Subtotal      15.50", "Tax (8.5%)     1.32")
    assert said("pdf", data) == ["Server: Ann", "Subtotal: 15.50.", "Tax (8.5%): 1.32."]


def test_invoices_that_are_numbered_in_turn_keep_their_numbers():
    pages = [[(20, 15, f"Invoice no. {number}"), (20, 100, "Pay soon.")] for number in (1041, 1042, 1043)]
    assert read_document("pdf", printed(*pages)).text.split("\n\n")[::2] == [
        "Invoice no. 1041",
        "Invoice no. 1042",
        "Invoice no. 1043",
    ]


@pytest.mark.parametrize("dot", [".", ". ", "_"])
def test_a_price_list_has_no_leading_dots(dot):
    prices = {"Soup": "$4.50", "Bread and butter": "$2.00", "Tea": "$1.25"}
    data = typed(*((name + dot * 30)[:30] + price for name, price in prices.items()))
    assert said("pdf", data) == [f"{name}: {price}." for name, price in prices.items()]


def test_an_invoices_totals_do_not_stand_under_its_headers():
    rows = [("Item", "Qty", "Price", "Amount"), ("Bolts", "10", "2.00", "20.00"), ("Nuts", "5", "1.00", "5.00")]
    rows += [("", "", "VAT", "5.00"), ("", "", "Total", "30.00")]
    page = [(20 + 40 * at, 50 + 6 * down, cell) for down, row in enumerate(rows) for at, cell in enumerate(row)]
    assert said("pdf", printed(page))[1:] == [
        "Item: Nuts, Qty: 5, Price: 1.00, Amount: 5.00.",
        "VAT: 5.00",
        "Total: 30.00",
    ]


def test_a_transcript_with_line_numbers_stays_prose():
    spoken = [
        *("     Q.   Where were you on the night of", "the fourth of May?"),
        *("     A.   I was at the warehouse on Dock", "Street until about nine."),
        *(
            "          MR. SMITH:  Objection.  Asked and",
            "answered.",
            "     Q    Who else was there?",
            "     A    Nobody.",
        ),
    ]
    data = typed(*(f"{number:>2}   {line}" for number, line in enumerate(spoken, 1)), pitch=9)
    assert read_document("pdf", data).text.split("\n\n") == [
        "Q. Where were you on the night of the fourth of May?",
        "A. I was at the warehouse on Dock Street until about nine.",
        *("MR. SMITH: Objection. Asked and answered.", "Q Who else was there?", "A Nobody."),
    ]


@pytest.mark.parametrize(("x", "step"), [(10, 1), (10, 5), (100, 1)])
def test_a_pleading_with_line_numbers_stays_prose_and_its_quote_is_marked(x, step):
    numbers = [(x, 45 + 5 * number, str(number)) for number in range(step, 22, step)]
    data = printed(sorted([*numbers, *lines(20, 50, *(LEFT + RIGHT) * 3)], key=lambda each: each[1]))
    assert said("pdf", data) == SENTENCES * 3
    assert len(boxes_of(data, SENTENCES[0])) >= 3


def test_a_tables_own_row_numbers_stay():
    rows = [("No", "Part", "Place"), *((str(n), f"pin of size {n}", "Yard") for n in range(1, 12))]
    page = [(20 + 40 * at, 50 + 6 * down, cell) for down, row in enumerate(rows) for at, cell in enumerate(row)]
    assert said("pdf", printed(page))[-1] == "No: 11, Part: pin of size 11, Place: Yard."
