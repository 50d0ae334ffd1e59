"""The steps that end the ask graph: finish, reuse and decline."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from citewell.ask.parts import Parts
from citewell.ask.review import ROWS_DIFFER
from citewell.ask.rows import gaps_in, joined, leads_of, results_of
from citewell.ask.state import AskState, Outcome, PartResult, is_closed_book, warned
from citewell.domain import Answer, Claim, Reason
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.words import as_sentence
from citewell.retrieval.search import best_first
from citewell.unicode import well_formed

_LEADS = 3
_UNLIKELY = "This answer is more likely wrong than right. The error rate asked for lets it through."
_WHY_NOT: dict[Reason, str] = {
    "not_found": "no passage answers the question",
    "unsupported": "no draft passed the check",
    "conflict": "two passages disagree",
    "partial": "only a part is supported",
    "language": "the English models cannot judge this text",
}


@dataclass(frozen=True)
class EndNodes:
    parts: Parts

    def finish(self, state: AskState) -> Outcome:
        results = results_of(state)
        proposal = joined(results)
        assert proposal
        is_first_time = state["attempts"] == 1 and all(result.review and result.review.passed for result in results)
        score = None if proposal.score is None else state["cut"].shown(proposal.group, proposal.score)
        doubt = [_UNLIKELY] if score is not None and score < 0.5 else []
        quoted = {each.source for claim in proposal.claims for each in claim.citations}
        answer = _answer(
            state,
            status="answered",
            text=proposal.text,
            yes_no=proposal.yes_no,
            confidence="HIGH" if is_first_time else "MEDIUM",
            score=score,
            basis="model"
            if is_closed_book(state)
            else "web"
            if any(h.from_web for h in proposal.hits)
            else "documents",
            claims=proposal.claims,
            leads=leads_of(results) if state["part"] else [],
            warnings=warned(state, *proposal.warnings, *doubt, *self.parts.index.outdated(quoted)),
            remarks=as_sentence(proposal.remarks) + _left_for_a_person(state, proposal.yes_no),
        )
        documents = [hit.passage() for hit in proposal.hits]
        sources = ", ".join(dict.fromkeys(passage.source for passage in documents)) or "the model's own knowledge"
        return {"answer": answer, "generation": answer.text, "documents": documents}, f"answered from {sources}"

    def reuse(self, state: AskState) -> Outcome:
        approval = state["approval"]
        answer = _answer(
            state,
            status="answered",
            text=approval.answer,
            yes_no=verdict_of(approval.answer),
            confidence="HIGH",
            basis="approved",
            claims=[Claim(text=approval.answer, citations=[*approval.citations, approval.cite()])],
            warnings=warned(state, *self.parts.index.outdated({each.source for each in approval.citations})),
            remarks=f'Approved on {approval.approved_at:%Y-%m-%d}, as the answer to "{approval.question}"'
            + _left_for_a_person(state, verdict_of(approval.answer)),
        )
        return {"answer": answer, "generation": answer.text, "documents": []}, f"answered from {approval.source}"

    def decline(self, state: AskState) -> Outcome:
        results, review, warnings = results_of(state), state["review"], state["warnings"]
        reason, remarks = _why_not(state, results)
        text, closest = "I don't know.", best_first(state["found"].values())[:_LEADS]
        leads = leads_of(results) if state["part"] else [hit.passage() for hit in closest]
        if review and review.conflict:
            on_web = any(state["found"][each.version, each.chunk].from_web for each in review.conflict)
            why = f"The {'sources' if on_web else 'documents'} disagree."
            why = "Several rows fit, so say which one you mean." if review.remark == ROWS_DIFFER else why
            text, leads = f"{text} {why}", list(review.conflict)
            warnings = warnings + self.parts.index.outdated({lead.source for lead in leads})
        elif state["web_failure"]:
            text += " Web search was unavailable."
        if state["has_documents"]:
            with self.parts.index.snapshot(state.get("sources")) as snapshot:
                warnings = warnings + snapshot.warnings()
        answer = _answer(
            state,
            status="no_answer",
            text=text,
            confidence="LOW",
            basis="model" if is_closed_book(state) else "documents",
            reason=reason,
            leads=leads,
            warnings=warnings,
            remarks=remarks,
        )
        detail = _WHY_NOT[reason] if state["way"] == "retrieve" else "no answer"
        return {"answer": answer, "generation": text, "documents": leads}, detail


def _why_not(state: AskState, results: Sequence[PartResult]) -> tuple[Reason, str]:
    last = results[-1]
    if last.reason != "conflict" and (covered := joined(results)):
        missing = "; ".join(f'"{gap}"' for gap in gaps_in(results))
        return "partial", f"Partial. Supported: {as_sentence(without_verdict(covered.text))} Missing: {missing}."
    if last.review and (last.reason == "conflict" or state["way"] != "retrieve"):
        return last.reason, as_sentence(last.review.remark)
    detail = f": {last.review.remark}" if last.review and last.review.had_draft else ""
    return last.reason, as_sentence(_WHY_NOT[last.reason] + detail)


def _left_for_a_person(state: AskState, verdict: str | None) -> str:
    requests = state["row_reading"].requests if state["part"] else []
    asked = [request.typed for request in requests if request.condition in (None, verdict)]
    return f' Left for a person: "{" ".join(asked)}"' if asked else ""


def _answer(state: AskState, **outcome: Any) -> Answer:
    cut, is_from_documents = state["cut"], outcome["basis"] == "documents"
    if cut.warning and is_from_documents:
        outcome["warnings"] = [*outcome["warnings"], cut.warning]
    return Answer(
        id=uuid.uuid4().hex,
        question=well_formed(state["question"]),
        interpreted_as=state["interpreted_as"],
        max_error=cut.max_error,
        calibrated=is_from_documents and cut.calibration is not None,
        attempts=state["attempts"],
        **outcome,
    )
