"""Workbooks read as they look, and alike in XLSX, XLS and ODS."""

import io
import subprocess

import pytest
import workbooks
from conftest import DATA, require
from msoffcrypto.format.ooxml import OOXMLFile
from samples import place_of, said, zipped
from workbooks import MARCH_4_2025, built, edited, with_check_boxes, write

from citewell.documents.dispatch import read_document
from citewell.documents.formats import Reading
from citewell.documents.workbook.reading import read_grids
from citewell.errors import DocumentError, PasswordError

FAULTS = DATA / "faults"
SHOWN = {
    "formats": [
        "| Item | Value |",
        "| Term | 6 months |",
        "| Uptime | 99.9% |",
        "| Share | 13% |",
        "| Zip | 02134 |",
        "| Loss | (1,200) |",
        "| Sales | 1.3M |",
        "| Third | 0.333333333 |",
        "| Shift | 36:00 |",
        "| Start | 04/03/2025 (2025-03-04) |",
        "| End | 4 Mar 2025 |",
        "| Secret | |",
        "| Word | |",
    ],
    "prices": ["| Plan | Price | Seats |", "| A | 9 | 5 |", "| E | | 4 |", "| F | | 5 |"],
    "filtered": ["| Town | Shops |", "| Oslo | 1 |", "| Rome | 2 |", "| Bern | 3 |"],
    "marks": [
        "| Rule | Value |",
        "| Notice | 60 days |",
        "| Area | 10² |",
        "| MFA | ☑ |",
        "| SSO | ☐ |",
        "| Logs | ☑ |",
        "Agreed by the board.",
        "Prices exclude tax.",
        "They hold until June.",
        "Valid in Norway & Sweden",
    ],
    "merged": ["| Region | Sales Q1 | Sales Q2 |", "| North | 1 | 2 |", "| North | 3 | 4 |"],
    "old": [],
    "form": [
        "| Control | In place |",
        "| Backups are tested | ☑ |",
        "| We hold a certificate | ☐ |",
        "| MFA is enforced | ☐ Yes ☑ No |",
    ],
}
LEFT_OUT = [
    "the hidden sheet Old was not read",
    "the hidden columns B, D of Prices were not read",
    "the hidden column B of Merged was not read",
    "the hidden rows 3, 4, 5 of Prices were not read",
    "the hidden row 6 of Filtered was not read",
    "the invisible cells B12, B13 of Formats were not read",
    "the invisible cell C6 of Prices was not read",
]


def lines(format_name, data, **reading):
    return [line for line in read_document(format_name, data, Reading(**reading)).text.splitlines() if line]


def showcase():
    return with_check_boxes(built(*(getattr(workbooks, name) for name in SHOWN)))


@pytest.fixture(scope="module", params=["xlsx", "xls", "ods"])
def saved_as(request, tmp_path_factory):
    if request.param == "xlsx":
        return "xlsx", showcase()
    require("soffice")
    folder = tmp_path_factory.mktemp("workbooks")
    (folder / "book.xlsx").write_bytes(showcase())
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", request.param, "book.xlsx"], cwd=folder, check=True
    )
    return request.param, (folder / f"book.{request.param}").read_bytes()


@pytest.mark.slow
def test_a_workbook_is_stored_as_it_shows(saved_as):
    assert lines(*saved_as) == [line for name, own in SHOWN.items() if own for line in (name.capitalize(), *own)]
    assert place_of(*saved_as, "Plan: F") == {"sheet": "Prices", "row": 7, "section": "Prices"}


@pytest.mark.slow
def test_what_is_left_out_is_named(saved_as):
    assert read_document(*saved_as).warnings == LEFT_OUT


@pytest.mark.slow
def test_a_workbook_that_is_cut_short_is_called_damaged(saved_as):
    name, data = saved_as
    for length in 0, 5, 600, len(data) // 2:
        with pytest.raises(DocumentError, match="damaged" if length else "empty"):
            read_document(name, data[:length])


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1234.5, "[$R$-416] #,##0.00", "R$ 1,234.50"),
        (1234.5, r"#,##0.00\ [$zł-415]", "1,234.50 zł"),
        (2.5, "[$-409]0.00", "2.50"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (-0.001, "0.0", "0.0"),
        (99.9, r"0.0\%", "99.9%"),
        (12, "0 kg", "12 kg"),
        (12, "#,##0.00 EUR", "12.00 EUR"),
        (-1.5, 'General" kg"', "-1.5 kg"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (-80, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-80"),
        (2134, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.1K"),
        (-0.8, "[<1]0%;0", "-80%"),
        (-8, "[<0](0);0", "(8)"),
        (-8, "0;[Red]-0", "-8"),
        (0, '"Yes";"Yes";"No"', "No"),
        (-1200, 44, "$(1,200.00)"),
        (0, '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"_);_(@_)', "$-"),
        (2.75, "# ?/?", "2 3/4"),
        (2.5, "?/8", "20/8"),
        (123456, "0.00E+00", "1.23E+05"),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (42, "@", "42"),
        ("Ann", '"Dr "@', "Dr Ann"),
        ("007", "0.00", "007"),
        (True, "General", "TRUE"),
        (MARCH_4_2025, 14, "2025-03-04"),
        (MARCH_4_2025 + 0.5, 22, "2025-03-04 12:00"),
        (MARCH_4_2025, "m/d/yy", "3/4/25 (2025-03-04)"),
        (MARCH_4_2025 + 20, "DD.MM.YYYY", "24.03.2025"),
        (MARCH_4_2025, "mmm-yy", "Mar-25"),
        (0.395833333, "h:mm AM/PM", "9:30 AM"),
        (0.04, "h:mm", "0:57"),
        (90.5 / 86400, "mm:ss.0", "01:30.5"),
        (-0.25, "[h]:mm", "-6:00"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
)
def test_a_number_format(value, code, shown):
    def sheet(cells, style):
        cells.write("A1", "It is")
        cells.write("B1", value, style(num_format=code))

    assert lines("xlsx", built(sheet)) == [f"| It is | {shown} |"]


def test_the_1904_system_and_zeros_that_are_left_blank():
    def sheet(cells, style):
        write(cells, ["Task", "Due", "Fee"], ["Audit", None, 0])
        cells.write("B2", MARCH_4_2025 - 1462, style(num_format=14))
        cells.hide_zero()

    assert lines("xlsx", built(sheet, date_1904=True))[-1] == "| Audit | 2025-03-04 | |"


def test_a_number_with_a_unit_is_no_header():
    def sheet(cells, style):
        for row, (name, days) in enumerate([("Backups", 35), ("Logs", 90)]):
            cells.write(row, 0, name)
            cells.write(row, 1, days, style(num_format='0 "days"'))

    assert said("xlsx", built(sheet)) == ["Backups: 35 days.", "Logs: 90 days."]


def test_check_boxes_in_cells_are_no_header():
    def sheet(cells, style):
        for row, (is_ticked, label) in enumerate([(False, "We hold a certificate"), (True, "We test backups")]):
            cells.insert_checkbox(row, 0, is_ticked)
            cells.write(row, 1, label)

    assert lines("xlsx", built(sheet)) == ["| ☐ | We hold a certificate |", "| ☑ | We test backups |"]
    assert "certificate" not in said("xlsx", built(sheet))[1]
    assert [row[1] for row in read_grids(built(sheet))[0].rows.values()] == ["FALSE", "TRUE"]


def test_white_text_on_a_tables_own_colour_is_read():
    def sheet(cells, style):
        columns = [{"header": name, "header_format": style(font_color="#FFFFFF")} for name in ("Plan", "Price")]
        cells.add_table("A1:B2", {"columns": columns, "data": [["Pro", 9]]})

    assert said("xlsx", built(sheet)) == ["Plan: Pro, Price: 9."]


def test_excel_tables_that_touch_are_two():
    def sheet(cells, style):
        for area, names, row in ("A1:B2", ("Name", "Salary"), ["Ann", 5]), ("C1:D2", ("City", "Shops"), ["Paris", 7]):
            cells.add_table(area, {"columns": [{"header": name} for name in names], "data": [row]})

    assert said("xlsx", built(sheet)) == ["Name: Ann, Salary: 5.", "City: Paris, Shops: 7."]


def test_a_questionnaire_still_sees_what_a_cell_holds():
    formats, prices = read_grids(built(workbooks.formats, workbooks.prices))
    assert (formats.text(12, 2), formats.text(13, 2)) == ("77000", "swordfish")
    assert (prices.text(2, 2), prices.text(6, 3), prices.text(7, 3)) == ("2", "8", "3")


def test_a_long_sheet_shows_progress_and_one_past_the_limit_is_refused():
    def of(count):
        rows = "<row><c><v>1</v></c></row>" * count
        return edited(
            built(workbooks.filtered), "sheet1.xml$", lambda xml: xml.replace("</sheetData>", f"{rows}</sheetData>")
        )

    steps = []
    read_document("xlsx", of(2_500), Reading(on_progress=lambda: steps.append(1)))
    assert len(steps) == 3
    with pytest.raises(DocumentError, match="100,000 rows"):
        read_document("xlsx", of(100_001))


def test_a_control_that_cannot_be_read_is_named_and_a_list_shows_its_choice():
    def as_list(vml):
        choice = 'ObjectType="Drop"><x:FmlaRange>$A$2:$A$4</x:FmlaRange><x:Sel>2</x:Sel>'
        return vml.replace('ObjectType="Button">', choice, 1)

    active = '<Relationship Id="x" Type="http://schemas.microsoft.com/control" Target="x.xml"/></Relationships>'
    data = edited(
        edited(built(workbooks.form), ".vml$", as_list),
        "sheet1.xml.rels",
        lambda xml: xml.replace("</Relationships>", active),
    )
    assert lines("xlsx", data)[2] == "| Backups are tested | We hold a certificate |"
    assert read_document("xlsx", data).warnings == ["1 form control in Form could not be read. Save it as PDF"]


def test_strings_in_the_sheet_itself_and_no_styles():
    data = built(workbooks.marks)
    assert lines("xlsx", edited(data, "styles.xml", lambda _: ""))[2] == "| Notice | 60 days |"
    assert lines("xlsx", built(workbooks.filtered, constant_memory=True))[2] == "| Oslo | 1 |"


@pytest.mark.parametrize("name", ["xlsx", "xls"])
def test_a_password(name):
    OOXMLFile(io.BytesIO(built(workbooks.filtered))).encrypt("secret", locked := io.BytesIO())
    assert lines(name, locked.getvalue(), password="secret")[2] == "| Oslo | 1 |"
    for password, cause in (None, "protected by a password"), ("other", "the password is wrong"):
        with pytest.raises(PasswordError, match=cause):
            lines(name, locked.getvalue(), password=password)


def test_an_xls_with_a_password():
    locked = (FAULTS.parent / "locked.xls").read_bytes()
    assert lines("xls", locked, password="secret")[-1] == "| Oslo | 1 |"
    with pytest.raises(PasswordError, match="--password"):
        read_document("xls", locked)


@pytest.mark.parametrize(
    "data",
    [
        b"Town\tShops\r\nOslo\t1\r\n",
        "Town\tShops\r\nOslo\t1\r\n".encode("utf-16"),
        b"<html><body><table><tr><th>Town<th>Shops<tr><td>Oslo<td>1</table>",
        built(workbooks.filtered),
    ],
    ids=["tabs", "utf-16", "html", "xlsx"],
)
def test_an_export_that_is_only_named_xls_is_read(data):
    assert "Town: Oslo, Shops: 1." in said("xls", data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "Excel 2003 XML"),
        (b"<html><body>Please sign in, or\nask us, today.</body></html>", "not really XLS"),
        (bytes(range(256)), "not really XLS"),
    ],
)
def test_another_file_named_xls_gets_its_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("xls", data)


def ods(*rows):
    spaces = " ".join(f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "text"))
    table = '<table xmlns="urn:oasis:names:tc:opendocument:xmlns:table:1.0" t:name="Sheet1">'
    spaces += ' xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"'
    body = "".join(f'<table-row t:number-rows-repeated="{count}">{cells}</table-row>' for count, cells in rows)
    content = f"<office:body><office:spreadsheet>{table}{body}</table></office:spreadsheet></office:body>"
    return zipped({"content.xml": f"<office:document-content {spaces}>{content}</office:document-content>"})


def ods_cell(text="", count=1, more=""):
    return f'<table-cell t:number-columns-repeated="{count}" {more}>{text and f"<text:p>{text}</text:p>"}</table-cell>'


def test_repeated_rows_and_cells_of_an_ods_keep_their_places():
    empty = ods_cell(count=16_384)
    unformatted = ods_cell(count=2, more='office:value-type="float" office:value="7"')
    header = "".join(map(ods_cell, ["Part", "In", "Out"]))
    data = ods((500, empty), (1, header + empty), (2, ods_cell("Nut") + unformatted), (10**9, empty))
    assert said("ods", data) == ["Part: Nut, In: 7, Out: 7."] * 2
    assert place_of("ods", data, "Nut")["row"] == 502


@pytest.mark.parametrize(("rows", "columns", "cause"), [(10**9, 1, "100,000 rows"), (90_000, 16_000, "000 cells")])
def test_an_ods_that_repeats_past_the_limits_is_refused(rows, columns, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("ods", ods((rows, ods_cell("x", columns))))


def test_a_csv_with_colour_codes_or_in_another_encoding():
    assert said("csv", "Job,State\nBuild,\x1b[32mpassed\x1b[0m\n") == ["Job: Build, State: passed."]
    turkish = read_document("csv", (FAULTS / "offices-cp1254.csv").read_bytes())
    assert "| Eskişehir | Bağdat Caddesi |" in turkish.text
    assert "Windows-1254" in turkish.warnings[0]
    assert lines("csv", "Ort,Zahl\nKöln,1\n".encode("cp850"), encoding="cp850")[1] == "| Köln | 1 |"
