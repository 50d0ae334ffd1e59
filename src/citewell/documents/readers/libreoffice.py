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
_WORDS_OWN_XML = b'progid="Word.Document"'


def read_doc(data: bytes, reading: Reading) -> Outline:
    return _read(data, reading, "doc", "WordDocument", "odt")


def read_ppt(data: bytes, reading: Reading) -> Outline:
    return _read(data, reading, "ppt", "PowerPoint Document", "odp")


def _read(data: bytes, reading: Reading, suffix: str, stream: str, open_format: str) -> Outline:
    """LibreOffice would open any bytes at all as a text, so it gets only what is surely its own."""
    new_format, opening = f"{suffix}x", data[:2000].replace(b"\0", b"")
    if (data.startswith(OLD_OFFICE) and stream.encode("utf-16-le") in data) or _WORDS_OWN_XML in opening:
        data = converted(data, suffix, new_format)
        reading.on_progress()
        return read_document(new_format, data, reading)
    if data.startswith(OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise DocumentError("protected by a password. Save a copy without one")
    if data.startswith(b"PK"):
        is_open = "content.xml" in opened_archive(data).namelist()
        return read_document(open_format if is_open else new_format, data, reading)
    for name, pattern in _OPENINGS.items():
        if pattern.match(opening):
            check_size(name, len(data))
            return read_document(name, data, reading)
    raise DocumentError(f"damaged, or not really {suffix.upper()}. Export or download it again")
