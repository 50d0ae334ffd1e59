"""The answer check. Of any candidate: does it apply, is it supported, is it contradicted, and is it sure enough?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewell.answerers.candidate import Candidate, QuotedClaim, Task
from citewell.answerers.chat import Validator
from citewell.answerers.written import as_ruled
from citewell.confidence.thresholds import DEFAULT_THRESHOLD, Threshold
from citewell.documents.excerpt import Excerpt
from citewell.errors import UnreadableReplyError
from citewell.evidence.applies import exception_after, gives_orders
from citewell.evidence.conflicts import Account, answers_conflict, conflict_over, values_differ
from citewell.evidence.drafts import Failure, passed_and_failed, rule_on_draft
from citewell.evidence.statements import statements_in
from citewell.evidence.supports import Ruling, unsupported_figure
from citewell.language.words import counted
from citewell.models.runtime import Embed

_ALWAYS_COMPARED = 3

Conclusion = Literal[
    "passed",
    "no_candidate",
    "does_not_apply",
    "unsupported",
    "contradicted",
    "ambiguous",
    "unsure",
    "off_point",
    "unchecked",
]


@dataclass(frozen=True)
class Decision:
    """`candidate` may reach the user. If some sentences failed, it holds those that passed, as a fallback.

    `conflict` holds the quotes that disagree. `missing` is what the validator found unanswered.
    """

    conclusion: Conclusion
    remark: str
    candidate: Candidate | None = None
    failures: Sequence[Failure] = ()
    conflict: Sequence[Excerpt] = ()
    missing: str = ""


@dataclass(frozen=True)
class Check:
    """A `validator` sees only what applies and is supported, and can only turn it down."""

    task: Task
    threshold: Threshold = DEFAULT_THRESHOLD
    validator: Validator | None = None
    multilingual: Embed | None = None
    is_last_attempt: bool = True

    def decide(self, candidates: Sequence[Candidate]) -> Decision:
        objections = [*map(self._objection, candidates)]
        applying = [each for each, objection in zip(candidates, objections, strict=True) if not objection]
        try:
            decision = self._on_draft(applying[0]) if applying and applying[0].draft else self._on_best_of(applying)
        except UnreadableReplyError as exc:
            return Decision("unchecked", f"A check could not run. {exc}")
        if decision.conclusion in ("no_candidate", "unsure") and any(objections[:1]):
            return Decision("does_not_apply", f"the closest text {objections[0]}")
        return decision

    def _objection(self, candidate: Candidate) -> str | None:
        if self.task.mode == "clause":  # what a clause says can be asked, whether or not it is in force
            return "gives orders to an AI" if gives_orders(self.task.inquiry, candidate.quote) else None
        return self.task.objection_to(candidate)

    def _on_best_of(self, candidates: Sequence[Candidate]) -> Decision:
        """The documents' own words are supported as they stand, so the score says how well they answer."""
        best = max(candidates, key=lambda each: (self._is_sure(each), each.score or 0), default=None)
        if best is None or best.score == 0:
            return Decision("no_candidate", "the writer does not know" if self.task.writer else "no passage answers it")
        if why_not := unsupported_figure(self.task.question, best.yes_no, " ".join(each.plain for each in best.quotes)):
            return Decision("unsupported", why_not)
        if rival := next((each for each in candidates if each is not best and self._are_rivals(best, each)), None):
            if best.kind == rival.kind == "cell":
                return Decision("ambiguous", "several rows fit, and they differ", conflict=[best.quote, rival.quote])
            return _contradicted([best.quote, rival.quote])
        score = "" if best.score is None else f" ({self._threshold_for(best).described(best.group, best.score)})"
        if not self._is_sure(best):
            return Decision("unsure", f"too little support{score}")
        best = replace(best, claims=[*map(_with_exception, best.claims)]) if self.task.mode == "extract" else best
        if not self.validator or best.gaps:
            return _passed(best, f"supported {'in part' if best.gaps else 'and on the point'}{score}")
        judgement = self.validator.judge(self.task.asked, [(best.text, best.quotes)], best.yes_no)
        if all(judgement.grounded) and judgement.addresses_question:
            return _passed(best, judgement.remarks or f"the validator accepts it{score}")
        failures = [Failure(best.text, judgement.remarks or "not correct")]
        return Decision("unsupported", f"the validator turned it down: {failures[0].reason}", failures=failures)

    def _are_rivals(self, one: Candidate, other: Candidate) -> bool:
        if one.kind == other.kind == "cell":
            return True
        # A cell is found by its very name, so any credible value that differs from it is about the same thing.
        if "cell" in (one.kind, other.kind):
            is_credible = all(
                each.value and DEFAULT_THRESHOLD.passes(each.group, each.score or 0) for each in (one, other)
            )
            return is_credible and values_differ(one.value, other.value)
        accounts = [
            Account(each.quote, each.value, each.yes_no, each.signals.get("margin", each.signals.get("support", 0)))
            for each in (one, other)
        ]
        return answers_conflict(self.task.models, self.task.question, *accounts)

    def _on_draft(self, written: Candidate) -> Decision:
        """A chat model's words are held to their passages, sentence by sentence."""
        assert written.draft
        models, inquiry = self.task.models, self.task.inquiry
        rulings = rule_on_draft(models, inquiry, written.draft, self.multilingual)
        # The best passages count whatever their grade, so that a grader cannot hide one side of a conflict.
        nearby = {each.key: each for each in [*written.draft.passages.values(), *inquiry.nearby[:_ALWAYS_COMPARED]]}
        if conflict := conflict_over(models, inquiry, passed_and_failed(rulings)[0], statements_in(nearby.values())):
            return _contradicted(conflict)
        return self._validated(written, rulings, may_judge_the_rest=self.is_last_attempt)

    def _validated(self, written: Candidate, rulings: Sequence[Ruling], *, may_judge_the_rest: bool) -> Decision:
        assert self.validator
        best = as_ruled(self.task, written, rulings)
        if best.failures and not best.claims:
            return _unsupported(best.failures)
        if not best.claims:
            return Decision("no_candidate", "the writer found no answer")
        claims = [(each.text, each.quotes) for each in best.claims]
        judgement = self.validator.judge(self.task.asked, claims, best.yes_no)
        if rejected := {each.text for each, holds in zip(best.claims, judgement.grounded, strict=True) if not holds}:
            reason = f"the validator: {judgement.remarks or 'not supported'}"
            rulings = [
                replace(each, label="not_found", reason=reason) if each.claim.bare in rejected else each
                for each in rulings
            ]
            if may_judge_the_rest:  # whether the rest answers on its own is a new question
                return self._validated(written, rulings, may_judge_the_rest=False)
            return _unsupported(passed_and_failed(rulings)[1])
        if not judgement.addresses_question:
            off_point = Decision("off_point", f"does not address the question: {judgement.remarks}")
            return replace(_unsupported(best.failures) if best.failures else off_point, missing=judgement.remarks)
        # The threshold comes last and causes no retry, so that one run shows what every threshold would give.
        if not self._is_sure(best):
            return Decision("unsure", "too weak for the error rate asked for", failures=best.failures)
        passed = _passed(best, judgement.remarks or f"{counted(len(best.claims), 'claim')} supported and on the point")
        return replace(_unsupported(best.failures), candidate=passed.candidate) if best.failures else passed

    def _threshold_for(self, candidate: Candidate) -> Threshold:
        """A partial answer is only reported, so a strict rate need not hide it."""
        return DEFAULT_THRESHOLD if candidate.gaps else self.threshold

    def _is_sure(self, candidate: Candidate) -> bool:
        return candidate.score is None or self._threshold_for(candidate).passes(candidate.group, candidate.score)


def _with_exception(claim: QuotedClaim) -> QuotedClaim:
    """An exception in the next sentence belongs to the answer."""
    *others, last = claim.quotes
    if exception := exception_after(last):
        whole = last.narrowed((last.start, exception.end))
        return QuotedClaim(f"{claim.text.rstrip('.')}. {exception.sentence}", [*others, whole])
    return claim


def _passed(candidate: Candidate, remark: str) -> Decision:
    return Decision("passed", remark, replace(candidate, remark=remark))


def _contradicted(quotes: Sequence[Excerpt]) -> Decision:
    sources = " and ".join(dict.fromkeys(quote.source for quote in quotes))
    return Decision("contradicted", f"two passages disagree, in {sources}", conflict=quotes)


def _unsupported(failures: Sequence[Failure]) -> Decision:
    """The failed sentences themselves are not repeated: remarks reach the user too."""
    remark = f"{counted(len(failures), 'sentence')} not supported ({failures[0].reason.rstrip('.')})"
    return Decision("unsupported", remark, failures=failures)
