"""A document as it is shown, and a quote's place on its page."""

import io

import pytest
from conftest import pdf, require
from fpdf import FPDF
from PIL import Image

from citewell.documents.dispatch import read_document
from citewell.documents.display import Display, parts_of
from citewell.documents.pdf.locating import Located
from citewell.documents.pdf.pictures import Pages


def shown(format_name, text, part=0, quote=""):
    outline = read_document(format_name, text.encode())
    start = outline.text.find(quote)

    def written(run):
        return "".join([*(f"<{style}>" for style in run.styles), "^" * len(run.marks), run.text])

    return [
        (piece.kind, piece.label, piece.depth, ["".join(map(written, cell)) for cell in piece.cells])
        for piece in Display(outline, [(start, start + len(quote))]).pieces(parts_of(outline)[part])
    ]


def test_markdown_is_shown_without_its_marks():
    text = "# A *title*\n\n<!-- hidden -->\n\n"
    text += "It is **very [far](http://x)** &amp; ~~near~~.\n\n1. One\n   - `two`\n\n## End"
    assert shown("markdown", text, quote="is **very") == [
        ("heading", "", 0, ["A title"]),
        ("paragraph", "", 0, ["It ^is <strong>^very<strong> <link><strong>far & <struck>near."]),
        ("item", "1.", 0, ["One"]),
        ("item", "•", 1, ["<code>two"]),
        ("heading", "", 1, ["End"]),
    ]


def test_markdowns_quotations_and_indented_code_keep_their_look():
    assert shown("markdown", "> Be kind.\n\nRun this.\n\n    if x:\n        go()\n") == [
        ("quote", "", 0, ["Be kind."]),
        ("paragraph", "", 0, ["Run this."]),
        ("code", "", 0, ["    if x:\n        go()"]),
    ]


def test_plain_text_keeps_what_looks_like_marks_and_every_box():
    assert shown("text", "Use **3*4** <b>now</b>.\n\n☐ Yes ☑ No")[0][3] == ["Use **3*4** <b>now</b>.\n\n☐ Yes ☑ No"]


def test_a_tables_header_is_repeated_in_each_part_and_an_empty_cell_keeps_its_column():
    table = "Name,Note,Size\n" + "".join(f"Item {number},,a|b\n" for number in range(200))
    assert shown("csv", table, part=1)[:2] == [
        ("header", "1", 0, ["Name", "Note", "Size"]),
        ("row", "121", 0, ["Item 119", " ", "a|b"]),
    ]


def test_equal_cells_of_a_table_that_is_stored_by_columns_are_found_in_their_own_row():
    rows = [("Company", "Kind", "Jobs"), *((f"Firm {name}", "Closure Permanent", "12") for name in "ABCDEF")]
    document = FPDF(unit="pt", format=(600, 1000))
    document.add_page()
    document.set_font("Helvetica", size=10)
    for column in range(3):
        for number, row in enumerate(rows):
            document.text(50 + 150 * column, 105 + 20 * number, row[column])
    text = "\n".join(" | ".join(row) for row in rows)
    lines = [(text.index(row[0]), text.index(row[0]) + len(" | ".join(row))) for row in rows]
    located = Located(text, lines, Pages(bytes(document.output()), is_pdf=True).printed_letters(1))
    levels = [[round((box[1] + box[3]) * 25) for box in located.boxes(line)] for line in lines]
    assert levels == [[5 + number] * 3 for number in range(len(rows))]


@pytest.mark.slow
@pytest.mark.parametrize("turn", [0, 90, 270])
def test_a_quote_is_found_on_a_scan_whichever_way_it_lies(turn):
    require("rapidocr")
    said = "Tickets are sold on board.", "The ferry leaves at noon."
    page = Image.open(io.BytesIO(Pages(pdf(said), is_pdf=True).png(1))).crop((0, 0, 600, 250))
    page.rotate(turn, expand=True).save(scan := io.BytesIO(), "PNG")
    text, pages = "\n".join(said), Pages(scan.getvalue(), is_pdf=False)
    boxes = Located(text, [(0, len(text))], pages.scanned_letters(1)).boxes((len(said[0]), len(text)))
    picture = Image.open(io.BytesIO(pages.png(1))).convert("L")
    for left, top, right, bottom in boxes:
        edges = left * picture.width, top * picture.height, right * picture.width, bottom * picture.height
        picture.paste(255, [round(edge) + margin for edge, margin in zip(edges, (-12, -12, 12, 12), strict=True)])
    ink = picture.rotate(-turn, expand=True).point(lambda shade: shade < 100).getbbox()
    assert (ink[3] - ink[1] < 30, ink[1] < 100) == (True, True)
