"""What a symbol font's character, a box or a raised figure means."""

import re
from collections.abc import Iterator

from citewell.documents.forms import TICKED, UNTICKED
from citewell.language.words import STOP_WORDS, word_set

TICKS, CROSSES = "✓✔🗸", "✗✘🗴🗶🗙❌"
_BOXES = dict.fromkeys("☑☒✅🗹🗷🗵⌧⊠⮽⮾" + TICKS, TICKED) | dict.fromkeys("☐□◻⬜▢🞎🞏🞐🗆🔲", UNTICKED)
# These are bullets too, so only the company that they keep makes them boxes.
SHADOWED, SOLID = "❏❐❑❒", "■◼⬛"
RINGS, DOTS = "○◯⭘⚪❍🔾", "●◉⦿⚫🔘🞊🞋"
BOX_GLYPHS = frozenset([*_BOXES, *CROSSES, *SHADOWED, *SOLID, *RINGS, *DOTS])

_FONTS = {
    "wingdings2": "Wingdings 2",
    "wingdings3": "Wingdings 3",
    "wingdings": "Wingdings",
    "webdings": "Webdings",
    "dingbats": "Dingbats",
    "opensymbol": "OpenSymbol",
}
# Runs of each font's characters, by the code of the first. The other pictures serve as bullets.
_RUNS = {
    "Symbol": {
        0x21: "!∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
        0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
        0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
        0xF1: "⟩∫",
    },
    "Wingdings": {0x28: "☎✆✉✉", 0x4A: "☺😐☹", 0x6C: "●○■□□❑❒", 0x78: "⌧", 0x9F: "•▪○", 0xA4: "◉◉○▪□", 0xAB: "★"}
    | {0xD8: "➢", 0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xEF: "⇦⇨⇧⇩", 0xFB: "✗✓☒☑"},
    "Wingdings 2": {0x2A: "□", 0x30: "□", 0x35: "□", 0x4F: "✗✓☒☑☒☒", 0x97: "●●○○", 0x9D: "◉◉", 0xA2: "■□□□"},
    "Webdings": {0x61: "✓", 0x63: "□", 0x67: "■", 0x72: "✗"},
}
_SHOWN = {
    (family, first + at): glyph
    for family, runs in _RUNS.items()
    for first, run in runs.items()
    for at, glyph in enumerate(run)
}
_ZAPF_SHAPES = {0x48: "★", 0x6C: "●", 0x6E: "■", 0x73: "▲", 0x74: "▼", 0x75: "◆"}
# LibreOffice prints every such font in its own, so only codes that are seldom anything else can be told.
_STAND_INS = dict(
    zip("\uf0fe\uf0fd\uf0fc\uf0fb\uf071\uf072\uf052\uf053\uf054\uf050\uf06e\uf0a7", "☑☒✓✗❑❒☑☒☒✓■▪", strict=True)
)
_UNITS = word_set("m cm mm km dm nm µm μm ft in yd mi s sec sin cos tan log")
_BASE = re.compile(r"[$€£¥₹]?\s?[\d.,]*\d$|[^\W\d_]+$")
_RAISED = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹](?<=\S.)[⁰¹²³⁴⁵⁶⁷⁸⁹]*")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def symbol_font(name: str) -> str | None:
    """The family of a font that shows pictures in the place of letters."""
    letters = re.sub(r"^\w{6}\+|[\W_]", "", name.lower())
    if letters in ("symbol", "symbolmt"):
        return "Symbol"
    return next((family for part, family in _FONTS.items() if part in letters), None)


def as_shown(character: str, family: str | None) -> str:
    """Files give such a font's character by its code, either plain or moved to the private area at U+F000."""
    code = ord(character) - 0xF000 * ("\uf000" <= character <= "\uf0ff")
    if family == "OpenSymbol":
        return _STAND_INS.get(character, character)
    if family == "Dingbats" and 0x20 < code < 0x7F:
        return _ZAPF_SHAPES.get(code, chr(0x2700 + code - 0x20))
    if not (family and 0x20 < code < 0x100):
        return " " if family and code == 0x20 else character
    return _SHOWN.get((family, code), "" if family == "Symbol" else "•")


def box_of(glyph: str) -> str | None:
    """The mark for a glyph that is a check box or a tick wherever it stands."""
    return _BOXES.get(glyph)


def is_exponent(before: str, raised: str) -> bool:
    """Whether what is raised after this text is a power, as in 10² and m², rather than the mark of a footnote."""
    base = found[0].strip() if (found := _BASE.search(before[-40:])) else ""
    if re.fullmatch(r"[-−–+]\d+", raised):
        return True
    if not re.fullmatch(r"\d+(?:\.\d+)?|[nkx]", raised) or raised == "1":
        return False
    if base.isalpha():
        is_variable = len(base) == 1 or (len(base) == 2 and base.islower() and base not in STOP_WORDS)
        return is_variable or base in _UNITS
    is_formula = bool(re.search(r"\([^()]{0,20}[-−+*/=] ?\w{1,2}\)$", before))
    return is_formula or base in ("2", "10") or (base.isdigit() and len(base) <= 2 and raised in ("2", "3"))


def footnote_marks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Those that are typed as characters such as ¹."""
    for mark in _RAISED.finditer(text, start, end):
        before = text[max(mark.start() - 40, start) : mark.start()]
        # A raised figure before a slash starts a fraction.
        is_figure = before.endswith("⁻") or text.startswith(("⁄", "/"), mark.end())
        if not (is_figure or is_exponent(before, mark[0].translate(_LOWERED))):
            yield mark.span()


def without_footnote_marks(text: str) -> str:
    for start, end in reversed([*footnote_marks(text, 0, len(text))]):
        text = text[:start] + text[end:]
    return text
