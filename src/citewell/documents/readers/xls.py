"""Reads a workbook of Excel 97 to 2003, and the other things that programs export under its suffix."""

import re

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading, check_size
from citewell.documents.outline import Outline
from citewell.documents.readers.spreadsheets import read_csv, read_xlsx
from citewell.documents.workbook.opening import is_workbook
from citewell.errors import DocumentError

_UNREAD = {
    "Excel 2003 XML": re.compile(r"<(?:\w+:)?Workbook\b[^>]*urn:schemas-microsoft-com:office:spreadsheet"),
    "a web archive (MHTML)": re.compile(r"\AMIME-Version:", re.IGNORECASE),
    "a web page whose sheets lie in other files": re.compile(r"<frameset\b", re.IGNORECASE),
}


def read_xls(data: bytes, reading: Reading) -> Outline:
    return read_xlsx(data, reading) if is_workbook(data) else _read_export(data, reading)


def _read_export(data: bytes, reading: Reading) -> Outline:
    from citewell.documents.readers.html import read_html

    try:
        text = decoded(data[:1_000_000], reading.encoding).text.lstrip()
    except DocumentError:
        text = ""
    for name, sign in _UNREAD.items():
        if sign.search(text):
            raise DocumentError(f"it is really {name}. Open it in Excel or LibreOffice, and save it as XLSX")
    if re.search(r"<table\b", text, re.IGNORECASE):
        check_size("html", len(data))
        return read_html(data, reading)
    if text[:1] != "<" and len(re.findall(r"[\t,;|].*", text)) > 1:
        check_size("csv", len(data))
        return read_csv(data, reading)
    raise DocumentError("damaged, or not really XLS. Export or download it again")
