"""Writes a form's boxes and fields as text, each on the line of its label."""

import re
from collections.abc import Callable
from functools import cache

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.markup.tree import (
    HEADINGS,
    Element,
    Text,
    classes_of,
    line_breaks,
    rewrite,
    set_text,
    surround,
    text_after,
    text_before,
    texts_with,
)
from citewell.documents.markup.writing import holds_data
from citewell.documents.symbols import with_plain_boxes
from citewell.language.words import word_set

_BOXES = TICKED + UNTICKED
_NOT_READ = word_set("button color file hidden image password range reset search submit")
_PROMPT = re.compile(
    r"\W*|\W*(?:please )?(?:select|choose|pick)(?: (?:an?|one|your|from)\b.*|\W*|.*(?:…|\.\.\.))", re.I
)
_BOX_ROLES = "checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"
# The boxes that editors and icon fonts draw.
_DRAWN = {
    **dict.fromkeys(word_set("checkbox-on fa-check-square fa-check-square-o fa-square-check bi-check-square"), TICKED),
    **dict.fromkeys(word_set("checkbox-off fa-square-o bi-square"), UNTICKED),
}
_ICON = re.compile(
    r"(?:fa|bi|mdi|glyphicon|icon|ti|ri|lucide|octicon)-(?:circle-|square-)?"
    r"(?:(?P<tick>check|ok|tick|done)|cancel|clear|times|x|xmark|close|remove|cross|ban)(?:-(?:circle|square|lg|fill|line|outline|o))*"
)
_LISTED = {"checked": TICKED, "true": TICKED, "unchecked": UNTICKED, "false": UNTICKED}


def spell_out_fields(root: Element) -> None:
    labels = {each.get("for"): each for each in root.xpath("//label[@for]")}
    values, is_of_data = [], cache(holds_data)
    for element in root.xpath("//input|//select|//textarea|//*[@role='textbox'][not(normalize-space())]"):
        kind = element.get("type", "").lower()
        if kind in _NOT_READ or _works_the_page(element):
            text = ""
        elif kind in ("checkbox", "radio"):
            text = UNTICKED if element.get("checked") is None else TICKED
        else:
            text = _value(element).strip() or EMPTY_FIELD
            values.append(element)
            element.set("data-value", text)
        element.tag = "span"
        set_text(element, text and f" {text} ")
    for element in root.xpath("//*[@role or @class or @data-list or @data-checked]"):
        if (box := _drawn_box(element)) and not _has_box(element):
            surround(element, f" {box} ")
    for element in values:
        if not _fills_a_cell(element, is_of_data):
            _put_beside_label(element, labels.get(element.get("id")))
        # A text area keeps its lines.
        element.text, *more = element.text.split("\n")
        element.extend(line_breaks(element, more))
    if boxes := texts_with(root, _has_glyph):
        for text in boxes:
            rewrite(text, with_plain_boxes(text))
        _put_boxes_beside_labels(root, is_of_data)


def _works_the_page(field: Element) -> bool:
    """It opens a menu, searches or switches between samples of code, and so states nothing."""
    is_search = field.get("name") in ("q", "s", "query", "search") and not field.get("value")
    return is_search or field.get("role") in ("button", "searchbox", "tab") or field.getparent().tag == "pre"


def _value(field: Element) -> str:
    if field.tag != "select":
        return str(field.get("value", "") if field.tag == "input" else field.text_content())
    options = field.xpath(".//option")
    chosen = [each for each in options if each.get("selected") is not None]
    if field.get("multiple") is None:
        # Where nothing was chosen, a closed list shows its first option.
        is_closed = field.get("size", "1") in ("0", "1")
        chosen = chosen[-1:] or [each for each in options if each.get("disabled") is None][: int(is_closed)]
    shown = (
        each.get("label") or each.text_content()
        for each in chosen
        if each.get("value") != "" and each.get("disabled") is None
    )
    return ", ".join(text.strip() for text in shown if not _PROMPT.fullmatch(text.strip()))


def _drawn_box(element: Element) -> str | None:
    if element.get("role") in _BOX_ROLES:
        return TICKED if element.get("aria-checked", "").lower() == "true" else UNTICKED
    if element.tag != "li":
        # The solid square is an ornament.
        if "fa-square" in (names := classes_of(element)) and {"far", "fa-regular"} & {*names}:
            return UNTICKED
        # Elsewhere, a cross closes or deletes something.
        if any(
            name.startswith(("material-icons", "material-symbols")) for name in names
        ):  # its font draws the word as a picture
            names, element.text = [f"mdi-{(element.text or '').strip().replace('_', '-')}"], ""
        icon = next(filter(None, map(_ICON.fullmatch, names)), None)
        if icon and element.xpath("ancestor::li|ancestor::td") and not element.xpath("ancestor::a|ancestor::button"):
            return TICKED if icon["tick"] else UNTICKED
        return next(filter(None, map(_DRAWN.get, names)), None)
    if "inline-task-list" in classes_of(element.getparent()):
        return TICKED if "checked" in classes_of(element) else UNTICKED
    return _LISTED.get(element.get("data-list") or element.get("data-checked"))


def _has_box(element: Element) -> bool:
    """Of its own, and not in a list within it."""
    said = element.text_content().strip()
    return _has_glyph(said[:1] if element.tag == "li" else said)


def _has_glyph(text: str) -> bool:
    return not text.isascii() and with_plain_boxes(text) != text


def _put_beside_label(field: Element, label: Element | None) -> None:
    following = field.getnext()
    if (
        following is not None
        and following.tag in ("label", "small")
        and following is not label
        and not (field.tail or "").strip()
    ):
        field.addnext(field.makeelement("br"))
    if (text := _label_to_join(field, label)) is not None:
        said = text.rstrip(" \n\t\xa0*")
        # What follows the field stays where it is.
        field.addprevious(gap := field.makeelement("span"))
        gap.tail, field.tail = field.tail, None
        rewrite(text, said + ":" * (said[-1:] not in ":?"), field)


def _label_to_join(field: Element, label: Element | None) -> Text | None:
    """The last piece of its label's text. None for a field that reads well where it stands."""
    nearest = _nearest_text(field, "preceding")
    if before := text_before(field).strip():
        is_named = label is not None or field.getparent().tag == "label"
        is_last = (label is not None and label is field.getprevious()) or not text_after(field).strip()
        return nearest if is_named and is_last and before[-1].isalpha() else None
    if label is not None and label not in field.iterancestors():
        return next(reversed(label.xpath(".//text()[normalize-space()]")), None)
    if nearest is None or text_after(field).strip():
        return None
    holder = nearest.getparent()
    is_heading = not nearest.is_tail and any(each.tag in HEADINGS for each in (holder, *holder.iterancestors()))
    return None if is_heading or holder.get("data-value") or nearest.rstrip().endswith(".") else nearest


def _nearest_text(element: Element, side: str) -> Text | None:
    return next(iter(element.xpath(f"({side}::text()[normalize-space()][1])")), None)


def _fills_a_cell(element: Element, is_of_data: Callable[[Element], bool]) -> bool:
    """Where its row and its column say what it is."""
    cell = next(element.iterancestors("td", "th"), None)
    if cell is None or cell.text_content().strip() != element.text_content().strip():
        return False
    return any(map(is_of_data, cell.xpath("ancestor::table[1]")))


def _put_boxes_beside_labels(root: Element, is_of_data: Callable[[Element], bool]) -> None:
    said = cache(lambda element: element.text_content().strip())
    for box in root.xpath(f"//*[not(*)][normalize-space() = '{TICKED}' or normalize-space() = '{UNTICKED}']"):
        is_block = box.tag in ("div", "p", "td", "th", "li")
        if not is_block and any(map(str.isalnum, text_before(box) + text_after(box))):
            continue
        # A stylesheet has set the box and its label side by side.
        around = next(
            (each for each in (box, *box.iterancestors()) if each.tag == "li" or re.search(r"\w", said(each))), box
        )
        table = next(box.iterancestors("table"), None)
        if around.tag in ("tr", "tbody", "table") and table is not None and is_of_data(table):
            continue
        follows = said(around)[-1] in _BOXES and said(around)[0] not in _BOXES
        label = _nearest_text(box, "preceding" if follows else "following")
        if label is not None and re.search(r"\w", said(around)):
            rewrite(label, f"{label}{box.text}" if follows else f"{box.text}{label}")
            box.text = None
