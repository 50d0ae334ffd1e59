"""An XLSX file as its parts. A part that is not edited is written back byte for byte."""

import io
import posixpath
import zipfile
from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import unquote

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
        # Names of parts are the same in any letter case, and escaped or not.
        self._spellings = {_plain(name): name for name in self.parts}
        self._edited: dict[str, Element] = {}
        self.workbook = self.related("", "officeDocument")[0]

    def read(self, part: str) -> Element:
        if (part := self._spelled(part)) in self._edited:
            return self._edited[part]
        return etree.fromstring(self.parts[part], etree.XMLParser(resolve_entities=False))

    def edit(self, part: str) -> Element:
        return self._edited.setdefault(self._spelled(part), self.read(part))

    def put(self, part: str, root: Element) -> None:
        """For a part that was read, and then turned out to need a change."""
        self._edited[self._spelled(part)] = root

    def has(self, part: str) -> bool:
        return self._spelled(part) in self.parts

    def add(self, part: str, root: Element, content_type: str) -> None:
        self.remove(part)  # a writer may have left the type of a part that it deleted
        self._spellings[_plain(part)] = part
        self.parts[part], self._edited[part] = b"", root
        types = self.edit(CONTENT_TYPES)
        namespace = etree.QName(types).namespace
        etree.SubElement(types, f"{{{namespace}}}Override", PartName=f"/{part}", ContentType=content_type)

    def remove(self, part: str) -> None:
        for name in part, relations_of(part):
            self.parts.pop(self._spelled(name), None)
            self._edited.pop(self._spelled(name), None)
        types = self.edit(CONTENT_TYPES)
        types[:] = [entry for entry in types if _plain(entry.get("PartName", "")) != _plain(f"/{part}")]

    def unlink(self, targets: Collection[str]) -> set[str]:
        """Takes out every relation to these parts. Returns the ids that the workbook had for them."""
        own = {key for key, (_, target) in self._relations(self.workbook).items() if target in targets}
        for part in ["", *self.parts]:
            if gone := {key for key, (_, target) in self._relations(part).items() if target in targets}:
                listed = self.edit(relations_of(part))
                listed[:] = [entry for entry in listed if entry.get("Id") not in gone]
        return own

    def remove_orphans(self) -> None:
        """No program shows a part that no relation leads to, but anyone can unzip it."""
        reached, waiting = {self._spelled(CONTENT_TYPES)}, [""]
        while waiting:
            reached |= {part := waiting.pop(), self._spelled(relations_of(part))}
            waiting += {target for _, target in self._relations(part).values()} - reached
        for part in self.parts.keys() - reached:
            self.remove(part)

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
            path = posixpath.join("/", posixpath.dirname(part), target.replace("\\", "/"))
            return self._spelled(posixpath.normpath(path).lstrip("/"))

        listed = self.read(relations_of(part)).iterfind("{*}Relationship") if self.has(relations_of(part)) else []
        return {entry.get("Id"): (entry.get("Type"), resolved(entry.get("Target"))) for entry in listed}

    def _spelled(self, part: str) -> str:
        return part if part in self.parts else self._spellings.get(_plain(part), part)


def _plain(part: str) -> str:
    return unquote(part).lower()


def relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
