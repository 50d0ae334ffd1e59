"""Puts an answer into a row's cells, in the form that they take."""

import re
from collections.abc import Mapping
from dataclasses import replace

from citewell.documents.workbook.grid import Cell
from citewell.domain import YesNo
from citewell.language.replies import SPELLINGS, is_not_applicable, verdict_of, without_verdict
from citewell.language.words import words
from citewell.sheets.form import Row, Slot
from citewell.sheets.letters import fitted
from citewell.sheets.wording import MARKS, asks_yes_or_no

NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,9})?")


def whole_answer(row: Row) -> str:
    """What a row already says, as one text."""
    verdict = verdict_of(row.answer)
    answer = verdict.capitalize() if verdict and len(words(row.answer)) == 1 else row.answer
    if not row.notes or not answer:
        return answer
    return row.notes if verdict and verdict_of(row.notes) == verdict else f"{answer.rstrip('.')}. {row.notes}"


def takes_only_a_verdict(row: Row) -> bool:
    choices = (row.answer_slot and row.answer_slot.choices) or []
    return bool(row.ticks or row.wants_verdict or {"yes", "no"} <= {*map(verdict_of, choices)})


def may_be_answered_in_notes(row: Row) -> bool:
    """Under a question that takes a Yes or No, a note without one is what is left of a deleted answer."""
    return bool(row.notes) and not row.answer and takes_only_a_verdict(row) and not asks_yes_or_no(row.question)


def answered_in_notes(row: Row) -> Row:
    """The row with its notes' cell as that of its answer."""
    moved = replace(row, answer=row.notes, answer_slot=row.notes_slot, notes="", notes_slot=None)
    return replace(moved, ticks={}, wants_verdict=False, was_cleared=False)


def cells_for(row: Row, text: str, yes_no: YesNo | None) -> dict[Cell, str]:
    """Empty if the row's cells cannot take this answer. A sentence is never cut, since its end may be an exception."""
    cells, slots = _cells_for(row, text, yes_no), filter(None, [row.answer_slot, row.notes_slot])
    limits = [(slot.limit or row.limit, cells.get(slot.cell, "")) for slot in slots]
    if all(limit.admits(said) for limit, said in limits if limit):
        return cells
    return _cells_for(row, yes_no.capitalize(), yes_no) if yes_no else {}


def _cells_for(row: Row, text: str, yes_no: YesNo | None) -> dict[Cell, str]:
    notes = row.notes_slot if row.notes_slot and not row.notes and row.notes_slot.choices is None else None
    detail = without_verdict(text) if yes_no else text
    explained = {notes.cell: detail} if notes and yes_no and detail else {}
    if notes and not yes_no and (row.ticks or (row.wants_verdict and not choices_of(row))):
        return {notes.cell: text}
    if row.ticks:
        slot = row.ticks.get(yes_no or "")
        mark = slot and _mark(slot, yes_no or "")
        return {slot.cell: mark, **explained} if slot and mark else {}
    if not (slot := row.answer_slot):
        return {}
    figure, _, rest = text.partition(". ")  # as an approved number and its note are joined
    if rest and NUMBER.fullmatch(figure) and slot.takes_a_number:
        return {slot.cell: figure, **({notes.cell: rest} if notes else {})}
    figure, _, unit = text.rstrip(".").partition(" ")
    if slot.takes_a_number and NUMBER.fullmatch(figure) and {*words(unit)} <= {*words(row.question)}:
        return {slot.cell: figure}
    if slot.choices is None:
        is_apart = yes_no and (explained or row.wants_verdict)
        return {slot.cell: yes_no.capitalize(), **explained} if yes_no and is_apart else {slot.cell: text}
    choice = _choice(slot.choices, text, yes_no)
    return {slot.cell: choice, **explained} if choice else {}


def copied_cells(row: Row, reviewed: Row) -> dict[Cell, str]:
    """The cells that give a row the answer and notes which it has in another copy of the form."""
    cells = {row.notes_slot.cell: reviewed.notes} if row.notes_slot and reviewed.notes != row.notes else {}
    if row.answer_slot and reviewed.answer:
        cells[row.answer_slot.cell] = reviewed.answer
    for name in reviewed.answer.lower().split(" / "):
        if slot := row.ticks.get(name):
            cells[slot.cell] = _mark(slot, name) or "X"
    return cells


def edited_cells(row: Row, edited: Row) -> dict[Cell, str]:
    """The same, and what the row said before is emptied."""
    before = copied_cells(row, row) if row.answer else {}
    return dict.fromkeys(before, "") | copied_cells(row, edited)


def can_hold(row: Row, *texts: str) -> bool:
    return all(fitted(text, row.encoding) is not None for text in texts)


def lacks_letters(row: Row) -> str:
    return (
        f"has letters that this file's encoding, {row.encoding}, lacks. "
        'Save the questionnaire as "CSV UTF-8" or as XLSX, and fill that.'
    )


def held_in(row: Row, cells: Mapping[Cell, str]) -> Row:
    """The row as it reads once these cells are written."""
    ticked = [_as_choice(name) for name, slot in row.ticks.items() if slot.cell in cells]
    answer = cells.get(row.answer_slot.cell, "") if row.answer_slot else " / ".join(ticked)
    return replace(row, answer=answer, notes=cells.get(row.notes_slot.cell, row.notes) if row.notes_slot else "")


def choices_of(row: Row) -> list[str]:
    """The values of the row's drop-down, or the names of its tick columns."""
    return [*map(_as_choice, row.ticks)] or (row.answer_slot and row.answer_slot.choices) or []


def _as_choice(name: str) -> str:
    return name.upper() if "/" in name else name.capitalize()


def _mark(slot: Slot, name: str) -> str | None:
    if slot.choices is None:
        return "X"
    return next((choice for choice in slot.choices if choice.strip().lower() in (*MARKS, name)), None)


def _choice(choices: list[str], text: str, yes_no: YesNo | None) -> str | None:
    """A value that says more than the answer does, such as "Yes, audited", is never chosen."""
    same = [words(text), *([spelling] for spelling in (SPELLINGS[yes_no] if yes_no else ()))]
    return next((choice for choice in choices if words(choice) in same and not is_not_applicable(choice)), None)
