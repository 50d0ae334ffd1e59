"""An XLSX file as its parts. A part that is not edited is written back byte for byte."""

import io
import posixpath
import zipfile
from typing import Any, NamedTuple

from lxml import etree

from citewell.documents.archive import opened_archive

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
CONTENT_TYPES = "[Content_Types].xml"

Element = Any

_MAX_UNPACKED_BYTES = 200_000_000


class Sheet(NamedTuple):
    name: str
    part: str
    entry: Element


class Package:
    def __init__(self, data: bytes) -> None:
        with opened_archive(data, _MAX_UNPACKED_BYTES) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._edited: dict[str, Element] = {}
        self.workbook = self.related("", "officeDocument")[0]

    def read(self, part: str) -> Element:
        if part in self._edited:
            return self._edited[part]
        return etree.fromstring(self.parts[part], etree.XMLParser(resolve_entities=False))

    def edit(self, part: str) -> Element:
        self._edited[part] = self.read(part)
        return self._edited[part]

    def add(self, part: str, root: Element, content_type: str) -> None:
        self.parts[part], self._edited[part] = b"", root
        types = self.edit(CONTENT_TYPES)
        namespace = etree.QName(types).namespace
        etree.SubElement(types, f"{{{namespace}}}Override", PartName=f"/{part}", ContentType=content_type)

    def remove(self, part: str) -> None:
        for name in part, relations_of(part):
            self.parts.pop(name, None)
        types = self.edit(CONTENT_TYPES)
        types[:] = [entry for entry in types if entry.get("PartName") != f"/{part}"]

    def related(self, part: str, kind: str) -> list[str]:
        return [target for type_, target in self._relations(part).values() if type_.endswith(f"/{kind}")]

    def sheets(self) -> list[Sheet]:
        relations = self._relations(self.workbook)
        return [
            Sheet(entry.get("name"), relations[entry.get(f"{{{RELATIONS}}}id")][1], entry)
            for entry in self.read(self.workbook).iter(f"{MAIN}sheet")
        ]

    def save(self) -> bytes:
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.parts.items():
                if name in self._edited:
                    content = etree.tostring(
                        self._edited[name], xml_declaration=True, encoding="UTF-8", standalone=True
                    )
                archive.writestr(name, content)
        return written.getvalue()

    def _relations(self, part: str) -> dict[str, tuple[str, str]]:
        def resolved(target: str) -> str:
            return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")

        listed = self.read(relations_of(part)) if relations_of(part) in self.parts else []
        return {entry.get("Id"): (entry.get("Type"), resolved(entry.get("Target"))) for entry in listed}


def relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
