"""Presentations as they show, in PowerPoint's format and in OpenDocument's."""

import copy
import datetime
import io
import subprocess
import zipfile

import pptx
import pytest
from conftest import require
from lxml import etree
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from samples import place_of, said, saved, zipped

from citewell.documents.dispatch import read_document
from citewell.documents.opendocument import NAMESPACES
from citewell.errors import DocumentError

OFFICE = "http://schemas.openxmlformats.org"
DRAWING = f'xmlns:a="{OFFICE}/drawingml/2006/main"'


def slide_in(deck, title, layout=5):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return slide


def run(text, attributes="", inner=""):
    return f"<a:r><a:rPr {attributes}>{inner}</a:rPr><a:t>{text}</a:t></a:r>"


def paragraph(content, bullet="", level=0):
    content = content if content.startswith("<") else run(content)
    return f'<a:p {DRAWING}><a:pPr lvl="{level}">{bullet}</a:pPr>{content}</a:p>'


def box(slide, *paragraphs, left=1, top=2, width=6):
    shape = slide.shapes.add_textbox(Inches(left), Inches(top), Inches(width), Inches(0.5))
    shape.text_frame.word_wrap = True
    body = shape.text_frame._txBody
    body.remove(body[-1])
    body.extend(etree.fromstring(each if each.startswith("<a:p ") else paragraph(each)) for each in paragraphs)
    return shape


def wingding(character):
    return f'<a:buFont typeface="Wingdings" charset="2"/><a:buChar char="{character}"/>'


def chart_in(slide, code="General", values=(1.5, 2), categories=("North", "South")):
    data = CategoryChartData(number_format=code)
    data.categories = categories
    data.add_series("Sales", values)
    return slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, Inches(2), Inches(6), Inches(4), data).chart


def everything():
    deck = pptx.Presentation()
    goals = slide_in(deck, "Goals", 1)
    goals.placeholders[1].text = "Grow sales\nOpen in Oslo\nBy May"
    goals.placeholders[1].text_frame.paragraphs[2].level = 1
    goals.notes_slide.notes_text_frame.text = "The budget is secret."

    figure, letter = '<a:buAutoNum type="arabicPeriod" startAt="3"/>', '<a:buAutoNum type="alphaLcParenR"/>'
    steps = [("Stop", figure, 0), ("Save", letter, 1), ("Close", letter, 1), ("Start", figure, 0), ("Open", letter, 1)]
    box(slide_in(deck, "Steps"), *(paragraph(*step) for step in steps))

    checks = slide_in(deck, "Checks")
    symbol = run("\uf0fe", inner='<a:sym typeface="Wingdings" charset="2"/>')
    bullets = ("Encrypted", "þ"), ("Certified", "¨"), ("Audited", "q")
    box(checks, *(paragraph(text, wingding(each)) for text, each in bullets), run("MFA? Yes ☐ No ") + symbol)
    box(checks, "☐", top=5, width=0.5)
    box(checks, "Insured", left=1.5, top=5)
    box(slide_in(deck, "Bullets"), *(paragraph(text, wingding("q")) for text in ("Fast", "Cheap")))

    price, raised = slide_in(deck, "Price"), 'baseline="30000"'
    struck = run("$300 ", 'strike="sngStrike"')
    box(price, run("It is ") + struck + run("$250") + run("1", raised) + run(" for 9 m") + run("2", raised) + run("."))
    box(price, "It was $100.", top=3).element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    box(price, "It may be $50.", left=11)
    mono = '<a:latin typeface="Consolas"/>'
    box(price, run("if paid:", inner=mono), run("    ship()", inner=mono), top=4)

    slide_in(deck, "Scrapped").element.set("show", "0")

    table = slide_in(deck, "Teams").shapes.add_table(3, 3, 0, Inches(2), Inches(6), Inches(2)).table
    for cell, text in zip(
        table.iter_cells(), ["Team", "Lead", "Size", "Red", "Ann", "4", "Blue", "", "6"], strict=True
    ):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))

    chart = chart_in(slide_in(deck, "Shares"), "0.0%", (0.125, 0.5))
    chart.has_title, chart.chart_title.text_frame.text = True, "Share by region"
    chart.plots[0].has_data_labels, chart.plots[0].data_labels.show_value = True, True
    points = XyChartData()
    series = points.add_series("Load")
    for point in (1, 20), (2.5, 40):
        series.add_data_point(*point)
    scatter = slide_in(deck, "Tests").shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, Inches(6), Inches(4), points)
    scatter.chart.has_title, scatter.chart.category_axis.axis_title.text_frame.text = False, "Hours"

    for slide in deck.slides:
        footer = next(each for each in slide.slide_layout.placeholders if each.placeholder_format.type == 15)
        slide.shapes._spTree.append(copy.deepcopy(footer.element))
        slide.shapes[-1].text = "Prices hold until June."
    return saved(deck)


EVERYTHING = [
    *("Goals", "- Grow sales", "- Open in Oslo", "  - By May", "The budget is secret."),
    *("Steps", "3. Stop", "  a) Save", "  b) Close", "4. Start", "  a) Open"),
    *("Checks", "☑ Encrypted", "☐ Certified", "☐ Audited", "MFA? Yes ☐ No ☑", "☐ Insured"),
    *("Bullets", "- Fast", "- Cheap"),
    *("Price", "It is $250 for 9 m^2.", "if paid:", "    ship()"),
    *("Teams", "| Team | Lead | Size |", "| Red | Ann | 4 |", "| Blue | Ann | 6 |"),
    *("Shares", "| Category | Sales |", "| North | 12.5% |", "| South | 50.0% |"),
    *("Tests", "| Hours | Load |", "| 1 | 20 |", "| 2.5 | 40 |"),
    "Prices hold until June.",
]


@pytest.mark.slow
@pytest.mark.parametrize("format_name", ["pptx", "odp"])
def test_a_deck_is_stored_as_it_shows(format_name, tmp_path):
    (tmp_path / "deck.pptx").write_bytes(everything())
    if format_name == "odp":
        require("soffice")
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--headless", "--convert-to", "odp", "deck.pptx"], cwd=tmp_path, check=True)
    data = (tmp_path / f"deck.{format_name}").read_bytes()
    outline = read_document(format_name, data)
    assert [line for line in outline.text.splitlines() if line] == EVERYTHING
    assert outline.warnings == ["the hidden slide 6 was not read"]
    assert place_of(format_name, data, "North") == {"slide": 8, "section": "Shares > Share by region"}
    assert place_of(format_name, data, "until June") == {"slide": 1}


SALES = ["Category: North, Sales: 1.5.", "Category: South, Sales: 2."]


@pytest.mark.parametrize("kind", ["bar3D", "line3D", "pie3D", "area3D", "stock", "surface", "surface3D", "ofPie"])
def test_every_kind_of_chart_is_read(kind):
    plot = chart_in(slide_in(deck := pptx.Presentation(), "")).plots[0]._element
    plot.tag = plot.tag.replace("barChart", f"{kind}Chart")
    assert said("pptx", saved(deck)) == SALES


def test_a_charts_dates_and_labels_are_read_as_they_show():
    days = datetime.date(2024, 5, 31), datetime.date(2024, 6, 30)
    plot = chart_in(slide_in(deck := pptx.Presentation(), ""), values=(1200, 90), categories=days).plots[0]
    plot.has_data_labels = True
    plot.data_labels.number_format = '"$"#,##0'
    assert said("pptx", saved(deck))[0] == "Category: 2024-05-31, Sales: $1,200."


def with_chart(content):
    slide = slide_in(deck := pptx.Presentation(), "")
    name = chart_in(slide).part.partname.lstrip("/")
    box(slide, "Sales rose.", top=7)
    archive = zipfile.ZipFile(io.BytesIO(saved(deck)))
    return zipped({each: archive.read(each) for each in archive.namelist()} | {name: content})


def test_a_waterfall_chart_is_read():
    data = with_chart(
        """<chartSpace xmlns="http://schemas.microsoft.com/office/drawing/2014/chartex"><chartData><data id="0">
        <strDim type="cat"><lvl><pt idx="0">North</pt><pt idx="1">South</pt></lvl></strDim>
        <numDim type="val"><lvl formatCode="General"><pt idx="0">1.5</pt><pt idx="1">2</pt></lvl></numDim>
        </data></chartData><chart><plotArea><plotAreaRegion><series layoutId="waterfall">
        <tx><txData><v>Sales</v></txData></tx><dataId val="0"/></series>
        </plotAreaRegion></plotArea></chart></chartSpace>"""
    )
    assert said("pptx", data) == [*SALES, "Sales rose."]


@pytest.mark.parametrize("content", ["<chartSpace/>", "<cut off"])
def test_one_odd_shape_costs_only_itself(content):
    outline = read_document("pptx", with_chart(content))
    assert (outline.text, outline.warnings) == ("Sales rose.", ["a damaged part of slide 1 was not read"])


def test_a_shape_with_two_versions_is_read_once_with_its_equation():
    slide = slide_in(deck := pptx.Presentation(), "")
    half = "<f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
    maths = f'<m xmlns="urn:drawing-2010"><oMath xmlns="{OFFICE}/officeDocument/2006/math">{half}</oMath></m>'
    both = etree.fromstring(
        f'<AlternateContent xmlns="{OFFICE}/markup-compatibility/2006"><Choice/><Fallback/></AlternateContent>'
    )
    both[0].append(box(slide, run("The share is ") + maths).element)
    both[1].append(box(slide, "The share is").element)
    slide.shapes._spTree.append(both)
    assert said("pptx", saved(deck)) == ["The share is 1/2"]


def test_a_group_carries_its_shapes_off_the_slide_and_a_layouts_own_text_is_read_once():
    deck = pptx.Presentation()
    first, second = slide_in(deck, ""), slide_in(deck, "")
    first.shapes.add_group_shape([box(first, "Old price")]).left = Inches(12)
    first.slide_layout.shapes._spTree.append(box(second, "Call 555 0100.").element)
    assert said("pptx", saved(deck)) == ["Call 555 0100."]


def opendocument(body, **more):
    names = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    content = f"<office:document-content {names}><office:body>{body}</office:body></office:document-content>"
    return zipped({"content.xml": content, **more})


def test_a_plain_odp_has_its_declared_footer_and_no_prompts_or_comments():
    data = opendocument(
        """<office:presentation>
        <presentation:footer-decl presentation:name="f">Valid until May.</presentation:footer-decl>
        <draw:page presentation:use-footer-name="f">
        <draw:frame presentation:class="title"><draw:text-box><text:p>Fees</text:p></draw:text-box></draw:frame>
        <draw:frame presentation:placeholder="true">
        <draw:text-box><text:p>Click here</text:p></draw:text-box></draw:frame>
        <draw:g><draw:rect><text:p>Entry is <text:span>free</text:span>.</text:p></draw:rect></draw:g>
        <draw:frame><draw:object xlink:href="./Lost"/></draw:frame>
        <office:annotation><text:p>Is it?</text:p></office:annotation></draw:page></office:presentation>"""
    )
    assert said("odp", data) == ["Entry is free.", "Valid until May."]
    assert read_document("odp", data).warnings == ["a damaged part of slide 1 was not read"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK junk", "damaged"),
        (opendocument("<office:text/>"), "no presentation"),
        (opendocument("<office:presentation/>", padding=" " * 60_000_000), "unpacks to 60 MB"),
    ],
    ids=["empty", "damaged", "a text", "too large"],
)
def test_an_odp_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("odp", data)
