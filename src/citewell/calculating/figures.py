"""A figure or a date as it stands in a text, exact enough to calculate with."""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from dateutil import parser

from citewell.language.quantities import claimed, with_its_unit

_MONTH_IN_HOURS = 720
_UNIT = re.compile(r"(?<=[\d )-])(?:(?:business|working) )?(?:[A-Za-z]+|%)$")
_NEGATIVE = re.compile(r"(?:^|[\s($€£])[-−]\s?[$€£]?\d|^\([$€£]?[\d,.]+\)$")
_TWO_DAYS = datetime(2000, 1, 1), datetime(2004, 3, 3)


class CalculationError(ValueError):
    """Its message tells the writer what to name instead."""


class Figure(NamedTuple):
    """`size` is that of one `unit` within its `kind`, as 168 hours is of a week."""

    value: Decimal
    kind: str = ""
    unit: str = ""
    size: Decimal = Decimal(1)
    has_cents: bool = False

    @property
    def number(self) -> str:
        """Rounded to two places, or to three figures if it is smaller than one."""
        places = 2 if abs(self.value) >= 1 or not 100 * self.value % 1 else 2 - self.value.adjusted()
        written = f"{self.value:,.{places}f}"
        return written.removesuffix(".00") if self.is_money or self.has_cents else written.rstrip("0").rstrip(".")

    @property
    def is_money(self) -> bool:
        return self.kind in ("$", "€", "£")

    @property
    def is_rounded(self) -> bool:
        return Decimal(self.number.replace(",", "")) != self.value

    def __str__(self) -> str:
        if self.is_money:
            return "-" * (self.value < 0) + self.kind + self.number.lstrip("-")
        return f"{self.number}{' ' * bool(self.unit.strip('%'))}{self.unit}"

    def in_unit_of(self, other: "Figure") -> Decimal:
        if not (self.kind and other.kind):
            return self.value
        is_inexact = self.kind.endswith("hours") and (self.size >= _MONTH_IN_HOURS) != (other.size >= _MONTH_IN_HOURS)
        if self.kind != other.kind or is_inexact:
            raise CalculationError(f"{self} and {other} are in units that do not convert")
        return self.value * self.size / other.size


def located(named: str, text: str) -> str:
    """The words as the text has them, with any sign before them and any unit after. A part of a number will not do."""
    pattern = r"\s+".join(map(re.escape, named.split()))
    found = re.search(rf"(?:(?<![^\s(|])[-−])?[$€£]?(?<![\w.,]){pattern}(?![.,]?\d)", text, re.IGNORECASE)
    if not (pattern and found):
        raise CalculationError(f'"{named}" is not in the sentence that is named for it')
    return with_its_unit(found[0], text[found.end() :])


def figure_in(text: str) -> Figure:
    found = claimed(re.sub(r"(?i)^one\b", "1", text))
    written, number, kind, size = found[0] if len(found) == 1 else ("", "", "", 0)
    if number is None or isinstance(number, str) or kind == "time of day":
        raise CalculationError(f'"{text}" is not one figure')
    value = Decimal(str(number)) * (-1 if _NEGATIVE.search(text) else 1)
    unit = _UNIT.search(written) if kind else None
    of_one = Decimal(f"{size / number:.9g}" if kind and number else 1)
    return Figure(value, kind, unit[0] if unit else "", of_one, bool(re.search(r"\.\d\d\b", written)))


def date_in(text: str) -> date:
    """Only one that has its day, month and year, and can be read in one way."""
    orders = [False] if re.match(r"\d{4}\W", text) else [False, True]
    try:
        found = {parser.parse(text, default=day, dayfirst=first).date() for day in _TWO_DAYS for first in orders}
    except (ValueError, OverflowError):
        found = set()
    if len(found) != 1:
        raise CalculationError(f'"{text}" is not a whole date that can be read in only one way')
    return found.pop()


def spoken(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
