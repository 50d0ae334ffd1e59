"""The answer check on a chat model's draft. Code rules out what is plainly wrong, and the validator judges the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from citewell.answerers.candidate import Candidate, QuotedClaim, Task
from citewell.ask.decision import Decision, contradicted, passed
from citewell.documents.excerpt import Excerpt
from citewell.evidence.alterations import belies
from citewell.evidence.conflicts import are_related, conflict_over
from citewell.evidence.drafts import Draft, Failure, passed_and_failed, rule_on_draft
from citewell.evidence.particulars import changed_particular
from citewell.evidence.statements import statements_in
from citewell.evidence.supports import Ruling, unsupported_figure, verdict_from
from citewell.evidence.validator import CARELESS, Judgement, ToJudge, Validator
from citewell.language.foreign import is_foreign
from citewell.language.words import counted, words
from citewell.models.runtime import Embed

_ALWAYS_COMPARED = 3
_IN_OWN_WORDS = "The checker reads only English, so this answer is in the document's own words."
_THE_REST = "the rest of the question"


@dataclass(frozen=True)
class DraftCheck:
    """`local_decision` gives what the local models alone would decide."""

    task: Task
    validator: Validator
    multilingual: Embed | None
    is_last_attempt: bool
    local_decision: Callable[[], Decision]

    def decide(self, written: Candidate, draft: Draft) -> Decision:
        models, inquiry = self.task.models, self.task.inquiry
        if self.validator.is_discredited:
            return self._without_a_validator(draft)
        if draft.conflict and are_related(models, draft.conflict):
            return contradicted(draft.conflict)
        rulings = rule_on_draft(models, inquiry, draft, self.multilingual)
        sound, failures = passed_and_failed(rulings)
        if failures and not (sound and self.is_last_attempt):  # no call is spent on what will be written again
            return _unsupported(failures)
        if not sound:
            return Decision("no_candidate", "the writer found no answer", missing=draft.missing)
        limit = self.task.brief and self.task.brief.limit
        if limit and not self.is_last_attempt and not limit.admits(text := self._as_ruled(written, rulings).text):
            return _unsupported([Failure(text, f"it is longer than the limit of {limit}")])
        if written.yes_no and belies(
            models.checker, inquiry.question, written.yes_no, [each.claim.bare for each in sound]
        ):
            return _unsupported([*failures, Failure(written.yes_no.capitalize(), "the claim says the opposite")])
        # The best passages count whatever their grade, so that a grader cannot hide one side of a conflict.
        nearby = {each.key: each.whole for each in [*self.task.passages, *inquiry.nearby[:_ALWAYS_COMPARED]]}
        rivals = conflict_over(models, inquiry, sound[:_ALWAYS_COMPARED], statements_in(nearby.values()))
        judgement = self._judged(written, draft, sound, rivals)
        if judgement.is_careless:
            return replace(contradicted(rivals), warnings=[CARELESS]) if rivals else self._without_a_validator(draft)
        if judgement.conflict:
            doubted = Decision("unsure", "the validator holds that another passage speaks against it")
            return contradicted(judgement.conflict) if are_related(models, judgement.conflict) else doubted
        rejected = [each for each, holds in zip(sound, judgement.grounded, strict=True) if not holds]
        reason = f"the validator: {judgement.remarks or 'not supported'}"
        rulings = [replace(each, label="not_found", reason=reason) if each in rejected else each for each in rulings]
        return self._concluded(self._as_ruled(written, rulings), draft, judgement)

    def _judged(
        self, written: Candidate, draft: Draft, sound: Sequence[Ruling], rivals: Sequence[Excerpt]
    ) -> Judgement:
        doubts = [f'{each.source} may disagree: "{each.plain}"' for each in rivals[1:]]
        if written.yes_no and (verdict := self._local_verdict(sound)) and verdict != written.yes_no:
            doubts.append(f'the claims may mean "{verdict}"')
        # A claim that reports a plan as a plan is true, and yet is no ground for a verdict on what is so today.
        if written.yes_no and not any(each.doubt for each in sound):
            objections = [self.task.inquiry.objection(each.quote) for ruling in sound for each in ruling.evidence]
            if all(objections):
                doubts.append(f'its quote {objections[0]}, and so may settle neither "yes" nor "no"')
        told = {
            "yes_no": written.yes_no,
            "missing": draft.missing,
            "extent": self.task.material.extent,
            "doubts": doubts,
        }
        claims = [ToJudge(each.shown, each.quotes, each.doubt) for each in sound]
        return self.validator.judge(self.task.asked, claims, [*draft.text.excerpts, *rivals], told)

    def _local_verdict(self, sound: Sequence[Ruling]) -> str | None:
        is_readable = self.task.question.shape == "yes_no" and not any(is_foreign(each.claim.bare) for each in sound)
        return verdict_from(self.task.models.checker, self.task.question, sound) if is_readable else None

    def _concluded(self, best: Candidate, draft: Draft, judgement: Judgement) -> Decision:
        if not (best.claims and judgement.addresses_question):
            off_point = Decision("off_point", f"does not address the question: {judgement.remarks}")
            decision = _unsupported(best.failures) if best.failures else off_point
            # A wrong verdict is mended by writing again, and facts beside the point by looking further.
            return replace(decision, missing=judgement.remarks, is_omitted=bool(best.yes_no))
        quoted = " ".join(each.plain for each in best.quotes)
        if best.yes_no and (why_not := unsupported_figure(self.task.question, best.yes_no, quoted)):
            return _unsupported([*best.failures, Failure(best.yes_no.capitalize(), why_not)])
        missing = judgement.missing or draft.missing
        gaps = [self._as_a_gap(missing, quoted)] * bool(words(missing)) + self._unread(draft)
        decision = passed(replace(best, gaps=gaps), judgement.remarks or "supported and on the point")
        if best.failures:
            return replace(_unsupported(best.failures), candidate=decision.candidate, missing=missing)
        if words(missing):
            remark = f"a part is missing: {gaps[0]}"
            return Decision("incomplete", remark, decision.candidate, missing=missing, is_omitted=not draft.missing)
        return decision

    def _without_a_validator(self, draft: Draft) -> Decision:
        """The draft is set aside, and the reply is what it would be with no chat model."""
        decision = self.local_decision()
        if decision.candidate:
            decision = passed(replace(decision.candidate, gaps=self._unread(draft)), "confirmed locally")
        elif not decision.conflict:
            decision = Decision("unsure", "the local checks alone do not confirm it")
        return replace(decision, warnings=[CARELESS])

    def _as_ruled(self, written: Candidate, rulings: Sequence[Ruling]) -> Candidate:
        sound, failures = passed_and_failed(rulings)
        if not sound:
            return replace(written, failures=failures)
        warnings = [_IN_OWN_WORDS] * any(is_foreign(each.claim.bare) for each in sound)
        if failures:
            warnings.append(f"Left out {counted(len(failures), 'sentence')} that failed the check.")
        # A calculation's working is for whoever reviews a form, not for its reader.
        claims = [QuotedClaim(each.claim.bare if self.task.brief else each.shown, each.quotes) for each in sound]
        warnings += [f"Worked out as {each.working}." for each in sound if each.working and self.task.brief]
        # Only a ranking: the weakest claim, and how well the best passage bears on the question.
        score = min(each.chance for each in sound) * max(q.relevance for each in sound for q in each.quotes) ** 0.5
        return replace(written, claims=claims, score=score, warnings=warnings, failures=failures)

    def _as_a_gap(self, missing: str, quoted: str) -> str:
        """A model's words on what is missing reach the user, so they must not bring in a figure or a name."""
        is_safe = not changed_particular(missing, f"{self.task.asked} {quoted}", self.task.models.checker)
        return missing.rstrip(". ") if is_safe else _THE_REST

    def _unread(self, draft: Draft) -> list[str]:
        material = self.task.material
        was_cut = material.extent and len(draft.text.excerpts) < len(material.excerpts)
        return [material.unread or "what stands in the text that the model had no room for"] * bool(
            material.unread or was_cut
        )


def _unsupported(failures: Sequence[Failure]) -> Decision:
    """The failed sentences themselves are not repeated: remarks reach the user too."""
    remark = f"{counted(len(failures), 'sentence')} not supported ({failures[0].reason.rstrip('.')})"
    return Decision("unsupported", remark, failures=failures)
