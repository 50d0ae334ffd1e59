"""The formats that can be read, and their limits."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import PurePath
from typing import NamedTuple

from citewell.documents.soffice import has_libreoffice
from citewell.errors import DocumentError

# Raise it when a reader or the passages change, so that the next ingest reads every file again.
READER_VERSION = 3
MAX_FILE_BYTES = 100_000_000
MAX_TEXT_BYTES = 20_000_000


class Reader(NamedTuple):
    """`function` lies in this package, and takes the bytes and a `Reading`."""

    suffixes: str
    function: str
    most_bytes: int = MAX_FILE_BYTES


READERS = {
    "pdf": Reader(".pdf", "pdf.reader:read_pdf"),
    "image": Reader(".png .jpg .jpeg .tif .tiff .bmp .webp", "pdf.reader:read_image"),
    "docx": Reader(".docx .docm", "readers.docx:read_docx"),
    "odt": Reader(".odt", "readers.odt:read_odt"),
    "rtf": Reader(".rtf", "readers.rtf:read_rtf"),
    "doc": Reader(".doc", "readers.libreoffice:read_doc"),
    "pptx": Reader(".pptx .pptm", "readers.pptx:read_pptx"),
    "odp": Reader(".odp", "readers.odp:read_odp"),
    "ppt": Reader(".ppt", "readers.libreoffice:read_ppt"),
    "xlsx": Reader(".xlsx .xlsm", "readers.spreadsheets:read_xlsx"),
    "xls": Reader(".xls", "readers.xls:read_xls"),
    "ods": Reader(".ods", "readers.ods:read_ods"),
    "csv": Reader(".csv .tsv", "readers.spreadsheets:read_csv", MAX_TEXT_BYTES),
    "text": Reader(".txt .text", "text:read_text", MAX_TEXT_BYTES),
    "markdown": Reader(".md .markdown", "text:read_markdown", MAX_TEXT_BYTES),
    "mdx": Reader(".mdx", "text:read_mdx", MAX_TEXT_BYTES),
    # These four take some seconds for each MB.
    "rst": Reader(".rst", "readers.rst:read_rst", 2_000_000),
    "asciidoc": Reader(".adoc .asciidoc", "readers.asciidoc:read_asciidoc", 5_000_000),
    "json": Reader(".json .jsonc .jsonl .ndjson", "readers.records:read_json", 5_000_000),
    "yaml": Reader(".yaml .yml", "readers.records:read_yaml", 5_000_000),
    "html": Reader(".html .htm .xhtml", "readers.html:read_html", MAX_TEXT_BYTES),
    "eml": Reader(".eml", "readers.eml:read_eml"),
    "msg": Reader(".msg", "readers.msg:read_msg"),
    "epub": Reader(".epub", "readers.epub:read_epub"),
}
FORMATS = {suffix: name for name, reader in READERS.items() for suffix in reader.suffixes.split()}
_MAY_HOLD_SCANS = "pdf", "image", "eml", "msg"


class Reading(NamedTuple):
    """`on_progress` is called after each page, to show that the reader has not hung.

    `encoding` is the user's word for text that is not Unicode and declares none.
    """

    password: str | None = None
    on_progress: Callable[[], None] = lambda: None
    depth: int = 0
    encoding: str | None = None


@cache
def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def reader_of(format_name: str) -> str:
    """Differs whenever the same bytes might be read differently."""
    return f"{format_name} {READER_VERSION}" + " ocr" * (format_name in _MAY_HOLD_SCANS and has_ocr())


def means_for(format_name: str) -> str:
    """Differs whenever a file that could not be read might now be."""
    return reader_of(format_name) + " libreoffice" * (format_name in ("doc", "ppt") and has_libreoffice())


def format_of(path: PurePath, size: int) -> str:
    """The file's format. Refuses, before anything is read, a file that no reader would take."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        fix = "Unpack it" if suffix == ".zip" else "Save it as PDF, DOCX or text"
        raise DocumentError(f"not a format that citewell reads. {fix}")
    check_size(FORMATS[suffix], size)
    return FORMATS[suffix]


def size_limit(format_name: str) -> int:
    return READERS[format_name].most_bytes


def check_size(format_name: str, size: int) -> None:
    if size > (limit := size_limit(format_name)):
        raise DocumentError(f"{size / 1e6:,.1f} MB, and the limit is {limit / 1e6:,.0f} MB. Split it")
