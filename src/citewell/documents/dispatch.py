"""Hands a file's bytes to the reader for its format."""

from collections.abc import Callable
from pathlib import PurePath
from pkgutil import resolve_name

from citewell.documents.formats import MAX_FILE_BYTES, READERS, Reading, format_of
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_DEEPEST_ATTACHMENT = 5


def read_document(format_name: str, data: bytes, reading: Reading | None = None) -> Outline:
    """In this process. Users' files go through `isolated.Readers`."""
    if not data and READERS[format_name].most_bytes == MAX_FILE_BYTES:  # a text may well be empty
        raise DocumentError("empty: it has 0 bytes. Save or download it again")
    # Each parser is imported on first need, since most folders hold only a few formats.
    read: Callable[[bytes, Reading], Outline] = resolve_name(f"citewell.documents.{READERS[format_name].function}")
    try:
        return read(data, reading or Reading())
    except DocumentError:
        raise
    except MemoryError:
        raise DocumentError("reading it takes too much memory. Split it") from None
    except Exception as exc:  # each parser has errors of its own, and trips over others
        kind = "an image" if format_name == "image" else f"really {format_name.upper()}"
        raise DocumentError(f"damaged, or not {kind}. Export or download it again") from exc


def read_attachment(name: str, data: bytes, reading: Reading) -> Outline:
    if reading.depth >= _DEEPEST_ATTACHMENT:
        raise DocumentError("it lies too deep within other mails. Save it as a file")
    reading.on_progress()
    return read_document(format_of(PurePath(name), len(data)), data, reading._replace(depth=reading.depth + 1))
