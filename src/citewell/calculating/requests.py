"""A calculation as a chat model names it. It only chooses among fixed operations, so nothing that it writes is run."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal, NamedTuple

from citewell.calculating.arithmetic import Worked, on_figures
from citewell.calculating.figures import CalculationError, located
from citewell.calculating.tables import Condition, Table
from citewell.documents.excerpt import Excerpt
from citewell.documents.numbered import NumberedText
from citewell.documents.passages import cut_passages
from citewell.services.decisions import ChatReply
from citewell.services.replies import Line, Lowered, SentenceId, at_most

RESULT = re.compile(r"\{r(\d{1,2})\}")
_ROWS_QUOTED = 50
# Quarters, months, weeks and days in a year, days in a week, hours in a day and minutes in an hour.
_CALENDAR = "4", "12", "52", "365", "7", "24", "60"

_Operation = Literal[
    "sum",
    "difference",
    "product",
    "quotient",
    "percent",
    "average",
    "lowest",
    "highest",
    "days_between",
    "date_plus",
    "date_minus",
    "count",
    "count_distinct",
    "list",
]


class NamedFigure(ChatReply):
    source: SentenceId
    text: Line = ""


class Filter(ChatReply):
    column: Line
    test: Annotated[Literal["is", "is_not", "contains", "above", "below", "at_least", "at_most"], Lowered]
    value: Line


class Calculation(ChatReply):
    operation: Annotated[_Operation, Lowered]
    figures: list[NamedFigure] = at_most(30)
    table: SentenceId = ""
    column: Line = ""
    where: list[Filter] = at_most(4)


class Result(NamedTuple):
    """`steps` are its working, after that of the results that it builds on."""

    worked: Worked
    steps: Sequence[str]
    quotes: Sequence[Excerpt]


def tables_in(text: NumberedText) -> dict[str, object]:
    """By the id of their header."""
    headers = {name: each for name, each in text.sentences.items() if each.is_row and each.outline.children(each.block)}
    return {name: Table(header).described() for name, header in headers.items()}


class Calculator:
    """Each result is worked out when a claim first uses it."""

    def __init__(self, calculations: Sequence[Calculation], text: NumberedText, question: str) -> None:
        self._calculations, self._text, self._question = calculations, text, question
        self._results: dict[int, Result] = {}

    def result(self, number: int, before: int = 100) -> Result:
        if not 0 < number < min(before, len(self._calculations) + 1):
            raise CalculationError(f"there is no earlier calculation r{number}")
        if number not in self._results:
            calculation = self._calculations[number - 1]
            work = self._on_a_table if calculation.table and not calculation.figures else self._on_figures
            try:
                self._results[number] = work(calculation, number)
            except ArithmeticError:
                raise CalculationError("its figures are out of range") from None
        return self._results[number]

    def _on_figures(self, calculation: Calculation, number: int) -> Result:
        texts, steps, quotes = list[str](), list[str](), list[Excerpt]()
        for figure in calculation.figures:
            if earlier := self._earlier(figure.source, number):
                texts, steps, quotes = (
                    [*texts, earlier.worked.whole],
                    [*steps, *earlier.steps],
                    [*quotes, *earlier.quotes],
                )
            elif figure.source == "calendar":
                texts.append(located(figure.text.partition(" ")[0], " ".join(_CALENDAR)))
            elif figure.source in ("question", "today"):
                texts.append(str(date.today()) if figure.source == "today" else located(figure.text, self._question))
            else:
                quotes.append(quote := self._sentence(figure.source))
                texts.append(located(figure.text, quote.sentence))
        if not quotes:
            raise CalculationError("none of its figures is from the documents")
        worked = on_figures(
            calculation.operation, [*dict.fromkeys(texts)] if calculation.operation == "count" else texts
        )
        return Result(worked, [*steps, worked.working], quotes)

    def _on_a_table(self, calculation: Calculation, number: int) -> Result:
        named, conditions, steps = self._sentence(calculation.table), list[Condition](), list[str]()
        for each in calculation.where:
            earlier = self._earlier(each.value, number)
            conditions.append(Condition(each.column, each.test, earlier.worked.whole if earlier else each.value))
            steps += earlier.steps if earlier else []
        table = Table(named)
        worked, rows = table.work_out(calculation.operation, calculation.column, conditions)
        # That no row fits is shown by the rows that do not.
        shown = rows or [*table.rows]
        steps += [worked.working, *["only the first rows are quoted"] * (len(shown) > _ROWS_QUOTED)]
        return Result(worked, steps, _quoted(named, shown[:_ROWS_QUOTED]))

    def _earlier(self, name: str, number: int) -> Result | None:
        found = re.fullmatch(r"\{?r(\d{1,2})\}?", name)
        return self.result(int(found[1]), before=number) if found else None

    def _sentence(self, name: str) -> Excerpt:
        if name not in self._text.sentences:
            raise CalculationError(f"there is no sentence {name[:20]}")
        return self._text.sentences[name]


def _quoted(beside: Excerpt, rows: Sequence[int]) -> list[Excerpt]:
    """Rows of the same document, each within its own passage."""
    passages, quotes = [*cut_passages(beside.outline)], []
    for block in (beside.outline.blocks[row] for row in rows):
        chunk = bisect_right(passages, block.start, key=lambda span: span[0])
        start, end = passages[chunk - 1]
        passage = replace(beside.whole, start=start, end=end, chunk=chunk)
        quotes.append(passage.narrowed((block.start, block.end)))
    return quotes
