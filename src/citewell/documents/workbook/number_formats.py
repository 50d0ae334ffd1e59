"""A cell's value as Excel shows it. xlfmt does the formatting, and is given one plain section of the format."""

import math
import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from xlfmt import format_value

GENERAL = "General"
# These stand in for the dates that each reader's computer shows in its own order.
ISO_DATE, ISO_MOMENT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm"

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].?|\[[^\]]*\]|general|am/pm|a/p|(?<=[0#?.])e[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) ?(-?[\d.]*\d)\]")
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]", re.IGNORECASE)
_CURRENCY = re.compile(r"\[\$([^\]-]*)")
_IN_FIGURES = re.compile(r"(?<![\d./-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d\d")
_MONTHS, _SECONDS_A_DAY, _LAST_DAY = 12, 86_400, 2_958_465
_MOST_DIGITS = 15


class _Section(NamedTuple):
    """`signs` are its tokens that are not literal text, in lower case."""

    code: str
    signs: str
    is_date: bool
    condition: tuple[str, float] | None


def built_in(number: int) -> str:
    """The format that a workbook gives only by its number."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    if number in (14, *range(27, 32), *range(34, 37), *range(50, 59)):
        return ISO_DATE
    mended = {22: ISO_MOMENT, 32: "h:mm", 33: "h:mm:ss", 44: '"$"#,##0.00;"$"(#,##0.00);"$"-', 47: "mm:ss.0"}
    return mended.get(number) or BUILTIN_FORMATS.get(number, GENERAL)


def is_date_format(code: str) -> bool:
    return _sections(code)[0].is_date


def shown_text(text: str, code: str) -> str:
    sections = _sections(code)
    return (
        str(format_value(text, ";;;" + sections[-1].code)) if len(sections) > 3 or "@" in sections[-1].signs else text
    )


@lru_cache(maxsize=16_384)
def shown_number(value: float, code: str, *, is_1904: bool = False) -> str:
    if not math.isfinite(value):
        return "#NUM!"
    if code == GENERAL and value == int(value) and abs(value) < 10**_MOST_DIGITS:  # most cells
        return str(int(value))
    section, has_minus = _section_for(value, code)
    size = Decimal(f"{abs(value):.{_MOST_DIGITS}g}")
    try:
        text = _date(size, section, is_1904) if section.is_date else _number(size, section)
    except (ArithmeticError, ValueError):
        text = _general(size)
    return f"-{text}" if has_minus and re.search("[1-9]", text) else text


def unambiguous(shown: str, iso_date: str) -> str:
    """04/03/2025 may be in April or in March, and only the cell's value tells."""
    found = _IN_FIGURES.search(shown)
    if found and int(found[1]) != int(found[2]) and 0 < int(iso_date[-2:]) <= _MONTHS:
        return f"{shown} ({iso_date})"
    return shown


def _section_for(value: float, code: str) -> tuple[_Section, bool]:
    """Also whether a minus sign goes before it. A section that is for negative numbers alone brings its own."""
    sections = [section for section in _sections(code)[:3] if "@" not in section.signs] or _sections(GENERAL)
    usual = [(">", 0.0), ("<", 0.0)] if len(sections) > 2 else [(">=", 0.0)] * (len(sections) - 1)
    for at, section in enumerate(sections):
        if not (condition := section.condition or (usual[at] if at < len(usual) else None)):
            first = sections[0].condition or (">=", 0)
            is_for_negatives = at == 1 and first in ((">=", 0), (">", 0))
            return section, value < 0 and not is_for_negatives
        if _TESTS[condition[0]](value, condition[1]):
            is_for_negatives = condition[0] in ("<", "<=", "=") and condition[1] <= 0
            return section, value < 0 and not is_for_negatives
    return _sections(GENERAL)[0], value < 0


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or GENERAL):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return [*map(_section, parts[:4])]


def _section(tokens: list[str]) -> _Section:
    signs = "".join(token.lower() for token in tokens if token[0] not in '"\\_*[' or _ELAPSED.fullmatch(token))
    is_date = bool(re.search("[ymdhs]", signs)) and not re.search(
        r"[0#?@]|general", re.sub(r"(?<=[s\]])\.0+", "", signs)
    )
    conditions = ((found[1], float(found[2])) for token in tokens if (found := _CONDITION.fullmatch(token)))

    def plain(token: str, following: str) -> str:
        if token[0] == "[" and not _ELAPSED.fullmatch(token):
            return f'"{currency[1]}"' if (currency := _CURRENCY.match(token)) else ""
        is_text = (token == "." and following != "0") if is_date else (len(token) == 1 and token.isalpha())
        return f"\\{token}" if is_text else token

    return _Section("".join(map(plain, tokens, [*tokens[1:], ""])), signs, is_date, next(conditions, None))


def _number(size: Decimal, section: _Section) -> str:
    if "general" in section.signs:
        tokens = (
            f'"{_general(size)}"' if token.lower() == "general" else token for token in _TOKEN.findall(section.code)
        )
        return str(format_value(0, "".join(tokens)))
    if improper := re.fullmatch(r"[#?0]+/([1-9]\d*)", section.signs.strip()):  # xlfmt drops its whole part
        return f"{format_value(size * int(improper[1]), '0')}/{improper[1]}"
    return str(format_value(size, section.code)) if section.code else ""


def _general(size: Decimal) -> str:
    """A long number is mostly an id or a sum of money, so it keeps the digits that Excel's column has no room for."""
    return f"{size.normalize():f}" if 10**9 <= size < 10**_MOST_DIGITS else str(format_value(size))


def _date(days: Decimal, section: _Section, is_1904: bool) -> str:
    if days > _LAST_DAY:
        return _general(days)
    if ".0" not in section.signs:  # Excel rounds to the second, and then cuts off what it does not show
        unit = 1 if "s" in section.signs else 60 if re.search(r"h.*m|\[m", section.signs) else 3600
        days = Decimal(round(days * _SECONDS_A_DAY) // unit * unit) / _SECONDS_A_DAY
    text = str(format_value(days, section.code, is_1904))
    return unambiguous(text, format_value(days, ISO_DATE, is_1904)) if "d" in section.signs else text
