"""The paragraphs of a shape in an OpenDocument presentation."""

import re
from collections.abc import Iterator
from typing import Any

from citewell.documents.numerals import Level
from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.slides.text import Paragraph, Run, in_its_font

_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "①": "Circle", "一": "chinese"}
_PARAGRAPHS = tag("text:p"), tag("text:h")
_SPACES = {tag("text:tab"): "\t", tag("text:line-break"): "\n", tag("text:s"): " "}
_MOST_SPACES = 200
_SHAPE_STYLES = ("presentation", "presentation"), ("graphic", "draw")

# The family and the name of each.
_Styles = list[tuple[str, str | None]]


class Texts:
    def __init__(self, document: OpenDocument) -> None:
        self._document = document
        self._lists = {
            style.get(tag("style:name")): style
            for root in (document.styles, document.content)
            for style in root.iter(tag("text:list-style"))
        }

    def paragraphs_in(self, shape: Any) -> list[Paragraph]:
        # What the shape's own style sets holds where its text sets nothing.
        styles = [(family, shape.get(tag(f"{prefix}:style-name"))) for family, prefix in _SHAPE_STYLES]
        holders = [shape, *shape.iterchildren(tag("draw:text-box"), tag("draw:image"))]
        return [each for holder in holders for each in self._paragraphs(holder, styles, -1, None)]

    def _paragraphs(self, holder: Any, styles: _Styles, depth: int, list_name: str | None) -> Iterator[Paragraph]:
        for at, child in enumerate(holder.iterchildren("*")):
            if child.tag in _PARAGRAPHS:
                is_item = holder.tag == tag("text:list-item") and not at
                marker = self._marker(styles, depth, list_name) if is_item else None
                yield Paragraph([*self._runs(child, styles)], max(depth, 0), marker)
            elif child.tag == tag("text:list"):
                yield from self._paragraphs(child, styles, depth + 1, child.get(tag("text:style-name"), list_name))
            elif child.tag in (tag("text:list-item"), tag("text:list-header")):
                yield from self._paragraphs(child, styles, depth, child.get(tag("text:style-override"), list_name))

    def _runs(self, element: Any, styles: _Styles) -> Iterator[Run]:
        def setting(name: str) -> str:
            inherited = (self._document.setting(*style, name) for style in styles)
            return self._document.text_setting(element, name) or next(filter(None, inherited), "")

        font = setting("style:font-name") or setting("fo:font-family")
        is_raised = bool(re.match(r"super|[1-9]", setting("style:text-position")))
        shows = setting("style:text-line-through-style") in ("", "none") and setting("text:display") != "none"
        for text, child in (element.text, None), *((each.tail, each) for each in element):
            if child is not None and child.tag in _SPACES:
                yield Run(_SPACES[child.tag] * min(int(child.get(tag("text:c"), 1)), _MOST_SPACES), font)
            elif child is not None and NAMESPACES["text"] in str(child.tag) and child.tag != tag("text:page-number"):
                yield from self._runs(child, styles)
            if text and shows:
                yield Run(re.sub(r"[ \t\r\n]+", " ", text), font, is_raised)

    def _marker(self, styles: _Styles, depth: int, list_name: str | None) -> Level | None:
        inherited = (each for style in styles for each in self._document.lineage(*style))
        lists = [
            self._lists.get(list_name) if list_name else None,
            *(each.find("*/text:list-style", NAMESPACES) for each in inherited),
        ]
        levels = (each.find(f"*[@text:level='{depth + 1}']", NAMESPACES) for each in lists if each is not None)
        if (level := next((each for each in levels if each is not None), None)) is None:
            return Level("•", "bullet")

        def value(name: str) -> str:
            return next(filter(None, (each.get(tag(name)) for each in level.iter("*"))), "")

        if level.tag != tag("text:list-level-style-number"):
            font = value("fo:font-family") or value("style:font-name")
            return Level(in_its_font(value("text:bullet-char") or "•", font), "bullet")
        if not (style := value("style:num-format")):
            return None
        pattern = f"{value('style:num-prefix')}%{value('style:num-suffix')}"
        return Level(pattern, _STYLES.get(style[0], "decimal"), int(value("text:start-value") or 1))
