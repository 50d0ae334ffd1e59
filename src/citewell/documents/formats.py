"""Picks the reader for a file."""

from pathlib import Path, PurePath

from citewell.documents.outline import Outline
from citewell.errors import DocumentError

# Raise it when a reader or the passages change, so that the next ingest reads every file again.
READER_VERSION = 1
MAX_FILE_BYTES = 100_000_000
MAX_TEXT_BYTES = 20_000_000

_FORMATS = {".txt": "text", ".text": "text", ".md": "markdown", ".markdown": "markdown", ".pdf": "pdf"}
SUFFIXES = [*_FORMATS]


def format_of(path: PurePath, size: int) -> str:
    """The file's format. Refuses, before anything is read, a file that no reader would take."""
    name = _FORMATS.get(path.suffix.lower())
    if name is None:
        raise DocumentError("not a TXT, Markdown or PDF file. Save it as one of those")
    _check_size(name, size)
    return name


def _check_size(format_name: str, size: int) -> None:
    limit = MAX_FILE_BYTES if format_name == "pdf" else MAX_TEXT_BYTES
    if size > limit:
        raise DocumentError(f"{size / 1e6:,.1f} MB, and the limit is {limit / 1e6:,.0f} MB. Split it")


def read_file(path: Path) -> Outline:
    """A file that is read but not stored. Any that is not a PDF is taken for text."""
    try:
        name = _FORMATS.get(path.suffix.lower(), "markdown")
        _check_size(name, path.expanduser().stat().st_size)
        return read_document(name, path.expanduser().read_bytes())
    except (DocumentError, OSError) as exc:
        reason = f"{exc.strerror}. Check the path" if isinstance(exc, OSError) else exc
        raise DocumentError(f"Cannot read {path}: {reason}.") from exc


def read_document(format_name: str, data: bytes) -> Outline:
    # The parsers are imported here because a run that finds nothing changed needs none of them.
    if format_name == "pdf":
        from citewell.documents.pdf import read_pdf

        return read_pdf(data)
    if format_name == "html":
        from citewell.documents.html import read_html

        return read_html(data)
    from citewell.documents.text import read_markdown, read_text

    return read_markdown(data) if format_name == "markdown" else read_text(data)
