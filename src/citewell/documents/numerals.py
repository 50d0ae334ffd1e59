"""Counts the items of a list with several levels, and writes their numbers."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from citewell.language.words import NUMBER_WORDS

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_WORDS = {int(digits): word for word, digits in NUMBER_WORDS.items() if digits.isdigit()}
_ORDINAL_ENDINGS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINAL_ENDINGS |= {"nine": "ninth", "twelve": "twelfth", "ty": "tieth"}
_ALPHABETS = {
    "Letter": "abcdefghijklmnopqrstuvwxyz",
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "Circle": "".join(map(chr, range(0x2460, 0x2474))),
}
_LARGEST_IN_LETTERS = 4000


class Level(NamedTuple):
    """In `pattern`, "%1" stands for the first level's number. `style` is Word's name, such as "lowerRoman".

    An item restarts this level if it lies in one of the first `restarted_by` levels.
    """

    pattern: str = ""
    style: str = "decimal"
    start: int = 1
    restarted_by: int = 99
    is_legal: bool = False
    indent: int = 0


def next_label(counts: dict[int, int], levels: Mapping[int, Level], at: int) -> str:
    """Counts one more item of level `at`."""
    own = levels.get(at, Level())
    counts[at] = counts.get(at, own.start - 1) + 1
    for other, level in levels.items():
        if other < at:
            counts.setdefault(other, level.start)
        elif other > at and at < level.restarted_by:
            counts.pop(other, None)

    def number(found: re.Match[str]) -> str:
        level = levels.get(index := int(found[1]) - 1, Level())
        style = "decimal" if own.is_legal and level.style != "decimalZero" else level.style
        return numeral(counts[index], style) if index in counts else ""

    return own.pattern if own.style == "bullet" else re.sub(r"%(10|[1-9])", number, own.pattern).strip()


def numeral(number: int, style: str) -> str:
    if style in ("none", "bullet"):
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    written = _in_letters(number, style) if 0 < number < _LARGEST_IN_LETTERS else str(number)
    return written.upper() if "upper" in style.lower() else written


def _in_letters(number: int, style: str) -> str:
    if alphabet := next((letters for name, letters in _ALPHABETS.items() if name in style), ""):
        rounds, at = divmod(number - 1, len(alphabet))
        return alphabet[at] * (rounds + 1)
    if style.endswith("Roman"):
        value = next(value for value in _ROMAN if value <= number)
        return _ROMAN[value] + (_in_letters(number - value, style) if number > value else "")
    if style == "ordinal":
        return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if number >= 100:
        return str(number)
    tens, ones = divmod(number, 10)
    if style.startswith(("chinese", "japanese", "taiwanese")):
        digits = ["", *"一二三四五六七八九"]
        return digits[tens] * (tens > 1) + "十" * (tens > 0) + digits[ones]
    word = _WORDS.get(number) or f"{_WORDS[10 * tens]}-{_WORDS[ones]}"
    if style == "ordinalText":
        ending = next((ending for ending in _ORDINAL_ENDINGS if word.endswith(ending)), "")
        word = word.removesuffix(ending) + _ORDINAL_ENDINGS.get(ending, "th")
    return word.capitalize() if style.endswith("Text") else str(number)
