"""Holds each sentence that a chat model wrote to the passages that it cites."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.evidence.applies import Inquiry
from citewell.evidence.claims import Assertion
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.evidence.supports import ClaimChecker, Ruling
from citewell.language.foreign import is_foreign
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed

_REFERS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those)\b", re.IGNORECASE)
_SAME_MEANING = 0.6


class Draft(NamedTuple):
    """Each sentence comes with the ids of the passages that it cites."""

    sentences: Sequence[tuple[Assertion, frozenset[str]]]
    passages: Mapping[str, Excerpt]


class Failure(NamedTuple):
    sentence: str
    reason: str


def rule_on_draft(
    models: LocalModels, inquiry: Inquiry, draft: Draft, multilingual: Embed | None = None
) -> list[Ruling]:
    """A sentence on which its own passages are silent is held to the others that were offered."""

    @cache
    def statements_of(ids: frozenset[str]) -> list[Statement]:
        return statements_in(passage for name, passage in draft.passages.items() if name in ids)

    @cache
    def checker_for(ids: frozenset[str]) -> ClaimChecker:
        return ClaimChecker(models, statements_of(ids), "draft")

    def rule(claim: Assertion, ids: frozenset[str]) -> Ruling | None:
        if not ids or ids - offered:
            reason = f"there is no passage {min(ids - offered)[:20]}" if ids else "it cites no passage"
            return Ruling(claim, "not_found", 0, reason)
        if multilingual and any(map(is_foreign, [claim.statement, *(each.text for each in statements_of(ids))])):
            objection = replace(inquiry, claim=claim.statement).objection
            return _as_quoted(multilingual, claim, [each for each in statements_of(ids) if not objection(each.quote)])
        ruling = checker_for(ids).rule(claim, inquiry, len(draft.sentences))
        if ruling and ruling.label == "not_found" and ids != offered:
            return checker_for(offered).rule(claim, inquiry, len(draft.sentences))
        return ruling

    offered = frozenset(draft.passages)
    return [ruling for sentence in draft.sentences if (ruling := rule(*sentence))]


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


def _as_quoted(embed: Embed, claim: Assertion, statements: Sequence[Statement]) -> Ruling:
    """The checker reads only English. So the claim gives way to the closest statement, which needs no check."""
    if candidates := [each for each in statements if _digits(claim.bare) <= _digits(each.in_setting)]:
        vectors = embed([claim.statement, *(each.text for each in candidates)])
        cosines = vectors[1:] @ vectors[0]
        if cosines.max() >= _SAME_MEANING:
            closest = candidates[cosines.argmax()]
            own = Assertion(closest.quote.plain, claim.span, closest.quote.plain, premise_of([closest]))
            return Ruling(own, "supported", float(cosines.max()), evidence=[closest])
    return Ruling(claim, "not_found", 0, "no sentence of its passages says that. Copy the one that answers")


def _digits(text: str) -> set[str]:
    """Languages group the digits of a figure in their own ways."""
    return {re.sub(r"\D", "", figure) for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
