"""Holds a chat model's draft to its passages: the local checker first, then the validator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.answerers.assurance import unsaid_conjuncts
from citewell.answerers.chat import CitedClaim, Failure, Validator, Writing, Written
from citewell.ask.grounding import (
    find_conflict,
    hold_to_sources,
    sorted_out,
)
from citewell.ask.review import Proposal, Review, unjudged
from citewell.domain import Claim, YesNo
from citewell.errors import UnreadableReplyError
from citewell.evidence.foreign import IN_OWN_WORDS
from citewell.evidence.statements import citations_of, premise_of
from citewell.evidence.supports import Ruling
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.replies import OPENING_VERDICT
from citewell.language.statements import negated, restated
from citewell.language.words import counted
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed
from citewell.retrieval.search import Hit

_UNSETTLED = "The quotes do not settle this as a plain yes or no."


@dataclass(frozen=True)
class DraftReviewer:
    """`row` is the part of a questionnaire's row that is asked, as it was typed."""

    models: LocalModels
    validator: Validator
    row: str | None = None
    foreign_embed: Embed | None = None

    def review(
        self, asked: str, question: Question, written: Written, nearby: Sequence[Hit], *, is_last: bool
    ) -> Review:
        """`nearby` are the passages in which another answer may stand. The validator sees only what passed here."""
        passed, failures = hold_to_sources(self.models, question, written, self.row, self.foreign_embed)
        if not passed:
            remark = _not_grounded(failures) if failures else "the writer found no answer in the passages"
            return Review(remark, failures=failures, had_draft=bool(failures))
        if conflict := find_conflict(self.models, question, passed, nearby):
            sources = " and ".join(dict.fromkeys(passage.source for passage in conflict))
            return Review(f"two passages disagree, in {sources}", conflict=conflict)
        try:
            return self._judged(asked, question, written.writing, passed, failures, is_last=is_last)
        except UnreadableReplyError as exc:
            return unjudged(exc)

    def _judged(
        self,
        asked: str,
        question: Question,
        writing: Writing,
        passed: list[Ruling],
        failures: list[Failure],
        *,
        is_last: bool,
    ) -> Review:
        is_english = not any(is_foreign(ruling.claim.bare) for ruling in passed)
        claimed = _claimed_verdict(writing) if question.shape == "yes_no" and is_english else None
        yes_no = self._settled_verdict(question, passed) if claimed else None
        if claimed and yes_no and yes_no != claimed:
            failures = [*failures, Failure(claimed.capitalize(), "the claims say the opposite")]
            return Review(_not_grounded(failures), failures=failures)
        cited = [CitedClaim(ruling.claim.bare, ruling.evidence) for ruling in passed]
        judgement = self.validator.judge(asked, cited, yes_no)
        if not all(judgement.grounded):
            reason = f"the validator: {judgement.remarks or 'not grounded'}"
            rest, rejected = sorted_out(
                [
                    ruling if grounded else replace(ruling, label="not_found", reason=reason)
                    for ruling, grounded in zip(passed, judgement.grounded, strict=True)
                ]
            )
            failures = [*failures, *rejected]
            if is_last and rest:  # whether the rest answers on its own is a new question
                return self._judged(asked, question, writing, rest, failures, is_last=False)
            return Review(_not_grounded(failures), failures=failures)
        if not judgement.addresses_question:
            remark = _not_grounded(failures) if failures else f"does not address the question: {judgement.remarks}"
            return Review(remark, failures=failures, had_draft=bool(failures), missing=judgement.remarks)
        warnings = [_UNSETTLED] if claimed and not yes_no else [] if is_english else [IN_OWN_WORDS]
        if failures:
            warnings.append(
                f"Left out {counted(len(failures), 'sentence')} that failed the check, so this may be incomplete."
            )
        remark = _not_grounded(failures) if failures else f"{counted(len(passed), 'claim')} grounded and on the point"
        proposal = replace(_proposal(writing, passed, yes_no, warnings), remarks=judgement.remarks or remark)
        return Review(remark, replace(proposal, gaps=self._gaps(question, proposal)), failures)

    def _gaps(self, question: Question, proposal: Proposal) -> list[str]:
        if not self.row or question.shape != "yes_no" or proposal.yes_no == "no":
            return []
        if proposal.yes_no is None:
            return ["a plain yes or no"]
        return unsaid_conjuncts(self.models, restated(question), proposal.evidence)

    def _settled_verdict(self, question: Question, passed: Sequence[Ruling]) -> YesNo | None:
        """A "Yes" or a "No" is a claim too: it must follow from the sentences that passed."""
        infer = self.models.checker.infer
        said = " ".join(ruling.claim.statement for ruling in passed)
        inference = infer(said, restated(question))
        if inference.entails > 0:
            return "yes"
        if inference.contradicts > 0 or infer(said, negated(question)).entails > 0:
            return "no"
        quotes = premise_of([statement for ruling in passed for statement in ruling.evidence])
        return "yes" if infer(quotes, restated(question)).entails > 0 else None


def _claimed_verdict(writing: Writing) -> YesNo | None:
    if writing.yes_no != "neither":
        return writing.yes_no
    opening = OPENING_VERDICT.match(writing.claims[0].text.strip())
    return None if not opening else "yes" if opening[1].lower() == "yes" else "no"


def _not_grounded(failures: Sequence[Failure]) -> str:
    """The failed sentences themselves are not repeated: narration reaches the user too."""
    return f"{counted(len(failures), 'sentence')} not grounded ({failures[0].reason.rstrip('.')})"


def _proposal(writing: Writing, passed: Sequence[Ruling], yes_no: YesNo | None, warnings: list[str]) -> Proposal:
    claims = [Claim(text=ruling.claim.bare, citations=citations_of(ruling.evidence)) for ruling in passed]
    layout = writing.layout if len(claims) > 1 else "prose"
    marks = {"prose": "", "list": "- ", "steps": "{}. "}[layout]
    lines = [f"{yes_no.capitalize()}."] if yes_no else []
    lines += [marks.format(number) + claim.text for number, claim in enumerate(claims, 1)]
    evidence = [statement for ruling in passed for statement in ruling.evidence]
    hits = [*{statement.hit.key: statement.hit for statement in evidence}.values()]
    # Only a ranking: the weakest claim, and how well the best passage bears on the question. Labels make it a chance.
    strength = min(ruling.chance for ruling in passed) * max(hit.relevance for hit in hits) ** 0.5
    text = (" " if layout == "prose" else "\n").join(lines)
    return Proposal(text, yes_no, claims, hits, strength, warnings, evidence, group="written")
