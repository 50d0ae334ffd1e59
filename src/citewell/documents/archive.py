"""Opens the ZIP archive that an Office file or an EPUB is."""

import io
import zipfile
from typing import Any

from lxml import etree

from citewell.errors import DocumentError

_ALWAYS_ALLOWED_BYTES = 50_000_000
_MOST_GROWTH = 100
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def opened_archive(data: bytes, most_bytes: int = 500_000_000) -> zipfile.ZipFile:
    """The sizes that it declares can be trusted, since Python unpacks no more than those."""
    if data.startswith(OLD_OFFICE):
        raise DocumentError("protected by a password, or in an old Office format. Save a plain copy in today's format")
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > min(max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * len(data)), most_bytes):
        raise DocumentError(f"it unpacks to {unpacked / 1e6:,.0f} MB, far beyond its size or the limit. Split it")
    return archive


def xml_part(archive: zipfile.ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, huge_tree=True))
