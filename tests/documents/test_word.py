"""DOCX, as Word shows it."""

import io
import zipfile

import pytest
from conftest import DATA
from samples import place_of, said, zipped
from word_files import (
    MAIN,
    RELATIONS,
    control,
    field,
    font,
    item,
    lease,
    level,
    lines_of,
    lists,
    numbered,
    para,
    run,
    style,
    table,
    word_file,
)

from citewell.documents.dispatch import read_document
from citewell.documents.numerals import numeral

FAULTS = DATA / "faults"
RAISED = '<w:vertAlign w:val="superscript"/>'


def shown(*body, **parts):
    return lines_of("docx", word_file(*body, **parts))


def test_the_agreement_has_its_numbers_and_its_header():
    lines = lines_of("docx", (FAULTS / "agreement.docx").read_bytes())
    assert lines[:3] == ["DRAFT - SUPERSEDED - contract number SA-7731", "Services agreement", "1. Services"]
    assert [line.split()[0] for line in lines[5:]] == [
        "2.",
        "2.1",
        "The",
        "2.2",
        "3.",
        "3.1",
        "3.2",
        "4.",
        "4.1",
        "4.2",
    ]


def test_steps_count_on_past_a_note():
    lines = lines_of("docx", (FAULTS / "steps.docx").read_bytes())
    assert [line.split()[0] for line in lines[1:]] == ["1.", "2.", "Note:", "3.", "4."]


def test_each_box_of_a_checklist_opens_an_item():
    outline = read_document("docx", (FAULTS / "checklist.docx").read_bytes())
    assert [(block.kind, outline.text[block.start : block.end]) for block in outline.blocks] == [
        ("item", "☑ Laptops are encrypted."),
        ("item", "☐ Penetration tests are performed annually."),
    ]


@pytest.mark.parametrize("boxes", [("☐", "☑"), ("[ ]", "[x]")])
@pytest.mark.parametrize("question", ["Which do you hold?", "4. Which do you hold?"])
def test_typed_boxes_are_items_under_their_question(boxes, question):
    outline = read_document("text", f"{question}\n{boxes[0]} a licence\n{boxes[1]} a permit\n".encode())
    assert [(block.kind, block.parent, outline.text[block.start : block.end]) for block in outline.blocks[1:]] == [
        ("item", 0, f"{boxes[0]} a licence"),
        ("item", 0, f"{boxes[1]} a permit"),
    ]


def test_boxes_of_every_kind():
    def modern(state, glyph):
        return control(f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>', run(glyph))

    old = field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>')
    assert shown(
        para("MFA? Yes", modern(0, "☐"), "No", modern(1, "☒")),
        para(modern(1, ""), "Audited"),
        para(old, "Insured"),
        para(run("R", font("Wingdings 2")), "Tested", run("o", font("Wingdings")), "Signed"),
        table(["Control", "Yes", "No"], ["Backups", para(modern(0, "☐")), para(run("\uf0fc", font("Wingdings")))]),
    ) == [
        "MFA? Yes ☐ No ☑",
        "☑ Audited",
        "☐ Insured",
        "☑ Tested ☐ Signed",
        "| Control | Yes | No |",
        "| Backups | ☐ | ☑ |",
    ]


def test_a_control_that_shows_its_prompt_is_an_empty_field():
    prompt = "<w:showingPlcHdr/>"
    assert shown(
        para("The lease starts on ", control(prompt + "<w:date/>", run("Click or tap to enter a date.")), "."),
        para("Vermieter: ", control(prompt, run("Klicken Sie hier, um Text einzugeben."))),
        para("Term: ", control("<w:dropDownList/>", run("Choose an item."))),
        para("Plan: ", control("<w:dropDownList/>", run("Gold"))),
        para("Agent: ", field("MACROBUTTON NoMacro [Type a name]")),
        para("Remarks:"),
        control(prompt, para("Say what is broken") + para("and where.")),
        para(control(prompt, run("Staff only", "<w:vanish/>"))),
    ) == ["The lease starts on ____.", "Vermieter: ____", "Term: ____", "Plan: Gold", "Agent: ____", "Remarks:", "____"]


def test_lists_restart_and_continue_as_in_word():
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    other = f'<w:lvlOverride w:ilvl="0">{level(0, "[%1]")}</w:lvlOverride>'
    uses = "".join(
        f'<w:num w:numId="{use}"><w:abstractNumId w:val="1"/>{more}</w:num>' for use, more in ((7, again), (8, other))
    )
    never_restarts = level(2, "%3)", "lowerRoman", more='<w:lvlRestart w:val="0"/>')
    numbering = lists(level(0, "%1.") + level(1, "%2)", "lowerLetter") + never_restarts, more=uses)
    order = [(1, 0), (1, 1), (1, 2), (1, 0), (1, 1), (1, 2), (7, 0), (7, 0), (8, 0), (0, 0)]
    lines = shown(*(item("x", *each) for each in order), numbering=numbering)
    assert [line.split()[0] for line in lines] == ["1.", "a)", "i)", "2.", "a)", "ii)", "1.", "2.", "[3]", "x"]


def test_an_empty_item_takes_a_number_but_a_deleted_or_hidden_one_does_not():
    deleted = para(f"<w:del>{run('Gone')}</w:del>", own=numbered(1) + "<w:rPr><w:del/></w:rPr>")
    hidden = para(run("Unseen", "<w:vanish/>"), own=numbered(1) + "<w:rPr><w:vanish/></w:rPr>")
    body = item("One"), deleted, hidden, item("Two"), item(""), item("Four")
    assert shown(*body, numbering=lists(level(0, "%1."))) == ["1. One", "2. Two", "4. Four"]


def test_legal_numbers_come_from_styles_and_a_list_style():
    legal = level(1, "Section %1.%2", "decimalZero", more='<w:pStyle w:val="Clause"/><w:isLgl/>')
    numbering = lists(level(0, "Article %1", "upperRoman", start=3) + legal, '<w:numStyleLink w:val="Legal"/>')
    styles = style("heading 1", numbered(2)) + style("legal", numbered(1), kind="numbering")
    styles += style("clause", '<w:numPr><w:numId w:val="1"/></w:numPr>') + style("quiet clause", base="Clause")
    body = para("Dues", style="Heading1"), para("Dues are 5 euros.", style="Clause")
    data = word_file(*body, numbering=numbering, styles=styles)
    assert lines_of("docx", data) == ["Article III Dues", "Section 3.01 Dues are 5 euros."]
    assert place_of("docx", data, "euros") == {"section": "Article III Dues"}


def test_a_clause_in_a_headings_style_still_leads_into_its_items():
    assert "1.2 The Tenant of the hall must not: paint it." in said("docx", lease())


@pytest.mark.parametrize(
    ("number", "kind", "written"),
    [
        (28, "upperLetter", "BB"),
        (49, "lowerRoman", "xlix"),
        (12, "ordinal", "12th"),
        (21, "cardinalText", "Twenty-one"),
        (22, "ordinalText", "Twenty-second"),
        (12, "chineseCounting", "十二"),
        (3, "decimalEnclosedCircle", "③"),
        (10**9, "upperRoman", "1000000000"),
    ],
)
def test_numerals(number, kind, written):
    assert numeral(number, kind) == written


def test_headers_and_footers_are_read_once_and_only_if_shown():
    def use(kind, pages, name):
        return f'<w:{kind}Reference w:type="{pages}" r:id="{name}"/>'

    watermark = '<w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>'
    paging = "<w:r><w:tab/></w:r>", "Page ", field("PAGE", "1"), " of ", field("NUMPAGES", "9")
    data = word_file(
        para("Fees", style="Heading1"),
        para("The fee is $5.", own=f"<w:sectPr>{use('header', 'default', 'header1')}</w:sectPr>"),
        section=use("header", "default", "header2")
        + use("header", "first", "header3")
        + use("footer", "default", "footer"),
        header1=para("Policy 12", watermark),
        header2=para("Policy 12"),
        header3=para("Switched off"),
        footer=para("Owner: Dana Reyes", *paging),
    )
    assert lines_of("docx", data) == ["Policy 12", "DRAFT", "Fees", "The fee is $5.", "Owner: Dana Reyes"]
    assert place_of("docx", data, "Dana") == {}


@pytest.mark.parametrize("main", ["document2.xml", "Main.xml"])
def test_the_main_part_may_have_any_name(main):
    assert shown(item("Found."), main=main, numbering=lists(level(0, "%1."))) == ["1. Found."]


def test_strict_files_read_alike():
    archive, strict = zipfile.ZipFile(io.BytesIO(lease())), "http://purl.oclc.org/ooxml"
    parts = {name: archive.read(name).decode().replace('left="720"', 'start="36pt"') for name in archive.namelist()}
    for old, new in (MAIN, "wordprocessingml/main"), (RELATIONS, "officeDocument/relationships"):
        parts = {name: text.replace(old, f"{strict}/{new}") for name, text in parts.items()}
    assert lines_of("docx", zipped(parts)) == lines_of("docx", lease())


def test_styles_hide_text_through_those_based_on_them():
    styles = style("secret", look="<w:vanish/>") + style("aside", base="Secret")
    body = para("Unseen.", style="Aside"), para(run("Seen.", '<w:vanish w:val="0"/>'), style="Aside")
    assert shown(*body, styles=styles) == ["Seen."]


def test_marks_do_not_cling_to_figures_but_powers_stay():
    assert shown(
        para(
            "It costs $250", run("1", RAISED), " from the 2", run("nd", RAISED), " day of 2024", run("2", RAISED), "."
        ),
        para(
            "It holds 10", run("6", RAISED), " cm", run("3", RAISED), " of e", "<w:r><w:noBreakHyphen/></w:r>", "waste."
        ),
        para("The fee is $90", field("NOTEREF note", "1"), "."),
    ) == ["It costs $250 from the 2nd day of 2024.", "It holds 10^6 cm^3 of e-waste.", "The fee is $90."]


def test_an_equation_keeps_its_shape():
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    fraction = f"<m:f><m:fPr/>{part('num', 'a+1')}{part('den', '2')}</m:f>"
    root = f"<m:rad><m:deg/><m:e><m:sSup>{part('e', 'x')}{part('sup', '3')}</m:sSup></m:e></m:rad>"
    equation = f"<m:oMath>{fraction}<m:r><m:t>=</m:t></m:r>{root}</m:oMath>"
    assert shown(para("So ", equation)) == ["So (a+1)/2=√(x^3)"]


def test_charts_and_diagrams_are_read_where_they_stand():
    def points(name, *texts):
        inside = "".join(f'<c:pt idx="{at}"><c:v>{text}</c:v></c:pt>' for at, text in enumerate(texts))
        return f"<c:{name}><c:strRef><c:strCache>{inside}</c:strCache></c:strRef></c:{name}>"

    series = points("tx", "Sales") + points("cat", "North", "South") + points("val", 0.12, 0.3)
    series = series.replace('<c:pt idx="0"><c:v>0.12', '<c:formatCode>0%</c:formatCode><c:pt idx="0"><c:v>0.12')
    assert shown(
        para('<w:r><w:drawing><c:chart r:id="chart"/></w:drawing></w:r>'),
        para('<w:r><w:drawing><a:relIds r:dm="diagramData"/></w:drawing></w:r>'),
        chart=f"<c:chart><c:plotArea><c:bar3DChart><c:ser>{series}</c:ser></c:bar3DChart></c:plotArea></c:chart>",
        diagramData="<a:p><a:r><a:t>Plan</a:t></a:r></a:p><a:p/><a:p><a:r><a:t>Build</a:t></a:r></a:p>",
    ) == ["| Category | Sales |", "| North | 12% |", "| South | 30% |", "- Plan", "- Build"]


def test_an_inserted_web_page_is_read_in_its_place():
    archive = zipfile.ZipFile(io.BytesIO(word_file(para("Before."), '<w:altChunk r:id="aFChunk"/>', aFChunk="")))
    parts = {name: archive.read(name).replace(b"aFChunk.xml", b"page.html") for name in archive.namelist()}
    page = "<h2>Fees</h2><table><tr><th>Plan<th>Fee<tr><td>Gold<td>$5</table>"
    assert said("docx", zipped(parts | {"word/page.html": page}))[-1] == "Plan: Gold, Fee: $5."


def test_code_keeps_its_lines_but_a_typewritten_letter_is_prose():
    outline = read_document("docx", lease())
    assert [outline.text[each.start : each.end] for each in outline.blocks if each.kind == "code"] == [
        "gate open\n  --code 12"
    ]
    letter = word_file(para(run("We will pay in May. Thank you.", font("Courier New"))))
    assert said("docx", letter) == ["We will pay in May.", "Thank you."]
