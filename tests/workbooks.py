"""Builds workbooks that show something other than what their cells hold."""

import io
import re
import zipfile

import xlsxwriter
from samples import zipped

MARCH_4_2025 = 45720


def built(*sheets, **options):
    """Each function fills a sheet that is named after it. It gets the sheet, and a maker of formats."""
    with xlsxwriter.Workbook(written := io.BytesIO(), options) as book:
        for fill in sheets:
            fill(book.add_worksheet(fill.__name__.capitalize()), lambda **style: book.add_format(style))
    return written.getvalue()


def edited(data, part, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({name: change(text.decode()) if re.search(part, name) else text for name, text in parts.items()})


def write(sheet, *rows, top=0, left=0):
    for at, row in enumerate(rows, top):
        sheet.write_row(at, left, row)


def formats(sheet, style):
    sheet.set_column("A:B", 30)
    write(sheet, ["Item", "Value"])
    values = [
        ("Term", 6, '0 "months"'),
        ("Uptime", 99.9, '0.0"%"'),
        ("Share", 0.125, "0%"),
        ("Zip", 2134, "00000"),
        ("Loss", -1200, "#,##0;(#,##0)"),
        ("Sales", 1250000, '0.0,,"M"'),
        ("Third", 1 / 3, "General"),
        ("Shift", 1.5, "[h]:mm"),
        ("Start", MARCH_4_2025, "dd/mm/yyyy"),
        ("End", MARCH_4_2025, "d mmm yyyy"),
        ("Secret", 77000, ";;;"),
        ("Word", "swordfish", ";;;"),
    ]
    for row, (name, value, code) in enumerate(values, 1):
        sheet.write(row, 0, name)
        sheet.write(row, 1, value, style(num_format=code))


def prices(sheet, style):
    write(sheet, ["Plan", "Cost", "Price", "Margin", "Seats"], *([name, 2, 9, 7, 5] for name in "ABCDEF"))
    sheet.set_column("B:B", None, None, {"hidden": True})
    sheet.set_column_pixels("D:D", 1)
    sheet.set_row(2, None, None, {"hidden": True})
    sheet.set_row(3, 0.75)
    sheet.set_row(4, None, None, {"hidden": True, "level": 1})
    sheet.set_row(5, None, None, {"collapsed": True})
    sheet.write("C6", 8, style(font_color="#FFFFFF"))
    sheet.write("E6", 4, style(font_color="#FFFFFF", bg_color="#000080"))
    sheet.write("C7", 3, style(font_strikeout=True))


def filtered(sheet, style):
    write(sheet, ["Town", "Shops"], ["Oslo", 1], ["Rome", 2], ["Bern", 3], [], ["Draft", 9])
    sheet.autofilter("A1:B4")
    sheet.filter_column("A", "x == Oslo")
    for row in 2, 3, 5:
        sheet.set_row(row, None, None, {"hidden": True})


def marks(sheet, style):
    write(sheet, ["Rule", "Value"], ["Notice"], ["Area"], ["MFA"], ["SSO"], ["Logs"])
    sheet.write_rich_string("B2", style(font_strikeout=True), "30 days", " 60 days")
    sheet.write_rich_string("B3", "10", style(font_script=1), "2")
    sheet.write("B4", "þ", style(font_name="Wingdings"))
    sheet.write("B5", "¨", style(font_name="Wingdings"))
    sheet.write("B6", "P", style(font_name="Wingdings 2"))
    sheet.insert_textbox("D8", "Prices exclude tax.\nThey hold until June.")
    sheet.write_comment("A2", "Agreed by the board.", {"visible": True})
    sheet.write_comment("A3", "Ask Tom.")
    sheet.set_footer("&LValid in Norway && Sweden&RPage &P")


def merged(sheet, style):
    write(sheet, [], ["Region", "Old", "Q1", "Q2"], ["North", 0, 1, 2], ["", 0, 3, 4])
    sheet.merge_range("B1:D1", "Sales")
    sheet.merge_range("A3:A4", "North")
    sheet.set_column("B:B", None, None, {"hidden": True})


def old(sheet, style):
    write(sheet, ["Stale."])
    sheet.hide()


def form(sheet, style):
    """Its buttons are made check boxes by `with_check_boxes`."""
    sheet.set_column("A:B", 30)
    write(sheet, ["Control", "In place"], ["Backups are tested"], ["We hold a certificate"], ["MFA is enforced"])
    for cell, caption, left, down in ("B1", "+", 2, 16), ("B3", "-", 2, 0), ("B4", "-Yes", 2, 0), ("B4", "+No", 80, 0):
        sheet.insert_button(cell, {"caption": caption, "width": 60, "height": 22, "x_offset": left, "y_offset": down})


def with_check_boxes(data):
    def as_box(found):
        shape = found[0].replace('ObjectType="Button"', 'ObjectType="Checkbox"')
        state = "<x:Checked>1</x:Checked>" * (">+" in shape)
        return re.sub(">[+-]", ">", shape).replace("</x:ClientData>", f"{state}</x:ClientData>")

    return edited(
        data, r"\.vml$", lambda vml: re.sub(r"<v:shape [^>]*_x0000_t201.*?</v:shape>", as_box, vml, flags=re.S)
    )
