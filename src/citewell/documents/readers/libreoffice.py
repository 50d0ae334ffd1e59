"""Reads DOC and PPT files, which LibreOffice converts. Many a file of that name is really in another format."""

import re

from citewell.documents.archive import OLD_OFFICE, opened_archive
from citewell.documents.dispatch import read_document
from citewell.documents.formats import Reading, check_size
from citewell.documents.outline import Outline
from citewell.documents.soffice import converted
from citewell.errors import DocumentError

_OPENINGS = {
    "rtf": re.compile(rb"\W{0,20}\{\\rtf"),
    "pdf": re.compile(rb"%PDF-"),
    "eml": re.compile(rb"(?:[\w-]+: .*\n)*MIME-Version: ", re.IGNORECASE),  # a web page saved as one file
    "html": re.compile(rb"\W*<(?s:.*?)\b(?:html|body|table|div|p|h1)\b", re.IGNORECASE),
}
_OPENING = 2_000
_WORDS_OWN_XML = b'progid="Word.Document"'


def read_doc(data: bytes, reading: Reading) -> Outline:
    if _WORDS_OWN_XML in data[:_OPENING]:
        return _converted(data, reading, "MS Word 2003 XML", "docx")
    if _holds(data, "WordDocument"):
        return _converted(data, reading, "MS Word 97", "docx")
    return _misnamed(data, reading, "doc", "odt")


def read_ppt(data: bytes, reading: Reading) -> Outline:
    if _holds(data, "PowerPoint Document"):
        return _converted(data, reading, "MS PowerPoint 97", "pptx")
    return _misnamed(data, reading, "ppt", "odp")


def _holds(data: bytes, stream: str) -> bool:
    return data.startswith(OLD_OFFICE) and stream.encode("utf-16-le") in data


def _converted(data: bytes, reading: Reading, kind: str, target: str) -> Outline:
    data = converted(data, kind, target)
    reading.on_progress()
    return read_document(target, data, reading)


def _misnamed(data: bytes, reading: Reading, suffix: str, open_format: str) -> Outline:
    if _holds(data, "EncryptedPackage"):
        raise DocumentError("protected by a password. Save a copy without one")
    if data.startswith(b"PK"):
        is_open = "content.xml" in opened_archive(data).namelist()
        return read_document(open_format if is_open else f"{suffix}x", data, reading)
    for name, pattern in _OPENINGS.items():
        if pattern.match(data[:_OPENING].replace(b"\0", b"")):
            check_size(name, len(data))
            return read_document(name, data, reading)
    raise DocumentError(f"damaged, or not really {suffix.upper()}. Export or download it again")
