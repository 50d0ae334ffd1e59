"""Word, PowerPoint, HTML, mail and EPUB."""

from email.message import EmailMessage

import docx
import pptx
import pytest
from conftest import pdf
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from samples import place_of, said, saved, zipped

from citewell.documents.dispatch import read_document
from citewell.errors import DocumentError

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*paragraphs):
    document = docx.Document()
    for inside in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {W}>{inside}</w:p>"))
    return document


def test_a_fact_deep_in_a_word_file_is_cited_by_heading_and_cells_stay_apart(knowing):
    document = docx.Document()
    for number in range(30):
        document.add_heading(f"Part {number}", 1)
        document.add_paragraph(f"Crew {number} sweeps the east hall.")
    document.add_heading("Travel", 1)
    document.add_heading("Mileage", 2)
    document.add_paragraph("The mileage rate is 45 cents.")
    for row, texts in zip(
        document.add_table(2, 3).rows, [("Item", "Boxes", "Price"), ("Paper", "12", "50")], strict=True
    ):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    cw = knowing({"rules.docx": saved(document)})
    place = cw.ask("What is the mileage rate?").claims[0].citations[0].place
    assert (place.section, place.page) == ("Travel > Mileage", None)
    assert cw.ask("What is the price of paper?").text == "50"


def test_tracked_changes_are_read_as_accepted_and_hidden_text_is_not_read():
    deleted = '<w:del w:id="1"><w:r><w:delText>14</w:delText></w:r></w:del>'
    moved = f'<w:moveFrom w:id="3">{run("Moved. ")}</w:moveFrom>'
    hidden, struck = run("Secret. ", "<w:vanish/>"), run("or 60 ", "<w:strike/>")
    first = f'{moved}{hidden}{run("Refunds take ")}{deleted}<w:ins w:id="2">{run("30 ")}</w:ins>{struck}{run("days.")}'
    second = f'<w:moveTo w:id="4">{run("Moved.")}</w:moveTo>'
    assert said("docx", saved(word(first, second))) == ["Refunds take 30 days.", "Moved."]


def test_text_that_a_style_hides_is_not_read():
    document = word(run("Shown."))
    document.styles.add_style("Internal", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_paragraph("We would accept less.", "Internal")
    assert said("docx", saved(document)) == ["Shown."]


def test_text_boxes_fields_and_content_controls_are_read_once():
    box = f"<w:txbxContent><w:p>{run('In the box.')}</w:p></w:txbxContent>"
    old = f'<w:pict><v:shape xmlns:v="urn:schemas-microsoft-com:vml"><v:textbox>{box}</v:textbox></v:shape></w:pict>'
    both = (
        '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f'<mc:Choice Requires="wps"><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback>{old}</mc:Fallback>'
        "</mc:AlternateContent>"
    )
    field = f'{run("See section ")}<w:fldSimple w:instr="REF a">{run("4")}</w:fldSimple>{run(".")}'
    control = f"<w:sdt><w:sdtContent>{run('Chosen.')}</w:sdtContent></w:sdt>"
    document = word(f"<w:r>{both}</w:r>", f"<w:r><w:drawing>{box}</w:drawing></w:r>", field, control)
    assert said("docx", saved(document)) == ["In the box.", "In the box.", "See section 4.", "Chosen."]


def test_a_footnote_follows_its_paragraph():
    document = word(run("Notice is 30") + '<w:r><w:footnoteReference w:id="2"/></w:r>' + run(" days."), run("Later."))
    notes = f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run("Interns give a week.")}</w:p></w:footnote></w:footnotes>'
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    document.part.relate_to(part, f"{RELATIONS}/footnotes")
    assert said("docx", saved(document)) == ["Notice is 30 days.", "Interns give a week.", "Later."]


def test_nested_lists_and_a_templates_own_headings_are_kept():
    document = docx.Document()
    document.styles.add_style("Policy Title", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles[
        "Heading 1"
    ]
    for text, style in [
        ("Rules", "Policy Title"),
        ("Staff must not:", None),
        ("share:", "List Bullet"),
        ("badges", "List Bullet 2"),
        ("smoke", "List Bullet"),
    ]:
        document.add_paragraph(text, style)
    assert said("docx", saved(document))[2:] == ["Staff must not: share: badges", "Staff must not: smoke"]
    assert place_of("docx", saved(document), "smoke") == {"section": "Rules"}


def test_slides_give_their_numbers_tables_charts_and_notes():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text, first.placeholders[1].text = "Goals", "Grow sales\nOpen in Oslo"
    first.notes_slide.notes_text_frame.text = "The budget is secret."
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "We ship in May."
    table = second.shapes.add_table(2, 3, 0, 10**6, 10**6, 10**6).table
    for cell, text in zip(table.iter_cells(), ["Team", "Lead", "Size", "Red", "Ann", "4"], strict=True):
        cell.text = text
    chart = CategoryChartData()
    chart.categories = ["North", "South"]
    chart.add_series("Sales", [1.5, 2])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 5 * 10**6, 9, 9, chart)
    hidden = deck.slides.add_slide(deck.slide_layouts[1])
    hidden.shapes.title.text = "Scrapped"
    hidden.element.set("show", "0")
    for left, top, text in (0, 2, "37"), (1, 2, "9"), (0, 3, "Stores"), (1, 3, "Depots"):
        second.shapes.add_textbox(left * 10**6, top * 10**6, 9, 9).text = text
    data = saved(deck)
    assert {"37: Stores", "Scrapped"} & {*said("pptx", data)} == {"37: Stores"}
    assert read_document("pptx", data).warnings == ["the hidden slide 3 was not read"]
    assert place_of("pptx", data, "Oslo") == place_of("pptx", data, "budget") == {"slide": 1, "section": "Goals"}
    assert place_of("pptx", data, "May") == {"slide": 2}
    assert {"Team: Red, Lead: Ann, Size: 4.", "Category: North, Sales: 1.5."} <= {*said("pptx", data)}


def test_a_saved_page_keeps_all_of_its_text_and_none_of_its_surroundings():
    page = """<title>Guide</title><style>.a, .off {display: none}</style><nav>Home</nav><p hidden>Old.</p>
    <p class="off">Gone.</p><p style="text-decoration: line-through">Void.</p>
    <div>Costs <del>$5</del> $7<sup><a href="#n">1</a></sup> for 10<sup>2</sup> units.</div>
    <dl><dt>RTO</dt><dd>Time to recover.</dd></dl>
    <table><tr><td><h2>Layout</h2><p>Framed.</p></td><td>Aside.</td></tr></table>"""
    assert said("html", page) == ["Costs $7 for 10^2 units.", "RTO: Time to recover.", "Framed.", "Aside."]
    assert place_of("html", page, "Framed") == {"section": "Guide > Layout"}


def test_a_mail_is_read_with_its_attachments():
    inner, mail = EmailMessage(), EmailMessage()
    inner["Subject"] = "Keys"
    inner.set_content("The key is under the mat.")
    mail["Subject"], mail["From"] = "Café move", "Ann <ann@example.org>"
    mail.set_content("Hi Bo,\n\n> The café opens\n> on Monday.\n\nBring:\n- cups\n- tea\n", charset="cp1252")
    mail.add_attachment(pdf(["Cover."], ["The rent is 900 euros."]), "application", "pdf", filename="lease.pdf")
    mail.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    mail.add_attachment(inner)
    data = mail.as_bytes()
    assert {"From: Ann <ann@example.org>", "The café opens on Monday.", "Bring: tea"} <= {*said("eml", data)}
    assert place_of("eml", data, "rent") == {"page": 2, "section": "lease.pdf"}
    assert place_of("eml", data, "mat") == {"section": "Keys.eml > Keys"}
    assert "setup.exe was not read" in read_document("eml", data).warnings[0]


def test_a_quoted_earlier_mail_is_cited_as_such():
    mail = "Subject: Van\n\nIt now comes in May.\n\n-----Original Message-----\n\nIt comes in March.\n"
    assert [place_of("eml", mail, month)["section"] for month in ("May", "March")] == ["Van", "Van > Earlier message"]


@pytest.mark.parametrize(("reply", "is_given"), [("Thanks, Bo.", True), ("Correction: make that 21 March.", False)])
def test_a_reply_that_corrects_the_earlier_mail_sets_it_aside(knowing, reply, is_given):
    mail = f"Subject: Van\n\n{reply}\n\nOn 1 March, Bo wrote:\n> The van will be delivered on 14 March.\n"
    assert ("14 March" in knowing({"van.eml": mail}).ask("When will the van be delivered?").text) == is_given


def book(**more):
    chapter = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    )
    items = "".join(f'<item id="{n}" href="{n}%20.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    spine = '<spine><itemref idref="b"/><itemref idref="a"/></spine>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
            "o/p.opf": f"<package><title>Tides</title><manifest>{items}</manifest>{spine}</package>",
            "o/a .xhtml": chapter.format('<h1>Two</h1><p>It <span class="pagenum">7</span>ebbs.</p>'),
            "o/b .xhtml": chapter.format("<h1>One</h1><p>It&nbsp;flows &amp; <a id='x'/>rises.</p>"),
            **more,
        }
    )


def test_a_book_is_read_in_the_order_of_its_spine():
    assert said("epub", book()) == ["It flows & rises.", "It ebbs."]
    assert place_of("epub", book(), "ebbs") == {"section": "Tides > Two"}


@pytest.mark.parametrize(
    ("format_name", "data", "cause"),
    [
        ("epub", book(**{"META-INF/encryption.xml": '<e><CipherReference URI="o/a .xhtml"/></e>'}), "DRM"),
        ("docx", b"\xd0\xcf\x11\xe0" + bytes(600), "password, or in an old"),
        ("eml", b"Just some words.", "not a mail"),
        *((name, b"PK junk", "damaged") for name in ("docx", "pptx", "xlsx", "epub", "image")),
        *(
            (name, zipped({"big.xml": bytes(60_000_000)}), "unpacks to 60 MB")
            for name in ("docx", "pptx", "xlsx", "epub")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(format_name, data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document(format_name, data)
