"""A PDF's fields and boxes, and what is struck out, covered or hidden on its page."""

import io
import subprocess

import pypdfium2
import pytest
from conftest import DATA, boxes_of, require
from PIL import Image, ImageDraw, ImageFont
from samples import png, printed, said, saved

from citewell.documents.dispatch import read_document
from citewell.documents.pdf.pictures import Pages
from citewell.errors import DocumentError

FORM = (DATA / "faults/form.pdf").read_bytes()
FONTS = "/Font<<{}>>".format(
    "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>"
        for key, name in {"F": "Helvetica", "Z": "ZapfDingbats", "S": "Symbol"}.items()
    )
    + "/W<</Type/Font/Subtype/TrueType/BaseFont/Wingdings-Regular/Encoding/WinAnsiEncoding"
    + f"/FirstChar 32/LastChar 255/Widths[{'800 ' * 224}]>>"
)


def stream(content, keys=""):
    return f"<<{keys}/Length {len(content)}>>stream\n{content}\nendstream"


def page(*content, annotations=(), more=(), keys="", catalog="", form="", resources="", is_listed=True):
    """The objects in `more` are numbered from 5."""
    numbers = " ".join(f"{5 + len(more) + at} 0 R" for at in range(len(annotations)))
    fields = f"/AcroForm<</Fields[{numbers}]/DA(/F 11 Tf 0 g)/DR<<{FONTS}>>{form}>>" * is_listed
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{fields if annotations or form else ''}{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[{numbers}]{keys}"
        f"/Resources<<{FONTS}{resources}>>>>",
        stream("\n".join(content)),
        *more,
        *(f"<</Type/Annot{each}>>" for each in annotations),
    ]
    body, offsets = "%PDF-1.7\n", ""
    for number, each in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{offsets}"
    return f"{body}{table}trailer<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(body)}\n%%EOF".encode(
        "latin-1"
    )


def text(x, y, words, font="F", before=""):
    return f"q {before} BT /{font} 11 Tf {x} {y} Td ({words}) Tj ET Q"


def appearance(content, width=150):
    return stream(content, f"/Subtype/Form/BBox[0 0 {width} 16]/Resources<<{FONTS}>>")


def field(x, y, keys, kind="Tx", width=150, height=16):
    return f"/Subtype/Widget/FT/{kind}/T(f{x}-{y})/Rect[{x} {y - 4} {x + width} {y - 4 + height}]{keys}"


def stored(data, format_name="pdf"):
    return [line for line in read_document(format_name, data).text.splitlines() if line]


def test_a_filled_form_has_its_values_and_boxes_beside_their_labels():
    assert stored(FORM)[1:] == [
        "Company name: Larchway Ltd",
        "Backup retention in days: 35",
        "☑ We encrypt customer data at rest.",
        "☐ We hold an ISO 27001 certificate.",
    ]


def test_a_fields_value_is_answered(knowing):
    assert "35" in knowing({"form.pdf": FORM}).ask("What is the backup retention in days?").text


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_flattened_form_reads_as_the_form_did(degrees):
    document = pypdfium2.PdfDocument(FORM)
    document.init_forms()
    document[0].flatten()
    document[0].set_rotation(degrees)
    flat = stored(saved(document))
    assert flat[-2:] == stored(FORM)[-2:]
    assert "Backup retention in days: 35" in flat or "| Backup retention in days: | 35 |" in flat


@pytest.mark.parametrize("keys", ["", "/Rotate 90", "/CropBox[20 300 580 780]"])
def test_every_kind_of_field_is_read_as_it_shows(keys):
    labels = "Name", "Fax", "Country", "Regions", "Rate", "PIN:", "Reference:", "Signature"
    annotations = [
        field(200, 700, "/V<FEFF005A006F00EB>"),
        field(200, 675, ""),
        field(200, 650, "/Ff 131072/Opt[[(de)(Germany)][(fr)(France)]]/V(fr)", "Ch"),
        field(200, 625, "/Ff 2097152/Opt[(North)(South)(West)]/V[(North)(West)]", "Ch"),
        field(200, 600, "/V(0.085)/AA<</F<</S/JavaScript/JS(AFPercent_Format(1,0))>>>>/AP<</N 5 0 R>>"),
        field(200, 575, "/Ff 8192/V(4711)"),
        field(200, 550, "/F 2/V(internal)"),
        field(200, 525, "", "Sig"),
        field(400, 500, "/Ff 65536/MK<</CA(Submit)>>", "Btn"),
    ]
    content = [text(50, 700 - 25 * at, label) for at, label in enumerate(labels)]
    assert stored(page(*content, annotations=annotations, more=[appearance(text(2, 4, "8.5%"))], keys=keys)) == [
        *("Name: Zoë", "Fax: ____", "Country: France", "Regions: North, West", "Rate: 8.5%"),
        *("PIN:", "Reference:", "Signature: ____"),
    ]


@pytest.mark.parametrize("is_listed", [True, False], ids=["a form", "merged into another file"])
def test_radio_buttons_stay_with_their_question(is_listed):
    content, buttons = [], []
    for y, question, states in (700, "MFA enforced?", ("Off", "No")), (682, "Logs kept?", ("Yes", "Off")):
        content += [text(50, y, question), text(220, y, "Yes"), text(300, y, "No")]
        buttons += [
            field(x, y + 2, f"/Ff 32768/AS/{state}", "Btn", 12, 12) for x, state in zip((203, 283), states, strict=True)
        ]
    expected = ["MFA enforced? ☐ Yes ☑ No", "Logs kept? ☑ Yes ☐ No"]
    assert stored(page(*content, annotations=buttons, is_listed=is_listed)) == expected


@pytest.mark.parametrize("form", ["", "/NeedAppearances true"])
def test_a_box_with_no_appearance_goes_by_its_value(form):
    boxes = [field(50, y, value, "Btn", 12, 12) for y, value in ((702, "/V/Yes"), (682, "/V/Off"), (662, ""))]
    labels = text(68, 700, "Encrypted"), text(68, 680, "Certified"), text(68, 660, "Audited")
    assert stored(page(*labels, annotations=boxes, form=form)) == ["☑ Encrypted", "☐ Certified", "☐ Audited"]


def test_labels_may_stand_above_their_fields_or_around_them():
    content = [
        *(text(50, 716, "First name"), text(250, 716, "Last name"), text(50, 680, "Town"), text(250, 680, "Phone")),
        *(text(50, 620, "Backups are kept for"), text(190, 620, "days after closing.")),
        *(text(50, 580, "Describe your recovery plan:"), text(50, 480, "Owner: ______________________")),
    ]
    annotations = [
        *(field(50, 700, "/V(Ann)"), field(250, 700, "/V(Lee)"), field(50, 664, "/V(Oslo)"), field(250, 664, "")),
        field(155, 620, "/V(35)", width=30),
        field(50, 520, r"/Ff 4096/V(We restore from tape.\rIt takes a day.)", width=400, height=58),
        field(88, 480, "/V(Bo)"),
        field(50, 400, "/V(12)/TU(Seats)"),
    ]
    assert stored(page(*content, annotations=annotations)) == [
        *("First name: Ann", "Last name: Lee", "Town: Oslo", "Phone: ____"),
        "Backups are kept for 35 days after closing.",
        *("Describe your recovery plan: We restore from tape. It takes a day.", "Owner: Bo", "Seats: 12"),
    ]


def test_fields_in_a_table_keep_their_headers():
    content = [text(x, 716, header) for x, header in ((50, "Part"), (200, "Stock"), (350, "Place"))]
    rows = {698: ("Bolt", "12", "Bay 1"), 680: ("Nut", "50", "Bay 2")}
    cells = [field(50 + 150 * at, y, f"/V({row[at]})", width=148) for y, row in rows.items() for at in range(3)]
    assert said("pdf", page(*content, annotations=cells)) == [
        "Part: Bolt, Stock: 12, Place: Bay 1.",
        "Part: Nut, Stock: 50, Place: Bay 2.",
    ]


def test_a_form_in_a_ruled_grid_has_no_header():
    grid = [f"{x} {y} 120 30 re S" for x in (50, 170, 290, 410) for y in (690, 660, 630)]
    labels = [
        text(55, 700, "Name"),
        text(295, 700, "Town"),
        text(55, 678, "Days that backups"),
        text(55, 665, "are kept"),
    ]
    labels += [text(295, 670, "Fax"), text(55, 640, "Insured?"), text(190, 640, "Yes"), text(310, 640, "No")]
    values = {(172, 700): "Ann", (412, 700): "Oslo", (172, 670): "35", (412, 670): ""}
    fields = [field(*place, f"/V({value})", width=116) for place, value in values.items()]
    fields += [field(x, 642, f"/AS/{state}", "Btn", 12, 12) for x, state in ((174, "Off"), (294, "On"))]
    assert stored(page(*grid, *labels, annotations=fields)) == [
        *("Name: Ann", "Town: Oslo", "Days that backups are kept: 35", "Fax: ____", "Insured? ☐ Yes ☑ No"),
    ]


FRAME = "50 {y} 10 10 re S "
SIDES = "50 {y} 10 .5 re f 50 {y} .5 10 re f 59.5 {y} .5 10 re f q 1 0 0 1 0 9.5 cm 50 {y} 10 .5 re f Q "
AT = "q 1 0 0 1 50 {y} cm "


@pytest.mark.parametrize(
    ("empty", "ticked"),
    [
        (FRAME, FRAME + AT + "2 5 m 4 2 l 8 8 l S Q"),
        (FRAME, FRAME + AT + "2 5 m 4 2 l 13 14 l S Q"),
        (SIDES, SIDES + AT + "0 0 m 10 10 l S 0 10 m 10 0 l S Q"),
        (FRAME, "50 {y} 10 10 re B"),
        (FRAME, FRAME + AT + text(1.5, 1, "X") + " Q"),
        (FRAME, FRAME + AT + text(0.5, 1, "4", "Z") + " Q"),
        *((text(50, "{y}", a, font), text(50, "{y}", b, font)) for a, b, font in ("\xa8\xfeW", "o\xfdW", "qnZ", "o4Z")),
        (text(50, "{y}", "[ ]"), text(48, "{y}", "[x]")),
    ],
)
def test_printed_boxes_are_ticked_or_not(empty, ticked):
    labels = text(66, 701, "Data is encrypted"), text(66, 685, "we hold a certificate")
    data = page(ticked.format(y=700), labels[0], empty.format(y=684), labels[1])
    assert stored(data) == ["☑ Data is encrypted", "☐ we hold a certificate"]


@pytest.mark.parametrize(
    "bullet",
    [
        "52 {y} 4 4 re f",
        "50 {y} 8 8 re f",
        *(text(50, "{y}", code, "W") for code in "nq\xa7"),
        text(50, "{y}", "n", "Z"),
    ],
)
def test_square_bullets_are_no_boxes(bullet):
    data = page(bullet.format(y=700), text(66, 700, "Doors lock."), bullet.format(y=684), text(66, 684, "Lights dim."))
    assert said("pdf", data) == ["Doors lock.", "Lights dim."]


def test_a_prompt_that_word_printed_is_an_empty_field():
    data = page(
        text(50, 700, "The lease starts on Click or tap to enter a date."), text(50, 660, "Fax: ..............")
    )
    assert stored(data) == ["The lease starts on ____", "Fax: ____"]


def test_square_cells_are_no_boxes():
    cells = [f"{x} {y} 14 14 re S" for x in (120, 134, 148) for y in (696, 682)]
    assert not {"☐", "☑"} & {*"".join(stored(page(*cells, text(50, 700, "Monday"), text(50, 686, "Tuesday"))))}


@pytest.mark.slow
def test_a_form_that_a_browser_printed(tmp_path):
    (tmp_path / "form.html").write_text(
        """<meta charset=utf-8><p>Fax: <input></p><div><input type=checkbox checked> Data is encrypted</div>
        <div><input type=checkbox> We hold a certificate</div>
        <p>MFA enforced? <input type=radio> Yes <input type=radio checked> No</p><p>☐ Tested<br>☒Audited</p>
        <ul style="list-style: square"><li>Square<ul style="list-style: circle"><li>Round</ul></ul>
        <p>The fee is $250<sup>1</sup>, for 30 m<sup>2</sup> on the first floor. Notice is <del>30</del>45 days.</p>""",
        encoding="utf-8",
    )
    options = "--headless", "--no-sandbox", "--no-pdf-header-footer", f"--user-data-dir={tmp_path}"
    require("chromium")
    subprocess.run(["chromium", *options, "--print-to-pdf=form.pdf", "form.html"], cwd=tmp_path, check=True)
    assert stored((tmp_path / "form.pdf").read_bytes()) == [
        *("Fax: ____", "☑ Data is encrypted", "☐ We hold a certificate", "MFA enforced? ☐ Yes ☑ No"),
        *("☐ Tested", "☑ Audited", "Square", "Round"),
        "The fee is $250, for 30 m^2 on the first floor. Notice is 45 days.",
    ]


def scanned_checklist():
    image = Image.new("L", (1200, 400), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(30)
    for x, y, label in (120, 80, "Data is encrypted"), (120, 150, "We hold an ISO certificate"), (400, 220, "Yes"):
        pen.rectangle((x - 45, y + 4, x - 19, y + 30), outline="black", width=2)
        pen.text((x, y), label, "black", font)
    pen.text((75, 220), "Do you use MFA?", "black", font)
    pen.line((80, 96, 87, 105, 108, 74), "black", 3)
    return image


CHECKLIST = ["☑ Data is encrypted", "☐ We hold an ISO certificate", "Do you use MFA? ☐ Yes"]


@pytest.mark.slow
def test_boxes_on_a_scan():
    require("rapidocr")
    assert stored(png(scanned_checklist().rotate(0.8, Image.BICUBIC, fillcolor=255)), "image") == CHECKLIST


@pytest.mark.parametrize("mode", ["3 Tr", ""], ids=["invisible", "under the picture"])
def test_a_scans_own_text_layer_is_read(mode):
    picture = "/Subtype/Image/Width 1200/Height 400/ColorSpace/DeviceGray/BitsPerComponent 8"
    labels = (48, 757, "Data is encrypted"), (48, 729, "We hold an ISO certificate"), (30, 701, "Do you use MFA?")
    data = page(
        *(text(*label, before=mode) for label in (*labels, (160, 701, "Yes"), (30, 729, "O"))),
        "q 480 0 0 160 0 640 cm /I Do Q",
        more=[stream(scanned_checklist().tobytes().decode("latin-1"), picture)],
        resources="/XObject<</I 5 0 R>>",
    )
    assert stored(data) == CHECKLIST


def test_typed_on_text_and_stamps_are_read():
    annotations = [
        "/Subtype/FreeText/Rect[100 696 250 712]/Contents(Ann Lee)/AP<</N 5 0 R>>",
        "/Subtype/FreeText/Rect[100 666 250 682]/Contents(Oslo)/DA(/F 11 Tf)",
        "/Subtype/Stamp/Rect[60 626 210 642]/AP<</N 6 0 R>>",
        "/Subtype/Text/Rect[300 600 320 620]/Contents(A comment)",
        "/Subtype/Ink/Rect[50 590 66 606]/InkList[[52 596 55 593 60 602]]/C[0 0 1]",
    ]
    content = text(50, 700, "Name: ______________"), text(50, 670, "Town:"), text(50, 630, "The sum is due in May.")
    more = [appearance(text(2, 5, "Ann Lee")), appearance(text(2, 4, "PAID IN FULL"))]
    data = page(*content, "50 590 11 11 re S", text(68, 591, "Agreed"), annotations=annotations, more=more)
    assert stored(data) == ["Name: Ann Lee", "Town: Oslo", "The sum is due in May.", "☑ Agreed", "PAID IN FULL"]


@pytest.mark.parametrize(
    "struck",
    [
        {"annotations": ["/Subtype/StrikeOut/Rect[95 697 107 710]/QuadPoints[95 710 107 710 95 697 107 697]"]},
        {"annotations": ["/Subtype/Line/Rect[90 696 240 712]/L[95 703 107 703]/AP<</N 5 0 R>>"]},
        {"resources": "/XObject<</X 5 0 R>>"},
    ],
    ids=["annotation", "drawn by hand", "redline"],
)
def test_text_that_is_struck_out_is_not_read(struck):
    line = "q 1 0 0 1 90 696 cm /X Do Q" * ("resources" in struck)
    data = page(text(50, 700, "Notice is 3045 days."), line, more=[appearance("5 7.3 m 17 7.3 l S")], **struck)
    assert stored(data) == ["Notice is 45 days."]


SECRET = text(50, 650, "The price is 900.")
LAYERS = {
    "more": ["<</Type/OCG/Name(Off)>>", "<</Type/OCG/Name(On)>>", appearance(text(0, 4, "Old price"))],
    "catalog": "/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[5 0 R]>>>>",
    "resources": "/Properties<</A 5 0 R/B 6 0 R>>/ExtGState<</G<</ca 0>>>>/XObject<</X 7 0 R>>",
    "keys": "/CropBox[0 100 600 800]",
}
LAYERS["more"][2] = LAYERS["more"][2].replace("/BBox", "/OC 5 0 R/BBox")


@pytest.mark.parametrize(
    "hidden",
    [
        *(f"q {how} {SECRET} Q" for how in ("3 Tr", "1 g", "0.99 g", "/G gs", "0 0 9 9 re W n", "1 0 0 1 0 -600 cm")),
        f"/OC /A BDC {SECRET} EMC",
        "q 1 0 0 1 50 600 cm /X Do Q",
        f"{SECRET} q 1 g 45 645 200 16 re f Q",
        f"q .2 .5 .9 rg 45 645 200 16 re f {SECRET} Q",
        f"/OC /A BDC {text(50, 700, 'The rate is 900.')} EMC",
    ],
)
def test_text_that_does_not_show_is_not_read(hidden):
    assert stored(page(hidden, f"/OC /B BDC {text(50, 700, 'Ask for a quote.')} EMC", **LAYERS)) == ["Ask for a quote."]


@pytest.mark.parametrize(
    "shown",
    [
        f"45 645 200 16 re f 1 g {SECRET}",
        f"0.8 g {SECRET}",
        f"1 Tr 1 g {SECRET}",
        f"{SECRET} /G gs 1 1 0 rg 45 645 200 16 re f",
        f"{SECRET} q 1 g 45 645 200 16 re f Q {SECRET}",
        f"{text(50, 650, 'The price is 700.')} q 1 g 45 645 200 16 re f Q {SECRET}",
    ],
    ids=["inverse", "grey", "outlined", "highlighted", "drawn again", "corrected"],
)
def test_text_that_shows_is_read(shown):
    assert stored(page(shown, resources="/ExtGState<</G<</ca 0.4>>>>")) == ["The price is 900."]


@pytest.mark.parametrize("is_annotation", [False, True])
def test_text_under_a_black_bar_is_not_read(is_annotation):
    square = ["/Subtype/Square/Rect[82 696 150 712]/IC[0 0 0]/C[0 0 0]"] * is_annotation
    bar = "82 698 68 11 re f" * (not is_annotation)
    data = page(text(50, 700, "Pay is 90,000 euros"), text(153, 700, "a year."), bar, annotations=square)
    assert stored(data) == ["Pay is [redacted] a year."]


@pytest.mark.parametrize("catalog", ["/NeedsRendering true", ""])
def test_an_xfa_form_is_refused_with_its_cause(catalog):
    notice = text(50, 700, "Please wait... You can upgrade to the latest version of Adobe Reader.")
    with pytest.raises(DocumentError, match=r"an XFA form.*print it"):
        read_document("pdf", page(notice, more=[stream("<xdp/>")], form="/XFA 5 0 R", catalog=catalog))


def test_the_picture_of_a_page_shows_a_fields_value_and_a_quote_marks_it():
    def darkest(value):
        data = page(text(50, 700, "Name of firm:"), annotations=[field(200, 700, value)])
        return (
            Image.open(io.BytesIO(Pages(data, is_pdf=True).png(1)))
            .convert("L")
            .crop((450, 190, 800, 240))
            .getextrema()[0]
        )

    assert (darkest("/V(Larchway)") < 100, darkest("")) == (True, 255)
    label, value = boxes_of(FORM, "Backup retention in days: 35")
    assert (label[0], value[0]) == pytest.approx((72 / 595, 260 / 595), abs=0.01)


def test_a_receipts_amount_is_asked_for_by_its_label(knowing):
    rows = ("Milk", "3.49"), ("Coffee", "12.99"), ("Subtotal", "16.48"), ("Tax (8.5%)", "1.40"), ("Total", "17.88")
    page = [(x, 30 + 6 * at, text) for at, row in enumerate(rows) for x, text in zip((20, 80), row, strict=True)]
    cw = knowing({"receipt.pdf": printed(page)})
    assert [cw.ask(f"What is the {label}?").text for label in ("tax", "total")] == ["1.40", "17.88"]
