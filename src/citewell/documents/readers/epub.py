"""Reads a book's chapters in the order of its spine."""

import posixpath
import zipfile
from functools import partial, reduce
from typing import Any
from urllib.parse import unquote

from lxml import etree

from citewell.documents.archive import opened_archive
from citewell.documents.composer import Composer
from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.markup import decoded_markup, drop_unseen, parsed, write_markup
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_RIGHTS = "META-INF/encryption.xml"
_PAGE_NUMBERS = (
    "//*[contains(@class, 'pagenum') or @role='doc-pagebreak' or @*[name()='epub:type']='pagebreak']"
    "[string-length() < 30]"
)


def read_epub(data: bytes, reading: Reading) -> Outline:
    archive, composer = opened_archive(data), Composer()

    def part(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, recover=True))

    path = part("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = part(path)
    items = {item.get("id"): item for item in package.iter("{*}item")}
    # Fonts are often scrambled in a book that is otherwise free.
    locked = (
        {each.get("URI") for each in part(_RIGHTS).iter("{*}CipherReference")} if _RIGHTS in archive.namelist() else ()
    )
    composer.heading(0, package.findtext(".//{*}title", ""))
    for entry in package.iter("{*}itemref"):
        item = items[entry.get("idref")]
        name = _linked_from(path, item.get("href"))
        if name in locked:
            raise DocumentError("protected against copying (DRM). Use a copy without that")
        if "html" in item.get("media-type") and "nav" not in item.get("properties", "").split():
            markup, _, warnings = decoded_markup(archive.read(name), reading.encoding)
            root = parsed(markup, is_xml=True)
            for number in root.xpath(_PAGE_NUMBERS):
                number.drop_tree()
            composer.warnings += [*warnings, *drop_unseen(root, partial(_stylesheet, archive, name))]
            write_markup(root, composer)
    composer.warnings = [*dict.fromkeys(composer.warnings)]
    return composer.outline()


def _linked_from(name: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link)))


def _stylesheet(archive: zipfile.ZipFile, chapter: str, *links: str) -> str:
    """Each of the `links` is in the file that the one before it leads to."""
    try:
        return decoded(archive.read(reduce(_linked_from, links, chapter))).text
    except (KeyError, DocumentError):  # a reading program does without it too
        return ""
