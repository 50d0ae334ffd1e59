"""What a person could reply when an answer asks which case they mean."""

from collections.abc import Sequence

from citewell.answerers.candidate import Candidate
from citewell.documents.context import names_of

_MOST_OFFERED = 12


def choices_among(cases: Sequence[Candidate]) -> list[str]:
    """What tells the cases apart, other than their answers: a row's cell, a heading or a file's name."""
    for labels in zip(*map(_labels, cases), strict=False):
        is_the_answer = all(label == case.value for label, case in zip(labels, cases, strict=True))
        if all(labels) and len(set(labels)) > 1 and not is_the_answer:
            return [*dict.fromkeys(labels)][:_MOST_OFFERED]
    return []


def _labels(case: Candidate) -> list[str]:
    quote = case.quote
    cells = [*map(quote.outline.plain, quote.outline.cells(quote.block))] if quote.is_row else []
    return [*cells, *reversed(names_of(quote))]
