"""Holds an explanation's claims to their quotes. A lesson words things more freely than an answer does."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from citewell.documents.excerpt import Excerpt
from citewell.errors import ServiceError
from citewell.evidence.alterations import DENIED_BY_QUOTES, SILENT_ON
from citewell.evidence.applies import Inquiry
from citewell.evidence.drafts import CitedClaim, Draft, rule_on_draft, with_doubts_upheld
from citewell.evidence.statements import statements_in
from citewell.evidence.supports import Ruling
from citewell.evidence.validator import ToJudge, Validator
from citewell.language.words import stems
from citewell.models.local import LocalModels
from citewell.tutor.formulas import FORMULA

_NEARBY, _MOST_ADDED = 1_500, 2  # characters, sentences


def rulings_on(models: LocalModels, validator: Validator | None, inquiry: Inquiry, draft: Draft) -> list[Ruling]:
    """A changed figure, an unknown name and a plain denial fail. The validator decides on every other doubt."""

    def looked_at_again(cited: CitedClaim, ruling: Ruling) -> Ruling:
        if ruling.label == "supported" or cited.flaw or not cited.quotes:
            return ruling
        quotes, reason = _with_its_subject(cited, draft, ruling.reason or ""), ruling.reason
        if len(quotes) > len(cited.quotes):
            (ruling,) = rule_on_draft(models, inquiry, draft._replace(claims=[cited._replace(quotes=quotes)]))
        if ruling.label != "supported" and not _is_only_a_doubt(cited, ruling.reason or ""):
            return ruling
        return Ruling(cited.claim, "supported", 0.5, evidence=statements_in(quotes), quotes=quotes, doubt=reason)

    rulings = [*map(looked_at_again, draft.claims, rule_on_draft(models, inquiry, draft))]
    doubted, cleared = [each for each in rulings if each.doubt and each.label == "supported"], []
    if doubted and validator:
        with suppress(ServiceError):  # a doubt that nobody could settle stands
            claims = [ToJudge(each.claim.bare, each.quotes, each.doubt) for each in doubted]
            judgement = validator.judge(inquiry.question.typed, claims, draft.text.excerpts, {})
            cleared = [] if judgement.is_careless else [*compress(doubted, judgement.grounded)]
    return with_doubts_upheld([replace(each, doubt=None) if each in cleared else each for each in rulings])


def _is_only_a_doubt(cited: CitedClaim, reason: str) -> bool:
    """The small models cannot read a formula, and one has many spellings."""
    formulas, lacking = [found[0] for found in re.finditer(FORMULA, cited.claim.bare)], reason.partition('"')[2][:-1]
    is_a_symbol = bool(re.match(r"[^\W\d]\w*_", lacking)) and any(lacking in each for each in formulas)
    return reason.startswith(SILENT_ON) or is_a_symbol or (bool(formulas) and reason == DENIED_BY_QUOTES)


def _with_its_subject(cited: CitedClaim, draft: Draft, reason: str) -> Sequence[Excerpt]:
    """A claim names its subject, where its quote may say "it". So a sentence close by that has the name is cited too.

    `reason` has what the quotes lack in quotation marks. A figure is never looked for.
    """
    named, quotes = reason.partition('"')[2], [*cited.quotes]
    lacking = set() if any(map(str.isdigit, named)) else stems(named)

    def distance(sentence: Excerpt) -> float:
        gaps = (abs(sentence.start - each.start) for each in cited.quotes if each.version == sentence.version)
        return min(gaps, default=_NEARBY)

    for sentence in sorted(draft.text.sentences.values(), key=distance):
        has_room = len(quotes) < len(cited.quotes) + _MOST_ADDED
        if has_room and distance(sentence) < _NEARBY and lacking & stems(sentence.plain):
            lacking -= stems(sentence.plain)
            quotes.append(sentence)
    return sorted(quotes, key=lambda each: (each.source, each.start))
