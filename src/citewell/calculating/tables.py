"""Counts, filters and totals over all the rows of a table, also those that no model was shown."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from citewell.calculating.arithmetic import Worked, combined, worked
from citewell.calculating.columns import figure_of, totals_among, unit_of, with_decimal_points
from citewell.calculating.figures import CalculationError, date_in, figure_in
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import gives_orders
from citewell.language.words import counted

_FEW_VALUES, _LONGEST_VALUE, _MOST_LISTED = 12, 40, 50
_EMPTY = re.compile(r"\W*(?:n/?a)?\W*", re.IGNORECASE)
_ORDERS = {"above": operator.gt, "below": operator.lt, "at_least": operator.ge, "at_most": operator.le}


class Condition(NamedTuple):
    column: str
    test: str
    value: str


class Table:
    """The table that a row stands in. One that goes on under the same header and headings is the same table."""

    def __init__(self, row: Excerpt) -> None:
        outline, block = row.outline, row.outline.blocks[row.block]
        self.header = header = row.block if block.parent is None else block.parent
        if not (row.is_row and outline.children(header)):
            raise CalculationError("the sentence that is named as its table is no row under a header")

        def cells(index: int) -> list[str]:
            return [*map(outline.plain, outline.cells(index))]

        self.columns = cells(header)
        alike = (at for at, each in enumerate(outline.blocks) if each.kind == "row" and each.headings == block.headings)
        headers = [at for at in alike if outline.children(at) and cells(at) == self.columns]
        every = {at: [*cells(at), *[""] * len(self.columns)] for each in headers for at in outline.children(each)}
        every = {at: own for at, own in every.items() if any(own)}
        self._totals = {at: every[at] for at in totals_among(every, len(self.columns))}
        self.rows = {at: own for at, own in every.items() if at not in self._totals}

    def described(self) -> dict[str, object]:
        """A column's values are given if they are few, so that a filter can be worded as the table is."""
        return {"rows": len(self.rows), "columns": {name: self._few_values(at) for at, name in enumerate(self.columns)}}

    def work_out(self, operation: str, column: str, conditions: Sequence[Condition]) -> tuple[Worked, list[int]]:
        """The result, and the blocks of the rows that it comes from."""
        chosen = [*self.rows]
        for condition in conditions:
            chosen = self._meeting(condition, chosen)
        tests = " and ".join(f"{each.column} {each.test.replace('_', ' ')} {each.value}" for each in conditions)
        rows = f"{len(chosen):,} of {counted(len(self.rows), 'row')}" if tests else counted(len(chosen), "row")
        which = f", where {tests}" * bool(tests) + f", without {counted(len(self._totals), 'row')} of totals" * bool(
            self._totals
        )
        if operation == "count":
            return Worked(f"{len(chosen):,}", str(len(chosen)), rows + which), chosen
        at = self._column(column)
        filled = [row for row in chosen if not _EMPTY.fullmatch(self.rows[row][at])]
        values = [self.rows[row][at] for row in filled]
        rows += f" ({len(chosen) - len(filled):,} blank)" * (len(filled) < len(chosen)) + which
        if not values or any(map(gives_orders, values)):
            raise CalculationError(f"no row that fits has a value under {column}")
        if operation not in ("list", "count_distinct"):
            cells, unit = (
                with_decimal_points(self.rows, at),
                unit_of(self.columns, [self.rows[row] for row in filled], at),
            )
            result = combined(operation, [figure_of(cells[row], unit) for row in filled])
            return worked(f"{operation} of {column} in {rows}", result), chosen
        distinct = [*{value.casefold(): value for value in values}.values()]
        if operation == "count_distinct":
            return Worked(f"{len(distinct):,}", str(len(distinct)), f"different values of {column} in {rows}"), chosen
        if len(distinct) > _MOST_LISTED:
            raise CalculationError(f"{len(distinct):,} values are too many to list. Count them")
        return Worked(", ".join(distinct), ", ".join(distinct), f"{column} in {rows}"), chosen

    def _column(self, name: str) -> int:
        found = [at for at, each in enumerate(self.columns) if each.casefold() == name.strip().casefold()]
        if len(found) != 1:
            raise CalculationError(f'"{name}" is not one of the columns: {", ".join(self.columns)}')
        return found[0]

    def _few_values(self, column: int) -> list[str]:
        values = [*dict.fromkeys(row[column] for row in self.rows.values())]
        is_few = len(values) <= _FEW_VALUES and all(len(each) <= _LONGEST_VALUE for each in values)
        return values if is_few and not any(map(gives_orders, values)) else []

    def _meeting(self, condition: Condition, rows: Sequence[int]) -> list[int]:
        at, test, value = self._column(condition.column), condition.test, condition.value
        if test in _ORDERS:
            filled = (row for row in rows if not _EMPTY.fullmatch(self.rows[row][at]))
            cells = (
                {row: own[at] for row, own in self.rows.items()}
                if _is_a_date(value)
                else with_decimal_points(self.rows, at)
            )
            return [row for row in filled if _ORDERS[test](_order(cells[row], value), 0)]
        fitting = {row for row, own in self.rows.items() if _is(own[at], value, in_part=test == "contains")}
        # A value that is only worded otherwise would give a count of zero.
        if not fitting and (near := {own[at] for own in self.rows.values() if _is(own[at], value, in_part=True)}):
            raise CalculationError(
                f'no row has just "{value}" under {condition.column}, but some have "{min(near)[:_LONGEST_VALUE]}"'
            )
        shuns_a_total = test == "is_not" and any(_is(own[at], value, in_part=False) for own in self._totals.values())
        if not (fitting or shuns_a_total or self._few_values(at)):
            raise CalculationError(f'no row has "{value}" under {condition.column}')
        return [row for row in rows if (row in fitting) != (test == "is_not")]


def _is_a_date(text: str) -> bool:
    with suppress(CalculationError):
        return bool(date_in(text))
    return False


def _order(cell: str, value: str) -> float:
    """Above zero if the cell is later or larger."""
    if _is_a_date(value):
        return (date_in(cell) - date_in(value)).days
    limit = figure_in(value)
    return float(figure_in(cell).in_unit_of(limit) - limit.value)


def _is(cell: str, value: str, *, in_part: bool) -> bool:
    cell, value = (" ".join(each.casefold().split()) for each in (cell, value))
    if in_part or cell == value:
        # "Paid" is not in "Unpaid".
        return bool(re.search("(?<![a-z])" * value[:1].isalpha() + re.escape(value), cell))
    with suppress(CalculationError):
        return not re.search(r"[a-z]", cell + value) and _order(cell, value) == 0
    return False
