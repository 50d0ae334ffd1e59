"""Parses HTML, and tells what stands beside an element on its line."""

import re
from collections.abc import Callable
from typing import Any

from lxml import html

from citewell.documents.decoding import Decoded, decoded
from citewell.language.words import word_set

Element = Any
# A piece of text that XPath found, which knows its place.
Text = Any

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS} | word_set(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr ul"""
)
_DECLARATION = re.compile(
    rb"""<!--.*?-->|(?:<\?xml[^<>]*\sencoding|<meta\s[^<>]*charset)\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.DOTALL
)
_HEAD_BYTES = 20_000
_SELF_CLOSING = re.compile(r"<(?!br\b)([\w:]+)(\s[^<>]*)?/>")
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# lxml parses these, but then refuses to move the text that has one.
CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCE = re.compile(r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01])|x0*(?:[1-8bcef]|1[\da-f]));", re.IGNORECASE)
_NEAR = 60


def decoded_markup(data: bytes, named: str | None, declared: str | None = None) -> Decoded:
    """What a mail `declared` about its part comes before what the markup says of itself."""
    own = next(filter(None, _DECLARATION.findall(data[:_HEAD_BYTES])), b"").decode()
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    return decoded(data, named, declared or (None if own.lower().startswith(("utf-16", "unicode")) else own))


def parsed(markup: str, *, is_xml: bool = False) -> Element:
    if is_xml or markup.lstrip().startswith("<?xml"):
        # As HTML, <title/> would swallow the page.
        markup = _SELF_CLOSING.sub(r"<\1\2></\1>", markup)
    # A browser also shows what follows the end, such as the notice that a mail server adds.
    markup = _EARLY_END.sub("", markup)
    markup = CONTROLS.sub(" ", _CONTROL_REFERENCE.sub(" ", markup))
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, default_doctype=False)
    # As bytes, because lxml refuses a string that declares an encoding.
    return html.document_fromstring(f"{markup}<body>".encode(errors="replace"), parser)


def breaks_line(element: Element) -> bool:
    return element.tag in BLOCKS or element.tag == "br"


def text_before(element: Element) -> str:
    """The nearest of the text that its line has before it."""
    text = ""
    while len(text) < _NEAR:
        if (previous := element.getprevious()) is None:
            element = element.getparent()
            text = (element.text or "") + text
            if element.tag in BLOCKS or element.getparent() is None:
                break
        elif breaks_line(element := previous):
            return (element.tail or "") + text
        else:
            text = element.text_content() + (element.tail or "") + text
    return text


def text_after(element: Element) -> str:
    """The nearest of the text that its line has after it."""
    text: str = element.tail or ""
    while len(text) < _NEAR:
        following = element.getnext()
        element = element.getparent() if following is None else following
        if element is None or breaks_line(element):
            break
        text += ("" if following is None else element.text_content()) + (element.tail or "")
    return text


def classes_of(element: Element) -> list[str]:
    names: str = element.get("class", "")
    return names.split()


def texts_with(root: Element, is_wanted: Callable[[str], object]) -> list[Text]:
    """Outside code."""
    texts = root.xpath("//text()[not(ancestor::pre)]") if is_wanted(root.text_content()) else []
    return [*filter(is_wanted, texts)]


def rewrite(text: Text, new: str, *following: Element) -> None:
    """The `following` elements come right after it."""
    holder = text.getparent()
    setattr(holder, "tail" if text.is_tail else "text", new)
    for element in reversed(following):
        if text.is_tail:
            holder.addnext(element)
        else:
            holder.insert(0, element)


def line_breaks(beside: Element, lines: list[str]) -> list[Element]:
    """Each with one of the lines after it."""
    breaks = [beside.makeelement("br") for _ in lines]
    for each, line in zip(breaks, lines, strict=True):
        each.tail = line
    return breaks


def set_text(element: Element, text: str) -> None:
    """In place of all that it holds."""
    element[:] = []
    element.text = text


def surround(element: Element, before: str, after: str = "") -> None:
    element.text = before + (element.text or "")
    if len(element):
        element[-1].tail = (element[-1].tail or "") + after
    else:
        element.text += after
