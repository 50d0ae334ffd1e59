"""The first step of the ask graph: what is asked, and where its answer is to come from."""

from dataclasses import dataclass

from citewell.answerers.approved import Bearing, StillHolds
from citewell.answerers.same_question import find_approval
from citewell.ask.parts import Parts
from citewell.ask.review import Review
from citewell.ask.state import AskState, Outcome, RowRequest, fresh_search
from citewell.language.follow_up import needs_the_documents, restate
from citewell.language.question import asks_several_things, validate
from citewell.language.rows import RowReading, read_row, with_row_before
from citewell.language.words import counted

_TWO_QUESTIONS = "This asks several things, and an answer may cover only one. Ask them one at a time."
_NEWS: dict[Bearing, str] = {
    "contradicts": "was not reused, since {} is newer and contradicts it. If it still holds, approve it again.",
    "unchecked": "was not reused, since {} is newer and the English models cannot compare the two. "
    "If it still holds, approve it again.",
    "differs": "is older than {}, which has text on this question. No contradiction was found.",
}
_NAME_GONE = "was not reused, since a name in it has gone from the documents. If it still holds, approve it again."
_SHAPES = {
    "value": "a fact",
    "reason": "an explanation",
    "steps": "steps",
    "list": "a list",
    "definition": "a definition",
    "yes_no": "yes or no",
}


@dataclass(frozen=True)
class RouteNode:
    parts: Parts

    def route(self, state: AskState) -> Outcome:
        question, row = validate(state.get("question", "")), state.get("row")
        is_confined = bool(state.get("sources") or state.get("trial"))
        start: AskState = {
            "cut": state.get("trial") or self.parts.cuts.for_rate(state.get("max_error")),
            "way": "retrieve",
            "has_documents": False,
            "is_private": False,
            "web_search": False,
            "web_failure": None,
            "attempts": 1,
            "results": [],
            "warnings": [],
        }
        start |= (
            _as_row(question, row, has_writer=bool(self.parts.writer)) if row else self._as_question(question, state)
        )
        start["is_private"] |= is_confined
        if start["way"] == "decline":
            return start, "its condition is not met"
        if row and row.closed_book:
            return start | {"way": "draft"}, "from the model's own knowledge"
        whole = with_row_before(question, row.before) if row else start["asked"]
        if not is_confined and (detail := self._look_up_approval(whole, start)):
            return start, detail
        if self.parts.web and not state.get("trial"):
            self.parts.web.check_settings()
        start["has_documents"] = not self.parts.web or is_confined or self.parts.index.has_documents()
        read_as = f'read as "{start["interpreted_as"]}"; ' if start["interpreted_as"] else ""
        if row and len(parts := start["row_reading"].parts) > 1:
            read_as += f"{counted(len(parts), 'part')}; first "
        where = "in the documents" if start["has_documents"] else "on the web, as the collection is empty"
        return start, f"{read_as}looking for {_SHAPES[start['reading'].shape]} {where}"

    def _as_question(self, question: str, state: AskState) -> AskState:
        history = state.get("history") or []
        restated = restate(question, history)
        return fresh_search(restated or question) | {
            "interpreted_as": restated,
            "is_private": needs_the_documents(question, history),
            "warnings": [_TWO_QUESTIONS] if asks_several_things(question) and not self.parts.writer else [],
        }

    def _look_up_approval(self, question: str, start: AskState) -> str | None:
        approval = find_approval(self.parts.models, self.parts.approvals, question)
        if approval is None:
            return None
        if changed := self.parts.wording.outdated_sources(approval.citations):
            start["warnings"].append(
                f"The answer in {approval.source} was not reused, since its quote in {changed[0]} has changed or gone."
            )
            return None
        parts = self.parts
        check = StillHolds(parts.wording.shelf, parts.index, parts.searcher, parts.models)
        news = check.news_for(approval)
        if (not news or news.bearing == "differs") and check.has_lost_a_name(approval):
            start["warnings"].append(f"The answer in {approval.source} {_NAME_GONE}")
            return None
        if news:
            start["warnings"].append(f"The answer in {approval.source} {_NEWS[news.bearing].format(news.source)}")
            if news.bearing != "differs":
                return None
        start |= {"way": "reuse", "approval": approval}
        return f"asks the same as a row of {approval.source}"


def _as_row(question: str, row: RowRequest, *, has_writer: bool) -> AskState:
    reading = read_row(question, row.before)
    if not has_writer:  # the quotes behind a "Yes" are the best description that the local models can give
        descriptions = [part for part in reading.parts if part.elaborates]
        reading = RowReading([part for part in reading.parts if not part.elaborates], descriptions + reading.requests)
    first = reading.parts[0]
    if row.closed_book:
        start = fresh_search(with_row_before(question, row.before))
    else:
        start = fresh_search(first.text, first) | {"row_reading": reading}
    start["interpreted_as"] = " ".join(part.text for part in reading.parts) if row.before else None
    # "If so" is worth a search even when the row before is open: what answers it settles both. "If not" is not.
    if row.before and first.condition and first.condition != (row.verdict_before or "yes"):
        was = f"answered {row.verdict_before.capitalize()}" if row.verdict_before else "not answered"
        remark = f"it applies only after a {first.condition.capitalize()}, and the row before is {was}"
        start |= {"way": "decline", "review": Review(remark, had_draft=False), "part": None}
    return start
