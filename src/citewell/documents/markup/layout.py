"""Gives elements the tags, spaces and line breaks that behave as their styles do."""

import re
from collections.abc import Callable

from citewell.documents.markup.styles import Style, pixels
from citewell.documents.markup.tree import BLOCKS, Element, line_breaks, rewrite, set_text, surround, text_before
from citewell.documents.symbols import in_font

_OWN_LAYOUT = "svg", "q", "button", "font", "xmp", "listing", "code"
_LINE_NUMBERS = re.compile(r"\b(?:linenos?|linenodiv|lnt?|line-number|line-numbers-rows|gutter)(?![\w-])")
_FIXED_WIDTH = re.compile("mono|courier|consolas|menlo")
# By a role, or by a value of "display".
_TABLE_TAGS = {
    **{"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr"},
    **{"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"},
    **{"table-row-group": "tbody", "table-header-group": "thead", "table-row": "tr", "table-cell": "td"},
}
_TWO_COLUMNS = re.compile(r"repeat\(2,.*|[^\s(]+ [^\s(]+")
_GAPS = "margin-left", "margin-right", "padding-left", "padding-right"
_LONGEST_PAIR = 120


def lay_out(root: Element, styles: dict[Element, Style]) -> None:
    def tag_in_a_table(element: Element) -> str:
        display = styles.get(element, {}).get("display", "")
        return _TABLE_TAGS.get(element.get("role") or display * display.startswith("table"), "")

    for element in [*root.iter("*")]:
        style = styles.get(element, {})
        if element.tag == "div" and (style or element.get("role")) and tag_in_a_table(element) == "table":
            _make_table(element, tag_in_a_table)
        if style or element.tag in _OWN_LAYOUT or element.get("class"):
            _settle_text(element, style)
            _settle_lines(element, style)


def _make_table(table: Element, tag_of: Callable[[Element], str]) -> None:
    """Only of one that holds nothing but rows of cells, since a table's reader would lose the rest."""
    groups = [each for each in table if tag_of(each) in ("tbody", "thead")]
    rows = [row for each in table for row in (each if each in groups else [each])]
    cells = [cell for row in rows for cell in row]
    if all(tag_of(row) == "tr" for row in rows) and cells and all(tag_of(cell) in ("td", "th") for cell in cells):
        for element in table, *groups, *rows, *cells:
            element.tag = tag_of(element)


def _settle_text(element: Element, style: Style) -> None:
    tag = element.tag
    if tag == "svg":
        labels = (each.text_content().strip() for each in element.iter("text", "foreignobject"))
        set_text(element, f" {'; '.join(filter(None, labels))} ")
    elif tag == "q":
        surround(element, "“", "”")
    elif (tag == "button" and element.xpath("ancestor::pre")) or _numbers_lines(element):  # "Copy", beside code
        set_text(element, "")
    elif tag == "button" or (tag == "span" and _stands_apart(element, style)):
        surround(element, " ", " ")
    # Word and Outlook write a symbol as the letter that stands for it in its font.
    if (font := style.get("font-family") or element.get("face")) and len((element.text or "").strip()) == 1:
        element.text = in_font(element.text, font.partition(",")[0])


def _numbers_lines(element: Element) -> bool:
    return bool(_LINE_NUMBERS.search(element.get("class", "")) and re.fullmatch(r"[\d\s]+", element.text_content()))


def _stands_apart(element: Element, style: Style) -> bool:
    """As a badge does beside a word. A single letter is the first of its word, drawn large."""
    is_boxed = style.get("display", "").startswith("inline-") or style.get("float", "none") != "none"
    has_gap = any(pixels(style[name], 0) >= 3 for name in _GAPS if name in style)
    return (is_boxed or has_gap) and len(element.text_content()) > 1 and not element.xpath("ancestor::pre")


def _settle_lines(element: Element, style: Style) -> None:
    tag, display = element.tag, style.get("display", "")
    if tag == "span" and style.get("vertical-align") == "super":
        element.tag = "sup"
    elif tag == "div" and display == "inline":
        element.tag = "span"
    elif display in ("block", "flex", "grid") and tag in ("span", "small") and not element.xpath("ancestor::pre"):
        element.tag = "div"
    elif display in ("block", "flex", "grid") and tag == "label":
        _start_a_line(element)
    if display in ("flex", "inline-flex", "grid") and not element.xpath("ancestor-or-self::pre"):
        _set_side_by_side(element, style)
    if tag in ("xmp", "listing") or (tag == "code" and _is_block_of_code(element)):
        element.tag = "pre"
    elif style.get("white-space", "").startswith(("pre", "break-spaces")) and tag not in ("pre", "textarea", "code"):
        _keep_lines(element, style)


def _start_a_line(label: Element) -> None:
    """Its own field stays on its line."""
    before = label.getprevious()
    is_own = before is not None and before.tag == "input" and before.get("id") == label.get("for")
    if label.find(".//input") is not None or not is_own:
        label.addprevious(label.makeelement("br"))
    else:
        before.addprevious(label.makeelement("br"))


def _set_side_by_side(box: Element, style: Style) -> None:
    """A label and its value, as in a row of a table, come onto one line."""
    parts = [*box.iterchildren("*")]
    if style["display"] == "grid":
        has_pairs = bool(_TWO_COLUMNS.fullmatch(style.get("grid-template-columns", ""))) and not len(parts) % 2
    else:
        has_pairs = len(parts) == 2 and "column" not in style.get("flex-direction", "")
    pairs = [*zip(parts[::2], parts[1::2], strict=True)] if has_pairs else []
    if all(_is_a_pair(*pair) for pair in pairs):
        for label, value in pairs:
            label.tag = value.tag = "span"
            label.addprevious(box.makeelement("br"))
    for part in parts:
        if part.tag not in BLOCKS and len(part.text_content().strip()) > 1:
            part.tail = f" {part.tail or ''}"


def _is_a_pair(label: Element, value: Element) -> bool:
    are_lines = all(each.tag in ("div", "p") and len([*each.iter(*BLOCKS)]) == 1 for each in (label, value))
    is_short = are_lines and len(label.text_content().strip() + value.text_content().strip()) <= _LONGEST_PAIR
    return is_short and not re.search(r"\d", label.text_content())


def _is_block_of_code(code: Element) -> bool:
    parent = code.getparent()
    has_lines = code.find(".//br") is not None or (
        parent.tag in ("div", "body") and "\n" in code.text_content().strip()
    )
    return has_lines and not code.xpath("ancestor::pre") and not text_before(code).strip()


def _keep_lines(element: Element, style: Style) -> None:
    if "\n" not in element.text_content().strip() or element.xpath("ancestor::pre"):
        return
    if style["white-space"] == "pre" or _FIXED_WIDTH.search(style.get("font-family", "")):
        element.tag = "pre" if element.tag in ("div", "p", "span") else element.tag
        return
    for text in element.xpath(".//text()[contains(., '\n')][not(ancestor::pre or ancestor::textarea)]"):
        first, *more = text.split("\n")
        rewrite(text, first, *line_breaks(element, more))
