"""Reads the main text of a web page, without its menus, banners and comments."""

import re
from collections.abc import Callable
from copy import deepcopy

from citewell.documents.composer import Composer
from citewell.documents.decoding import decode_text
from citewell.documents.formats import Reading
from citewell.documents.markup import Element, drop_unseen, parsed, write_markup
from citewell.documents.outline import Outline

_SURROUNDINGS = (
    "//nav|//dialog|//footer[not(ancestor::article or ancestor::blockquote)]"
    "|//aside[not(ancestor::main or ancestor::article)]"
    "|//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search' or @role='dialog']"
    "|//*[contains(@class, 'mw-editsection') or contains(@class, 'headerlink')]"
    "|//body//*[contains(@class, 'cookie-') or contains(@id, 'cookie-')][string-length() < 600]"
)
# With fewer links it is a document saved as HTML, all of which counts.
_LINKS_OF_A_SITE = 10
_LETTERS_COMPARED = 40


def read_html(data: bytes, reading: Reading) -> Outline:
    root, composer = parsed(decode_text(data)), Composer()
    title, is_of_a_site = root.findtext("head/title", ""), len(root.xpath("//a[@href]")) >= _LINKS_OF_A_SITE
    drop_unseen(root)
    for element in root.xpath(_SURROUNDINGS):
        element.drop_tree()
    main = next(iter(root.xpath("//main|//*[@role='main']")), root)
    if title.strip() and not main.xpath(".//h1"):
        composer.heading(1, title)
    write_markup(main, composer, _main_prose(root) if is_of_a_site else lambda _: True)
    outline = composer.outline()
    # A page that is drawn by scripts has only its title.
    return outline if outline.text != " ".join(title.split()) else Composer().outline()


def _main_prose(root: Element) -> Callable[[str], bool]:
    """Trafilatura finds the prose well, but loses cells and nesting. So it only chooses."""
    import trafilatura

    # FAQ pages fold their answers away, often as bare text, which it would drop.
    folded = "".join(each.text_content() for each in root.iter("details"))
    chosen = _letters((trafilatura.extract(deepcopy(root), include_comments=False, favor_recall=True) or "") + folded)
    return lambda text: not chosen or _letters(text)[:_LETTERS_COMPARED] in chosen


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
