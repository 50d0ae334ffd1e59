"""Checks any text, claim by claim, against given sources or against the collection."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike

from citewell.documents.orders import orders_warning
from citewell.domain import CheckedClaim, Verdict
from citewell.errors import UsageError
from citewell.evidence.claims import Assertion, split_claims
from citewell.evidence.particulars import claimed_figures
from citewell.evidence.statements import Statement, citations_of, statements_and_orders_in
from citewell.evidence.supports import ClaimChecker, Ruling
from citewell.language.words import stems
from citewell.models.local import LocalModels
from citewell.retrieval.search import Searcher, best_first
from citewell.store.index import Snapshot
from citewell.unicode import well_formed
from citewell.verify.contexts import context_statements

MAX_TEXT_CHARACTERS = 100_000
_PASSAGES_FOR_A_CLAIM = 4

SourcesFor = Callable[[str], Sequence[Statement]]


def claims_to_verify(text: str) -> list[Assertion]:
    if not text.strip():
        raise UsageError('The text is empty. Give one, such as "The notice period is 30 days."')
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Check it in parts."
        )
    return split_claims(well_formed(text))


def verify_in_context(
    claims: Sequence[Assertion], contexts: Sequence[str | PathLike[str]], models: LocalModels, timeout_s: float
) -> Verdict:
    statements = context_statements(contexts, timeout_s)
    return _verify(claims, lambda _: statements, models)


def verify_in_collection(
    claims: Sequence[Assertion], snapshot: Snapshot, searcher: Searcher, models: LocalModels
) -> Verdict:
    def found_for(claim: str) -> list[Statement]:
        hits = best_first(searcher.search_further(snapshot, claim, claim, []))
        return statements_and_orders_in(hits[:_PASSAGES_FOR_A_CLAIM])

    verdict = _verify(claims, found_for, models, snapshot.warnings())
    outdated = snapshot.outdated({each.source for claim in verdict.claims for each in claim.citations})
    return verdict.model_copy(update={"warnings": [*verdict.warnings, *outdated]})


def _verify(
    claims: Sequence[Assertion], sources_for: SourcesFor, models: LocalModels, warnings: Sequence[str] = ()
) -> Verdict:
    """`sources_for` gives the statements that a claim is held to."""
    checked, known, checker, with_orders = [], None, None, set[str]()
    for claim in claims:
        statements = sources_for(claim.statement)
        if checker is None or statements is not known:
            known, checker = statements, ClaimChecker(models, statements, "verify")
            with_orders |= {statement.hit.excerpt.source for statement in statements if statement.is_order}
        if ruling := checker.rule(claim, len(claims)):
            checked.append(_shown(_unless_disputed(ruling, statements, models)))
    warnings = [*warnings, *map(orders_warning, sorted(with_orders))]
    return Verdict(
        supported=all(claim.label == "supported" for claim in checked),
        score=min((claim.score for claim in checked), default=1),
        claims=checked,
        warnings=warnings * any(claim.label == "not_found" for claim in checked)
        if checked
        else ["The text makes no claim, so there was nothing to check."],
    )


def _unless_disputed(ruling: Ruling, statements: Sequence[Statement], models: LocalModels) -> Ruling:
    if ruling.label != "supported":
        return ruling
    quoted = {statement.hit.version for statement in ruling.evidence}
    others = [statement for statement in statements if statement.hit.version not in quoted]
    subject = said = ruling.claim.statement
    for figure in claimed_figures(said):
        subject = subject.replace(figure.text, " ")
    rival = ClaimChecker(models, others, "verify").rival(ruling, stems(subject))
    if rival is None:
        return ruling
    evidence = [rival, *ruling.evidence]
    return replace(ruling, label="contradicted", chance=0, reason="the sources disagree", evidence=evidence)


def _shown(ruling: Ruling) -> CheckedClaim:
    return CheckedClaim(
        text=ruling.claim.text,
        label=ruling.label,
        score=round(ruling.chance, 4),
        reason=ruling.reason,
        citations=citations_of(ruling.evidence),
    )
