"""Leaves of a page the text that a browser shows, in the lines in which it shows it."""

import re

from lxml import etree

from citewell.documents.forms import TICKED
from citewell.documents.markup.fields import spell_out_fields
from citewell.documents.markup.hiding import drop_hidden
from citewell.documents.markup.numbering import add_generated_text
from citewell.documents.markup.raised import settle_raised_text
from citewell.documents.markup.styles import Sheets, Style, styles_of
from citewell.documents.markup.tree import BLOCKS, Element, line_breaks, rewrite, set_text, surround, text_before
from citewell.documents.word.symbols import in_font

_HIDDEN_TEXT = "hidden text was not read"

_NEVER_SHOWN = (
    *("head", "title", "script", "style", "noscript", "template", "datalist", "rt", "rp", "xml", "noembed"),
    *("iframe", "video", "audio", "canvas", "progress", "meter", "annotation", "annotation-xml", "desc", "defs"),
)
_LINE_NUMBERS = re.compile(r"\b(?:linenos?|linenodiv|lnt?|line-number|line-numbers-rows|gutter)(?![\w-])")
_NAME_OF_A_TICK = re.compile(
    r"\W*(?:yes|no|(?:not )?(?:included|available|supported)|check(?: ?mark)?|tick|cross)\W*|[☐☑☒✅❌✓✔]\ufe0f?", re.I
)
_FIXED_WIDTH = re.compile("mono|courier|consolas|menlo")
_OWN_LAYOUT = "svg", "q", "button", "font", "xmp", "listing", "code"
_LONGEST_PAIR = 120


def drop_unseen(root: Element, sheets: Sheets | None = None) -> list[str]:
    """What shows but is no text in the markup, such as a form's values, becomes text. Returns warnings."""
    for details in root.iter("details"):
        details.set("open", "")
    styles = styles_of(root, sheets)
    has_all_styles = bool(sheets) or not root.xpath("//link[contains(@rel, 'stylesheet')]|//script[@src]")
    _name_ticks(root)
    for element in [*root.iter(*_NEVER_SHOWN)]:
        element.drop_tree()
    lost = drop_hidden(root, styles, has_all_styles=has_all_styles)
    add_generated_text(root, styles)
    for element in [each for each in root.iter("*") if each in styles or each.tag in _OWN_LAYOUT or each.get("class")]:
        _lay_out(element, styles.get(element, {}))
    spell_out_fields(root)
    _drop_struck_out(root, styles)
    settle_raised_text(root)
    # Old pages leave these open by the thousand, deeper than Python can follow.
    etree.strip_tags(root, "font")
    return [_HIDDEN_TEXT] if _says_more(lost, root) else []


def _says_more(lost: list[str], root: Element) -> bool:
    """A page often hides a second copy of its text, for phones."""
    texts = {_letters(text) for text in lost} - {""}
    shown = _letters(root.text_content()) if texts else ""
    return any(text not in shown for text in texts)


def _letters(text: str) -> str:
    return re.sub(r"\s", "", text) if re.search(r"[^\W_]", text) else ""


def _name_ticks(root: Element) -> None:
    """In a table that compares plans, a picture may be all that a cell says."""
    for cell in root.xpath("//td[.//img or .//svg or .//i]"):
        if not cell.xpath(".//text()[normalize-space()][not(ancestor::svg or contains(../@class, 'sr-only'))]"):
            names = [cell.text_content().strip(), *cell.xpath(".//@alt|.//@aria-label|.//@title")]
            if name := next(filter(_NAME_OF_A_TICK.fullmatch, names), None):
                picture = next(cell.iter("img", "svg", "i"))
                picture.tag = "span"
                set_text(picture, name)


def _lay_out(element: Element, style: Style) -> None:
    """Gives the element the tag that behaves as its style does."""
    tag, display = element.tag, style.get("display", "")
    if tag == "svg":
        labels = (each.text_content().strip() for each in element.iter("text", "foreignobject"))
        set_text(element, f" {'; '.join(filter(None, labels))} ")
    elif tag == "q":
        surround(element, "“", "”")
    elif tag == "button":
        if element.xpath("ancestor::pre"):  # "Copy"
            set_text(element, "")
        else:
            surround(element, " ", " ")
    elif _LINE_NUMBERS.search(element.get("class", "")) and element.text_content().replace("\n", "").strip().isdigit():
        set_text(element, "")
    # Word and Outlook write a symbol as the letter that stands for it in its font.
    if (font := style.get("font-family") or element.get("face")) and len((element.text or "").strip()) == 1:
        element.text = in_font(element.text, font.partition(",")[0])
    if tag == "span" and style.get("vertical-align") == "super":
        element.tag = "sup"
    elif tag == "div" and display == "inline":
        element.tag = "span"
    elif tag in ("span", "small", "a", "label") and display in ("block", "flex", "grid"):
        element.tag = "div" if tag != "label" and not element.xpath("ancestor::pre|self::a") else tag
    if display in ("flex", "inline-flex", "grid") and not element.xpath("ancestor-or-self::pre"):
        _set_side_by_side(element, is_row=display != "grid" and "column" not in style.get("flex-direction", ""))
    if tag in ("xmp", "listing") or (tag == "code" and _is_block_of_code(element)):
        element.tag = "pre"
    elif style.get("white-space", "").startswith(("pre", "break-spaces")) and tag not in ("pre", "textarea", "code"):
        _keep_lines(element, style)


def _set_side_by_side(box: Element, *, is_row: bool) -> None:
    parts = [*box.iterchildren("*")]
    is_short = len(parts) == 2 and len(box.text_content().strip()) <= _LONGEST_PAIR
    is_pair = is_row and is_short and not re.search(r"\d", parts[0].text_content())
    # A label and its value, as in a row of a table.
    if is_pair and all(
        each.tag in ("div", "p") and next(each.iterdescendants(*BLOCKS), None) is None for each in parts
    ):
        parts[0].tag = parts[1].tag = "span"
    for part in parts:
        if part.tag not in BLOCKS and len(part.text_content().strip()) > 1:
            part.tail = f" {part.tail or ''}"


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


def _drop_struck_out(root: Element, styles: dict[Element, Style]) -> None:
    struck = [each for each, style in styles.items() if "line-through" in style.get("text-decoration", "")]
    for element in [*root.iter("del", "s", "strike"), *struck]:
        # A task list strikes out what is done.
        is_done = element.getparent() is not None and text_before(element).rstrip().endswith(TICKED)
        if not (
            element.tag not in ("del", "s", "strike")
            and (is_done or element.text_content().lstrip().startswith(TICKED))
        ):
            set_text(element, "")
