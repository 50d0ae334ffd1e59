"""The parts of a DOCX file, found by their relationships, and its styles."""

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from citewell.documents.archive import opened_archive

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_OFF = "0", "false", "off"

# Properties by their names, such as "vanish" or "numId", each with its attributes.
Properties = dict[str, dict[str, str]]


def value(element: Any, path: str, default: str = "") -> str:
    """The `val` of a descendant, by a path such as "pPr/pStyle"."""
    found = element.find(W + path.replace("/", f"/{W}"))
    return default if found is None else str(found.get(f"{W}val", default))


def whole(text: str | None, default: int = 0) -> int:
    """Strict files measure in points, where others count twentieths of one."""
    try:
        return int(float((text or "").removesuffix("pt")) * (20 if text and text.endswith("pt") else 1))
    except (ValueError, OverflowError):
        return default


def properties(holder: Any) -> Properties:
    """What a `pPr` or an `rPr` sets."""
    settings = [] if holder is None else [*holder.iterchildren(f"{W}*"), *holder.iterfind(f"{W}numPr/{W}*")]
    return {each.tag[len(W) :]: {key.rpartition("}")[2]: said for key, said in each.items()} for each in settings}


def is_on(found: Properties, *names: str) -> bool:
    return any(name in found and found[name].get("val") not in _OFF for name in names)


def setting(found: Properties, name: str, attribute: str = "val") -> str:
    return found.get(name, {}).get(attribute, "")


def overlaid(base: Properties, own: Properties) -> Properties:
    partly_set = {name: base[name] | own[name] for name in ("rFonts", "ind") if name in base and name in own}
    return base | own | partly_set


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = opened_archive(data)
        self._names = {name.lower().replace("\\", "/"): name for name in self._archive.namelist()}
        self._relations: dict[str, list[tuple[str, str, str]]] = {}
        self.main = next(self.related("", "officeDocument"), "word/document.xml")
        self._styles = {each.get(f"{W}styleId"): each for each in self.beside_main("styles").iter(f"{W}style")}
        self._resolved: dict[tuple[str, str], Properties] = {}
        defaults = (name for name, style in self._styles.items() if style.get(f"{W}default") in ("1", "true"))
        self.usual_style = next((name for name in defaults if self._styles[name].get(f"{W}type") == "paragraph"), "")

    def read(self, part: str) -> bytes:
        return self._archive.read(self._names[part.lower()])

    def root(self, part: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(part).replace(STRICT, W[1:-1].encode()), parser)

    def beside_main(self, kind: str) -> Any:
        """Empty if the file has no such part."""
        return next(map(self.root, self.related(self.main, kind)), etree.Element("none"))

    def related(self, part: str, kind: str) -> Iterator[str]:
        return (target for _, found, target in self._relations_of(part) if found == kind)

    def target(self, part: str, element: Any, attribute: str = "id") -> str | None:
        """The part that an element of `part` points to."""
        wanted = next((said for key, said in element.items() if key.endswith(f"relationships}}{attribute}")), None)
        return next((target for name, _, target in self._relations_of(part) if name == wanted), None)

    def style(self, name: str, kind: str) -> Properties:
        """The `pPr` or `rPr` of a style, with all that it inherits."""
        if (name, kind) not in self._resolved:
            self._resolved[name, kind] = {}  # styles may be based on each other
            if (style := self._styles.get(name)) is not None:
                base = self.style(value(style, "basedOn"), kind)
                self._resolved[name, kind] = overlaid(base, properties(style.find(W + kind)))
        return self._resolved[name, kind]

    def style_names(self, name: str) -> list[str]:
        """Of a style and those that it is based on, as Word calls them in every language."""
        lineage: dict[str, str] = {}
        while name in self._styles and name not in lineage:
            lineage[name] = value(self._styles[name], "name").lower()
            name = value(self._styles[name], "basedOn")
        return [*lineage.values()] or [name.lower()]

    def _relations_of(self, part: str) -> list[tuple[str, str, str]]:
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            self._relations[part] = [
                (each.get("Id"), each.get("Type", "").rpartition("/")[2], target)
                for each in (self.root(listing) if listing.lower() in self._names else ())
                if (target := _resolved(folder, each.get("Target", ""))).lower() in self._names
            ]
        return self._relations[part]


def _resolved(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, unquote(target).replace("\\", "/"))).lstrip("/")
