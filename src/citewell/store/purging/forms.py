"""Wipes cells out of an uploaded questionnaire, which may be an earlier output with its answers and quotes."""

import codecs
import html
import io
import json
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePath

from citewell.store.purging import PURGED

IsPurged = Callable[[str], bool]

_XML_TEXT = re.compile(r"(<(?:\w+:)?t(?: [^<>]*)?(?<!/)>)([^<]+)")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_CELL = re.compile(r'"(?:[^"]|"")*"|[^,;|\t\r\n"]+')


def without_purged_cells(name: str, data: bytes, is_purged: IsPurged) -> bytes:
    """Every other byte, and every row's position, stays."""
    suffix = PurePath(name).suffix.lower()
    if zipfile.is_zipfile(io.BytesIO(data)):
        return _wiped_workbook(data, is_purged)
    if suffix not in (".json", ".csv", ".tsv"):
        return data  # a list of questions, which are the user's own
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = data.decode(encoding, errors)
    if suffix == ".json":
        wiped = _JSON_STRING.sub(lambda cell: f'"{PURGED}"' if is_purged(_unescaped(cell[0])) else cell[0], text)
    else:
        wiped = _CELL.sub(lambda cell: PURGED if is_purged(cell[0].strip('"')) else cell[0], text)
    return data if wiped == text else wiped.encode(encoding, errors)


def _unescaped(string: str) -> str:
    try:
        return str(json.loads(string, strict=False))
    except ValueError:
        return string


def _wiped_workbook(data: bytes, is_purged: IsPurged) -> bytes:
    copy, has_changed = io.BytesIO(), False
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as written:
        for name in given.namelist():
            part = given.read(name)
            if name.lower().endswith(".xml"):
                text = part.decode(errors="surrogateescape")
                wiped = _XML_TEXT.sub(
                    lambda cell: cell[1] + PURGED if is_purged(html.unescape(cell[2])) else cell[0], text
                )
                part, has_changed = wiped.encode(errors="surrogateescape"), has_changed or wiped != text
            written.writestr(name, part)
    return copy.getvalue() if has_changed else data
