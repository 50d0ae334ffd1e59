"""Leaves of a page the text that a browser shows, in the lines in which it shows it."""

import re

from lxml import etree

from citewell.documents.forms import TICKED
from citewell.documents.markup.fields import spell_out_fields
from citewell.documents.markup.hiding import drop_hidden
from citewell.documents.markup.layout import lay_out
from citewell.documents.markup.numbering import add_generated_text
from citewell.documents.markup.raised import settle_raised_text
from citewell.documents.markup.styles import Sheets, Style, styles_of
from citewell.documents.markup.tree import Element, set_text, text_before

_HIDDEN_TEXT = "hidden text was not read"

_NEVER_SHOWN = (
    *("head", "title", "script", "style", "noscript", "template", "datalist", "rt", "rp", "xml", "noembed"),
    *(
        "iframe",
        "object",
        "video",
        "audio",
        "canvas",
        "progress",
        "meter",
        "annotation",
        "annotation-xml",
        "desc",
        "defs",
    ),
)
_NAME_OF_A_TICK = re.compile(
    r"\W*(?:yes|no|(?:not )?(?:included|available|supported)|check(?: ?mark)?|tick|cross)\W*|[☐☑☒✅❌✓✔]\ufe0f?", re.I
)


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
    lay_out(root, styles)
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
