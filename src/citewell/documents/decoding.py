"""Turns the bytes of a text file into text."""

import re

import chardet

from citewell.errors import DocumentError

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030"),
]


def decode_text(data: bytes) -> str:
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise DocumentError("not text: it is binary, or in an unknown encoding. Save it as UTF-8")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
