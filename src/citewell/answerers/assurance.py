"""The "Yes" to a questionnaire's "Do you …?", which is seldom in the documents' words, or in one sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from citewell.answerers.candidate import Candidate, QuotedClaim, Task
from citewell.confidence.scores import Signals, chance_from, fitted
from citewell.documents.excerpt import Excerpt
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.evidence.particulars import missing_particular
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.evidence.supports import specificity
from citewell.language.conjuncts import Conjunct, conjuncts_of
from citewell.language.parties import as_the_company
from citewell.language.quantities import frequencies, meets_bound, unmet_frequency
from citewell.language.restating import restated
from citewell.language.words import as_sentence, content_words, denies, stems, words
from citewell.models.local import Inference, LocalModels
from citewell.retrieval.ranking import Match, match_texts
from citewell.retrieval.search import best_first

_PASSAGES_SEARCHED = 9
_RANKED, _COVERING, _JUDGED, _MOST_QUOTES = 18, 8, 3, 3
_CONJUNCT_MATCH = 0.35
_ALL_ITS_WORDS = 0.9
_SURE_LOG_ODDS = 3.0
# About the most that 8-bit weights move the checker's logits. It must not turn a contradiction into a "Yes".
_ROUNDING = 0.5
_MENTIONS = re.compile(r"\b(?:glossary|definitions|bibliography|further reading|see also)\b", re.IGNORECASE)
_BARE_NO = re.compile(r"(?:A\w*[:.] )?No\W*")
_FREQUENCY = re.compile(r" (?:at least (?:annually|yearly|quarterly|monthly|weekly)|annually|yearly)\b")
_TITLE = re.compile(r"(?:(?:[A-Z][\w'’-]*|and|of|to|for|the|by|on),? )*[A-Z][\w'’-]*\.")
# "A documented and currently implemented process" asks one thing, not two.
_FORMAL = r"(?:(?:currently|well|formally)[ -])?(?:documented|implemented|established|followed|formal|written)"
_FORMALITIES = re.compile(rf"(?:,? that (?:is|are))? {_FORMAL},? and {_FORMAL},?|^\w+ (?:ensure|make sure) that ")


def asserts(sentence: Excerpt) -> bool:
    """A question, a glossary entry or a title only mentions its subject. A bare "No" denies what stands before it."""
    is_mention = (
        sentence.plain.endswith("?") or sentence.is_fragment or _MENTIONS.search("".join(sentence.headings[-1:]))
    )
    return sentence.state == "yes" and not (is_mention or _BARE_NO.fullmatch(sentence.sentence))


def says_something(statement: Statement) -> bool:
    """A lead-in is quoted with its items, and "Step 1." or a paragraph's run-in title not at all."""
    quote = statement.quote
    is_title = quote.next_sentence and _TITLE.fullmatch(statement.text)
    return asserts(quote) and not (is_title or statement.text.endswith(":")) and len(words(quote.plain)) > 2


class Assurer:
    """`closest` are the sentences that might answer, best first. Those that apply are `usable`."""

    def __init__(self, task: Task) -> None:
        self._task, self._models, asked = task, task.models, stems(task.question.text)
        passages = best_first([*task.passages, *task.earlier])[:_PASSAGES_SEARCHED]
        found = [*filter(says_something, statements_in(passages))]
        found = sorted(found, key=lambda each: -len(asked & each.terms) - len(asked & stems(each.text)))[:_RANKED]
        matches = match_texts(task.models, task.question.text, [each.in_setting for each in found])
        self.closest: dict[Statement, Match] = dict(sorted(zip(found, matches, strict=True), key=lambda x: -x[1].merit))
        self.usable = [each for each in self.closest if not task.inquiry.objection(each.quote)][:_COVERING]

    def candidates(self) -> list[Candidate]:
        """The closest sentence comes along even if it does not apply, so that the check can say why."""
        barred = [_as_yes([each]) for each in [*self.closest][:1] if each not in self.usable]
        return [*barred, self._assurance()] if self.usable else barred

    def _assurance(self) -> Candidate:
        """What the quotes leave out is named among its gaps. Its score is then that of the rest."""
        claim = as_sentence(_FORMALITIES.sub("", restated(self._task.question)))
        evidence, quotes, inference = self._support_for(claim)
        lacking = _lacking(claim, evidence) if inference.entails < _SURE_LOG_ODDS else []
        gaps = [conjunct.text for conjunct in lacking]
        if lacking:
            claim = lacking[0].without
            for conjunct in conjuncts_of(claim):
                claim = conjunct.without if conjunct.text in gaps[1:] and conjunct.text in claim else claim
            evidence, quotes, inference = self._support_for(claim)
        signals, said = self._signals(claim, evidence, quotes, inference), premise_of(quotes)
        particular = None if " or " in claim else missing_particular(claim, said, said, self._models.checker)
        gaps += [particular.text] if particular and not meets_bound(claim, particular.text, said) else []
        gaps += filter(None, [unmet_frequency(claim, said)])
        score = 0 if rules_out_yes(signals) else chance_from(fitted("rows")["model"], signals)
        return replace(_as_yes(quotes), score=score, signals=signals, gaps=gaps)

    def _support_for(self, claim: str) -> tuple[Evidence, Sequence[Statement], Inference]:
        evidence, judged = self._evidence(claim), []
        for quotes in dict.fromkeys([*((each,) for each in self.usable[:_JUDGED]), tuple(evidence.statements)]):
            judged.append((quotes, self._infer(quotes, claim)))
            if judged[-1][1].entails > _SURE_LOG_ODDS:
                break
        # The checker does not see that "quarterly" is "at least annually".
        if (at_all := _FREQUENCY.sub("", claim)) != claim and judged[-1][1].entails <= _SURE_LOG_ODDS:
            often = [
                each
                for each in self.usable[:_JUDGED]
                if frequencies(each.text) and not unmet_frequency(claim, each.text)
            ]
            judged += [((each,), self._infer([each], at_all)) for each in often[:1]]
        quotes, inference = max(judged, key=lambda entry: entry[1].entails)
        # No other sentence outweighs a denial in the closest.
        if denies(self.usable[0].quote.plain) and not denies(claim):
            inference = inference._replace(contradicts=max(inference.contradicts, judged[0][1].contradicts))
        # Short of a sure entailment, each thing that the claim joins needs its own words among the quotes.
        needs_cover = inference.entails < _SURE_LOG_ODDS and conjuncts_of(claim)
        return evidence, [*dict.fromkeys([*quotes, *evidence.statements])] if needs_cover else quotes, inference

    def _evidence(self, claim: str) -> Evidence:
        """Sentences count together only if they are about one thing, or each gives a thing that the claim joins.

        Any others that share its words would make the checker find support where there is none.
        """
        evidence = _found(self._models, claim, self.usable)
        best, conjuncts = evidence.best, [stems(conjunct.text) for conjunct in conjuncts_of(claim)]

        def belongs(statement: Statement) -> bool:
            said = stems(statement.quote.plain)
            is_on_subject = stems(claim) & stems(best.quote.plain) & said and (
                statement.quote.key == best.quote.key or conjuncts
            )
            return bool(statement is best or is_on_subject or any(len(each) > 1 and each <= said for each in conjuncts))

        is_coherent = all(map(belongs, evidence.statements))
        return evidence if is_coherent else _found(self._models, claim, [*filter(belongs, self.usable)])

    def _infer(self, quotes: Sequence[Statement], claim: str) -> Inference:
        return self._models.checker.infer(as_the_company(premise_of(quotes)), as_the_company(claim))

    def _signals(self, claim: str, evidence: Evidence, quotes: Sequence[Statement], inference: Inference) -> Signals:
        weights = np.array([specificity(self._models.checker, word) for word in evidence.words] or [1])
        in_best, in_quotes, _ = (evidence.matches if evidence.words else np.zeros((1, 3))).T
        signals = {
            "support": inference.entails,
            "opposition": inference.contradicts,
            "logit": max(self.closest[each].logit for each in self.usable),
            "own_cosine": max(self.closest[each].cosine for each in quotes),
            "passage_logit": max(each.quote.logit for each in self.usable),
            "passage_cosine": max(each.quote.cosine for each in self.usable),
            "best_share": float(weights @ in_best / weights.sum()),
            "unquoted": float(weights @ (1 - in_quotes)),
            "length": len(evidence.words),
            "polarity_differs": denies(self.usable[0].quote.plain) != denies(claim),
        }
        if not leans_against(signals):
            signals["passage_support"] = self._infer(statements_in([quotes[0].quote.whole]), claim).entails
        return signals


def leans_against(signals: Signals) -> bool:
    """Such quotes never give a "Yes", however close their topic is. Only they allow a "No"."""
    is_negated_copy = signals["polarity_differs"] and signals["best_share"] > _ALL_ITS_WORDS
    return signals["opposition"] > 0 or signals["support"] < (0 if is_negated_copy else -_SURE_LOG_ODDS)


def rules_out_yes(signals: Signals) -> bool:
    return leans_against(signals) or signals["opposition"] > -_ROUNDING


def unsaid_conjuncts(models: LocalModels, claim: str, quotes: Sequence[Statement]) -> list[str]:
    """Of the things that the claim joins with "and", those that the quotes do not touch."""
    return (
        [each.text for each in _lacking(claim, _found(models, claim, quotes, len(quotes)))]
        if conjuncts_of(claim)
        else []
    )


def _found(models: LocalModels, claim: str, statements: Sequence[Statement], most: int = _MOST_QUOTES) -> Evidence:
    evidence = EvidenceFinder(models.embedder, statements, most).find(claim)
    assert evidence
    return evidence


def _lacking(claim: str, evidence: Evidence) -> list[Conjunct]:
    matches, conjuncts = dict(zip(evidence.words, evidence.matches[:, 1], strict=True)), conjuncts_of(claim)

    def is_said(conjunct: Conjunct) -> bool:
        shared = {word for other in conjuncts if other is not conjunct for word in content_words(other.text)}
        own = [matches.get(word, 1) for word in content_words(conjunct.text) if word not in shared]
        return not own or sum(own) / len(own) >= _CONJUNCT_MATCH

    return [conjunct for conjunct in conjuncts if not is_said(conjunct)]


def _as_yes(statements: Sequence[Statement]) -> Candidate:
    claims = [QuotedClaim(each.quote.plain.rstrip(".;,: ") + ".", [each.quote]) for each in statements]
    return Candidate("assurance", claims, group="row", yes_no="yes")
