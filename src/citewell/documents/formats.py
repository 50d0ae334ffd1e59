"""The formats that can be read, their limits, and the reader for each."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import PurePath
from typing import NamedTuple

from citewell.documents.outline import Outline
from citewell.errors import DocumentError

# Raise it when a reader or the passages change, so that the next ingest reads every file again.
READER_VERSION = 2
MAX_FILE_BYTES = 100_000_000
MAX_TEXT_BYTES = 20_000_000

FORMATS = {
    suffix: name
    for name, suffixes in {
        "pdf": ".pdf",
        "docx": ".docx .docm",
        "pptx": ".pptx .pptm",
        "xlsx": ".xlsx .xlsm",
        "csv": ".csv .tsv",
        "text": ".txt .text",
        "markdown": ".md .markdown",
        "html": ".html .htm .xhtml",
        "eml": ".eml",
        "epub": ".epub",
        "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    }.items()
    for suffix in suffixes.split()
}
_TEXTS = "text", "markdown", "csv", "html"
_MAY_HOLD_SCANS = "pdf", "image", "eml"
_SAVE_AS = {
    ".doc": "DOCX",
    ".rtf": "DOCX",
    ".odt": "DOCX",
    ".xls": "XLSX",
    ".ods": "XLSX",
    ".ppt": "PPTX",
    ".odp": "PPTX",
    ".msg": "EML",
}
_DEEPEST_ATTACHMENT = 5


class Reading(NamedTuple):
    """`on_progress` is called after each page, to show that the reader has not hung."""

    password: str | None = None
    on_progress: Callable[[], None] = lambda: None
    depth: int = 0


@cache
def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def reader_of(format_name: str) -> str:
    """Differs whenever the same bytes might be read differently."""
    return f"{format_name} {READER_VERSION}" + " ocr" * (format_name in _MAY_HOLD_SCANS and has_ocr())


def format_of(path: PurePath, size: int) -> str:
    """The file's format. Refuses, before anything is read, a file that no reader would take."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        fix = "Unpack it" if suffix == ".zip" else f"Save it as {_SAVE_AS.get(suffix, 'PDF, DOCX or text')}"
        raise DocumentError(f"not a format that citewell reads. {fix}")
    check_size(FORMATS[suffix], size)
    return FORMATS[suffix]


def size_limit(format_name: str) -> int:
    return MAX_TEXT_BYTES if format_name in _TEXTS else MAX_FILE_BYTES


def check_size(format_name: str, size: int) -> None:
    if size > (limit := size_limit(format_name)):
        raise DocumentError(f"{size / 1e6:,.1f} MB, and the limit is {limit / 1e6:,.0f} MB. Split it")


def read_document(format_name: str, data: bytes, reading: Reading | None = None) -> Outline:
    """In this process. Users' files go through `isolated.Readers`."""
    try:
        return _read(format_name, data, reading or Reading())
    except DocumentError:
        raise
    except MemoryError:
        raise DocumentError("reading it takes too much memory. Split it") from None
    except Exception as exc:  # each parser has errors of its own, and trips over others
        kind = "an image" if format_name == "image" else f"really {format_name.upper()}"
        raise DocumentError(f"damaged, or not {kind}. Export or download it again") from exc


def _read(format_name: str, data: bytes, reading: Reading) -> Outline:
    # Each parser is imported on first need, since most folders hold only a few formats.
    match format_name:
        case "pdf":
            from citewell.documents.pdf.reader import read_pdf

            return read_pdf(data, reading)
        case "image":
            from citewell.documents.pdf.reader import read_image

            return read_image(data, reading)
        case "docx":
            from citewell.documents.readers.docx import read_docx

            return read_docx(data)
        case "pptx":
            from citewell.documents.readers.pptx import read_pptx

            return read_pptx(data)
        case "xlsx" | "csv":
            from citewell.documents.readers.spreadsheets import read_csv, read_xlsx

            return read_xlsx(data) if format_name == "xlsx" else read_csv(data)
        case "html":
            from citewell.documents.readers.html import read_html

            return read_html(data)
        case "epub":
            from citewell.documents.readers.epub import read_epub

            return read_epub(data)
        case "eml":
            from citewell.documents.readers.eml import read_eml

            return read_eml(data, lambda name, content: _read_attachment(name, content, reading))
    from citewell.documents.text import read_markdown, read_text

    return read_markdown(data) if format_name == "markdown" else read_text(data)


def _read_attachment(name: str, data: bytes, reading: Reading) -> Outline:
    if reading.depth >= _DEEPEST_ATTACHMENT:
        raise DocumentError("it lies too deep within other mails. Save it as a file")
    reading.on_progress()
    return read_document(format_of(PurePath(name), len(data)), data, reading._replace(depth=reading.depth + 1))
