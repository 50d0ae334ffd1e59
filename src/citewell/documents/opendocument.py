"""What ODT, ODS and ODP files share: the package, its styles, and the text that a paragraph shows."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from citewell.documents.archive import opened_archive, xml_part
from citewell.errors import DocumentError

_OASIS = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
NAMESPACES = {
    prefix: _OASIS.format(prefix)
    for prefix in ("office", "text", "table", "style", "presentation", "chart", "form", "manifest")
} | {
    "draw": _OASIS.format("drawing"),
    "number": _OASIS.format("datastyle"),
    "fo": _OASIS.format("xsl-fo-compatible"),
    "svg": _OASIS.format("svg-compatible"),
    "xlink": "http://www.w3.org/1999/xlink",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "loext": "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0",
    "field": "urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0",
}
_MOST_SPACES = 200
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


@cache
def tag(name: str) -> str:
    """A name such as "text:p", as lxml spells it."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


_SPACES = {tag("text:tab"): "\t", tag("text:line-break"): "\n", tag("text:s"): " "}
_STYLED = {tag("text:p"): "paragraph", tag("text:h"): "paragraph", tag("text:span"): "text", tag("text:a"): "text"}
_NOT_IN_THE_LINE = (
    *map(tag, ("text:note", "text:ruby-text", "text:script", "text:number")),
    *(f"{{{NAMESPACES[prefix]}}}" for prefix in ("office", "draw", "svg")),
)


class OpenDocument:
    """`content` and `styles` are the roots of content.xml and styles.xml. `folder` names an embedded object."""

    def __init__(self, data: bytes, folder: str = "") -> None:
        self.archive = opened_archive(data)
        names = self.archive.namelist()
        manifest = xml_part(self.archive, "META-INF/manifest.xml") if "META-INF/manifest.xml" in names else None
        if manifest is not None and manifest.find(".//manifest:encryption-data", NAMESPACES) is not None:
            raise DocumentError("protected by a password. Save a copy without one")
        self.content: Any = xml_part(self.archive, f"{folder}content.xml")
        has_styles = f"{folder}styles.xml" in names
        self.styles: Any = xml_part(self.archive, f"{folder}styles.xml") if has_styles else self.content
        self._styles = {
            (style.get(tag("style:family")), style.get(tag("style:name"))): style
            for root in (self.styles, self.content)
            for style in root.iterfind("*/style:style", NAMESPACES)
        }
        self._settings: dict[tuple[str, str | None, str], str | None] = {}

    def lineage(self, family: str, name: str | None) -> list[Any]:
        """A style and those that it is based on, nearest first."""
        found: list[Any] = []
        while (style := self._styles.get((family, name))) is not None and style not in found:
            found.append(style)
            name = style.get(tag("style:parent-style-name"))
        return found

    def setting(self, family: str, name: str | None, attribute: str) -> str | None:
        """What a style sets or inherits, as in `setting("table", "ta1", "table:display")`."""
        if (key := (family, name, attribute)) not in self._settings:
            holders = (holder for style in self.lineage(family, name) for holder in (style, *style.iterchildren("*")))
            values = (holder.get(tag(attribute)) for holder in holders)
            self._settings[key] = next((value for value in values if value is not None), None)
        return self._settings[key]

    def shown_text(self, paragraph: Any) -> str:
        """With its tabs and line breaks, but without hidden or struck text, comments, notes and frames."""
        return "".join(self._pieces(paragraph))

    def text_setting(self, element: Any, attribute: str) -> str | None:
        """What holds for the text directly inside a span or a paragraph."""
        for holder in (element, *element.iterancestors()):
            if family := _STYLED.get(holder.tag):
                value = self.setting(family, holder.get(tag("text:style-name")), attribute)
                if value is not None or family == "paragraph":
                    return value
        return None

    def _pieces(self, element: Any) -> Iterator[str]:
        if element.text:
            yield self._as_shown(element.text, element)
        for child in element:
            if child.tag in _SPACES:
                yield _SPACES[child.tag] * min(int(child.get(tag("text:c"), 1)), _MOST_SPACES)
            elif isinstance(child.tag, str) and not child.tag.startswith(_NOT_IN_THE_LINE):
                yield from self._pieces(child)
            if child.tail:
                yield self._as_shown(child.tail, element)

    def _as_shown(self, text: str, holder: Any) -> str:
        line = (self.text_setting(holder, f"style:text-line-through-{name}") for name in ("style", "type"))
        is_struck = next(filter(None, line), "none") != "none"
        is_hidden = self.text_setting(holder, "text:display") == "none" or holder.get(tag("text:is-hidden")) == "true"
        return "" if is_struck or is_hidden or self._is_white_on_white(holder) else _WHITE_SPACE.sub(" ", text)

    def _is_white_on_white(self, holder: Any) -> bool:
        """Only in a text's own flow, where nothing could lie behind it."""
        if self.text_setting(holder, "fo:color") != "#ffffff" or self._has_backdrop:
            return False
        around = {each.tag for each in holder.iterancestors()}
        is_shaded = self.text_setting(holder, "fo:background-color") not in (None, "transparent", "#ffffff")
        return tag("office:text") in around and not (is_shaded or around & {tag("table:table"), tag("draw:text-box")})

    @cached_property
    def _has_backdrop(self) -> bool:
        behind = (
            "//@draw:style-name[not(../@text:anchor-type = 'as-char')][not(parent::style:master-page)]"
            "|//*[self::style:page-layout-properties or self::style:section-properties]"
            "/@fo:background-color[. != 'transparent']"
        )
        return any(root.xpath(behind, namespaces=NAMESPACES) for root in (self.content, self.styles))
