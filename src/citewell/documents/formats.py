"""The formats that can be read, and their limits."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import PurePath
from typing import NamedTuple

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
