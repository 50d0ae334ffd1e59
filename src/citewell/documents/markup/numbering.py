"""The numbers that a browser puts before list items, and the text that a stylesheet adds."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from lxml import etree

from citewell.documents.markup.styles import Style
from citewell.documents.markup.tree import CONTROLS, Element, surround
from citewell.documents.numerals import numeral

_TYPES = {
    **{"decimal": "1", "decimal-leading-zero": "01", "lower-roman": "i", "upper-roman": "I"},
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **dict.fromkeys(("none", "disc", "circle", "square"), "-"),
}
# Whatever else a stylesheet adds is an ornament or a letter of an icon font.
_SAYS_SOMETHING = re.compile(r"[^\W_]|[$€£¥%☐☑☒]")
# Each counter's values, outermost first, with the element at whose end each lapses.
_Counters = dict[str, list[tuple[Element, int]]]


def labels_of(listing: Element) -> dict[Element, str | None]:
    """Of a list's own items. None is a bullet."""
    items = [each for each in listing.iter("li") if next(each.iterancestors("ol", "ul", "menu"), None) is listing]
    step = 1 if listing.get("reversed") is None else -1
    number, labels = _integer(listing.get("start"), 1 if step > 0 else len(items)), {}
    for item in items:
        number = _integer(item.get("value"), number)
        kind = item.get("type") or listing.get("type") or ("1" if listing.tag == "ol" else "-")
        labels[item] = item.get("data-label") or (
            f"{_numeral(number, kind)}." if kind in _TYPES.values() and kind != "-" else None
        )
        number += step
    return labels


def add_generated_text(root: Element, styles: dict[Element, Style]) -> None:
    for element in root.iter("ol", "ul", "li"):
        if kind := next(
            filter(None, map(_TYPES.get, styles.get(element, {}).get("list-style-type", "").split())), None
        ):
            element.set("type", kind)
    if not any(name.endswith(":content") for style in styles.values() for name in style):
        return
    counters: _Counters = {}
    for event, element in etree.iterwalk(root, events=("start", "end")):
        style = styles.get(element, {})
        if event == "end":
            if text := _generated(element, style, "after:", counters):
                surround(element, "", text)
            for values in counters.values():
                if values and values[-1][0] is element:
                    values.pop()
            continue
        if element.tag in ("ol", "ul"):
            style = {"counter-reset": f"list-item {_integer(element.get('start'), 1) - 1}"} | style
        elif element.tag == "li":
            style = {"counter-increment": "list-item"} | style
        elif not style:
            continue
        _count(element.getparent(), style, "", counters)
        text = _generated(element, style, "marker:", counters) or _generated(element, style, "before:", counters)
        if element.tag == "li" and "counter" in style.get("marker:content", "") + style.get("before:content", ""):
            element.set("data-label", text.strip())
        elif text:
            surround(element, text + " " * (text[-1] not in "$€£¥"))


def _generated(element: Element, style: Style, pseudo: str, counters: _Counters) -> str:
    if f"{pseudo}content" not in style or style.get(f"{pseudo}display") == "none":
        return ""
    _count(element, style, pseudo, counters)
    # A tooltip waits for the pointer.
    if style.get(f"{pseudo}opacity") == "0" or style.get(f"{pseudo}visibility") == "hidden":
        return ""
    text = CONTROLS.sub(" ", "".join(_pieces(element, style[f"{pseudo}content"], counters)))
    is_icon = len(text) == 1 and text.isalpha() and f"{pseudo}font-family" in style
    is_icon |= text.strip() in ("☐", "☑", "☒") and bool(element.xpath("ancestor-or-self::label"))  # its input says it
    return text if _SAYS_SOMETHING.search(text) and not is_icon else ""


def _pieces(element: Element, content: str, counters: _Counters) -> Iterator[str]:
    for token in tinycss2.parse_component_value_list(content):
        if token == "/":  # the rest is for screen readers
            return
        given: list[Any] = [each.value for each in getattr(token, "arguments", ()) if each.type in ("ident", "string")]
        if token.type == "string":
            yield token.value
        elif given and token.lower_name == "attr":
            yield element.get(given[0], "")
        elif given and token.lower_name in ("counter", "counters"):
            numerals = [_numeral(value, _TYPES.get(given[-1], "1")) for _, value in counters.get(given[0], [])] or ["0"]
            yield numerals[-1] if token.lower_name == "counter" else "".join(given[1:2]).join(numerals)


def _count(scope: Element, style: Style, pseudo: str, counters: _Counters) -> None:
    for name, value in re.findall(r"([a-zA-Z_][\w-]*)\s*(-?\d+)?", style.get(f"{pseudo}counter-reset", "")):
        counters[name] = [*(each for each in counters.get(name, []) if each[0] is not scope), (scope, int(value or 0))]
    for name, value in re.findall(r"([a-zA-Z_][\w-]*)\s*(-?\d+)?", style.get(f"{pseudo}counter-increment", "")):
        *outer, (owner, number) = counters.get(name) or [(scope, 0)]
        counters[name] = [*outer, (owner, number + int(value or 1))]


def _integer(value: str | None, default: int) -> int:
    found = re.match(r"\s*([-+]?\d{1,9})", value or "")
    return int(found[1]) if found else default


def _numeral(number: int, kind: str) -> str:
    if kind.lower() not in ("a", "i") or number < 1:
        return f"{number:0{len(kind)}}"
    if kind.lower() == "i":
        return numeral(number, "upperRoman" if kind == "I" else "lowerRoman")
    letters = ""  # after "aa" comes "ab", where Word has "bb"
    while number:
        number, last = divmod(number - 1, 26)
        letters = chr(ord("a") + last) + letters
    return letters.upper() if kind.isupper() else letters
