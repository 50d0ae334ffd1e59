"""The nodes that end a run: `finish`, `reuse` and `decline`."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from citewell.answerers.candidate import Candidate
from citewell.ask.closest import closest_by_words, closest_text
from citewell.ask.decision import Decision
from citewell.ask.state import AskState, Outcome, PartResult, Search, Tools, results_of
from citewell.confidence.thresholds import BELOW_HIGH, HIGH
from citewell.documents.excerpt import Excerpt, PassageKey
from citewell.domain import Answer, Claim, Lead, Passage, Reason, YesNo
from citewell.evidence.relevance import is_beyond_the_models
from citewell.language.follow_up import SAY_WHICH
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.words import as_sentence, words
from citewell.unicode import well_formed

_UNLIKELY = "This answer is more likely wrong than right. The error rate asked for lets it through."
_WHY_NOT: dict[Reason, str] = {
    "not_found": "no passage answers the question",
    "unsupported": "no answer passed the check",
    "conflict": "two passages disagree",
    "partial": "only a part is supported",
    "language": "the English models cannot judge this text",
}


def finish(tools: Tools, state: AskState) -> Outcome:
    results, plan = results_of(state), state["plan"]
    text, joined = _joined(results)
    score = None if joined.score is None else plan.threshold.shown(joined.group, joined.score)
    is_first_time = state["attempts"] == 1 and not joined.failures
    if score is not None and not is_first_time:  # so that the label and the score agree
        score = min(score, BELOW_HIGH)
    passages = [*{quote.key: quote.whole for quote in joined.quotes}.values()]
    doubt = [_UNLIKELY] if score is not None and score < 0.5 else []
    answer = _answer(
        state,
        [*joined.warnings, *doubt, *tools.index.outdated({passage.source for passage in passages})],
        text=text,
        yes_no=joined.yes_no,
        confidence="HIGH" if is_first_time and (score is None or score >= HIGH) else "MEDIUM",
        score=score,
        basis="model" if plan.is_closed_book else "web" if any(each.from_web for each in passages) else "documents",
        claims=[claim.as_claim() for claim in joined.claims],
        leads=_leads(tools, state, results) if plan.request.row and not plan.request.row.document else [],
        remarks=as_sentence(joined.remark) + _left_for_a_person(state, joined.yes_no),
    )
    sources = ", ".join(dict.fromkeys(passage.source for passage in passages)) or "the model's own knowledge"
    return _ending(answer, [passage.as_passage() for passage in passages]), f"answered from {sources}"


def reuse(tools: Tools, state: AskState) -> Outcome:
    approval = state["plan"].approval
    assert approval
    answer = _answer(
        state,
        tools.index.outdated({each.source for each in approval.citations}),
        text=approval.answer,
        yes_no=verdict_of(approval.answer),
        confidence="HIGH",
        basis="approved",
        claims=[Claim(text=approval.answer, citations=[*approval.citations, approval.cite()])],
        remarks=f'Approved on {approval.approved_at:%Y-%m-%d}, as the answer to "{approval.question}"'
        + _left_for_a_person(state, verdict_of(approval.answer)),
    )
    return _ending(answer, []), f"answered from {approval.source}"


def decline(tools: Tools, state: AskState) -> Outcome:
    results, plan, decision, search = results_of(state), state["plan"], state["decision"], state["search"]
    reason, remarks = _why_not(state, results)
    text, warnings, partly = "I don't know.", [], dict[str, Any]()
    basis = "model" if plan.is_closed_book else "documents"
    if decision and decision.conflict:
        text += " " + _in_conflict(decision)
        warnings += tools.index.outdated({quote.source for quote in decision.conflict})
    elif decision and decision.conclusion == "needs_a_writer":
        text += " " + as_sentence(decision.remark)
    elif reason == "partial":
        known, joined = _joined(results)
        gaps = gaps_in(results)
        text = f"{as_sentence(without_verdict(known))} I don't know: {'; '.join(gaps)}"
        text += "." * (not text.endswith("?"))
        partly = {"claims": [claim.as_claim() for claim in joined.claims], "missing": gaps}
        warnings += [*joined.warnings, *tools.index.outdated({quote.source for quote in joined.quotes})]
        basis = "web" if any(quote.from_web for quote in joined.quotes) else basis
    elif state["web_failure"]:
        text += " Web search was unavailable."
    if decision and decision.conflict:  # the two sentences stand alone, so that they are easy to compare
        closest = [quote.as_lead(quote) for quote in decision.conflict]
    else:
        closest = [] if reason == "partial" and not search.part else _leads(tools, state, results)
    if plan.has_documents:
        with tools.index.snapshot(state.get("sources")) as snapshot:
            warnings += snapshot.warnings()
    answer = _answer(
        state,
        warnings,
        text=text,
        confidence="LOW",
        basis=basis,
        reason=reason,
        leads=closest,
        choices=[*decision.choices] if decision else [],
        remarks=remarks,
        **partly,
    )
    update = _ending(answer, [*closest]) | {"failure": state["failure"] or state["web_failure"]}
    return update, _WHY_NOT[reason] if search.found else "no answer"


def gaps_in(results: Sequence[PartResult]) -> list[str]:
    return [gap for each in results for gap in (each.answer.gaps if each.answer else [each.typed])]


def _why_not(state: AskState, results: Sequence[PartResult]) -> tuple[Reason, str]:
    reason, decision = state["reason"], state["decision"]
    if decision and decision.conclusion == "needs_a_writer":  # nothing was looked for, so nothing is known to be absent
        return "unsupported", as_sentence(decision.remark)
    if reason != "conflict" and any(result.answer for result in results):
        missing = "; ".join(f'"{gap}"' for gap in gaps_in(results))
        return "partial", f"Partial. Supported: {as_sentence(without_verdict(_joined(results)[0]))} Missing: {missing}."
    if decision and (reason == "conflict" or not state["search"].found):
        return reason, as_sentence(decision.remark)
    detail = f": {decision.remark}" if decision and decision.conclusion not in ("no_candidate", "off_point") else ""
    return reason, as_sentence(_WHY_NOT[reason] + detail)


def _joined(results: Sequence[PartResult]) -> tuple[str, Candidate]:
    """One answer from the parts that have one. It opens with a verdict only if all their verdicts agree."""
    answered = {each.typed: each.answer for each in results if each.answer}
    first, *_ = candidates = [*answered.values()]
    if len(results) == 1:
        return first.text, first
    yes_no = first.yes_no if results[0].answer and len({each.yes_no for each in candidates} - {None}) == 1 else None
    pieces = [f"{yes_no.capitalize()}."] if yes_no else []
    for typed, candidate in answered.items():
        has_verdict = yes_no and candidate.yes_no
        # After a verdict, a sentence reads better than the part's question with a bare value.
        is_prose = has_verdict or (yes_no and candidate.quotes and not candidate.quote.is_row)
        text = candidate.quote.plain if is_prose and candidate.text == candidate.value else candidate.text
        for new in [without_verdict(each.text) for each in candidate.claims] if has_verdict else [text]:
            if not yes_no or " ".join(words(new)) not in " ".join(words(" ".join(pieces))):
                pieces.append(as_sentence(new) if is_prose else f"{typed} {as_sentence(new)}")
    return " ".join(pieces), replace(
        first,
        claims=[*{claim.text: claim for each in candidates for claim in each.claims}.values()],
        yes_no=yes_no,
        score=min((each.score for each in candidates if each.score is not None), default=None),
        warnings=[warning for each in candidates for warning in each.warnings],
        failures=[failure for each in candidates for failure in each.failures],
        remark="; ".join(dict.fromkeys(each.remark.rstrip(".") for each in candidates)),
    )


def _in_conflict(decision: Decision) -> str:
    if decision.conclusion == "amended":
        return "An amendment changes this clause, so read the two together."
    if decision.conclusion == "ambiguous":
        are_rows = all(each.is_row for each in decision.conflict)
        return f"{'Several rows fit' if are_rows else 'It depends on the case'}, {SAY_WHICH}"
    return f"The {'sources' if any(each.from_web for each in decision.conflict) else 'documents'} disagree."


def _leads(tools: Tools, state: AskState, results: Sequence[PartResult]) -> list[Lead]:
    """The closest text to each part in turn. That of a part with no answer comes first."""

    def closest_to(search: Search) -> list[Excerpt]:
        is_unreadable = is_beyond_the_models(search.question, search.ranked)
        return (
            closest_by_words(search) if is_unreadable or search.is_for_a_clause else closest_text(tools.models, search)
        )

    wanted = [each for each in results if state["plan"].request.row or not each.answer]
    ranked = [closest_to(each.search) for each in sorted(wanted, key=lambda each: bool(each.answer))]
    distinct: dict[PassageKey, Excerpt] = {}
    for sentence in (sentence for rank in zip_longest(*ranked) for sentence in rank if sentence):
        distinct.setdefault(sentence.key, sentence)
    return [sentence.as_lead(sentence.in_its_paragraphs) for sentence in distinct.values()]


def _left_for_a_person(state: AskState, verdict: YesNo | None) -> str:
    requests = state["plan"].row.requests if state["search"].part else []
    asked = [request.typed for request in requests if request.condition in (None, verdict)]
    return f' Left for a person: "{" ".join(asked)}"' if asked else ""


def _answer(state: AskState, warnings: Sequence[str], **fields: Any) -> Answer:
    plan, is_from_documents = state["plan"], fields["basis"] == "documents"
    said = [*state["warnings"], *warnings, plan.threshold.warning if is_from_documents else None]
    return Answer(
        id=uuid.uuid4().hex,
        question=well_formed(state["question"]),
        interpreted_as=plan.interpreted_as,
        status="no_answer" if "reason" in fields else "answered",
        max_error=plan.threshold.max_error,
        calibrated=is_from_documents and plan.threshold.calibration is not None,
        attempts=state["attempts"],
        sources=[*(state.get("sources") or ())],
        warnings=[*dict.fromkeys(filter(None, said))],
        **fields,
    )


def _ending(answer: Answer, documents: list[Passage]) -> AskState:
    return {"answer": answer, "generation": answer.text, "documents": documents, "failure": None}
