"""The tutor's steps that write: explain, check, simplify and example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell import remedies
from citewell.answerers.chat import Written
from citewell.answerers.written import draft_of
from citewell.domain import Claim
from citewell.evidence.applies import Inquiry
from citewell.evidence.conflicts import conflict_over
from citewell.evidence.drafts import passed_and_failed
from citewell.evidence.statements import citations_of, statements_in
from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.words import as_sentence, counted
from citewell.lesson import CardName, Example, Explanation, RejectedClaim, Simplification
from citewell.tutor.agents import Brief
from citewell.tutor.arithmetic import check_arithmetic
from citewell.tutor.claims import rulings_on
from citewell.tutor.state import Outcome, TutorState, TutorTools, explanation_in
from citewell.unicode import well_formed

_NO_NOTES = (
    "I don't know: the documents do not cover this. Add some that do. "
    f"A chat model would explain it from its own knowledge. {remedies.CHOOSE_MODEL()}"
)
_NO_MORE = f"The documents have no further {{}}. A chat model could give one. {remedies.CHOOSE_MODEL()}"
_UNKNOWN = "I don't know: neither the documents nor the model cover this. Add documents that do."


@dataclass(frozen=True)
class TeachingNodes:
    """What a chat model writes is not validated until the validator has passed it."""

    tools: TutorTools

    def explain(self, state: TutorState) -> Outcome:
        agents, is_correction = self.tools.agents, bool(state["to_correct"])
        if state["explanation"].status == "failed":  # the model's own knowledge is no stand-in for a broken search
            return {}, "not written"
        if not agents:
            return _from_notes(state) if "explanation" in state["parts"] else ({}, "not needed")
        brief = _brief(state, "explanation")
        if state["passages"]:
            rejected = [claim.model_dump() for claim in state["explanation"].rejected]
            written = agents.explain_from(state["passages"], replace(brief, rejected=rejected))
            if draft := " ".join(as_sentence(claim.text) for claim in written.writing.claims if claim.text.strip()):
                update: TutorState = {"drafts": {"explanation": well_formed(draft)}}
                # A draft is checked while it is retold. A correction is final, so only what passes is retold.
                if is_correction:
                    checked, detail = self._checked(state, written)
                    return update | checked, detail
                waiting = Explanation(status="not_validated", basis="documents")
                claims = counted(len(written.writing.claims), "claim")
                return update | {"explanation": waiting, "written": written}, f"{claims} from the documents"
        elif text := agents.explain(brief).text:
            explanation = Explanation(status="not_validated", text=text, basis="model")
            return {"explanation": explanation, "drafts": {"explanation": text}}, "from the model's own knowledge"
        if is_correction:
            return {}, "no correction was written"
        if state["passages"]:
            update, detail = self.explain(state | {"passages": []})
            return update | {"passages": []}, detail
        return {"explanation": Explanation(status="skipped", message=_UNKNOWN)}, "the model does not know"

    def check(self, state: TutorState) -> Outcome:
        assert state["written"]
        update, detail = self._checked(state, state["written"])
        return update | {"draft_had_faults": bool(update["explanation"].rejected)}, detail

    def simplify(self, state: TutorState) -> Outcome:
        assert self.tools.agents
        told = self.tools.agents.simplify(_brief(state, "simplification"))
        card = Simplification(status="not_validated", text=told.text, analogy=told.analogy, basis="model")
        return {"simplification": card, **_drafted(state, "simplification", told.text)}, "retold with an analogy"

    def example(self, state: TutorState) -> Outcome:
        if not self.tools.agents:
            claims = state["notes"].examples
            example = Example(text=_joined(claims), claims=claims, basis="documents")
            example = example if claims else Example(status="skipped", message=_NO_MORE.format("example of this"))
            return {"example": example}, f"{counted(len(claims), 'quote')} from the documents"
        text = self.tools.agents.exemplify(_brief(state, "example")).markdown
        calculations = check_arithmetic(text)
        example = Example(status="not_validated", text=text, basis="model", calculations=calculations)
        right = sum(calculation.is_right for calculation in calculations)
        detail = f"{right} of {counted(len(calculations), 'calculation')} right" if calculations else "no arithmetic"
        return {"example": example, **_drafted(state, "example", text)}, f"worked through; {detail}"

    def _checked(self, state: TutorState, written: Written) -> Outcome:
        models, inquiry = (
            self.tools.models,
            Inquiry(parse_question(state["sought"][:MAX_QUESTION_LENGTH]), state["passages"]),
        )
        rulings = rulings_on(models, self.tools.validator, inquiry, draft_of(inquiry.question, written))
        passed, failures = passed_and_failed(rulings)
        claims = [Claim(text=each.claim.bare, citations=citations_of(each.quotes)) for each in passed]
        conflict = conflict_over(models, inquiry, passed, statements_in(inquiry.nearby))
        explanation = Explanation(
            status="not_validated",
            text=" ".join(claim.text for claim in claims),
            basis="documents",
            claims=claims,
            rejected=[RejectedClaim(text=sentence, reason=reason) for sentence, reason in failures],
            conflict=[quote.as_passage() for quote in conflict],
        )
        detail = f"{len(claims)} of {counted(len(claims) + len(failures), 'claim')} borne out by the quotes"
        return {"explanation": explanation, "written": None}, detail


def _brief(state: TutorState, part: CardName) -> Brief:
    intent, criticism = state["intent"], state["to_correct"].get(part, "")
    explanation = state["drafts"]["explanation"] if state["written"] else explanation_in(state).text
    earlier = state["earlier"]
    return Brief(
        state["asked"],
        intent.subject,
        intent.level,
        intent.help,
        explanation="" if part == "explanation" else explanation,
        draft=state["drafts"].get(part, "") if criticism else "",
        criticism=criticism,
        earlier=earlier.told if earlier else (),
        step=earlier.step_in(state["asked"])[1] if earlier else "",
    )


def _drafted(state: TutorState, part: CardName, text: str) -> TutorState:
    return {"drafts": {part: text}, "retells_a_draft": {part: state["written"] is not None}}


def _from_notes(state: TutorState) -> Outcome:
    notes = state.get("notes")
    if not notes or not (notes.definition or notes.explanation):
        message = _NO_MORE.format("text on this") if state["earlier"] else _NO_NOTES
        return {"explanation": Explanation(status="skipped", message=message)}, "the documents do not cover this"
    claims = [*filter(None, [notes.definition]), *notes.explanation]
    explanation = Explanation(
        text=_joined(claims), basis="documents", claims=claims, definition=claims[0].text if notes.definition else None
    )
    warnings = ["These are study notes in the documents' own words. A chat model would explain, retell and validate."]
    if notes.unmentioned:
        warnings.append(f"The notes do not mention: {', '.join(notes.unmentioned)}. They may not cover the question.")
    return {"explanation": explanation, "warnings": warnings}, f"study notes with {counted(len(claims), 'quote')}"


def _joined(claims: Sequence[Claim]) -> str:
    return "\n".join(claim.text for claim in claims)
