"""Takes out the text that a page hides."""

import re
from typing import NamedTuple

from tinycss2.color3 import parse_color

from citewell.documents.markup.folds import Folds
from citewell.documents.markup.styles import UNFOLDS, Style, pixels
from citewell.documents.markup.tree import BLOCKS, Element, set_text

_FAR_PX = 900
_SMALLEST_LETTER_PX = 2.5
_WHITE = 1.0, 1.0, 1.0, 1.0
# What waits for a script or an animation to bring it in, as soon as the page loads or scrolls.
_COMES_IN = re.compile(r"\b(?:fade-?(?:in|up)|reveal|wow|animate|aos|elementor-invisible)", re.IGNORECASE)
_MARKS_OF_COMING_IN = {"data-aos", "data-w-id", "data-framer-appear-id", "data-animate"}
_STREAMED_BY_REACT = re.compile(r"S:\w+")
_MENU = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|(?:sub)?menu|dropdown|cookies?|consent|tooltip|search)(?![a-z])"
)
_OWN_COLOURS = "a", "button", "input", "select", "textarea", "mark"
_OWN_LOOK = {*_OWN_COLOURS, "font", "body", "table", "tbody", "thead", "tr", "td", "th"}
_CONTROLS = "a", "button", "label", "select"


class _Look(NamedTuple):
    """What an element passes on to those within it, which may undo it. A colour is None if it cannot be known."""

    is_invisible: bool = False
    is_tiny: bool = False
    colour: tuple[float, ...] | None = None
    background: tuple[float, ...] | None = None

    @property
    def hides(self) -> bool:
        is_blended = self.colour and self.background and (self.colour == self.background or not self.colour[3])
        return self.is_invisible or self.is_tiny or bool(is_blended)


def drop_hidden(root: Element, styles: dict[Element, Style], *, has_all_styles: bool) -> list[str]:
    """Returns the texts that went, apart from those of menus and buttons."""
    return _Hiding(root, styles, has_all_styles).drop()


class _Hiding:
    def __init__(self, root: Element, styles: dict[Element, Style], has_all_styles: bool) -> None:
        self._root, self._styles, self._has_all_styles = root, styles, has_all_styles
        self._folds = Folds(root, self._is_shown)
        self._unfolded: set[Element] = set()
        self._labelled = {*root.xpath("//label/@for")}
        self._has_old_rules = not root.getroottree().docinfo.doctype

    def drop(self) -> list[str]:
        canvas = _Look(background=_WHITE if self._has_all_styles else None)
        gone, blanked, boxes, waiting = [], [], [], [(self._root, canvas)]
        while waiting:
            element, outer = waiting.pop()
            look, is_gone = self._look_of(element, outer), self._is_gone(element)
            if is_gone or (look.hides and not outer.hides):
                if self._is_drawn_by_its_label(element):
                    boxes.append(element)
                    continue
                if self._comes_into_view(element):
                    self._unfolded.add(element)
                    look = outer
                elif is_gone:
                    gone.append(element)
                    continue
            if look.hides:
                blanked.append(element)
            waiting += [(child, look) for child in element.iterchildren("*", reversed=True)]
        # A box that only works a fold is no part of a form.
        folded = {up for each in self._unfolded if UNFOLDS in self._styles.get(each, ()) for up in each.iterancestors()}
        gone += [each for each in boxes if each.getparent() in folded]
        self._name_tabs()
        return [*filter(None, map(_blank, blanked)), *filter(None, map(self._remove, gone))]

    def _remove(self, element: Element) -> str:
        lost = "" if _is_of_a_menu(element) else _text_beside_controls(element)
        # A cell or a list item that is only out of sight keeps its place.
        if element.tag in ("td", "th", "li") and not self._takes_no_room(element):
            set_text(element, "")
        else:
            element.drop_tree()
        return lost

    def _name_tabs(self) -> None:
        """A tab's name is the heading of its panel, which may be all that tells two prices apart."""
        for panel in self._root.xpath("//*[@role='tabpanel' or contains(@class, 'tab-pane')]"):
            if (tab := self._folds.control_of(panel)) is not None and tab.get("aria-expanded") is None:
                panel.set("data-tab-name", tab.text_content())
                set_text(tab, "")

    def _is_drawn_by_its_label(self, element: Element) -> bool:
        is_box = element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio")
        return is_box and (element.get("id") in self._labelled or bool(element.xpath("ancestor::label")))

    def _comes_into_view(self, element: Element) -> bool:
        style = self._styles.get(element, {})
        if element.tag in ("html", "body") or _STREAMED_BY_REACT.fullmatch(element.get("id", "")):
            return True
        is_animated = style.get("animation", "none") != "none" or _COMES_IN.search(element.get("class", ""))
        is_faded = pixels(style.get("opacity", "")) == 0 or style.get("visibility") == "hidden"
        if is_faded and (is_animated or _MARKS_OF_COMING_IN & {*element.attrib}) and not self._takes_no_room(element):
            return True
        return (UNFOLDS in style and element.tag in BLOCKS) or self._folds.unfolds(element)

    def _is_shown(self, control: Element) -> bool:
        around = (each for each in (control, *control.iterancestors()) if each.tag not in ("html", "body"))
        return not any(
            each not in self._unfolded and (self._is_gone(each) or self._look_of(each, _Look()).is_invisible)
            for each in around
        )

    def _takes_no_room(self, element: Element) -> bool:
        is_closed = element.get("popover") is not None or (element.tag == "dialog" and element.get("open") is None)
        by_default = "none" if is_closed or element.get("hidden") is not None else ""
        return self._styles.get(element, {}).get("display", by_default) == "none"

    def _is_gone(self, element: Element) -> bool:
        style = self._styles.get(element)
        return self._takes_no_room(element) or bool(style and _is_out_of_sight(style, element.tag))

    def _look_of(self, element: Element, look: _Look) -> _Look:
        style = self._styles.get(element, {})
        if not self._has_all_styles and element.get("class"):
            look = look._replace(background=None)
        if not style and element.tag not in _OWN_LOOK:
            return look
        is_invisible, is_tiny, colour, background = look
        if style.get("visibility") in ("visible", "hidden", "collapse"):
            is_invisible = style["visibility"] != "visible"
        if (size := style.get("font-size", "inherit")) != "inherit":
            is_relative = re.search(r"\d(?:em|%)", size)
            is_tiny = pixels(size, 16) < (1 if "em" in size else _SMALLEST_LETTER_PX) or bool(is_relative and is_tiny)
        elif (element.tag == "font" and element.get("size")) or (element.tag == "table" and self._has_old_rules):
            is_tiny = False
        if named := style.get("color") or (element.tag == "font" and element.get("color")):
            colour = colour if named == "inherit" else _colour(named)
        elif element.tag in _OWN_COLOURS:
            colour = None
        # It may lie over a picture.
        is_over_more = style.get("position", "static") != "static" or element.get("background") or element.tag == "mark"
        if is_over_more or style.get("background-image", "none") != "none":
            background = None
        elif (named := style.get("background") or element.get("bgcolor", "none")) not in ("none", "transparent"):
            background = _colour(named)
        return _Look(is_invisible, is_tiny, colour, background)


def _colour(value: str) -> tuple[float, ...] | None:
    colour = parse_color(value)
    return tuple(colour) if isinstance(colour, tuple) else None


def _is_out_of_sight(style: Style, tag: str) -> bool:
    def least(*names: str) -> float:
        return min((size for name in names if name in style and (size := pixels(style[name])) == size), default=_FAR_PX)

    is_cut = tag not in ("td", "th", "tr", "table") and style.get("overflow", "visible") != "visible"
    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    shifts = re.findall(r"translate\w*\(([^,)]*)", style.get("transform", ""))
    return bool(
        pixels(style.get("opacity", ""), 1) < 0.02
        or style.get("content-visibility") == "hidden"
        # With padding, a box of no height is a frame for a picture.
        or (
            is_cut
            and least("height", "max-height", "width", "max-width") <= 1
            and "%" not in style.get("padding-bottom", "")
        )
        or (is_placed and min(least("left", "top", "right"), -pixels(style.get("left", "0")) / 4) <= -_FAR_PX)
        or least("text-indent") <= -_FAR_PX
        or least("margin-left", "margin-top") <= -2 * _FAR_PX
        or any(abs(pixels(each)) >= 2 * _FAR_PX for each in shifts)
        or re.search(r"scale[xy]?\(0[,)]", style.get("transform", ""))
        or style.get("scale") == "0"
        or (is_placed and re.fullmatch(r"rect\((?:[01](?:px)?[, ]*){4}\)", style.get("clip", "")))
        or re.match(r"inset\((?:50|100)%\)|circle\(0\D", style.get("clip-path", ""))
    )


def _blank(element: Element) -> str:
    """Takes its own text, and leaves that of the elements within it."""
    lost = " ".join(element.xpath("text()"))
    element.text = None
    for child in element:
        child.tail = None
    if element.tag in ("input", "select", "textarea", "img"):
        element.tag = "span"
    return lost if lost.strip() and not _is_of_a_menu(element) else ""


def _is_of_a_menu(element: Element) -> bool:
    return any(
        each.tag in ("nav", *_CONTROLS)
        or (
            each.tag not in ("html", "body")
            and _MENU.search(" ".join(each.get(name, "") for name in ("class", "id", "role")))
        )
        for each in (element, *element.iterancestors())
    )


def _text_beside_controls(element: Element) -> str:
    within = " or ".join(f"ancestor::{tag}" for tag in ("nav", *_CONTROLS))
    return " ".join(element.xpath(f".//text()[not({within})]"))
