"""The characters that symbol fonts show in a word processor, and its boxes in the form that we store."""

import re

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.glyphs import BOX_GLYPHS, SHADOWED, as_shown, box_of, symbol_font

# Symbol has no such characters. They show as empty boxes, and forms use them for that.
_MISSING_FROM_SYMBOL = re.compile("[\x7f-\x9f\xf0\uf07f-\uf09f\uf0f0]")
_CHOSEN_RINGS = "◉⦿🔘🞊🞋"
_BOXES = {glyph: box for glyph in BOX_GLYPHS if (box := box_of(glyph))}
_BOXES |= dict.fromkeys(SHADOWED, UNTICKED) | dict.fromkeys(_CHOSEN_RINGS, TICKED)
# Wingdings' boxes, where a file has lost the name of their font.
_BOXES |= {code: _BOXES[as_shown(code, "Wingdings")] for code in "\uf06f\uf071\uf0a8\uf0fc\uf0fd\uf0fe"}
_PLAIN = str.maketrans({glyph: f" {box} " for glyph, box in _BOXES.items()} | {"\ufe0f": "", "\u2011": "-"})
_RING = re.compile("[○◯⭘]")


def in_font(text: str, font: str) -> str:
    if (family := symbol_font(font)) is None:
        return text
    text = _MISSING_FROM_SYMBOL.sub(UNTICKED, text) if family == "Symbol" else text
    return "".join(as_shown(character, family) for character in text)


def with_plain_boxes(text: str) -> str:
    """Beside a chosen radio button, a ring is one that is not."""
    text = text.translate(_PLAIN)
    return _RING.sub(f" {UNTICKED} ", text) if TICKED in text else text
