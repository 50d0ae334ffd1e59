"""The operations on figures and dates. Each gives its result, and the working that shows it."""

from collections.abc import Sequence
from decimal import Decimal
from math import prod
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from citewell.calculating.figures import CalculationError, Figure, date_in, figure_in, spoken

_SIGNS = {"sum": " + ", "difference": " − ", "product": " × ", "quotient": " ÷ "}
_DAYS_IN, _MONTHS_IN = {24: 1, 168: 7}, {720: 1, 8640: 12}


class Worked(NamedTuple):
    """`bare` goes into a claim, which brings its own unit. `whole` has the unit, for a further step."""

    bare: str
    whole: str
    working: str


def on_figures(operation: str, texts: Sequence[str]) -> Worked:
    if len(texts) < 2 or (len(texts) > 2 and operation in ("percent", "days_between", "date_plus", "date_minus")):
        raise CalculationError(f"{operation} needs two figures")
    if operation == "count":
        return Worked(str(len(texts)), str(len(texts)), f"counted {len(texts)}: {', '.join(texts)}")
    if operation == "days_between":
        start, end = sorted(map(date_in, texts))
        days = f"{(end - start).days:,}"
        return Worked(days, f"{days} days", f"from {spoken(start)} to {spoken(end)} = {days} days")
    if operation in ("date_plus", "date_minus"):
        return _moved(*texts, is_back=operation == "date_minus")
    figures = [*map(figure_in, texts)]
    result = combined(operation, figures)
    if operation in _SIGNS:
        return worked(_SIGNS[operation].join(map(str, figures)), result)
    if operation == "percent":
        return worked(f"{figures[0]} as a share of {figures[1]}", result)
    return worked(f"{operation} of {', '.join(map(str, figures))}", result)


def worked(how: str, result: Figure) -> Worked:
    exact = str(result).replace(result.number, f"{result.value:f}")
    return Worked(result.number, exact, f"{how} {'≈' if result.is_rounded else '='} {result}")


def combined(operation: str, figures: Sequence[Figure]) -> Figure:
    """In the unit of the first figure that has one."""
    first = next((each for each in figures if each.kind not in ("", "%")), figures[0])
    if operation == "product":
        shares = [each.value / 100 if each.kind == "%" and each is not first else each.value for each in figures]
        money = next((each for each in figures if each.is_money), first)
        return money._replace(value=prod(shares, start=Decimal(1)))
    if operation in ("quotient", "percent"):
        return _divided(figures, as_percent=operation == "percent")
    values = [each.in_unit_of(first) for each in figures]
    total = sum(values, Decimal(0))
    results = {"sum": total, "difference": 2 * values[0] - total, "average": total / len(values)}
    results |= {"lowest": min(values), "highest": max(values)}
    if operation not in results:
        raise CalculationError(f"{operation} cannot be done on these figures")
    return first._replace(value=results[operation], has_cents=any(each.has_cents for each in figures))


def _divided(figures: Sequence[Figure], *, as_percent: bool) -> Figure:
    first, *rest = figures
    is_ratio = as_percent or all(each.kind == first.kind for each in rest)
    divisor = prod(each.in_unit_of(first) if is_ratio else each.value for each in rest)
    if not divisor:
        raise CalculationError("it divides by zero")
    if as_percent:
        return Figure(100 * first.value / divisor, "%", "%")
    return Figure(first.value / divisor) if is_ratio else first._replace(value=first.value / divisor)


def _moved(day: str, period: str, *, is_back: bool) -> Worked:
    start, length = date_in(day), figure_in(period)
    size, steps = int(length.size), int(length.value) * (-1 if is_back else 1)
    if length.kind != "hours" or length.value % 1 or size not in _DAYS_IN | _MONTHS_IN:
        raise CalculationError(f'"{period}" is not whole calendar days, weeks, months or years')
    try:
        end = spoken(start + relativedelta(days=steps * _DAYS_IN.get(size, 0), months=steps * _MONTHS_IN.get(size, 0)))
    except (ValueError, OverflowError):
        raise CalculationError("the date is out of range") from None
    return Worked(end, end, f"{spoken(start)} {'−' if is_back else '+'} {length} = {end}")
