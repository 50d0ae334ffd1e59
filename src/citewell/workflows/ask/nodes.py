"""The steps of the ask graph. Each returns what it changes, and one line that says what it did."""

import uuid
from dataclasses import dataclass, replace
from typing import Any

from citewell.checks.gate import AnswerGate
from citewell.checks.relevance import is_beyond_the_models, relevant
from citewell.checks.score import DEFAULT_MAX_ERROR
from citewell.domain import Answer, Reason
from citewell.drafting.drafter import PASSAGES_READ, LocalDrafter
from citewell.english import counted
from citewell.models.local import LocalModels
from citewell.questions.follow_up import restate
from citewell.questions.question import asks_several_things, parse_question, validate
from citewell.retrieval.rewrite import in_collection_words, with_changes, with_near_terms
from citewell.retrieval.search import Hit, Searcher, best_first
from citewell.store.index import Index
from citewell.workflows.ask.state import AskState

Outcome = tuple[AskState, str]

_LEADS = 3
_TWO_QUESTIONS = "This asks several things, and an answer may cover only one. Ask them one at a time."
_SHAPES = {
    "value": "a fact",
    "reason": "an explanation",
    "steps": "steps",
    "list": "a list",
    "definition": "a definition",
    "yes_no": "yes or no",
}
_WHY_NOT: dict[Reason, str] = {
    "not_found": "no passage answers the question",
    "unsupported": "no draft passed the check",
    "conflict": "the documents disagree",
    "language": "the English models cannot judge this text",
}


@dataclass(frozen=True)
class AskNodes:
    index: Index
    models: LocalModels
    searcher: Searcher
    drafter: LocalDrafter
    gate: AnswerGate

    def route(self, state: AskState) -> Outcome:
        question = validate(state.get("question", ""))
        restated = restate(question, state.get("history") or [])
        reading = parse_question(restated or question)
        start: AskState = {
            "interpreted_as": restated,
            "reading": reading,
            "queries": [reading.text],
            "attempts": 0,
            "found": {},
            "already_read": set(),
            "verdict": None,
            "reason": "not_found",
            "warnings": [_TWO_QUESTIONS] if asks_several_things(question) else [],
            "web_search": False,
        }
        read_as = f'read as "{restated}"; ' if restated else ""
        return start, f"{read_as}looking for {_SHAPES[reading.shape]} in the documents"

    def retrieve(self, state: AskState) -> Outcome:
        earlier, query = state["found"], state["queries"][-1]
        with self.index.snapshot(state.get("sources")) as snapshot:
            hits = self.searcher.search_further(snapshot, query, state["reading"].text, [*earlier.values()])
        found = earlier | {hit.key: hit for hit in hits}
        unread = [hit.passage() for hit in best_first(found.values()) if hit.key not in state["already_read"]]
        detail = counted(len(hits), "new passage" if earlier else "passage")
        return {"found": found, "documents": unread, "attempts": state["attempts"] + 1}, detail

    def grade(self, state: AskState) -> Outcome:
        hits, question = _hits(state), state["reading"]
        found = best_first(state["found"].values())
        if is_beyond_the_models(question, found):
            return {"documents": [], "reason": "language"}, f"gate 1 failed: {_WHY_NOT['language']}"
        kept = relevant(question, hits, found[0].merit) if found else []
        detail = f"gate 1 {'passed' if kept else 'failed'}: {len(kept)} of {counted(len(hits), 'passage')} relevant"
        return {"documents": [hit.passage() for hit in kept]}, detail

    def draft(self, state: AskState) -> Outcome:
        hits = _hits(state)
        drafts = self.drafter.draft(state["reading"], hits)
        already_read = state["already_read"] | {hit.key for hit in hits[:PASSAGES_READ]}
        sources = ", ".join(dict.fromkeys(draft.hit.excerpt.source for draft in drafts))
        detail = f"{counted(len(drafts), 'draft')} from {sources}" if drafts else "no passage says so"
        return {"drafts": drafts, "already_read": already_read}, detail

    def check(self, state: AskState) -> Outcome:
        best_merit = best_first(state["found"].values())[0].merit
        verdict = self.gate.check(state["reading"], state["drafts"], best_merit, _max_error(state))
        reason = "conflict" if verdict.rival else "unsupported" if verdict.best else state["reason"]
        detail = f"gate 2 {'passed' if verdict.passed else 'failed'}: {verdict.remark}"
        return {"verdict": verdict, "reason": reason}, detail

    def rewrite(self, state: AskState) -> Outcome:
        queries = state["queries"]
        typed = state["reading"].text
        changes = {}
        if len(queries) == 1:
            with self.index.snapshot(state.get("sources")) as snapshot:
                changes = in_collection_words(typed, snapshot, self.models.reranker.knows)
        if changes:
            reading = replace(
                parse_question(with_changes(typed, changes)), conversational=state["reading"].conversational
            )
            notes = [f'Read "{word}" as "{other}".' for word, other in changes.items() if not other.startswith(word)]
            # What was ranked and read for the old wording says nothing about the new.
            update: AskState = {
                "reading": reading,
                "found": {},
                "already_read": set(),
                "warnings": state["warnings"] + notes,
            }
            return update | {"queries": [*queries, reading.text]}, f'in the documents\' spelling: "{reading.text}"'
        query = with_near_terms(state["reading"].text, best_first(state["found"].values()), queries)
        if query is None:
            return {"out_of_rewrites": True}, "the documents offer no other wording"
        return {"queries": [*queries, query]}, f'with terms from near passages: "{query}"'

    def finish(self, state: AskState) -> Outcome:
        verdict = state["verdict"]
        assert verdict and verdict.best
        draft = verdict.best
        answer = _answer(
            state,
            status="answered",
            text=draft.text,
            yes_no=draft.yes_no,
            confidence="HIGH" if state["attempts"] == 1 else "MEDIUM",
            score=round(verdict.score, 4),
            claims=[draft.claim()],
            warnings=state["warnings"],
        )
        update: AskState = {"answer": answer, "generation": answer.text, "documents": [draft.hit.passage()]}
        return update, f"answered from {draft.hit.excerpt.source}"

    def decline(self, state: AskState) -> Outcome:
        reason, verdict = state["reason"], state["verdict"]
        text, leads = "I don't know.", [hit.passage() for hit in best_first(state["found"].values())[:_LEADS]]
        if verdict and verdict.best and verdict.rival:
            leads = [draft.passage() for draft in (verdict.best, verdict.rival)]
            text += " The documents disagree."
        with self.index.snapshot(state.get("sources")) as snapshot:
            warnings = state["warnings"] + snapshot.warnings()
        answer = _answer(
            state, status="no_answer", text=text, confidence="LOW", reason=reason, leads=leads, warnings=warnings
        )
        return {"answer": answer, "generation": text, "documents": leads}, _WHY_NOT[reason]


def _answer(state: AskState, **outcome: Any) -> Answer:
    return Answer(
        id=uuid.uuid4().hex,
        question=state["question"].encode(errors="replace").decode(),
        interpreted_as=state["interpreted_as"],
        max_error=_max_error(state),
        attempts=state["attempts"],
        **outcome,
    )


def _max_error(state: AskState) -> float:
    chosen = state.get("max_error")
    return DEFAULT_MAX_ERROR if chosen is None else chosen


def _hits(state: AskState) -> list[Hit]:
    """The hits behind `documents`, which a user's own node may have filtered or reordered."""
    return [state["found"][passage.version, passage.chunk] for passage in state["documents"]]
