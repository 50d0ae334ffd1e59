"""The steps of the ask graph that make the answer: draft, check, finish and decline."""

import uuid
from dataclasses import dataclass
from typing import Any

from citewell.checks.gate import AnswerGate
from citewell.domain import Answer, Reason
from citewell.drafting.drafter import PASSAGES_READ, LocalDrafter
from citewell.english import counted
from citewell.retrieval.search import Hit, best_first
from citewell.workflows.ask.judgements import Writer
from citewell.workflows.ask.parts import Parts
from citewell.workflows.ask.review import Review, review_extract
from citewell.workflows.ask.state import AskState, Outcome, max_error_of, warned
from citewell.workflows.ask.written import DraftReviewer

_LEADS = 3
_PASSAGES_WRITTEN_FROM = 8
_WHY_NOT: dict[Reason, str] = {
    "not_found": "no passage answers the question",
    "unsupported": "no draft passed the check",
    "conflict": "two passages disagree",
    "language": "the English models cannot judge this text",
}


@dataclass(frozen=True)
class AnswerNodes:
    parts: Parts

    def draft(self, state: AskState) -> Outcome:
        hits = self.parts.hits(state)
        if self.parts.writer:
            return self._write(self.parts.writer, state, hits)
        drafts = LocalDrafter(self.parts.models).draft(state["reading"], hits)
        already_read = state["already_read"] | {hit.key for hit in hits[:PASSAGES_READ]}
        sources = ", ".join(dict.fromkeys(draft.hit.excerpt.source for draft in drafts))
        detail = f"{counted(len(drafts), 'draft')} from {sources}" if drafts else "no passage says so"
        return {"drafts": drafts, "already_read": already_read}, detail

    def check(self, state: AskState) -> Outcome:
        review = self._review(state)
        update: AskState = {
            "review": review,
            "proposal": review.proposal or state["proposal"],
            "reason": "conflict" if review.conflict else "unsupported" if review.had_draft else state["reason"],
            "warnings": warned(state, *review.warnings),
        }
        return update, f"gate 2 {'passed' if review.passed else 'failed'}: {review.remark}"

    def finish(self, state: AskState) -> Outcome:
        proposal, review = state["proposal"], state["review"]
        assert proposal and review
        answer = _answer(
            state,
            status="answered",
            text=proposal.text,
            yes_no=proposal.yes_no,
            confidence="HIGH" if state["attempts"] == 1 and review.passed else "MEDIUM",
            score=proposal.score,
            basis="web" if any(hit.from_web for hit in proposal.hits) else "documents",
            claims=proposal.claims,
            warnings=warned(state, *proposal.warnings),
        )
        documents = [hit.passage() for hit in proposal.hits]
        sources = ", ".join(dict.fromkeys(passage.source for passage in documents))
        return {"answer": answer, "generation": answer.text, "documents": documents}, f"answered from {sources}"

    def decline(self, state: AskState) -> Outcome:
        reason, review, warnings = state["reason"], state["review"], state["warnings"]
        text, leads = "I don't know.", [hit.passage() for hit in best_first(state["found"].values())[:_LEADS]]
        if review and review.conflict:
            on_web = any(state["found"][each.version, each.chunk].from_web for each in review.conflict)
            text, leads = f"{text} The {'sources' if on_web else 'documents'} disagree.", list(review.conflict)
        elif state["web_failure"]:
            text += " Web search was unavailable."
        if state["has_documents"]:
            with self.parts.index.snapshot(state.get("sources")) as snapshot:
                warnings = warnings + snapshot.warnings()
        answer = _answer(
            state, status="no_answer", text=text, confidence="LOW", reason=reason, leads=leads, warnings=warnings
        )
        return {"answer": answer, "generation": text, "documents": leads}, _WHY_NOT[reason]

    def _write(self, writer: Writer, state: AskState, hits: list[Hit]) -> Outcome:
        review = state["review"]
        failures = review.failures if review else ()
        earlier = list(state["written"].passages.values()) if review else []
        # New passages go first. The earlier ones stay, as an answer may need both.
        hits = list({hit.key: hit for hit in hits + earlier}.values())[:_PASSAGES_WRITTEN_FROM]
        written = writer.draft(state["asked"], hits, failures)
        update: AskState = {
            "written": written,
            "already_read": state["already_read"] | {hit.key for hit in written.passages.values()},
            "attempts": state["attempts"] + bool(failures),
        }
        if len(written.passages) < len(hits):
            update["warnings"] = warned(
                state, f"The writer had room for only {len(written.passages)} of {len(hits)} passages."
            )
        claims = counted(len(written.writing.claims), "claim")
        wrote = "tried again and wrote" if failures else "wrote"
        return update, f"{writer.author.model} {wrote} {claims}, with {written.writing.confidence} confidence"

    def _review(self, state: AskState) -> Review:
        parts, found = self.parts, best_first(state["found"].values())
        if parts.writer and parts.validator:
            # The best passages count whatever their grade, so that a grader cannot hide one side of a conflict.
            nearby = {hit.key: hit for hit in [*state["written"].passages.values(), *found[:_LEADS]]}
            is_last = state["attempts"] >= parts.max_attempts
            reviewer = DraftReviewer(parts.models, parts.validator)
            return reviewer.review(
                state["asked"], state["reading"], state["written"], [*nearby.values()], is_last=is_last
            )
        result = AnswerGate(parts.models).check(state["reading"], state["drafts"], found[0].merit, max_error_of(state))
        return review_extract(result, state["asked"], parts.validator)


def _answer(state: AskState, **outcome: Any) -> Answer:
    return Answer(
        id=uuid.uuid4().hex,
        question=state["question"].encode(errors="replace").decode(),
        interpreted_as=state["interpreted_as"],
        max_error=max_error_of(state),
        attempts=state["attempts"],
        **outcome,
    )
