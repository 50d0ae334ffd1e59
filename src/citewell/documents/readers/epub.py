"""Reads a book's chapters in the order of its spine."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote

from lxml import etree

from citewell.documents.archive import opened_archive
from citewell.documents.composer import Composer
from citewell.documents.decoding import decode_text
from citewell.documents.formats import Reading
from citewell.documents.markup import drop_unseen, parsed, write_markup
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_RIGHTS = "META-INF/encryption.xml"
# As HTML, XHTML's <title/> would swallow the chapter.
_SELF_CLOSING = re.compile(r"<(?!br\b)(\w+)([^<>]*)/>")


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
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
        if name in locked:
            raise DocumentError("protected against copying (DRM). Use a copy without that")
        if "html" in item.get("media-type") and "nav" not in item.get("properties", "").split():
            root = parsed(_SELF_CLOSING.sub(r"<\1\2></\1>", decode_text(archive.read(name))))
            for number in root.xpath("//*[contains(@class, 'pagenum') or @role='doc-pagebreak']"):
                number.drop_tree()
            drop_unseen(root)
            write_markup(root, composer)
    return composer.outline()
