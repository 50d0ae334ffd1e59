"""The steps of the ask graph that find passages: retrieve, search_web, grade and rewrite."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.answerers.chat import Writer
from citewell.answerers.clause import ClauseHit, graded, look_up_clause
from citewell.answerers.references import reference_in
from citewell.ask.parts import Parts
from citewell.ask.review import NO_WEB, UNCHECKED
from citewell.ask.state import AskState, HitKey, Outcome, warned
from citewell.documents.orders import orders_warnings
from citewell.errors import ServiceError, UnreadableReplyError
from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.words import counted, words
from citewell.retrieval.relevance import is_beyond_the_models, relevant
from citewell.retrieval.rewrite import with_changes, with_near_terms
from citewell.retrieval.search import Hit, best_first
from citewell.retrieval.web import hits_in_results
from citewell.unicode import well_formed

_PASSAGES_GRADED = 8
_WEB_PASSAGES = 6


@dataclass(frozen=True)
class SearchNodes:
    parts: Parts

    def retrieve(self, state: AskState) -> Outcome:
        earlier, hits = state["found"], []
        rejected = {key for key, is_relevant in state["relevant"].items() if not is_relevant}
        if state["has_documents"]:
            known = [hit for hit in earlier.values() if not hit.from_web]
            # Once a grader has seen the best passages and the search goes on, none of them is a standard.
            doubted = earlier.keys() if self.parts.writer else ()
            query, question = state["queries"][-1], state["reading"].text
            with self.parts.index.snapshot(state.get("sources")) as snapshot:
                if not earlier and (reference := reference_in(state["asked"])):
                    hits = look_up_clause(snapshot, reference)
                hits = hits or self.parts.searcher.search_further(snapshot, query, question, known, doubted)
        found = earlier | {hit.key: hit for hit in hits}
        ranked = best_first(found.values())
        if self.parts.writer:  # what the rewrite found is graded before the rest of the last search
            ranked.sort(key=lambda hit: hit.key in earlier)
        unread = [hit.passage() for hit in ranked if hit.key not in state["already_read"] | rejected]
        return {"found": found, "documents": unread}, counted(len(hits), "new passage" if earlier else "passage")

    def search_web(self, state: AskState) -> Outcome:
        assert self.parts.web
        query, service = state["web_queries"][-1], self.parts.web.endpoint.name
        # After a draft, `documents` are spent. After grading, they are what the web tops up.
        kept = [
            passage for passage in state["documents"] if (passage.version, passage.chunk) not in state["already_read"]
        ]
        update: AskState = {"web_search": True, "documents": kept}
        try:
            results = self.parts.web.search(query)
        except ServiceError as exc:
            failure = f"{NO_WEB} {exc}"
            if not state["has_documents"] and not state["found"]:
                raise ServiceError(failure) from None
            return update | {"web_failure": failure, "warnings": warned(state, failure)}, "web search unavailable"
        new = [hit for hit in hits_in_results(results) if hit.key not in state["found"]]
        hits = self.parts.searcher.rank(state["reading"].text, new)[:_WEB_PASSAGES]
        update |= {
            "found": state["found"] | {hit.key: hit for hit in hits},
            "documents": kept + [hit.passage() for hit in hits],
        }
        return update, f'{service}, "{query}": ' + (counted(len(hits), "passage") if hits else "nothing found")

    def grade(self, state: AskState) -> Outcome:
        hits, question = self.parts.hits(state), state["reading"]
        found = state["found"] | {hit.key: hit for hit in hits}
        ranked = best_first(found.values())
        if not self.parts.foreign_embed and is_beyond_the_models(question, ranked):
            update: AskState = {"documents": [], "reason": "language", "next_search": None}
            return update, "gate 1 failed: the English models cannot judge this text"
        may_top_up = self.parts.may_search_web(state) and not state["web_search"]
        reference = reference_in(state["asked"])
        fitting, warnings = graded(reference, hits) if reference else (hits, [])
        if _has_clause(state):
            kept, wants_web, update = fitting, False, {"warnings": warnings}
        elif self.parts.writer:
            kept, wants_web, update = self._grade_by_chat(self.parts.writer, state, fitting, may_top_up)
        else:
            kept, update = relevant(question, fitting, ranked), {}
            wants_web = (
                may_top_up and not kept and not (self._has_attempts_left(state) and self.parts.respellings(state))
            )
        update |= {
            "found": found,
            "documents": [hit.passage() for hit in kept],
            "next_search": "web" if may_top_up and wants_web else None,
            "warnings": warned(state, *update.get("warnings", []), *orders_warnings(hit.excerpt for hit in kept)),
        }
        detail = f"gate 1 {'passed' if kept else 'failed'}: {len(kept)} of {counted(len(hits), 'passage')} relevant"
        return update, detail + ("; turning to the web" if update["next_search"] else "")

    def rewrite(self, state: AskState) -> Outcome:
        """Chooses where more context comes from: the documents' own spelling, the web, or other words."""
        if _has_clause(state):
            return {"next_search": None}, "the clause was looked up by its number"
        spent: AskState = {"attempts": state["attempts"] + 1, "next_search": "documents"}
        if not self.parts.writer and (changes := self.parts.respellings(state)):
            update, detail = _respelled(state, changes)
            return spent | update, detail
        if self.parts.may_search_web(state) and not state["web_search"]:
            return spent | {"next_search": "web"}, "turning to the web"
        if self.parts.writer and (outcome := self._rewrite_by_chat(self.parts.writer, state)):
            return spent | outcome[0], outcome[1]
        # On a questionnaire's formal and many-part rows, more near passages cost time and add no answer.
        has_parts = state["part"] and len(state["row_reading"].parts) > 1 and not self.parts.writer
        if has_parts or state["candidates"] is not None:
            return {"next_search": None}, "the documents offer no other wording"
        near = [hit for hit in best_first(state["found"].values()) if not hit.from_web]
        query = with_near_terms(state["reading"].text, near, state["queries"])
        if query is None:
            return {"next_search": None}, "the documents offer no other wording"
        return spent | {"queries": [*state["queries"], query]}, f'with terms from near passages: "{query}"'

    def _grade_by_chat(
        self, writer: Writer, state: AskState, hits: Sequence[Hit], may_top_up: bool
    ) -> tuple[list[Hit], bool, AskState]:
        grades: dict[HitKey, bool] = state["relevant"]
        new = [hit for hit in hits if hit.key not in grades][:_PASSAGES_GRADED]
        if not new:
            return [hit for hit in hits if grades.get(hit.key)], True, {}
        try:
            outcome = writer.grade(state["asked"], new, self.parts.index.coverage() if may_top_up else [])
        except UnreadableReplyError as exc:
            return [], False, {"reason": "unsupported", "warnings": [f"{UNCHECKED} {exc}"]}
        grades = grades | {hit.key: grade for hit, grade in zip(new, outcome.relevant, strict=False)}
        kept = [hit for hit in hits if grades.get(hit.key)]
        update: AskState = {"relevant": grades}
        if len(outcome.relevant) < len(new):
            update["warnings"] = [f"The model had room to grade only {len(outcome.relevant)} of {len(new)} passages."]
        return kept, outcome.route == "web" or not (kept and outcome.enough), update

    def _rewrite_by_chat(self, writer: Writer, state: AskState) -> Outcome | None:
        """A query for the web is written from the question alone, so no document's text can leak into it."""
        on_web = self.parts.may_search_web(state) and (
            not state["has_documents"] or len(state["queries"]) > 1 or _web_is_closer(state)
        )
        tried = state["web_queries" if on_web else "queries"]
        missing = state["review"].missing if state["review"] and not on_web else ""
        try:
            query = " ".join(well_formed(writer.rewrite(state["asked"], tried, missing)).split())
        except UnreadableReplyError:
            return None
        if not words(query) or words(query) in map(words, tried):
            return None
        query = query[:MAX_QUESTION_LENGTH]
        if on_web:
            return {"next_search": "web", "web_queries": [*tried, query]}, f'for the web: "{query}"'
        return {"queries": [*tried, query]}, f'in other words: "{query}"'

    def _has_attempts_left(self, state: AskState) -> bool:
        return state["attempts"] < self.parts.max_attempts


def _respelled(state: AskState, changes: dict[str, str]) -> Outcome:
    typed = state["reading"]
    reading = replace(parse_question(with_changes(typed.text, changes)), conversational=typed.conversational)
    notes = [f'Read "{word}" as "{other}".' for word, other in changes.items() if not other.startswith(word)]
    # What was ranked and read for the old wording says nothing about the new.
    update: AskState = {"reading": reading, "found": {}, "already_read": set(), "warnings": warned(state, *notes)}
    return update | {"queries": [*state["queries"], reading.text]}, f'in the documents\' spelling: "{reading.text}"'


def _has_clause(state: AskState) -> bool:
    return any(isinstance(hit, ClauseHit) for hit in state["found"].values())


def _web_is_closer(state: AskState) -> bool:
    return any(hit.from_web for hit in best_first(state["found"].values())[:1])
