"""Whether quotes support a claim. No chat model takes part, so no text can talk its way past."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from citewell.confidence.scores import Signals, chance_from, fitted
from citewell.documents.excerpt import Excerpt
from citewell.domain import Label, YesNo
from citewell.evidence.applies import Inquiry
from citewell.evidence.claims import Assertion
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.evidence.particulars import missing_particular
from citewell.evidence.statements import Statement, premise_of
from citewell.language.foreign import is_foreign
from citewell.language.quantities import in_another_unit
from citewell.language.question import Question
from citewell.language.restating import negated, restated
from citewell.language.words import stem
from citewell.models.local import Checker, Inference, LocalModels

_SAYS_MOST = 0.7
_SURE_LOG_ODDS, _CERTAIN_LOG_ODDS = 2.0, 4.0
_DENIAL_LOG_ODDS = 3.0
_NEARLY_ALL = 0.75
_DOUBT_LOG_ODDS = -1.0
_FEW_CLAIMS, _FEW_WORDS, _SHORT_CLAIM_WORDS = 3, 10, 6
_CLEAR_LAG = 0.4
_SAME_SUBJECT = 0.5
_LONGEST_CLAIM = 1_200
# The logarithms of the vocabulary ranks between which a word goes from weightless to wholly specific.
_COMMON, _RARE = 5.5, 9.5
_LEAST_WEIGHT = 0.15
_A_WORD_UNSOURCED = 0.05


@dataclass(frozen=True)
class Ruling:
    """`evidence` supports the claim or contradicts it. `reason` says why it is not supported.

    A writer's claim has the `quotes` that it cites, any `working` of its figures, and any `doubt` for a validator.
    """

    claim: Assertion
    label: Label
    chance: float
    reason: str | None = None
    evidence: Sequence[Statement] = ()
    signals: Signals = field(default_factory=dict)
    quotes: Sequence[Excerpt] = ()
    working: str = ""
    doubt: str | None = None

    @property
    def shown(self) -> str:
        return f"{self.claim.bare.removesuffix('.')} ({self.working})." if self.working else self.claim.bare


class ClaimChecker:
    """Holds claims to one set of statements. A draft can be written again, so it needs a higher score."""

    def __init__(
        self, models: LocalModels, statements: Sequence[Statement], purpose: Literal["verify", "draft"]
    ) -> None:
        self._checker = models.checker
        self._finder = EvidenceFinder(models.embedder, statements)
        self._threshold = fitted("claims")["thresholds"][purpose]

    def rule(self, claim: Assertion, inquiry: Inquiry, claims_in_text: int) -> Ruling | None:
        """Only statements that apply count. None for a title that holds nothing to dispute."""
        inquiry = replace(inquiry, claim=claim.statement)
        ruling = self._rule(claim, inquiry, claims_in_text)
        if ruling and ruling.label != "supported":
            closest = [self._finder.statements[at] for at in self._finder.closest(claim.statement)[:1]]
            if objection := closest and inquiry.objection(closest[0].quote):
                return Ruling(claim, "not_found", 0, f"the closest text {objection}")
        return ruling

    def _rule(self, claim: Assertion, inquiry: Inquiry, claims_in_text: int) -> Ruling | None:
        said = claim.statement
        if (copied := self._finder.copy_of(said)) and not inquiry.objection(copied.quote):
            return Ruling(claim, "supported", 1, evidence=[copied])
        if is_foreign(said):
            return Ruling(claim, "not_found", 0, "the English models cannot judge this language")
        if len(said) > _LONGEST_CLAIM:
            return Ruling(claim, "not_found", 0, "it is too long to check as one sentence")
        evidence = self._finder.find(said, lambda statement: not inquiry.objection(statement.quote))
        if evidence is None:
            return None if claim.is_label else Ruling(claim, "not_found", 0, "there is no text to hold it to")
        if is_foreign(evidence.best.text):
            return Ruling(claim, "not_found", 0, "the English models cannot judge its source's language")
        if claim.is_label:
            missing = self._missing_particular(said, evidence.statements)
            return Ruling(claim, "not_found", 0, missing) if missing else None
        quoted, inference = self._infer(said, evidence)
        missing = self._missing_particular(said, quoted)
        is_short = len(evidence.words) <= _FEW_WORDS
        is_misplaced = is_short and evidence.figure_lag > _CLEAR_LAG and inference.entails < _CERTAIN_LOG_ODDS
        # In a long text, short sentences lean on their neighbours, and mere doubt about one means less.
        is_doubted = is_short and claims_in_text <= _FEW_CLAIMS and inference.entails < _DOUBT_LOG_ODDS
        is_barred = missing or is_misplaced or is_doubted or _is_flatly_denied(evidence, inference)
        signals = {} if is_barred else self._signals(said, evidence, inference)
        chance = 0 if is_barred else chance_from(fitted("claims")["model"], signals)
        if chance >= self._threshold:
            return Ruling(claim, "supported", chance, evidence=quoted, signals=signals)
        if (inference.contradicts > 0 or is_misplaced) and evidence.share_said(together=True) >= _SAME_SUBJECT:
            return Ruling(claim, "contradicted", chance, missing or "the source says otherwise", quoted, signals)
        return Ruling(claim, "not_found", chance, missing or "the sources do not say all of this", signals=signals)

    def _infer(self, said: str, evidence: Evidence) -> tuple[list[Statement], Inference]:
        """One statement that says it all is the shorter quote, and the quicker check."""
        best = [evidence.best]
        if evidence.statements == best or evidence.share_said() <= _SAYS_MOST:
            return evidence.statements, self._checker.infer(premise_of(evidence.statements), said)
        alone = self._checker.infer(premise_of(best), said)
        lacks_a_word = (evidence.matches[:, 1] - evidence.matches[:, 0]).max() > _SAYS_MOST
        if alone.entails > _SURE_LOG_ODDS and not lacks_a_word and not self._missing_particular(said, best):
            return best, alone
        together = self._checker.infer(premise_of(evidence.statements), said)
        return evidence.statements, Inference(
            max(alone.entails, together.entails), min(alone.contradicts, together.contradicts)
        )

    def _missing_particular(self, said: str, quoted: Sequence[Statement]) -> str | None:
        missing = missing_particular(said, premise_of(quoted), self._finder.whole_text, self._checker)
        return missing.reason if missing else None

    def _signals(self, said: str, evidence: Evidence, inference: Inference) -> Signals:
        """Entailment alone lets added details through and balks at long sentences, so the wording is weighed too."""
        weights = np.array([specificity(self._checker, word) for word in evidence.words] or [1])
        in_best, in_quotes, in_sources = (evidence.matches if evidence.words else np.ones((1, 3))).T
        terms = [stem(word) for word in evidence.words]
        beside = [terms[max(at - 1, 0) : at] + terms[at + 1 : at + 2] for at in range(len(terms))]
        out_of_place = [
            bool(others) and not any(self._finder.are_near(term, other) for other in others)
            for term, others in zip(terms, beside, strict=True)
        ]
        doubt = -inference.entails
        unsourced_share = weights @ (1 - in_sources) / weights.sum()
        brevity = _SHORT_CLAIM_WORDS / max(len(terms), _SHORT_CLAIM_WORDS)
        signals = {
            **inference._asdict(),
            "cosine": evidence.cosine,
            "unsourced_share": unsourced_share,
            "unquoted": weights @ (1 - in_quotes),
            "out_of_place": weights @ (out_of_place or [False]),
            "leads_in": said.endswith(":"),
            # The checker's doubt counts for most where its task is easy: a short claim, or one close to its quote.
            "short_doubt": np.clip(doubt, -3, 5) * brevity,
            "added_detail": np.clip(doubt - 4, 0, 4) * brevity**2 * (unsourced_share > _A_WORD_UNSOURCED),
            "close_doubt": np.clip(doubt, 0, 5) * in_best.mean() ** 3,
        }
        return {name: float(value) for name, value in signals.items()}


def _is_flatly_denied(evidence: Evidence, inference: Inference) -> bool:
    """The checker also "contradicts" what is only unrelated, so the more words match, the less it need be sure."""
    said = evidence.share_said()
    return said > _SAME_SUBJECT and inference.contradicts > (0 if said > _NEARLY_ALL else _DENIAL_LOG_ODDS)


def specificity(checker: Checker, word: str) -> float:
    pieces, rank = (-value for value in checker.commonness(word))
    return 1 if pieces > 1 else min(max((math.log(max(rank, 1)) - _COMMON) / (_RARE - _COMMON), _LEAST_WEIGHT), 1)


def unsupported_figure(question: Question, yes_no: YesNo | None, quoted: str) -> str | None:
    """The checker takes "5 GB" for "5 TB". Only a "No" may rest on the question's figure in another unit."""
    figure = None if yes_no == "no" else in_another_unit(question.clause, quoted)
    return f'the quote does not give "{figure.text}"' if figure else None


def verdict_from(checker: Checker, question: Question, supported: Sequence[Ruling]) -> YesNo | None:
    """A "Yes" or a "No" is a claim too: it must follow from the claims that are supported."""
    said = " ".join(ruling.claim.statement for ruling in supported)
    quoted = premise_of([statement for ruling in supported for statement in ruling.evidence])
    inference = checker.infer(said, restated(question))
    if inference.entails <= 0 and (inference.contradicts > 0 or checker.infer(said, negated(question)).entails > 0):
        return "no"
    is_entailed = inference.entails > 0 or checker.infer(quoted, restated(question)).entails > 0
    return "yes" if is_entailed and not unsupported_figure(question, "yes", quoted) else None
