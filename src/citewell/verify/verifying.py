"""Checks any text, claim by claim, against given sources or against the collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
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
from citewell.evidence.validator import CARELESS, Validator
from citewell.language.foreign import is_foreign
from citewell.models.local import LocalModels
from citewell.retrieval.search import Searcher, best_first
from citewell.store.index import Snapshot
from citewell.unicode import well_formed
from citewell.verify.contexts import read_contexts
from citewell.verify.validating import CLAIMS_A_CALL, validated

MAX_TEXT_CHARACTERS = 100_000
_PASSAGES_FOR_A_CLAIM = 4

# The passages that a claim is held to, and their statements.
Sources = tuple[list[Excerpt], list[Statement]]


def claims_to_verify(text: str) -> list[Assertion]:
    if not text.strip():
        raise UsageError('The text is empty. Give one, such as "The notice period is 30 days."')
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Check it in pieces."
        )
    return split_claims(well_formed(text))


@dataclass(frozen=True)
class Verifier:
    models: LocalModels
    validator: Validator | None = None

    def in_context(
        self, claims: Sequence[Assertion], contexts: Sequence[str | PathLike[str]], timeout_s: float
    ) -> Verdict:
        sources = read_contexts(contexts, timeout_s)
        return self._verify(claims, [sources] * len(claims))

    def in_collection(self, claims: Sequence[Assertion], snapshot: Snapshot, searcher: Searcher) -> Verdict:
        def found_for(claim: str) -> Sources:
            passages = best_first(searcher.search_further(snapshot, claim, claim, []))[:_PASSAGES_FOR_A_CLAIM]
            return passages, statements_in(passages)

        verdict = self._verify(claims, [found_for(claim.statement) for claim in claims], snapshot.warnings())
        outdated = snapshot.outdated({each.source for claim in verdict.claims for each in claim.citations})
        return verdict.model_copy(update={"warnings": [*verdict.warnings, *outdated]})

    def _verify(self, claims: Sequence[Assertion], sources: Sequence[Sources], warnings: Sequence[str] = ()) -> Verdict:
        checked, known, checker, warnings = [], None, None, [*warnings]
        judged = self._judged(claims, sources)
        for claim, own in zip(claims, sources, strict=True):
            passages, statements = own
            if checker is None or own is not known:
                known, checker = own, ClaimChecker(self.models, statements, "verify")
                warnings += orders_warnings(passages)
            inquiry = Inquiry.about(claim.statement, passages)
            if ruling := judged.get(claim):
                checked.append(_shown(ruling, []))
            elif ruling := checker.rule(claim, inquiry, len(claims)):
                is_supported = ruling.label == "supported"
                checked.append(
                    _shown(ruling, conflict_over(self.models, inquiry, [ruling], statements) if is_supported else [])
                )
        if not checked:
            return Verdict(
                supported=False, score=0, claims=[], warnings=["The text makes no claim, so nothing was checked."]
            )
        warnings = warnings if any(claim.label == "not_found" for claim in checked) else []
        return Verdict(
            supported=all(claim.label == "supported" for claim in checked),
            score=min(claim.score for claim in checked),
            claims=checked,
            warnings=[*dict.fromkeys(warnings), *[CARELESS] * (None in judged.values())],
        )

    def _judged(self, claims: Sequence[Assertion], sources: Sequence[Sources]) -> dict[Assertion, Ruling | None]:
        """None stands where the validator was careless. Titles, and what code cannot read, are not sent to it."""
        pairs = zip(claims, sources, strict=True)
        sent = [
            (claim, own) for claim, (_, own) in pairs if own and not (claim.is_label or is_foreign(claim.statement))
        ]
        judged: dict[Assertion, Ruling | None] = {}
        for first in range(0, len(sent), CLAIMS_A_CALL) if self.validator else ():
            assert self.validator
            some, theirs = zip(*sent[first : first + CLAIMS_A_CALL], strict=True)
            statements = {(each.quote.source, each.quote.start, each.text): each for own in theirs for each in own}
            rulings = validated(self.validator, self.models, some, [statements[key] for key in sorted(statements)])
            judged |= zip_longest(some, rulings or [])
        return judged


def _shown(ruling: Ruling, conflict: Sequence[Excerpt]) -> CheckedClaim:
    return CheckedClaim(
        text=ruling.claim.text,
        label="contradicted" if conflict else ruling.label,
        score=0 if conflict else round(ruling.chance, 4),
        reason="the sources disagree" if conflict else ruling.reason,
        citations=citations_of([*conflict[1:], *(statement.quote for statement in ruling.evidence)]),
    )
