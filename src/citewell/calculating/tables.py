"""Counts, filters and totals over all the rows of a table, also those that no model was shown."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from citewell.calculating.arithmetic import Worked, combined, worked
from citewell.calculating.columns import doubtful_total, figure_of, totals_among, unit_of, with_decimal_points
from citewell.calculating.figures import CalculationError, Figure, date_in, figure_in
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import gives_orders
from citewell.language.words import counted, denies, stems

_FEW_NAMED, _FEW_VALUES, _LONGEST_VALUE, _MOST_LISTED = 5, 12, 40, 50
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
        tests = " and ".join(self._worded(each, chosen) for each in conditions)
        rows = f"{len(chosen):,} of {counted(len(self.rows), 'row')}" if tests else counted(len(chosen), "row")
        labels = [*dict.fromkeys(map(_label_of, self._totals.values()))]
        left_out = ", ".join(labels[:_FEW_NAMED]) + " and more" * (len(labels) > _FEW_NAMED)
        which = f", where {tests}" * bool(tests) + f", without the totals {left_out}" * bool(labels)
        if operation == "count":
            return Worked(f"{len(chosen):,}", str(len(chosen)), rows + which), chosen
        at = self._column(column)
        filled = [row for row in chosen if not _EMPTY.fullmatch(self.rows[row][at])]
        values = [self.rows[row][at] for row in filled]
        rows += f" ({len(chosen) - len(filled):,} blank)" * (len(filled) < len(chosen)) + which
        if not values or any(map(gives_orders, values)):
            raise CalculationError(f"no row that fits has a value under {column}")
        if operation not in ("list", "count_distinct"):
            return worked(f"{operation} of {column} in {rows}", combined(operation, self._figures(at, filled))), chosen
        distinct = [*{value.casefold(): value for value in values}.values()]
        if operation == "count_distinct":
            return Worked(f"{len(distinct):,}", str(len(distinct)), f"different values of {column} in {rows}"), chosen
        if len(distinct) > _MOST_LISTED:
            raise CalculationError(f"{len(distinct):,} values are too many to list. Count them")
        return Worked(", ".join(distinct), ", ".join(distinct), f"{column} in {rows}"), chosen

    def _figures(self, column: int, rows: Sequence[int]) -> list[Figure]:
        cells = with_decimal_points(self.rows, column)
        unit = unit_of(self.columns, [self.rows[row] for row in rows], column)
        figures = {row: figure_of(cells[row], unit) for row in rows}
        if (row := doubtful_total({row: each.value for row, each in figures.items()})) is not None:
            raise CalculationError(
                f"the row {_label_of(self.rows[row])} may be a total of others. If so, filter it out"
            )
        return [*figures.values()]

    def _worded(self, condition: Condition, chosen: Sequence[int]) -> str:
        """With the values that "contains" took in, if they are few, since "Paid" is also in "Not paid"."""
        found = [*dict.fromkeys(self.rows[row][self._column(condition.column)] for row in chosen)]
        is_listed = condition.test == "contains" and 1 < len(found) <= _FEW_NAMED and _are_labels(found)
        test = condition.test.replace("_", " ")
        return f"{condition.column} {test} {condition.value}" + f" ({', '.join(found)})" * is_listed

    def _column(self, name: str) -> int:
        found = [at for at, each in enumerate(self.columns) if each.casefold() == name.strip().casefold()]
        if len(found) != 1:
            raise CalculationError(f'"{name}" is not one of the columns: {", ".join(self.columns)}')
        return found[0]

    def _few_values(self, column: int) -> list[str]:
        values = [*dict.fromkeys(row[column] for row in self.rows.values())]
        return values if len(values) <= _FEW_VALUES and _are_labels(values) else []

    def _meeting(self, condition: Condition, rows: Sequence[int]) -> list[int]:
        at, test, value = self._column(condition.column), condition.test, condition.value
        if test in _ORDERS:
            filled = (row for row in rows if not _EMPTY.fullmatch(self.rows[row][at]))
            cells = (
                {row: own[at] for row, own in self.rows.items()}
                if _as_a_date(value)
                else with_decimal_points(self.rows, at)
            )
            return [row for row in filled if _ORDERS[test](_order(cells[row], value), 0)]
        fitting = {row for row, own in self.rows.items() if _is(own[at], value, in_part=test == "contains")}
        shuns_a_total = test == "is_not" and any(_is(own[at], value, in_part=False) for own in self._totals.values())
        # A value that is only worded otherwise would give a count of zero.
        if not (fitting or shuns_a_total):
            near = [own[at] for own in self.rows.values() if stems(own[at]) & stems(value)]
            if near or not self._few_values(at):
                hint = f", but some have {_label_of(near)}" if near else ""
                raise CalculationError(f'no row has "{value}" under {condition.column}{hint}')
        if not denies(value) and any(_is(self.rows[row][at], f"not {value}", in_part=True) for row in fitting):
            raise CalculationError(f'"contains" also takes in "not {value}". Use "is"')
        return [row for row in rows if (row in fitting) != (test == "is_not")]


def _are_labels(values: Sequence[str]) -> bool:
    return all(len(each) <= _LONGEST_VALUE and not gives_orders(each) for each in values)


def _label_of(cells: Sequence[str]) -> str:
    label = next(filter(None, cells))
    return f'"{label if _are_labels([label]) else "…"}"'


def _as_a_date(text: str) -> date | None:
    with suppress(CalculationError):
        return date_in(text)
    return None


def _order(cell: str, value: str) -> float:
    """Above zero if the cell is later or larger."""
    if day := _as_a_date(value):
        return (date_in(cell) - day).days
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
