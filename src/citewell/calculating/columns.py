"""How a table's cells are to be read: which rows only sum up others, and in what notation and unit a column is."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal

from citewell.calculating.figures import CalculationError, Figure, figure_in
from citewell.language.quantities import claimed

Rows = Mapping[int, Sequence[str]]

_TOTAL = re.compile(r"^\W*(?:grand\W?)?totals?(?:\W*$|\s*[:(]| (?:for|of|all)\b)|\bsub\W?totals?\b", re.IGNORECASE)
# "Total Energies" and "Average" may be ordinary rows, so these count only if the figures bear them out.
_MAY_BE_A_TOTAL = re.compile(r"\b(?:totals?|sum|all|overall|combined|average|avg|mean)\b", re.IGNORECASE)
_MEAN = re.compile(r"\b(?:average|avg|mean)\b", re.IGNORECASE)
_STATISTIC = re.compile(r"(?:average|avg|mean|median|min|max|minimum|maximum|count)\W*", re.IGNORECASE)
_MANY_ROWS, _SMALL = 8, 100
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,.])|\d\.\d{3}[,.]\d|\b0,\d")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?![\d,.])|\d,\d{3}[,.]\d|\b0\.\d|\d{4}\.\d")
_GROUPED_BY_POINT = re.compile(r"\d\.\d{3}\b")
_GROUPING_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_CURRENCY_CODE = re.compile(r"\b[A-Z]{1,2}\$|\b[A-Z]{3}\b")
_SWAPPED = str.maketrans(",.", ".,")
_WORDS = {"$": "USD", "€": "EUR", "£": "GBP"}
_CURRENCY = re.compile(r"\b(?:currency|ccy)\b", re.IGNORECASE)
_AMOUNT = re.compile(r"amount|price|cost|total|value|net|gross|revenue|spend|salary|balance|fee", re.IGNORECASE)


def with_decimal_points(rows: Rows, column: int) -> dict[int, str]:
    """The column's cells. If some have a decimal comma, then 1.250 is over a thousand."""
    cells = {at: _GROUPING_GAP.sub("", own[column]) for at, own in rows.items()}
    has_commas, has_points = (any(map(each.search, cells.values())) for each in (_DECIMAL_COMMA, _DECIMAL_POINT))
    grouped = [each for each in cells.values() if _GROUPED_BY_POINT.search(each)]
    # Money seldom has three decimals, and a column that shows a zero as its third shows three in every cell.
    has_whole_numbers = any(re.fullmatch(r"\D*\d+\D*", each) for each in cells.values())
    is_unclear = any(
        re.search("[$€£]|EUR", each) or (has_whole_numbers and re.search(r"0\b", each)) for each in grouped
    )
    if has_commas == has_points and (has_commas or is_unclear):
        raise CalculationError("the column does not show whether a point or a comma marks its decimals")
    return {at: each.translate(_SWAPPED) for at, each in cells.items()} if has_commas else cells


def unit_of(columns: Sequence[str], rows: Sequence[Sequence[str]], column: int) -> str:
    """The unit that a column's header gives, or another column does. Rows in several units cannot be combined."""
    if len(codes := {code for row in rows for code in _CURRENCY_CODE.findall(row[column])}) > 1:
        raise CalculationError(f"its rows are in several currencies ({', '.join(sorted(codes)[:5])})")
    for at, name in enumerate(columns):
        values = [*{row[at].casefold(): row[at] for row in rows if row[at]}.values()]
        gives_units = values and at != column and (_CURRENCY.search(name) or all(map(_is_a_unit, values)))
        if gives_units and (abs(at - column) == 1 or _AMOUNT.search(columns[column])):
            if len(values) > 1:
                raise CalculationError(f"its rows differ in {name} ({', '.join(values[:5])}). Work out each apart")
            return values[0] * _is_a_unit(values[0])
    return next(filter(_is_a_unit, re.findall(r"\((.+?)\)", columns[column])), "")


def figure_of(cell: str, unit: str) -> Figure:
    """In the column's unit, unless the cell has its own."""
    figure = figure_in(cell)
    if figure.kind or not unit:
        return figure
    return figure_in(f"2 {_WORDS.get(unit, unit)}")._replace(value=figure.value, has_cents=figure.has_cents)


def totals_among(rows: Rows, width: int) -> list[int]:
    """Rows that are labelled as totals, and rows that look the part and are the sum or mean of those above."""
    figures = [_figures(rows, column) for column in range(width)]
    totals, plain, run = list[int](), list[int](), list[int]()
    last = max(rows, default=None)
    for at, cells in rows.items():
        label = " ".join(each for each in cells if each and (each == cells[0] or not re.search(r"\d", each)))
        is_hinted, is_last = not label or bool(_MAY_BE_A_TOTAL.search(label)), at == last
        is_total = bool(
            _TOTAL.search(next(filter(None, cells))) or (totals and not run and _STATISTIC.fullmatch(label))
        )
        if not is_total and (is_hinted or is_last):
            is_total = any(
                _sums_up(each[at], [each[row] for row in above if row in each], label, is_hinted=is_hinted)
                for each in figures
                if at in each
                for above in (run, plain)
            )
        if is_total:
            totals.append(at)
            run = []
        else:
            plain.append(at)
            run.append(at)
    return totals


def doubtful_total(figures: Mapping[int, Decimal]) -> int | None:
    """A row with an ordinary label whose figure is the sum of all those above it, or of all those below."""
    total, above = sum(figures.values()), Decimal(0)
    for before, (at, value) in enumerate(figures.items()):
        after = len(figures) - before - 1
        if abs(value) > _SMALL and (
            (before > 2 and value == above) or (not before and after > 2 and 2 * value == total)
        ):
            return at
        above += value
    return None


def _sums_up(value: Decimal, above: Sequence[Decimal], label: str, *, is_hinted: bool) -> bool:
    if sum(map(bool, above)) < (2 if is_hinted else 3):
        return False
    if _MEAN.search(label):
        return abs(sum(above) / Decimal(len(above)) - value) <= Decimal("0.5").scaleb(int(value.as_tuple().exponent))
    if not label:  # it may be rounded
        return abs(sum(above) - value) < 1
    # A few small or round figures add up by chance.
    is_no_chance = len(above) > _MANY_ROWS or (abs(value) > _SMALL and value % 10 != 0)
    return sum(above) == value and (is_hinted or is_no_chance)


def _figures(rows: Rows, column: int) -> dict[int, Decimal]:
    found = {}
    with suppress(CalculationError):
        for at, cell in with_decimal_points(rows, column).items():
            with suppress(CalculationError):
                value = figure_in(cell).value
                found[at] = value if value % 1 else Decimal(int(value))
    return found


def _is_a_unit(text: str) -> bool:
    found = claimed(written := f"2 {_WORDS.get(text, text)}")
    return len(found) == 1 and bool(found[0].kind) and found[0].text == written
