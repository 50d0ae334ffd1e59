"""The nodes that start a search: `route` for a question, and `next_part` for each further part of a row."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from citewell.answerers.chat import MOST_LOOKS
from citewell.answerers.references import reference_in
from citewell.ask.decision import Decision
from citewell.ask.state import AskState, Outcome, Plan, Request, RowRequest, Tools, new_search, results_of
from citewell.domain import Answer
from citewell.errors import UnreadableReplyError
from citewell.language.follow_up import borrows_from_the_documents, needs_the_documents, restate
from citewell.language.quantities import unstated
from citewell.language.question import MAX_QUESTION_LENGTH, asks_for_a_summary, validate
from citewell.language.rows import Part, RowReading, parts_of, read_row, with_row_before
from citewell.language.words import counted, words
from citewell.unicode import well_formed

_NO_SUMMARY = "a summary needs a chat model. Choose one, or ask about one thing at a time"
_SHAPES = {
    "value": "a fact",
    "reason": "an explanation",
    "steps": "steps",
    "list": "a list",
    "definition": "a definition",
}


def route(tools: Tools, state: AskState) -> Outcome:
    typed, request = validate(state.get("question", "")), state.get("request", Request())
    plan = Plan(request, request.trial or tools.thresholds.for_rate(request.max_error))
    start: AskState = {"attempts": 1, "documents": [], "earlier_parts": [], "web_failure": None, "failure": None}
    is_private = False
    if row := request.row:
        asked, reading = with_row_before(typed, row.before), read_row(typed, row.before)
        if row.document:
            parts = reading.parts if row.before else parts_of(typed) or [Part(typed, typed)]
            reading = RowReading([part._replace(is_of_a_row=False) for part in parts], [])
        plan = _for_a_row(plan, reading, has_writer=bool(tools.writer))
        first = plan.row.parts[0]
        if row.closed_book:
            start |= new_search(asked)
        elif tools.writer:  # it reads the row whole, and each part only gets a search of its own
            searches = [part.text for part in reading.parts[:MOST_LOOKS] if len(reading.parts) > 1 or row.before]
            start |= new_search(asked, first, searches)
        else:
            start |= new_search(first.text, first)
        if unmet := _unmet_condition(first, row):
            return start | {"plan": plan, "decision": Decision("does_not_apply", unmet)}, "its condition is not met"
        if row.closed_book:
            return start | {"plan": plan}, "from the model's own knowledge"
    else:
        interpreted_as, is_private = _restated(tools, typed, request.history)
        plan = replace(plan, interpreted_as=interpreted_as)
        asked = plan.interpreted_as or typed
        parts = [] if tools.writer else parts_of(asked)
        plan = replace(plan, row=RowReading(parts, []))
        start |= new_search(parts[0].text, parts[0]) if parts else new_search(asked)
        if asks_for_a_summary(typed) and not (tools.writer or reference_in(typed)):
            return start | {"plan": plan, "decision": Decision("needs_a_writer", _NO_SUMMARY)}, "asks for a summary"
    is_confined = bool(state.get("sources") or request.trial)
    approval, warnings = (None, []) if is_confined else tools.approved.answer_to(asked)
    start["warnings"] = warnings
    if approval:
        return start | {"plan": replace(plan, approval=approval)}, f"asks the same as a row of {approval.source}"
    if tools.web and not request.trial:
        tools.web.check_settings()
    has_documents = not tools.web or is_confined or tools.index.has_documents()
    read_as = f'read as "{plan.interpreted_as}"; ' if plan.interpreted_as else ""
    read_as += f"{counted(len(plan.row.parts), 'part')}; first " if len(plan.row.parts) > 1 else ""
    wanted = "an answer" if tools.writer else _SHAPES.get(start["search"].question.shape, "yes or no")
    where = "in the documents" if has_documents else "on the web, as the collection is empty"
    plan = replace(plan, has_documents=has_documents, is_private=is_private or is_confined)
    return start | {"plan": plan}, f"{read_as}looking for {wanted} {where}"


def next_part(_: Tools, state: AskState) -> Outcome:
    part = upcoming_part(state)
    assert part
    return new_search(part.text, part) | {"earlier_parts": results_of(state)}, f'"{part.typed}"'


def upcoming_part(state: AskState) -> Part | None:
    """The next part that applies. One that opens with "If so" needs a "Yes" before it."""
    current, parts, results = state["search"].part, state["plan"].row.parts, results_of(state)
    if not current or state["reason"] in ("conflict", "language"):
        return None
    anchor = next((result for result in reversed(results) if not result.condition), results[0]).answer
    verdict = (anchor.yes_no or "yes") if anchor else None
    later = [part for part in parts[parts.index(current) + 1 :] if all(part.typed != done.typed for done in results)]
    return next((part for part in later if part.condition in (None, verdict)), None)


def _restated(tools: Tools, typed: str, history: Sequence[Answer]) -> tuple[str | None, bool]:
    """A follow-up as it stands alone, if it needs that, and whether it may then hold words of the documents."""
    if tools.writer and history:
        with suppress(UnreadableReplyError):
            said = " ".join(well_formed(tools.writer.restate(typed, history)).split())
            if words(said) == words(typed):
                return None, False
            if words(said) and len(said) <= MAX_QUESTION_LENGTH and not unstated(typed, said):
                return said, borrows_from_the_documents(said, typed, history)
    return restate(typed, history), needs_the_documents(typed, history)


def _for_a_row(plan: Plan, row: RowReading, *, has_writer: bool) -> Plan:
    if not has_writer:  # the quotes behind a "Yes" are the best description that the local models can give
        descriptions = [part for part in row.parts if part.elaborates]
        row = RowReading([part for part in row.parts if not part.elaborates], descriptions + row.requests)
    follows_a_row = plan.request.row and plan.request.row.before
    plan = replace(plan, row=row, interpreted_as=" ".join(part.text for part in row.parts) if follows_a_row else None)
    whole = Part(" ".join(part.typed for part in row.parts), row.parts[0].text, row.parts[0].condition)
    return replace(plan, row=RowReading([whole], row.requests)) if has_writer else plan


def _unmet_condition(first: Part, row: RowRequest) -> str | None:
    """ "If so" is worth a search even when the row before is unanswered, since what answers it settles both."""
    if not (row.before and first.condition) or first.condition == (row.verdict_before or "yes"):
        return None
    was = f"answered {row.verdict_before.capitalize()}" if row.verdict_before else "not answered"
    return f"it applies only after a {first.condition.capitalize()}, and the row before is {was}"
