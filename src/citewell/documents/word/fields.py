"""What a Word field shows, in DOCX and in RTF alike."""

import re

from citewell.documents.forms import EMPTY_FIELD
from citewell.documents.symbols import in_font
from citewell.documents.word.story import PAGE_NUMBER

_PAGES = "PAGE", "NUMPAGES", "SECTIONPAGES"
_ONLY_POINTS_ELSEWHERE = "TOC", "INDEX", "NOTEREF"
_SYMBOL = re.compile(r'SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})\b(?:.*\\f\s*"([^"]+)")?', re.IGNORECASE)
_PROMPT = re.compile(
    r"\W*(?:(?:click|tap)(?: or tap)?(?: here)? to (?:enter|add|select|choose)\b.{0,40}"
    r"|please (?:choose|select)|(?:please )?(?:choose|select)(?: an? \w+| one|\.{3}|…))\W*",
    re.IGNORECASE,
)


def field_name(instruction: str) -> str:
    return (instruction.split() or [""])[0].upper()


def is_left_out(instruction: str) -> bool:
    """A table of contents or an index only repeats words of the text, and a footnote's mark is not text."""
    return field_name(instruction) in _ONLY_POINTS_ELSEWHERE


def shown_field(instruction: str, result: str) -> str:
    name = field_name(instruction)
    if name in _PAGES:
        return PAGE_NUMBER
    if name in ("FORMTEXT", "FORMDROPDOWN", "FILLIN"):
        return filled_or_empty(result)
    if name == "MACROBUTTON":
        return result or filled_or_empty("")
    if name == "SYMBOL" and not result and (symbol := _SYMBOL.search(instruction)):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return in_font(chr(code), symbol[2] or "")
    return result


def filled_or_empty(value: str) -> str:
    return value if value.strip() and not _PROMPT.fullmatch(value) else f" {EMPTY_FIELD} "
