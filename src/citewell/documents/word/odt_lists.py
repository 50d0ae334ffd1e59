"""The automatic numbers and bullets of an OpenDocument text."""

import re
from collections import defaultdict
from typing import Any

from citewell.documents.numerals import Level, next_label
from citewell.documents.opendocument import OpenDocument, tag
from citewell.documents.symbols import in_font
from citewell.documents.word.story import Paragraph

_STYLES = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_STYLES |= {"01,": "decimalZero", "1st": "ordinal", "One": "cardinalText", "Fir": "ordinalText"}
_STYLES |= {"①, ": "Circle", "一, ": "chinese", "а, ": "russianLower", "А, ": "russianUpper"}
_TWIPS = {"in": 1440, "cm": 567, "mm": 56.7, "pt": 20}
_OUTLINE = "\0"


def twips(length: str | None) -> int:
    """In twentieths of a point, rounded so that equal indents stay equal in any unit."""
    found = re.fullmatch(r"([\d.]+)(in|cm|mm|pt)", length or "")
    return int(round(float(found[1]) * _TWIPS[found[2]], -1)) if found else 0


class Lists:
    def __init__(self, document: OpenDocument) -> None:
        self._document = document
        self._levels = {
            _OUTLINE if style.tag == tag("text:outline-style") else style.get(tag("style:name")): {
                int(each.get(tag("text:level"), 1)) - 1: _level(each) for each in style.iterchildren("*")
            }
            for root in (document.styles, document.content)
            for style in root.iter(tag("text:list-style"), tag("text:outline-style"))
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        # The series that a list counts in, by its element, by its id, and for the latest of a style by that style.
        self._series: dict[Any, str] = {}

    def label(self, element: Any, paragraph: Paragraph) -> None:
        """Gives the paragraph its number. Only the first one of an item has one."""
        own = self._document.setting("paragraph", element.get(tag("text:style-name")), "style:list-style-name")
        item, lists = element.getparent(), []
        for outer in element.iterancestors():
            if outer.tag not in (tag("text:list"), tag("text:list-item"), tag("text:list-header")):
                break
            lists += [outer] * (outer.tag == tag("text:list"))
        if lists:
            named = [item.get(tag("text:style-override")), *(each.get(tag("text:style-name")) for each in lists), own]
            style = next(filter(None, named), "")
            style = _OUTLINE if style == "Outline" else style
            series, at = self._series_of(lists[-1], style), len(lists) - 1
            is_first = next(item.iterchildren(tag("text:p"), tag("text:h"), tag("text:list"))) is element
            is_counted = item.tag == tag("text:list-item") and is_first
        elif element.tag == tag("text:h") and own != "":
            item, style, series, at = element, _OUTLINE, _OUTLINE, paragraph.heading - 2
            is_counted = element.get(tag("text:is-list-header")) != "true"
        else:
            return
        levels, counts = self._levels.get(style) or {at: Level("•", "bullet")} if lists else {}, self._counts[series]
        levels = levels or self._levels.get(_OUTLINE, {})
        paragraph.indent = levels.get(at, Level()).indent
        if is_counted:
            if (start := item.get(tag("text:start-value"))) is not None:
                counts[at] = int(start) - 1
            paragraph.label, paragraph.series, paragraph.level = next_label(counts, levels, at), series, at

    def _series_of(self, outermost: Any, style: str) -> str:
        if outermost not in self._series:
            continued = self._series.get(("id", outermost.get(tag("text:continue-list"))))
            if not continued and outermost.get(tag("text:continue-numbering")) == "true":
                continued = self._series.get(("style", style))
            series = _OUTLINE if style == _OUTLINE else continued or str(len(self._series))
            names = outermost, ("id", outermost.get(tag("xml:id"), "")), ("style", style)
            self._series |= dict.fromkeys(names, series)
        return self._series[outermost]


def _level(element: Any) -> Level:
    def inner(*names: str) -> str:
        return next((said for name in names for each in element.iter("*") if (said := each.get(tag(name)))), "")

    indent = twips(inner("fo:margin-left")) or twips(inner("text:space-before")) + twips(inner("text:min-label-width"))
    if not element.tag.endswith(("style-number", "outline-level-style")):
        bullet = in_font(inner("text:bullet-char"), inner("fo:font-family", "style:font-name").rstrip("1"))
        return Level(bullet or "•", "bullet", indent=indent)
    depth, shown = int(inner("text:level") or 1), int(inner("text:display-levels") or 1)
    numbers = ".".join(f"%{at}" for at in range(max(depth - shown, 0) + 1, depth + 1))
    pattern = re.sub(r"(%\d+)%", r"\1", inner("loext:num-list-format"))
    return Level(
        pattern or inner("style:num-prefix") + numbers * bool(inner("style:num-format")) + inner("style:num-suffix"),
        _STYLES.get(inner("style:num-format")[:3], "decimal"),
        start=int(inner("text:start-value") or 1),
        is_legal=inner("loext:is-legal") == "true",
        indent=indent,
    )
