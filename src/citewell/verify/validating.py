"""Checks claims with a validator. It names the sentences, and code holds each claim to those that it names."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest

from citewell.evidence.alterations import denial
from citewell.evidence.claims import Assertion
from citewell.evidence.finding import EvidenceFinder
from citewell.evidence.particulars import missing_particular
from citewell.evidence.statements import Statement, premise_of
from citewell.evidence.supports import Ruling
from citewell.evidence.validator import Finding, Validator
from citewell.models.local import LocalModels
from citewell.services.replies import with_as_many_as_fit

CLAIMS_A_CALL = 15


def validated(
    validator: Validator, models: LocalModels, claims: Sequence[Assertion], statements: Sequence[Statement]
) -> list[Ruling] | None:
    """None if the validator was careless. Of long sources it reads the statements that are closest to the claims."""
    finder = EvidenceFinder(models.embedder, statements)
    in_turn = zip_longest(*(finder.closest(claim.statement) for claim in claims))
    closest = [*dict.fromkeys(at for rank in in_turn for at in rank)]
    sizes = accumulate(len(statements[at].in_setting) for at in closest)
    fitting = [at for at, size in zip(closest, sizes, strict=True) if size <= validator.model.prompt_room]

    def decide(given: Sequence[int]) -> list[Ruling] | None:
        named = {f"s{number}": statements[at] for number, at in enumerate(sorted(given), 1)}
        findings = validator.verify([claim.statement for claim in claims], named)
        pairs = zip(claims, findings, strict=False)
        return [_ruling(models, claim, finding, named, finder.whole_text) for claim, finding in pairs] or None

    return with_as_many_as_fit(fitting, decide)


def _ruling(models: LocalModels, claim: Assertion, finding: Finding, named: dict[str, Statement], whole: str) -> Ruling:
    quoted = [statement for name, statement in named.items() if name in finding.sentences]
    if finding.label == "not_found" or not quoted:
        return Ruling(claim, "not_found", 0, finding.reason.rstrip(".") or "the sources do not say all of this")
    if finding.label == "contradicted":
        return Ruling(claim, "contradicted", 0, finding.reason.rstrip(".") or "the source says otherwise", quoted)
    if missing := missing_particular(claim.bare, premise_of(quoted), whole, models.checker):
        return Ruling(claim, "not_found", 0, missing.reason)
    if denial(models, claim.statement, quoted):
        return Ruling(claim, "contradicted", 0, "the source says otherwise", quoted)
    return Ruling(claim, "supported", 1, evidence=quoted)
