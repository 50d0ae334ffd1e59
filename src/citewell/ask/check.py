"""The answer check. Of any candidate: does it apply, is it supported, is it contradicted, and is it sure enough?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.answerers.candidate import Candidate, QuotedClaim, Task, candidates_for
from citewell.ask.check_draft import DraftCheck
from citewell.ask.decision import Decision, passed
from citewell.ask.rivals import among_rivals
from citewell.confidence.thresholds import BELOW_HIGH, DEFAULT_THRESHOLD, Threshold
from citewell.errors import UnreadableReplyError
from citewell.evidence.applies import exception_after, gives_orders
from citewell.evidence.drafts import Failure
from citewell.evidence.notes import as_a_note
from citewell.evidence.relevance import relevant
from citewell.evidence.supports import unsupported_figure
from citewell.evidence.validator import ToJudge, Validator
from citewell.models.runtime import Embed


@dataclass(frozen=True)
class Check:
    """Of the documents' own words, a `validator` sees only what has passed, and can only turn it down."""

    task: Task
    threshold: Threshold = DEFAULT_THRESHOLD
    validator: Validator | None = None
    multilingual: Embed | None = None
    is_last_attempt: bool = True
    is_retry: bool = False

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
        if isinstance(outcome := among_rivals(self.task, best, candidates), Decision):
            return outcome
        best = outcome
        if best.score and best.group != "written" and self.is_retry:
            best = replace(best, score=min(best.score, BELOW_HIGH))
        score = "" if best.score is None else f" ({self._threshold_for(best).described(best.group, best.score)})"
        if not self._is_sure(best):
            return Decision("unsure", f"too little support{score}")
        best = replace(best, claims=[*map(_with_exception, best.claims)]) if self.task.mode == "extract" else best
        if self.task.brief and self.task.mode == "extract":
            best = replace(best, claims=[each._replace(text=as_a_note(each.text)) for each in best.claims])
        if not self.validator or best.gaps:
            return passed(best, f"supported {'in part' if best.gaps else 'and on the point'}{score}")
        if best.quotes:
            passages, claims = [quote.whole for quote in best.quotes], [ToJudge(best.text, best.quotes)]
            judgement = self.validator.judge(self.task.asked, claims, passages, {"yes_no": best.yes_no})
        else:
            judgement = self.validator.assess(self.task.asked, best.text)
        if all(judgement.grounded) and judgement.addresses_question:
            return passed(best, judgement.remarks or f"the validator accepts it{score}")
        failures = [Failure(best.text, judgement.remarks or "not correct")]
        return Decision("unsupported", f"the validator turned it down: {failures[0].reason}", failures=failures)

    def _on_draft(self, written: Candidate) -> Decision:
        assert written.draft and self.validator
        check = DraftCheck(self.task, self.validator, self.multilingual, self.is_last_attempt, self._local_decision)
        decision = check.decide(written, written.draft)
        # The threshold comes last and causes no retry, so that one run shows what every threshold would give.
        if decision.candidate and not self._is_sure(decision.candidate):
            return Decision("unsure", "too weak for the error rate asked for", failures=decision.failures)
        return decision

    def _local_decision(self) -> Decision:
        """It is from all that was found, whatever its grade, so that a grader cannot hide a rival."""
        found = self.task.inquiry.nearby
        passages = relevant(self.task.question, found, found)
        task = replace(self.task, mode="extract", passages=passages, earlier=(), writer=None)
        return Check(task).decide(candidates_for(task))

    def _threshold_for(self, candidate: Candidate) -> Threshold:
        """A partial answer is only reported, so a strict rate need not hide it."""
        return DEFAULT_THRESHOLD if candidate.gaps else self.threshold

    def _is_sure(self, candidate: Candidate) -> bool:
        return candidate.score is None or self._threshold_for(candidate).passes(candidate.group, candidate.score)


def _with_exception(claim: QuotedClaim) -> QuotedClaim:
    """An exception further on in the paragraph belongs to the answer."""
    *others, last = claim.quotes
    if not (exception := exception_after(last)):
        return claim
    whole = last.narrowed((last.start, exception.end))
    return QuotedClaim(f"{claim.text.rstrip('.')}. {exception.sentence}", [*others, whole])
