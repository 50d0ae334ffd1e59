"""Drafts and checks in the documents' own words. A questionnaire's "Do you …?" has a check of its own."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.answerers.assurance import (
    PASSAGES_SEARCHED,
    Assurance,
    Assurer,
    Candidate,
    find_candidates,
    leans_against,
)
from citewell.answerers.candidate import Draft
from citewell.answerers.clause import ClauseHit, quoted_clause
from citewell.answerers.plainest import with_plainest
from citewell.answerers.table import Lookup, look_up
from citewell.answerers.text import PASSAGES_READ, LocalDrafter
from citewell.answerers.yes_no import answered_in_so_many_words, can_deny
from citewell.ask.gate import AnswerGate, GateResult
from citewell.ask.parts import Parts
from citewell.ask.review import ROWS_DIFFER, Proposal, Review, review_extract, validated
from citewell.ask.state import AskState, Outcome
from citewell.confidence.scores import cell_chance
from citewell.confidence.thresholds import USUAL
from citewell.domain import Claim
from citewell.evidence.applies import objection
from citewell.evidence.caveats import exception_after
from citewell.evidence.conflicts import values_differ
from citewell.evidence.statements import citations_of, statements_in
from citewell.language.parties import is_personal
from citewell.language.rows import label_terms
from citewell.language.statements import restated
from citewell.language.words import counted, stems
from citewell.retrieval.search import Hit, best_first

_MAY_DENY = 2


def draft_extracts(parts: Parts, state: AskState) -> Outcome:
    hits, question, part, models = parts.hits(state), state["reading"], state["part"], parts.models
    if clause := _clause_among(hits):
        return {"drafts": [], "lookup": None}, f"the clause from {clause.excerpt.source}"
    read, candidates = hits[:PASSAGES_READ], None
    is_formal = part and question.shape == "yes_no" and not is_personal(part.typed)
    if part and is_formal and not answered_in_so_many_words(models, question, read):
        read = best_first([*hits, *(state["found"][key] for key in state["already_read"])])[:PASSAGES_SEARCHED]
        candidates = find_candidates(models, question, part.typed, read)
        denying = [
            each for each in candidates[:_MAY_DENY] if can_deny(each.statement.excerpt.plain, restated(question))
        ]
        hits = hits if denying else []
    # A search ranks rows poorly, since they differ in a word or two. So all that it found are looked at.
    rows = [hit for hit in state["found"].values() if hit.excerpt.is_row and hit.key not in state["already_read"]]
    if lookup := look_up(models.embedder, question, [*hits, *rows] if hits else []):
        hits = [hit for hit in hits if not hit.excerpt.is_row]
    drafts = LocalDrafter(models).draft(question, hits) if hits else []
    if part:
        drafts = [each for each in drafts if not objection(part.typed, each.evidence, is_verdict=each.kind == "yes_no")]
    if part and question.shape == "value" and (named := label_terms(part.typed)):
        drafts = [each for each in drafts if named <= stems(each.hit.excerpt.with_topic)]
    update: AskState = {
        "drafts": drafts,
        "lookup": lookup,
        "candidates": candidates,
        "already_read": state["already_read"] | {hit.key for hit in read},
    }
    return update, _described([lookup.draft, *drafts] if lookup else drafts, candidates)


def review_extracts(parts: Parts, state: AskState) -> Review:
    if clause := _clause_among([state["found"].get((each.version, each.chunk)) for each in state["documents"]]):
        if proposal := quoted_clause(clause):
            return validated(proposal, "it has the number asked for, and is quoted", state["asked"], parts.validator)
        return Review("the clause gives orders to an AI")
    question, candidates, cut = state["reading"], state["candidates"], state["cut"]
    result = AnswerGate(parts.models).check(question, state["drafts"], [*state["found"].values()], cut)
    # An empty cell, or rows that differ, leave it to any sentence that answers.
    if (lookup := state["lookup"]) and not (result.is_credible and (lookup.rival or not lookup.draft.value)):
        return _review_cell(parts, state, lookup, result)
    if candidates is None or result.rival:
        return review_extract(result, state["asked"], parts.validator)
    assurance = Assurer(parts.models, question, candidates).assure()
    if result.best and result.best.yes_no == "no":
        if not assurance or leans_against(assurance.signals):
            return review_extract(result, state["asked"], parts.validator)
        if result.is_credible:
            return Review("the closest sentences point both ways")
    cut = USUAL if assurance and assurance.missing else cut
    if assurance is None or not cut.passes("row", assurance.chance):
        if candidates and candidates[0].objection:
            return Review(f"the closest sentence {candidates[0].objection}")
        if assurance is None:
            return Review("no sentence states it", had_draft=False)
        return Review(f"too little support ({cut.described('row', assurance.chance)})")
    if not assurance.missing:
        assurance = replace(assurance, quotes=with_plainest(parts.models, question, candidates, assurance.quotes))
    finding = "supported in part" if assurance.missing else "supported and on the point"
    remark = f"{finding} ({cut.described('row', assurance.chance)})"
    return validated(_as_yes(assurance), remark, state["asked"], None if assurance.missing else parts.validator)


def _clause_among(hits: Sequence[Hit | None]) -> ClauseHit | None:
    return next((hit for hit in hits if isinstance(hit, ClauseHit)), None)


def _review_cell(parts: Parts, state: AskState, lookup: Lookup, prose: GateResult) -> Review:
    cell, rival = lookup
    if rival and rival.evidence == cell.evidence:
        return Review("several columns fit the question")
    if rival:
        return Review(ROWS_DIFFER, conflict=[cell.passage(), rival.passage()])
    if not any(map(str.isalnum, cell.value)):
        return Review("the cell is empty", had_draft=False)
    if prose.is_credible and prose.best and prose.best.kind == "value" and values_differ(cell, prose.best):
        return Review("a table and a sentence disagree", conflict=[cell.passage(), prose.best.passage()])
    evidence = statements_in([replace(cell.hit, excerpt=cell.evidence)])
    score = cell_chance(cell)
    remark = f"the row and the column are the ones named ({state['cut'].described('other', score)})"
    if not state["cut"].passes("other", score):
        return Review(f"too little support, though {remark}")
    proposal = Proposal(cell.text, None, [cell.claim()], [cell.hit], score, evidence=evidence)
    return validated(proposal, remark, state["asked"], parts.validator)


def _as_yes(assurance: Assurance) -> Proposal:
    quotes = {(quote.hit.version, quote.span): quote for quote in assurance.quotes}
    for quote in assurance.quotes:
        if exception := exception_after(quote.excerpt):
            whole = replace(quote.hit, excerpt=exception)
            quotes |= {(each.hit.version, each.span): each for each in statements_in([whole])}
    claims = [Claim(text=quote.excerpt.plain, citations=citations_of([quote])) for quote in quotes.values()]
    text = " ".join(["Yes.", *(claim.text.rstrip(".;,: ") + "." for claim in claims)])
    hits = [*{quote.hit.key: quote.hit for quote in assurance.quotes}.values()]
    evidence = [*quotes.values()]
    return Proposal(text, "yes", claims, hits, assurance.chance, (), evidence, assurance.missing, group="row")


def _described(drafts: Sequence[Draft], candidates: Sequence[Candidate] | None) -> str:
    hits = [each.statement.hit for each in candidates] if candidates else [draft.hit for draft in drafts]
    sources = ", ".join(dict.fromkeys(hit.excerpt.source for hit in hits))
    return (
        f"{counted(len(hits), 'sentence' if candidates else 'draft')} from {sources}" if hits else "no passage says so"
    )
