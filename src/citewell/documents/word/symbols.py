"""The characters that symbol fonts show, and boxes in the form that we store."""

import re

from citewell.documents.forms import TICKED, UNTICKED

_PRIVATE_USE = 0xF000


def _glyphs(ticked: str, unticked: str, others: dict[int, str]) -> dict[int, str]:
    """`others` gives runs of glyphs by the code of the first."""
    runs = {first + at: glyph for first, run in others.items() for at, glyph in enumerate(run)}
    return runs | dict.fromkeys(map(ord, ticked), TICKED) | dict.fromkeys(map(ord, unticked), UNTICKED)


_FONTS = {
    "symbol": _glyphs(
        "",
        "".join(map(chr, [*range(0x7F, 0xA0), 0xF0])),  # the font lacks these, so they show as empty boxes
        {
            0x21: "!∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
            0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
            0xF1: "⟩∫",
        },
    ),
    "wingdings": _glyphs(
        "x\xa4\xa5\xfc\xfd\xfe",
        "opqr\xa8",
        {0x28: "☎✆✉✉", 0x4A: "☺😐☹", 0x6C: "●○■", 0x9F: "•▪○", 0xA7: "▪", 0xAB: "★", 0xD8: "➢", 0xFB: "✗"}
        | dict.fromkeys((0xDF, 0xE7), "←→↑↓")
        | {0xEF: "⇦⇨⇧⇩"},
    ),
    "wingdings 2": _glyphs("PQRST\x9d\x9e", "*05\xa3\xa4\xa5", {0x4F: "✗", 0x97: "●●○○"}),
    "wingdings 3": {},
    "webdings": _glyphs("a", "c", {0x67: "■", 0x72: "✗"}),
}
_BOXES = str.maketrans(
    dict.fromkeys("☑☒⊠✓✔✅🗹🗷🗸🗵◉🔘", f" {TICKED} ")
    | dict.fromkeys("☐□▢◻⬜❏❐❑❒🞎🞏", f" {UNTICKED} ")
    # Wingdings' boxes, where a file has lost the name of their font.
    | {_PRIVATE_USE + code: f" {box} " for code, box in _FONTS["wingdings"].items() if box in (TICKED, UNTICKED)}
    | {"\ufe0f": "", "\u2011": "-"}
)
_RING = re.compile("[○◯]")


def in_font(text: str, font: str) -> str:
    """Text as a font shows it. A symbol that has no meaning of its own is dropped."""
    glyphs = _FONTS.get(font.strip("'\" ").lower())
    if glyphs is None:
        return text
    codes = (ord(each) - _PRIVATE_USE if 0 <= ord(each) - _PRIVATE_USE < 256 else ord(each) for each in text)
    return "".join(glyphs.get(code, "" if 0x20 < code < 256 else chr(code)) for code in codes)


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def with_plain_boxes(text: str) -> str:
    """Beside a chosen radio button, a ring is one that is not."""
    text = text.translate(_BOXES)
    return _RING.sub(f" {UNTICKED} ", text) if TICKED in text else text
