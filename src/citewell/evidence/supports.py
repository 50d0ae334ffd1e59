"""Holds claims to their sources. No chat model takes part, so no text can talk its way past."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from citewell.confidence.curves import Signals, chance_from
from citewell.domain import Label
from citewell.evidence.claims import Assertion
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.evidence.particulars import missing_particular, respelled
from citewell.evidence.signals import support_signals
from citewell.evidence.statements import Statement, premise_of
from citewell.language.foreign import is_foreign
from citewell.language.words import stem
from citewell.models.local import Inference, LocalModels

# A draft can be written again, so it is held to a higher cut than a finished text is.
Purpose = Literal["verify", "draft"]

_SAYS_MOST = 0.7
_SURE_LOG_ODDS, _CERTAIN_LOG_ODDS = 2.0, 4.0
_DENIAL_LOG_ODDS = 3.0
_NEARLY_ALL = 0.75
_DOUBT_LOG_ODDS = -1.0
_FEW_CLAIMS, _FEW_WORDS = 3, 10
_CLEAR_LAG = 0.4
_SAME_SUBJECT = 0.5
_SAME_SENTENCE_COSINE = 0.7
_SUBJECT_WORD_MATCH = 0.7
_LONGEST_CLAIM = 1_200


@dataclass(frozen=True)
class Ruling:
    """`evidence` supports the claim or contradicts it. `reason` says why it is not supported."""

    claim: Assertion
    label: Label
    chance: float
    reason: str | None = None
    evidence: Sequence[Statement] = ()
    signals: Signals = field(default_factory=dict)


class ClaimChecker:
    """Checks claims against one set of statements."""

    def __init__(self, models: LocalModels, statements: Sequence[Statement], purpose: Purpose) -> None:
        self._models = models
        self._statements = [statement for statement in statements if not statement.is_order]
        self._purpose = purpose
        self._finder = EvidenceFinder(models.embedder, self._statements)

    def rule(self, claim: Assertion, claims_in_text: int) -> Ruling | None:
        """None for a title that holds nothing to dispute."""
        said = claim.statement
        if not self._statements:
            return None if claim.is_label else Ruling(claim, "not_found", 0, "there is no text to hold it to")
        if copied := self._finder.copy_of(said):
            return Ruling(claim, "supported", 1, evidence=[copied])
        if is_foreign(said):
            return Ruling(claim, "not_found", 0, "the English models cannot judge this language")
        if len(said) > _LONGEST_CLAIM:
            return Ruling(claim, "not_found", 0, "it is too long to check as one sentence")
        evidence = self._finder.find(said)
        if is_foreign(evidence.best.text):
            return Ruling(claim, "not_found", 0, "the English models cannot judge its source's language")
        if claim.is_label:
            missing = self._missing_particular(said, evidence.statements)
            return Ruling(claim, "not_found", 0, missing) if missing else None
        quoted, inference = self._infer(said, evidence)
        signals = support_signals(said, evidence, inference, self._finder, self._models.checker)
        missing = self._missing_particular(said, quoted)
        is_short = len(evidence.words) <= _FEW_WORDS
        is_misplaced = is_short and evidence.figure_lag > _CLEAR_LAG and inference.entails < _CERTAIN_LOG_ODDS
        # In a long text, short sentences lean on their neighbours, and mere doubt about one means less.
        is_doubted = is_short and claims_in_text <= _FEW_CLAIMS and inference.entails < _DOUBT_LOG_ODDS
        is_barred = missing or is_misplaced or is_doubted or _is_flatly_denied(evidence, inference)
        chance = 0 if is_barred else chance_from(fitted()["model"], signals)
        measured = {} if is_barred else signals
        if chance >= fitted()["cuts"][self._purpose]:
            return Ruling(claim, "supported", chance, evidence=quoted, signals=measured)
        if (inference.contradicts > 0 or is_misplaced) and evidence.share_said(together=True) >= _SAME_SUBJECT:
            return Ruling(claim, "contradicted", chance, missing or "the source says otherwise", quoted, measured)
        return Ruling(claim, "not_found", chance, missing or "the sources do not say all of this", signals=measured)

    def rival(self, ruling: Ruling, subject: Iterable[str]) -> Statement | None:
        """A statement, of those given, that says something else about a supported claim's very subject."""
        said = ruling.claim.statement
        if not self._statements or is_foreign(said):
            return None
        evidence = self._finder.find(said)
        matches = {stem(word): match for word, match in zip(evidence.words, evidence.matches[:, 0], strict=True)}
        on_subject = all(matches.get(word, 1) >= _SUBJECT_WORD_MATCH for word in subject)
        if not on_subject or evidence.cosine < _SAME_SENTENCE_COSINE:
            return None
        other, own = premise_of([evidence.best]), premise_of(ruling.evidence)
        pairs = (other, said), (own, evidence.best.text)
        disagree = all(self._models.checker.infer(*pair).contradicts > _SURE_LOG_ODDS for pair in pairs)
        return evidence.best if disagree else None

    def _infer(self, said: str, evidence: Evidence) -> tuple[list[Statement], Inference]:
        """One statement that says it all is the shorter quote, and the quicker check."""
        best = [evidence.best]

        def infer(premise: str, said: str) -> Inference:
            return self._models.checker.infer(premise, respelled(said))

        if evidence.statements == best or evidence.share_said() <= _SAYS_MOST:
            return evidence.statements, infer(premise_of(evidence.statements), said)
        alone = infer(premise_of(best), said)
        lacks_a_word = (evidence.matches[:, 1] - evidence.matches[:, 0]).max() > _SAYS_MOST
        if alone.entails > _SURE_LOG_ODDS and not lacks_a_word and not self._missing_particular(said, best):
            return best, alone
        together = infer(premise_of(evidence.statements), said)
        return evidence.statements, Inference(
            max(alone.entails, together.entails), min(alone.contradicts, together.contradicts)
        )

    def _missing_particular(self, said: str, quoted: Sequence[Statement]) -> str | None:
        terms = {term for statement in quoted for term in statement.terms}
        missing = missing_particular(said, terms, self._finder.whole_text, self._models.checker)
        return missing.reason if missing else None


def _is_flatly_denied(evidence: Evidence, inference: Inference) -> bool:
    """The checker also "contradicts" what is only unrelated, so the more words match, the less it need be sure."""
    said = evidence.share_said()
    return said > _SAME_SUBJECT and inference.contradicts > (0 if said > _NEARLY_ALL else _DENIAL_LOG_ODDS)


@cache
def fitted() -> Any:
    """`benchmarks/fit_support.py` writes the curves and the cuts."""
    return json.loads(files("citewell.confidence").joinpath("claims.json").read_bytes())
