"""What a symbol font's character, a box or a raised figure means in a PDF or on a slide."""

import re

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.word.symbols import in_font
from citewell.english import STOP_WORDS, word_set

TICKS, CROSSES = "✓✔🗸", "✗✘🗴🗶🗙❌"
_BOXES = dict.fromkeys("☑☒✅🗹🗷🗵⌧⊠⮽⮾" + TICKS, TICKED) | dict.fromkeys("☐□◻⬜▢🞎🞏🞐🗆🔲", UNTICKED)
# These are bullets too, so only the company that they keep makes them boxes.
SHADOWED, SOLID = "❏❐❑❒", "■◼⬛"
RINGS, DOTS = "○◯⭘⚪❍🔾", "●◉⦿⚫🔘🞊🞋"
BOX_GLYPHS = frozenset([*_BOXES, *CROSSES, *SHADOWED, *SOLID, *RINGS, *DOTS])

_FAMILIES = "wingdings 2", "wingdings 3", "wingdings", "webdings", "dingbats", "opensymbol"
_ZAPF_SHAPES = {0x48: "★", 0x6C: "●", 0x6E: "■", 0x73: "▲", 0x74: "▼", 0x75: "◆"}
# LibreOffice prints every such font in its own, so only codes that are seldom anything else can be told.
_STAND_INS = dict(
    zip("\uf0fe\uf0fd\uf0fc\uf0fb\uf071\uf072\uf052\uf053\uf054\uf050\uf06e\uf0a7", "☑☒✓✗❑❒☑☒☒✓■▪", strict=True)
)
_UNITS = word_set("m cm mm km dm nm µm μm ft in yd mi s sec sin cos tan log")
_BASE = re.compile(r"[$€£¥₹]?\s?[\d.,]*\d$|[^\W\d_]+$")
_RAISED = re.compile(r"(?<=\S)[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def symbol_font(name: str) -> str | None:
    """The family of a font that shows pictures in the place of letters."""
    letters = re.sub(r"^\w{6}\+|[\W_]", "", name.lower())
    if letters in ("symbol", "symbolmt"):
        return "symbol"
    return next((family for family in _FAMILIES if family.replace(" ", "") in letters), None)


def as_shown(character: str, family: str | None) -> str:
    """Files give such a font's character by its code, either plain or moved to the private area at U+F000.

    A picture that means nothing is a space.
    """
    code = ord(character) - 0xF000 * ("\uf000" <= character <= "\uf0ff")
    if family == "opensymbol":
        return _STAND_INS.get(character, character)
    if family == "dingbats" and 0x20 < code < 0x7F:
        return _ZAPF_SHAPES.get(code, chr(0x2700 + code - 0x20))
    if family == "wingdings" and chr(code) in "qr":
        return "❑"
    return in_font(character, family or "") or " "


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


def without_footnote_marks(text: str) -> str:
    """For marks that are typed as characters such as ¹."""
    return _RAISED.sub(
        lambda mark: mark[0] * (text[mark.start() - 1] == "⁻" or _is_power(text[: mark.start()], text, mark)), text
    )


def _is_power(before: str, text: str, mark: re.Match[str]) -> bool:
    # A raised figure before a slash starts a fraction.
    return text.startswith(("⁄", "/"), mark.end()) or is_exponent(before, mark[0].translate(_LOWERED))
