"""Reads the main text of a web page, without its menus, banners and comments."""

import re
from collections.abc import Callable
from copy import deepcopy

from citewell.documents.composer import Composer
from citewell.documents.formats import Reading
from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.markup import Element, decoded_markup, drop_unseen, parsed, write_markup
from citewell.documents.markup.tree import BLOCKS
from citewell.documents.outline import Outline

_MENUS = (
    "//nav|//*[@role='navigation' or @role='search' or @role='dialog' or @role='menu']|//dialog|//search"
    "|//*[contains(@class, 'mw-editsection') or contains(@class, 'headerlink')]"
    "|//body//*[contains(@class, 'cookie-') or contains(@id, 'cookie-')][string-length() < 600]"
)
_MARGINS = (
    "//footer[not(ancestor::main or ancestor::article or ancestor::blockquote)]"
    "|//aside[not(ancestor::main or ancestor::article)]|//*[@role='banner' or @role='contentinfo']"
)
_MAIN = "self::main or @role='main'"
_NOT_ITS_OWN = re.compile(
    r"(?<![a-z])(?:comments?|related|recommended|teasers?|promo|ads?|advert\w*|sponsored|share|social|newsletter"
    r"|sidebar|widget|footer|banner|breadcrumbs?|menu|nav\w*|modal|popup|consent|references|reflist|catlinks)(?![a-z])"
)
_FACT = re.compile(rf"[\d@{TICKED}{UNTICKED}]|\w\w[.?!。]\W*$|\w: \S")
# With fewer links in its menus it is a document saved as HTML, all of which counts.
_LINKS_OF_A_SITE = 10
_LETTERS_COMPARED = 40


def read_html(data: bytes, reading: Reading) -> Outline:
    markup, _, warnings = decoded_markup(data, reading.encoding)
    root, composer = parsed(markup), Composer()
    title, is_of_a_site = root.findtext("head/title", ""), _is_of_a_site(root)
    composer.warnings += [*warnings, *drop_unseen(root)]
    for element in root.xpath(_MENUS):
        element.drop_tree()
    for element in root.xpath(_MARGINS):
        if is_of_a_site or not any(map(_states_a_fact, element.iter(*BLOCKS))):
            element.drop_tree()
    parts = _main_elements(root) if is_of_a_site else [root]
    if title.strip() and not any(part.xpath(".//h1") for part in parts):
        composer.heading(1, title)
    keeps = _main_prose(root) if is_of_a_site else lambda _: True
    for part in parts:
        write_markup(part, composer, keeps)
    outline = composer.outline()
    # A page that is drawn by scripts has only its title.
    return outline if outline.text != " ".join(title.split()) else Outline("", [], warnings=outline.warnings)


def _is_of_a_site(root: Element) -> bool:
    """A document has links too, but within its sentences, or to its own sections."""
    links = root.xpath("//a[@href][not(starts-with(@href, '#')) or @href='#']")
    apart = (each for each in links if not re.search(r"\w\w", (each.tail or "") + (each.getparent().text or "")))
    return sum(1 for _ in apart) >= _LINKS_OF_A_SITE


def _main_elements(root: Element) -> list[Element]:
    """Each main element, with the articles and the notices that stand outside them."""
    outside = f"[not(ancestor::*[{_MAIN} or self::article])]"
    if not root.xpath(f"//*[{_MAIN}]"):
        return [root]
    found = root.xpath(f"//*[{_MAIN} or self::article]{outside}|//p{outside}")
    return [
        each
        for each in found
        if each.xpath(f"descendant-or-self::*[{_MAIN}]") or _is_its_own(each, is_a_fact=each.tag == "p")
    ]


def _main_prose(root: Element) -> Callable[[str], bool]:
    """Trafilatura finds the prose well, but loses cells and nesting. So it only chooses, and keeps to one article."""
    import trafilatura

    found = [trafilatura.extract(deepcopy(root), include_comments=False, favor_recall=True) or ""]
    if not found[0]:
        return lambda _: True
    marked = {*root.xpath(f"//*[{_MAIN} or self::article or self::details or self::form]/descendant-or-self::*")}
    found += [_own_text(each) for each in root.iter(*BLOCKS) if _is_its_own(each, is_a_fact=each not in marked)]
    found += root.xpath("//@data-tab-name")
    chosen = _letters("".join(found))
    terms = {_letters(each.text_content()) for each in root.iter("dt")}
    return lambda text: _letters(text)[:_LETTERS_COMPARED] in chosen or _letters(text.partition(": ")[0]) in terms


def _is_its_own(block: Element, *, is_a_fact: bool) -> bool:
    """Whether it is the page's own text, rather than links, comments or advertising."""
    if not (_states_a_fact(block) if is_a_fact else block.tag == "article" or _is_prose(block)):
        return False
    for each in (block, *block.iterancestors()):
        if each.tag in ("body", "main") or each.get("role") == "main":
            break
        if _NOT_ITS_OWN.search(f"{each.get('class', '')} {each.get('id', '')}".lower()):
            return False
    return True


def _states_a_fact(block: Element) -> bool:
    return bool(_FACT.search(_own_text(block).strip())) and _is_prose(block)


def _is_prose(block: Element) -> bool:
    linked = sum(len(each.text_content().strip()) for child in _inline_in(block) for each in child.iter("a", "button"))
    return len(_own_text(block).strip()) > 1.25 * linked


def _own_text(block: Element) -> str:
    """Without that of the blocks within it."""
    inline = {*_inline_in(block)}
    return (block.text or "") + "".join(
        (each.text_content() if each in inline else " ") + (each.tail or "") for each in block
    )


def _inline_in(block: Element) -> list[Element]:
    return [each for each in block if next(each.iter(*BLOCKS), None) is None]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
