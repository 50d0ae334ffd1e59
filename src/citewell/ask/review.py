"""Gate 2 for any draft: what of it may reach the user, and what to mend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.answerers.chat import CitedClaim, Failure, Validator
from citewell.ask.gate import GateResult
from citewell.domain import Answer, Claim, Passage, YesNo
from citewell.errors import UnreadableReplyError
from citewell.evidence.statements import Statement, statements_in
from citewell.retrieval.search import Hit

UNCHECKED = "A check could not run."
ROWS_DIFFER = "several rows fit the question, and they differ"
NO_WEB = "Web search unavailable."


@dataclass(frozen=True)
class Proposal:
    """An answer in which every claim passed every check. With `gaps`, it covers only a part of a row."""

    text: str
    yes_no: YesNo | None
    claims: list[Claim]
    hits: list[Hit]
    score: float | None = None
    warnings: Sequence[str] = ()
    evidence: Sequence[Statement] = ()
    gaps: Sequence[str] = ()
    remarks: str = ""
    # The group of answers whose cut it must pass.
    group: str = "other"


@dataclass(frozen=True)
class Review:
    """With `failures`, a `proposal` is the rest of the draft. That, or a provisional one, waits for a better."""

    remark: str
    proposal: Proposal | None = None
    failures: Sequence[Failure] = ()
    conflict: Sequence[Passage] = ()
    had_draft: bool = True
    missing: str = ""
    warnings: Sequence[str] = ()
    is_provisional: bool = False

    @property
    def passed(self) -> bool:
        return self.proposal is not None and not self.failures and not self.is_provisional


def unjudged(error: UnreadableReplyError) -> Review:
    """A check that could not run has failed."""
    return Review("the validator's reply could not be read", warnings=[f"{UNCHECKED} {error}"])


def failure_behind(answer: Answer) -> str | None:
    """The failure that kept a run from looking or judging, if it ended with no answer."""
    failures = (warning for warning in answer.warnings if warning.startswith((UNCHECKED, NO_WEB)))
    return next(failures, None) if answer.status == "no_answer" else None


def review_extract(result: GateResult, question: str, validator: Validator | None) -> Review:
    """The review of a draft in the documents' own words. A validator can only turn it down."""
    best = result.best
    if best and result.rival:
        return Review(result.remark, conflict=[best.passage(), result.rival.passage()])
    if not (best and result.passed):
        return Review(result.remark, had_draft=best is not None)
    evidence = statements_in([replace(best.hit, excerpt=best.evidence)])
    proposal = Proposal(
        best.text, best.yes_no, [best.claim()], [best.hit], result.score, evidence=evidence, group=result.group
    )
    return validated(proposal, result.remark, question, validator)


def validated(proposal: Proposal, remark: str, question: str, validator: Validator | None) -> Review:
    if validator is None:
        return Review(remark, replace(proposal, remarks=remark))
    try:
        judgement = validator.judge(question, [CitedClaim(proposal.text, proposal.evidence)], proposal.yes_no)
    except UnreadableReplyError as exc:
        return unjudged(exc)
    if all(judgement.grounded) and judgement.addresses_question:
        return Review(remark, replace(proposal, remarks=judgement.remarks or remark))
    return Review(f"the validator turned it down: {judgement.remarks}", missing=judgement.remarks)
