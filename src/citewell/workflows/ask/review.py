"""Gate 2 for any draft: what of it may reach the user, and what to mend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.checks.gate import GateResult
from citewell.domain import Claim, Passage, YesNo
from citewell.errors import UnreadableReplyError
from citewell.retrieval.search import Hit
from citewell.support.sources import statements_in
from citewell.workflows.ask.judgements import CitedClaim, Failure, Validator


@dataclass(frozen=True)
class Proposal:
    """An answer in which every claim passed every check."""

    text: str
    yes_no: YesNo | None
    claims: list[Claim]
    hits: list[Hit]
    score: float | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Review:
    """With `failures`, a `proposal` is the rest of the draft, to be given only if nothing better comes."""

    remark: str
    proposal: Proposal | None = None
    failures: Sequence[Failure] = ()
    conflict: Sequence[Passage] = ()
    had_draft: bool = True
    missing: str = ""
    warnings: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return self.proposal is not None and not self.failures


def unjudged(error: UnreadableReplyError) -> Review:
    """A check that could not run has failed."""
    return Review("the validator's reply could not be read", warnings=[f"A check could not run. {error}"])


def review_extract(result: GateResult, question: str, validator: Validator | None) -> Review:
    """The review of a draft in the documents' own words. A validator can only turn it down."""
    best = result.best
    if best and result.rival:
        return Review(result.remark, conflict=[best.passage(), result.rival.passage()])
    if not (best and result.passed):
        return Review(result.remark, had_draft=best is not None)
    review = Review(result.remark, Proposal(best.text, best.yes_no, [best.claim()], [best.hit], round(result.score, 4)))
    if validator is None:
        return review
    evidence = statements_in([replace(best.hit, excerpt=best.evidence)])
    try:
        judgement = validator.judge(question, [CitedClaim(best.text, evidence)], best.yes_no)
    except UnreadableReplyError as exc:
        return unjudged(exc)
    if all(judgement.grounded) and judgement.addresses_question:
        return review
    return Review(f"the validator turned it down: {judgement.remarks}", missing=judgement.remarks)
