"""A reviewer's own answer to a row, and the evidence that it keeps."""

import uuid
from collections.abc import Sequence

from pydantic import Field

from citewell.domain import Answer, Citation, Claim, Result
from citewell.errors import UsageError
from citewell.language.quantities import unstated
from citewell.language.replies import verdict_of
from citewell.language.words import mostly_in, stems
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.sheets.form import Row
from citewell.sheets.placing import NUMBER, can_hold, choices_of, lacks_letters, whole_answer
from citewell.store.approvals import SOURCE_MARK
from citewell.unicode import well_formed

LONGEST_CELL = 32_000
UNCHECKED = "A reviewer wrote this answer. citewell has not checked it."


class QuoteAt(Result):
    version: str
    start: int
    end: int


class Edit(Result):
    """An empty answer leaves the row blank."""

    answer: str = Field(max_length=LONGEST_CELL)
    notes: str = Field("", max_length=LONGEST_CELL)
    evidence: list[QuoteAt] | None = Field(
        default=None, description="Some of the row's `citations`, or of those of its `closest`. Without it, they stay."
    )
    seen: str | None = Field(
        default=None, description="The row's `version`. Another's edit is replaced only if you saw it."
    )


def fitted(row: Row, edit: Edit, *, has_cells: bool) -> Edit:
    """The edit in the form's own spelling. Refuses one that the row's cells cannot take."""
    answer, notes = (well_formed(text).strip() for text in (edit.answer, edit.notes))
    if answer and (choices := choices_of(row)):
        answer = next((each for each in choices if each.strip().casefold() == answer.casefold()), "")
        if not answer:
            raise UsageError(f"That is none of the row's choices. Give one of: {', '.join(choices)[:300]}.")
    if answer and not (row.answer_slot or row.ticks) and has_cells:
        raise UsageError("This row has no cell that an answer can be written in. Fill it in your spreadsheet.")
    if answer and row.answer_slot and row.answer_slot.takes_a_number and not NUMBER.fullmatch(answer):
        raise UsageError("This cell takes only a number, such as 42 or 2.5.")
    if notes and not row.notes_slot:
        raise UsageError("This row has no cell for notes. Put them in the answer.")
    if not can_hold(row, answer, notes):
        raise UsageError(f"Your text {lacks_letters(row)}")
    return Edit(answer=answer, notes=notes)


def entry_for(row: Row, quotes: Sequence[Citation], earlier: str) -> Answer:
    """The row's answer for the history. `earlier` is the answer that these quotes were found for, if there was one."""
    text, quotes = whole_answer(row), [each for each in quotes if not each.source.endswith(SOURCE_MARK)]
    is_backed = bool(text) and (not quotes or stands_behind(quotes, row.question, text, earlier))
    return Answer(
        id=uuid.uuid4().hex,
        question=well_formed(row.question),
        status="answered" if is_backed else "no_answer",
        text=text,
        yes_no=verdict_of(text),
        confidence="MEDIUM" if is_backed else "LOW",
        max_error=DEFAULT_MAX_ERROR,
        attempts=0,
        claims=[Claim(text=text, citations=quotes)] if quotes else [],
        remarks=UNCHECKED + " The quotes do not say all of it." * (not is_backed),
    )


def stands_behind(quotes: Sequence[Citation], question: str, text: str, earlier: str) -> bool:
    """Whether the quotes may still be shown as the evidence for a text that a person has changed."""
    said = " ".join([question, earlier, *(each.quote for each in quotes)])
    verdict, before = verdict_of(text), verdict_of(earlier)
    if unstated(text, said) or (verdict and before and verdict != before):
        return False
    is_said = stems(text) <= stems(said) or mostly_in(text, said)
    return bool(verdict) or is_said or any(mostly_in(each.quote, text) for each in quotes)
