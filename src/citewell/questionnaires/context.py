"""Finds the row that each "If so, …" refers to, and so which rows must run in order."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.rows import condition_of, leans_on_row_before, read_row, with_row_before
from citewell.sheets.form import Form, Row
from citewell.unicode import well_formed


class Context(NamedTuple):
    """The position of the row referred to, and its question worded to stand alone."""

    at: int
    question: str


class Plan(NamedTuple):
    """A chain holds the positions of open rows. Each runs after the one that it refers to, and after any it repeats."""

    rows: Sequence[Row]
    contexts: list[Context | None]
    chains: list[list[int]]


def plan_of(rows: Sequence[Row]) -> Plan:
    contexts, chains = contexts_of(rows), defaultdict(list)
    for at in (at for at, row in enumerate(rows) if row.is_open):
        first = at
        while context := contexts[first]:
            first = context.at
        chains[rows[first].question, rows[first].document].append(at)
    return Plan(rows, contexts, [*chains.values()])


def standing_alone(form: Form) -> list[str]:
    """Each row's question, as it is approved."""
    return [
        well_formed(" ".join(with_row_before(row.question, context.question if context else None).split()))
        for row, context in zip(form.rows, contexts_of(form.rows), strict=True)
    ]


def contexts_of(rows: Sequence[Row]) -> list[Context | None]:
    contexts: list[Context | None] = [None] * len(rows)
    for at, (previous, row) in enumerate(pairwise(rows)):
        is_readable = all(any(map(str.isalnum, each.question[:MAX_QUESTION_LENGTH])) for each in (previous, row))
        if (
            (previous.sheet, previous.document) != (row.sheet, row.document)
            or not is_readable
            or not leans_on_row_before(row.question[:MAX_QUESTION_LENGTH])
        ):
            continue
        earlier = contexts[at]
        question = (
            read_row(previous.question[:MAX_QUESTION_LENGTH], earlier.question if earlier else None).parts[0].text
        )
        # After "If so, how often?", a further "If so" or "If not" still refers to the row before that.
        is_sibling = parse_question(question).shape != "yes_no" or condition_of(row.question) == "no"
        contexts[at + 1] = earlier if earlier and is_sibling else Context(at, question)
    return contexts
