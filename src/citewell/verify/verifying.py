"""Checks any text, claim by claim, against given sources or against the collection."""

from collections.abc import Callable, Sequence
from os import PathLike

from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import orders_warnings
from citewell.domain import CheckedClaim, Verdict
from citewell.errors import UsageError
from citewell.evidence.applies import Inquiry
from citewell.evidence.claims import Assertion, split_claims
from citewell.evidence.conflicts import conflict_over
from citewell.evidence.statements import Statement, citations_of, statements_in
from citewell.evidence.supports import ClaimChecker, Ruling
from citewell.models.local import LocalModels
from citewell.retrieval.search import Searcher, best_first
from citewell.store.index import Snapshot
from citewell.unicode import well_formed
from citewell.verify.contexts import read_contexts

MAX_TEXT_CHARACTERS = 100_000
_PASSAGES_FOR_A_CLAIM = 4

# Gives the passages that a claim is held to, and their statements.
SourcesFor = Callable[[str], tuple[list[Excerpt], list[Statement]]]


def claims_to_verify(text: str) -> list[Assertion]:
    if not text.strip():
        raise UsageError('The text is empty. Give one, such as "The notice period is 30 days."')
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Check it in pieces."
        )
    return split_claims(well_formed(text))


def verify_in_context(
    claims: Sequence[Assertion], contexts: Sequence[str | PathLike[str]], models: LocalModels, timeout_s: float
) -> Verdict:
    sources = read_contexts(contexts, timeout_s)
    return _verify(claims, lambda _: sources, models)


def verify_in_collection(
    claims: Sequence[Assertion], snapshot: Snapshot, searcher: Searcher, models: LocalModels
) -> Verdict:
    def found_for(claim: str) -> tuple[list[Excerpt], list[Statement]]:
        passages = best_first(searcher.search_further(snapshot, claim, claim, []))[:_PASSAGES_FOR_A_CLAIM]
        return passages, statements_in(passages)

    verdict = _verify(claims, found_for, models, snapshot.warnings())
    outdated = snapshot.outdated({each.source for claim in verdict.claims for each in claim.citations})
    return verdict.model_copy(update={"warnings": [*verdict.warnings, *outdated]})


def _verify(
    claims: Sequence[Assertion], sources_for: SourcesFor, models: LocalModels, warnings: Sequence[str] = ()
) -> Verdict:
    checked, known, checker, warnings = [], None, None, [*warnings]
    for claim in claims:
        passages, statements = sources = sources_for(claim.statement)
        if checker is None or sources is not known:
            known, checker = sources, ClaimChecker(models, statements, "verify")
            warnings += orders_warnings(passages)
        inquiry = Inquiry.about(claim.statement, passages)
        if ruling := checker.rule(claim, inquiry, len(claims)):
            conflict = conflict_over(models, inquiry, [ruling], statements) if ruling.label == "supported" else []
            checked.append(_shown(ruling, conflict))
    if not checked:
        return Verdict(
            supported=False, score=0, claims=[], warnings=["The text makes no claim, so nothing was checked."]
        )
    return Verdict(
        supported=all(claim.label == "supported" for claim in checked),
        score=min(claim.score for claim in checked),
        claims=checked,
        warnings=[*dict.fromkeys(warnings)] if any(claim.label == "not_found" for claim in checked) else [],
    )


def _shown(ruling: Ruling, conflict: Sequence[Excerpt]) -> CheckedClaim:
    return CheckedClaim(
        text=ruling.claim.text,
        label="contradicted" if conflict else ruling.label,
        score=0 if conflict else round(ruling.chance, 4),
        reason="the sources disagree" if conflict else ruling.reason,
        citations=citations_of([*conflict[1:], *(statement.quote for statement in ruling.evidence)]),
    )
