"""ODT, RTF, DOC and PPT."""

import os
import select
import socket
import subprocess
import sys
from pathlib import Path

import pptx
import pytest
from conftest import require
from samples import place_of, said, zipped
from word_files import lease, lines_of, para, saved_by_libreoffice, word_file

from citewell.documents import soffice
from citewell.documents.archive import OLD_OFFICE
from citewell.documents.dispatch import read_document
from citewell.documents.opendocument import NAMESPACES
from citewell.errors import DocumentError

LEASE = """Contract L-77
Lease
1. Premises
1.1 The hall has 90 m^2 in Łódź.
It is let bare.
1.2 The Tenant of the hall must not:
(a) sublet it; or
(b) paint it.
2. Rent
2.1 The rent is $250 a week.
Heating is extra.
It is paid yearly.
Deposit: 900 euros
Guarantor: ____
Pets? Yes ☐ No ☑
☑ Keys were handed over
☐ Meters were read
Dust is ≤ 5 μg.
| Room | Use | Seats |
| Hall | A) Talks | 80 |
| Hall | B) Meals | 40 |
| Yard | Yard | 12 |
To open the gate, type:
gate open
--code 12
Article IV Notices
Oakline Ltd"""
OLD_WORD_FILE = OLD_OFFICE + "WordDocument".encode("utf-16-le")
DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items() if prefix != "xml")
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for LibreOffice is a shell script")


def odt(text, styles="", **files):
    body = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{text}</office:text>"
    return zipped(
        {"content.xml": f"<office:document-content {DECLARED}>{body}</office:body></office:document-content>"} | files
    )


def rtf(text, head=r"\ansi\ansicpg1252"):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset238 Arial CE;}{\f2\fcharset128 Mincho;}{\f3\fcharset2 Wingdings;}}"
    return (r"{\rtf1" + head + fonts + text + "}").encode("latin-1")


@pytest.mark.slow
def test_one_lease_reads_alike_in_four_formats(tmp_path):
    assert lines_of("docx", lease()) == LEASE.splitlines()
    require("soffice")
    (source := tmp_path / "lease.docx").write_bytes(lease())
    for name, data in zip(("odt", "doc", "rtf"), saved_by_libreoffice(source, "odt", "doc", "rtf"), strict=True):
        expected = LEASE.splitlines()
        # LibreOffice does not save a box's tick in RTF.
        assert [line for line in lines_of(name, data) if name != "rtf" or "Pets" not in line] == [
            line for line in expected if name != "rtf" or "Pets" not in line
        ]
        assert place_of(name, data, "Deposit") == {"section": "Lease > 2. Rent"}


def test_odt_lists_continue_and_restart():
    def listed(*items, own=""):
        inside = "".join(
            each if "list-" in each else f"<text:list-item><text:p>{each}</text:p></text:list-item>" for each in items
        )
        return f'<text:list text:style-name="L" {own}>{inside}</text:list>'

    levels = '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
    levels += '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
    body = listed("Stop", f"<text:list-item><text:p>Copy</text:p>{listed('logs')}</text:list-item>", own='xml:id="a"')
    body += listed("Other", '<text:list-item text:start-value="7"><text:p>Seven</text:p></text:list-item>')
    body += listed("Start", own='text:continue-list="a"') + listed("Test", own='text:continue-numbering="true"')
    lines = lines_of("odt", odt(body, f'<text:list-style style:name="L">{levels}</text:list-style>'))
    assert lines == ["1. Stop", "2. Copy", "2.a logs", "1. Other", "7. Seven", "3. Start", "4. Test"]


def test_odt_forms_show_and_hidden_text_does_not():
    def drawn(name):
        return f'<draw:control draw:control="{name}"/>'

    body = (
        '<office:forms><form:form><form:checkbox form:id="a" form:label="Insured" form:current-state="checked"/>'
        '<form:radio form:id="b" form:label="Audited"/><form:text form:id="c" form:current-value="35 days"/>'
        "</form:form></office:forms><text:tracked-changes><text:deletion><text:p>Deleted.</text:p></text:deletion>"
        '</text:tracked-changes><text:section text:display="none"><text:p>Hidden.</text:p></text:section>'
        f"<text:p>{drawn('a')}{drawn('b')}</text:p><text:p>Retention: {drawn('c')}</text:p>"
        "<text:p>Starts on <text:placeholder>a date</text:placeholder>.<office:annotation><text:p>Why?</text:p>"
        "</office:annotation><draw:frame><draw:text-box><text:p>Boxed.</text:p></draw:text-box></draw:frame></text:p>"
    )
    assert lines_of("odt", odt(body)) == ["☑ Insured ☐ Audited", "Retention: 35 days", "Starts on ____.", "Boxed."]


def test_a_chart_in_odt_gives_its_figures():
    def row(*texts):
        cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
        return f"<table:table-row>{cells}</table:table-row>"

    chart = '<chart:axis><chart:categories table:cell-range-address="t.$A$2"/></chart:axis>'
    chart += '<chart:series chart:label-cell-address="t.$B$1" chart:values-cell-range-address="t.$B$2"/>'
    chart = f"<chart:chart>{chart}<table:table>{row('', 'Sales')}{row('North', 12)}</table:table></chart:chart>"
    part = f"<a {DECLARED}><office:body><office:chart>{chart}</office:chart></office:body></a>"
    frame = '<text:p><draw:frame><draw:object xlink:href="./C"/></draw:frame></text:p>'
    assert lines_of("odt", odt(frame, **{"C/content.xml": part})) == ["| Category | Sales |", "| North | 12 |"]


def test_equations_in_odt_and_rtf():
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mi>a</mi><mn>2</mn></mfrac></math>'
    frame = '<text:p>Half is <draw:frame><draw:object xlink:href="./Object 1"/></draw:frame></text:p>'
    assert lines_of("odt", odt(frame, **{"Object 1/content.xml": formula})) == ["Half is", "a/2"]
    math = r"{\mmath{\*\moMath{\mf{\mfPr}{\mnum{\i{\mr\mscr0 a}}}{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}"
    assert lines_of("rtf", rtf(f"Half is {math}")) == ["Half is a/2"]


def test_rtf_text_boxes_and_watermarks_are_read_once():
    box = r"{\shp{\*\shpinst{\shptxt Boxed.\par}}{\shprslt{\*\do{\dptxbxtext Boxed.}}}}"
    mark = r"{\header{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv DRAFT}}{\sp{\sn rotation}{\sv 5}}}}\par}"
    assert lines_of("rtf", rtf(f"{mark}Text.{box}")) == ["DRAFT", "Text.", "Boxed."]


def test_rtf_leaves_out_what_does_not_show():
    text = r"{\info{\title Old}}Fee {\v secret }{\strike 10 }{\deleted 11 }\v x\v0 12"
    text += r"{\*\annotation Why?}{\pict\bin2 }}}.\par"
    assert lines_of("rtf", rtf(text)) == ["Fee 12."]


def test_rtf_is_decoded_by_its_fonts_and_its_code_page():
    text = r"{\f1 \'a3\'f3d\'9f} {\f2 \'93\'8c\'8b\'9e\'95\\} \u8364\'3f5 \uc0\u-10179\u-8704  {\f3 \'fe} \{a\}\par"
    assert lines_of("rtf", rtf(text)) == ["Łódź 東京表 €5 😀 ☑ {a}"]
    assert lines_of("rtf", rtf(r"\'c4\'e0", r"\ansi\ansicpg1251")) == ["Да"]


def test_rtf_form_fields_show_their_values():
    def field(name, form, result=""):
        return rf"{{\field{{\*\fldinst {name} {{\*\formfield{{{form}}}}}}}{{\fldrslt {result}}}}}"

    boxes = "Yes" + field("FORMCHECKBOX", r"\ffres25\ffdefres0") + "No" + field("FORMCHECKBOX", r"\ffres1\ffdefres0")
    plan = field("FORMDROPDOWN", r"\ffres25\ffdefres1{\*\ffl Tin}{\*\ffl Gold}")
    text = rf"{boxes}\par Plan: {plan}\par Name: {field('FORMTEXT', '', '   ')}\par"
    assert lines_of("rtf", rtf(text)) == ["Yes ☐ No ☑", "Plan: Gold", "Name: ____"]


def test_rtf_headings_numbers_and_tables():
    def row(*cells):
        return r"\trowd\cellx1000\cellx2000\pard\intbl " + "".join(rf"{cell}\cell " for cell in cells) + r"\row "

    text = r"{\stylesheet{\s1 heading 1;}}\s1 Fees\par\pard{\pntext 3.\tab}Pay first.\par\pard"
    data = rtf(text + row(r"\b Plan", r"Fee\b0") + row("Gold", "$5") + r"\pard Done.")
    assert lines_of("rtf", data) == ["Fees", "3. Pay first.", "| Plan | Fee |", "| Gold | $5 |", "Done."]
    assert place_of("rtf", data, "Gold") == {"section": "Fees"}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        *((name, b"\x01junk", f"damaged, or not really {name.upper()}") for name in ("odt", "rtf", "doc", "ppt")),
        ("rtf", rtf("The fee is not")[:-5], "cut off"),
        ("rtf", rtf("{" * 100_000), "damaged"),
        ("odt", odt("", big=b"0" * 60_000_000), "unpacks to 60 MB"),
        ("odt", odt("", **{"META-INF/manifest.xml": f"<a {DECLARED}><manifest:encryption-data/></a>"}), "password"),
        ("doc", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document(name, data)


@pytest.mark.parametrize(
    "data",
    [
        rtf("The fee is $5."),
        word_file(para("The fee is $5.")),
        odt("<text:p>The fee is $5.</text:p>"),
        b"<html><body><p>The fee is $5.</p></body></html>",
        b"Subject: Export\r\nMIME-Version: 1.0\r\nContent-Type: text/html\r\n\r\n<p>The fee is $5.</p>",
    ],
    ids=["rtf", "docx", "odt", "html", "mhtml"],
)
def test_a_doc_that_is_really_something_else_needs_no_libreoffice(data, monkeypatch):
    monkeypatch.setattr(soffice, "_program", lambda: None)
    assert "The fee is $5." in said("doc", data)


def test_without_libreoffice_the_advice_is_to_install_it(monkeypatch):
    monkeypatch.setattr(soffice, "_program", lambda: None)
    assert not soffice.has_libreoffice()
    with pytest.raises(DocumentError, match="Install LibreOffice, or save it as DOCX"):
        read_document("doc", OLD_WORD_FILE)


@pytest.mark.slow
def test_an_old_presentation_is_read_by_slide_and_a_cut_one_refused(tmp_path):
    require("soffice")
    deck = pptx.Presentation()
    for title, text in ("Plan", "We open in May."), ("Costs", "The hall costs $900."):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    deck.save(tmp_path / "deck.pptx")
    (data,) = saved_by_libreoffice(tmp_path / "deck.pptx", "ppt")
    assert place_of("ppt", data, "$900") == {"slide": 2, "section": "Costs"}
    with pytest.raises(DocumentError, match="damaged"):
        read_document("ppt", data[:600] + data[-2000:])


@pytest.mark.slow
def test_libreoffice_follows_no_link_and_takes_no_garbage_for_text():
    require("soffice")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = f'<draw:image xlink:href="http://127.0.0.1:{listener.getsockname()[1]}/a.png"/>'
        text = f'<text:p>Hello.<draw:frame svg:width="2cm" svg:height="2cm">{link}</draw:frame></text:p>'
        kind = 'office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text"'
        flat = f"<office:document {DECLARED} {kind}><office:body><office:text>{text}</office:text></office:body>"
        data = soffice.converted(f"{flat}</office:document>".encode(), "OpenDocument Text Flat XML", "doc")
        assert b"a.png" in data.replace(b"\0", b"")
        assert lines_of("doc", data) == ["Hello."]
        assert not select.select([listener], [], [], 0)[0]
    with pytest.raises(DocumentError, match="could not open it"):
        read_document("doc", OLD_WORD_FILE + b"hello there" * 100)


@pytest.fixture
def hanging(tmp_path, monkeypatch):
    """A stand-in for LibreOffice that starts a child and never ends. The pipe closes when both are gone."""
    os.mkfifo(alive := tmp_path / "alive")
    (program := tmp_path / "soffice").write_text(f"#!/bin/sh\nexec >'{alive}'\nsleep 600 &\necho \"$TMPDIR\"\nwait\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return alive


def converting(timeout_s):
    code = f"from citewell.documents.soffice import converted; converted(b'', 'doc', 'docx', {timeout_s})"
    return subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True)


@pytest.mark.slow
@needs_posix
def test_libreoffice_is_ended_at_the_time_limit(hanging):
    with converting(3) as reader:
        folder = Path(hanging.read_text().strip())
        assert "did not convert it in 3 seconds" in reader.communicate()[1]
    assert not folder.exists()


@pytest.mark.slow
@needs_posix
def test_libreoffice_and_its_copy_go_when_the_reader_is_killed(hanging):
    with converting(600) as reader, hanging.open() as alive:
        folder = Path(alive.readline().strip())
        assert (folder / "file").exists()
        reader.kill()
        assert alive.read() == ""
        reader.communicate()  # the watcher holds this pipe until it has cleared up
    assert not folder.exists()


@pytest.mark.slow
def test_white_text_is_read_only_on_a_colour(tmp_path):
    require("soffice")
    white = '<w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>{}</w:t></w:r>'
    banner = f'<w:p><w:pPr><w:shd w:val="clear" w:fill="003366"/></w:pPr>{white.format("Fees apply.")}</w:p>'
    data = word_file(f"{banner}<w:p>{white.format('The fee is $15.')}</w:p>")
    (source := tmp_path / "fees.docx").write_bytes(data)
    copies = zip(("docx", "odt", "rtf"), (data, *saved_by_libreoffice(source, "odt", "rtf")), strict=True)
    assert [said(*copy) for copy in copies] == [["Fees apply."]] * 3
