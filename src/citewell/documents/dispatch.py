"""Hands a file's bytes to the reader for its format."""

from pathlib import PurePath

from citewell.documents.formats import Reading, format_of
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_DEEPEST_ATTACHMENT = 5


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
