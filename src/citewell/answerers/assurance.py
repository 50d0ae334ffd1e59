"""Whether the documents bear out a questionnaire's "Do you …?", which seldom uses their words."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from citewell.answerers.company import as_the_company, company_name
from citewell.answerers.yes_no import asserts
from citewell.confidence.curves import Signals, chance_from
from citewell.evidence.applies import objection
from citewell.evidence.caveats import is_set_aside
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.evidence.particulars import meets_bound, missing_particular, unmet_frequency
from citewell.evidence.signals import specificity
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.language.conjuncts import Conjunct, conjuncts_of
from citewell.language.question import Question
from citewell.language.rows import Part, asks_only_how_often
from citewell.language.statements import restated
from citewell.language.words import as_sentence, content_words, denies, stems, words
from citewell.models.local import Inference, LocalModels
from citewell.retrieval.ranking import Match, match_texts
from citewell.retrieval.search import Hit

PASSAGES_SEARCHED = 9

_RANKED, _COVERING, _JUDGED = 18, 8, 3
_MOST_QUOTES = 3
_CONJUNCT_MATCH = 0.35
_ALL_ITS_WORDS = 0.9
_SURE_LOG_ODDS = 3.0
# About the most that 8-bit weights move the checker's logits. It must not turn a contradiction into a "Yes".
_ROUNDING = 0.5
_PERIOD = re.compile(
    r"\b(?:hourly|daily|nightly|weekly|monthly|quarterly|yearly|\w*annual(?:ly)?|continuous(?:ly)?"
    r"|(?:every|each|per|once a|twice a) (?:\w+ )?(?:minute|hour|day|night|week|month|quarter|year)s?)\b",
    re.IGNORECASE,
)
_FREQUENCY = re.compile(r" (?:at least (?:annually|yearly|quarterly|monthly|weekly)|annually|yearly)\b")
_TITLE = re.compile(r"(?:(?:[A-Z][\w'’-]*|and|of|to|for|the|by|on),? )*[A-Z][\w'’-]*\.")
_ACRONYM = re.compile(r" \([A-Z][A-Za-z/]{1,7}\)")
# "A documented and currently implemented process" asks one thing, not two.
_FORMAL = r"(?:(?:currently|well|formally)[ -])?(?:documented|implemented|established|followed|formal|written)"
_FORMALITIES = re.compile(rf"(?:,? that (?:is|are))? {_FORMAL},? and {_FORMAL},?|^\w+ (?:ensure|make sure) that ")


class Candidate(NamedTuple):
    statement: Statement
    match: Match
    objection: str | None


@dataclass(frozen=True)
class Assurance:
    """`missing` names what the quotes leave out. `chance` is then that of the rest."""

    quotes: Sequence[Statement]
    chance: float
    missing: Sequence[str]
    signals: Signals


def find_candidates(models: LocalModels, question: Question, typed: str, hits: Sequence[Hit]) -> list[Candidate]:
    """The sentences that might answer, best first."""
    asked, needs_period = stems(question.text), asks_only_how_often(Part(typed, typed))
    found = [
        statement
        for statement in statements_in(hits[:PASSAGES_SEARCHED])
        if asserts(statement.excerpt)
        and _says_something(statement)
        and not is_set_aside(question, statement.excerpt)
        and (not needs_period or _PERIOD.search(statement.excerpt.plain))
    ]
    found = sorted(found, key=lambda each: -len(asked & each.terms) - len(asked & stems(each.text)))[:_RANKED]
    matches = match_texts(models, question.text, [statement.in_setting for statement in found]) if found else []
    candidates = [
        Candidate(statement, match, objection(typed, statement.excerpt, is_verdict=True))
        for statement, match in zip(found, matches, strict=True)
    ]
    return sorted(candidates, key=lambda candidate: -candidate.match.merit)


def usable(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.objection][:_COVERING]


def _is_often_enough(claim: str, statement: Statement) -> bool:
    return bool(_PERIOD.search(statement.text)) and not unmet_frequency(claim, statement.terms)


def _says_something(statement: Statement) -> bool:
    """A lead-in is quoted with its items, and "Step 1." or a paragraph's run-in title not at all."""
    excerpt = statement.excerpt
    first, *later = excerpt.outline.sentences(excerpt.block)
    is_title = later and first[0] == excerpt.start and _TITLE.fullmatch(statement.text)
    return not (is_title or statement.text.endswith(":")) and len(words(excerpt.plain)) > 2


@dataclass(frozen=True)
class Assurer:
    models: LocalModels
    question: Question
    candidates: Sequence[Candidate]

    def assure(self) -> Assurance | None:
        if not self._usable:
            return None
        claim = as_sentence(_FORMALITIES.sub("", _ACRONYM.sub("", restated(self.question))))
        evidence = self._evidence(claim)
        quotes, inference = self._best_quotes(claim, evidence)
        lacking = _lacking(claim, evidence) if inference.entails < _SURE_LOG_ODDS else []
        missing = [conjunct.text for conjunct in lacking]
        if lacking:
            claim = lacking[0].without
            for conjunct in conjuncts_of(claim):
                claim = conjunct.without if conjunct.text in missing[1:] and conjunct.text in claim else claim
            evidence = self._evidence(claim)
            quotes, inference = self._best_quotes(claim, evidence)
        signals = self._signals(claim, evidence, inference)
        if not leans_against(signals):
            signals["passage_entails"] = self._infer(statements_in([quotes[0].hit]), claim).entails
            signals["own_cosine"] = max([0, *(each.match.cosine for each in self._usable if each.statement in quotes)])
        terms = {term for quote in quotes for term in quote.terms}
        whole = premise_of(quotes)
        particular = missing_particular(claim, terms, whole, self.models.checker) if " or " not in claim else None
        if particular and not meets_bound(claim, particular.text, terms):
            missing.append(particular.text)
        missing += filter(None, [unmet_frequency(claim, terms)])
        chance = 0 if rules_out_yes(signals) else chance_from(fitted()["model"], signals)
        return Assurance(quotes, chance, missing, signals)

    @cached_property
    def _usable(self) -> list[Candidate]:
        return usable(self.candidates)

    @cached_property
    def _finder(self) -> EvidenceFinder:
        return EvidenceFinder(self.models.embedder, [each.statement for each in self._usable], _MOST_QUOTES)

    def _evidence(self, claim: str) -> Evidence:
        """Sentences count together only if they are about one thing, or each gives a thing that the claim joins.

        Any others that share its words would make the checker find support where there is none.
        """
        evidence = self._finder.find(claim)
        subject = stems(claim) & stems(evidence.best.excerpt.plain)
        is_joined = bool(conjuncts_of(claim))
        joined = [terms for conjunct in conjuncts_of(claim) if len(terms := stems(conjunct.text)) > 1]

        def belongs(statement: Statement) -> bool:
            said = stems(statement.excerpt.plain)
            is_on_subject = bool(subject & said) and (statement.hit.key == evidence.best.hit.key or is_joined)
            return statement is evidence.best or is_on_subject or any(terms <= said for terms in joined)

        if all(map(belongs, evidence.statements)):
            return evidence
        related = [each.statement for each in self._usable if belongs(each.statement)]
        return EvidenceFinder(self.models.embedder, related, _MOST_QUOTES).find(claim)

    @cached_property
    def _company(self) -> str | None:
        return company_name(self.models.checker, [candidate.statement.hit for candidate in self.candidates])

    def _infer(self, quotes: Sequence[Statement], claim: str) -> Inference:
        pair = (as_the_company(text, self._company) for text in (premise_of(quotes), claim))
        return self.models.checker.infer(*pair)

    def _best_quotes(self, claim: str, evidence: Evidence) -> tuple[Sequence[Statement], Inference]:
        options = [(each.statement,) for each in self._usable[:_JUDGED]] + [tuple(evidence.statements)]
        judged = []
        for quotes in dict.fromkeys(options):
            judged.append((quotes, self._infer(quotes, claim)))
            if judged[-1][1].entails > _SURE_LOG_ODDS:
                break
        # The checker does not see that "quarterly" is "at least annually".
        if (at_all := _FREQUENCY.sub("", claim)) != claim and judged[-1][1].entails <= _SURE_LOG_ODDS:
            often = [each.statement for each in self._usable[:_JUDGED] if _is_often_enough(claim, each.statement)]
            judged += [((each,), self._infer([each], at_all)) for each in often[:1]]
        quotes, inference = max(judged, key=lambda entry: entry[1].entails)
        # No other sentence outweighs a denial in the closest.
        if denies(self._usable[0].statement.excerpt.plain) and not denies(claim):
            inference = inference._replace(contradicts=max(inference.contradicts, judged[0][1].contradicts))
        # Short of a sure entailment, each thing that the claim joins needs its own words among the quotes.
        needs_cover = inference.entails < _SURE_LOG_ODDS and conjuncts_of(claim)
        return [*dict.fromkeys([*quotes, *evidence.statements])] if needs_cover else quotes, inference

    def _signals(self, claim: str, evidence: Evidence, inference: Inference) -> Signals:
        weights = np.array([specificity(self.models.checker, word) for word in evidence.words] or [1])
        in_best, in_quotes, _ = (evidence.matches if evidence.words else np.zeros((1, 3))).T
        signals = {
            "entails": inference.entails,
            "contradicts": inference.contradicts,
            "logit": max(each.match.logit for each in self._usable),
            "passage_logit": max(each.statement.hit.logit for each in self._usable),
            "passage_cosine": max(each.statement.hit.cosine for each in self._usable),
            "best_share": weights @ in_best / weights.sum(),
            "unquoted": weights @ (1 - in_quotes),
            "length": len(evidence.words),
            "polarity_differs": denies(self._usable[0].statement.excerpt.plain) != denies(claim),
        }
        return {name: float(value) for name, value in signals.items()}


def leans_against(signals: Signals) -> bool:
    """Such quotes never give a "Yes", however close their topic is. Only they allow a "No"."""
    is_negated_copy = signals["polarity_differs"] and signals["best_share"] > _ALL_ITS_WORDS
    return signals["contradicts"] > 0 or signals["entails"] < (0 if is_negated_copy else -_SURE_LOG_ODDS)


def rules_out_yes(signals: Signals) -> bool:
    return leans_against(signals) or signals["contradicts"] > -_ROUNDING


def unsaid_conjuncts(models: LocalModels, claim: str, quotes: Sequence[Statement]) -> list[str]:
    """Of the things that the claim joins with "and", those that the quotes do not touch."""
    if not conjuncts_of(claim):
        return []
    return [conjunct.text for conjunct in _lacking(claim, EvidenceFinder(models.embedder, quotes).find(claim))]


def _lacking(claim: str, evidence: Evidence) -> list[Conjunct]:
    matches = dict(zip(evidence.words, evidence.matches[:, 1], strict=True))
    conjuncts = conjuncts_of(claim)

    def is_said(conjunct: Conjunct) -> bool:
        shared = {word for other in conjuncts if other is not conjunct for word in content_words(other.text)}
        own = [matches.get(word, 1) for word in content_words(conjunct.text) if word not in shared]
        return not own or sum(own) / len(own) >= _CONJUNCT_MATCH

    return [conjunct for conjunct in conjuncts if not is_said(conjunct)]


def cuts() -> list[list[float]]:
    curve: list[list[float]] = fitted()["cuts"]
    return curve


@cache
def fitted() -> Any:
    """`benchmarks/fit_assurance.py` writes the curves and the cuts."""
    return json.loads(files("citewell.confidence").joinpath("rows.json").read_bytes())
