"""Holds each claim that a chat model wrote to the sentences that it cites."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.numbered import NumberedText
from citewell.evidence.alterations import alteration
from citewell.evidence.applies import Inquiry
from citewell.evidence.claims import Assertion
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.evidence.supports import ClaimChecker, Ruling
from citewell.language.foreign import is_foreign
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed

_REFERS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those)\b", re.IGNORECASE)
_SAME_MEANING = 0.6
_LONGEST_CLAIM = 1_500


class CitedClaim(NamedTuple):
    """`working` shows how code found a figure in it. One with a `flaw` cannot be checked at all."""

    claim: Assertion
    quotes: Sequence[Excerpt]
    working: str = ""
    flaw: str = ""


class Draft(NamedTuple):
    """`missing` is what the writer could not answer, and `conflict` the sentences that it found to disagree."""

    claims: Sequence[CitedClaim]
    text: NumberedText
    missing: str = ""
    conflict: Sequence[Excerpt] = ()


class Failure(NamedTuple):
    sentence: str
    reason: str


def rule_on_draft(
    models: LocalModels, inquiry: Inquiry, draft: Draft, multilingual: Embed | None = None
) -> list[Ruling]:
    """A claim fails only for what is plainly wrong. What the small models merely doubt is left to a validator."""

    def rule(claim: Assertion, quotes: Sequence[Excerpt], working: str, flaw: str) -> Ruling:
        statements, about = statements_in(quotes), replace(inquiry, claim=claim.statement)
        if flaw := flaw or _uncheckable(claim, quotes, statements):
            return Ruling(claim, "not_found", 0, flaw)
        if any(map(is_foreign, [claim.bare, *(each.text for each in statements)])):
            if not multilingual:
                return Ruling(claim, "not_found", 0, "the English models cannot judge this language")
            return _as_quoted(multilingual, claim, [each for each in statements if not about.objection(each.quote)])
        if changed := alteration(models, claim, quotes, statements, working):
            return Ruling(claim, "not_found", 0, changed)
        supported = Ruling(claim, "supported", 1, evidence=statements, quotes=quotes, working=working)
        if objection := next(filter(None, (about.objection(each.quote) for each in statements if not working)), None):
            return replace(supported, chance=0.5, doubt=f"its quote {objection}")
        local = None if working else ClaimChecker(models, statements, "draft").rule(claim, inquiry, len(draft.claims))
        return replace(supported, chance=local.chance, doubt=local.reason) if local else supported

    return [rule(*each) for each in draft.claims]


def with_doubts_upheld(rulings: Sequence[Ruling]) -> list[Ruling]:
    """For when no validator can be trusted to settle them."""
    return [replace(each, label="not_found", reason=each.doubt) if each.doubt else each for each in rulings]


def passed_and_failed(rulings: Sequence[Ruling]) -> tuple[list[Ruling], list[Failure]]:
    passed: dict[str, Ruling] = {}
    failures: list[Failure] = []
    has_failed = False
    for ruling in rulings:
        # Once the sentence before it is gone, "It …" would seem to be about something else.
        has_failed = ruling.label != "supported" or (has_failed and bool(_REFERS_BACK.match(ruling.claim.bare)))
        if has_failed:
            failures.append(Failure(ruling.claim.bare, ruling.reason or "it refers to a sentence that failed"))
        else:
            passed.setdefault(ruling.claim.bare, ruling)
    return [*passed.values()], failures


def _uncheckable(claim: Assertion, quotes: Sequence[Excerpt], statements: Sequence[Statement]) -> str:
    if not statements:
        return "its quotes state nothing, as an unticked box does" if quotes else "it cites no sentence"
    return "it is too long to check as one sentence" * (len(claim.bare) > _LONGEST_CLAIM)


def _as_quoted(embed: Embed, claim: Assertion, statements: Sequence[Statement]) -> Ruling:
    """The checker reads only English. So the claim gives way to the closest statement, which needs no check."""
    if candidates := [each for each in statements if _digits(claim.bare) <= _digits(each.in_setting)]:
        vectors = embed([claim.statement, *(each.text for each in candidates)])
        cosines = vectors[1:] @ vectors[0]
        if cosines.max() >= _SAME_MEANING:
            closest = candidates[cosines.argmax()]
            own = Assertion(closest.quote.plain, claim.span, closest.quote.plain, premise_of([closest]))
            return Ruling(own, "supported", float(cosines.max()), evidence=[closest], quotes=[closest.quote])
    return Ruling(claim, "not_found", 0, "no sentence that it cites says that. Copy the one that answers")


def _digits(text: str) -> set[str]:
    """Languages group the digits of a figure in their own ways."""
    return {re.sub(r"\D", "", figure) for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
